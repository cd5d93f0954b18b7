//! Releases that share a target take turns, so that one publish does not set off nine retests.

use super::{Desk, lifecycle, scope};
use crate::model::*;
use crate::{Code, Error, Result};

pub fn share_a_target(one: &Release, other: &Release) -> bool {
    one.repos.iter().any(|it| other.repo(&it.repo).is_some_and(|same| same.target == it.target))
}

pub(super) fn take_place(desk: &mut Desk) {
    let wants = wants_turn(desk);
    let release = &mut *desk.release;
    let rank = |it: &Release| (it.queue != QueuePlace::Head, it.priority, it.id);
    let must_wait = wants && release.queue != QueuePlace::Head;
    let rivals =
        desk.rivals.iter().filter(|it| it.queue != QueuePlace::Out && share_a_target(release, it));
    let ahead = rivals.min_by_key(|it| rank(it)).filter(|it| must_wait && rank(it) < rank(release));
    release.queue = match ahead {
        Some(_) => QueuePlace::Waiting,
        None if wants => QueuePlace::Head,
        None => QueuePlace::Out,
    };
    let behind = ahead.map(|it| it.key.clone());
    if let Some(key) = behind.as_ref().filter(|_| release.behind != behind) {
        let message = format!("Waits behind the release {key}, which has the same target");
        desk.ledger.record(&release.owner(), "release.queued", message);
    }
    release.behind = behind;
}

/// A new member may bring a target at which it is another release's turn.
pub(super) fn yield_to_heads(desk: &mut Desk) {
    let leads = |it: &Release| it.queue == QueuePlace::Head;
    if leads(desk.release)
        && desk.rivals.iter().any(|it| leads(it) && share_a_target(desk.release, it))
    {
        desk.release.queue = QueuePlace::Waiting;
    }
}

fn wants_turn(desk: &Desk) -> bool {
    let release = &desk.release;
    if release.awaits_merge() {
        // A review on the forge may take days.
        return false;
    }
    if release.confirmation.is_some() && release.queue != QueuePlace::Head {
        // A retried publish needs no turn, since its push is a compare-and-swap.
        return false;
    }
    let needed = match release.stage {
        Some(ReleaseStage::PendingTest | ReleaseStage::Testing) => ReleaseGoal::Test,
        Some(_) => ReleaseGoal::Ask,
        None => return false,
    };
    release.block.is_none() && release.members_ready && release.goal >= Some(needed)
}

pub(super) fn fold(desk: &mut Desk) -> Result<()> {
    let mut rivals = std::mem::take(desk.rivals);
    rivals.sort_by_key(|it| (it.priority, it.id));
    let reason = format!("folded into {}", desk.release.key);
    let mut members = Vec::new();
    for rival in &mut rivals {
        if rival.queue == QueuePlace::Waiting
            && !rival.has_pushed()
            && share_a_target(desk.release, rival)
        {
            members.extend(rival.members.clone());
            let (requirements, ledger) = (&mut *desk.requirements, &mut *desk.ledger);
            lifecycle::cancel(
                &mut Desk { release: rival, requirements, rivals: &mut vec![], ledger },
                &reason,
            )?;
        }
    }
    *desk.rivals = rivals;
    if members.is_empty() {
        let message = format!("No release waits for the targets of `{}`.", desk.release.key);
        return Err(Error::new(Code::WrongState, message).next("workspace release list"));
    }
    desk.aim(ReleaseGoal::Integrate);
    members.iter().try_for_each(|member| scope::add(desk, member))
}
