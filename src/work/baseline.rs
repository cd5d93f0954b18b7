//! How a target fares by itself.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::site::{Site, each, features};
use super::{Context, Lane};
use crate::git::{Start, Worktree};
use crate::model::*;
use crate::{Error, Result, disk, tools};

pub async fn baselines(context: &Context, requirement: &Requirement) -> Result<Outcome> {
    let bases = features(requirement).into_iter();
    let bases: Vec<_> =
        bases.filter_map(|(repo, it)| Some((repo, &it.change.as_ref()?.base))).collect();
    let baselines = each(context, &requirement.owner(), bases, |site, base| async move {
        let command = match &site.repo().test {
            Some(command) => Some(command.clone()),
            None => infer_test(&site, &base.commit).await?,
        };
        baseline(&site, base, command.as_deref()).await
    });
    baselines.await.map(Outcome::Baselines)
}

pub async fn infer_test(site: &Site, commit: &Sha) -> Result<Option<String>> {
    site.mirror.objects.files(commit, Vec::new(), |files| tools::infer_test(files)).await
}

/// Runs `setup` and `command` on a commit, unless that was done before on its tree.
pub async fn baseline(site: &Site, tip: &Tip, command: Option<&str>) -> Result<Baseline> {
    let cache = cache(site, tip, command)?;
    let found = |result, error| Baseline { commit: tip.commit.clone(), error, result };
    if let Some(known) = disk::read_json(cache.clone()).await? {
        return Ok(found(known, None));
    }
    let _turn = site.turn(Lane::Baseline).await?;
    // The last holder of the turn may have been at the same commit.
    if let Some(known) = disk::read_json(cache.clone()).await? {
        return Ok(found(known, None));
    }
    match site.blame(run(site, tip, command).await).await {
        Ok(result) => store(cache, result.as_ref()).await.map(|()| found(result, None)),
        Err(cause) => Ok(found(None, Some(cause.message))),
    }
}

/// Keeps a result as its tree's baseline. A release's tree is its target's once it is published.
pub async fn remember(
    site: &Site,
    tip: &Tip,
    command: &Option<TestCommand>,
    result: &TestResult,
) -> Result<()> {
    store(cache(site, tip, command.as_ref().map(|it| it.command.as_str()))?, Some(result)).await
}

fn cache(site: &Site, tip: &Tip, command: Option<&str>) -> Result<PathBuf> {
    let repo = site.repo();
    let sandbox = (repo.sandbox, &repo.writable);
    let inputs = (&tip.tree, command, &repo.setup, &repo.copy, &repo.toolchain, sandbox);
    let inputs = serde_json::to_vec(&inputs).map_err(Error::internal)?;
    Ok(site.mirror.cache(&format!("baselines/{}", hex::encode(Sha256::digest(inputs)))))
}

async fn store(cache: PathBuf, result: Option<&TestResult>) -> Result<()> {
    // A fault of the machine may be mended by the next time.
    if result.is_some_and(|it| matches!(it.verdict, Verdict::TimedOut | Verdict::CannotStart)) {
        return Ok(());
    }
    disk::write_json(cache, &result).await
}

async fn run(site: &Site, tip: &Tip, command: Option<&str>) -> Result<Option<TestResult>> {
    if command.is_none() && site.repo().setup.is_none() {
        return Ok(None);
    }
    let worktree = check_out(site.clone(), tip).await?;
    let Some(command) = command else { return Ok(None) };
    let _turn = site.turn(Lane::Tests).await?;
    site.judge(&worktree, command, tools::Purpose::Test).await.map(Some)
}

/// The repo's baseline worktree, set up at a commit. Needs the baseline turn.
pub async fn check_out(site: Site, Tip { commit, tree }: &Tip) -> Result<Worktree> {
    let site = Site { path: site.machine().home.baseline(site.name()), ..site };
    // Nobody works here, so whatever is wrong with the worktree, a new one mends it.
    let reused = async {
        let Some(worktree) = site.find().await? else { return Ok(None) };
        // A build keeps what it made from a file that has gone, and the tests may still run that.
        let objects = &site.mirror.objects;
        let last = worktree.tip().await?;
        if objects.changed(&last.tree, tree).await?.values().any(|[_, new]| new.is_none()) {
            return Ok(None);
        }
        worktree.reset_to(commit).await?;
        worktree.status().await.map(|status| status.is_clean().then_some(worktree))
    };
    let worktree = match reused.await {
        Ok(Some(worktree)) => worktree,
        Ok(None) | Err(_) => site.add(Start::Detached(commit)).await?,
    };
    site.provision(&worktree).await.map(|()| worktree)
}
