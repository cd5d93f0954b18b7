//! What the console's first screen reads, sent along with its page to save two round trips.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Uri};
use serde_json::{Value, json};
use workspace_core::store::Paging;

use super::{board, dashboard, sessions};
use crate::app::App;
use crate::network::guard::Visit;

/// Each answer has its route and parameters, as `main.tsx` puts it in the console's cache.
///
/// `None` without a session, or if a read fails: the page then asks by itself. A link from another
/// site brings no cookie, so a device that seems unpaired here may yet be paired.
pub(crate) async fn read(
    app: App,
    visit: Extension<Arc<Visit>>,
    uri: &Uri,
    headers: HeaderMap,
) -> Option<Value> {
    let app = State(app);
    // Its cursor is read first, so the event stream misses nothing that the answers lack.
    let welcome = sessions::welcome(app.clone(), Some(visit), headers).await.ok()?.0;
    welcome.paired.as_ref()?;
    let mut answers =
        vec![json!(["/api/dashboard", {}, dashboard::show(app.clone()).await.ok()?.0])];
    if uri.path_and_query()? == "/requirements" {
        let paging = Paging { limit: Some(12), ..Paging::default() };
        let board = board::show(app, Query::default(), Query(paging)).await.ok()?.0;
        answers.push(json!(["/api/board", { "limit": paging.limit }, board]));
    }
    Some(json!({ "welcome": welcome, "answers": answers }))
}
