//! A release's worktrees around a coder's run on their conflicts, and the taking of its work.

use std::path::PathBuf;

use super::Context;
use super::ledger::Ledger;
use super::resolution::{self, Stop};
use super::site::{each, redacted};
use crate::Result;
use crate::git::{Attempt, Worktree, listed};
use crate::model::*;

/// Counts whatever the worktrees hold as the coder's, so that it is told from a person's later
/// work. Says whether every conflict is still there to be resolved.
pub async fn adopt(context: &Context, release: &Release) -> Result<bool> {
    let repos = release.repos.iter().filter(|it| it.conflict.is_some());
    let repos: Vec<_> = repos.map(|it| (&it.repo, ())).collect();
    let stopped = each(context, &release.owner(), repos, |site, ()| async move {
        let Some(worktree) = site.find().await? else { return Ok(false) };
        let Some(stop) = Stop::load(&worktree).await? else { return Ok(false) };
        stop.adopt(&worktree).await.map(|()| true)
    });
    Ok(stopped.await?.into_values().all(|it| it))
}

/// Keeps all that the coder did as one resolution, so that no commit of its own outlives the
/// members that it was for. Gives the conflict if that is refused.
pub async fn take(
    ledger: &Ledger<'_>,
    worktree: &Worktree,
    stop: Stop,
) -> Result<Option<Conflict>> {
    // A merge that was called off is begun again by the rebuild.
    if stop.holds_its_merge(worktree).await? {
        if let Some(refusal) = commit(ledger, worktree, &stop).await? {
            let refusal = Some(redacted(&ledger.site.mirror, &refusal).await?);
            let conflict = Conflict { refusal, ..stop.conflict() };
            return stop.adopt(worktree).await.map(|()| Some(conflict));
        }
        resolution::keep(ledger, &stop, &worktree.commit_at_head().await?, resolution::BY_AGENT)
            .await?;
    }
    worktree.mark(super::integrate::BUILDING).await?;
    super::integrate::discard(worktree).await.map(|()| None)
}

/// Gives the reason if it is refused.
async fn commit(ledger: &Ledger<'_>, worktree: &Worktree, stop: &Stop) -> Result<Option<String>> {
    let objects = &worktree.mirror.objects;
    let head = worktree.tip().await?;
    let mut files = worktree.status().await?.changed;
    let onto = objects.tip(&stop.onto).await?;
    files.extend(objects.changed(&onto.tree, &head.tree).await?.into_keys());
    files.extend(stop.conflict().files.into_iter().map(PathBuf::from));
    let marked = worktree.with_markers(&files, None, &stop.sides()).await?;
    if !marked.is_empty() {
        return Ok(Some(format!("Conflict markers are left in {}.", listed(&marked))));
    }
    Ok(match stop.commit(ledger, worktree, Mode::AiNative).await? {
        Attempt::Refused(output) => Some(format!("A git hook refused the resolution:\n{output}")),
        _ => None,
    })
}
