//! Test runs, their results, and the bugs they find.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::*;

/// One execution of the tests on a snapshot whose commits never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestRun {
    pub id: TestRunId,
    pub release: Key,
    pub status: TestRunStatus,
    pub members: Vec<Key>,
    pub repos: Vec<TestedRepo>,
    /// `None` until a red run has been looked into.
    pub blame: Option<Blame>,
    pub report: Option<ArtifactId>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

words!(TestRunStatus {
    Running,
    Passed,
    Failed,
    /// The worktree changed under it, or what it was testing was replaced.
    Void,
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TestedRepo {
    pub repo: RepoName,
    pub target: Branch,
    pub integration: Integration,
    /// Fixed once there is a result that shows tests ran.
    pub command: Option<TestCommand>,
    /// Why a person let this repo go without tests.
    pub untested: Option<String>,
    pub result: Option<TestResult>,
    /// Those of the failing tests that also fail on the target by itself.
    pub failing_on_target: Vec<String>,
    /// A first try that failed, where `result` is that of a rerun that did not.
    pub flaky: Option<TestResult>,
    /// What the same command counts on the target by itself. Known only for a green result.
    pub counts_on_target: Option<TestCounts>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TestCommand {
    pub command: String,
    pub source: CommandSource,
}

words!(
    /// Where a test command came from. The first that has one wins.
    CommandSource { UserSupplied, Explicit, ReleaseDefault, RepoDefault, AgentDefault, Inferred }
);

/// What happened when the engine ran a repo's `setup`, `check` or test command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TestResult {
    pub command: String,
    pub verdict: Verdict,
    pub exit_code: Option<i32>,
    /// Null when the output is of no known runner. That is not zero.
    pub counts: Option<TestCounts>,
    /// The names of the failing tests, as far as the output gives them.
    pub failing: Vec<String>,
    /// Whether `failing` is all that fails. A build error or an early stop can hide more.
    pub all_named: bool,
    /// The start and the end of the output, redacted.
    pub output: String,
    pub duration_ms: u64,
}

impl TestResult {
    /// What happened, in words that follow the command.
    pub fn words(&self) -> String {
        let verdict = match self.verdict {
            Verdict::Passed => "passed",
            Verdict::Failed => "failed",
            Verdict::TimedOut => return "ran out of time".into(),
            Verdict::CannotStart => return "could not start".into(),
            Verdict::NoTests => return "ran no test".into(),
        };
        match self.counts {
            Some(TestCounts { passed, failed, skipped }) => {
                format!("{verdict} ({passed} passed, {failed} failed, {skipped} skipped)")
            }
            None => verdict.into(),
        }
    }

    /// Whether tests ran, or began to, and did not pass.
    pub fn is_red(&self) -> bool {
        matches!(self.verdict, Verdict::Failed | Verdict::TimedOut)
    }

    /// Whether the failure is wholly explained by named tests, each of which `known` accepts.
    pub fn fails_only(&self, known: impl Fn(&String) -> bool) -> bool {
        self.verdict == Verdict::Failed && self.all_named && self.failing.iter().all(known)
    }
}

words!(Verdict {
    Passed,
    Failed,
    TimedOut,
    /// The shell could not start the command: exit 126 or 127.
    CannotStart,
    /// The runner said that it ran no test.
    NoTests,
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TestCounts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

/// Whether a target builds and passes by itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Baseline {
    pub commit: Sha,
    /// Why the tests could not be tried, such as a failing `setup`.
    pub error: Option<String>,
    /// Null after an error, and for a repo with no test command.
    pub result: Option<TestResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bug {
    pub id: BugId,
    pub release: Key,
    pub test_run: TestRunId,
    pub requirement: Key,
    pub repo: RepoName,
    pub title: String,
    pub severity: Severity,
    pub file: Option<String>,
    pub steps: String,
    pub status: BugStatus,
    /// It has been handed to its requirement's coder.
    pub sent: bool,
    /// Why a person dismissed it.
    pub dismissal: Option<String>,
    pub created_at: Timestamp,
}

words!(BugStatus { Open, Closed, Dismissed });
