//! Makes a requirement's branches and worktrees, all or none.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::site::{Site, each_feature, remove_folder};
use super::{Context, Lane, gather, naming};
use crate::Result;
use crate::git::{Attempt, Start, Worktree, local};
use crate::model::*;

/// What this try has made so far, and so has to undo.
#[derive(Default)]
struct Made {
    branches: Mutex<PerRepo<Branch>>,
    worktrees: Mutex<BTreeSet<RepoName>>,
}

pub async fn prepare(
    context: &Context,
    requirement: &Requirement,
    purpose: &Purpose,
) -> Result<Outcome> {
    let (owner, made) = (requirement.owner(), &Made::default());
    let wanted = |repo: &RepoName| !matches!(purpose, Purpose::AddRepo(only) if only != repo);
    let changes = each_feature(context, requirement, |site, feature| async move {
        match &feature.change {
            Some(change) if !wanted(&feature.repo) => Ok(change.clone()),
            _ => prepare_one(&site, requirement, feature, purpose, made).await,
        }
    })
    .await;
    if changes.is_err() {
        let undo = |site, feature| undo(site, feature, purpose, made);
        if let Err(cause) = each_feature(context, requirement, undo).await {
            tracing::warn!(%owner, %cause, "could not undo a failed prepare");
        }
        remove_folder(context, &owner).await;
    }
    changes.map(Outcome::Prepared)
}

async fn prepare_one(
    site: &Site,
    requirement: &Requirement,
    feature: &Feature,
    purpose: &Purpose,
    made: &Made,
) -> Result<Change> {
    let mirror = &site.mirror;
    if let Some(change) = &feature.change
        && let Some(worktree) = unchanged(site, feature, change).await?
    {
        return provision(site, &worktree, purpose).await.map(|()| change.clone());
    }
    let turn = site.turn(Lane::Git).await?;
    let target = mirror.sync(&feature.target).await?;
    if feature.change.is_none() {
        mirror.check_identity().await?;
    }
    let branch = claim_branch(site, requirement, feature, &target, made).await?;
    drop(turn);

    let worktree = match site.find().await? {
        Some(worktree) => worktree,
        None => {
            made.worktrees.lock().expect("no holder panics").insert(site.name().clone());
            site.add(Start::Branch(&branch)).await?
        }
    };
    catch_up(&worktree, feature, &branch, &target).await?;
    provision(site, &worktree, purpose).await?;
    let head = mirror.ours(&branch).await?;
    mirror.objects.change(&target.commit, &head.unwrap_or(target.commit.clone())).await
}

/// The worktree, if git has nothing to do for it: no branch has moved, and no `setup` needs the
/// mirror's settings. Those are brought up to date before each commit, and each run that writes.
async fn unchanged(site: &Site, feature: &Feature, change: &Change) -> Result<Option<Worktree>> {
    let (mirror, Some(branch), None) = (&site.mirror, &feature.branch, &site.repo().setup) else {
        return Ok(None);
    };
    let (is_current, target, ours, theirs) = tokio::join!(
        mirror.is_current(),
        mirror.at_source(&feature.target),
        mirror.ours(branch),
        mirror.at_source(branch)
    );
    let is_same = is_current
        && target?.as_ref() == Some(&change.base.commit)
        && ours?.as_ref() == Some(&change.head.commit)
        && theirs?.is_none();
    if is_same { site.find().await } else { Ok(None) }
}

async fn provision(site: &Site, worktree: &Worktree, purpose: &Purpose) -> Result<()> {
    if *purpose == Purpose::Analysis { Ok(()) } else { site.provision_aloud(worktree).await }
}

/// Needs the git turn, so that two requirements cannot pick one name.
async fn claim_branch(
    site: &Site,
    requirement: &Requirement,
    feature: &Feature,
    target: &Tip,
    made: &Made,
) -> Result<Branch> {
    let mirror = &site.mirror;
    let branch = match &feature.branch {
        Some(branch) => branch.clone(),
        None => {
            let mut taken = mirror.branch_names().await?;
            if requirement.adopt {
                taken.retain(|name| *name != format!("feature/{}", requirement.key));
            }
            let branch = naming::free("feature", &requirement.key, &taken);
            site.note(Note::Branch(branch.clone())).await?;
            branch
        }
    };
    made.branches.lock().expect("no holder panics").insert(site.name().clone(), branch.clone());
    if mirror.ours(&branch).await?.is_none() {
        let last = feature.change.as_ref().map(|change| change.head.commit.clone());
        let start = match last {
            Some(last) if mirror.objects.commit(&last).await.is_ok() => last,
            _ => mirror.at_source(&branch).await?.unwrap_or(target.commit.clone()),
        };
        mirror.objects.set(&local(&branch), &start).await?;
    }
    Ok(branch)
}

/// Takes in a person's commits, and moves a branch with none of its own to the target's tip.
/// A worktree with uncommitted work is left as it is.
async fn catch_up(
    worktree: &Worktree,
    feature: &Feature,
    branch: &Branch,
    target: &Tip,
) -> Result<()> {
    let (mirror, head) = (&worktree.mirror, worktree.head().await?);
    let Some(tip) = head.commit.as_ref().filter(|_| head.is_on(branch) && !head.is_busy()) else {
        return Ok(());
    };
    // The second way covers a target that was amended or rebased since.
    let is_empty = mirror.objects.contains(&target.commit, tip).await?
        || feature.change.as_ref().is_some_and(|change| change.base.commit == *tip);
    let foreign = mirror.foreign(branch, tip).await?;
    let lags = is_empty && *tip != target.commit;
    if (foreign.is_none() && !lags) || !worktree.status().await?.is_clean() {
        return Ok(());
    }
    match foreign {
        Some(theirs) if !mirror.objects.contains(&target.commit, &theirs).await? => {
            // A merge that a hook refuses, for want of `setup` perhaps, is tried again at finish.
            let _: Attempt = gather::take_in(worktree, branch, &theirs).await?;
            Ok(())
        }
        _ if lags => worktree.move_branch(branch, &target.commit).await,
        _ => Ok(()),
    }
}

async fn undo(site: Site, feature: &Feature, purpose: &Purpose, made: &Made) -> Result<()> {
    let is_first =
        *purpose == Purpose::Create || *purpose == Purpose::AddRepo(feature.repo.clone());
    let made_now = made.worktrees.lock().expect("no holder panics").contains(site.name());
    // A first try that crashed may have made it.
    if !(made_now || is_first && is_unused(&site).await?) {
        return Ok(());
    }
    site.remove().await?;
    let branch = made.branches.lock().expect("no holder panics").remove(site.name());
    if let Some(branch) = branch.or(feature.branch.clone()).filter(|_| is_first) {
        let (objects, name) = (&site.mirror.objects, local(&branch));
        let _turn = site.turn(Lane::Git).await?;
        if let Some(tip) = objects.get(&name).await?
            && objects.reaches(&["refs/remotes/"], &tip).await?
        {
            objects.delete(&name).await?;
        }
    }
    Ok(())
}

async fn is_unused(site: &Site) -> Result<bool> {
    match site.find().await? {
        Some(worktree) => Ok(worktree.status().await?.is_clean()),
        None => Ok(true),
    }
}
