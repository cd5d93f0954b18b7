//! GitHub's API for pull requests, on loopback. `gh` reaches it as its HTTP proxy.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

pub const TOKEN: &str = "dummy-token-for-the-forge";

#[derive(Clone, Default)]
pub struct Forge(Arc<Mutex<Vec<Value>>>);

impl Forge {
    /// Gives its address.
    pub async fn start(&self) -> String {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new()
            .route("/repos/shop/{repo}", get(async || Json(json!({}))))
            .route("/repos/shop/{repo}/pulls", get(list).post(open))
            .route("/repos/shop/{repo}/pulls/{number}", get(show).patch(update))
            .layer(from_fn(authorize))
            .with_state(self.clone());
        tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
        url
    }

    /// All of them, oldest first. A request's number is its place here, from 1.
    pub fn requests(&self) -> MutexGuard<'_, Vec<Value>> {
        self.0.lock().unwrap()
    }
}

async fn authorize(request: Request, next: Next) -> Response {
    if request
        .headers()
        .get("authorization")
        .is_some_and(|it| it.as_bytes().ends_with(TOKEN.as_bytes()))
    {
        return next.run(request).await;
    }
    (StatusCode::UNAUTHORIZED, Json(json!({"message": "Bad credentials"}))).into_response()
}

async fn list(
    State(forge): State<Forge>,
    Path(repo): Path<String>,
    Query(query): Query<HashMap<String, String>>,
) -> Json<Value> {
    let fits = |it: &&Value| {
        it["repo"] == repo
            && it["head"]["label"] == query["head"]
            && it["base"]["ref"] == query["base"]
            && (query["state"] == "all" || it["state"] == query["state"])
    };
    Json(forge.requests().iter().rev().filter(fits).cloned().collect())
}

/// Unlike GitHub it takes a duplicate, so that a test would see one.
async fn open(
    State(forge): State<Forge>,
    Path(repo): Path<String>,
    Json(new): Json<Value>,
) -> Json<Value> {
    let mut requests = forge.requests();
    let number = requests.len() + 1;
    requests.push(json!({
        "repo": repo, "number": number, "state": "open", "title": new["title"], "body": new["body"],
        "html_url": format!("http://github.localhost/shop/{repo}/pull/{number}"),
        "head": {"label": format!("shop:{}", new["head"].as_str().unwrap()), "ref": new["head"]},
        "base": {"ref": new["base"]}, "merged_at": null, "merge_commit_sha": null,
    }));
    Json(requests[number - 1].clone())
}

async fn show(State(forge): State<Forge>, Path((_, number)): Path<(String, usize)>) -> Json<Value> {
    Json(forge.requests()[number - 1].clone())
}

async fn update(
    State(forge): State<Forge>,
    Path((_, number)): Path<(String, usize)>,
    Json(change): Json<Value>,
) -> Json<Value> {
    let request = &mut forge.requests()[number - 1];
    request["body"] = change["body"].clone();
    Json(request.clone())
}
