//! Stopping a release, and getting it going again.

use super::{Desk, culprits, integration, scope, testing};
use crate::model::*;
use crate::rules::review::Remedy;
use crate::rules::{Unblock, requirement};
use crate::{Code, Error, Result};

/// An operation or a job has failed for good.
pub(in crate::rules) fn stopped(desk: &mut Desk, mut block: Block) {
    let release = &mut *desk.release;
    if release.build == ReleaseStatus::Integrating {
        release.build = ReleaseStatus::Failed;
    } else if release.confirmation.is_some() {
        // The "yes" still stands, so a retry needs no new one.
        block.next.pop();
        block.next.push(release.owner().command("publish"));
        if !release.has_pushed() {
            desk.set_stage(ReleaseStage::PendingRelease);
        }
    } else if release.stage == Some(ReleaseStage::Testing) && block.code == Some(Code::Dirty) {
        testing::void(desk);
        block.job = None;
    }
    desk.block(block);
}

pub(in crate::rules) fn unblock(desk: &mut Desk, how: Unblock) -> Result<()> {
    let Some(block) = desk.release.block.take() else { return Ok(()) };
    let remedy = Remedy::new(how, &block)?;
    desk.record("release.unblocked", "Unblocked");
    match (remedy, block.reason) {
        (Remedy::Rounds(rounds), BlockReason::ConflictRounds) => {
            let granted = &mut desk.release.resolving.granted;
            *granted = granted.saturating_add(rounds);
            integration::start(desk, Rebuild::Clean);
        }
        (Remedy::Waive(reason), BlockReason::RedTarget) => {
            culprits::waive_target_failures(desk, &reason)
        }
        (Remedy::Waive(reason), _) => {
            desk.waive("the review of what was resolved or committed by hand".into(), reason);
            integration::vouch(desk.release);
        }
        (Remedy::Rounds(rounds), BlockReason::Budget) => {
            for member in desk.requirements.iter_mut() {
                if requirement::over_budget(member, desk.ledger, &member.owner()).is_some() {
                    member.runs_over_budget = rounds;
                }
            }
        }
        (Remedy::Rounds(rounds), BlockReason::BugRounds) => desk.release.bug_rounds.grant(rounds),
        (Remedy::Rounds(_), BlockReason::RedTarget | BlockReason::BrokenTarget) => {
            integration::start(desk, Rebuild::Clean)
        }
        _ if desk.release.build == ReleaseStatus::Failed && block.job.is_none() => {
            integration::start(desk, Rebuild::Clean)
        }
        _ => {}
    }
    if let Some(job) = block.job {
        desk.ledger.requeue(job)?;
    }
    Ok(())
}

pub(super) fn cancel(desk: &mut Desk, reason: &str) -> Result<()> {
    for it in desk.release.repos.iter().filter(|it| it.pushing.is_some()) {
        if desk.ledger.settings.repo(&it.repo)?.kind == RepoKind::Plain {
            let message = format!("The folder of {} is half written.", it.repo);
            return Err(Error::new(Code::WrongState, message).next(desk.command("publish")));
        }
    }
    let open =
        desk.release.repos.iter().filter(|it| it.published.is_none() && it.has_live_request());
    let urls = open.filter_map(|it| it.request()?.url.as_ref());
    let mut left: String = urls.map(|url| format!("\nClose {url} yourself.")).collect();
    for ReleaseRepo { repo, target, pushing, .. } in &desk.release.repos {
        left.extend(
            pushing.iter().map(|it| format!("\n{it} may have reached {target} of {repo}.")),
        );
    }
    desk.record("release.cancelled", format!("Cancelled: {reason}{left}"));
    integration::drop_proof(desk, reason);
    desk.release.status = ReleaseStatus::Cancelled;
    desk.release.queue = QueuePlace::Out;
    desk.release.behind = None;
    for key in desk.release.members.clone() {
        scope::let_go(desk, &key);
    }
    desk.start(Task::Retire);
    Ok(())
}
