//! A conflict that waits for a person, and their resolution of it.
//!
//! A resolution is kept as a commit whose tree is the result. Its parents are the commit that was
//! being built on, the commit that was being applied, and the members that it conflicted with.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::gather::commit_all;
use super::integrate::BUILDING;
use super::ledger::Ledger;
use super::site::hook_refusal;
use crate::git::{self, Attempt, Commit, Worktree, listed, shown};
use crate::model::*;
use crate::{Code, Error, Result};

const STOP: &str = "conflict.json";

/// Something that a rebuild applies.
#[derive(Clone, Serialize, Deserialize)]
pub enum Step {
    Member(Merged),
    /// A person's commit, and the part of it that is replayed.
    Hand {
        original: Sha,
        pick: Sha,
    },
}

impl Step {
    pub fn member(&self) -> Option<&Merged> {
        if let Self::Member(merged) = self { Some(merged) } else { None }
    }

    fn commit(&self) -> &Sha {
        let (Self::Member(Merged { commit, .. }) | Self::Hand { original: commit, .. }) = self;
        commit
    }

    fn name(&self) -> &str {
        self.member().map_or(self.commit().short(), |merged| merged.requirement.as_str())
    }
}

/// The conflict that a worktree was left in.
#[derive(Serialize, Deserialize)]
pub struct Stop {
    pub onto: Sha,
    step: Step,
    with: Vec<Merged>,
    files: Vec<String>,
    /// The files as the engine left them, markers and all.
    left: Option<Sha>,
}

impl Stop {
    pub async fn leave(
        worktree: &Worktree,
        step: Step,
        with: Vec<Merged>,
        files: &[PathBuf],
    ) -> Result<Conflict> {
        let conflict = Conflict {
            requirement: step.member().map(|merged| merged.requirement.clone()),
            with: with.iter().map(|merged| merged.requirement.clone()).collect(),
            files: shown(files),
        };
        let (onto, left) = (worktree.commit_at_head().await?, worktree.position().await?.files);
        let stop = Self { onto, step, with, files: conflict.files.clone(), left };
        git::write_json(worktree.note(STOP), &stop).await.map(|()| conflict)
    }

    pub async fn load(worktree: &Worktree) -> Result<Option<Self>> {
        git::read_json(worktree.note(STOP)).await
    }

    pub async fn forget(worktree: &Worktree) -> Result<()> {
        worktree.unmark(STOP).await
    }

    /// Whether a person called the merge off, which leaves nothing to take or to lose.
    pub async fn was_aborted(&self, worktree: &Worktree) -> Result<bool> {
        let head = worktree.head().await?;
        let went_back =
            head.is_at(&self.onto) || head.branch.is_some() && !self.is_below(worktree).await?;
        Ok(went_back && !head.is_busy() && worktree.status().await?.is_clean())
    }

    async fn is_below(&self, worktree: &Worktree) -> Result<bool> {
        worktree.mirror.objects.contains(&worktree.commit_at_head().await?, &self.onto).await
    }

    pub async fn is_touched(&self, worktree: &Worktree) -> Result<bool> {
        let now = worktree.position().await?;
        let is_as_left = now.head.is_at(&self.onto) && now.files == self.left;
        Ok(!is_as_left && !self.was_aborted(worktree).await?)
    }

    pub async fn commits_since(&self, worktree: &Worktree) -> Result<Vec<Commit>> {
        let head = worktree.commit_at_head().await?;
        worktree.mirror.objects.line(&head, std::slice::from_ref(&self.onto)).await
    }
}

/// Commits a person's resolution, and keeps it for rebuilds.
pub async fn record(ledger: &Ledger<'_>, worktree: &Worktree, stop: &Stop) -> Result<()> {
    let (objects, git) = (&worktree.mirror.objects, worktree.command());
    let integrate = ledger.release.owner().command("integrate");
    let unfinished = |what: &str, files: &[PathBuf]| {
        Error::new(Code::Conflict, format!("{what}: {}.", listed(files))).next(format!(
            "Resolve them, mark each with `{git} add FILE`, then run `{integrate} --continue`."
        ))
    };
    let files: Vec<_> = stop.files.iter().map(PathBuf::from).collect();
    let (sides, status) = ([&stop.onto, stop.step.commit()], worktree.status().await?);
    let marked = worktree.with_markers(&files, None, &sides).await?;
    if !marked.is_empty() {
        return Err(unfinished("Conflict markers are left in", &marked));
    }
    if !status.unmerged.is_empty() {
        return Err(unfinished("Files are still unmerged", &status.unmerged));
    }
    // Without the merge, a commit here would pass for one that drops all of the member's change.
    let head = worktree.head().await?;
    let has_step = match (&stop.step, &head.commit) {
        (Step::Member(merged), Some(commit)) if !head.is_merging() => {
            objects.contains(commit, &merged.commit).await?
        }
        _ => true,
    };
    if !has_step || !stop.is_below(worktree).await? {
        let message =
            format!("{} no longer holds the merge that conflicted.", worktree.path.display());
        return Err(Error::new(Code::Conflict, message).next(format!(
            "Run `{git} merge {}` on top of {} and resolve it, or start over with `{integrate} --force`.",
            stop.step.commit(),
            stop.onto
        )));
    }

    let subject = format!("Merge {} into {}", stop.step.name(), ledger.branch);
    let mut attempt = commit_all(worktree, Mode::Manual, &subject).await;
    if matches!(attempt, Ok(Attempt::Refused(_))) && ledger.site.repo().setup.is_some() {
        ledger.site.provision(worktree).await?;
        attempt = commit_all(worktree, Mode::Manual, &subject).await;
    }
    // A replayed commit that was resolved to nothing leaves its cherry-pick open.
    if let Attempt::Refused(output) = attempt? {
        return Err(hook_refusal("the resolution", &output));
    }
    worktree.forget_operation().await?;

    // What follows the first commit that resolves it is kept like any other commit by hand.
    let head = worktree.commit_at_head().await?;
    let mut resolved = head.clone();
    for commit in stop.commits_since(worktree).await? {
        let has_step =
            stop.step.member().is_none() || objects.contains(&commit.id, sides[1]).await?;
        if has_step && worktree.with_markers(&files, Some(&commit.id), &sides).await?.is_empty() {
            resolved = commit.id;
            break;
        }
    }
    let others = stop.with.iter().map(|merged| &merged.commit);
    let parents: Vec<_> = sides.into_iter().chain(others).cloned().collect();
    let subject = format!("the resolution of the conflict of {}", stop.step.name());
    let record = objects.record(&objects.tip(&resolved).await?.tree, &parents, &subject).await?;
    let prefix = format!("{}{}/", ledger.resolutions(), stop.step.name());
    let number = objects.list(&prefix).await?.len();
    objects.set(&format!("{prefix}{number:04}"), &record).await?;

    if head != resolved {
        ledger.carry(&resolved, &head).await?;
    }
    worktree.mark(BUILDING).await?;
    Stop::forget(worktree).await
}

/// Replaces the conflict that the worktree is in with a recorded resolution, if one still fits.
/// It may cover only the older commits of a member.
pub async fn replay(
    ledger: &Ledger<'_>,
    worktree: &Worktree,
    step: &Step,
    message: &str,
) -> Result<Option<Attempt>> {
    let objects = &worktree.mirror.objects;
    let head = objects.tip(&worktree.commit_at_head().await?).await?;
    let recorded = objects.list(&format!("{}{}/", ledger.resolutions(), step.name())).await?;
    for record in recorded.values().rev() {
        let record = objects.commit(record).await?;
        let [onto, applied, with @ ..] = record.parents.as_slice() else { continue };
        let mut needed = with.to_vec();
        if step.member().is_some() {
            let is_due = objects.contains(step.commit(), applied).await?
                && !objects.contains(&head.commit, applied).await?;
            if !is_due {
                continue;
            }
            // The resolution leaves out whatever of the member was merged before it.
            needed.push(objects.change(onto, applied).await?.base.commit);
        }
        let mut fits = true;
        for commit in &needed {
            fits &= objects.contains(&head.commit, commit).await?;
        }
        let before = objects.tip(onto).await?.tree;
        if fits && let Some(tree) = objects.transplant(&before, &record.tree, &head.tree).await? {
            worktree.reset_to(&head.commit).await?;
            return Ok(Some(match step {
                Step::Member(_) => worktree.merge_as(applied, &tree, message).await?,
                Step::Hand { original, .. } => {
                    worktree.load_tree(&tree).await?;
                    worktree.commit_as(original).await?
                }
            }));
        }
    }
    Ok(None)
}
