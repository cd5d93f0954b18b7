//! Takes a person's answer: checks its type, and applies it in the same transition.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::release::Desk;
use super::{State, job, release, requirement, text};
use crate::model::*;
use crate::{Code, Error, Result};

pub(super) fn answer(state: &mut State, id: ApprovalId, response: Value) -> Result<()> {
    let ledger = &mut state.ledger;
    let found = ledger.approvals.iter_mut().find(|it| it.id == id);
    let approval = found.ok_or_else(|| Error::not_found("approval", id))?;
    check_pending(approval)?;
    approval.status = ApprovalStatus::Answered;
    approval.response = Some(response.clone());
    approval.answered_by = ledger.by.clone();
    approval.closed_at = Some(ledger.now);
    let approval = approval.clone();
    let message = format!("{}: answered {response}", approval.subject.title());
    ledger.record_about(&approval.owner, "approval.answered", id.0, message);

    apply(state, &approval, response).map_err(|error| {
        let example = approval.subject.example();
        let next = format!("workspace approval respond {id} --data '{example}'");
        let error = error.entity("approval", id).state(ApprovalStatus::Pending);
        if error.next.is_some() { error } else { error.next(next) }
    })
}

fn apply(state: &mut State, approval: &Approval, response: Value) -> Result<()> {
    let key = approval.owner.key();
    match &approval.subject {
        Subject::RequirementClarification { questions } => {
            let response: ClarificationResponse = typed(approval, response)?;
            let answer = text::required("message", &response.message)?;
            if approval.owner.requirement().is_some() {
                let (requirement, ledger) = state.requirement_mut(key)?;
                requirement
                    .clarifications
                    .push(Clarification { questions: questions.clone(), answer });
                requirement::clarify(requirement, ledger, response)?;
            }
        }
        Subject::ArtifactFinalization { .. } => {
            let (requirement, ledger) = state.requirement_mut(key)?;
            requirement::choose_finals(requirement, ledger, typed(approval, response)?)?;
        }
        Subject::ImplementationBlocker { .. } => {
            let (requirement, ledger) = state.requirement_mut(key)?;
            let response = typed(approval, response)?;
            requirement::settle_blocker(requirement, ledger, &approval.subject, response)?;
        }
        Subject::TestCommandMissing { repos, .. } => {
            release::supply_command(&mut Desk::of(state)?, repos, typed(approval, response)?)?;
        }
        Subject::PublishConfirmation { test_run } => {
            release::confirm(&mut Desk::of(state)?, *test_run, typed(approval, response)?)?;
        }
        Subject::ProviderPermission { .. } => {
            // The run that asked reads the decision from the approval.
            typed::<PermissionResponse>(approval, response)?;
        }
    }
    match &approval.asker {
        Some(asker) => job::sync_waiting(&mut state.ledger, asker.job),
        None => Ok(()),
    }
}

fn typed<T: DeserializeOwned>(approval: &Approval, response: Value) -> Result<T> {
    job::parse(response).map_err(|cause| {
        Error::invalid(format!("That is not a valid {} response: {cause}", approval.subject.kind()))
    })
}

fn check_pending(approval: &Approval) -> Result<()> {
    let id = approval.id;
    let error = match &approval.response {
        _ if approval.status == ApprovalStatus::Pending => return Ok(()),
        Some(response) => Error::new(
            Code::AlreadyAnswered,
            format!("Approval {id} was already answered: {response}"),
        ),
        None => Error::new(
            Code::WrongState,
            format!("Approval {id} was withdrawn, since what it asked about has changed."),
        ),
    };
    Err(error.entity("approval", id).state(approval.status).next("workspace approval list"))
}
