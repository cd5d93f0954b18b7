//! Pairing, and the devices that are paired.

use std::sync::Arc;

use axum::http::HeaderMap;
use axum::http::header::SET_COOKIE;
use axum::response::IntoResponse;
use workspace_core::store::{Paging, Revocation};

use super::prelude::*;
use crate::network::guard::Visit;
use crate::network::sessions::{self, Proof};

pub(super) fn routes() -> Routes {
    routes![pair, welcome, own, list, revoke_all, revoke]
}

/// Trade a pairing code for a session, which the reply sets as a cookie.
#[utoipa::path(post, path = "/api/pair", security(()), responses((status = 200, body = Paired)))]
async fn pair(
    State(app): State<App>,
    visit: Option<Extension<Arc<Visit>>>,
    headers: HeaderMap,
    Json(pair): Json<Pair>,
) -> Result<impl IntoResponse, Failure> {
    let Extension(visit) = visit.ok_or_else(on_the_socket)?;
    let (cookie, paired) = sessions::pair(&app, &visit, &headers, pair).await?;
    Ok(([(SET_COOKIE, cookie)], Json(paired)))
}

/// Say whether this device is paired. This needs no session.
#[utoipa::path(get, path = "/api/welcome", security(()), responses((status = 200, body = Welcome)))]
pub(super) async fn welcome(
    State(app): State<App>,
    visit: Option<Extension<Arc<Visit>>>,
    headers: HeaderMap,
) -> Reply<Welcome> {
    let Extension(visit) = visit.ok_or_else(on_the_socket)?;
    let paired = app.sessions.find(&headers, &visit.site).ok().map(Paired::from);
    let cursor = match paired {
        Some(_) => Some(app.read(|it, _| it.last_event()).await?),
        None => None,
    };
    Ok(Json(Welcome { insecure: visit.site.insecure, paired, cursor }))
}

/// Show this device's session and its CSRF token.
#[utoipa::path(get, path = "/api/session", responses((status = 200, body = Paired)))]
async fn own(proof: Option<Extension<Proof>>) -> Reply<Paired> {
    Ok(Json(proof.ok_or_else(on_the_socket)?.0.into()))
}

/// List the paired devices, oldest first.
#[utoipa::path(
    get, path = "/api/sessions", params(Paging),
    responses((status = 200, body = List<SessionView>))
)]
async fn list(State(app): State<App>, Query(paging): Query<Paging>) -> Reply<List<SessionView>> {
    app.list(move |it| it.live_sessions(paging)).await
}

/// End every session, and its open streams.
#[utoipa::path(delete, path = "/api/sessions", responses((status = 200, body = Revoked)))]
async fn revoke_all(State(app): State<App>, By(by): By) -> Reply<Revoked> {
    Ok(Json(Revoked { revoked: sessions::revoke(&app, Revocation::All, by).await? }))
}

/// End one session, and its open streams.
#[utoipa::path(delete, path = "/api/sessions/{id}", responses((status = 200, body = Revoked)))]
async fn revoke(State(app): State<App>, Path(id): Path<String>, By(by): By) -> Reply<Revoked> {
    Ok(Json(Revoked { revoked: sessions::revoke(&app, Revocation::One(id), by).await? }))
}

fn on_the_socket() -> Error {
    Error::new(Code::WrongState, "The daemon's socket has no sessions, and needs none.")
        .next("Send this to a URL from `workspace web status`.")
}
