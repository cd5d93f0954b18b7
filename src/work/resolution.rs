//! A conflict that waits in a release's worktree, and the resolutions that are kept of it.
//!
//! A resolution is kept as a commit whose tree is the result. Its parents are the commit that was
//! being built on, the commit that was being applied, and the members that it conflicted with.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::gather::commit_all;
use super::integrate::BUILDING;
use super::ledger::Ledger;
use super::site::hook_refusal;
use crate::git::{Attempt, Commit, Worktree, listed, shown};
use crate::model::*;
use crate::{Code, Error, Result, disk};

const STOP: &str = "conflict.json";
/// Ends the subject of a record that the coding agent's work is kept in.
pub const BY_AGENT: &str = ", by the coding agent";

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
    target: Option<Sha>,
    /// The commit and the files as the engine or its coder left them, markers and all.
    left: (Option<Sha>, Option<Sha>),
    /// A coder has worked on it.
    pub adopted: bool,
}

impl Stop {
    pub async fn leave(
        worktree: &Worktree,
        step: Step,
        with: Vec<Merged>,
        target: Option<Sha>,
        files: &[PathBuf],
    ) -> Result<Conflict> {
        let (onto, files) = (worktree.commit_at_head().await?, shown(files));
        let stop = Self { onto, step, with, files, target, left: (None, None), adopted: false };
        let conflict = stop.conflict();
        stop.write(worktree).await.map(|()| conflict)
    }

    /// What the worktree holds now is a coder's work, and no person's.
    pub async fn adopt(self, worktree: &Worktree) -> Result<()> {
        Self { adopted: true, ..self }.write(worktree).await
    }

    async fn write(self, worktree: &Worktree) -> Result<()> {
        let now = worktree.position().await?;
        disk::write_json(worktree.note(STOP), &Self { left: (now.head.commit, now.files), ..self })
            .await
    }

    pub fn conflict(&self) -> Conflict {
        Conflict {
            requirement: self.step.member().map(|merged| merged.requirement.clone()),
            with: self.with.iter().map(|merged| merged.requirement.clone()).collect(),
            files: self.files.clone(),
            target: self.target.clone(),
            refusal: None,
        }
    }

    pub fn sides(&self) -> [&Sha; 2] {
        [&self.onto, self.step.commit()]
    }

    /// Commits what the worktree holds. A hook that refuses may only lack what `setup` installs.
    pub async fn commit(
        &self,
        ledger: &Ledger<'_>,
        worktree: &Worktree,
        mode: Mode,
    ) -> Result<Attempt> {
        let subject = format!("Merge {} into {}", self.step.name(), ledger.branch);
        let attempt = commit_all(worktree, mode, &subject).await?;
        if !matches!(attempt, Attempt::Refused(_)) || ledger.site.repo().setup.is_none() {
            return Ok(attempt);
        }
        ledger.site.provision(worktree).await?;
        commit_all(worktree, mode, &subject).await
    }

    /// Without the merge, a commit here would pass for one that drops all of the member's change.
    pub async fn holds_its_merge(&self, worktree: &Worktree) -> Result<bool> {
        let head = worktree.head().await?;
        let has_step = match (&self.step, &head.commit) {
            (Step::Member(merged), Some(commit)) if !head.is_merging() => {
                worktree.mirror.objects.contains(commit, &merged.commit).await?
            }
            _ => true,
        };
        Ok(has_step && self.is_below(worktree).await?)
    }

    pub async fn load(worktree: &Worktree) -> Result<Option<Self>> {
        disk::read_json(worktree.note(STOP)).await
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
        let is_as_left = (now.head.commit, now.files) == self.left;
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
    let (sides, status) = (stop.sides(), worktree.status().await?);
    let marked = worktree.with_markers(&files, None, &sides).await?;
    if !marked.is_empty() {
        return Err(unfinished("Conflict markers are left in", &marked));
    }
    if !status.unmerged.is_empty() {
        return Err(unfinished("Files are still unmerged", &status.unmerged));
    }
    if !stop.holds_its_merge(worktree).await? {
        let message =
            format!("{} no longer holds the merge that conflicted.", worktree.path.display());
        return Err(Error::new(Code::Conflict, message).next(format!(
            "Run `{git} merge {}` on top of {} and resolve it, or start over with `{integrate} --force`.",
            stop.step.commit(),
            stop.onto
        )));
    }

    if let Attempt::Refused(output) = stop.commit(ledger, worktree, Mode::Manual).await? {
        return Err(hook_refusal("the resolution", &output));
    }
    // A replayed commit that was resolved to nothing leaves its cherry-pick open.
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
    keep(ledger, stop, &resolved, "").await?;
    if head != resolved {
        ledger.carry(&resolved, &head).await?;
    }
    worktree.mark(BUILDING).await?;
    Stop::forget(worktree).await
}

/// Keeps a commit's tree for rebuilds. `by` ends the record's subject.
pub async fn keep(ledger: &Ledger<'_>, stop: &Stop, resolved: &Sha, by: &str) -> Result<()> {
    let objects = &ledger.site.mirror.objects;
    let others = stop.with.iter().map(|merged| &merged.commit);
    let parents: Vec<_> = stop.sides().into_iter().chain(others).cloned().collect();
    let prefix = format!("{}{}/", ledger.resolutions(), stop.step.name());
    let number = objects.list(&prefix).await?.len();
    // The number tells it from an earlier, equal one that failed its review.
    let message = format!("the resolution of the conflict of {}{by}\n\n{number}", stop.step.name());
    let record = objects.record(&objects.tip(resolved).await?.tree, &parents, &message).await?;
    objects.set(&format!("{prefix}{number:04}"), &record).await
}

/// A kept resolution, as it applies to another commit.
pub struct Fit {
    pub resolution: Resolution,
    /// It may be only an older commit of the member.
    pub applied: Sha,
    pub tree: Sha,
}

/// The newest resolution of a step's conflict whose other sides are all in `head`.
pub async fn fitting(ledger: &Ledger<'_>, head: &Tip, step: &Step) -> Result<Option<Fit>> {
    let objects = &ledger.site.mirror.objects;
    let recorded = objects.list(&format!("{}{}/", ledger.resolutions(), step.name())).await?;
    for record in recorded.values().rev().filter(|it| !ledger.is_rejected(it)) {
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
            let resolution = Resolution {
                record: record.id.clone(),
                requirement: step.member().map(|merged| merged.requirement.clone()),
                by_agent: record.subject.ends_with(BY_AGENT),
            };
            return Ok(Some(Fit { resolution, applied: applied.clone(), tree }));
        }
    }
    Ok(None)
}

/// Replaces the conflict that the worktree is in with a kept resolution, if one still fits.
pub async fn replay(
    ledger: &Ledger<'_>,
    worktree: &Worktree,
    step: &Step,
    message: &str,
) -> Result<Option<(Attempt, Resolution)>> {
    let head = worktree.tip().await?;
    let Some(Fit { resolution, applied, tree }) = fitting(ledger, &head, step).await? else {
        return Ok(None);
    };
    worktree.reset_to(&head.commit).await?;
    let attempt = match step {
        Step::Member(_) => worktree.merge_as(&applied, &tree, message).await?,
        Step::Hand { original, .. } => {
            worktree.load_tree(&tree).await?;
            worktree.commit_as(original).await?
        }
    };
    Ok(Some((attempt, resolution)))
}
