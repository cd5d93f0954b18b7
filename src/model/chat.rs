//! A conversation with the coordinator, or with the coder in one requirement's worktrees.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::output::or_empty;
use super::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chat {
    pub id: ChatId,
    pub title: String,
    /// Until it is, its first message gives it a title.
    pub named: bool,
    /// Makes it a work chat.
    pub requirement: Option<Key>,
    /// What it was opened about. It widens no message's scope.
    pub about: Option<Ref>,
    pub agent: Option<AgentName>,
    /// The message whose turn it is. The jobs of the other open ones are held.
    pub turn: Option<JobId>,
    pub session: Option<Session>,
    /// The permissions that a person gave for the whole chat.
    pub always_allowed: Vec<Subject>,
    pub archived: bool,
    pub standing: Standing,
}

impl ChatId {
    pub fn owner(self) -> Owner {
        Owner::Chat(Key::from_number(self.0))
    }
}

/// What a person said, and what came of it. Its job has its id, and holds its status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChatMessage {
    pub id: JobId,
    pub chat: ChatId,
    pub text: String,
    pub scope: ChatScope,
    pub by: Option<Caller>,
    pub reply: Option<String>,
    pub cards: Vec<Card>,
}

/// What the coordinator may read for one message. It is fixed when the message is sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ChatScope {
    /// Everything, read-only.
    pub workspace: bool,
    /// What the person attached.
    pub attached: Vec<Ref>,
    /// What is needed to understand those.
    pub related: Vec<Ref>,
    /// The requirements and releases among both lists whose jobs, runs, approvals, artifacts, test
    /// runs, bugs and events come with them.
    pub whole: Vec<Ref>,
}

impl ChatScope {
    pub fn everything() -> Self {
        Self { workspace: true, ..Self::default() }
    }

    pub fn holds_whole(&self, it: &Ref) -> bool {
        self.workspace || self.whole.contains(it)
    }
}

words!(
    /// Why a chat about something is opened.
    Intent { Ask, Diagnose, Repair }
);

/// Something that the coordinator suggests, and that happens only if a person confirms it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub proposal: Proposal,
    pub status: CardStatus,
    /// What it made or changed.
    pub result: Option<Ref>,
}

words!(CardStatus { Proposed, Done, Dismissed });

words!(
    #[derive(JsonSchema)]
    #[schemars(inline)]
    ProposalKind { Retry, Cancel, Unblock, Accept, Pause, Resume, Assign, Integrate, Submit, Open }
);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    /// `retry` or `cancel` a job. `unblock` a requirement or release, which tries again or grants one
    /// more round. `accept`, `pause` or `resume` a requirement, or `assign` it an agent. `integrate`
    /// a release again. `submit` a new requirement. `open` links to anything, such as an approval.
    #[serde(rename = "type")]
    pub kind: ProposalKind,
    /// What it acts on, such as `job:41`. `submit` has none.
    pub target: Option<Ref>,
    /// One sentence on why this helps.
    pub why: Option<String>,
    /// For `submit`.
    pub title: Option<String>,
    /// For `submit`.
    pub description: Option<String>,
    /// For `submit`: the names of the repos to change.
    #[schemars(with = "Option<Vec<String>>")]
    pub repos: Option<Vec<RepoName>>,
    /// For `assign`.
    #[schemars(with = "Option<String>")]
    pub agent: Option<AgentName>,
    /// For `assign`: `analysis`, `coding`, `review` or `testing`.
    #[schemars(with = "Option<String>")]
    pub role: Option<Role>,
}

impl Proposal {
    /// What confirming does. These words are ours, so a model cannot label one act as another.
    pub fn words(&self) -> String {
        let target = self.target.as_ref().map(|it| it.to_string().replace([':'], " "));
        let target = target.unwrap_or_default();
        match (self.kind, &self.agent, self.role) {
            (ProposalKind::Submit, ..) => {
                let repos: Vec<_> = self.repos.iter().flatten().map(RepoName::as_str).collect();
                let title = self.title.as_deref().unwrap_or_default();
                format!("Submit a requirement for {}: {title}", repos.join(", "))
            }
            (ProposalKind::Assign, Some(agent), Some(role)) => {
                format!("Make {agent} the {role} agent of {target}")
            }
            (kind, ..) => format!("{kind:?} {target}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct ChatOutput {
    /// Markdown: your answer to the user.
    pub reply: String,
    /// What you suggest that the user does. Each becomes a card that they can confirm.
    #[serde(default, deserialize_with = "or_empty")]
    pub actions: Vec<Proposal>,
}

/// Holds the capability of the coordinator's MCP server.
pub const CAPABILITY_VARIABLE: &str = "WORKSPACE_CAPABILITY_TOKEN";
