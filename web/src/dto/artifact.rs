use std::ops::Deref;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::model::*;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ArtifactSummary {
    pub id: ArtifactId,
    #[serde(rename = "type")]
    pub kind: ArtifactKind,
    pub version: u32,
    pub sha256: String,
    pub requirement: Option<Key>,
    pub release: Option<Key>,
    /// An agent's name, `engine` or `user`.
    pub created_by: String,
    /// A review's verdict under its policy, or a test run's.
    pub passed: Option<bool>,
    pub cycle: Option<u32>,
    pub step: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ArtifactDetail {
    #[serde(flatten)]
    pub summary: ArtifactSummary,
    pub content: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ArtifactDiff {
    pub from: ArtifactSummary,
    pub to: ArtifactSummary,
    /// A unified diff. Empty when the two read the same.
    pub patch: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Revise {
    pub content: String,
}

impl From<Artifact> for ArtifactSummary {
    fn from(it: Artifact) -> Self {
        Self {
            id: it.id,
            kind: it.kind,
            version: it.version,
            sha256: it.sha256,
            requirement: it.owner.requirement().cloned(),
            release: it.owner.release().cloned(),
            created_by: it.created_by,
            passed: it.passed,
            cycle: it.cycle,
            step: it.step,
            created_at: it.created_at,
        }
    }
}

impl Deref for ArtifactDetail {
    type Target = ArtifactSummary;
    fn deref(&self) -> &ArtifactSummary {
        &self.summary
    }
}
