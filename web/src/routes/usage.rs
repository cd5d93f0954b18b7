//! Tokens, cost and time.

use jiff::Timestamp;
use workspace_core::store::{Paging, UsageFilter};

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![report]
}

/// Add up what agent runs have used, by day, agent, requirement or run.
#[utoipa::path(
    get, path = "/api/usage", params(UsageFilter, Paging),
    responses((status = 200, body = UsageReport))
)]
async fn report(
    State(app): State<App>,
    Query(filter): Query<UsageFilter>,
    Query(paging): Query<Paging>,
) -> Reply<UsageReport> {
    let (page, total) =
        app.read(move |it, _| it.usage_by(&filter, paging, Timestamp::now())).await?;
    Ok(Json(UsageReport { rows: List::of(page, |it| it), total }))
}
