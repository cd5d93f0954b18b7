//! Finds where git no longer matches what a release was built from.

use super::site::{Site, each, integrated, unpublished};
use super::{Context, Lane};
use crate::git::local;
use crate::model::*;
use crate::{Code, Error, Result};

/// Fetches the unpublished repos, and compares them with their integrations.
pub async fn look(
    context: &Context,
    release: &Release,
    members: &[Requirement],
) -> Result<Vec<Drift>> {
    let mut repos = unpublished(release);
    // What a pull request is merged into is the forge's business.
    repos.retain(|(_, repo)| {
        repo.integration.is_some() && !(release.confirmation.is_some() && repo.has_live_request())
    });
    let drifts = each(context, &release.owner(), repos, |site, repo| async move {
        let target = super::deliver::current_target(&site, repo).await?;
        if super::deliver::is_half_written(&site, repo) || has_landed(&site, repo, &target).await? {
            return Ok(Vec::new());
        }
        compare(&site, release, repo, members, &target).await
    });
    Ok(drifts.await?.into_values().flatten().collect())
}

/// Whether the target holds the commit that an earlier try was pushing.
pub async fn has_landed(site: &Site, repo: &ReleaseRepo, target: &Tip) -> Result<bool> {
    let Some(commit) = &repo.pushing else { return Ok(false) };
    // A folder has no commits of ours: the files that were written are recorded anew.
    if site.mirror.folder().is_some() && target.tree == integrated(repo)?.1.release.tree {
        return Ok(true);
    }
    site.mirror.objects.contains(&target.commit, commit).await
}

pub async fn compare(
    site: &Site,
    release: &Release,
    repo: &ReleaseRepo,
    members: &[Requirement],
    target: &Tip,
) -> Result<Vec<Drift>> {
    let (mirror, (branch, integration)) = (&site.mirror, integrated(repo)?);
    let mut drifts = Vec::new();
    if target.commit != integration.target.commit {
        drifts.push(Drift::Target { repo: repo.repo.clone() });
    }
    let built = &integration.release.commit;
    if mirror.ours(branch).await?.as_ref() != Some(built)
        || release.mode == Mode::Manual && mirror.foreign(branch, built).await?.is_some()
    {
        drifts.push(Drift::ReleaseBranch { repo: repo.repo.clone() });
    }
    for merged in &integration.features {
        if let Some(member) = members.iter().find(|it| it.key == merged.requirement) {
            drifts.extend(feature(site, member, &merged.commit).await?);
        }
    }
    Ok(drifts)
}

/// Whether a member's branch, here or at the source, has a commit that `known` lacks.
pub async fn feature(site: &Site, member: &Requirement, known: &Sha) -> Result<Option<Drift>> {
    let Some(branch) = member.feature(site.name()).and_then(|it| it.branch.as_ref()) else {
        return Ok(None);
    };
    let (mirror, objects, name) = (&site.mirror, &site.mirror.objects, local(branch));
    let ours = match objects.get(&name).await? {
        Some(tip) if !objects.contains(known, &tip).await? => tip,
        _ => known.clone(),
    };
    let head = match mirror.foreign(branch, &ours).await? {
        None if ours == *known => return Ok(None),
        None => ours,
        Some(theirs) if member.mode == Mode::Manual => {
            if ours != *known && !objects.contains(&theirs, &ours).await? {
                let message = format!("`{branch}` has new commits both here and at the source.");
                let next =
                    format!("Run `{}`, then finish it again.", member.owner().command("reopen"));
                return Err(Error::new(Code::Conflict, message).next(next));
            }
            let _turn = site.turn(Lane::Git).await?;
            // A branch that is checked out takes the commit in when it is finished.
            let path = site.machine().home.worktree(&member.owner(), site.name());
            if mirror.worktree(&path).await?.is_none() {
                objects.set(&name, &theirs).await?;
                mirror.acknowledge(branch, &theirs).await?;
                mirror.save_if_loose(member.key.as_str(), &ours).await?;
            }
            theirs
        }
        Some(theirs) => theirs,
    };
    let (repo, requirement) = (site.name().clone(), member.key.clone());
    Ok(Some(Drift::Feature { repo, requirement, head: objects.tip(&head).await? }))
}
