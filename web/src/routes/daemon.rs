//! The daemon itself.

use axum::routing::post;
use utoipa::openapi::OpenApi;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![health, openapi, show]
}

pub(super) fn local() -> Router<App> {
    Router::new().route("/api/daemon/stop", post(stop))
}

/// Check that it answers. This needs no session.
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, body = Healthz)))]
async fn health() -> Json<Healthz> {
    Json(Healthz { ok: true })
}

/// Get this document.
#[utoipa::path(get, path = "/api/openapi.json", responses((status = 200, body = Object)))]
async fn openapi() -> Json<OpenApi> {
    Json(crate::openapi::document())
}

/// Show the daemon's process and version.
#[utoipa::path(get, path = "/api/daemon", responses((status = 200, body = DaemonInfo)))]
async fn show(State(app): State<App>) -> Reply<DaemonInfo> {
    let home = &app.engine.machine().home;
    Ok(Json(DaemonInfo {
        running: !app.shutdown.is_cancelled(),
        pid: std::process::id(),
        version: app.build.version.clone(),
        build: app.build.id.clone(),
        busy: app.read(|it, _| it.is_busy()).await?,
        dispatch: app.engine.dispatches(),
        home: home.root().display().to_string(),
        log: home.daemon_log().display().to_string(),
        started_at: app.started_at,
    }))
}

async fn stop(State(app): State<App>, Json(stop): Json<StopDaemon>) -> Reply<DaemonInfo> {
    let Json(info) = show(State(app.clone())).await?;
    if stop.if_idle && info.busy {
        let error = Error::new(Code::InUse, format!("The daemon (pid {}) is at work.", info.pid));
        let next = "Wait for it, or run `workspace daemon restart`: interrupted work resumes.";
        return Err(error.next(next).into());
    }
    app.shutdown.cancel();
    Ok(Json(DaemonInfo { running: false, ..info }))
}
