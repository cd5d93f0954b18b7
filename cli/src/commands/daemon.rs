use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use clap::Subcommand;
use serde_json::json;
use workspace_core::home::Home;
use workspace_core::limits::MIB;
use workspace_core::{Error, Result};
use workspace_web::dto::{DaemonInfo, List};

use crate::app::{App, Exit};
use crate::arguments::examples;
use crate::client::Transport;
use crate::daemon::{self, Control};
use crate::terminal::Page;
use crate::terminal::text::time;

#[derive(Subcommand)]
pub enum Command {
    /// Start it; any command that needs it does so too
    #[command(after_help = examples!("daemon start", "daemon start --foreground"))]
    Start {
        /// Stay in this terminal, or under a service manager
        #[arg(long)]
        foreground: bool,
    },
    /// Say whether it runs; this never starts it
    #[command(after_help = examples!("daemon status --json"))]
    Status,
    /// Stop it; its runs resume at the next start
    #[command(after_help = examples!("daemon stop"))]
    Stop,
    /// Stop it and start it, with this terminal's environment and a fresh read of config.toml
    #[command(after_help = examples!("daemon restart"))]
    Restart,
    /// Print the end of its log
    #[command(after_help = examples!("daemon log -n 200"))]
    Log {
        /// How many lines
        #[arg(short = 'n', value_name = "N", default_value_t = 50)]
        lines: usize,
    },
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let home = &app.home;
    // Only a start makes a home.
    let exists = home.runtime().exists();
    let info = match command {
        Command::Start { foreground: true } => {
            let home = home.clone();
            tokio::task::spawn_blocking(move || daemon::serve(&home)).await??;
            None
        }
        Command::Start { foreground: false } => Some(app.client.get("daemon").await?),
        Command::Status if exists => Transport::new(home)?.info().await?,
        Command::Stop if exists => stop(home).await.map(|_| None)?,
        Command::Status | Command::Stop => None,
        Command::Restart => {
            stop(home).await?.start().await?;
            Some(app.client.get("daemon").await?)
        }
        Command::Log { lines } => return log(app, lines),
    };
    match info {
        Some(info) => app.out.show(&info, show),
        None => app.out.say(&json!({"running": false, "pid": null}), "The daemon is not running."),
    }
}

/// Nothing else starts a daemon while the result lives.
pub(super) async fn stop(home: &Home) -> Result<Control> {
    let control = Control::take(home).await?;
    control.stop(Transport::new(home)?.dismiss()).await?;
    Ok(control)
}

fn show(page: &mut Page, it: &DaemonInfo) {
    page.line(format_args!(
        "The daemon is running, and is {}.",
        if it.busy { "busy" } else { "idle" }
    ));
    page.field("Pid", it.pid);
    page.field("Since", time(it.started_at));
    page.field("Build", &it.build);
    page.field("Home", &it.home);
    page.field("Log", &it.log);
}

fn log(app: &App, count: usize) -> Result<Exit> {
    let path = app.home.daemon_log();
    let text = match tail(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
        text => text.map_err(|cause| Error::io(format!("read {}", path.display()), cause))?,
    };
    let lines: List<&str> = text.lines().skip(text.lines().count().saturating_sub(count)).collect();
    app.out.show(&lines, |page, lines| lines.items.iter().for_each(|line| page.line(line)))
}

fn tail(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(8 * MIB as u64)))?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
