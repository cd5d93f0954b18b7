//! The folder picker, and the roots that bound it. Only the socket can change the roots.

use std::sync::Arc;

use axum::http::HeaderMap;
use axum::routing::{get, post};
use workspace_core::folders::{self, Listing};
use workspace_core::rules::settings::SettingsChange;

use super::prelude::*;
use crate::network::guard::Visit;

pub(super) fn routes() -> Routes {
    routes![list]
}

pub(super) fn local() -> Router<App> {
    Router::new()
        .route("/api/web/roots", get(roots).post(add))
        .route("/api/web/roots/remove", post(remove))
}

/// List the folders in a folder, or with no path, the allowed roots.
///
/// Only for a browser on the daemon's own machine.
#[utoipa::path(get, path = "/api/folders", params(FolderQuery), responses((status = 200, body = Listing)))]
async fn list(
    State(app): State<App>,
    visit: Option<Extension<Arc<Visit>>>,
    headers: HeaderMap,
    Query(FolderQuery { path }): Query<FolderQuery>,
) -> Reply<Listing> {
    if visit.is_some_and(|it| !it.is_from_this_machine(&headers)) {
        let error = Error::new(
            Code::Forbidden,
            "Folders are listed only for a browser on the daemon's machine.",
        );
        return Err(error.next("Type the repo's path or URL.").into());
    }
    let settings = app.settings();
    let listing =
        tokio::task::spawn_blocking(move || folders::list(&settings.roots, path.as_deref()));
    Ok(Json(listing.await??))
}

async fn roots(State(app): State<App>) -> Json<List<Root>> {
    Json(app.settings().roots.iter().map(|path| Root { path: path.clone() }).collect())
}

async fn add(State(app): State<App>, By(by): By, Json(root): Json<Root>) -> Reply<List<Root>> {
    let path = tokio::task::spawn_blocking(move || folders::root(&root.path)).await??;
    app.engine.configure(SettingsChange::AddRoot(path), by).await?;
    Ok(roots(State(app)).await)
}

async fn remove(State(app): State<App>, By(by): By, Json(root): Json<Root>) -> Reply<List<Root>> {
    // A root that no longer exists is named as it was listed.
    let path = tokio::task::spawn_blocking(move || folders::root(&root.path).unwrap_or(root.path));
    app.engine.configure(SettingsChange::RemoveRoot(path.await?), by).await?;
    Ok(roots(State(app)).await)
}
