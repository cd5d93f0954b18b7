use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use workspace_core::model::*;
use workspace_core::store::Heading;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ApprovalView {
    pub id: ApprovalId,
    #[serde(rename = "type")]
    pub kind: ApprovalKind,
    pub status: ApprovalStatus,
    pub requirement: Option<Key>,
    pub release: Option<Key>,
    pub chat: Option<ChatId>,
    /// The title of that requirement, release or chat.
    pub about: String,
    /// Its revision, which `If-Match` is compared with.
    pub revision: u64,
    /// The question in one line.
    pub title: String,
    pub subject: Subject,
    /// The job whose running agent asked.
    pub job: Option<JobId>,
    /// A valid response, or null where a person must write or decide one.
    pub suggested: Option<Value>,
    /// The shape of a response.
    pub example: Value,
    pub response: Option<Value>,
    /// Null until it is answered, and for an answer given by a time limit.
    pub answered_by: Option<Caller>,
    pub created_at: Timestamp,
    pub closed_at: Option<Timestamp>,
}

/// The approval's `type` decides which of these it takes.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum ApprovalResponse {
    RequirementClarification(ClarificationResponse),
    ArtifactFinalization(FinalsResponse),
    ImplementationBlocker(BlockerResponse),
    TestCommandMissing(TestCommandResponse),
    PublishConfirmation(PublishResponse),
    ProviderPermission(PermissionResponse),
}

impl ApprovalView {
    pub(crate) fn new(it: Approval, owner: Heading) -> Self {
        Self {
            id: it.id,
            kind: it.subject.kind(),
            status: it.status,
            requirement: it.owner.requirement().cloned(),
            release: it.owner.release().cloned(),
            chat: it.owner.chat(),
            about: owner.title,
            revision: owner.revision,
            title: it.subject.title(),
            job: it.asker.map(|it| it.job),
            suggested: it.subject.suggested(),
            example: it.subject.example(),
            subject: it.subject,
            response: it.response,
            answered_by: it.answered_by,
            created_at: it.created_at,
            closed_at: it.closed_at,
        }
    }
}
