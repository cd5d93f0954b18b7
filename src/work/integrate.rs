//! Gets each repo of a release ready for a rebuild, without losing what a person did there.

use super::ledger::{self, Ledger};
use super::rebuild::Build;
use super::resolution::{self, Stop};
use super::site::{Site, each, refuse_dirt, unpublished};
use super::{Context, Lane, Scope, drift, naming, resolver, retire};
use crate::git::{Commit, Worktree, local, shown};
use crate::model::*;
use crate::{Code, Error, Result};

/// Marks a worktree whose state is that of a rebuild, and so nobody's work.
pub const BUILDING: &str = "building";

pub async fn integrate(
    context: &Context,
    release: &Release,
    members: &[Requirement],
    how: Rebuild,
) -> Result<Outcome> {
    let owner = release.owner();
    let surveys = each(context, &owner, unpublished(release), |site, repo| async move {
        let target = site.sync(&repo.target).await?;
        Ok((target, survey(&site, members).await?))
    });
    let surveys = &surveys.await?;
    let drifts: Vec<_> = surveys.values().flat_map(|(_, (_, drifts))| drifts.clone()).collect();
    if !drifts.is_empty() {
        return Ok(Outcome::Drifted(drifts));
    }

    let left = retire::left_repos(context, release).await;
    let left: Vec<_> = left.iter().map(|repo| (repo, ())).collect();
    each(context, &owner, left, |site, ()| async move {
        retire::remove(&site, release, if how == Rebuild::Force { how } else { Rebuild::Clean })
            .await
    })
    .await?;

    let built = each(context, &owner, unpublished(release), |site, repo| async move {
        let (target, (features, _)) = &surveys[&repo.repo];
        let branch = claim_branch(&site, release, repo, target).await?;
        let ledger = Ledger { site: &site, release, branch: &branch };
        let stopped = clear(&site, release, how).await?;
        let has_left = |was: &Merged| features.iter().all(|it| it.requirement != was.requirement);
        if stopped.is_none() && repo.integration.iter().flat_map(|it| &it.features).any(has_left) {
            // What a build made from that member's files must not decide the others' tests.
            site.close(&release.key, release.mode).await?;
        }
        let worktree = site.open(&branch, &target.commit).await?;
        match stopped {
            Some(stop) if how == Rebuild::Resolved => {
                if let Some(refused) = resolver::take(&ledger, &worktree, stop).await? {
                    return Ok(Err(refused));
                }
            }
            Some(stop) => resolution::record(&ledger, &worktree, &stop).await?,
            None => {}
        }
        if how == Rebuild::Force {
            ledger.forget_hand_work().await?;
        }
        let build = Build { ledger, worktree: &worktree, members, features, target };
        build.run(repo.integration.as_ref().filter(|_| how == Rebuild::Clean)).await
    });
    built.await.map(Outcome::Integrated)
}

/// The members' commits in this repo, and those of them that may not be merged as they are.
async fn survey(site: &Site, members: &[Requirement]) -> Result<(Vec<Merged>, Vec<Drift>)> {
    let (mut features, mut drifts) = (Vec::new(), Vec::new());
    for member in members {
        let Some(feature) = member.feature(site.name()) else { continue };
        let unfinished = || Error::internal(format!("`{}` was never finished.", member.key));
        let head = site.mirror.objects.tip(feature.pushed.as_ref().ok_or_else(unfinished)?).await?;
        features.push(Merged { requirement: member.key.clone(), commit: head.commit.clone() });
        if let Some(drift) = drift::feature(site, member, &head.commit).await? {
            drifts.push(drift);
        } else if member.mode == Mode::AiNative && feature.reviewed.as_ref() != Some(&head.tree) {
            let (repo, requirement) = (site.name().clone(), member.key.clone());
            drifts.push(Drift::Feature { repo, requirement, head });
        }
    }
    Ok((features, drifts))
}

async fn claim_branch(
    site: &Site,
    release: &Release,
    repo: &ReleaseRepo,
    target: &Tip,
) -> Result<Branch> {
    let (mirror, _turn) = (&site.mirror, site.turn(Lane::Git).await?);
    let branch = match &repo.branch {
        Some(branch) => branch.clone(),
        None => {
            // A repo that comes back to the release finds its old branch.
            let earlier = ledger::earlier_branch(site, release).await?;
            let taken = mirror.branch_names().await?;
            let branch = earlier.unwrap_or_else(|| naming::free("release", &release.key, &taken));
            site.note(Note::Branch(branch.clone())).await?;
            branch
        }
    };
    if mirror.ours(&branch).await?.is_none() {
        Ledger { site, release, branch: &branch }.mark(&target.commit).await?;
        mirror.objects.set(&local(&branch), &target.commit).await?;
    }
    Ok(branch)
}

/// Makes sure that a rebuild loses nothing. Gives the conflict whose resolution is to be taken first.
pub async fn clear(site: &Site, release: &Release, how: Rebuild) -> Result<Option<Stop>> {
    let worktree = match site.find().await {
        Err(cause) if how == Rebuild::Force && cause.code == Code::Dirty => {
            return site.remove().await.map(|()| None);
        }
        found => found?,
    };
    let Some(worktree) = worktree else { return Ok(None) };
    let command = |flag| format!("`{} {flag}`", release.owner().command("integrate"));
    if how == Rebuild::Force || worktree.is_marked(BUILDING).await {
        discard(&worktree).await?;
        // No reset reaches what is inside a submodule or another repo.
        if how == Rebuild::Force && !worktree.status().await?.is_clean() {
            site.remove().await?;
        }
    } else if let Some(stop) = Stop::load(&worktree).await? {
        if matches!(how, Rebuild::Continue | Rebuild::Resolved)
            && !stop.was_aborted(&worktree).await?
        {
            return Ok(Some(stop));
        }
        if stop.is_touched(&worktree).await? {
            let message = format!("{} holds your work on a conflict.", worktree.path.display());
            let next = format!(
                "Take it with {}, or discard it with {}.",
                command("--continue"),
                command("--force")
            );
            return Err(Error::new(Code::Dirty, message).next(next));
        }
        worktree.mark(BUILDING).await?;
        if stop.adopted {
            discard(&worktree).await?;
        }
        Stop::forget(&worktree).await?;
        worktree.reset_to(&stop.onto).await?;
    } else {
        refuse_dirt(&worktree).await.map_err(|cause| match cause.code {
            Code::Dirty => cause
                .next(format!("Commit or move them, or discard them with {}.", command("--force"))),
            _ => cause,
        })?;
        if let Some(head) = worktree.head().await?.commit {
            site.mirror.save_if_loose(&worktree.label(), &head).await?;
        }
    }
    Ok(None)
}

/// Even what a person asked to discard is saved, which costs nothing.
pub async fn discard(worktree: &Worktree) -> Result<()> {
    let position = worktree.position().await?;
    if position.files.is_some() {
        worktree.save(&position).await?;
    }
    if let Some(head) = &position.head.commit {
        worktree.mirror.save_if_loose(&worktree.label(), head).await?;
        worktree.reset_to(head).await?;
    }
    Stop::forget(worktree).await
}

/// What [`Rebuild::Force`] would discard, one line each.
pub async fn losses(context: &Context, scope: &Scope) -> Result<Vec<String>> {
    let Scope::Release { release, .. } = scope else { return Ok(Vec::new()) };
    let left = retire::left_repos(context, release).await;
    let mut repos: Vec<_> =
        unpublished(release).into_iter().map(|(name, it)| (name, Some(it))).collect();
    repos.extend(left.iter().map(|name| (name, None)));
    let lost = each(context, &release.owner(), repos, |site, repo| async move {
        let mut lost = lost_files(&site).await?;
        if let Some(ReleaseRepo { branch: Some(branch), target, .. }) = repo {
            let ledger = Ledger { site: &site, release, branch };
            let target = site.sync(target).await?;
            lost.extend(ledger.hand_commits(&target.commit).await?.iter().map(lost_commit));
            for commit in site.mirror.objects.list(&ledger.resolutions()).await?.values() {
                lost.push(site.mirror.objects.commit(commit).await?.subject);
            }
        }
        Ok(lost)
    });
    let named = |(repo, all): (RepoName, Vec<String>)| {
        all.into_iter().map(move |it| format!("{repo}: {it}"))
    };
    Ok(lost.await?.into_iter().flat_map(named).collect())
}

async fn lost_files(site: &Site) -> Result<Vec<String>> {
    let worktree = match site.mirror.worktree(&site.path).await {
        Ok(Some(worktree)) if !worktree.is_marked(BUILDING).await => worktree.onlooker(),
        Ok(_) => return Ok(Vec::new()),
        Err(cause) if cause.code == Code::Dirty => {
            return Ok(vec![site.path.display().to_string()]);
        }
        Err(cause) => return Err(cause),
    };
    let mut lost = shown(&worktree.status().await?.dirt());
    if let Some(stop) = Stop::load(&worktree).await? {
        if !stop.is_touched(&worktree).await? {
            return Ok(Vec::new());
        }
        lost.extend(stop.commits_since(&worktree).await?.iter().map(lost_commit));
    }
    Ok(lost)
}

fn lost_commit(commit: &Commit) -> String {
    format!("commit {} {}", commit.id.short(), commit.subject)
}
