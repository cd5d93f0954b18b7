//! Building the release branches, and everything that makes them stale.

use super::{Desk, conflicts, testing};
use crate::model::*;
use crate::rules::ledger::Draft;
use crate::rules::review::{self, Judged};
use crate::rules::{agents, requirement, text};
use crate::{Code, Error, Result};

pub(super) fn request(desk: &mut Desk, how: Rebuild) -> Result<()> {
    if desk.release.build == ReleaseStatus::Integrating {
        if how == Rebuild::Clean {
            // The caller waits for the integration that is already running.
            return Ok(());
        }
        let message = format!("`{}` is being integrated.", desk.release.key);
        return Err(Error::new(Code::WrongState, message).next(desk.command("show")));
    }
    desk.aim(ReleaseGoal::Integrate);
    start(desk, how);
    Ok(())
}

pub(super) fn start(desk: &mut Desk, how: Rebuild) {
    drop_proof(desk, "the release is being integrated again");
    desk.release.build = ReleaseStatus::Integrating;
    desk.start(Task::Integrate { how });
}

/// The test proof and any confirmation die together, so an old "yes" never covers new content.
pub(super) fn drop_proof(desk: &mut Desk, reason: &str) {
    desk.ledger.withdraw(&desk.release.owner(), reason);
    testing::void(desk);
    desk.release.resolving.next = None;
    desk.release.confirmation = None;
    desk.release.block = None;
}

pub(in crate::rules) fn go_stale(desk: &mut Desk, reason: &str) {
    drop_proof(desk, reason);
    if !desk.release.autopilot {
        desk.release.goal = None;
    }
    if desk.release.build != ReleaseStatus::Draft {
        desk.release.build = ReleaseStatus::Stale;
        desk.release.stale_reason = Some(reason.into());
        desk.record("release.stale", format!("Stale: {reason}"));
    }
}

/// Compares what was integrated and tested with what the database says now.
pub(super) fn check_fresh(desk: &mut Desk) {
    if matches!(desk.release.build, ReleaseStatus::Draft | ReleaseStatus::Stale) {
        return;
    }
    let unfinished = desk.members().find(|it| it.status != RequirementStatus::Ready);
    let reason = unfinished.map(|it| format!("{} was reopened", it.key)).or_else(|| {
        testing::changed_command(desk).map(|repo| format!("the test command of {repo} changed"))
    });
    if let Some(reason) = reason {
        go_stale(desk, &reason);
    }
}

/// The feature commits that a repo's release branch has to be built from.
pub(super) fn expected(desk: &Desk, repo: &RepoName) -> Vec<Merged> {
    let merged = |member: &Requirement| {
        Some(Merged {
            requirement: member.key.clone(),
            commit: member.feature(repo)?.pushed.clone()?,
        })
    };
    desk.members().filter_map(merged).collect()
}

pub(super) fn integrated(
    desk: &mut Desk,
    mut results: PerRepo<Result<Integration, Conflict>>,
) -> Option<Error> {
    let mut whole = true;
    for repo in desk.release.repos.iter_mut().filter(|it| it.published.is_none()) {
        match results.remove(&repo.repo) {
            Some(Ok(integration)) => (repo.integration, repo.conflict) = (Some(integration), None),
            other => (whole, repo.conflict) = (false, other.and_then(Result::err)),
        }
    }
    if !whole {
        return Some(conflicts::found(desk));
    }
    desk.release.build = ReleaseStatus::Integrated;
    desk.release.stale_reason = None;
    desk.release.review = Work::new(Phase::Review);
    desk.record("release.integrated", "Integrated");
    None
}

/// An integration found a new commit on a feature branch. A manual release just takes it in.
pub(super) fn interrupted(desk: &mut Desk, how: Rebuild, drifts: &[Drift]) -> Option<Error> {
    let error = drifted(desk, drifts);
    if desk.release.mode == Mode::Manual && desk.release.block.is_none() {
        start(desk, how);
        return None;
    }
    Some(error)
}

pub(super) fn drifted(desk: &mut Desk, drifts: &[Drift]) -> Error {
    let reason = text::list(drifts.iter().map(|drift| match drift {
        Drift::Target { repo } => format!("the target of {repo} got new commits"),
        Drift::ReleaseBranch { repo } => format!("the release branch of {repo} changed"),
        Drift::Feature { repo, requirement, .. } => {
            format!("{requirement} got a new commit in {repo}")
        }
    }));
    let key = desk.release.key.clone();
    let feature_moved = drifts.iter().any(|it| matches!(it, Drift::Feature { .. }));
    if desk.release.has_pushed() && (desk.release.confirmation.is_some() || feature_moved) {
        let message = format!("Some repos are published, and since then {reason}.");
        let mut next = vec![desk.command("reconcile")];
        if feature_moved {
            next.insert(0, "Move the new commit to another branch.".into());
        }
        if desk.release.build == ReleaseStatus::Integrating {
            desk.release.build = ReleaseStatus::Failed;
        }
        let error = Error::new(Code::WrongState, &message).next(next.join("\n"));
        desk.ledger.withdraw(&desk.release.owner(), &reason);
        desk.block(Block::new(BlockReason::PartlyPublished, message, next));
        return error.entity("release", key).state(ReleaseStatus::PublishInProgress);
    }

    go_stale(desk, &reason);
    for drift in drifts {
        let Drift::Feature { repo, requirement: key, head } = drift else { continue };
        let Some(member) = desk.requirements.iter_mut().find(|it| it.key == *key) else { continue };
        if member.mode == Mode::Manual {
            for feature in member.repos.iter_mut().filter(|it| it.repo == *repo) {
                feature.pushed = Some(head.commit.clone());
                feature.change.iter_mut().for_each(|change| change.head = head.clone());
            }
        } else if member.status == RequirementStatus::Ready {
            requirement::send_back(member, desk.ledger, None);
        }
    }
    let next = desk.command(if desk.release.goal.is_some() { "show" } else { "integrate" });
    Error::new(Code::WrongState, format!("`{key}` is stale: {reason}."))
        .entity("release", key)
        .state(ReleaseStatus::Stale)
        .next(next)
}

pub(super) fn needs_review(release: &Release) -> bool {
    release.repos.iter().any(|repo| {
        let by_hand = repo.integration.as_ref().filter(|it| it.by_hand);
        by_hand.is_some_and(|it| repo.reviewed.as_ref() != Some(&it.release.tree))
    })
}

/// A coder's resolution is made again. What a person made has no coder, so that stops for them.
pub(super) fn reviewed(desk: &mut Desk, agent: &AgentName, output: &ReviewOutput) -> Result<()> {
    let policy =
        agents::policy_for(&desk.ledger.settings, PolicyKind::Development, desk.members())?;
    let policy = Policy { max_rounds: 0, ..policy.clone() };
    let draft = Draft::new(ArtifactKind::ImplementationReview, agent.as_str(), String::new());
    let owner = desk.release.owner();
    match review::judge(desk.ledger, &owner, &mut desk.release.review, &policy, output, draft) {
        Judged::Passed => vouch(desk.release),
        Judged::Open => {}
        Judged::RoundsUsedUp(findings) if conflicts::redo(desk, findings) => {}
        Judged::RoundsUsedUp(findings) => {
            let next = [
                format!("workspace artifact show {findings}"),
                format!(
                    "Commit a fix in the release's worktree, then: {}",
                    desk.command("integrate")
                ),
                desk.command("unblock") + " --waive REASON",
            ];
            let message = "What was resolved or committed by hand did not pass its review.";
            desk.block(Block::new(BlockReason::ReviewRounds, message, next));
        }
    }
    Ok(())
}

pub(super) fn vouch(release: &mut Release) {
    for repo in &mut release.repos {
        repo.reviewed = repo.integration.as_ref().map(|it| it.release.tree.clone());
        let resolutions = repo.integration.iter().flat_map(|it| &it.resolutions);
        repo.judged.extend(resolutions.map(|it| (it.record.clone(), true)));
    }
}
