//! Starting, stopping and restarting work on a requirement.

use super::{development, leaks, lift, request_changes};
use crate::Result;
use crate::model::*;
use crate::rules::review::{self, Remedy};
use crate::rules::{Ledger, Unblock};

/// Lets the engine go as far as `goal`. Asking again also retries an operation that failed.
pub(super) fn aim(it: &mut Requirement, ledger: &mut Ledger, goal: DevelopmentGoal) {
    let goal = if it.autopilot && goal == DevelopmentGoal::Develop {
        DevelopmentGoal::Finish
    } else {
        goal
    };
    it.goal = it.goal.max(Some(goal));
    lift(it, Block::is_engine_failure);
    ledger.record(&it.owner(), "requirement.requested", format!("Asked to {goal}"));
}

pub(super) fn prepare(it: &mut Requirement, ledger: &mut Ledger) {
    it.worktrees = it.worktrees.min(Worktrees::CheckedOut);
    aim(it, ledger, DevelopmentGoal::Prepare);
}

/// A person's reopen. Nothing is finished again until they say so.
pub(super) fn reopen(it: &mut Requirement, ledger: &mut Ledger) {
    let purpose =
        if it.status == RequirementStatus::Ready { Purpose::Reopen } else { Purpose::Development };
    activate(it, ledger, "Reopened");
    it.goal = Some(DevelopmentGoal::Prepare);
    ledger.start(&it.owner(), Task::Prepare { purpose });
}

/// The engine's reopen: for the coder to address `feedback`, or with none, to review new commits.
pub(in crate::rules) fn send_back(
    it: &mut Requirement,
    ledger: &mut Ledger,
    feedback: Option<Feedback>,
) {
    let why = match &feedback {
        Some(Feedback::Bugs(_)) => "Reopened to fix bugs",
        Some(_) => "Reopened for the changes that a person asked for",
        None => "Reopened to review a new commit on its branch",
    };
    activate(it, ledger, why);
    it.goal = it.autopilot.then_some(DevelopmentGoal::Finish);
    match feedback {
        Some(Feedback::Person(text)) => request_changes(it, None, text),
        Some(feedback) => it.work_mut(None).send_back(feedback),
        None => it.work_mut(None).phase = Phase::Commit,
    }
}

/// The engine's reopen, for the coder to resolve a conflict with these commits of the targets.
pub(in crate::rules) fn take_in_target(
    it: &mut Requirement,
    ledger: &mut Ledger,
    commits: PerRepo<Sha>,
) {
    activate(it, ledger, "Reopened to resolve a conflict with the target");
    it.goal = Some(DevelopmentGoal::Finish);
    it.work_mut(None).take_in("the target".into(), commits);
}

pub(super) fn activate(it: &mut Requirement, ledger: &mut Ledger, why: &str) {
    it.status = RequirementStatus::Active;
    it.stage = it.stage.map(|_| Stage::PendingDevelopment);
    it.worktrees = Worktrees::Absent;
    it.block = None;
    it.finish_message = None;
    let work = it.work_mut(None);
    work.reset_rounds();
    work.summary = None;
    ledger.record(&it.owner(), "requirement.reopened", why);
}

pub(super) fn pause(it: &mut Requirement, ledger: &mut Ledger) {
    it.paused = true;
    for job in ledger.open_jobs(&it.owner()) {
        ledger.stop_job(job.id, JobStatus::Queued, RunStatus::Interrupted);
    }
    hold_jobs(it, ledger);
    ledger.record(&it.owner(), "requirement.paused", "Paused");
}

pub(super) fn resume(it: &mut Requirement, ledger: &mut Ledger) {
    it.paused = false;
    hold_jobs(it, ledger);
    ledger.record(&it.owner(), "requirement.resumed", "Resumed");
}

fn hold_jobs(it: &Requirement, ledger: &mut Ledger) {
    ledger.open_jobs_mut(it.owner()).for_each(|job| job.held = it.paused);
}

pub(in crate::rules) fn unblock(
    it: &mut Requirement,
    ledger: &mut Ledger,
    how: Unblock,
) -> Result<()> {
    let owner = it.owner();
    let Some(block) = it.block.take() else { return Ok(()) };
    let (remedy, part) = (Remedy::new(how, &block)?, block.step.as_deref());
    ledger.record(&owner, "requirement.unblocked", "Unblocked");
    match (remedy, block.reason) {
        (remedy, BlockReason::Secret) => leaks::unblock(it, ledger, remedy),
        (Remedy::Waive(reason), _) => {
            let what = format!("{} of {}", development::review_name(it, part), it.key);
            it.waivers.push(review::waive(ledger, &owner, what, reason));
            development::pass(it, ledger, part);
        }
        (Remedy::Rounds(rounds), BlockReason::ReviewRounds) => {
            it.work_mut(part).failed_reviews.grant(rounds)
        }
        (Remedy::Rounds(rounds), BlockReason::RunCap) => it.runs.grant(rounds),
        (Remedy::Rounds(rounds), BlockReason::Budget) => it.runs_over_budget = rounds,
        (Remedy::Rounds(rounds), BlockReason::CheckRounds) => {
            // A person may have mended it, so the check runs first, and at no cost.
            let work = it.work_mut(part);
            work.phase = Phase::Commit;
            work.failed_checks.used -= 1;
            work.failed_checks.grant(rounds);
        }
        (Remedy::Rounds(_), _) => {}
    }
    // What has mended one step's failure has mended the same failure of the others.
    let cause = |it: &Block| it.code.map(|code| (it.reason, code));
    let alike =
        it.later_blocks.extract_if(.., |it| cause(it).is_some() && cause(it) == cause(&block));
    for job in block.job.into_iter().chain(alike.filter_map(|it| it.job)) {
        ledger.requeue(job)?;
    }
    hold_jobs(it, ledger);
    Ok(())
}

pub(super) fn cancel(it: &mut Requirement, ledger: &mut Ledger, reason: &str) {
    let owner = it.owner();
    ledger.record(&owner, "requirement.cancelled", format!("Cancelled: {reason}"));
    ledger.withdraw(&owner, reason);
    it.status = RequirementStatus::Cancelled;
    it.paused = false;
    lift(it, |_| true);
    for bug in ledger
        .bugs
        .iter_mut()
        .filter(|bug| bug.requirement == it.key && bug.status == BugStatus::Open)
    {
        bug.status = BugStatus::Dismissed;
        bug.dismissal = Some("Its requirement was cancelled.".into());
    }
    if it.repos.iter().any(|feature| feature.branch.is_some()) {
        ledger.start(&owner, Task::Shelve);
    }
}

pub(super) fn toggle_archived(it: &mut Requirement, ledger: &mut Ledger) {
    it.archived = !it.archived;
    let (name, message) = if it.archived {
        ("requirement.archived", "Archived")
    } else {
        ("requirement.unarchived", "Taken out of the archive")
    };
    ledger.record(&it.owner(), name, message);
}
