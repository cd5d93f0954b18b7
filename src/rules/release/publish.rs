//! The publish gate, and what follows a person's "yes".

use super::{Desk, integration};
use crate::model::*;
use crate::rules::ledger::Draft;
use crate::rules::{Publish, delivery, requirement, text};
use crate::{Code, Error, Result};

/// Tested, wanted and first in its queue: only the last checks stand before the question.
pub(super) fn is_at_the_gate(release: &Release) -> bool {
    release.stage == Some(ReleaseStage::TestingCompleted)
        && release.goal == Some(ReleaseGoal::Ask)
        && release.queue == QueuePlace::Head
}

pub(super) fn is_under_way(desk: &Desk) -> bool {
    let running =
        desk.ledger.operation_of(&desk.release.owner()).is_some_and(|it| it.task == Task::Publish);
    running || desk.release.has_pushed() && desk.release.confirmation.is_some()
}

pub(super) fn request(desk: &mut Desk, publish: Publish) -> Result<()> {
    let manual = desk.release.mode == Mode::Manual;
    if publish.tested && !manual {
        let message =
            "`--tested` is for manual releases. This one needs its test run and a confirmation.";
        return Err(Error::invalid(message).next(desk.command("publish")));
    }
    if publish.dry_run {
        desk.start(Task::Verify);
        return Ok(());
    }
    if let Some(message) = text::given("message", publish.message)? {
        desk.release.message = Some(message);
    }
    desk.release.block = None;
    if desk.release.confirmation.is_some() {
        super::handover::await_merge(desk, false);
        desk.record("release.requested", "Asked to retry the publish");
    } else if !manual {
        desk.aim(ReleaseGoal::Ask);
        if desk.ledger.approval_of(&desk.release.owner()).is_none() {
            desk.set_stage(ReleaseStage::TestingCompleted);
            desk.record("release.requested", "Asked for the publish confirmation");
        }
    } else if publish.tested {
        desk.release.confirmation = Some(Confirmation::new(None, desk.ledger.by.clone()));
        desk.record("release.confirmed", "A person confirmed that it is tested");
    } else {
        return Err(Error::invalid(
            "A manual release is published only once you say that you tested it.",
        )
        .next(desk.command("publish") + " --tested"));
    }
    Ok(())
}

pub(super) fn verified(desk: &mut Desk) {
    if let Some(test_run) = desk.release.test_run.filter(|_| is_at_the_gate(desk.release)) {
        desk.set_stage(ReleaseStage::PendingRelease);
        desk.ledger.ask_once(&desk.release.owner(), Subject::PublishConfirmation { test_run });
    }
}

pub(in crate::rules) fn confirm(
    desk: &mut Desk,
    test_run: TestRunId,
    response: PublishResponse,
) -> Result<()> {
    let PublishResponse { confirm, reason, request_changes, requirement } = response;
    let changes = text::given("request for changes", request_changes)?;
    if !desk.test_run().is_some_and(|it| it.id == test_run && it.status == TestRunStatus::Passed) {
        let message = format!("Test run {test_run} is no longer the release's proof.");
        return Err(Error::new(Code::WrongState, message).next(desk.command("show")));
    }
    match (confirm, changes) {
        (true, Some(_)) => {
            return Err(Error::invalid("`request_changes` goes with `confirm: false`."));
        }
        (true, None) => {
            let by = desk.ledger.by.clone();
            desk.release.confirmation = Some(Confirmation::new(Some(test_run), by));
            let message = format!("A person confirmed what test run {test_run} tested");
            desk.record("release.confirmed", message);
        }
        (false, None) => {
            desk.release.goal = None;
            let why = text::optional("reason", &reason.unwrap_or_default())?;
            let message = format!("A person refused the publish. {why}");
            desk.record("release.refused", message.trim_end());
        }
        (false, Some(changes)) => send_back(desk, requirement.as_ref(), changes)?,
    }
    Ok(())
}

fn send_back(desk: &mut Desk, only: Option<&Key>, changes: String) -> Result<()> {
    let members = &desk.release.members;
    if desk.release.has_pushed() {
        let message = "Some repos are already published, so the requirements cannot change.";
        return Err(Error::new(Code::WrongState, message).next("Answer without `request_changes`."));
    }
    if let Some(key) = only.filter(|key| !members.contains(key)) {
        return Err(Error::invalid(format!("`{key}` is not one of {}.", text::list(members))));
    }
    let chosen =
        |it: &&mut Requirement| members.contains(&it.key) && only.is_none_or(|key| *key == it.key);
    for member in desk.requirements.iter_mut().filter(chosen) {
        requirement::send_back(member, desk.ledger, Some(Feedback::Person(changes.clone())));
    }
    Ok(())
}

/// Integrates and tests the unpublished repos against the published ones, and asks again.
pub(super) fn reconcile(desk: &mut Desk) {
    desk.record("release.reconciling", "Reconciling the repos that are not yet published");
    desk.aim(ReleaseGoal::Ask);
    integration::start(desk, Rebuild::Clean);
}

pub(super) fn report(desk: &Desk) -> String {
    let members: Vec<_> = desk.members().collect();
    delivery::report(desk.release, &members, desk.test_run(), desk.ledger)
}

/// The release and all of its members end in this one transition.
pub(super) fn published(desk: &mut Desk) -> Result<()> {
    if desk.release.repos.iter().any(|it| it.published.is_none()) {
        return Err(Error::internal("a publish ended with a repo unpublished"));
    }
    let text = report(desk);
    desk.ledger
        .write(&desk.release.owner(), Draft::new(ArtifactKind::DeliveryReport, "engine", text));
    desk.release.status = ReleaseStatus::Published;
    desk.release.queue = QueuePlace::Out;
    desk.set_stage(ReleaseStage::Released);
    desk.record("release.published", "Published");
    for member in desk.requirements.iter_mut().filter(|it| desk.release.members.contains(&it.key)) {
        member.status = RequirementStatus::Completed;
        member.stage = member.stage.map(|_| Stage::Released);
        desk.ledger.record(&member.owner(), "requirement.released", "Released");
    }
    desk.start(Task::Retire);
    Ok(())
}
