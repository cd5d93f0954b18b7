//! The audit trail, as pages and as a live stream.

use workspace_core::secret::Redactor;
use workspace_core::store::*;

use super::prelude::*;
use crate::sse::{self, Batch, Resume};
use crate::until::Until;

pub(super) fn routes() -> Routes {
    routes![stream, list]
}

/// Follow events as they are committed.
///
/// Each `data` is an `Event`, and each `id` its cursor. With no cursor the stream starts now.
#[utoipa::path(
    get, path = "/api/events", params(OwnerFilter, Resume),
    responses((status = 200, body = String, content_type = "text/event-stream"))
)]
async fn stream(
    State(app): State<App>,
    Query(of): Query<OwnerFilter>,
    Extension(until): Extension<Until>,
    Resume { after }: Resume,
) -> Result<Response, Failure> {
    let filter = of.clone();
    let newest =
        app.read(move |it, _| it.check_exists(&filter).and_then(|()| it.last_event())).await?;
    // A cursor from beyond the end, as after a restore, must not hide what comes next.
    let mut after = Some(after.map_or(newest, |it| it.min(newest)));
    let commits = vec![app.engine.store().watch_events()];
    let redactor = app.redactor().clone();
    Ok(sse::follow(app, until, commits, move |reader| {
        let page = reader.events(&of, sse::rows_after(after))?;
        Batch::of_rows(&shown(page, &redactor).items, &mut after)
    }))
}

/// List events, oldest first.
#[utoipa::path(
    get, path = "/api/events/list", params(OwnerFilter, Paging),
    responses((status = 200, body = List<Event>))
)]
async fn list(
    State(app): State<App>,
    Query(of): Query<OwnerFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<Event>> {
    Ok(Json(shown(app.read(move |it, _| it.events(&of, paging)).await?, app.redactor())))
}

/// An event quotes a person's answer, into which they may have typed a key.
fn shown(page: Page<Event>, redactor: &Redactor) -> List<Event> {
    List::of(page, |it| Event { message: redactor.redact(&it.message).into(), ..it })
}
