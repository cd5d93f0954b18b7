//! Typed questions that only a person answers.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: ApprovalId,
    pub owner: Owner,
    pub subject: Subject,
    /// Set when a running agent waits for the answer.
    pub asker: Option<Asker>,
    pub status: ApprovalStatus,
    /// The answer as it was given, after it passed its type's checks.
    pub response: Option<Value>,
    /// Null for an answer given by a time limit.
    pub answered_by: Option<Caller>,
    pub created_at: Timestamp,
    pub closed_at: Option<Timestamp>,
}

words!(ApprovalStatus { Pending, Answered, Cancelled });

words!(ApprovalKind {
    RequirementClarification,
    ArtifactFinalization,
    ImplementationBlocker,
    TestCommandMissing,
    PublishConfirmation,
    ProviderPermission,
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asker {
    pub job: JobId,
    pub run: RunId,
    /// The provider's own id for the request.
    pub request: String,
}

/// What an approval asks about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Subject {
    RequirementClarification { questions: Vec<Question> },
    ArtifactFinalization { latest: Designs },
    ImplementationBlocker { blocker: ArtifactId },
    TestCommandMissing { test_run: TestRunId, repos: Vec<MissingCommand> },
    PublishConfirmation { test_run: TestRunId },
    ProviderPermission { tool: String, summary: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MissingCommand {
    pub repo: RepoName,
    pub why: String,
}

impl Subject {
    pub fn kind(&self) -> ApprovalKind {
        match self {
            Self::RequirementClarification { .. } => ApprovalKind::RequirementClarification,
            Self::ArtifactFinalization { .. } => ApprovalKind::ArtifactFinalization,
            Self::ImplementationBlocker { .. } => ApprovalKind::ImplementationBlocker,
            Self::TestCommandMissing { .. } => ApprovalKind::TestCommandMissing,
            Self::PublishConfirmation { .. } => ApprovalKind::PublishConfirmation,
            Self::ProviderPermission { .. } => ApprovalKind::ProviderPermission,
        }
    }

    /// The question in one line.
    pub fn title(&self) -> String {
        match self {
            Self::RequirementClarification { .. } => "Answer the agent's questions".into(),
            Self::ArtifactFinalization { .. } => "Choose the final designs".into(),
            Self::ImplementationBlocker { .. } => {
                "The coder is blocked: decide how to go on".into()
            }
            Self::TestCommandMissing { .. } => "Say how to run the tests".into(),
            Self::PublishConfirmation { .. } => "Confirm the publish".into(),
            Self::ProviderPermission { tool, .. } => format!("The agent asks to use {tool}"),
        }
    }

    /// The words in it that an agent wrote.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::ProviderPermission { tool, summary } => vec![tool, summary],
            Self::RequirementClarification { questions } => questions
                .iter_mut()
                .flat_map(|it| it.choices.iter_mut().chain([&mut it.text]))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A valid response, or `None` where a person must write or decide one.
    pub fn suggested(&self) -> Option<Value> {
        match self {
            Self::ArtifactFinalization { latest } => Some(json!(latest)),
            _ => None,
        }
    }

    /// The shape of a response, for a person who has to write one.
    pub fn example(&self) -> Value {
        match self {
            Self::RequirementClarification { .. } => json!({"message": "…"}),
            Self::ArtifactFinalization { latest } => json!(latest),
            Self::ImplementationBlocker { .. } => json!({"action": "continue", "message": "…"}),
            Self::TestCommandMissing { .. } => json!({"action": "provide", "command": "…"}),
            Self::PublishConfirmation { .. } => json!({"confirm": true}),
            Self::ProviderPermission { .. } => json!({"decision": "grant"}),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClarificationResponse {
    pub message: String,
    pub description: Option<String>,
    pub acceptance_criteria: Option<Vec<String>>,
    pub repos: Option<Vec<RepoName>>,
    pub priority: Option<u32>,
    /// Uploaded files to add.
    #[serde(default)]
    pub attachments: Vec<AttachmentId>,
}

/// Either both ids, or `request_changes`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FinalsResponse {
    pub requirement_design_id: Option<ArtifactId>,
    pub technical_design_id: Option<ArtifactId>,
    /// With the ids: go the quick way from here, or leave it. By default as submitted.
    pub quick: Option<bool>,
    pub request_changes: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum BlockerResponse {
    Continue { message: String },
    Replan { technical_design_id: ArtifactId, message: Option<String> },
    Block { message: Option<String> },
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum TestCommandResponse {
    /// Without `repo`, for every repo that lacks a command.
    Provide {
        command: String,
        repo: Option<RepoName>,
    },
    Waive {
        reason: String,
        repo: Option<RepoName>,
    },
    Block {
        reason: Option<String>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PublishResponse {
    pub confirm: bool,
    pub reason: Option<String>,
    /// With `confirm: false`: what the coder should change.
    pub request_changes: Option<String>,
    /// Whose coder gets `request_changes`. By default every member's.
    pub requirement: Option<Key>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PermissionResponse {
    pub decision: Permission,
    pub reason: Option<String>,
}

words!(Permission { Grant, GrantSession, Deny });
