//! How a request reaches the daemon, and what happens when there is none.

use std::time::{Duration, Instant};

use reqwest::{Method, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use workspace_core::home::Home;
use workspace_core::{Code, Error, Result};
use workspace_web::dto::{DaemonInfo, StopDaemon};

use super::{builder, decode, failure};
use crate::daemon::{self, Control, Socket};

/// How long a command that is under way waits for a daemon that a person stopped.
pub(super) const COMEBACK: Duration = Duration::from_secs(10);

pub struct Transport {
    http: reqwest::Client,
    home: Home,
    _socket: Socket,
}

impl Transport {
    /// Talks to whichever daemon there is, and starts none.
    pub fn new(home: &Home) -> Result<Self> {
        let socket = Socket::of(home)?;
        // Trusting no root saves reading the system's.
        let http = builder().tls_certs_only([]).unix_socket(socket.path()).no_proxy().build();
        Ok(Self { http: http.map_err(Error::internal)?, home: home.clone(), _socket: socket })
    }

    /// Creates the home if need be, and replaces an idle daemon of another build.
    pub async fn open(home: &Home) -> Result<Self> {
        let is_ours = || daemon::last_build(home).is_some_and(|it| it == daemon::build());
        if is_ours() {
            return Self::new(home);
        }
        let control = Control::take(home).await?;
        let transport = Self::new(home)?;
        if !is_ours() {
            control.stop(transport.retire()).await?;
        }
        control.start().await?;
        Ok(transport)
    }

    /// One try, with no daemon started for it.
    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        let sent = self.request(Method::POST, path).json(body).send();
        decode(sent.await.map_err(failure)?).await
    }

    /// `path` is below `/api/`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("http://localhost/api/{path}"))
    }

    /// The daemon as it is now, if one runs.
    pub async fn info(&self) -> Result<Option<DaemonInfo>> {
        match self.request(Method::GET, "daemon").send().await {
            Ok(reply) => decode(reply).await.map(Some),
            Err(_) if !Control::take(&self.home).await?.is_running().await? => Ok(None),
            Err(_) => {
                decode(self.request(Method::GET, "daemon").send().await.map_err(failure)?).await
            }
        }
    }

    /// For a command's first request, which found no daemon.
    pub async fn start(&self) -> Result<()> {
        Control::take(&self.home).await?.start().await
    }

    /// For a command that had a daemon and lost it.
    pub async fn recover(&self) -> Result<()> {
        let began = Instant::now();
        while self.home.runtime().exists() && began.elapsed() < COMEBACK {
            if Control::take(&self.home).await?.revive().await? {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        let message = "The daemon was stopped. Its work goes on when it starts again.";
        Err(Error::new(Code::Unavailable, message).next("workspace daemon start"))
    }

    /// Fails only if this caller may not stop it. A daemon that hangs has to be signalled.
    pub async fn dismiss(&self) -> Result<()> {
        match self.ask_to_stop(StopDaemon { if_idle: false }).await {
            Err(error) if error.code == Code::Forbidden => Err(error),
            _ => Ok(()),
        }
    }

    async fn ask_to_stop(&self, stop: StopDaemon) -> Result<()> {
        let request = self.request(Method::POST, "daemon/stop").json(&stop).timeout(COMEBACK);
        let reply = request.header("Idempotency-Key", uuid::Uuid::new_v4().to_string()).send();
        decode::<serde::de::IgnoredAny>(reply.await.map_err(failure)?).await.map(drop)
    }

    async fn retire(&self) -> Result<()> {
        match self.ask_to_stop(StopDaemon { if_idle: true }).await {
            Err(error) if error.code == Code::InUse => {
                let (old, new) =
                    (daemon::last_build(&self.home).unwrap_or_default(), daemon::build());
                let message = format!(
                    "The daemon of {} is build {old} and is busy; this command is build {new}.",
                    self.home.root().display()
                );
                Err(Error::new(Code::InUse, message).next(
                    "Wait until it is idle, or interrupt its runs, which then resume: \
                     workspace daemon restart",
                ))
            }
            stopped => stopped,
        }
    }
}
