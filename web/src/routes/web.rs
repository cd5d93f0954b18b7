//! Switching the listener and issuing codes. Only the socket has these routes, so a paired device
//! can neither pair another nor widen who can connect.

use axum::routing::{get, post};

use super::prelude::*;

pub(super) fn local() -> Router<App> {
    Router::new()
        .route("/api/web", get(status))
        .route("/api/web/start", post(start))
        .route("/api/web/restart", post(restart))
        .route("/api/web/stop", post(stop))
        .route("/api/web/pair", post(pair))
}

async fn status(State(app): State<App>) -> Json<WebStatus> {
    Json(app.web.lock().await.status(&app))
}

async fn start(State(app): State<App>, By(by): By, Json(it): Json<StartWeb>) -> Reply<Invitation> {
    to_the_end(async move { app.web.lock().await.start(&app, it, by).await }).await
}

async fn restart(State(app): State<App>, By(by): By) -> Reply<Invitation> {
    to_the_end(async move { app.web.lock().await.restart(&app, by).await }).await
}

async fn stop(State(app): State<App>, By(by): By) -> Reply<WebStatus> {
    to_the_end(async move { app.web.lock().await.stop(&app, by).await }).await
}

async fn pair(State(app): State<App>) -> Reply<Invitation> {
    Ok(Json(app.web.lock().await.invite(&app, false)?))
}

/// A caller that goes away must not leave the listener half switched.
async fn to_the_end<T: Send + 'static>(
    switch: impl Future<Output = Result<T>> + Send + 'static,
) -> Reply<T> {
    Ok(Json(tokio::spawn(switch).await??))
}
