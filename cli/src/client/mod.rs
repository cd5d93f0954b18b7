//! Typed requests to the API. Paths are below `/api/`.

mod feed;
mod pinned;
mod remote;
mod transport;

use std::sync::atomic::{AtomicBool, Ordering};

pub use feed::Feed;
pub use remote::Remote;
use reqwest::{Method, RequestBuilder, Response, Url};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
pub use transport::Transport;
use workspace_core::home::Home;
use workspace_core::limits::request_bytes;
use workspace_core::model::{ApprovalId, Key, Owner, Toolchain};
use workspace_core::{Code, Error, Result};
use workspace_web::client::{builder, root_cause};
use workspace_web::dto::*;

/// How often one request is sent before a daemon that keeps dropping it is given up on.
const TRIES: u32 = 3;

pub struct Client {
    home: Home,
    transport: OnceCell<Transport>,
    /// The daemon of `--server-url`, which takes the place of the home's own.
    server: Option<(Url, OnceCell<Remote>)>,
    /// Some daemon has taken a request of this command.
    reached: AtomicBool,
}

impl Client {
    pub fn new(home: Home) -> Self {
        Self { home, transport: OnceCell::new(), server: None, reached: AtomicBool::new(false) }
    }

    pub fn at(self, server: Url) -> Self {
        Self { server: Some((server, OnceCell::new())), ..self }
    }

    pub fn server(&self) -> Option<&Url> {
        self.server.as_ref().map(|(url, _)| url)
    }

    /// This terminal's toolchain, unless the daemon is on another machine.
    pub fn toolchain(&self) -> Option<Toolchain> {
        self.server.is_none().then(crate::app::toolchain)
    }

    /// Refuses what only works on the daemon's own machine.
    pub fn check_local(&self, what: &str, next: &str) -> Result<()> {
        match self.server {
            Some(_) => {
                Err(Error::invalid(format!("{what} does not work with --server-url.")).next(next))
            }
            None => Ok(()),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        decode(self.send(Method::GET, path, |it| it).await?).await
    }

    pub async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &impl Serialize,
    ) -> Result<List<T>> {
        self.query(path, query).await
    }

    pub async fn query<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &impl Serialize,
    ) -> Result<T> {
        decode(self.send(Method::GET, path, |it| it.query(query)).await?).await
    }

    /// The items of every page.
    pub async fn all<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut all: List<T> = self.get(path).await?;
        while let Some(cursor) = all.next {
            let page = self.list(path, &[("cursor", cursor)]).await?;
            all.items.extend(page.items);
            all.next = page.next;
        }
        Ok(all.items)
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.write(Method::POST, path, body).await
    }

    /// A write that needs no body.
    pub async fn act<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.post(path, &serde_json::json!({})).await
    }

    pub async fn patch<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.write(Method::PATCH, path, body).await
    }

    pub async fn delete<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.write(Method::DELETE, path, &serde_json::json!({})).await
    }

    pub async fn requirement(&self, key: &Key) -> Result<RequirementDetail> {
        self.get(&format!("requirements/{key}")).await
    }

    pub async fn release(&self, key: &Key) -> Result<ReleaseDetail> {
        self.get(&format!("releases/{key}")).await
    }

    pub async fn approval(&self, id: ApprovalId) -> Result<ApprovalView> {
        self.get(&format!("approvals/{id}")).await
    }

    /// The newest event.
    pub async fn cursor(&self) -> Result<i64> {
        Ok(self.get::<Dashboard>("dashboard").await?.cursor)
    }

    async fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        let body = serde_json::to_vec(body).map_err(Error::internal)?;
        decode(self.raw(method, path, body).await?).await
    }

    /// Every try has the same key, so a write whose reply was lost is not applied twice.
    pub async fn raw(&self, method: Method, path: &str, body: Vec<u8>) -> Result<Response> {
        let key = uuid::Uuid::new_v4().to_string();
        if body.len() > request_bytes(path) {
            // The daemon would hang up before it has all been sent, and its reason would be lost.
            return Err(
                Error::new(Code::TooLarge, "The request is over 2 MiB.").next("Shorten its text.")
            );
        }
        let fill = |request: RequestBuilder| {
            request
                .header("Idempotency-Key", &key)
                .header("Content-Type", "application/json")
                .body(body.clone())
        };
        self.send(method, path, fill).await
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        if let Some((url, remote)) = &self.server {
            let remote = remote.get_or_try_init(async || Remote::open(&self.home, url)).await?;
            return remote.send(|| fill(remote.request(method.clone(), path))).await;
        }
        let transport = self.transport.get_or_try_init(|| Transport::open(&self.home)).await?;
        let mut tries = 0;
        loop {
            tries += 1;
            let sent = fill(transport.request(method.clone(), path)).send().await;
            let connected = !sent.as_ref().is_err_and(reqwest::Error::is_connect);
            let reached = self.reached.fetch_or(connected, Ordering::Relaxed) || connected;
            match sent {
                Ok(reply) => return Ok(reply),
                Err(cause) if tries == TRIES || cause.is_builder() => return Err(failure(cause)),
                Err(_) if reached => transport.recover().await?,
                Err(_) => transport.start().await?,
            }
        }
    }
}

/// Where the API has a requirement or a release.
pub fn path_of(owner: &Owner) -> String {
    format!("{}s/{}", owner.noun(), owner.key())
}

async fn decode<T: DeserializeOwned>(reply: Response) -> Result<T> {
    let body = accepted(reply).await?.bytes().await.map_err(failure)?;
    serde_json::from_slice(&body).map_err(unreadable)
}

async fn accepted(reply: Response) -> Result<Response> {
    let status = reply.status();
    if status.is_success() {
        return Ok(reply);
    }
    let body = reply.bytes().await.map_err(failure)?;
    Err(serde_json::from_slice::<ErrorReply>(&body)
        .map_or_else(|_| unreadable(status), |it| it.error))
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::internal(format!("The daemon's reply cannot be read: {cause}"))
}

fn failure(error: reqwest::Error) -> Error {
    let cause = root_cause(&error);
    Error::new(Code::Unavailable, format!("The daemon did not answer: {cause}"))
        .next("workspace daemon log")
}
