//! Checks, against the remotes, that what a release published is what it tested.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::site::{Site, each, integrated};
use super::{Context, Scope};
use crate::model::*;
use crate::{Code, Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Verification {
    /// No repo has a problem.
    pub ok: bool,
    pub repos: Vec<VerifiedRepo>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct VerifiedRepo {
    pub repo: RepoName,
    pub target: Branch,
    pub published_sha: Option<Sha>,
    pub tested_tree: Sha,
    /// Null when the target holds the published commit, and that has the tested tree.
    pub problem: Option<String>,
}

pub async fn verification(context: &Context, scope: &Scope) -> Result<Verification> {
    let Scope::Release { release, test_run, .. } = scope else {
        return Err(Error::internal("Only a release can be verified."));
    };
    if release.repos.iter().all(|it| it.published.is_none()) {
        let error =
            Error::new(Code::WrongState, format!("`{}` has published nothing.", release.key));
        let next = release.owner().command("show");
        return Err(error.entity("release", &release.key).state(release.status).next(next));
    }
    let repos: Vec<_> = release.repos.iter().map(|it| (&it.repo, it)).collect();
    let verified = each(context, &release.owner(), repos, |site, repo| async move {
        // A manual release has no run, and a reconciled one's last run lacks the earlier repos.
        let snapshot = test_run.iter().flat_map(|it| &it.repos).find(|it| it.repo == repo.repo);
        let tested = snapshot.map_or(integrated(repo)?.1, |it| &it.integration);
        Ok(VerifiedRepo {
            problem: problem(&site, repo, &tested.release.tree).await?,
            repo: repo.repo.clone(),
            target: repo.target.clone(),
            published_sha: repo.published.clone(),
            tested_tree: tested.release.tree.clone(),
        })
    });
    let repos: Vec<_> = verified.await?.into_values().collect();
    Ok(Verification { ok: repos.iter().all(|it| it.problem.is_none()), repos })
}

async fn problem(site: &Site, repo: &ReleaseRepo, tested: &Sha) -> Result<Option<String>> {
    let (objects, target) = (&site.mirror.objects, &repo.target);
    let Some(published) = &repo.published else { return Ok(Some("It was not published.".into())) };
    if let Some(documents @ Handover::Document { .. }) = &repo.handover {
        return Ok(Some(format!("It was {}, so no target can be checked.", documents.words())));
    }
    let tip = match site.sync(target).await {
        Err(cause) if cause.code == Code::NotFound => return Ok(Some(cause.message)),
        tip => tip?.commit,
    };
    if !objects.contains(&tip, published).await? {
        let (tip, published) = (tip.short(), published.short());
        return Ok(Some(format!(
            "`{target}` is at {tip}, and no longer holds the published commit {published}."
        )));
    }
    let tree = objects.tip(published).await?.tree;
    let differs = || {
        format!("The published tree {} is not the tested tree {}.", tree.short(), tested.short())
    };
    Ok((tree != *tested).then(differs))
}
