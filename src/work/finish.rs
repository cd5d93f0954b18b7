//! The ends of a requirement's worktrees: pushed and cleaned up, or shelved.

use std::time::Duration;

use super::Context;
use super::commit::{changes, open, refusal};
use super::gather::{gather, take_in};
use super::site::{each, each_feature, features, prepared, remove_folder};
use crate::Result;
use crate::git::{Attempt, Push, Worktree, local};
use crate::model::*;

/// How long a cancel waits for a hook or a signer.
const PATIENCE: Duration = Duration::from_secs(20);
const SHELVED: &str = "Save the work of a cancelled requirement";

pub async fn finish(
    context: &Context,
    requirement: &Requirement,
    message: &str,
) -> Result<Outcome> {
    let owner = requirement.owner();
    let gathered = each_feature(context, requirement, |site, feature| async move {
        let (branch, _) = prepared(feature)?;
        site.sync(&feature.target).await?;
        let worktree = open(&site, feature).await?;
        let mut attempt = gather(&worktree, feature, requirement.mode, message).await?;
        if matches!(attempt, Attempt::Done)
            && let Some(theirs) =
                site.mirror.foreign(branch, &worktree.commit_at_head().await?).await?
        {
            attempt = take_in(&worktree, branch, &theirs).await?;
        }
        Ok((worktree, attempt))
    })
    .await?;
    if let Some(refused) = refusal(&gathered).await? {
        return Ok(refused);
    }

    let gathered = &gathered;
    let changes = changes(context, requirement, gathered).await?;
    let is_reviewed = |it: &Feature| it.reviewed.as_ref() == Some(&changes[&it.repo].head.tree);
    if requirement.mode == Mode::AiNative && !requirement.repos.iter().all(is_reviewed) {
        return Ok(Outcome::Unreviewed);
    }

    let leaks = each(context, &owner, &changes, |site, change| async move {
        site.mirror.leaks(&change.head.commit).await
    });
    let mut leaks: Vec<_> = leaks.await?.into_values().flatten().collect();
    leaks.retain(|it| !requirement.waived_leaks.contains(it));
    if !leaks.is_empty() {
        return Ok(Outcome::Leaks(leaks));
    }

    let mut changed = features(requirement);
    changed.retain(|(repo, _)| !changes[*repo].is_empty());
    each(context, &owner, changed, |_, feature| {
        let (worktree, head) = (&gathered[&feature.repo].0, &changes[&feature.repo].head.commit);
        async move { push_own(worktree, prepared(feature)?.0, head).await }
    })
    .await?;
    Ok(Outcome::Pushed(changes))
}

/// Pushes a branch of ours. It replaces only what we put there or have taken in.
pub async fn push_own(worktree: &Worktree, branch: &Branch, commit: &Sha) -> Result<()> {
    let mirror = &worktree.mirror;
    if !mirror.repo().takes_branches() {
        return Ok(());
    }
    let seen = mirror.at_source(branch).await?;
    if seen.as_ref() != Some(commit) {
        // Another operation's fetch may have brought a person's commit since we looked.
        let foreign = mirror.foreign(branch, commit).await?;
        let expected = seen.as_ref().filter(|_| foreign.is_none());
        match worktree.push(branch, expected, commit, &[]).await? {
            Push::Landed => {}
            Push::Refused(cause) | Push::Unknown(cause) => return Err(cause),
        }
    }
    mirror.acknowledge(branch, commit).await
}

pub async fn cleanup(context: &Context, requirement: &Requirement) -> Result<Outcome> {
    each_feature(context, requirement, |site, _| async move {
        site.close(&requirement.key, requirement.mode).await
    })
    .await?;
    remove_folder(context, &requirement.owner()).await;
    Ok(Outcome::Done)
}

pub async fn shelve(context: &Context, requirement: &Requirement) -> Result<Outcome> {
    each_feature(context, requirement, |site, feature| async move {
        let worktree = site.find().await?;
        if let Some((worktree, branch)) = worktree.as_ref().zip(feature.branch.as_ref()) {
            let hurried = worktree.clone().within(PATIENCE);
            let attempt = gather(&hurried, feature, requirement.mode, SHELVED).await;
            if !matches!(attempt, Ok(Attempt::Done)) {
                save_regardless(worktree, branch).await?;
            }
        }
        site.close(&requirement.key, requirement.mode).await
    })
    .await?;
    remove_folder(context, &requirement.owner()).await;
    Ok(Outcome::Done)
}

/// Puts the files on the branch as they are, past a hook or a signer that refuses.
async fn save_regardless(worktree: &Worktree, branch: &Branch) -> Result<()> {
    worktree.recover().await?;
    let (objects, name) = (&worktree.mirror.objects, local(branch));
    let position = worktree.position().await?;
    let mut parents = Vec::from_iter(position.head.commit.clone());
    if let Some(tip) = objects.get(&name).await?
        && !(parents.len() == 1 && objects.contains(&parents[0], &tip).await?)
    {
        parents.insert(0, tip);
    }
    let commit = match (&position.files, parents.as_slice()) {
        (Some(files), _) => objects.record(files, &parents, SHELVED).await?,
        (None, [only]) => only.clone(),
        (None, [.., head]) => {
            objects.record(&objects.tip(head).await?.tree, &parents, SHELVED).await?
        }
        (None, []) => return Ok(()),
    };
    objects.set(&name, &commit).await?;
    worktree.reset_to(&commit).await
}
