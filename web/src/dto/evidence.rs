use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::model::*;

/// What would conflict if the branches were merged as they are now.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Forecast {
    pub conflicts: Vec<ForecastConflict>,
    /// More than 200 requirements have branches, and only the oldest were compared.
    pub truncated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ForecastConflict {
    pub repo: RepoName,
    pub requirement: Key,
    /// The other requirement, or null for the target. Each pair is given once.
    pub with: Option<Key>,
    pub files: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DeliveryReport {
    pub artifact: ArtifactId,
    /// The artifact's.
    pub sha256: String,
    /// The artifact's text, and after it that of each final design.
    pub markdown: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WeakeningView {
    pub repo: RepoName,
    #[serde(flatten)]
    pub weakening: Weakening,
}
