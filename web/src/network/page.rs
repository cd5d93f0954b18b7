//! What a browser gets outside `/api`: the console's files, which need no session.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};

use super::guard::Visit;
use crate::app::App;
use crate::routes::opening;

struct File {
    path: &'static str,
    plain: &'static [u8],
    gzip: Option<&'static [u8]>,
}

/// The build script makes both. Each of the files has the hash of its content in its name.
static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/console.rs"));
static INDEX: &str = include_str!(concat!(env!("OUT_DIR"), "/console/dist/index.html"));

/// How the console's own addresses begin. Each of them loads [`INDEX`].
const PAGES: [&str; 9] = [
    "approvals",
    "artifacts",
    "chat",
    "execution",
    "jobs",
    "releases",
    "requirements",
    "runs",
    "settings",
];

pub(super) fn serves(path: &str) -> bool {
    let first = path.split('/').nth(1).unwrap_or_default();
    path == "/" || PAGES.contains(&first) || file(path).is_some()
}

pub(super) fn routes() -> Router<App> {
    let pages = PAGES.iter().flat_map(|it| ["", "/", "/{*rest}"].map(|end| format!("/{it}{end}")));
    let router = Router::new().route("/", get(page)).route("/assets/{name}", get(asset));
    pages.fold(router, |router, path| router.route(&path, get(page)))
}

async fn page(
    State(app): State<App>,
    visit: Extension<Arc<Visit>>,
    uri: Uri,
    headers: HeaderMap,
) -> Html<String> {
    let data = opening::read(app, visit, &uri, headers).await.map(|it| {
        // With no `<` in it, no text can end the element.
        let json = it.to_string().replace('<', "\\u003c");
        format!(r#"<script type="application/json" id="opening">{json}</script>"#)
    });
    Html(INDEX.replacen("</body>", &format!("{}</body>", data.unwrap_or_default()), 1))
}

async fn asset(uri: Uri, headers: HeaderMap) -> Result<Response, StatusCode> {
    Ok(file(uri.path()).ok_or(StatusCode::NOT_FOUND)?.reply(&headers))
}

fn file(path: &str) -> Option<&'static File> {
    FILES.iter().find(|it| it.path == path)
}

impl File {
    fn reply(&self, request: &HeaderMap) -> Response {
        let kind = match self.path.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("woff2") => "font/woff2",
            _ => "application/octet-stream",
        };
        let keep = "max-age=31536000, immutable";
        let headers = [(CONTENT_TYPE, kind), (CACHE_CONTROL, keep), (VARY, "accept-encoding")];
        let accepted =
            request.get(ACCEPT_ENCODING).and_then(|it| it.to_str().ok()).unwrap_or_default();
        match self.gzip.filter(|_| accepted.split(',').any(|it| it.trim() == "gzip")) {
            Some(gzip) => (headers, [(CONTENT_ENCODING, "gzip")], gzip).into_response(),
            None => (headers, self.plain).into_response(),
        }
    }
}
