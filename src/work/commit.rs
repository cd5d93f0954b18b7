//! Commits a coder's work, and checks it.

use super::gather::{gather, recommit};
use super::site::{Site, each_feature, prepared, redacted};
use super::{Context, take_in};
use crate::git::{Attempt, Worktree};
use crate::model::*;
use crate::{Code, Result, tools};

pub async fn commit(
    context: &Context,
    requirement: &Requirement,
    message: &str,
    merging: Option<&Merging>,
) -> Result<Outcome> {
    let gathered = each_feature(context, requirement, |site, feature| async move {
        site.mirror.configure().await?;
        let worktree = open(&site, feature).await?;
        let attempt = match merging {
            Some(merging) => take_in::conclude(&worktree, feature, merging, message).await?,
            None => gather(&worktree, feature, requirement.mode, message).await?,
        };
        let attempt = match attempt {
            Attempt::Done => recommit(&worktree, feature, &requirement.leaks, message).await?,
            other => other,
        };
        Ok((worktree, attempt))
    })
    .await?;
    if let Some(refused) = refusal(&gathered).await? {
        return Ok(refused);
    }
    let gathered = &gathered;
    let committed = each_feature(context, requirement, |site, feature| async move {
        let (worktree, _) = &gathered[&feature.repo];
        let change = change(worktree, feature).await?;
        let check = match &site.repo().check {
            Some(command) if !change.is_empty() => Some(check(&site, worktree, command).await?),
            _ => None,
        };
        Ok(Committed { change, check })
    });
    committed.await.map(Outcome::Committed)
}

async fn check(site: &Site, worktree: &Worktree, command: &str) -> Result<TestResult> {
    site.progress("running the check").await?;
    match site.provision(worktree).await {
        Ok(()) => site.judge(worktree, command, tools::Purpose::Check).await,
        // It has worked here before, so the coder broke what it reads, and can mend that.
        Err(cause) if cause.code == Code::Setup && site.repo().setup.is_some() => Ok(TestResult {
            command: site.repo().setup.clone().unwrap_or_default(),
            verdict: Verdict::Failed,
            exit_code: None,
            counts: None,
            failing: Vec::new(),
            all_named: false,
            output: cause.message,
            duration_ms: 0,
        }),
        Err(cause) => Err(cause),
    }
}

/// The feature's worktree, ready for a commit: a hook may need what `setup` installs.
pub async fn open(site: &Site, feature: &Feature) -> Result<Worktree> {
    let (branch, last) = prepared(feature)?;
    let worktree = site.open(branch, last).await?;
    site.provision_if_bare(&worktree).await.map(|()| worktree)
}

/// What each feature branch adds to its target.
pub async fn changes(
    context: &Context,
    requirement: &Requirement,
    gathered: &PerRepo<(Worktree, Attempt)>,
) -> Result<PerRepo<Change>> {
    each_feature(context, requirement, |_, it| change(&gathered[&it.repo].0, it)).await
}

async fn change(worktree: &Worktree, feature: &Feature) -> Result<Change> {
    let target = worktree.mirror.target(&feature.target).await?;
    worktree.mirror.objects.change(&target.commit, &worktree.commit_at_head().await?).await
}

/// The outcome for the first repo whose hook refused.
pub async fn refusal(gathered: &PerRepo<(Worktree, Attempt)>) -> Result<Option<Outcome>> {
    for (repo, (worktree, attempt)) in gathered {
        if let Attempt::Refused(output) = attempt {
            let output = redacted(&worktree.mirror, output).await?;
            return Ok(Some(Outcome::HookRefused { repo: repo.clone(), output }));
        }
    }
    Ok(None)
}
