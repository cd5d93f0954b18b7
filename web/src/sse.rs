//! Server-sent events that come from a table.
//!
//! A commit only wakes a stream. It reads its next rows when the client has taken the last ones,
//! so a slow client falls behind in the table and not in memory.

use std::convert::Infallible;
use std::time::Duration;

use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use axum::response::sse::{Event as Frame, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::future::select_all;
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use utoipa::IntoParams;
use workspace_core::store::{Paging, Reader, Row};
use workspace_core::{Error, Result};

use crate::app::App;
use crate::failure::Failure;
use crate::until::Until;

const HEARTBEAT: Duration = Duration::from_secs(10);
const BATCH_ROWS: u32 = 100;

/// Where a stream resumes.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Resume {
    /// Send what follows this cursor. A `Last-Event-ID` header takes its place.
    pub after: Option<i64>,
}

impl<S: Sync> FromRequestParts<S> for Resume {
    type Rejection = Failure;
    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let after = match parts.headers.get("last-event-id").filter(|it| !it.is_empty()) {
            Some(id) => id.to_str().ok().and_then(|it| it.parse().ok()).map(Some),
            None => Query::<Self>::try_from_uri(&parts.uri).ok().map(|it| it.after),
        };
        let invalid = || Error::invalid("That is not a cursor.").next("Send an event's `id`.");
        Ok(Self { after: after.ok_or_else(invalid)? })
    }
}

/// What one look at the store gave.
pub(crate) enum Batch {
    /// With no frames, the stream waits for the next commit.
    More(Vec<Frame>),
    Last(Frame),
}

impl Batch {
    /// Sends each row under its id, and moves `cursor` past them.
    pub fn of_rows(rows: &[impl Row], cursor: &mut Option<i64>) -> Result<Self> {
        *cursor = rows.last().map(Row::id).or(*cursor);
        let frames = rows.iter().map(|row| {
            Frame::default().id(row.id().to_string()).json_data(row).map_err(Error::internal)
        });
        frames.collect::<Result<_>>().map(Self::More)
    }
}

pub(crate) fn rows_after(cursor: Option<i64>) -> Paging {
    Paging { limit: Some(BATCH_ROWS), cursor, reverse: None }
}

pub(crate) fn frame(data: &impl Serialize) -> Result<Frame> {
    Frame::default().json_data(data).map_err(Error::internal)
}

/// Calls `look` again and again. `commits` must have been subscribed to before the first look.
pub(crate) fn follow(
    app: App,
    until: Until,
    commits: Vec<watch::Receiver<()>>,
    look: impl FnMut(&Reader) -> Result<Batch> + Send + 'static,
) -> Response {
    let batches = stream::unfold(Some((app, commits, look)), async |state| {
        let (app, mut commits, mut look) = state?;
        loop {
            commits.iter_mut().for_each(watch::Receiver::mark_unchanged);
            let batch;
            // After an error the client reconnects, and gets that error as a reply.
            (batch, look) = app.read(move |reader, _| Ok((look(reader)?, look))).await.ok()?;
            match batch {
                Batch::Last(frame) => return Some((vec![frame], None)),
                Batch::More(frames) if frames.is_empty() => {}
                Batch::More(frames) => return Some((frames, Some((app, commits, look)))),
            }
            select_all(commits.iter_mut().map(|it| Box::pin(it.changed()))).await.0.ok()?;
        }
    });
    // Some proxies hold the headers back until the body begins.
    let frames = stream::iter([Frame::default().comment("open")])
        .chain(batches.flat_map(stream::iter))
        .take_until(until.reached())
        .map(Ok::<_, Infallible>);
    let sse = Sse::new(frames).keep_alive(KeepAlive::new().interval(HEARTBEAT));
    ([("x-accel-buffering", "no")], sse).into_response()
}
