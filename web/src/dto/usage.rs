use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::store::UsageRow;

use super::List;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UsageReport {
    #[serde(flatten)]
    pub rows: List<UsageRow>,
    /// Of all pages.
    pub total: UsageRow,
}
