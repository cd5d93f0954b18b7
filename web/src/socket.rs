//! The API on the daemon's Unix socket. Only the home's owner can reach it, so it needs no session.

use axum::extract::{Request, State};
use axum::http::Extensions;
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::Response;
use axum::serve::Listener;
use axum::{Extension, Router};
use rustix::process::{Pid, test_kill_process};
use tokio::net::UnixListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use workspace_actors::Engine;
use workspace_core::model::Caller;
use workspace_core::process::os;
use workspace_core::{Code, Error, Result};

use crate::app::{App, Build};
use crate::connection::Connection;
use crate::failure::{Failure, write_errors};
use crate::until::Until;
use crate::{intake, notify, routes};

/// The process at the other end, where the system says which it is.
#[derive(Clone, Copy)]
struct Peer(Option<Pid>);

/// Serves until `shutdown` is cancelled, by the caller or by `POST /api/daemon/stop`.
/// Open streams end then too, and the engine is left running. A web listener that was on when the
/// last daemon ended comes back first.
pub async fn serve(
    engine: Engine,
    mut listener: UnixListener,
    build: Build,
    shutdown: CancellationToken,
) -> Result<()> {
    let app = App::new(engine, build, shutdown.clone()).await?;
    app.web.lock().await.restore(&app).await?;
    let router = router(&app);
    let connections = TaskTracker::new();
    connections.spawn(notify::deliver(app.clone()));
    // This `accept` waits out a passing failure, such as too many open files.
    while let Some((stream, _)) =
        shutdown.run_until_cancelled(Listener::accept(&mut listener)).await
    {
        let mut facts = Extensions::new();
        let pid = stream.peer_cred().ok().and_then(|it| it.pid());
        facts.insert(Peer(pid.and_then(Pid::from_raw)));
        facts.insert(Caller { who: "cli".into(), device: None, address: None });
        facts.insert(Until { stop: shutdown.clone(), session: None });
        let connection = Connection { router: router.clone(), facts, stop: shutdown.clone() };
        connections.spawn(connection.serve_http1(stream, None));
    }
    drop(listener);
    connections.close();
    connections.wait().await;
    app.web.lock().await.close().await;
    Ok(())
}

fn router(app: &App) -> Router {
    let routes = crate::router::serve(routes::all()).merge(routes::local()).with_state(app.clone());
    // Wrapped as a whole, the layers are built once and not once for each route.
    Router::new()
        .fallback_service(routes)
        .layer(from_fn(intake::take_write))
        .layer(from_fn_with_state(app.clone(), refuse_own_processes))
        .layer(from_fn_with_state(app.clone(), write_errors))
}

/// An agent, or code that it wrote, must not answer its own approvals.
async fn refuse_own_processes(
    State(app): State<App>,
    Extension(Peer(pid)): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let is_open = request.method().is_safe() || routes::lookups::is_open(request.uri().path());
    if let Some(pid) = pid.filter(|_| !is_open) {
        // A process that sent its request and left has no ancestry to clear it.
        let ours = move || {
            os::is_ours(pid.as_raw_pid(), app.engine.machine().home.root())
                || os::is_launched(pid.as_raw_pid())
                || test_kill_process(pid) == Err(rustix::io::Errno::SRCH)
        };
        if tokio::task::spawn_blocking(ours).await? {
            let message = "A process that workspace started cannot change anything through it.";
            let error = Error::new(Code::Forbidden, message);
            return Err(error.next("A person must do this, from their own terminal.").into());
        }
    }
    Ok(next.run(request).await)
}
