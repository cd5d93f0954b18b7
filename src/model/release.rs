//! An ordered set of finished requirements that are tested and published together.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub id: ReleaseId,
    pub key: Key,
    pub title: String,
    pub mode: Mode,
    /// Derived: `build`, unless a publish has begun or the release is closed.
    pub status: ReleaseStatus,
    /// How the release branches stand: draft, integrating, integrated, failed or stale.
    pub build: ReleaseStatus,
    /// `None` for a manual release.
    pub stage: Option<ReleaseStage>,
    /// In merge order.
    pub members: Vec<Key>,
    /// Derived: it has members, and all of them are finished.
    pub members_ready: bool,
    /// Derived: that of its most urgent member.
    pub priority: u32,
    pub repos: Vec<ReleaseRepo>,
    pub autopilot: bool,
    /// How far the engine may take it before it waits for a command.
    pub goal: Option<ReleaseGoal>,
    pub queue: QueuePlace,
    /// The release that it waits behind.
    pub behind: Option<Key>,
    pub test: Option<String>,
    pub agent: Option<AgentName>,
    /// The run in progress, or the last one on what is integrated now.
    pub test_run: Option<TestRunId>,
    /// The feature commits whose acceptance criteria the testing agent has confirmed.
    pub accepted: Vec<Merged>,
    /// The review of what was resolved, or committed by hand, on the release branches.
    pub review: Work,
    pub bug_rounds: Rounds,
    pub resolving: Resolving,
    /// The members that the last test run's failure was traced to.
    pub blamed: Vec<Key>,
    /// Derived: `blamed`, or else the members that have an open bug or at which a merge stopped.
    pub culprits: Vec<Key>,
    /// A person's "yes" to what is integrated now.
    pub confirmation: Option<Confirmation>,
    /// The commit message that `publish` was given.
    pub message: Option<String>,
    /// Why it last went stale.
    pub stale_reason: Option<String>,
    pub waivers: Vec<Waiver>,
    pub block: Option<Block>,
    pub standing: Standing,
}

impl Release {
    pub fn owner(&self) -> Owner {
        Owner::Release(self.key.clone())
    }

    pub fn repo(&self, name: &RepoName) -> Option<&ReleaseRepo> {
        self.repos.iter().find(|it| it.repo == *name)
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.status, ReleaseStatus::Published | ReleaseStatus::Cancelled)
    }

    /// Whether some target has, or may have, received its push.
    pub fn has_pushed(&self) -> bool {
        let pushed = |it: &ReleaseRepo| it.pushing.is_some() || it.published.is_some();
        self.repos.iter().any(|it| pushed(it) || it.has_live_request())
    }

    pub fn awaits_merge(&self) -> bool {
        self.confirmation.as_ref().is_some_and(|it| it.awaits_merge)
    }

    /// A publish is running or half done, so neither the scope nor a member may change.
    pub fn is_locked(&self) -> bool {
        self.has_pushed() || self.confirmation.is_some() && self.block.is_none()
    }

    /// Whether a look at git could show that it has gone stale.
    pub fn is_watchable(&self) -> bool {
        let publishing = self.confirmation.is_some() && self.is_locked();
        !self.is_closed() && self.build == ReleaseStatus::Integrated && !publishing
    }

    /// What its changes, and the counts of `run`, say of the tests' strength.
    pub fn weakened(&self, run: Option<&TestRun>) -> Vec<(&RepoName, Weakening)> {
        let mut found = Vec::new();
        for ReleaseRepo { repo, integration, .. } in &self.repos {
            let tested = run.iter().flat_map(|it| &it.repos).find(|it| it.repo == *repo);
            let fewer = tested.and_then(|it| {
                Weakening::fewer_tests(it.counts_on_target, it.result.as_ref()?.counts)
            });
            let in_files = integration.iter().flat_map(|it| it.weakened.clone());
            found.extend(in_files.chain(fewer).map(|it| (repo, it)));
        }
        found
    }

    pub fn is_green(&self, run: &TestRun) -> bool {
        run.repos.iter().all(|repo| self.accepts(repo, &[]))
    }

    /// Whether a repo's tests count as green, with `also` allowed to fail besides the waived ones.
    pub fn accepts(&self, tested: &TestedRepo, also: &[String]) -> bool {
        let green = |result| self.accepts_result(&tested.repo, result, also);
        tested.untested.is_some() || tested.result.as_ref().is_some_and(green)
    }

    pub fn accepts_result(&self, repo: &RepoName, result: &TestResult, also: &[String]) -> bool {
        let waived = |name: &String| {
            also.contains(name) || self.repo(repo).is_some_and(|it| it.waived_tests.contains(name))
        };
        result.verdict == Verdict::Passed || result.fails_only(waived)
    }
}

words!(ReleaseStatus {
    Draft,
    Integrating,
    Integrated,
    Failed,
    Stale,
    PublishInProgress,
    Published,
    Cancelled,
});

words!(
    /// The business stage of an AI-native release.
    ReleaseStage { PendingTest, Testing, TestingCompleted, PendingRelease, Releasing, Released }
);

words!(ReleaseGoal { Integrate, Test, Ask });

words!(
    /// A release's place among those that share a target. Only the head is tested and asks.
    QueuePlace { Out, Waiting, Head }
);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReleaseRepo {
    pub repo: RepoName,
    pub target: Branch,
    /// The branch that is ours. Recorded before it is created.
    pub branch: Option<Branch>,
    /// The last integration that succeeded. It is current only while the build is `integrated`.
    pub integration: Option<Integration>,
    /// The merge that the last integration stopped at.
    pub conflict: Option<Conflict>,
    /// The tree whose hand-made content passed review.
    pub reviewed: Option<Sha>,
    /// The resolutions that a review has passed or failed. One that failed is not replayed.
    pub judged: BTreeMap<Sha, bool>,
    /// A command given for this repo by an answer or by `release test --command`.
    pub command: Option<TestCommand>,
    pub inference: Inference,
    /// Why a person let this repo go without tests.
    pub untested: Option<String>,
    /// Tests that fail on the target too, and that a person let fail.
    pub waived_tests: BTreeSet<String>,
    /// The commit that is being pushed to the target. Recorded before the push.
    pub pushing: Option<Sha>,
    pub published: Option<Sha>,
    pub handover: Option<Handover>,
}

impl ReleaseRepo {
    pub fn request(&self) -> Option<&PullRequest> {
        self.handover.as_ref()?.request()
    }

    /// Whether a pull request of it has been merged, or could be at any moment.
    pub fn has_live_request(&self) -> bool {
        self.request().is_some_and(|it| it.state != RequestState::Closed)
    }

    pub fn new(repo: RepoName, target: Branch) -> Self {
        Self {
            repo,
            target,
            branch: None,
            integration: None,
            conflict: None,
            reviewed: None,
            judged: BTreeMap::new(),
            command: None,
            inference: Inference::NotAsked,
            untested: None,
            waived_tests: BTreeSet::new(),
            pushing: None,
            published: None,
            handover: None,
        }
    }
}

/// What the testing agent said of a repo whose manifests give no test command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inference {
    NotAsked,
    NoTests,
    Command(String),
}

/// One repo's release branch, and everything that it was built from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Integration {
    pub target: Tip,
    pub features: Vec<Merged>,
    pub release: Tip,
    /// It holds a conflict's resolution or a person's commit, which no member's review has seen.
    pub by_hand: bool,
    pub resolutions: Vec<Resolution>,
    pub weakened: Vec<Weakening>,
    /// The test command that the repo's manifests suggest.
    pub inferred_test: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Merged {
    pub requirement: Key,
    pub commit: Sha,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Conflict {
    /// The member being merged. Null when a person's commit on the release branch was replayed.
    pub requirement: Option<Key>,
    /// The earlier members that changed the same files.
    pub with: Vec<Key>,
    pub files: Vec<String>,
    /// The target's commit, if the member conflicts with that by itself.
    pub target: Option<Sha>,
    /// Why the coder's last resolution was not taken.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confirmation {
    /// `None` on a manual release, where `publish --tested` is the confirmation.
    pub test_run: Option<TestRunId>,
    pub by: Option<Caller>,
    /// The text of its pull requests and documents, if it has any.
    pub report: Option<String>,
    /// Its pull requests are open, and there is nothing to do until one is merged or closed.
    #[serde(default)]
    pub awaits_merge: bool,
}

impl Confirmation {
    pub fn new(test_run: Option<TestRunId>, by: Option<Caller>) -> Self {
        Self { test_run, by, report: None, awaits_merge: false }
    }
}
