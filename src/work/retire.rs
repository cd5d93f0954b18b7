//! Removes the worktrees of a closed release.

use super::integrate::clear;
use super::ledger::Ledger;
use super::site::{Site, each, integrated, remove_folder};
use super::{Context, Lane};
use crate::model::*;
use crate::{Code, Result, disk};

pub async fn retire(context: &Context, release: &Release) -> Result<Outcome> {
    let (owner, left) = (release.owner(), left_repos(context, release).await);
    let names = release.repos.iter().map(|it| &it.repo).chain(&left);
    // A closed release does not keep its repos from being removed.
    let names = names.filter(|name| context.settings.repo(name).is_ok());
    let repos: Vec<_> = names.map(|name| (name, release.repo(name))).collect();
    each(context, &owner, repos, |site, repo| async move {
        if let Some(repo) = repo.filter(|it| it.published.is_some())
            && let Ok((branch, shipped)) = integrated(repo)
        {
            Ledger { site: &site, release, branch }.mark(&shipped.release.commit).await?;
        }
        match remove(&site, release, Rebuild::Clean).await {
            Err(cause) if cause.code == Code::Dirty => {
                let kept = format!("kept {}: it holds unsaved work", site.path.display());
                return site.progress(kept).await;
            }
            other => other?,
        }
        let _turn = site.turn(Lane::Git).await?;
        if let Err(cause) = site.mirror.tidy().await {
            tracing::warn!(repo = %site.name(), %cause, "could not pack the mirror");
        }
        Ok(())
    })
    .await?;
    remove_folder(context, &owner).await;
    Ok(Outcome::Done)
}

pub async fn remove(site: &Site, release: &Release, how: Rebuild) -> Result<()> {
    clear(site, release, how).await?;
    site.close(&release.key, release.mode).await
}

/// The repos that still have a worktree in the release's folder, but no part in the release.
pub async fn left_repos(context: &Context, release: &Release) -> Vec<RepoName> {
    let mut left = Vec::new();
    for repo in context.settings.repos.iter().filter(|it| release.repo(&it.name).is_none()) {
        let path = context.machine.home.worktree(&release.owner(), &repo.name);
        if disk::exists(path).await {
            left.push(repo.name.clone());
        }
    }
    left
}
