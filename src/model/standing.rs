//! How a requirement or a release stands: its health, and why it cannot go on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ApprovalId, JobId, OperationId, Owner};
use crate::{Code, Error};

words!(Mode { AiNative, Manual });

words!(
    /// A column of the board: a run of stages, in which manual requirements have a place too.
    Lane { Backlog, Design, Development, Release, Closed }
);

words!(
    /// What `unblock` can be asked for.
    WayOn { Retry, Rounds, Waive }
);

words!(Health { Idle, Queued, Running, WaitingUserInput, Blocked, Failed, Paused });

/// Derived at the end of every transition, so that a list needs no joins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub health: Health,
    /// The oldest question that waits for a person.
    pub approval: Option<ApprovalId>,
    pub job: Option<JobId>,
    pub operation: Option<OperationId>,
    /// Counts the transitions that changed the entity.
    pub revision: u64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl Standing {
    pub fn new(now: Timestamp) -> Self {
        Self {
            health: Health::Idle,
            approval: None,
            job: None,
            operation: None,
            revision: 0,
            created_at: now,
            updated_at: now,
        }
    }
}

/// Why the engine has stopped, and how a person gets it going again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Block {
    pub reason: BlockReason,
    /// The code of the error behind it, if there is one.
    pub code: Option<Code>,
    pub message: String,
    /// The ways on, besides cancelling.
    pub next: Vec<String>,
    /// The job that runs again once the block is lifted.
    pub job: Option<JobId>,
    /// The one step that it stops. The others go on.
    pub step: Option<String>,
}

impl Block {
    pub fn new(
        reason: BlockReason,
        message: impl Into<String>,
        next: impl Into<Vec<String>>,
    ) -> Self {
        let message = message.into().trim_end().to_owned();
        Self { reason, code: None, message, next: next.into(), job: None, step: None }
    }

    pub fn of(self, part: super::Part) -> Self {
        Self { step: part.map(Into::into), ..self }
    }

    /// Something outside the flow went wrong: mend it, then unblock.
    pub fn failure(owner: &Owner, error: &Error) -> Self {
        let mut next: Vec<String> = error.next.iter().map(|it| it.to_string()).collect();
        next.push(owner.command("unblock"));
        Self { code: Some(error.code), ..Self::new(BlockReason::Failure, &error.message, next) }
    }

    pub fn ways_on(&self) -> &'static [WayOn] {
        use BlockReason::*;
        match self.reason {
            ReviewRounds => &[WayOn::Rounds, WayOn::Waive],
            CheckRounds | BugRounds | ConflictRounds | RunCap | Budget => &[WayOn::Rounds],
            RedTarget | Secret => &[WayOn::Retry, WayOn::Waive],
            Prerequisite => &[],
            _ => &[WayOn::Retry],
        }
    }

    /// An operation failed, so asking for it again is a way on.
    pub fn is_engine_failure(&self) -> bool {
        self.reason == BlockReason::Failure && self.job.is_none()
    }
}

words!(BlockReason {
    ReviewRounds,
    /// The coder's work kept failing before any review: a check, a hook, or no change at all.
    CheckRounds,
    BugRounds,
    RunCap,
    Budget,
    /// A requirement that it was to start after has been cancelled.
    Prerequisite,
    AttemptsUsedUp,
    /// The testing agent gave no usable account of a test run.
    InvalidOutput,
    JobCancelled,
    /// A person answered a question with `block`.
    Declined,
    Conflict,
    /// The coder has used up its tries at a conflict.
    ConflictRounds,
    /// A commit that is about to be pushed adds a secret.
    Secret,
    /// The failing tests also fail on the target.
    RedTarget,
    /// The target fails by itself, in a way that no test's name explains.
    BrokenTarget,
    /// Tests fail, or a target moved, after some repos were published.
    PartlyPublished,
    /// Setup, git, sign-in, sandbox or disk failure, or dirt: `code` says which.
    Failure,
});

/// A gate that a person let something through, shown again at the publish gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Waiver {
    pub what: String,
    pub reason: String,
    pub at: Timestamp,
}

/// A bound on how often something may be tried, which a person can raise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rounds {
    pub used: u32,
    pub granted: u32,
}

impl Rounds {
    pub fn used_up(&self, bound: u32) -> bool {
        self.used >= bound.saturating_add(self.granted)
    }

    pub fn grant(&mut self, rounds: u32) {
        self.granted = self.granted.saturating_add(rounds);
    }
}
