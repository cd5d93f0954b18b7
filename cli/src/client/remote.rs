//! A daemon on another machine, which this command line is paired with as a browser would be.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use reqwest::header::{COOKIE, ORIGIN, SET_COOKIE};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url, redirect};
use serde::{Deserialize, Serialize};
use workspace_core::home::Home;
use workspace_core::{Code, Error, Result};
use workspace_web::dto::{Pair, Paired};
use workspace_web::{CSRF_TOKEN, crypto, origin};

use super::pinned::Pinned;
use super::transport::COMEBACK;
use super::{builder, decode, root_cause};

pub struct Remote {
    http: reqwest::Client,
    origin: String,
    credential: Credential,
    reached: AtomicBool,
}

/// Kept in the home, for its owner alone.
#[derive(Default, Serialize, Deserialize)]
struct Credential {
    cookie: String,
    csrf_token: String,
    /// The one certificate to accept. Without it the system's trusted roots decide.
    fingerprint: Option<String>,
}

impl Remote {
    pub fn open(home: &Home, url: &Url) -> Result<Self> {
        let path = file(home, url);
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::io(format!("read {}", path.display()), cause).next(login_hint(&origin(url)))
        };
        match std::fs::read(&path) {
            Ok(bytes) => {
                Self::new(url, serde_json::from_slice(&bytes).map_err(|it| unreadable(&it))?)
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => Err(unpaired(&origin(url))),
            Err(cause) => Err(unreadable(&cause)),
        }
    }

    /// Spends a pairing code, and keeps the session.
    pub async fn login(
        home: &Home,
        url: &Url,
        pair: &Pair,
        fingerprint: Option<String>,
    ) -> Result<Paired> {
        home.create()?;
        let remote = Self::new(url, Credential { fingerprint, ..Credential::default() })?;
        let reply = remote.request(Method::POST, "pair").json(pair).send().await;
        let reply = reply.map_err(|cause| remote.failure(&cause))?;
        let cookie = reply.headers().get(SET_COOKIE).and_then(|it| it.to_str().ok());
        let cookie = cookie.and_then(|it| it.split(';').next()).unwrap_or_default().to_owned();
        let paired: Paired = decode(reply).await?;
        let credential =
            Credential { cookie, csrf_token: paired.csrf_token.clone(), ..remote.credential };
        let path = file(home, url);
        let save = || {
            let mut file = tempfile::NamedTempFile::new_in(home.runtime())?;
            file.write_all(&serde_json::to_vec(&credential)?)?;
            std::io::Result::Ok(file.persist(&path)?)
        };
        save().map_err(|cause| Error::io(format!("write {}", path.display()), cause))?;
        Ok(paired)
    }

    fn new(url: &Url, credential: Credential) -> Result<Self> {
        let mut http = builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10))
            // Sooner than the server closes an idle connection.
            .pool_idle_timeout(Duration::from_secs(5));
        if url.scheme() == "http" {
            // A proxy would see the session.
            http = http.tls_certs_only([]).no_proxy();
        } else if let Some(fingerprint) = &credential.fingerprint {
            let tls = rustls::ClientConfig::builder_with_provider(crypto())
                .with_safe_default_protocol_versions()
                .map_err(Error::internal)?
                .dangerous()
                .with_custom_certificate_verifier(Arc::new(Pinned::new(fingerprint)))
                .with_no_client_auth();
            http = http.tls_backend_preconfigured(tls);
        }
        let http = http.build().map_err(|cause| {
            Error::io("set up TLS", root_cause(&cause)).next("Pair again, with --fingerprint.")
        })?;
        Ok(Self { http, origin: origin(url), credential, reached: AtomicBool::new(false) })
    }

    /// `path` is below `/api/`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http
            .request(method, format!("{}/api/{path}", self.origin))
            .header(ORIGIN, &self.origin)
            .header(COOKIE, &self.credential.cookie)
            .header(CSRF_TOKEN, &self.credential.csrf_token)
    }

    /// Once the server has answered this command, a restart or a dropped network is waited out.
    pub async fn send(&self, request: impl Fn() -> RequestBuilder) -> Result<Response> {
        let began = Instant::now();
        loop {
            match request().send().await {
                Ok(reply) if reply.status() == StatusCode::UNAUTHORIZED => {
                    return Err(unpaired(&self.origin));
                }
                Ok(reply) => {
                    self.reached.store(true, Ordering::Relaxed);
                    return Ok(reply);
                }
                Err(_) if self.reached.load(Ordering::Relaxed) && began.elapsed() < COMEBACK => {
                    tokio::time::sleep(Duration::from_millis(250)).await;
                }
                Err(cause) => return Err(self.failure(&cause)),
            }
        }
    }

    fn failure(&self, error: &reqwest::Error) -> Error {
        let cause = root_cause(error);
        let next = if cause.contains("certificate") {
            "If it is self-signed, give `web login` the --fingerprint that the server printed."
        } else {
            "Check the URL, and on the server: workspace web status"
        };
        Error::new(Code::Unavailable, format!("Could not reach {}: {cause}", self.origin))
            .next(next)
    }
}

fn file(home: &Home, url: &Url) -> PathBuf {
    let name = origin(url).replace("://", "_").replace([':', '[', ']'], "_");
    home.runtime().join(format!("server_{name}.json"))
}

fn unpaired(origin: &str) -> Error {
    let message =
        format!("This command line is not paired with {origin}, or its session has ended.");
    Error::new(Code::Unauthorized, message).next(login_hint(origin))
}

fn login_hint(origin: &str) -> String {
    format!(
        "On the server: workspace web pair\nThen here: workspace web login CODE --server-url {origin}"
    )
}
