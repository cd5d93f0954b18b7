//! What a requirement does next, given how it stands.

use super::{comments, is_authors, prerequisites, spending, steps};
use crate::Result;
use crate::model::*;
use crate::rules::Ledger;

pub(in crate::rules) fn advance(it: &mut Requirement, ledger: &mut Ledger) -> Result<()> {
    prerequisites::watch(it, ledger);
    if it.block.is_none() && !it.later_blocks.is_empty() {
        it.block = Some(it.later_blocks.remove(0));
    }
    if it.paused || !is_free(it, ledger, None) {
        return Ok(());
    }
    match (it.status, it.stage) {
        (RequirementStatus::CleanupPending, _) => ledger.start(&it.owner(), Task::Cleanup),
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

/// Neither blocked nor being worked on. What holds up the whole holds up every step.
fn is_free(it: &Requirement, ledger: &Ledger, part: Part) -> bool {
    let mut held = ledger.busy_parts(&it.owner());
    held.extend(it.blocks().map(|block| block.step.as_deref()));
    !held.contains(&None) && !held.contains(&part)
}

fn analyze(it: &mut Requirement, ledger: &mut Ledger) {
    let owner = it.owner();
    if it.worktrees == Worktrees::Absent {
        return ledger.start(&owner, Task::Prepare { purpose: Purpose::Analysis });
    }
    match (it.design.work.phase.clone(), it.design.latest) {
        (Phase::Ask(subject), _) => ledger.ask_once(&owner, subject),
        (Phase::Review, _) if !it.quick => enqueue(it, ledger, None, JobKind::AnalysisReview),
        (Phase::Review | Phase::Passed, Some(latest)) => {
            it.design.work.phase = Phase::Passed;
            ledger.ask_once(&owner, Subject::ArtifactFinalization { latest });
            let arrived = it.stage.replace(Stage::AnalysisCompleted) == Some(Stage::Analyzing);
            if arrived && it.autopilot {
                // `setup` runs while the person reads.
                ledger.start(&owner, Task::Prepare { purpose: Purpose::Development });
            }
        }
        _ => enqueue(it, ledger, None, JobKind::Analysis),
    }
}

fn develop(it: &mut Requirement, ledger: &mut Ledger) {
    let owner = it.owner();
    let Some(goal) = it.goal.filter(|_| it.waiting_for.is_empty()) else { return };
    if it.worktrees != Worktrees::Ready {
        if !ledger.is_working(&owner) {
            ledger.start(&owner, Task::Prepare { purpose: Purpose::Development });
        }
        return;
    }
    let Some(cycle) = it.cycle().filter(|_| goal >= DevelopmentGoal::Plan) else {
        return finish(it, ledger);
    };
    if cycle.plan.is_none() {
        return enqueue(it, ledger, None, JobKind::Plan);
    }
    if it.steps_left() == 0 {
        if goal >= DevelopmentGoal::Develop {
            go_on(it, ledger, None);
        }
        return;
    }
    steps::begin_those_ready(it, ledger);
    let under_way = it.steps().iter().filter(|step| step.is_under_way());
    for id in under_way.map(|step| step.plan.id.clone()).collect::<Vec<_>>() {
        if is_free(it, ledger, Some(&id)) {
            go_on(it, ledger, Some(&id));
        }
    }
}

fn go_on(it: &mut Requirement, ledger: &mut Ledger, part: Part) {
    let (owner, step) = (it.owner(), part.map(String::from));
    // Comments are on the feature branches, which a step on a track of its own does not hold.
    let can_take_comments =
        it.track(part).is_none() && matches!(it.work(part).phase, Phase::Review | Phase::Passed);
    if !it.requested.is_empty() && can_take_comments {
        comments::hand_over(it, part);
    }
    let read_only = it.step(part).is_some_and(|step| step.plan.read_only);
    let kind = match (it.work(part).phase.clone(), &it.work(part).feedback) {
        (Phase::Write, _) if read_only => JobKind::Investigate,
        (Phase::Write, None) => JobKind::Implement,
        (Phase::Write, Some(Feedback::Bugs(_))) => JobKind::Bugfix,
        (Phase::Write, Some(Feedback::Conflict)) => JobKind::ResolveConflict,
        (Phase::Write, Some(_)) => JobKind::Fix,
        (Phase::Review, _) if part.is_some() => JobKind::StepReview,
        (Phase::Review, _) => JobKind::FinalReview,
        (Phase::Ask(subject), _) => return ledger.ask_once(&owner, subject),
        (Phase::Commit, _) => {
            let message = commit_message(it, part);
            it.begin_developing();
            return ledger.start(&owner, Task::Commit { message, step });
        }
        (Phase::TakeIn, _) => return ledger.start(&owner, Task::TakeIn { step }),
        (Phase::Merge, _) => {
            let merging = ledger.operations_of(&owner).any(|it| it.task.place().is_none());
            if let Some(step) = step.filter(|_| !merging) {
                ledger.start(&owner, Task::Merge { step });
            }
            return;
        }
        (Phase::Passed, _) => return finish(it, ledger),
    };
    enqueue(it, ledger, part, kind);
}

fn finish(it: &mut Requirement, ledger: &mut Ledger) {
    if it.goal == Some(DevelopmentGoal::Finish) {
        it.begin_developing();
        let message = it.finish_message.clone().unwrap_or_else(|| it.title.clone());
        ledger.start(&it.owner(), Task::Finish { message });
    }
}

fn commit_message(it: &Requirement, part: Part) -> String {
    let subject = it.step(part).map_or(&it.title, |step| &step.plan.title);
    let work = it.work(part);
    let first_commit = part.is_some() && work.findings.is_none() && work.failed_checks.used == 0;
    let subject = match (&work.feedback, &work.merging) {
        (Some(Feedback::Bugs(_)), _) => format!("Fix bugs in: {subject}"),
        (None | Some(Feedback::Conflict), Some(Merging { with, .. })) => {
            format!("Merge {with} into: {subject}")
        }
        (Some(_), _) if !first_commit => format!("Revise: {subject}"),
        _ => subject.clone(),
    };
    match &work.summary {
        Some(summary) => format!("{subject}\n\n{summary}"),
        None => subject,
    }
}

fn enqueue(it: &mut Requirement, ledger: &mut Ledger, part: Part, kind: JobKind) {
    if !spending::take_run(it, ledger) {
        return;
    }
    let job = ledger.enqueue(&it.owner(), kind, it.priority);
    job.step = part.map(Into::into);
    if is_authors(kind) {
        job.session = it.work(part).session.clone();
    }
}
