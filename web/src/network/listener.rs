//! Accepts TCP connections, and hands each to the guarded router.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::http::Extensions;
use axum::middleware::{from_fn, from_fn_with_state};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::guard::{self, Visit};
use super::page;
use super::site::Site;
use crate::app::App;
use crate::connection::Connection;
use crate::failure::write_errors;
use crate::intake::{self, SILENCE};
use crate::routes;
use crate::until::Until;

/// More would take the file descriptors that agents and git need. The rest wait in the backlog.
const CONNECTIONS: usize = if cfg!(target_os = "macos") { 128 } else { 512 };

pub(super) struct Listener {
    pub site: Arc<Site>,
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Listener {
    pub fn spawn(app: &App, mut socket: TcpListener, site: Site) -> Self {
        let (site, stop, tasks) = (Arc::new(site), app.shutdown.child_token(), TaskTracker::new());
        let listener = Self { site: site.clone(), stop: stop.clone(), tasks: tasks.clone() };
        let (router, places) = (router(app), Arc::new(Semaphore::new(CONNECTIONS)));
        let accept = async move {
            while let Ok(place) = places.clone().acquire_owned().await {
                let (stream, peer) = axum::serve::Listener::accept(&mut socket).await;
                let served = serve(stream, peer, site.clone(), router.clone(), stop.clone());
                tasks.spawn(async move { (served.await, place) });
            }
        };
        listener.tasks.spawn(listener.stop.clone().run_until_cancelled_owned(accept));
        listener
    }

    /// Returns once the port is free and every connection has ended.
    pub async fn close(self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

fn router(app: &App) -> Router {
    let routes = crate::router::serve(routes::all()).merge(page::routes()).with_state(app.clone());
    Router::new()
        .fallback_service(routes)
        .layer(from_fn(intake::take_write))
        .layer(from_fn_with_state(app.clone(), guard::admit))
        .layer(from_fn_with_state(app.clone(), write_errors))
        .layer(from_fn(guard::harden))
}

/// `None` for a connection that broke before it began.
async fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    site: Arc<Site>,
    router: Router,
    stop: CancellationToken,
) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let origins = site.origins(stream.local_addr().ok()?.ip());
    let mut facts = Extensions::new();
    facts.insert(Arc::new(Visit { site: site.clone(), origins, peer: peer.ip().to_canonical() }));
    facts.insert(Until { stop: stop.clone(), session: None });
    let connection = Connection { router, facts, stop: stop.clone() };
    let Some(tls) = &site.tls else {
        connection.serve_http1(stream, Some(SILENCE)).await;
        return Some(());
    };
    let handshake = timeout(SILENCE, tls.acceptor.accept(stream));
    let stream = stop.run_until_cancelled(handshake).await?.ok()?.ok()?;
    match stream.get_ref().1.alpn_protocol() {
        Some(b"h2") => connection.serve_http2(stream).await,
        _ => connection.serve_http1(stream, Some(SILENCE)).await,
    }
    Some(())
}
