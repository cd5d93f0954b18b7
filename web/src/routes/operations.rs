//! Long work of the engine, and ways to wait for it.

use serde::Deserialize;
use utoipa::IntoParams;
use workspace_core::store::*;

use super::prelude::*;
use crate::sse::{self, Batch};
use crate::until::Until;

pub(super) fn routes() -> Routes {
    routes![list, show, stream]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wait {
    /// Answer only once the operation has ended.
    wait: Option<bool>,
}

/// List operations, newest first.
#[utoipa::path(
    get, path = "/api/operations", params(OwnerFilter, Paging),
    responses((status = 200, body = List<OperationView>))
)]
async fn list(
    State(app): State<App>,
    Query(of): Query<OwnerFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<OperationView>> {
    app.list(move |it| it.operations(&of, paging)).await
}

/// Show an operation, now or when it has ended.
#[utoipa::path(
    get, path = "/api/operations/{id}", params(Wait),
    responses((status = 200, body = OperationView))
)]
async fn show(
    State(app): State<App>,
    Path(id): Path<OperationId>,
    Query(Wait { wait }): Query<Wait>,
    Extension(until): Extension<Until>,
) -> Reply<OperationView> {
    let mut commits = app.engine.store().watch_events();
    loop {
        let operation: Operation = app.get(id.0).await?;
        if wait != Some(true) || operation.status != OperationStatus::Running {
            return Ok(Json(operation.into()));
        }
        let changed = tokio::select! {
            changed = commits.changed() => changed.is_ok(),
            () = until.clone().reached() => false,
        };
        if !changed {
            let message = format!("The wait was cut short. Operation {id} has not ended.");
            return Err(Error::new(Code::Unavailable, message).next("Ask again.").into());
        }
    }
}

/// Follow an operation.
///
/// Each `data` is its `OperationView`: now, and after each change. The last one has ended.
#[utoipa::path(
    get, path = "/api/operations/{id}/stream",
    responses((status = 200, body = String, content_type = "text/event-stream"))
)]
async fn stream(
    State(app): State<App>,
    Path(id): Path<OperationId>,
    Extension(until): Extension<Until>,
) -> Result<Response, Failure> {
    app.get::<Operation>(id.0).await?;
    let commits = vec![app.engine.store().watch_events()];
    let mut sent = None;
    Ok(sse::follow(app, until, commits, move |reader| {
        let view = OperationView::from(reader.get::<Operation>(id.0)?);
        Ok(match view.status {
            _ if sent.as_ref() == Some(&view) => Batch::More(Vec::new()),
            OperationStatus::Running => Batch::More(vec![sse::frame(sent.insert(view))?]),
            _ => Batch::Last(sse::frame(&view)?),
        })
    }))
}
