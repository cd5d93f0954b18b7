use std::collections::BTreeMap;
use std::ops::Deref;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::Error;
use workspace_core::model::*;
use workspace_core::rules::JobAction;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct JobSummary {
    pub id: JobId,
    #[serde(rename = "type")]
    pub kind: JobKind,
    pub status: JobStatus,
    pub attempt: u32,
    pub requirement: Option<Key>,
    pub release: Option<Key>,
    pub chat: Option<ChatId>,
    /// Oldest first.
    pub runs: Vec<RunId>,
    pub role: Role,
    /// The plan step that it works on.
    pub step: Option<String>,
    /// The repo that it infers a test command for.
    pub repo: Option<RepoName>,
    pub priority: u32,
    /// No pool takes it: its requirement is paused, or it is not its turn in its chat.
    pub held: bool,
    /// The end of a backoff or of a provider's usage limit.
    pub not_before: Option<Timestamp>,
    /// Why the last attempt failed, or why the job was cancelled.
    pub error: Option<Error>,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct JobDetail {
    #[serde(flatten)]
    pub summary: JobSummary,
    /// What a person may do now.
    pub actions: Vec<JobAction>,
    /// Its `runs`, in full.
    pub history: Vec<RunView>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RunView {
    pub id: RunId,
    pub job: JobId,
    pub requirement: Option<Key>,
    pub release: Option<Key>,
    pub chat: Option<ChatId>,
    pub attempt: u32,
    pub agent: AgentName,
    pub provider: Provider,
    pub status: RunStatus,
    pub usage: Usage,
    pub error: Option<Error>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OperationView {
    pub id: OperationId,
    /// Such as `prepare`, `finish`, `integrate`, `test` or `publish`.
    #[serde(rename = "type")]
    pub kind: String,
    /// What it does, in words.
    pub title: String,
    pub status: OperationStatus,
    pub requirement: Option<Key>,
    pub release: Option<Key>,
    /// What each repo is doing, or last did.
    pub progress: BTreeMap<RepoName, String>,
    pub error: Option<Error>,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

impl From<Job> for JobSummary {
    fn from(it: Job) -> Self {
        Self {
            id: it.id,
            kind: it.kind,
            status: it.status,
            attempt: it.attempt,
            requirement: it.owner.requirement().cloned(),
            release: it.owner.release().cloned(),
            chat: it.owner.chat(),
            runs: it.runs,
            role: it.role,
            step: it.step,
            repo: it.repo,
            priority: it.priority,
            held: it.held,
            not_before: it.not_before,
            error: it.error,
            created_at: it.created_at,
            finished_at: it.finished_at,
        }
    }
}

impl Deref for JobDetail {
    type Target = JobSummary;
    fn deref(&self) -> &JobSummary {
        &self.summary
    }
}

impl From<Run> for RunView {
    fn from(it: Run) -> Self {
        Self {
            id: it.id,
            job: it.job,
            requirement: it.owner.requirement().cloned(),
            release: it.owner.release().cloned(),
            chat: it.owner.chat(),
            attempt: it.attempt,
            agent: it.agent,
            provider: it.provider,
            status: it.status,
            usage: it.usage,
            error: it.error,
            started_at: it.started_at,
            finished_at: it.finished_at,
        }
    }
}

impl From<Operation> for OperationView {
    fn from(it: Operation) -> Self {
        Self {
            id: it.id,
            kind: it.task.name().into(),
            title: it.task.words().into(),
            status: it.status,
            requirement: it.owner.requirement().cloned(),
            release: it.owner.release().cloned(),
            progress: it.progress,
            error: it.error,
            created_at: it.created_at,
            finished_at: it.finished_at,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Steering {
    pub text: String,
}
