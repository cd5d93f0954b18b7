//! How a target fares by itself.

use sha2::{Digest, Sha256};

use super::site::{Site, each, features};
use super::{Context, Lane};
use crate::git::{self, Start};
use crate::model::*;
use crate::{Error, Result, tools};

pub async fn baselines(context: &Context, requirement: &Requirement) -> Result<Outcome> {
    let bases = features(requirement).into_iter();
    let bases: Vec<_> =
        bases.filter_map(|(repo, it)| Some((repo, &it.change.as_ref()?.base.commit))).collect();
    let baselines = each(context, &requirement.owner(), bases, |site, commit| async move {
        let command = match &site.repo().test {
            Some(command) => Some(command.clone()),
            None => infer_test(&site, commit).await?,
        };
        baseline(&site, commit, command.as_deref()).await
    });
    baselines.await.map(Outcome::Baselines)
}

pub async fn infer_test(site: &Site, commit: &Sha) -> Result<Option<String>> {
    site.mirror.objects.files(commit, Vec::new(), |files| tools::infer_test(files)).await
}

/// Runs `setup` and `command` on a commit, unless that was done before.
pub async fn baseline(site: &Site, commit: &Sha, command: Option<&str>) -> Result<Baseline> {
    let repo = site.repo();
    let inputs = (commit, command, &repo.setup, &repo.copy, &repo.toolchain);
    let inputs = serde_json::to_vec(&inputs).map_err(Error::internal)?;
    let cache = site.mirror.cache(&format!("baselines/{}", hex::encode(Sha256::digest(inputs))));
    if let Some(known) = git::read_json(cache.clone()).await? {
        return Ok(known);
    }
    let _turn = site.turn(Lane::Baseline).await?;
    // The last holder of the turn may have been at the same commit.
    if let Some(known) = git::read_json(cache.clone()).await? {
        return Ok(known);
    }

    let site = Site { path: site.machine().home.baseline(site.name()), ..site.clone() };
    let (result, error) = match site.blame(run(&site, commit, command).await).await {
        Ok(result) => (result, None),
        Err(cause) => (None, Some(cause.message)),
    };
    // A fault of the machine may be mended by the next time.
    let is_passing_fault =
        |it: &TestResult| matches!(it.verdict, Verdict::TimedOut | Verdict::CannotStart);
    let is_lasting = error.is_none() && !result.as_ref().is_some_and(is_passing_fault);
    let baseline = Baseline { commit: commit.clone(), error, result };
    if is_lasting {
        git::write_json(cache, &baseline).await?;
    }
    Ok(baseline)
}

async fn run(site: &Site, commit: &Sha, command: Option<&str>) -> Result<Option<TestResult>> {
    if command.is_none() && site.repo().setup.is_none() {
        return Ok(None);
    }
    // Nobody works here, so whatever is wrong with the worktree, a new one mends it.
    let reused = async {
        let Some(worktree) = site.find().await? else { return Ok(None) };
        worktree.reset_to(commit).await?;
        worktree.status().await.map(|status| status.is_clean().then_some(worktree))
    };
    let worktree = match reused.await {
        Ok(Some(worktree)) => worktree,
        Ok(None) | Err(_) => site.add(Start::Detached(commit)).await?,
    };
    site.provision(&worktree).await?;
    let Some(command) = command else { return Ok(None) };
    let _turn = site.turn(Lane::Tests).await?;
    site.judge(&worktree, command, tools::Purpose::Test).await.map(Some)
}
