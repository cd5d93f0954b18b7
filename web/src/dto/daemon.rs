use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::model::*;

use super::{ApprovalView, JobSummary, OperationView, ReleaseSummary, RequirementSummary};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DaemonInfo {
    pub running: bool,
    pub pid: u32,
    pub version: String,
    /// Tells two builds of one version apart.
    pub build: String,
    /// An agent or an operation is at work.
    pub busy: bool,
    /// False under `web start --no-daemon`, where jobs only queue.
    pub dispatch: bool,
    pub home: String,
    pub log: String,
    pub started_at: Timestamp,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StopDaemon {
    /// Refuse with `in_use` if it is busy.
    #[serde(default)]
    pub if_idle: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Healthz {
    pub ok: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Dashboard {
    /// The newest event that this reflects. Follow `/api/events?after=` from here.
    pub cursor: i64,
    pub needs_you: NeedsYou,
    pub running: Vec<RunningJob>,
    pub operations: Vec<OperationView>,
    pub counts: Counts,
}

/// Each list has the oldest first, and at most 200 items.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NeedsYou {
    pub approvals: Vec<ApprovalView>,
    /// Those that are blocked.
    pub requirements: Vec<RequirementSummary>,
    /// Those that are blocked, or stale with nothing mending them.
    pub releases: Vec<ReleaseSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RunningJob {
    pub job: JobSummary,
    pub run: RunId,
    pub agent: AgentName,
    pub started_at: Timestamp,
    /// The last line of its transcript.
    pub latest: Option<RunEvent>,
}

/// Archived requirements are left out, and so is every count of zero.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Counts {
    pub requirements: u64,
    pub by_status: BTreeMap<RequirementStatus, u64>,
    pub by_workflow_status: BTreeMap<Stage, u64>,
    pub by_health: BTreeMap<Health, u64>,
    pub releases: BTreeMap<ReleaseStatus, u64>,
    pub queued_jobs: u64,
}
