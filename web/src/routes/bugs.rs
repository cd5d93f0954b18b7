//! The failures that test runs found.

use workspace_core::store::*;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![list, show, dismiss]
}

/// List bugs, oldest first.
#[utoipa::path(
    get, path = "/api/bugs", params(OwnerFilter, BugFilter, Paging),
    responses((status = 200, body = List<BugView>))
)]
async fn list(
    State(app): State<App>,
    Query(of): Query<OwnerFilter>,
    Query(filter): Query<BugFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<BugView>> {
    app.list(move |it| it.bugs(&of, filter.status, paging)).await
}

/// Show a bug.
#[utoipa::path(get, path = "/api/bugs/{id}", responses((status = 200, body = BugView)))]
async fn show(State(app): State<App>, Path(id): Path<BugId>) -> Reply<BugView> {
    Ok(Json(app.get::<Bug>(id.0).await?.into()))
}

/// Dismiss a bug that is wrong. The tests must still pass.
#[utoipa::path(post, path = "/api/bugs/{id}/dismiss", responses((status = 200, body = BugView)))]
async fn dismiss(
    State(app): State<App>,
    Path(id): Path<BugId>,
    By(by): By,
    Json(Reason { reason }): Json<Reason>,
) -> Reply<BugView> {
    app.engine.dismiss_bug(id, reason, by).await?;
    show(State(app), Path(id)).await
}
