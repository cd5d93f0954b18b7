//! Paired devices. The store is the truth; this copy lets a revocation reach an open stream.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use axum::http::HeaderMap;
use axum::http::header::COOKIE;
use cookie::{Cookie, SameSite};
use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;
use workspace_core::home::Home;
use workspace_core::rules::Origin;
use workspace_core::store::{Revocation, WebSession};
use workspace_core::{Code, Error, Result};

use super::guard::Visit;
use super::site::Site;
use crate::app::App;
use crate::dto::{Pair, Paired};
use crate::until::Lease;

const LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const INSECURE_LIFETIME: SignedDuration = SignedDuration::from_mins(15);
const LABEL_CHARS: usize = 100;

pub(crate) const COOKIE_NAME: &str = "workspace_session";

pub(crate) struct Sessions {
    /// Browsers share cookies between ports, so each home has a name of its own.
    cookie_name: String,
    /// By the hash of the token.
    live: Mutex<HashMap<String, (WebSession, CancellationToken)>>,
}

/// The session that a request has shown.
#[derive(Clone)]
pub(crate) struct Proof {
    pub session: WebSession,
    pub csrf_token: String,
    pub lease: Lease,
}

impl From<Proof> for Paired {
    fn from(proof: Proof) -> Self {
        Self { csrf_token: proof.csrf_token, session: proof.session.into() }
    }
}

impl Sessions {
    pub fn new(home: &Home, stored: Vec<WebSession>) -> Self {
        let home = hash(home.root().as_os_str().as_encoded_bytes());
        let cookie_name = format!("{COOKIE_NAME}_{}", &home[..8]);
        let sessions = Self { cookie_name, live: Mutex::default() };
        stored.into_iter().for_each(|it| sessions.remember(it));
        sessions
    }

    pub fn find(&self, headers: &HeaderMap, site: &Site) -> Result<Proof> {
        let lines = headers.get_all(COOKIE).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
        let cookies = lines.flat_map(Cookie::split_parse).flatten();
        let ours = cookies.filter(|it| it.name().starts_with(COOKIE_NAME));
        let mut proofs = ours.filter_map(|it| self.proof(it.value()));
        // A day-long token must not be of use where it can be overheard.
        proofs.find(|it| it.session.insecure || !site.insecure).ok_or_else(unpaired)
    }

    fn proof(&self, token: &str) -> Option<Proof> {
        let (session, revoked) = self.live().get(&hash(token)).cloned()?;
        let lease = Lease { revoked, expires_at: session.expires_at };
        // Derived from the token, so it need not be stored.
        let csrf_token = hash(format!("csrf {token}"));
        (!lease.is_over()).then_some(Proof { session, csrf_token, lease })
    }

    fn remember(&self, session: WebSession) {
        let mut live = self.live();
        live.retain(|_, (it, _)| it.is_live());
        live.insert(session.token_sha256.clone(), (session, CancellationToken::new()));
    }

    fn forget(&self, ids: &[String]) {
        let mut live = self.live();
        let ended = live.extract_if(|_, (it, _)| ids.contains(&it.id));
        ended.for_each(|(_, (_, revoked))| revoked.cancel());
    }

    fn live(&self) -> MutexGuard<'_, HashMap<String, (WebSession, CancellationToken)>> {
        self.live.lock().expect("no holder panics")
    }
}

/// Turns a pairing code into a session, and gives the `Set-Cookie` that holds it.
pub(crate) async fn pair(
    app: &App,
    visit: &Visit,
    headers: &HeaderMap,
    pair: Pair,
) -> Result<(String, Paired)> {
    let (label, now, insecure) = (label(pair.label)?, Timestamp::now(), visit.site.insecure);
    visit.site.pairing.redeem(&pair.code, visit.peer, now)?;
    let token = hex::encode(random::<32>()?);
    let lifetime = if insecure { INSECURE_LIFETIME } else { LIFETIME };
    let session = WebSession {
        id: hex::encode(random::<6>()?),
        token_sha256: hash(&token),
        label,
        address: visit.address(headers),
        insecure,
        created_at: now,
        expires_at: now + lifetime,
    };
    // First, so that a revocation which sees the row also finds this copy.
    app.sessions.remember(session.clone());
    app.engine.store().add_session(session).await?;
    let proof = app.sessions.proof(&token).ok_or_else(unpaired)?;
    let cookie = Cookie::build((&app.sessions.cookie_name, token))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Strict)
        .secure(visit.is_https(headers))
        .max_age(cookie::time::Duration::seconds(lifetime.as_secs()));
    Ok((cookie.to_string(), proof.into()))
}

/// Runs to its end even if the caller goes away, so that the copy never outlives its row.
pub(crate) async fn revoke(app: &App, which: Revocation, by: Origin) -> Result<Vec<String>> {
    let app = app.clone();
    tokio::spawn(async move {
        let ids = app.engine.store().revoke_sessions(which, by).await?;
        app.sessions.forget(&ids);
        Ok(ids)
    })
    .await?
}

fn label(given: Option<String>) -> Result<String> {
    let label = given.unwrap_or_default().replace(char::is_control, " ");
    match label.trim() {
        "" => Ok("Unnamed device".into()),
        label if label.chars().count() <= LABEL_CHARS => Ok(label.into()),
        _ => Err(Error::new(
            Code::TooLarge,
            format!("A label has {LABEL_CHARS} characters at most."),
        )
        .next("Shorten it.")),
    }
}

pub(crate) fn unpaired() -> Error {
    Error::new(Code::Unauthorized, "This device is not paired, or its session has ended.")
        .next("Get a pairing code with `workspace web pair`.")
}

pub(super) fn hash(secret: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(secret))
}

pub(super) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}
