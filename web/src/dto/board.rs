use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::model::Lane;

use super::RequirementSummary;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LaneView {
    pub lane: Lane,
    /// How many requirements match, on all pages.
    pub count: u64,
    pub items: Vec<RequirementSummary>,
    pub next: Option<i64>,
}
