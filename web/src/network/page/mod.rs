//! What a browser gets outside `/api`: a page that pairs it. It needs no session, and holds no data.

use std::sync::Arc;

use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;
use axum::{Extension, Router};

use super::guard::Visit;
use crate::app::App;

/// Path, type and content.
const FILES: [(&str, &str, &str); 3] = [
    ("/pair.js", "text/javascript; charset=utf-8", include_str!("pair.js")),
    ("/pair.css", "text/css; charset=utf-8", include_str!("pair.css")),
    ("/icon.svg", "image/svg+xml", include_str!("icon.svg")),
];

pub(super) fn serves(path: &str) -> bool {
    path == "/" || FILES.iter().any(|(it, ..)| *it == path)
}

pub(super) fn routes() -> Router<App> {
    FILES.into_iter().fold(Router::new().route("/", get(index)), |router, (path, kind, content)| {
        router.route(path, get(([(CONTENT_TYPE, kind)], content)))
    })
}

async fn index(Extension(visit): Extension<Arc<Visit>>) -> Html<String> {
    let warning = if visit.site.insecure { include_str!("warning.html") } else { "" };
    Html(include_str!("index.html").replace("<!-- warning -->", warning))
}
