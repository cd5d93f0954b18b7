//! Durable work for the engine. Every task can be run again from its start after a crash.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::*;
use crate::Error;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub id: OperationId,
    pub owner: Owner,
    pub task: Task,
    pub status: OperationStatus,
    /// What each repo is doing, or last did.
    pub progress: BTreeMap<RepoName, String>,
    pub error: Option<Error>,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

words!(OperationStatus { Running, Succeeded, Failed, Cancelled });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "type", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Task {
    /// Makes a requirement's worktrees, all or none. Ends in [`Outcome::Prepared`].
    Prepare { purpose: Purpose },
    /// Runs `setup` and the tests on each feature's base. Ends in [`Outcome::Baselines`].
    /// It goes on beside other work, and nothing waits for it.
    Baseline,
    /// Commits whatever the worktrees hold, then runs each repo's `check`.
    /// Ends in [`Outcome::Committed`] or [`Outcome::HookRefused`].
    Commit { message: String, step: Option<String> },
    /// Merges a step's track into the feature branches, and removes its worktrees. Ends in
    /// [`Outcome::Merged`], [`Outcome::Clashed`] or [`Outcome::HookRefused`].
    Merge { step: String },
    /// Begins the merge of a work's `merging`, and leaves it open. Ends in [`Outcome::TakenIn`].
    TakeIn { step: Option<String> },
    /// Commits and pushes the feature branches. Ends in [`Outcome::Pushed`], or with nothing
    /// pushed in [`Outcome::Unreviewed`] or [`Outcome::Leaks`].
    Finish { message: String },
    /// Removes a finished requirement's worktrees, unless one is dirty.
    Cleanup,
    /// Saves a cancelled requirement's uncommitted work on its branches, then removes its worktrees.
    Shelve,
    /// Rebuilds the release branches of the unpublished repos.
    /// Ends in [`Outcome::Integrated`] or [`Outcome::Drifted`].
    Integrate { how: Rebuild },
    /// Runs each command of the test run that has no result yet.
    /// Ends in [`Outcome::Tested`] or [`Outcome::Drifted`].
    Test { test_run: TestRunId },
    /// Tests the targets and parts of a red release. Ends in [`Outcome::Blamed`].
    Blame { test_run: TestRunId },
    /// Makes every check of a publish, and pushes nothing. May end in [`Outcome::Drifted`].
    Verify,
    /// Checks every repo, then pushes each. May end in [`Outcome::Drifted`].
    Publish,
    /// Removes a closed release's worktrees, except those that hold unsaved work.
    Retire,
}

impl Task {
    pub fn part(&self) -> Part<'_> {
        match self {
            Self::Commit { step, .. } | Self::TakeIn { step } => step.as_deref(),
            Self::Merge { step } => Some(step),
            _ => None,
        }
    }

    /// The part whose worktrees it works in.
    pub fn place(&self) -> Part<'_> {
        self.part().filter(|_| !matches!(self, Self::Merge { .. }))
    }

    pub fn name(&self) -> &'static str {
        self.into()
    }

    pub fn words(&self) -> &'static str {
        match self {
            Self::Prepare { .. } => "Preparing the worktrees",
            Self::Baseline => "Testing the target by itself",
            Self::Commit { .. } => "Committing and checking",
            Self::Merge { .. } => "Merging a step into the feature branches",
            Self::TakeIn { .. } => "Merging in what it conflicts with",
            Self::Finish { .. } => "Pushing the feature branches",
            Self::Cleanup | Self::Retire => "Removing the worktrees",
            Self::Shelve => "Saving uncommitted work on the branches",
            Self::Integrate { .. } => "Integrating",
            Self::Test { .. } => "Running the tests",
            Self::Blame { .. } => "Finding what breaks the tests",
            Self::Verify => "Checking that it can be published",
            Self::Publish => "Publishing",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// For reading: the only purpose for which `setup` does not run.
    Analysis,
    Development,
    /// A manual requirement's first worktrees. Failing leaves no folder or branch.
    Create,
    /// One more repo. Failing leaves no folder or branch of it.
    AddRepo(RepoName),
    Reopen,
}

words!(Rebuild {
    /// Refuses a dirty worktree.
    Clean,
    /// Discards a dirty worktree, and what a person committed or resolved on the release branch.
    Force,
    /// Takes a person's resolution of the conflict first, and keeps it for later rebuilds.
    Continue,
    /// The same for the coding agent's resolution, which is staged for it.
    Resolved,
});

/// What an operation records while it runs. Intent is recorded before it is acted on.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// A few words for a person who is waiting.
    Progress(String),
    /// This branch is about to be created as ours.
    Branch(Branch),
    /// This commit is about to be pushed to the target.
    Pushing(Sha),
    /// The recorded push is known not to have landed.
    NotPushed,
    /// The target holds this commit.
    Published(Sha),
    /// How its pull request or its documents stand. `None` if there turned out to be none.
    HandedOver(Option<Handover>),
}

pub type PerRepo<T> = BTreeMap<RepoName, T>;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Done,
    /// A publish has done all it can until its pull requests are merged.
    AwaitsMerge,
    Prepared(PerRepo<Change>),
    Baselines(PerRepo<Baseline>),
    Committed(PerRepo<Committed>),
    Merged(PerRepo<Change>),
    /// A step conflicts with the feature branches, which are at these commits.
    Clashed(PerRepo<Change>),
    /// The files in conflict.
    TakenIn(PerRepo<Vec<String>>),
    HookRefused {
        repo: RepoName,
        output: String,
    },
    Pushed(PerRepo<Change>),
    /// An AI-native requirement's tree is not the one that its final review saw.
    Unreviewed,
    Leaks(Vec<Leak>),
    Integrated(PerRepo<Result<Integration, Conflict>>),
    Tested(PerRepo<Tested>),
    Blamed {
        blame: Blame,
        /// Those of the failing tests that also fail on the target by itself.
        on_target: PerRepo<Vec<String>>,
    },
    Drifted(Vec<Drift>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Committed {
    pub change: Change,
    /// `None` for a repo with no `check`, or one that the requirement has not changed.
    pub check: Option<TestResult>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tested {
    pub result: TestResult,
    pub flaky: Option<TestResult>,
    pub counts_on_target: Option<TestCounts>,
}

/// A way in which git no longer matches what was recorded.
#[derive(Clone, Debug, PartialEq)]
pub enum Drift {
    Target {
        repo: RepoName,
    },
    ReleaseBranch {
        repo: RepoName,
    },
    /// A member's feature branch has a commit that `finish` did not push.
    Feature {
        repo: RepoName,
        requirement: Key,
        head: Tip,
    },
}
