//! Runs a release's tests on exactly the commits of a test run.

use super::baseline::{baseline, remember};
use super::site::{Site, each, integrated, refuse_dirt};
use super::{Context, Lane};
use crate::git::Worktree;
use crate::model::*;
use crate::{Error, Result, tools};

pub async fn test(context: &Context, release: &Release, run: &TestRun) -> Result<Outcome> {
    let owner = release.owner();
    // One repo's tests may use its neighbours, published ones too.
    let mut snapshot = PerRepo::new();
    for repo in release.repos.iter().filter(|it| it.integration.is_some()) {
        let (branch, current) = integrated(repo)?;
        let tested = run.repos.iter().find(|it| it.repo == repo.repo);
        let commit = &tested.map_or(current, |it| &it.integration).release.commit;
        snapshot.insert(repo.repo.clone(), (branch, commit));
    }
    let snapshot = &snapshot;
    let worktrees = each(context, &owner, snapshot, |site, (branch, commit)| async move {
        site.mirror.configure().await?;
        site.open(branch, commit).await
    });
    let worktrees = &worktrees.await?;
    let drifts = || async {
        let moved = each(context, &owner, worktrees, |site, worktree| async move {
            has_moved(worktree, snapshot[site.name()].1).await
        });
        let moved = moved.await?.into_iter().filter(|(_, moved)| *moved);
        Ok::<Vec<_>, Error>(moved.map(|(repo, _)| Drift::ReleaseBranch { repo }).collect())
    };

    let before = drifts().await?;
    if !before.is_empty() {
        return Ok(Outcome::Drifted(before));
    }
    each(context, &owner, worktrees, |site, worktree| async move {
        site.provision_aloud(worktree).await
    })
    .await?;

    let due = run.repos.iter().filter(|it| it.untested.is_none() && it.result.is_none());
    let due = due.filter_map(|it| {
        Some((&it.repo, (it, &it.command.as_ref()?.command, worktrees.get(&it.repo)?)))
    });
    let due: Vec<_> = due.collect();
    let tested = each(context, &owner, due, |site, (repo, command, worktree)| async move {
        test_one(&site, worktree, command, release, repo).await
    });
    let tested = tested.await?;
    let after = drifts().await?;
    Ok(if after.is_empty() { Outcome::Tested(tested) } else { Outcome::Drifted(after) })
}

/// Refuses dirt.
pub async fn has_moved(worktree: &Worktree, commit: &Sha) -> Result<bool> {
    refuse_dirt(worktree).await?;
    Ok(!worktree.head().await?.is_at(commit))
}

/// A failure is tried once more, to tell a flaky one.
async fn test_one(
    site: &Site,
    worktree: &Worktree,
    command: &str,
    release: &Release,
    repo: &TestedRepo,
) -> Result<Tested> {
    let is_green = |result: &TestResult| release.accepts_result(&repo.repo, result, &[]);
    let turn = site.turn(Lane::Tests).await?;
    site.progress("running the tests").await?;
    let (mut result, mut flaky) =
        (site.judge(worktree, command, tools::Purpose::Test).await?, None);
    if result.is_red() && !is_green(&result) {
        site.progress("running the tests again").await?;
        let again = site.judge(worktree, command, tools::Purpose::Test).await?;
        if is_green(&again) {
            flaky = Some(std::mem::replace(&mut result, again));
        }
    }
    drop(turn);

    let (Integration { target, release: built, .. }, mut counts_on_target) =
        (&repo.integration, None);
    if is_green(&result) && !has_moved(worktree, &built.commit).await? {
        remember(site, built, &repo.command, &result).await?;
        if result.counts.is_some() {
            site.progress("counting the target's tests").await?;
            counts_on_target =
                baseline(site, target, Some(command)).await?.result.and_then(|it| it.counts);
        }
    }
    Ok(Tested { result, flaky, counts_on_target })
}
