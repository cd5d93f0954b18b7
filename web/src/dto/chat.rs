use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::Error;
use workspace_core::model::*;
use workspace_core::rules::{JobAction, job_actions};

use super::ApprovalView;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ChatView {
    pub id: ChatId,
    pub title: String,
    /// Set for a work chat: the requirement whose worktrees it edits.
    pub requirement: Option<Key>,
    /// What it was opened about. A message has it in scope only if it attaches it.
    pub about: Option<Ref>,
    pub agent: Option<AgentName>,
    pub archived: bool,
    pub health: Health,
    /// The permission that its agent waits for.
    pub approval: Option<ApprovalId>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MessageView {
    /// Also the id of its job.
    pub id: JobId,
    pub chat: ChatId,
    pub text: String,
    pub scope: ChatScope,
    pub status: JobStatus,
    pub attempt: u32,
    /// Oldest first.
    pub runs: Vec<RunId>,
    /// Markdown from an agent. Null until it has succeeded.
    pub reply: Option<String>,
    /// Why the last attempt failed, or why it was cancelled.
    pub error: Option<Error>,
    /// What the coordinator proposes.
    pub actions: Vec<CardView>,
    /// What its agent has asked a person, answered or not.
    pub approvals: Vec<ApprovalView>,
    /// What a person may do with the message now.
    pub allowed: Vec<JobAction>,
    /// Null for an automatic diagnosis.
    pub by: Option<Caller>,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CardView {
    /// Counts from 1 within its message.
    pub id: u32,
    /// What confirming does, in the server's words.
    pub title: String,
    /// The coordinator's reason.
    pub why: Option<String>,
    pub action: Proposal,
    pub target: Option<Ref>,
    pub status: CardStatus,
    /// What it made or changed.
    pub result: Option<Ref>,
}

/// One event of a chat's stream. A chat or a message replaces any earlier one with its id.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ChatFrame {
    Chat {
        chat: ChatView,
    },
    Message {
        message: Box<MessageView>,
    },
    /// A line of the transcript of a message's run.
    Line {
        message: JobId,
        line: RunEvent,
    },
    /// The whole reply so far. A `line` of the type `message` takes its place.
    Draft {
        message: JobId,
        text: String,
    },
    /// The history is complete, and what follows is live.
    Live,
}

/// A request of the coordinator's MCP server.
#[derive(Serialize, Deserialize)]
pub struct Capable<T> {
    pub capability: String,
    pub request: T,
}

impl From<Chat> for ChatView {
    fn from(it: Chat) -> Self {
        Self {
            id: it.id,
            title: it.title,
            requirement: it.requirement,
            about: it.about,
            agent: it.agent,
            archived: it.archived,
            health: it.standing.health,
            approval: it.standing.approval,
            created_at: it.standing.created_at,
            updated_at: it.standing.updated_at,
        }
    }
}

impl MessageView {
    pub(crate) fn new(it: ChatMessage, job: Job, approvals: Vec<ApprovalView>) -> Self {
        let card = |(id, it): (u32, Card)| CardView {
            id,
            title: it.proposal.words(),
            why: it.proposal.why.clone(),
            target: it.proposal.target.clone(),
            action: it.proposal,
            status: it.status,
            result: it.result,
        };
        Self {
            id: it.id,
            chat: it.chat,
            text: it.text,
            scope: it.scope,
            allowed: job_actions(&job, &[]),
            status: job.status,
            attempt: job.attempt,
            runs: job.runs,
            reply: it.reply,
            error: job.error,
            actions: (1..).zip(it.cards).map(card).collect(),
            approvals,
            by: it.by,
            created_at: job.created_at,
            finished_at: job.finished_at,
        }
    }

    pub fn is_open(&self) -> bool {
        self.finished_at.is_none()
    }
}
