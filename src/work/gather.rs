//! Turns whatever state a worktree was left in into commits on its feature branch.

use super::site::{prepared, refuse_dirt};
use crate::git::{Attempt, Worktree, listed, local};
use crate::model::{Branch, Feature, Leak, Mode, Sha};
use crate::{Code, Error, Result};

/// A hook that formats files without staging them needs a second commit.
const COMMITS: usize = 3;

/// Ends on the branch with a clean worktree, unless a hook refuses. It never gives a conflict.
pub async fn gather(
    worktree: &Worktree,
    feature: &Feature,
    mode: Mode,
    message: &str,
) -> Result<Attempt> {
    let (branch, last) = prepared(feature)?;
    let (mirror, name) = (&worktree.mirror, local(branch));
    settle(worktree, &name, last, mode).await?;
    if mode == Mode::AiNative {
        uncommit_leftovers(worktree, feature, last).await?;
    }
    if let refused @ Attempt::Refused(_) = commit_all(worktree, mode, message).await? {
        return Ok(refused);
    }
    if !worktree.head().await?.is_on(branch) {
        let tip = mirror.objects.get(&name).await?.unwrap_or(last.clone());
        // What the worktree holds is the newer word, and the branch stays in the history.
        let options = ["--ff", "--strategy-option=ours", "--allow-unrelated-histories"];
        let subject = format!("Merge branch '{branch}'");
        let merged = match worktree.merge(&tip, &options, &subject).await? {
            Attempt::Conflict(_) => commit_all(worktree, mode, &subject).await?,
            other => other,
        };
        if let refused @ Attempt::Refused(_) = merged {
            return Ok(refused);
        }
        worktree.attach(&name, &worktree.commit_at_head().await?).await?;
    }
    if !mirror.objects.contains(&worktree.commit_at_head().await?, last).await? {
        mirror.save(&worktree.label(), last).await?;
    }
    Ok(Attempt::Done)
}

/// Leaves the worktree where a plain commit will do, on our branch or on none.
async fn settle(worktree: &Worktree, name: &str, last: &Sha, mode: Mode) -> Result<()> {
    let mut head = worktree.head().await?;
    if head.is_busy() {
        let status = worktree.status().await?;
        let sides: Vec<_> = head.commit.iter().collect();
        let unresolved = worktree.with_markers(&status.changed, None, &sides).await?;
        if unresolved.is_empty() {
            if !head.is_merging() {
                worktree.forget_operation().await?;
            }
        } else if mode == Mode::Manual {
            // No review would catch what the engine made of a person's half-done work.
            let message = format!("A conflict is not resolved yet: {}.", listed(&unresolved));
            let next = format!("Resolve it or abort it; see `{} status`.", worktree.command());
            return Err(Error::new(Code::Conflict, message).next(next));
        } else {
            worktree.call_off(&status).await?;
        }
        head = worktree.head().await?;
    }
    match (&head.commit, &head.branch) {
        (None, _) => {
            let tip = worktree.mirror.objects.get(name).await?;
            worktree.attach(name, tip.as_ref().unwrap_or(last)).await
        }
        // Another branch is not ours to move.
        (Some(commit), Some(other)) if other != name => worktree.detach(commit).await,
        _ => Ok(()),
    }
}

/// Undoes a coder's own commits from the first that has a leftover, such as a copied `.env`, so
/// that it is in no history that gets pushed. Their changes stay, to be committed without it.
async fn uncommit_leftovers(worktree: &Worktree, feature: &Feature, last: &Sha) -> Result<()> {
    let (mirror, head) = (&worktree.mirror, worktree.head().await?);
    let Some(tip) = head.commit.filter(|tip| tip != last) else { return Ok(()) };
    let target = mirror.target(&feature.target).await?.commit;
    // The coder may have merged a target that has come to track such a file.
    if let Ok(change) = mirror.objects.change(&target, &tip).await {
        worktree.disown(&worktree.leftovers_in(&change.base.commit).await?).await?;
    }
    for commit in mirror.objects.line(&tip, &[last.clone(), target]).await? {
        if let Some(parent) = commit.parents.first()
            && !worktree.leftovers_in(&commit.id).await?.is_empty()
        {
            mirror.save(&worktree.label(), &tip).await?;
            return worktree.put_head(head.branch.as_deref(), parent).await;
        }
    }
    Ok(())
}

/// Makes one commit of all those since the first with a leak, so that what the coder has removed
/// is in no history that gets pushed. The worktree must be clean and on its branch.
pub async fn recommit(
    worktree: &Worktree,
    feature: &Feature,
    leaks: &[Leak],
    message: &str,
) -> Result<Attempt> {
    let (mirror, mut leaks) = (&worktree.mirror, leaks.to_vec());
    leaks.retain(|it| it.repo == feature.repo);
    if leaks.is_empty() {
        return Ok(Attempt::Done);
    }
    let (tip, target) = (worktree.commit_at_head().await?, mirror.target(&feature.target).await?);
    for commit in mirror.objects.line(&tip, &[target.commit]).await? {
        for leak in &leaks {
            if let Some(parent) = commit.parents.first()
                && mirror.objects.contains(&commit.id, &leak.commit).await?
            {
                mirror.save(&worktree.label(), &tip).await?;
                worktree.attach(&local(prepared(feature)?.0), parent).await?;
                return commit_all(worktree, Mode::AiNative, message).await;
            }
        }
    }
    Ok(Attempt::Done)
}

/// Commits everything but leftovers. A person who stages a leftover means it.
pub async fn commit_all(worktree: &Worktree, mode: Mode, message: &str) -> Result<Attempt> {
    if mode == Mode::AiNative {
        worktree.unstage_leftovers().await?;
    }
    let message = if message.trim().is_empty() { "Save the work so far" } else { message };
    let mut status = worktree.status().await?;
    if status.is_clean() && !worktree.head().await?.is_busy() {
        return Ok(Attempt::Done);
    }
    for _ in 0..COMMITS {
        worktree.stage(&status).await?;
        let attempt = worktree.commit(message).await?;
        status = worktree.claim_leftovers().await?;
        if status.is_clean() || !matches!(attempt, Attempt::Done) {
            return Ok(attempt);
        }
    }
    // Edits inside a submodule, or a hook that changes a file each time.
    refuse_dirt(worktree).await.map(|()| Attempt::Done)
}

/// Merges what a person pushed to our branch at the source into a clean worktree.
pub async fn take_in(worktree: &Worktree, branch: &Branch, theirs: &Sha) -> Result<Attempt> {
    let subject = format!("Merge branch '{branch}' of the source");
    match worktree.merge(theirs, &["--ff"], &subject).await? {
        Attempt::Conflict(files) => {
            worktree.abort_merge().await?;
            let files = listed(&files);
            let message = format!("Someone pushed commits to `{branch}` that conflict in {files}.");
            let next =
                format!("Run `{} merge {theirs}`, resolve it, then try again.", worktree.command());
            Err(Error::new(Code::Conflict, message).next(next))
        }
        Attempt::Done => {
            worktree.update_submodules().await?;
            worktree.claim_leftovers().await.map(|_| Attempt::Done)
        }
        refused => Ok(refused),
    }
}
