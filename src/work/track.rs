//! The end of a step's own worktrees: merged into the feature branches, or set aside.

use super::commit::{changes, open, refusal};
use super::gather::gather;
use super::site::{Site, each_feature, prepared, refuse_unsaved, remove_folder};
use super::{Context, Lane};
use crate::git::{Attempt, Worktree, local};
use crate::model::*;
use crate::{Code, Error, Result, process};

/// Only the commits that were reviewed are merged, whatever the track holds by now.
pub async fn merge(context: &Context, requirement: &Requirement, step: &Step) -> Result<Outcome> {
    let track = step.track.as_ref().ok_or_else(|| Error::internal("The step has no track."))?;
    let reviewed = |repo: &RepoName| track.repos.get(repo).map(|it| &it.change.head);
    let gathered = each_feature(context, requirement, |site, feature| async move {
        let worktree = open(&site, feature).await?;
        let attempt = gather(&worktree, feature, requirement.mode, "").await?;
        Ok((worktree, attempt))
    })
    .await?;
    if let Some(refused) = refusal(&gathered).await? {
        return Ok(refused);
    }
    let gathered = &gathered;
    let changes = || changes(context, requirement, gathered);

    // Tried in memory first, so that a step is not merged into some of its repos only.
    for (repo, (worktree, _)) in gathered {
        if let Some(theirs) = reviewed(repo)
            && clashes(worktree, theirs).await?
        {
            return changes().await.map(Outcome::Clashed);
        }
    }
    let merged = each_feature(context, requirement, |site, feature| async move {
        let worktree = gathered[&feature.repo].0.clone();
        let Some(theirs) = reviewed(&feature.repo) else { return Ok((worktree, Attempt::Done)) };
        // It begins as git's own does, which message linters let pass.
        let (from, into) = (track.branch(&requirement.key), prepared(feature)?.0);
        let message = format!("Merge branch '{from}' into {into}\n\n{}", step.plan.title);
        let attempt = merge_one(&site, &worktree, &theirs.commit, &message).await?;
        Ok((worktree, attempt))
    })
    .await?;
    if merged.values().any(|(_, attempt)| matches!(attempt, Attempt::Conflict(_))) {
        return changes().await.map(Outcome::Clashed);
    }
    if let Some(refused) = refusal(&merged).await? {
        return Ok(refused);
    }
    remove(context, requirement, track).await?;
    changes().await.map(Outcome::Merged)
}

async fn clashes(worktree: &Worktree, theirs: &Tip) -> Result<bool> {
    let objects = &worktree.mirror.objects;
    let ours = objects.change(&theirs.commit, &worktree.commit_at_head().await?).await?;
    Ok(objects.transplant(&ours.base.tree, &theirs.tree, &ours.head.tree).await?.is_none())
}

async fn merge_one(
    site: &Site,
    worktree: &Worktree,
    theirs: &Sha,
    message: &str,
) -> Result<Attempt> {
    let attempt = worktree.merge(theirs, &["--ff"], message).await?;
    match attempt {
        Attempt::Conflict(_) => worktree.abort_merge().await?,
        Attempt::Refused(_) => {}
        Attempt::Done => {
            worktree.update_submodules().await?;
            worktree.claim_leftovers().await?;
            // The step may have changed a lock file. The next check puts a failure to a coder.
            match site.provision(worktree).await {
                Err(error) if error.code != Code::Setup => return Err(error),
                _ => {}
            }
        }
    }
    Ok(attempt)
}

/// Whatever the feature branches do not hold is saved under a ref first.
pub async fn remove(context: &Context, requirement: &Requirement, track: &Track) -> Result<()> {
    let (owner, mut context) = (requirement.owner(), context.clone());
    context.machine.home = context.machine.home.on_track(Some(track));
    let (folder, branch) = (context.machine.home.folder(&owner), &track.branch(&requirement.key));
    if !tokio::fs::try_exists(&folder).await.unwrap_or(true) {
        return Ok(());
    }
    process::vacated(folder).await?;
    each_feature(&context, requirement, |site, _| async move {
        let objects = &site.mirror.objects;
        if let Some(worktree) = site.find().await? {
            let position = worktree.position().await?;
            if let Some(commit) = position.head.commit.as_ref() {
                if position.files.is_some() || position.head.is_busy() {
                    worktree.save(&position).await?;
                    worktree.reset_to(commit).await?;
                }
                worktree.detach(commit).await?;
            }
            refuse_unsaved(&worktree).await?;
        }
        if let Some(tip) = site.mirror.ours(branch).await? {
            let label = Track::name(&requirement.key, track.number);
            let _turn = site.turn(Lane::Git).await?;
            let saved = site.mirror.save(&label, &tip).await?;
            objects.delete(&local(branch)).await?;
            if objects.reaches(&["refs/heads/", "refs/remotes/"], &tip).await? {
                objects.delete(&saved).await?;
            }
        }
        site.remove().await
    })
    .await?;
    remove_folder(&context, &owner).await;
    Ok(())
}
