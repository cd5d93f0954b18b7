//! Takes in a write: its body, within the limits, and the headers that make its [`Origin`].

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{DefaultBodyLimit, FromRequestParts, Request};
use axum::http::header::{CONTENT_TYPE, IF_MATCH};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;
use sha2::{Digest, Sha256};
use workspace_core::limits::{KIB, MIB, request_bytes};
use workspace_core::model::Caller;
use workspace_core::rules::{Idempotency, Origin};
use workspace_core::{Code, Error, Result};

use crate::failure::Failure;
use crate::network::sessions::{Proof, unpaired};

pub(crate) const IDEMPOTENCY_KEY: &str = "Idempotency-Key";
pub(crate) const KEY_BYTES: usize = 200;

/// The longest that a client may leave a request unfinished without sending anything.
pub(crate) const SILENCE: Duration = Duration::from_secs(10);
/// The longest that a whole body may take, however it trickles.
const UPLOAD: Duration = Duration::from_secs(30);

/// Who sends a write, and on what conditions.
#[derive(Clone)]
pub(crate) struct By(pub Origin);

impl<S: Sync> FromRequestParts<S> for By {
    type Rejection = Failure;
    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        Ok(parts.extensions.remove().ok_or_else(|| Error::internal("The write has no origin."))?)
    }
}

/// Runs inside the guard that has named the [`Caller`].
pub(crate) async fn take_write(request: Request, next: Next) -> Result<Response, Failure> {
    if request.method().is_safe() {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    // Only pairing comes with no caller, and a stranger is not to make us hold megabytes.
    let limit = if parts.extensions.get::<Caller>().is_some() {
        request_bytes(parts.uri.path())
    } else {
        4 * KIB
    };
    let sent =
        tokio::time::timeout(UPLOAD, receive(body, limit)).await.map_err(|_| too_slow())??;
    // The session may have been revoked while the body was on its way.
    if parts.extensions.get::<Proof>().is_some_and(|it| it.lease.is_over()) {
        return Err(unpaired().into());
    }
    let body = json_object(&parts.headers, sent)?;
    let origin = Origin {
        by: parts.extensions.get::<Caller>().cloned(),
        revision: revision(&parts.headers)?,
        idempotency: idempotency(&parts, &body)?,
    };
    parts.extensions.insert(By(origin));
    parts.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let mut request = Request::from_parts(parts, body.into());
    DefaultBodyLimit::disable().apply(&mut request);
    Ok(next.run(request).await)
}

async fn receive(body: Body, limit: usize) -> Result<Bytes, Failure> {
    let too_large = || {
        let (number, unit) = if limit < MIB { (limit / KIB, "KiB") } else { (limit / MIB, "MiB") };
        Error::new(Code::TooLarge, format!("The request's body is over {number} {unit}."))
            .next("Shorten it, or point to a file in the repo.")
    };
    let mut bytes = Vec::new();
    let announced_too_large = body.size_hint().lower() > limit as u64;
    let mut chunks = body.into_data_stream();
    if announced_too_large {
        tokio::spawn(discard(chunks));
        return Err(too_large().into());
    }
    while let Some(chunk) =
        tokio::time::timeout(SILENCE, chunks.next()).await.map_err(|_| too_slow())?
    {
        let chunk =
            chunk.map_err(|cause| Error::invalid(format!("The body broke off: {cause}")))?;
        if bytes.len() + chunk.len() > limit {
            tokio::spawn(discard(chunks));
            return Err(too_large().into());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

/// Closing on a client that is still sending would reset the connection before it reads the error.
async fn discard(mut chunks: axum::body::BodyDataStream) {
    let all = async { while let Some(Ok(_)) = chunks.next().await {} };
    let _ = tokio::time::timeout(SILENCE, all).await;
}

pub(crate) fn too_slow() -> Failure {
    let error = Error::new(Code::Timeout, "The request did not arrive in time.");
    Failure { status: StatusCode::REQUEST_TIMEOUT, error: error.next("Send it again.") }
}

/// No body reads as `{}`. Serde would also fill a struct from an array, by position.
fn json_object(headers: &HeaderMap, body: Bytes) -> Result<Bytes, Failure> {
    let kind = headers.get(CONTENT_TYPE).map(|it| it.to_str().unwrap_or_default());
    let is_json = |kind: &str| {
        kind.split(';').next().is_some_and(|it| it.trim().eq_ignore_ascii_case("application/json"))
    };
    if !kind.map_or(body.is_empty(), is_json) {
        let error = Error::invalid("A write takes JSON only.");
        let error = error.next("Send `Content-Type: application/json`.");
        return Err(Failure { status: StatusCode::UNSUPPORTED_MEDIA_TYPE, error });
    }
    let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body).trim_ascii();
    match text.first() {
        None => Ok(Bytes::from_static(b"{}")),
        Some(b'{') => Ok(body.slice_ref(text)),
        Some(_) => Err(Error::invalid("The body is not a JSON object.")
            .next("Send an object, such as {}.")
            .into()),
    }
}

/// Takes the revision bare, or quoted as an entity tag.
fn revision(headers: &HeaderMap) -> Result<Option<u64>> {
    let Some(value) = headers.get(IF_MATCH).filter(|it| *it != "*") else { return Ok(None) };
    let revision = value.to_str().ok().and_then(|it| it.trim_matches('"').parse().ok());
    revision.map(Some).ok_or_else(|| {
        Error::invalid("If-Match is not a revision.")
            .next("Send the `revision` that you last read.")
    })
}

fn idempotency(parts: &Parts, body: &[u8]) -> Result<Option<Idempotency>> {
    let Some(key) = parts.headers.get(IDEMPOTENCY_KEY) else { return Ok(None) };
    let key = key.to_str().ok().filter(|it| (1..=KEY_BYTES).contains(&it.len()));
    let key = key.ok_or_else(|| {
        Error::invalid(format!("An {IDEMPOTENCY_KEY} has 1 to {KEY_BYTES} ASCII characters."))
            .next("Send a new UUID with each new request.")
    })?;
    let route = format!("{} {}\n", parts.method, parts.uri.path());
    let fingerprint = hex::encode(Sha256::new().chain_update(route).chain_update(body).finalize());
    Ok(Some(Idempotency { key: key.into(), fingerprint }))
}
