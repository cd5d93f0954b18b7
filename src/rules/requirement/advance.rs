//! What a requirement does next, given how it stands.

use super::{block, comments};
use crate::Result;
use crate::model::*;
use crate::rules::Ledger;

/// Agent jobs per requirement before a person is asked. Retries and resumes do not count.
const RUN_CAP: u32 = 60;

pub(in crate::rules) fn advance(it: &mut Requirement, ledger: &mut Ledger) -> Result<()> {
    let owner = it.owner();
    if it.block.is_some() || it.paused || ledger.is_working(&owner) {
        return Ok(());
    }
    match (it.status, it.stage) {
        (RequirementStatus::CleanupPending, _) => ledger.start(&owner, Task::Cleanup),
        (RequirementStatus::Active, Some(Stage::Analyzing | Stage::AnalysisCompleted)) => {
            analyze(it, ledger);
        }
        (RequirementStatus::Active, None | Some(Stage::PendingDevelopment | Stage::Developing)) => {
            develop(it, ledger);
        }
        _ => {}
    }
    Ok(())
}

fn analyze(it: &mut Requirement, ledger: &mut Ledger) {
    let owner = it.owner();
    if it.worktrees == Worktrees::Absent {
        return ledger.start(&owner, Task::Prepare { purpose: Purpose::Analysis });
    }
    match (it.design.work.phase.clone(), it.design.latest) {
        (Phase::Ask(subject), _) => ledger.ask_once(&owner, subject),
        (Phase::Review, _) => enqueue(it, ledger, JobKind::AnalysisReview),
        (Phase::Passed, Some(latest)) => {
            ledger.ask_once(&owner, Subject::ArtifactFinalization { latest });
            let arrived = it.stage.replace(Stage::AnalysisCompleted) == Some(Stage::Analyzing);
            if arrived && it.autopilot {
                // `setup` runs while the person reads.
                ledger.start(&owner, Task::Prepare { purpose: Purpose::Development });
            }
        }
        _ => enqueue(it, ledger, JobKind::Analysis),
    }
}

fn develop(it: &mut Requirement, ledger: &mut Ledger) {
    let owner = it.owner();
    let Some(goal) = it.goal else { return };
    if it.worktrees != Worktrees::Ready {
        return ledger.start(&owner, Task::Prepare { purpose: Purpose::Development });
    }
    let Some(cycle) = it.cycles.last_mut().filter(|_| goal >= DevelopmentGoal::Develop) else {
        return finish(it, ledger);
    };
    if cycle.plan.is_none() {
        return enqueue(it, ledger, JobKind::Plan);
    }
    if let Some(step) = cycle.steps.iter_mut().find(|it| it.work.phase != Phase::Passed) {
        for feature in &it.repos {
            if let Some(change) = &feature.change {
                step.from.entry(feature.repo.clone()).or_insert(change.head.commit.clone());
            }
        }
    }

    if !it.requested.is_empty() && matches!(it.work().phase, Phase::Review | Phase::Passed) {
        comments::hand_over(it);
    }
    let step = it.step();
    match (it.work().phase.clone(), &it.work().feedback) {
        (Phase::Write, None) => enqueue(it, ledger, JobKind::Implement),
        (Phase::Write, Some(Feedback::Bugs(_))) => enqueue(it, ledger, JobKind::Bugfix),
        (Phase::Write, Some(_)) => enqueue(it, ledger, JobKind::Fix),
        (Phase::Ask(subject), _) => ledger.ask_once(&owner, subject),
        (Phase::Commit, _) => {
            let message = commit_message(it);
            it.begin_developing();
            ledger.start(&owner, Task::Commit { message });
        }
        (Phase::Review, _) if step.is_some() => enqueue(it, ledger, JobKind::StepReview),
        (Phase::Review, _) => enqueue(it, ledger, JobKind::FinalReview),
        (Phase::Passed, _) => finish(it, ledger),
    }
}

fn finish(it: &mut Requirement, ledger: &mut Ledger) {
    if it.goal == Some(DevelopmentGoal::Finish) {
        it.begin_developing();
        let message = it.finish_message.clone().unwrap_or_else(|| it.title.clone());
        ledger.start(&it.owner(), Task::Finish { message });
    }
}

fn commit_message(it: &Requirement) -> String {
    let subject = it.step().map_or(&it.title, |step| &step.plan.title);
    let work = it.work();
    let first_commit =
        it.step().is_some() && work.findings.is_none() && work.failed_checks.used == 0;
    let subject = match &work.feedback {
        Some(Feedback::Bugs(_)) => format!("Fix bugs in: {subject}"),
        Some(_) if !first_commit => format!("Revise: {subject}"),
        _ => subject.clone(),
    };
    match &work.summary {
        Some(summary) => format!("{subject}\n\n{summary}"),
        None => subject,
    }
}

fn enqueue(it: &mut Requirement, ledger: &mut Ledger, kind: JobKind) {
    let owner = it.owner();
    if it.runs.used_up(RUN_CAP) {
        let message = format!("It has used its {} agent runs.", it.runs.used);
        let next = [owner.command("unblock") + " --rounds N"];
        return block(it, ledger, Block::new(BlockReason::RunCap, message, next));
    }
    it.runs.used += 1;
    let job = ledger.enqueue(&owner, kind, it.priority);
    job.step = it.step().map(|step| step.plan.id.clone());
    // An author goes on in its own session. A reviewer always starts afresh.
    if kind == JobKind::Analysis || kind.writes() {
        job.session = it.work().session.clone();
    }
}
