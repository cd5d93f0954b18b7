//! What a person may do with a requirement now, and why not otherwise.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::model::*;
use crate::rules::RequirementCommand;
use crate::{Code, Error, Result};

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, VariantArray, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum RequirementAction {
    Accept,
    Unblock,
    Resume,
    Develop,
    Finish,
    AddToRelease,
    PrepareWorkspace,
    Reopen,
    Revise,
    Comment,
    Change,
    WaiveStep,
    Assign,
    Update,
    AddRepo,
    Pause,
    Cancel,
    Archive,
    Unarchive,
}

/// The allowed actions, with those that move the work on first.
pub fn actions(requirement: &Requirement) -> Vec<RequirementAction> {
    let all = RequirementAction::VARIANTS.iter().copied();
    all.filter(|action| refusal(requirement, *action).is_none()).collect()
}

/// Why an action is not allowed, in words that follow "it".
pub fn refusal(it: &Requirement, action: RequirementAction) -> Option<&'static str> {
    use RequirementAction::*;
    use RequirementStatus::{Active, Cancelled, CleanupPending, Completed, Ready};
    let unless = |allowed: bool, otherwise| (!allowed).then_some(otherwise);
    let manual = it.mode == Mode::Manual;
    let idle = it.standing.job.is_none() && it.standing.operation.is_none();
    let developing = it.status == Active && it.cycle().is_some();
    let retryable = it.block.as_ref().is_none_or(Block::is_engine_failure);
    match action {
        Archive if it.archived => Some("is already archived"),
        Archive => unless(it.is_closed(), "is neither published nor cancelled"),
        Unarchive => unless(it.archived, "is not archived"),
        _ if it.status == Completed => Some("has been published"),
        _ if it.status == Cancelled => Some("was cancelled"),
        _ if it.locked => Some("is in a release that is being published"),
        Cancel | Update => None,
        Accept | Assign | Develop | Revise | Comment | Change | WaiveStep | Pause if manual => {
            Some("is a manual requirement")
        }
        Assign | Change => None,
        WaiveStep => unless(developing && it.steps_left() > 0, "has no step to waive"),
        Comment => unless(it.cycle().is_some() && !it.is_unchanged(), "has no change yet"),
        Accept => unless(it.stage == Some(Stage::PendingAcceptance), "has already been accepted"),
        Unblock => match &it.block {
            Some(block) => unless(!block.ways_on().is_empty(), "waits for a cancelled requirement"),
            None => Some("is not blocked"),
        },
        Resume => unless(it.paused, "is not paused"),
        Revise => {
            unless(it.status == Active && it.design.latest.is_some(), "has no design to revise")
        }
        _ if it.paused => Some("is paused"),
        Pause => unless(
            it.status == Active && it.stage != Some(Stage::PendingAcceptance),
            "is not being worked on",
        ),
        AddToRelease if it.release.is_some() => Some("is already in a release"),
        AddToRelease => unless(it.status == Ready, "is not finished"),
        Reopen if it.status == Active => Some("is not finished"),
        Reopen => unless(idle, "is still being cleaned up"),
        _ if it.status == Ready => Some("is already finished"),
        _ if !retryable => Some("is blocked"),
        Finish if manual || it.status == CleanupPending => None,
        Finish => unless(
            developing && it.work(None).phase == Phase::Passed,
            "has not passed its final review",
        ),
        _ if it.status == CleanupPending => Some("is already pushed"),
        Develop => unless(developing, "has no final designs yet"),
        _ if !idle || it.standing.approval.is_some() && !developing => Some("is being worked on"),
        PrepareWorkspace => unless(manual || developing, "has no final designs yet"),
        AddRepo => None,
    }
}

pub(in crate::rules) fn check(it: &Requirement, action: RequirementAction) -> Result<()> {
    let Some(why) = refusal(it, action) else { return Ok(()) };
    let verb = action.to_string().replace('-', " ");
    let next = match (&it.block, &it.release) {
        (_, Some(release)) if it.locked => Owner::Release(release.clone()).command("show"),
        _ if it.paused => it.owner().command("resume"),
        (Some(block), _) => block.next.join("\n"),
        _ => it.owner().command("show"),
    };
    let error = Error::new(Code::WrongState, format!("Cannot {verb}: `{}` {why}.", it.key));
    let error = error.entity("requirement", &it.key).next(next);
    Err(match it.stage.filter(|_| !it.is_closed()) {
        Some(stage) => error.state(stage),
        None => error.state(it.status),
    })
}

pub(super) fn of(command: &RequirementCommand) -> Option<RequirementAction> {
    use {RequirementAction as A, RequirementCommand as C};
    Some(match command {
        C::Submit(_) => return None,
        C::Accept(_) => A::Accept,
        C::Assign(_) => A::Assign,
        C::Update(_) => A::Update,
        C::Revise { .. } => A::Revise,
        C::Comment(_) => A::Comment,
        C::AddRepo(_) => A::AddRepo,
        C::PrepareWorkspace => A::PrepareWorkspace,
        C::Develop(_) => A::Develop,
        C::WaiveStep(_) => A::WaiveStep,
        C::Change { .. } => A::Change,
        C::Finish { .. } => A::Finish,
        C::Reopen => A::Reopen,
        C::Pause => A::Pause,
        C::Resume => A::Resume,
        C::Unblock(_) => A::Unblock,
        C::Cancel { .. } => A::Cancel,
        C::Archive => A::Archive,
        C::Unarchive => A::Unarchive,
    })
}
