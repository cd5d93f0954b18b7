//! What the engine finds out by itself about a change: weakened tests, and who breaks a release.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::*;

/// A sign that the tests prove less than they did on the target. It may be for a good reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Weakening {
    pub kind: WeakeningKind,
    pub path: Option<String>,
    /// One whole sentence.
    pub message: String,
}

words!(WeakeningKind { DeletedFile, RemovedTests, Skipped, Configuration, FewerTests });

impl Weakening {
    /// Skipped tests do not count, since they prove nothing.
    pub fn fewer_tests(target: Option<TestCounts>, now: Option<TestCounts>) -> Option<Self> {
        let ran = |it: TestCounts| it.passed.saturating_add(it.failed);
        let (before, now) = (ran(target?), ran(now?));
        let message = format!("Fewer tests ran than on the target: {now}, down from {before}.");
        (now < before).then_some(Self { kind: WeakeningKind::FewerTests, path: None, message })
    }
}

/// Why a test run is red, from running the tests on parts of the release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Blame {
    /// The members that fail together, and of which none can be left out. Empty if none was found.
    pub culprits: Vec<Key>,
    /// The repos whose target fails by itself in a way that no test's name explains.
    pub broken_targets: Vec<RepoName>,
    /// How often the tests were run to find this out, the run on the targets included.
    pub runs: u32,
    /// Why the search ended without an answer.
    pub gave_up: Option<String>,
}

/// A conflict between a member and what was merged before it, and how it was settled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Resolution {
    /// The commit that keeps it. Its first two parents are the two sides.
    pub record: Sha,
    /// Null for a person's commit on the release branch.
    pub requirement: Option<Key>,
    pub by_agent: bool,
}

impl Resolution {
    pub fn words(&self) -> String {
        let what = self.requirement.as_ref().map_or("a commit made by hand", Key::as_str);
        let by = if self.by_agent { "the coding agent" } else { "a person" };
        format!("{by} resolved the merge of {what}")
    }
}

/// How far the coding agent is with a release's conflicts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Resolving {
    pub next: Option<ResolvingStep>,
    pub session: Option<Session>,
    /// Each time that a conflict was handed to a coder, since the last test run began.
    pub tries: Vec<Try>,
    /// The tries at each conflict that a person has allowed beyond the usual.
    pub granted: u32,
    /// The review that the last resolutions failed.
    pub findings: Option<ArtifactId>,
}

words!(ResolvingStep { Write, Take });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Try {
    pub repo: RepoName,
    pub requirement: Key,
    pub with_target: bool,
}
