//! The product's rules, as pure functions. They do no I/O and read no clock.
//!
//! A command records facts. Then `advance` looks at the facts and starts whatever comes next, so
//! autopilot, `resume`, `unblock` and recovery are all the same code.

mod agents;
mod approval;
pub mod chat;
mod command;
mod delivery;
mod job;
mod ledger;
pub mod notification;
mod plan;
pub mod release;
mod reports;
pub mod requirement;
mod review;
pub mod settings;
mod state;
#[cfg(test)]
mod tests;
mod text;

use jiff::Timestamp;

pub use agents::policy_for;
pub use command::*;
pub use delivery::with_designs;
pub use job::{JobAction, actions as job_actions};
pub use ledger::{LastIds, Ledger};
pub use state::State;

use crate::model::{Note, OperationId, OperationStatus, Outcome, Owner, RepoName};
use crate::{Code, Error, Result};

/// Applies one command. The new state holds the changes, the events and the follow-up work.
pub fn decide(before: &State, request: Request, now: Timestamp) -> Result<(State, Receipt)> {
    let Request { owner, command, origin } = request;
    let mut state = before.clone();
    state.ledger.now = now;
    state.ledger.by = origin.by;
    if let Some(expected) = origin.revision {
        check_revision(before, &owner, expected)?;
    }

    let mut receipt = Receipt::new(owner.clone());
    match command {
        Command::Requirement(it) => requirement::apply(&mut state, owner.key(), it, &mut receipt)?,
        Command::Release(it) => release::apply(&mut state, owner.key(), it)?,
        Command::Chat(it) => chat::apply(&mut state, &owner, it, &mut receipt)?,
        Command::Job(id, it) => job::apply(&mut state, id, it, &mut receipt)?,
        Command::Answer(id, response) => approval::answer(&mut state, id, response)?,
        Command::Note(id, repo, note) => note_progress(&mut state, id, &repo, note)?,
        Command::Performed(id, result) => end_operation(&mut state, id, result)?,
        Command::Advance => {}
    }

    state.ledger.by = None;
    chat::advance(&mut state)?;
    release::advance(&mut state)?;
    for requirement in &mut state.requirements {
        requirement::advance(requirement, &mut state.ledger)?;
    }
    state.derive(before);
    receipt.operation = state.ledger.operation_of(&owner).map(|it| it.id);
    Ok((state, receipt))
}

fn check_revision(state: &State, owner: &Owner, expected: u64) -> Result<()> {
    let standing = state.standing(owner)?;
    if standing.revision == expected {
        return Ok(());
    }
    let message = format!(
        "`{}` has changed: it is at revision {}, not {expected}.",
        owner.key(),
        standing.revision
    );
    Err(Error::new(Code::StaleRevision, message)
        .entity(owner.noun(), owner.key())
        .state(standing.health)
        .next(owner.command("show")))
}

fn note_progress(state: &mut State, id: OperationId, repo: &RepoName, note: Note) -> Result<()> {
    let operation = state.ledger.running_operation(id)?;
    let owner = operation.owner.clone();
    match (note, &owner) {
        (Note::Progress(words), _) => {
            let message = format!("{repo}: {words}");
            operation.progress.insert(repo.clone(), words);
            state.ledger.record_about(&owner, "operation.progress", id.0, message);
        }
        (Note::Branch(branch), Owner::Requirement(key)) => {
            let (requirement, _) = state.requirement_mut(key)?;
            for feature in requirement.repos.iter_mut().filter(|it| it.repo == *repo) {
                feature.branch = Some(branch.clone());
            }
        }
        (note, _) => release::noted(state, repo, note)?,
    }
    Ok(())
}

/// A result whose operation was cancelled or replaced is refused, and so changes nothing.
fn end_operation(state: &mut State, id: OperationId, result: Result<Outcome>) -> Result<()> {
    let operation = state.ledger.running_operation(id)?;
    operation.status = OperationStatus::Succeeded;
    let (owner, task) = (operation.owner.clone(), operation.task.clone());
    let failure = match &owner {
        Owner::Requirement(key) => requirement::performed(state, key, &task, result)?,
        Owner::Release(_) => release::performed(state, &task, result)?,
        Owner::Chat(_) => result.err(),
    };
    state.ledger.close_operation(id, failure);
    Ok(())
}
