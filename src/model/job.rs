//! Durable work for an agent, and the attempts at it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::*;
use crate::Error;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    pub owner: Owner,
    pub kind: JobKind,
    pub role: Role,
    /// The plan step that it works on.
    pub step: Option<String>,
    /// The repo that it infers a test command for.
    pub repo: Option<RepoName>,
    pub status: JobStatus,
    pub priority: u32,
    /// Starts at 1. A resume after a pause, a restart or a usage limit spends none.
    pub attempt: u32,
    /// No pool takes it: its requirement is paused, or it is not its turn in its chat.
    pub held: bool,
    pub not_before: Option<Timestamp>,
    pub session: Option<Session>,
    /// Why the last attempt failed, or why the job was cancelled.
    pub error: Option<Error>,
    /// The last one is the current run while the job is active.
    pub runs: Vec<RunId>,
    /// What a person has told it in mid-run. Each of its runs is told all of it.
    #[serde(default)]
    pub steering: Vec<String>,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

impl Job {
    pub fn part(&self) -> Part<'_> {
        self.step.as_deref()
    }

    pub fn is_open(&self) -> bool {
        self.status == JobStatus::Queued || self.active_run().is_some()
    }

    pub fn active_run(&self) -> Option<RunId> {
        let active = matches!(self.status, JobStatus::Running | JobStatus::WaitingUserInput);
        self.runs.last().copied().filter(|_| active)
    }
}

words!(JobKind {
    Analysis,
    AnalysisReview,
    Plan,
    Implement,
    /// A read-only step.
    Investigate,
    Fix,
    Bugfix,
    ResolveConflict,
    StepReview,
    FinalReview,
    InferTestCommand,
    Test,
    /// A message to the coordinator.
    Chat,
    /// A message to the coder, in a work chat.
    WorkChat,
});

impl JobKind {
    pub fn role(self) -> Role {
        match self {
            Self::Analysis => Role::Analysis,
            Self::Plan | Self::Implement | Self::Investigate => Role::Coding,
            Self::Fix | Self::Bugfix | Self::ResolveConflict => Role::Coding,
            Self::AnalysisReview | Self::StepReview | Self::FinalReview => Role::Review,
            Self::InferTestCommand | Self::Test => Role::Testing,
            Self::Chat => Role::Coordinator,
            Self::WorkChat => Role::Coding,
        }
    }

    pub fn words(self) -> String {
        self.to_string().replace('_', " ")
    }

    /// Whether the agent may change its worktrees.
    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::Implement | Self::Fix | Self::Bugfix | Self::ResolveConflict | Self::WorkChat
        )
    }

    /// The JSON Schema of the job's output.
    pub fn schema(self) -> serde_json::Value {
        use schemars::schema_for;
        match self {
            Self::Analysis => schema_for!(AnalysisOutput),
            Self::AnalysisReview | Self::StepReview | Self::FinalReview => {
                schema_for!(ReviewOutput)
            }
            Self::Plan => schema_for!(PlanOutput),
            Self::Implement
            | Self::Investigate
            | Self::Fix
            | Self::Bugfix
            | Self::ResolveConflict => schema_for!(CodingOutput),
            Self::InferTestCommand => schema_for!(InferOutput),
            Self::Test => schema_for!(TestOutput),
            Self::Chat | Self::WorkChat => schema_for!(ChatOutput),
        }
        .to_value()
    }
}

words!(JobStatus { Queued, Running, WaitingUserInput, Blocked, Succeeded, Failed, Cancelled });

/// A provider's conversation. Only the agent that began it can resume it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub agent: AgentName,
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub job: JobId,
    pub owner: Owner,
    pub attempt: u32,
    pub agent: AgentName,
    pub provider: Provider,
    pub status: RunStatus,
    pub usage: Usage,
    pub error: Option<Error>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

words!(RunStatus {
    Running,
    Succeeded,
    Failed,
    Cancelled,
    /// Stopped by a pause, a restart or a usage limit. Its job resumes.
    Interrupted,
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Usage {
    /// Cached tokens included.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Null where the provider reports no cost.
    pub cost_usd: Option<f64>,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn add(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        if let Some(cost) = more.cost_usd {
            *self.cost_usd.get_or_insert(0.0) += cost;
        }
    }
}

words!(
    /// What the rows of a usage report stand for.
    UsageGroup { Day, Agent, Requirement, Run }
);

/// An agent has reached its provider's limit, and gets no job until then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    pub agent: AgentName,
    pub until: Timestamp,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
pub enum RunEnd {
    /// The agent's answer. The rules check it against the job's schema.
    Output(serde_json::Value),
    /// The codes `sign_in`, `sandbox` and `no_agent` and those of git block at once;
    /// `agent_failed`, `invalid_output`, `timeout` and `internal` spend an attempt.
    Failed(Error),
    /// The provider's limit is reached; `None` if it did not say until when.
    RateLimited(Option<Timestamp>),
    /// The session cannot be resumed, or has outgrown the model's context. Start a new one.
    SessionLost(Error),
    /// The daemon stopped under it.
    Interrupted,
    /// The worktrees do not hold the commits that the job was to judge.
    Moved,
}

/// One line of a run's transcript, already redacted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunEvent {
    /// The cursor. Zero until the event is stored.
    pub id: i64,
    pub run: RunId,
    pub at: Timestamp,
    #[serde(rename = "type")]
    pub kind: RunEventKind,
    pub text: String,
}

words!(RunEventKind {
    /// The agent's own words.
    Message,
    /// A command, an edit or another tool call, as it starts.
    Tool,
    ToolResult,
    /// Standard error, lines outside the protocol, retries.
    Log,
    /// A person's direction, as it was passed to the agent.
    Steer,
});
