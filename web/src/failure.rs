//! Gives every error the one shape, and a status that fits its code.

use axum::Json;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use workspace_core::limits::{KIB, REQUEST_BYTES, excerpt};
use workspace_core::{Code, Error};

use crate::app::App;
use crate::dto::{Current, ErrorReply};
use crate::network::pairing::PENALTY;
use crate::routes::{releases, requirements};

pub(crate) type Reply<T> = Result<Json<T>, Failure>;
pub(crate) type Created<T> = Result<(StatusCode, Json<T>), Failure>;

pub(crate) fn created<T>(view: T) -> Created<T> {
    Ok((StatusCode::CREATED, Json(view)))
}

pub(crate) struct Failure {
    pub status: StatusCode,
    pub error: Error,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use Code::*;
        let status = match error.code {
            Invalid => StatusCode::BAD_REQUEST,
            Unauthorized => StatusCode::UNAUTHORIZED,
            Forbidden => StatusCode::FORBIDDEN,
            NotFound => StatusCode::NOT_FOUND,
            Duplicate | WrongState | InUse | AlreadyAnswered | Dirty | Conflict => {
                StatusCode::CONFLICT
            }
            StaleRevision => StatusCode::PRECONDITION_FAILED,
            TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Io | Database | Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            DiskFull => StatusCode::INSUFFICIENT_STORAGE,
            Timeout => StatusCode::GATEWAY_TIMEOUT,
            // The request was sound, but a repo or an agent that it needs is not.
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self { status, error }
    }
}

impl From<tokio::task::JoinError> for Failure {
    fn from(cause: tokio::task::JoinError) -> Self {
        Error::from(cause).into()
    }
}

/// Has no body yet: [`write_errors`] gives it one.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self.error)).into_response()
    }
}

/// The outermost layer, so that it also covers what the router and the extractors refuse.
pub(crate) async fn write_errors(State(app): State<App>, request: Request, next: Next) -> Response {
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let response = next.run(request).await;
    if !response.status().is_client_error() && !response.status().is_server_error() {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let mut error = match parts.extensions.remove::<Error>() {
        Some(error) => error,
        None => {
            let text = to_bytes(body, 2 * REQUEST_BYTES).await.unwrap_or_default();
            let route = excerpt(&format!("{method} {}", uri.path()), 200);
            rejection(&mut parts.status, &route, &String::from_utf8_lossy(&text))
        }
    };
    error.message = app.redactor().redact(&error.message).into();
    if parts.status.is_server_error() {
        tracing::error!(%method, path = uri.path(), %error, "a request failed");
    }
    if error.code == Code::RateLimited {
        parts.headers.insert(RETRY_AFTER, PENALTY.as_secs().into());
    }
    parts.headers.remove(CONTENT_TYPE);
    parts.headers.remove(CONTENT_LENGTH);
    (parts, Json(ErrorReply { current: current(&app, &error).await, error })).into_response()
}

fn rejection(status: &mut StatusCode, route: &str, text: &str) -> Error {
    let error = match *status {
        StatusCode::NOT_FOUND => Error::new(Code::NotFound, format!("There is no route {route}.")),
        StatusCode::METHOD_NOT_ALLOWED => Error::invalid(format!("{route} is not allowed.")),
        status if status.is_server_error() => return Error::internal(text),
        _ => {
            *status = StatusCode::BAD_REQUEST;
            Error::invalid(excerpt(text, KIB))
        }
    };
    error.next("The API is described at /api/openapi.json.")
}

async fn current(app: &App, error: &Error) -> Option<Box<Current>> {
    let entity = error.entity.as_ref().filter(|_| error.code == Code::StaleRevision)?;
    let (noun, key) = entity.split_once(':')?;
    let key = key.parse().ok()?;
    Some(Box::new(match noun {
        "release" => Current::Release(releases::detail(app, key).await.ok()?.into()),
        "requirement" => Current::Requirement(requirements::detail(app, key).await.ok()?.into()),
        _ => return None,
    }))
}
