//! A merge that a coder resolves: the engine begins it, and concludes it only once it is whole.

use std::path::PathBuf;

use super::Context;
use super::commit::open;
use super::gather::gather;
use super::site::{each_feature, hook_refusal, prepared};
use crate::Result;
use crate::git::{Attempt, Worktree, listed, shown};
use crate::model::*;

pub async fn begin(
    context: &Context,
    requirement: &Requirement,
    merging: &Merging,
) -> Result<Outcome> {
    let conflicts = each_feature(context, requirement, |site, feature| async move {
        let Some(theirs) = merging.commits.get(&feature.repo) else { return Ok(Vec::new()) };
        let worktree = open(&site, feature).await?;
        // This also calls off a try that was cut short.
        let saved = gather(&worktree, feature, Mode::AiNative, "").await?;
        if let Attempt::Refused(output) = saved {
            return Err(hook_refusal("a commit", &output));
        }
        Ok(shown(&start(&worktree, theirs).await?))
    });
    conflicts.await.map(Outcome::TakenIn)
}

/// Gives the files in conflict.
async fn start(worktree: &Worktree, theirs: &Sha) -> Result<Vec<PathBuf>> {
    let attempt = worktree.merge(theirs, &["--no-ff", "--no-commit"], "Merge").await?;
    worktree.update_submodules().await?;
    match attempt {
        Attempt::Done => Ok(Vec::new()),
        Attempt::Conflict(files) => Ok(files),
        Attempt::Refused(output) => Err(hook_refusal("a merge", &output)),
    }
}

/// As [`gather`], but refuses left-over conflict markers, and a merge that was called off.
pub async fn conclude(
    worktree: &Worktree,
    feature: &Feature,
    merging: &Merging,
    message: &str,
) -> Result<Attempt> {
    let Some(theirs) = merging.commits.get(&feature.repo) else {
        return gather(worktree, feature, Mode::AiNative, message).await;
    };
    // The coder may have committed the markers, so the files that conflicted count as well.
    let mut files = worktree.status().await?.changed;
    files.extend(merging.conflicts.get(&feature.repo).into_iter().flatten().map(PathBuf::from));
    let marked = worktree.with_markers(&files, None, &[prepared(feature)?.1, theirs]).await?;
    if !marked.is_empty() {
        return Ok(Attempt::Refused(format!("Conflict markers are left in {}.", listed(&marked))));
    }
    let attempt = gather(worktree, feature, Mode::AiNative, message).await?;
    let head = worktree.commit_at_head().await?;
    if !matches!(attempt, Attempt::Done) || worktree.mirror.objects.contains(&head, theirs).await? {
        return Ok(attempt);
    }
    match start(worktree, theirs).await?.as_slice() {
        [] => gather(worktree, feature, Mode::AiNative, message).await,
        files => Ok(Attempt::Refused(format!(
            "The merge was called off, and has been begun again. Resolve {}.",
            listed(files)
        ))),
    }
}
