//! What a request from the network must show before it is routed.
//!
//! The guard stands in front of the whole router, so a new route is closed until it is named here.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, HOST, ORIGIN, STRICT_TRANSPORT_SECURITY};
use axum::http::{HeaderMap, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use workspace_core::{Code, Error, Result};

use super::sessions::{self, Proof};
use super::site::Site;
use crate::app::App;
use crate::failure::Failure;
use crate::intake::IDEMPOTENCY_KEY;
use crate::until::Until;

pub const CSRF_TOKEN: &str = "X-CSRF-Token";

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

/// One connection from the network.
pub(crate) struct Visit {
    pub site: Arc<Site>,
    pub origins: Vec<String>,
    pub peer: IpAddr,
}

impl Visit {
    /// For the audit trail. What a proxy says is recorded beside its own address, and decides nothing.
    pub fn address(&self, headers: &HeaderMap) -> String {
        let forwarded = || {
            self.site.public_origin()?;
            let list = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
            list.rsplit(',').next()?.trim().parse::<IpAddr>().ok()
        };
        forwarded().map_or_else(|| self.peer.to_string(), |it| format!("{it} via {}", self.peer))
    }

    /// A proxy or a tunnel connects from loopback too, but names another host or its own client.
    pub fn is_from_this_machine(&self, headers: &HeaderMap) -> bool {
        let public = self.site.public_origin().zip(headers.get(HOST));
        let proxied = public.is_some_and(|(it, host)| names(&it, host.as_bytes()))
            || ["forwarded", "x-forwarded-for"].iter().any(|name| headers.contains_key(*name));
        self.peer.to_canonical().is_loopback() && !proxied
    }

    /// Whether the client's own end is encrypted, by us or by the proxy in front.
    pub fn is_https(&self, headers: &HeaderMap) -> bool {
        let by_origin = headers.get(ORIGIN).map(|it| it.as_bytes().starts_with(b"https://"));
        let by_host = || {
            let public = self.site.public_origin().filter(|it| it.starts_with("https://"));
            public.zip(headers.get(HOST)).is_some_and(|(it, host)| names(&it, host.as_bytes()))
        };
        self.site.tls.is_some() || by_origin.unwrap_or_else(by_host)
    }

    fn check_names(&self, request: &Request) -> Result<()> {
        let mut hosts = hosts(request).peekable();
        let known = |host| self.origins.iter().any(|origin| names(origin, host));
        if hosts.peek().is_none() || !hosts.all(known) {
            return Err(forbidden("This server does not answer to that Host.").next(
                "Use a URL from `workspace web status`. Behind a proxy, start with --public-url.",
            ));
        }
        let ours = |origin: &HeaderValue| self.origins.iter().any(|it| origin == it);
        if !request.headers().get_all(ORIGIN).iter().all(ours) {
            return Err(forbidden("A page of another Origin may not use this server.")
                .next("Open it at a URL from `workspace web status`."));
        }
        Ok(())
    }
}

pub(super) async fn admit(
    State(app): State<App>,
    Extension(visit): Extension<Arc<Visit>>,
    Extension(until): Extension<Until>,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    visit.check_names(&request)?;
    if !is_public(&request) {
        let proof = app.sessions.find(request.headers(), &visit.site)?;
        if !request.method().is_safe() {
            check_write(request.headers(), &proof)?;
        }
        let caller = proof.session.caller(visit.address(request.headers()));
        request.extensions_mut().insert(caller);
        request.extensions_mut().insert(Until { session: Some(proof.lease.clone()), ..until });
        request.extensions_mut().insert(proof);
    }
    Ok(next.run(request).await)
}

fn is_public(request: &Request) -> bool {
    match (request.method(), request.uri().path()) {
        (_, "/api/pair" | "/api/welcome" | "/healthz") => true,
        (&Method::GET | &Method::HEAD, path) => super::page::serves(path),
        _ => false,
    }
}

fn check_write(headers: &HeaderMap, proof: &Proof) -> Result<()> {
    if !headers.contains_key(ORIGIN) {
        return Err(forbidden("A write needs an Origin.").next("Send this server's URL as Origin."));
    }
    // Comparing hashes takes the same time however much of the token is right.
    let sent = headers.get(CSRF_TOKEN).map(sessions::hash);
    if sent != Some(sessions::hash(&proof.csrf_token)) {
        return Err(forbidden("The CSRF token is missing or wrong.")
            .next(format!("Send the `csrf_token` of GET /api/session as {CSRF_TOKEN}.")));
    }
    if !headers.contains_key(IDEMPOTENCY_KEY) {
        return Err(Error::invalid(format!("A write needs an {IDEMPOTENCY_KEY}."))
            .next("Send a new UUID with each new request, and the same one with a retry."));
    }
    Ok(())
}

/// Adds the security headers to every reply.
pub(super) async fn harden(
    Extension(visit): Extension<Arc<Visit>>,
    request: Request,
    next: Next,
) -> Response {
    // HSTS binds every port of a name and forbids accepting a self-signed certificate. So it is
    // only for a name that is wholly ours.
    let public = visit.site.public_origin().filter(|it| it.starts_with("https://"));
    let strict = public.is_some_and(|origin| {
        let trusted = visit.site.tls.as_ref().is_none_or(|it| !it.self_signed);
        trusted && hosts(&request).any(|it| !it.contains(&b':') && names(&origin, it))
    });
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    if strict {
        headers.insert(STRICT_TRANSPORT_SECURITY, HeaderValue::from_static("max-age=31536000"));
    }
    response
}

/// HTTP/2 names the host in the URI, and HTTP/1 in a header.
fn hosts(request: &Request) -> impl Iterator<Item = &[u8]> {
    let in_uri = request.uri().authority().map(|it| it.as_str().as_bytes());
    request.headers().get_all(HOST).into_iter().map(HeaderValue::as_bytes).chain(in_uri)
}

fn names(origin: &str, host: &[u8]) -> bool {
    origin.split_once("://").is_some_and(|(_, it)| it.as_bytes().eq_ignore_ascii_case(host))
}

fn forbidden(message: &str) -> Error {
    Error::new(Code::Forbidden, message)
}
