//! What the end of an operation means for a requirement.

use super::{block, comments, development, leaks, steps};
use crate::model::*;
use crate::rules::{Ledger, State};
use crate::{Code, Error, Result};

/// Gives the error to record on the operation, if it did not achieve its task.
pub(in crate::rules) fn performed(
    state: &mut State,
    key: &Key,
    task: &Task,
    result: Result<Outcome>,
) -> Result<Option<Error>> {
    let (it, ledger) = state.requirement_mut(key)?;
    let error = match result {
        Ok(Outcome::HookRefused { repo, output }) if it.mode == Mode::Manual => {
            Error::new(Code::Git, format!("A git hook of {repo} refused the commit:\n{output}"))
                .entity("repo", repo)
                .next(it.owner().command("finish"))
        }
        Ok(Outcome::Leaks(found)) => return Ok(Some(leaks::found(it, ledger, found))),
        Ok(outcome) => return succeeded(it, ledger, task, outcome).map(|()| None),
        Err(error) => error,
    };
    match task {
        Task::Prepare { purpose: Purpose::Create } => {
            ledger.record(&it.owner(), "requirement.discarded", "Could not be created");
            state.requirements.retain(|it| it.key != *key);
        }
        Task::Prepare { purpose: Purpose::AddRepo(repo) } => it.repos.retain(|it| it.repo != *repo),
        Task::Prepare { purpose: Purpose::Reopen } => {
            it.status = RequirementStatus::Ready;
            it.goal = None;
            it.paused = false;
            comments::reopen(it, ledger);
        }
        // This was a head start. If it still matters, it runs again and blocks then.
        Task::Prepare { purpose: Purpose::Development }
            if it.mode == Mode::AiNative && it.cycle().is_none() => {}
        Task::Baseline | Task::Shelve => {}
        _ => block(it, ledger, Block::failure(&it.owner(), &error).of(task.place())),
    }
    Ok(Some(error))
}

fn succeeded(
    it: &mut Requirement,
    ledger: &mut Ledger,
    task: &Task,
    outcome: Outcome,
) -> Result<()> {
    let (owner, part) = (it.owner(), task.part());
    match (task, outcome) {
        (Task::Prepare { purpose }, Outcome::Prepared(changes)) => {
            record_changes(it, &changes);
            match purpose {
                Purpose::Analysis => {
                    it.worktrees = Worktrees::CheckedOut;
                    ledger.cancel_operations(|it| it.owner == owner);
                    ledger.start(&owner, Task::Baseline);
                }
                Purpose::AddRepo(_) => {}
                _ => it.worktrees = Worktrees::Ready,
            }
        }
        (_, Outcome::Baselines(mut baselines)) => {
            for feature in &mut it.repos {
                feature.baseline = baselines.remove(&feature.repo);
            }
        }
        (_, Outcome::Committed(repos)) => development::committed(it, ledger, part, repos)?,
        (_, Outcome::Merged(changes)) => {
            record_changes(it, &changes);
            steps::done(it, ledger, part);
        }
        (_, Outcome::Clashed(changes)) => {
            record_changes(it, &changes);
            steps::clashed(it, ledger, part);
        }
        (_, Outcome::TakenIn(conflicts)) => {
            let work = it.work_mut(part);
            (work.phase, work.summary) = (Phase::Commit, None);
            if conflicts.values().any(|files| !files.is_empty()) {
                work.send_back(Feedback::Conflict);
            }
            work.merging.iter_mut().for_each(|it| it.conflicts = conflicts.clone());
        }
        (_, Outcome::HookRefused { repo, output }) => {
            let feedback = Feedback::Check { repo, command: "git commit".into(), output };
            development::bounce(it, ledger, part, feedback)?;
        }
        (_, Outcome::Pushed(changes)) => {
            record_changes(it, &changes);
            if it.mode == Mode::AiNative && !it.is_reviewed() {
                review_again(it, ledger);
                return Ok(());
            }
            for feature in &mut it.repos {
                feature.pushed = feature.change.as_ref().map(|change| change.head.commit.clone());
            }
            it.leaks.clear();
            it.status = RequirementStatus::CleanupPending;
            it.paused = false;
        }
        (_, Outcome::Unreviewed) => review_again(it, ledger),
        (Task::Cleanup, Outcome::Done) => {
            finished(it, ledger);
            comments::reopen(it, ledger);
        }
        (Task::Shelve, Outcome::Done) => it.worktrees = Worktrees::Absent,
        (_, outcome) => return Err(Error::internal(format!("{task:?} ended in {outcome:?}"))),
    }
    Ok(())
}

fn record_changes(it: &mut Requirement, changes: &PerRepo<Change>) {
    let mut moved = false;
    for feature in &mut it.repos {
        let change = changes.get(&feature.repo);
        moved |= feature.change.as_ref() != change;
        feature.change = change.cloned();
    }
    if let Some(cycle) = it.cycle_mut().filter(|_| moved) {
        let in_place =
            cycle.steps.iter_mut().filter(|step| step.is_under_way() && step.track.is_none());
        in_place
            .map(|step| &mut step.work)
            .chain([&mut cycle.closing])
            .for_each(|work| work.passes = 0);
    }
}

fn review_again(it: &mut Requirement, ledger: &mut Ledger) {
    let message = "The code changed after its final review, so it is reviewed again";
    ledger.record(&it.owner(), "requirement.changed", message);
    it.work_mut(None).phase = Phase::Commit;
}

fn finished(it: &mut Requirement, ledger: &mut Ledger) {
    let owner = it.owner();
    it.status = RequirementStatus::Ready;
    it.worktrees = Worktrees::Absent;
    it.goal = None;
    ledger.record(&owner, "requirement.finished", "Finished: committed, pushed and cleaned up");
    let mut closed = Vec::new();
    for bug in ledger.bugs.iter_mut().filter(|bug| bug.requirement == it.key) {
        if bug.status == BugStatus::Open && bug.sent {
            bug.status = BugStatus::Closed;
            closed.push((bug.id, format!("Fixed: {}", bug.title)));
        }
    }
    for (id, message) in closed {
        ledger.record_about(&owner, "bug.closed", id.0, message);
    }
}
