use std::collections::BTreeSet;
use std::ops::Deref;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::home::Home;
use workspace_core::model::*;
use workspace_core::rules::release::{ReleaseAction, actions, refusal};

use super::{Locked, WeakeningView};
use workspace_core::secret::Redactor;

/// A release as a list shows it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReleaseSummary {
    pub key: Key,
    pub title: String,
    pub mode: Mode,
    pub status: ReleaseStatus,
    /// Null for a manual release.
    pub workflow_status: Option<ReleaseStage>,
    pub health: Health,
    pub priority: u32,
    /// What `If-Match` is compared with.
    pub revision: u64,
    /// In merge order.
    pub requirements: Vec<Key>,
    /// The members that a red run was traced to. Else those that have an open bug, or at which a
    /// merge stopped.
    pub culprits: Vec<Key>,
    pub repos: Vec<ReleaseRepoView>,
    pub queue: QueuePlace,
    /// The release that it waits behind.
    pub behind: Option<Key>,
    /// Why it is stale. Null when it is not.
    pub stale_reason: Option<String>,
    /// What a person may do now, with what moves the work on first.
    pub actions: Vec<ReleaseAction>,
    pub block: Option<Block>,
    /// What `unblock` can be asked for. Empty when it is not blocked.
    pub ways_on: Vec<WayOn>,
    pub approval: Option<ApprovalId>,
    pub job: Option<JobId>,
    /// The running operation. In the reply to a write: the one that the write left running,
    /// which may have ended since.
    pub operation: Option<OperationId>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReleaseRepoView {
    pub name: RepoName,
    pub target: Branch,
    pub branch: Option<Branch>,
    /// The worktree. Null before the first integration, and once the release is closed.
    pub path: Option<String>,
    /// The release branch's commit after the last integration that succeeded.
    pub release_sha: Option<Sha>,
    pub published_sha: Option<Sha>,
    /// Its pull request or its patch series. Null where the target itself gets the change.
    pub handover: Option<Handover>,
    pub integration: Option<Integration>,
    pub conflict: Option<Conflict>,
    /// Why a person let this repo go without tests.
    pub untested: Option<String>,
    /// Tests that fail on the target too, and that a person let fail.
    pub waived_tests: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReleaseDetail {
    #[serde(flatten)]
    pub summary: ReleaseSummary,
    pub locked: Vec<Locked<ReleaseAction>>,
    pub autopilot: bool,
    /// The test command for every repo, ahead of the repos' own.
    pub test: Option<String>,
    /// The testing agent.
    pub agent: Option<AgentName>,
    /// The run in progress, or the last one on what is integrated now.
    pub test_run: Option<TestRunView>,
    /// A person has said yes to what is integrated now.
    pub confirmed: bool,
    pub open_bugs: Vec<BugView>,
    pub bug_rounds: Rounds,
    /// Signs that what is integrated has weaker tests than its targets.
    pub weakened: Vec<WeakeningView>,
    /// Its own and its members'. A member's `what` starts with that member's key.
    pub waivers: Vec<Waiver>,
    /// Of its own runs. Each member has its own.
    pub usage: Usage,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TestRunView {
    pub id: TestRunId,
    pub release: Key,
    pub status: TestRunStatus,
    pub requirements: Vec<Key>,
    pub repos: Vec<TestedRepo>,
    /// Why it is red. Null until that has been looked into.
    pub blame: Option<Blame>,
    pub report: Option<ArtifactId>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BugView {
    pub id: BugId,
    pub status: BugStatus,
    pub requirement: Key,
    pub repo: RepoName,
    pub release: Key,
    pub test_run: TestRunId,
    pub title: String,
    pub severity: Severity,
    pub file: Option<String>,
    pub steps: String,
    /// Why a person dismissed it.
    pub dismissal: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub requirement: Key,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Integrate {
    /// By default `clean`.
    pub how: Option<Rebuild>,
}

impl ReleaseSummary {
    pub(crate) fn new(it: &Release, home: &Home) -> Self {
        let repo = |repo: &ReleaseRepo| ReleaseRepoView {
            name: repo.repo.clone(),
            target: repo.target.clone(),
            branch: repo.branch.clone(),
            path: (repo.branch.is_some() && !it.is_closed())
                .then(|| home.worktree(&it.owner(), &repo.repo).display().to_string()),
            release_sha: repo.integration.as_ref().map(|it| it.release.commit.clone()),
            published_sha: repo.published.clone(),
            handover: repo.handover.clone(),
            integration: repo.integration.clone(),
            conflict: repo.conflict.clone(),
            untested: repo.untested.clone(),
            waived_tests: repo.waived_tests.clone(),
        };
        Self {
            key: it.key.clone(),
            title: it.title.clone(),
            mode: it.mode,
            status: it.status,
            workflow_status: it.stage,
            health: it.standing.health,
            priority: it.priority,
            revision: it.standing.revision,
            requirements: it.members.clone(),
            culprits: if it.is_closed() { Vec::new() } else { it.culprits.clone() },
            repos: it.repos.iter().map(repo).collect(),
            queue: it.queue,
            behind: it.behind.clone(),
            stale_reason: it.stale_reason.clone().filter(|_| it.build == ReleaseStatus::Stale),
            actions: actions(it),
            block: it.block.clone(),
            ways_on: it.block.iter().flat_map(Block::ways_on).copied().collect(),
            approval: it.standing.approval,
            job: it.standing.job,
            operation: it.standing.operation,
            created_at: it.standing.created_at,
            updated_at: it.standing.updated_at,
        }
    }
}

impl Locked<ReleaseAction> {
    pub(crate) fn of(it: &Release) -> Vec<Self> {
        Self::all(|action| refusal(it, action))
    }
}

impl Deref for ReleaseDetail {
    type Target = ReleaseSummary;
    fn deref(&self) -> &ReleaseSummary {
        &self.summary
    }
}

impl TestRunView {
    pub(crate) fn new(mut it: TestRun, redactor: &Redactor) -> Self {
        for test in it.repos.iter_mut().filter_map(|it| it.command.as_mut()) {
            test.command = redactor.redact(&test.command).into();
        }
        Self {
            id: it.id,
            release: it.release,
            status: it.status,
            requirements: it.members,
            repos: it.repos,
            blame: it.blame,
            report: it.report,
            started_at: it.started_at,
            finished_at: it.finished_at,
        }
    }
}

impl From<Bug> for BugView {
    fn from(it: Bug) -> Self {
        Self {
            id: it.id,
            status: it.status,
            requirement: it.requirement,
            repo: it.repo,
            release: it.release,
            test_run: it.test_run,
            title: it.title,
            severity: it.severity,
            file: it.file,
            steps: it.steps,
            dismissal: it.dismissal,
            created_at: it.created_at,
        }
    }
}
