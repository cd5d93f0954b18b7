//! A person changes their mind: back to the designs, with what is built kept.

use super::{lifecycle, lift, request_changes};
use crate::model::*;
use crate::rules::Ledger;

pub(super) fn request(it: &mut Requirement, ledger: &mut Ledger, text: String) {
    let owner = it.owner();
    ledger.record(&owner, "requirement.changed", format!("The requirement changes: {text}"));
    if it.stage == Some(Stage::PendingAcceptance) {
        return it.clarifications.push(Clarification { questions: Vec::new(), answer: text });
    }
    ledger.withdraw(&owner, "the requirement changed");
    if it.status != RequirementStatus::Active {
        // Its release goes stale in the same transition.
        lifecycle::activate(it, ledger, "Reopened, since the requirement changed");
    }
    lift(it, |_| true);
    // The versions that were chosen are the ones to revise.
    it.design.latest = it.design.finals.take().or(it.design.latest);
    it.design.work.reset_rounds();
    it.design.work.findings = None;
    request_changes(it, None, text);
    it.stage = Some(Stage::Analyzing);
    it.goal = None;
}
