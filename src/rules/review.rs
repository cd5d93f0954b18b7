//! The review rounds that designs, steps, whole changes and releases all go through.

use super::ledger::Draft;
use super::{Ledger, Unblock, reports, text};
use crate::model::*;
use crate::{Error, Result};

pub(super) enum Judged {
    /// Enough independent reviews have passed.
    Passed,
    /// Another review, or another draft, comes next.
    Open,
    /// It failed, and the policy allows no more rounds.
    RoundsUsedUp(ArtifactId),
}

/// Saves a review, and moves `work` on by it. `draft` says what kind of review it is.
pub(super) fn judge(
    ledger: &mut Ledger,
    owner: &Owner,
    work: &mut Work,
    policy: &Policy,
    review: &ReviewOutput,
    draft: Draft<'_>,
) -> Judged {
    let worst = review.issues.iter().rev().max_by_key(|it| it.severity);
    let passed = review.passed && worst.is_none_or(|it| it.severity <= policy.max_severity);
    let text = reports::review(review, passed);
    let id = ledger.write(owner, Draft { text, passed: Some(passed), ..draft });
    if passed {
        work.passes += 1;
        return if work.passes >= policy.passes { Judged::Passed } else { Judged::Open };
    }
    if let Some(Finding { severity, title, .. }) = worst {
        let message = format!("Its worst finding ({severity}): {title}");
        ledger.record_about(owner, "artifact.finding", id.0, message);
    }
    work.findings = Some(id);
    work.send_back(Feedback::Review(id));
    work.failed_reviews.used += 1;
    if work.failed_reviews.used_up(policy.max_rounds) {
        Judged::RoundsUsedUp(id)
    } else {
        Judged::Open
    }
}

/// What an `unblock` asks for, once its fields are checked.
pub(super) enum Remedy {
    Rounds(u32),
    Waive(String),
}

impl Remedy {
    pub fn new(unblock: Unblock, block: &Block) -> Result<Self> {
        let refuse = |what: &str| {
            Err(Error::invalid(format!("{what} does not apply to this block. {}", block.message))
                .next(block.next.join("\n")))
        };
        match (unblock.rounds, unblock.waive) {
            (Some(_), Some(_)) => {
                Err(Error::invalid("Give either more rounds or a waiver, not both."))
            }
            (None, Some(reason)) if block.ways_on().contains(&WayOn::Waive) => {
                Ok(Self::Waive(text::required("reason", &reason)?))
            }
            (None, Some(_)) => refuse("A waiver"),
            (Some(rounds), None) if block.ways_on().contains(&WayOn::Rounds) => {
                Ok(Self::Rounds(text::positive("number of rounds", rounds)?))
            }
            (Some(_), None) => refuse("Granting rounds"),
            (None, None) => Ok(Self::Rounds(1)),
        }
    }
}

pub(super) fn waive(ledger: &mut Ledger, owner: &Owner, what: String, reason: String) -> Waiver {
    ledger.record(owner, &format!("{}.waived", owner.noun()), format!("Waived {what}: {reason}"));
    Waiver { what, reason, at: ledger.now }
}
