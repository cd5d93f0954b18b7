//! What a person may do with a release now, and why not otherwise.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::model::*;
use crate::rules::ReleaseCommand;
use crate::{Code, Error, Result};

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, VariantArray, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum ReleaseAction {
    Unblock,
    Publish,
    Reconcile,
    Test,
    Integrate,
    DryRun,
    Fold,
    DropCulprits,
    AddRequirement,
    RemoveRequirement,
    Cancel,
}

/// The allowed actions, with those that move the work on first.
pub fn actions(release: &Release) -> Vec<ReleaseAction> {
    let all = ReleaseAction::VARIANTS.iter().copied();
    all.filter(|action| refusal(release, *action).is_none()).collect()
}

/// Why an action is not allowed, in words that follow "it".
pub fn refusal(it: &Release, action: ReleaseAction) -> Option<&'static str> {
    use ReleaseAction::*;
    let unless = |allowed: bool, otherwise| (!allowed).then_some(otherwise);
    let (confirmed, blocked) = (it.confirmation.is_some(), it.block.is_some());
    let in_doubt = it.repos.iter().any(|repo| repo.pushing.is_some());
    let locked = "is being published, so it is locked";
    match action {
        _ if it.status == ReleaseStatus::Published => Some("has been published"),
        _ if it.status == ReleaseStatus::Cancelled => Some("was cancelled"),
        Unblock => unless(blocked, "is not blocked"),
        // Only the remote can tell what became of that push, and it may never answer again.
        Cancel if blocked && in_doubt => None,
        // A partial publish may be given up once a reconcile has taken back its "yes".
        Cancel => unless(!it.is_locked() || !confirmed, locked),
        AddRequirement => unless(!it.is_locked(), locked),
        RemoveRequirement | Fold | DropCulprits if it.is_locked() => Some(locked),
        DropCulprits if it.culprits.is_empty() => Some("has no culprit"),
        DropCulprits => unless(it.culprits.len() < it.members.len(), "would have nothing left"),
        RemoveRequirement => unless(!it.members.is_empty(), "has no requirements"),
        Fold | Test if it.mode == Mode::Manual => Some("is a manual release"),
        Fold => None,
        Reconcile if !it.has_pushed() => Some("is not partly published"),
        Reconcile if !blocked => Some("is not stopped"),
        Reconcile => {
            unless(!in_doubt, "has a push whose outcome is unknown; retry the publish first")
        }
        Publish if confirmed => None,
        Integrate | Test if confirmed && it.is_locked() => Some(locked),
        DryRun if it.awaits_merge() => Some(locked),
        _ if it.members.is_empty() => Some("has no requirements"),
        _ if !it.members_ready => Some("has a requirement that is not finished"),
        Integrate => None,
        _ if it.build == ReleaseStatus::Stale => Some("is stale, and must be integrated again"),
        _ if it.build != ReleaseStatus::Integrated => Some("is not integrated"),
        Test => None,
        DryRun => unless(it.standing.job.is_none() && it.standing.operation.is_none(), "is busy"),
        Publish => unless(
            it.stage.is_none_or(|stage| stage >= ReleaseStage::TestingCompleted),
            "has no passed test run",
        ),
    }
}

pub(super) fn check(it: &Release, action: ReleaseAction) -> Result<()> {
    let Some(why) = refusal(it, action) else { return Ok(()) };
    let verb = action.to_string().replace('-', " ");
    Err(Error::new(Code::WrongState, format!("Cannot {verb}: `{}` {why}.", it.key))
        .entity("release", &it.key)
        .state(it.status)
        .next(instead(it, action)))
}

/// What leads on from a refusal.
fn instead(it: &Release, refused: ReleaseAction) -> String {
    use ReleaseAction::*;
    let (run, allows) = (|verb| it.owner().command(verb), |action| refusal(it, action).is_none());
    let has_request = it.repos.iter().any(|it| it.published.is_none() && it.has_live_request());
    match &it.block {
        _ if has_request && it.confirmation.is_some() => {
            format!("Merge or close its pull requests. To look at them now: {}", run("publish"))
        }
        _ if refused == Cancel && allows(Reconcile) => {
            format!("To give up the rest, cancel it after: {}", run("reconcile"))
        }
        Some(block) => block.next.join("\n"),
        None if it.build != ReleaseStatus::Integrated && allows(Integrate) => run("integrate"),
        None => run("show"),
    }
}

pub(super) fn of(command: &ReleaseCommand) -> Option<ReleaseAction> {
    use {ReleaseAction as A, ReleaseCommand as C};
    Some(match command {
        C::Create(_) | C::RequestChanged | C::Observed { .. } | C::DismissBug { .. } => {
            return None;
        }
        C::AddRequirement(_) => A::AddRequirement,
        C::RemoveRequirement(_) => A::RemoveRequirement,
        C::DropCulprits => A::DropCulprits,
        C::Fold => A::Fold,
        C::Integrate(_) => A::Integrate,
        C::Test(_) => A::Test,
        C::Publish(publish) if publish.dry_run => A::DryRun,
        C::Publish(_) => A::Publish,
        C::Reconcile => A::Reconcile,
        C::Unblock(_) => A::Unblock,
        C::Cancel { .. } => A::Cancel,
    })
}
