//! Releases that go out as pull requests or documents, and the wait for a forge's merge.

use super::Desk;
use crate::model::*;

/// Starts the publish, unless its pull requests are open and nothing has happened to them.
pub(super) fn publish(desk: &mut Desk) {
    if desk.release.awaits_merge() {
        return;
    }
    let merges = |it: &ReleaseRepo| {
        let settings = desk.ledger.settings.repo(&it.repo);
        it.handover.is_none() && settings.is_ok_and(|it| it.deliver == Deliver::Merge)
    };
    let report = (!desk.release.repos.iter().all(merges)).then(|| super::publish::report(desk));
    if let Some(confirmation) = &mut desk.release.confirmation {
        confirmation.report = report;
    }
    desk.start(Task::Publish);
}

pub(super) fn await_merge(desk: &mut Desk, awaits: bool) {
    if let Some(confirmation) = &mut desk.release.confirmation {
        confirmation.awaits_merge = awaits;
    }
}

pub(super) fn noted(desk: &mut Desk, repo: &RepoName, handover: Option<Handover>) {
    let Some(entry) = desk.release.repos.iter_mut().find(|it| it.repo == *repo) else { return };
    let before = std::mem::replace(&mut entry.handover, handover.clone());
    let is_intent =
        |it: &Handover| it.request().is_some_and(|it| it.state == RequestState::Opening);
    if let Some(handover) = handover.filter(|it| !is_intent(it) && Some(it) != before.as_ref()) {
        desk.record("release.handed_over", format!("{repo}: {}", handover.words()));
    }
}
