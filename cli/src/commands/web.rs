use std::path::PathBuf;

use clap::{Args, Subcommand};
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use workspace_core::model::Event;
use workspace_core::{Error, Result};
use workspace_web::dto::*;
use workspace_web::is_exposed;

use crate::app::{App, ENDINGS, Exit, absolute, signalled, variable};
use crate::arguments::{Paging, examples};
use crate::client::{Feed, Remote, Transport};
use crate::daemon::{Control, NO_DISPATCH};
use crate::terminal::text::{count, time};
use crate::terminal::{Page, note};

#[derive(Subcommand)]
pub enum Command {
    /// Start listening, and print a pairing code; if it is on, only print a new code
    #[command(after_help = examples!(
        "web start",
        "web start --host 0.0.0.0 --tls-self-signed",
        "web start --public-url https://workspace.example.com"
    ))]
    Start(Start),
    /// Say whether it listens, and where; this never starts the daemon
    #[command(after_help = examples!("web status --json"))]
    Status,
    /// Stop listening; running work goes on
    #[command(after_help = examples!("web stop"))]
    Stop,
    /// Start again with the same options, and a fresh read of the certificate
    #[command(after_help = examples!("web restart"))]
    Restart,
    /// Print a new pairing code; an earlier one stops working
    #[command(after_help = examples!("web pair"))]
    Pair,
    /// Paired devices
    #[command(subcommand, after_help = examples!("web sessions list"))]
    Sessions(Sessions),
    /// The folders in which the console's picker may look for repos
    #[command(subcommand, after_help = examples!("web roots add ~/code"))]
    Roots(super::roots::Command),
    /// Pair this command line with the daemon at --server-url
    #[command(after_help = examples!("web login 7KQ2-M9XD --server-url https://workspace.example.com"))]
    Login(Login),
}

#[derive(Args)]
pub struct Start {
    /// The address to listen on; any but loopback needs TLS
    #[arg(long, value_name = "H", default_value_t = WebOptions::default().host)]
    host: String,
    /// 0 takes a free one
    #[arg(long, value_name = "P", default_value_t = WebOptions::default().port)]
    port: u16,
    /// A PEM certificate, followed by its chain
    #[arg(long, value_name = "F", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its PEM private key
    #[arg(long, value_name = "F", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Make a certificate and keep it; check its fingerprint on each device
    #[arg(long, conflicts_with_all = ["tls_cert", "tls_key"])]
    tls_self_signed: bool,
    /// Serve a network without TLS: anyone on it can take over a session
    #[arg(long)]
    allow_insecure_http: bool,
    /// The URL of your own tunnel or proxy
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
    /// If the daemon has to be started, let jobs only queue
    #[arg(long)]
    no_daemon: bool,
    /// Stay in this terminal, and stop listening on Ctrl-C
    #[arg(long)]
    foreground: bool,
}

#[derive(Subcommand)]
pub enum Sessions {
    /// List the paired devices
    #[command(after_help = examples!("web sessions list"))]
    List(Paging),
    /// End a device's session at once
    #[command(after_help = examples!("web sessions revoke 3f9a61c07be2", "web sessions revoke --all"))]
    Revoke {
        #[arg(required_unless_present = "all", value_parser = session_id)]
        id: Option<String>,
        /// Every session
        #[arg(long, conflicts_with = "id")]
        all: bool,
    },
}

#[derive(Args)]
pub struct Login {
    /// From `workspace web pair` on the server
    code: String,
    /// The name of this device in the server's list
    #[arg(long, value_name = "T", default_value = "Command line")]
    label: String,
    /// Trust only the certificate with this SHA-256, as the server printed it
    #[arg(long, value_name = "F")]
    fingerprint: Option<String>,
    /// Pair across a network without TLS
    #[arg(long)]
    allow_insecure_http: bool,
}

impl Command {
    /// Whether it makes sense with `--server-url`.
    pub fn works_remotely(&self) -> bool {
        matches!(self, Self::Sessions(_) | Self::Login(_))
    }
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Start(start) => start.run(app).await,
        Command::Status => app.out.show(&status(app).await?, show),
        Command::Stop if !app.home.database().exists() => app.out.show(&off(app), show),
        Command::Stop => app.out.show(&app.client.act("web/stop").await?, show),
        Command::Restart => app.out.show(&app.client.act("web/restart").await?, invite),
        Command::Pair => app.out.show(&app.client.act("web/pair").await?, invite),
        Command::Sessions(command) => command.run(app).await,
        Command::Roots(command) => super::roots::run(app, command).await,
        Command::Login(login) => login.run(app).await,
    }
}

impl Start {
    async fn run(self, app: &App) -> Result<Exit> {
        let tls = match self.tls_cert.zip(self.tls_key) {
            Some((cert, key)) => Some(Tls::Files { cert: absolute(&cert)?, key: absolute(&key)? }),
            None => self.tls_self_signed.then_some(Tls::SelfSigned),
        };
        let options = WebOptions {
            host: self.host,
            port: self.port,
            tls,
            allow_insecure_http: self.allow_insecure_http,
            public_url: self.public_url,
        };
        if self.no_daemon {
            Control::take(&app.home).await?.start_with(&[NO_DISPATCH]).await?;
        }
        // Before the URL is printed, since a script may signal as soon as it has read that.
        let attached = match self.foreground {
            true => Some((signalled(&ENDINGS)?, app.client.cursor().await?)),
            false => None,
        };
        let open = !self.no_open && has_browser();
        let start = StartWeb { options, no_dispatch: self.no_daemon, open };
        let started: Invitation = app.client.post("web/start", &start).await?;
        if started.already_running {
            note(|page| page.dim("It was already on. To change how it listens, stop it first."));
        }
        app.out.show(&started, invite)?;
        if app.out.is_json() {
            note(|page| warn(page, &started.status));
        }
        if let Some(Err(cause)) = started.browser_link.as_deref().map(webbrowser::open) {
            note(|page| page.dim(format_args!("Could not open the browser: {cause}")));
        }
        let Some((interrupted, cursor)) = attached else { return Ok(Exit::Done) };
        tokio::select! {
            () = interrupted => app.client.act::<WebStatus>("web/stop").await.map(|_| Exit::Done),
            stopped = until_stopped(Feed::new(&app.client, "events", cursor)) => stopped,
        }
    }
}

async fn until_stopped(mut events: Feed<'_>) -> Result<Exit> {
    while events.next::<Event>().await?.is_some_and(|it| it.name != "web.stopped") {}
    Ok(Exit::Done)
}

fn has_browser() -> bool {
    let is_set = |name: &str| variable(name).is_some();
    ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(is_set)
        || cfg!(target_os = "macos") && !is_set("SSH_CONNECTION")
}

async fn status(app: &App) -> Result<WebStatus> {
    if app.home.runtime().exists() && Transport::new(&app.home)?.info().await?.is_some() {
        return app.client.get("web").await;
    }
    Ok(off(app))
}

fn off(app: &App) -> WebStatus {
    WebStatus { log: app.home.daemon_log().display().to_string(), ..WebStatus::default() }
}

impl Sessions {
    async fn run(self, app: &App) -> Result<Exit> {
        const HEADER: [&str; 5] = ["id", "address", "paired", "expires", "device"];
        let row = |it: &SessionView| {
            let (paired, expires) = (time(it.created_at), time(it.expires_at));
            [it.id.clone(), it.address.clone(), paired, expires, it.label.clone()]
        };
        match self {
            Self::List(paging) => {
                app.table("sessions", &paging, "No device is paired.", HEADER, row).await
            }
            Self::Revoke { id, .. } => {
                let path = id.map_or("sessions".into(), |id| format!("sessions/{id}"));
                let ended: Revoked = app.client.delete(&path).await?;
                app.out
                    .say(&ended, format_args!("Revoked {}.", count(ended.revoked.len(), "session")))
            }
        }
    }
}

/// It becomes part of a path, where an empty one would mean every session.
fn session_id(text: &str) -> Result<String> {
    if text.is_empty() || !text.chars().all(|it| it.is_ascii_alphanumeric()) {
        return Err(Error::invalid(format!("{text:?} is not the id of a session.")));
    }
    Ok(text.into())
}

impl Login {
    async fn run(self, app: &App) -> Result<Exit> {
        let url = app.client.server().ok_or_else(|| {
            Error::invalid("The daemon on this machine needs no pairing.")
                .next("Name the other machine's with --server-url URL.")
        })?;
        if is_exposed(url) && !self.allow_insecure_http {
            return Err(Error::invalid(format!(
                "{url} is not encrypted, and not on this machine."
            ))
            .next("Give an https:// URL. --allow-insecure-http takes the risk."));
        }
        let pair = Pair { code: self.code, label: Some(self.label) };
        let session = Remote::login(&app.home, url, &pair, self.fingerprint).await?.session;
        app.out.say(&session, format_args!("Paired with {url} until {}.", time(session.expires_at)))
    }
}

fn show(page: &mut Page, it: &WebStatus) {
    if !it.running {
        page.line("The web service is not running.");
        match &it.problem {
            Some(problem) => page.error(problem),
            None => page.next(["workspace web start"]),
        }
        return;
    }
    page.line("The web service is running.");
    page.field("URL", it.urls.join("\n"));
    page.field("Fingerprint", it.fingerprint.as_deref().unwrap_or_default());
    page.field("Log", &it.log);
    warn(page, it);
}

fn warn(page: &mut Page, it: &WebStatus) {
    if it.insecure {
        page.warn(
            "Insecure connection: anyone on the network can read it and take over a session.",
        );
        page.warn(
            "Sessions last 15 minutes, and end with a restart. --tls-self-signed encrypts it.",
        );
    }
    if !it.dispatch {
        page.warn("Jobs only queue. `web start` without --no-daemon lets them run.");
    }
}

fn invite(page: &mut Page, it: &Invitation) {
    show(page, &it.status);
    page.gap();
    page.good(format_args!("Pairing code: {}", it.pairing_code));
    page.dim("It works once, within 5 minutes.");
    match &it.device_link {
        Some(link) => {
            page.gap();
            page.line(format_args!("On a phone, scan this or open {link}"));
            page.picture(qr_code(link).unwrap_or_default());
        }
        None => page.dim("For a phone, start it with --host 0.0.0.0 --tls-self-signed."),
    }
    page.gap();
    page.next(["To stop it: workspace web stop"]);
}

/// Its light parts are the ink.
fn qr_code(link: &str) -> Option<String> {
    let code = QrCode::with_error_correction_level(link, EcLevel::L).ok()?;
    Some(code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build())
}
