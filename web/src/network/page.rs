//! What a browser gets outside `/api`: the console's files. They need no session, and hold no data.

use axum::Router;
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use crate::app::App;

struct File {
    path: &'static str,
    plain: &'static [u8],
    gzip: Option<&'static [u8]>,
}

/// Written by the build script.
static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/console.rs"));

const INDEX: &str = "/index.html";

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
    path == "/" || PAGES.contains(&first) || FILES.iter().any(|it| it.path == path)
}

pub(super) fn routes() -> Router<App> {
    FILES.iter().fold(Router::new(), |router, file| {
        let mut paths = vec![file.path.to_owned()];
        if file.path == INDEX {
            paths.push("/".into());
            paths.extend(
                PAGES.iter().flat_map(|it| ["", "/", "/{*rest}"].map(|end| format!("/{it}{end}"))),
            );
        }
        let reply = get(move |headers: HeaderMap| async move { file.reply(&headers) });
        paths.iter().fold(router, |router, path| router.route(path, reply.clone()))
    })
}

impl File {
    fn reply(&self, request: &HeaderMap) -> Response {
        let kind = match self.path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("woff2") => "font/woff2",
            _ => "application/octet-stream",
        };
        // Every other file has the hash of its content in its name.
        let keep = if self.path == INDEX { "no-store" } else { "max-age=31536000, immutable" };
        let headers = [(CONTENT_TYPE, kind), (CACHE_CONTROL, keep), (VARY, "accept-encoding")];
        let accepted =
            request.get(ACCEPT_ENCODING).and_then(|it| it.to_str().ok()).unwrap_or_default();
        match self.gzip.filter(|_| accepted.split(',').any(|it| it.trim() == "gzip")) {
            Some(gzip) => (headers, [(CONTENT_ENCODING, "gzip")], gzip).into_response(),
            None => (headers, self.plain).into_response(),
        }
    }
}
