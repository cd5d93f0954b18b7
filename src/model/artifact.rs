//! Immutable, versioned, hashed documents.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ArtifactId, Owner};

/// Everything about an artifact but its text, which is loaded on demand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    pub id: ArtifactId,
    pub owner: Owner,
    pub kind: ArtifactKind,
    /// Counts from 1 for each owner and kind.
    pub version: u32,
    pub sha256: String,
    /// An agent's name, `engine` or `user`.
    pub created_by: String,
    /// A review's verdict under its policy, or a test run's.
    pub passed: Option<bool>,
    pub cycle: Option<u32>,
    pub step: Option<String>,
    pub created_at: Timestamp,
}

words!(ArtifactKind {
    RequirementDesign,
    TechnicalDesign,
    AnalysisReview,
    ImplementationPlan,
    StepReview,
    ImplementationReport,
    ImplementationReview,
    Blocker,
    TestReport,
    BugfixReport,
    DeliveryReport,
});

/// One version of each design.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Designs {
    pub requirement_design_id: ArtifactId,
    pub technical_design_id: ArtifactId,
}

impl Designs {
    pub fn ids(self) -> [ArtifactId; 2] {
        [self.requirement_design_id, self.technical_design_id]
    }
}
