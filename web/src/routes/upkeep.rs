//! Looking after the home. A restore needs the daemon stopped, so it has no route.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use workspace_core::limits::MIB;
use workspace_core::process::Spec;
use workspace_core::upkeep::backup::{self, Backup};
use workspace_core::upkeep::doctor::{self, Check, Checkup};
use workspace_core::upkeep::gc::Sweep;

use super::prelude::*;
use crate::network::guard::Visit;

pub(super) fn routes() -> Routes {
    routes![back_up, collect, examine, mcp_health]
}

/// Write a backup of the database, the attachments and the branches.
#[utoipa::path(post, path = "/api/backups", request_body = NewBackup, responses((status = 201, body = Backup)))]
async fn back_up(
    State(app): State<App>,
    visit: Option<Extension<Arc<Visit>>>,
    Json(NewBackup { path }): Json<NewBackup>,
) -> Created<Backup> {
    if visit.is_some() && path.is_some() {
        let error = Error::new(Code::Forbidden, "A paired device cannot choose a backup's path.");
        return Err(error.next("Leave the path out, or run it on the daemon's machine.").into());
    }
    created(backup::backup(app.engine.machine(), path.map(Into::into)).await?)
}

/// Remove expired records, and the worktrees that nothing needs.
#[utoipa::path(post, path = "/api/gc", request_body = Collect, responses((status = 200, body = Sweep)))]
async fn collect(State(app): State<App>, Json(Collect { dry_run }): Json<Collect>) -> Reply<Sweep> {
    Ok(Json(app.engine.collect(dry_run).await?))
}

/// Check the database, git, the identity, the agents, the sandbox, the disk and the port.
#[utoipa::path(post, path = "/api/doctor", responses((status = 200, body = Checkup)))]
async fn examine(State(app): State<App>) -> Json<Checkup> {
    let mut checks = doctor::examine(app.engine.machine(), app.engine.store()).await;
    checks.push(port(app.web.lock().await.status(&app)));
    for check in &mut checks {
        check.message = app.redactor().redact(&check.message).into();
    }
    Json(checks.into())
}

/// Run `workspace mcp health`: start the MCP server, list its tools and call one.
#[utoipa::path(post, path = "/api/mcp/health", responses((status = 200, body = McpHealth)))]
async fn mcp_health(State(app): State<App>) -> Reply<McpHealth> {
    let machine = app.engine.machine();
    let (binary, home) = (machine.launcher.binary(), machine.home.root());
    let start = [binary.into(), "--home".into(), home.into()].into_iter();
    let spec = Spec {
        words: start.chain(["--json", "mcp", "health"].map(Into::into)).collect(),
        folder: home.into(),
        environment: (*machine.environment).clone(),
        exclusive: None,
    };
    let output = machine.launcher.run(&spec, b"", Duration::from_secs(90), MIB).await?;
    if let Ok(ErrorReply { error, .. }) = serde_json::from_slice(&output.stdout) {
        // Only a newer build tries a write there, which is to replace this daemon.
        let replaced = Error::new(Code::Unavailable, "The daemon is older than its program.");
        let replaced = replaced.next("workspace daemon restart");
        return Err(if error.code == Code::Forbidden { replaced } else { error }.into());
    }
    let health = serde_json::from_slice(&output.stdout).map_err(|_| {
        let said = String::from_utf8_lossy(&output.stderr);
        Error::new(Code::Unavailable, format!("The MCP check gave no result. {}", said.trim()))
            .next("workspace mcp health")
    });
    Ok(Json(health?))
}

fn port(status: WebStatus) -> Check {
    if let Some(problem) = status.problem {
        return Check::new("port", Err(problem));
    }
    if let Some(url) = status.url {
        return Check::new("port", Ok(format!("The console is at {url}")));
    }
    let port = status.options.unwrap_or_default().port;
    match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
        Ok(_) => Check::new("port", Ok(format!("The console is off, and port {port} is free."))),
        Err(cause) => Check::warning(
            "port",
            Error::io(format!("listen on port {port}"), cause).next("workspace web start --port 0"),
        ),
    }
}
