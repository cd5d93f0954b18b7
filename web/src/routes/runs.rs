//! The attempts at a job, and their transcripts.

use workspace_core::store::*;

use super::prelude::*;
use crate::sse::{self, Batch, Resume};
use crate::until::Until;

pub(super) fn routes() -> Routes {
    routes![list, show, diagnose, events, stream]
}

/// List runs, newest first.
#[utoipa::path(
    get, path = "/api/runs", params(OwnerFilter, Paging),
    responses((status = 200, body = List<RunView>))
)]
async fn list(
    State(app): State<App>,
    Query(of): Query<OwnerFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<RunView>> {
    app.list(move |it| it.runs(&of, paging)).await
}

/// Show a run.
#[utoipa::path(get, path = "/api/runs/{id}", responses((status = 200, body = RunView)))]
async fn show(State(app): State<App>, Path(id): Path<RunId>) -> Reply<RunView> {
    Ok(Json(app.get::<Run>(id.0).await?.into()))
}

/// Show why a run went as it did: its error, its last events and the ends of its logs.
#[utoipa::path(
    get, path = "/api/runs/{id}/diagnosis",
    responses((status = 200, body = DiagnosisView))
)]
async fn diagnose(State(app): State<App>, Path(id): Path<RunId>) -> Reply<DiagnosisView> {
    Ok(Json(app.read(move |it, _| it.diagnosis(id)).await?.into()))
}

/// List the lines of its transcript, oldest first.
#[utoipa::path(
    get, path = "/api/runs/{id}/events", params(Paging),
    responses((status = 200, body = List<RunEvent>))
)]
async fn events(
    State(app): State<App>,
    Path(id): Path<RunId>,
    Query(paging): Query<Paging>,
) -> Reply<List<RunEvent>> {
    app.list(move |it| it.run_events(id, paging)).await
}

/// Follow its transcript from the start.
///
/// Each `data` is a `RunEvent`. When the run is over, an event named `end` holds its `RunView`.
#[utoipa::path(
    get, path = "/api/runs/{id}/stream", params(Resume),
    responses((status = 200, body = String, content_type = "text/event-stream"))
)]
async fn stream(
    State(app): State<App>,
    Path(id): Path<RunId>,
    Extension(until): Extension<Until>,
    Resume { mut after }: Resume,
) -> Result<Response, Failure> {
    app.get::<Run>(id.0).await?;
    let commits = vec![app.engine.store().watch_run(id), app.engine.store().watch_events()];
    Ok(sse::follow(app, until, commits, move |reader| {
        let lines = reader.run_events(id, sse::rows_after(after))?.items;
        let run: Run = reader.get(id.0)?;
        if lines.is_empty() && run.status != RunStatus::Running {
            return Ok(Batch::Last(sse::frame(&RunView::from(run))?.event("end")));
        }
        Batch::of_rows(&lines, &mut after)
    }))
}
