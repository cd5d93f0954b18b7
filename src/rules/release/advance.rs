//! What a release does next, given how it stands.

use super::{Desk, bugs, conflicts, integration, publish, queue, scope, testing};
use crate::Result;
use crate::model::*;
use crate::rules::State;

pub(in crate::rules) fn advance(state: &mut State) -> Result<()> {
    scope::ship(state)?;
    if state.release.as_ref().is_none_or(Release::is_closed) {
        return Ok(());
    }
    let desk = &mut Desk::of(state)?;
    bugs::send_to_coders(desk);
    scope::sync(desk)?;
    // Once a push may be under way, only its own checks can stop it.
    if !publish::is_under_way(desk) {
        integration::check_fresh(desk);
        testing::sync_commands(desk);
    }
    if desk.over_budget().is_none() {
        desk.release.block.take_if(|it| it.reason == BlockReason::Budget);
    }
    queue::take_place(desk);
    if desk.release.block.is_none() && !desk.ledger.is_working(&desk.release.owner()) {
        start_next(desk);
        // A release that has just blocked or come to rest steps aside.
        queue::take_place(desk);
    }
    Ok(())
}

fn start_next(desk: &mut Desk) {
    let release = &desk.release;
    if release.confirmation.is_some() {
        desk.set_stage(ReleaseStage::Releasing);
        return super::handover::publish(desk);
    }
    if release.queue != QueuePlace::Head {
        return;
    }
    if release.build != ReleaseStatus::Integrated {
        return conflicts::go_on(desk);
    }
    if integration::needs_review(release) {
        desk.enqueue(JobKind::FinalReview);
        return;
    }
    if release.stage == Some(ReleaseStage::PendingTest) {
        testing::begin(desk);
    }
    if desk.release.stage == Some(ReleaseStage::Testing) {
        testing::go_on(desk);
    }
    if publish::is_at_the_gate(desk.release) {
        desk.start(Task::Verify);
    }
}
