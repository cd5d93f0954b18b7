//! Serves one connection, whatever carries it.

use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use axum::http::{Extensions, Request};
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use workspace_core::limits::KIB;

use crate::dto::ErrorReply;
use crate::intake::{SILENCE, too_slow};

/// How long the replies in flight get once a listener stops.
const GRACE: Duration = Duration::from_secs(2);
/// After this an HTTP/2 connection takes no new request, so that an idle one does not stay.
const HTTP2_AGE: Duration = Duration::from_mins(5);
const HEAD_BYTES: usize = 64 * KIB;

pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for T {}

pub(crate) struct Connection {
    pub router: Router,
    /// Every request gets these as extensions.
    pub facts: Extensions,
    pub stop: CancellationToken,
}

impl Connection {
    /// `patience` is how long the head of each request may take.
    pub async fn serve_http1(self, stream: impl Stream, patience: Option<Duration>) {
        let mut connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_buf_size(HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), self.service(CancellationToken::new()));
        match self.stop.run_until_cancelled(&mut connection).await {
            None => {
                std::pin::Pin::new(&mut connection).graceful_shutdown();
                let _ = timeout(GRACE, connection).await;
            }
            Some(Err(cause)) if cause.is_timeout() => {
                let parts = connection.into_parts();
                // With nothing read it was only idle, and is owed no reply.
                if !parts.read_buf.is_empty() {
                    let _ = timeout(GRACE, refuse_as_slow(parts.io.into_inner())).await;
                }
            }
            Some(_) => {}
        }
    }

    pub async fn serve_http2(self, stream: impl Stream) {
        let used = CancellationToken::new();
        let connection = http2::Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .keep_alive_interval(Duration::from_mins(1))
            .max_header_list_size(HEAD_BYTES as u32)
            .serve_connection(TokioIo::new(stream), self.service(used.clone()));
        let mut connection = std::pin::pin!(connection);
        tokio::select! {
            _ = &mut connection => return,
            Some(()) = used.run_until_cancelled(sleep(SILENCE)) => return,
            _ = timeout(HTTP2_AGE, self.stop.cancelled()) => connection.as_mut().graceful_shutdown(),
        }
        if self.stop.run_until_cancelled(&mut connection).await.is_none() {
            let _ = timeout(GRACE, connection).await;
        }
    }

    /// Cancels `used` at the first request.
    fn service(
        &self,
        used: CancellationToken,
    ) -> impl Service<Request<Incoming>, Response = Response, Error = Infallible, Future: Send>
    + Unpin
    + use<> {
        let (router, facts) = (TowerToHyperService::new(self.router.clone()), self.facts.clone());
        service_fn(move |mut request: Request<Incoming>| {
            used.cancel();
            request.extensions_mut().extend(facts.clone());
            router.call(request)
        })
    }
}

/// There is no request to route, so the reply is written by hand.
async fn refuse_as_slow(mut stream: impl Stream) -> std::io::Result<()> {
    let slow = too_slow();
    let body = serde_json::to_string(&ErrorReply { error: slow.error, current: None })?;
    let reply = format!(
        "HTTP/1.1 {}\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\
         connection: close\r\n\r\n{body}",
        slow.status,
        body.len()
    );
    stream.write_all(reply.as_bytes()).await?;
    stream.shutdown().await
}
