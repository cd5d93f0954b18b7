//! The audit trail: one event for everything that happened.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Event {
    /// The cursor. Zero until the event is stored.
    pub id: i64,
    pub at: Timestamp,
    /// The kind of entity it happened to: `requirement`, `release`, `repo`, `agent` and so on.
    pub kind: String,
    /// That entity's key or name.
    pub key: String,
    /// What happened, such as `job.started` or `approval.answered`.
    #[serde(rename = "type")]
    pub name: String,
    /// The id of the job, approval, artifact, operation, test run or bug that `type` names.
    pub subject: Option<i64>,
    pub message: String,
    /// Null for what the engine did by itself.
    pub by: Option<Caller>,
}

/// Who sent a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Caller {
    /// `cli`, or the id of a paired session.
    pub who: String,
    pub device: Option<String>,
    pub address: Option<String>,
}

impl Caller {
    /// As records name the person, on one line.
    pub fn name(&self) -> String {
        self.device.as_ref().unwrap_or(&self.who).replace(char::is_control, " ")
    }
}
