//! The API on the network. It can run code on this machine, so every default is closed.
//!
//! This module switches the listener. That never touches the engine's work.

pub(crate) mod guard;
mod listener;
mod page;
pub(crate) mod pairing;
pub(crate) mod sessions;
pub(crate) mod site;
pub(crate) mod tls;

use serde::{Deserialize, Serialize};
use workspace_core::model::Caller;
use workspace_core::rules::Origin;
use workspace_core::store::Revocation;
use workspace_core::{Code, Error, Result};

use self::listener::Listener;
use self::site::Plan;
use crate::app::App;
use crate::dto::{Invitation, StartWeb, WebOptions, WebStatus};

/// The one listener of a daemon.
#[derive(Default)]
pub(crate) struct Switch {
    listener: Option<Listener>,
    /// With the port that was bound, so that it comes back at the same URL.
    last: Option<WebOptions>,
    problem: Option<Error>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    on: bool,
    options: WebOptions,
}

impl Switch {
    /// Brings back a listener that was on when the last daemon ended.
    pub async fn restore(&mut self, app: &App) -> Result<()> {
        let Some(Saved { on, options }) = app.read(|it, _| it.listener()).await? else {
            return Ok(());
        };
        self.last = Some(options.clone());
        if on {
            let back = async { self.turn_on(app, Plan::new(app, options).await?, None).await };
            self.problem = back.await.err();
        }
        if let Some(error) = &self.problem {
            tracing::warn!(%error, "the web listener did not come back");
        }
        Ok(())
    }

    /// A listener that is on stays as it is.
    pub async fn start(&mut self, app: &App, start: StartWeb, by: Origin) -> Result<Invitation> {
        let plan = Plan::new(app, start.options).await?;
        let already_running = self.listener.is_some();
        if !already_running {
            self.turn_on(app, plan, by.by).await?;
        }
        if !start.no_dispatch {
            app.engine.begin_dispatch();
        }
        Ok(Invitation { already_running, ..self.invite(app, start.open)? })
    }

    /// A certificate that has gone bad is found while the old listener still serves.
    pub async fn restart(&mut self, app: &App, by: Origin) -> Result<Invitation> {
        let plan = Plan::new(app, self.last.clone().unwrap_or_default()).await?;
        self.close().await;
        self.turn_on(app, plan, by.by).await?;
        Ok(Invitation { already_running: false, ..self.invite(app, false)? })
    }

    pub async fn stop(&mut self, app: &App, by: Origin) -> Result<WebStatus> {
        if let Some(options) = self.last.clone().filter(|_| self.is_wanted()) {
            let (off, message) = (Saved { on: false, options }, "The web service stopped".into());
            app.engine.store().save_listener(&off, "stopped", message, by.by).await?;
            self.problem = None;
            app.set_site(None);
            self.close().await;
            sessions::revoke(app, Revocation::Insecure, Origin::default()).await?;
        }
        Ok(self.status(app))
    }

    /// Frees the port, and leaves on record that the listener is to be on.
    pub async fn close(&mut self) {
        if let Some(listener) = self.listener.take() {
            listener.close().await;
        }
    }

    /// Issues a new pairing code, and with `for_browser` a second one.
    pub fn invite(&self, app: &App, for_browser: bool) -> Result<Invitation> {
        let site = self.listener.as_ref().map(|it| &it.site).ok_or_else(|| {
            Error::new(Code::WrongState, "The web service is not running.")
                .next("workspace web start")
        })?;
        let (code, spare) = (pairing::new_code()?, pairing::new_code()?);
        let spare = for_browser.then_some(spare);
        let expires_at = site.pairing.offer([&code].into_iter().chain(&spare));
        let link = |url: &str, code: &str| format!("{url}/#code={code}");
        Ok(Invitation {
            status: self.status(app),
            already_running: true,
            expires_at,
            device_link: site.device_url().map(|url| link(&url, &code)),
            browser_link: spare.map(|code| link(&site.local_url(), &code)),
            pairing_code: code,
        })
    }

    pub fn status(&self, app: &App) -> WebStatus {
        let site = self.listener.as_ref().map(|it| &it.site);
        WebStatus {
            running: site.is_some(),
            url: site.map(|it| it.url()),
            urls: site.map(|it| it.urls()).unwrap_or_default(),
            insecure: site.is_some_and(|it| it.insecure),
            fingerprint: site.and_then(|it| Some(it.tls.as_ref()?.fingerprint.clone())),
            options: self.last.clone(),
            problem: self.problem.clone(),
            pid: Some(std::process::id()),
            dispatch: app.engine.dispatches(),
            log: app.engine.machine().home.daemon_log().display().to_string(),
        }
    }

    fn is_wanted(&self) -> bool {
        self.listener.is_some() || self.problem.is_some()
    }

    async fn turn_on(&mut self, app: &App, plan: Plan, by: Option<Caller>) -> Result<()> {
        // A daemon that crashed could not end them.
        sessions::revoke(app, Revocation::Insecure, Origin::default()).await?;
        let options = plan.options.clone();
        let (socket, site) = plan.bind().await?;
        let options = WebOptions { port: site.address.port(), ..options };
        let (on, url) = (Saved { on: true, options }, site.url());
        // Coming back with the daemon changes nothing that is on record.
        if by.is_some() {
            let message = format!("The web service listens at {url}");
            app.engine.store().save_listener(&on, "started", message, by).await?;
        }
        if site.insecure {
            tracing::warn!(url, "the web service is on a network without encryption");
        }
        app.set_site(site.device_url().or(Some(url)));
        let listener = Some(Listener::spawn(app, socket, site));
        *self = Self { listener, last: Some(on.options), problem: None };
        Ok(())
    }
}
