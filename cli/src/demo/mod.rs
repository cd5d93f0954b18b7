//! `workspace demo`: the console, or `ship`, on a sample repo in a throwaway home, with a scripted agent.
//!
//! It runs this binary as a user would, so a visitor sees the product and not a copy of it.

pub mod agent;
mod console;
mod sample;
mod stories;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::process::Command;
use tokio::signal::unix::SignalKind;
use workspace_core::model::RequirementStatus;
use workspace_core::{Error, Result};
use workspace_web::dto::{ApprovalView, ErrorReply, RequirementDetail};

use self::sample::{Sample, TEST_COMMAND};
use crate::app::{App, Exit, signalled};
use crate::arguments::examples;
use crate::daemon::binary;
use crate::gates::AGENT_MARKS;
use crate::terminal::{self, Page};

const TITLE: &str = "Split the bill between friends";
const KEY: &str = "split";

#[derive(clap::Args)]
#[command(after_help = examples!("demo", "demo --terminal", "demo --resume /tmp/workspace-demo-a1b2c3"))]
pub struct Args {
    /// Only print the console's link
    #[arg(long)]
    no_open: bool,
    /// Ship one requirement in this terminal, in place of the console
    #[arg(long)]
    terminal: bool,
    /// Carry on with the demo in this folder
    #[arg(long, value_name = "DIR")]
    resume: Option<PathBuf>,
}

/// How a demo stands.
#[derive(Serialize)]
struct Report {
    /// Always `scripted`: no model took part.
    agent: &'static str,
    folder: PathBuf,
    home: PathBuf,
    repo: PathBuf,
    requirement: RequirementDetail,
    /// The gate that waits for a person.
    approval: Option<ApprovalView>,
    published_sha: Option<String>,
    /// The commands that carry on, in order. None once it is published.
    next: Vec<String>,
}

pub async fn run(args: Args, app: &App) -> Result<Exit> {
    let sample = match &args.resume {
        Some(folder) => Sample::open(folder)?,
        None => Sample::create().await?,
    };
    if !args.terminal {
        return console::run(&sample, &args, app).await;
    }
    // Ctrl-C is for `ship`, which detaches. This process stays, to say how to carry on.
    let _interrupt = signalled(&[SignalKind::interrupt()])?;
    let report = ship(&sample, &args, app).await;
    // Nothing is left running. The next command in that home starts a daemon, which goes on.
    let stopped = call::<serde_json::Value>(&sample, &["daemon", "stop"]).await;
    let report = report?;
    stopped?;

    if report.published_sha.is_none() {
        app.out.show(&report, paused)?;
        return Ok(Exit::Waiting);
    }
    let log = sample.git(&["log", "--graph", "--format=%h %s", "main"]).await?;
    app.out.show(&report, |page, report| published(page, report, &log))
}

async fn ship(sample: &Sample, args: &Args, app: &App) -> Result<Report> {
    let mut ship = workspace(sample)?;
    if args.resume.is_some() {
        ship.args(["ship", "--resume", KEY]);
    } else {
        terminal::note(|page| welcome(page, sample));
        add_agent(sample).await?;
        ship.args(["ship", TITLE, "--key", KEY, "--test", TEST_COMMAND]);
    }
    if app.out.is_json() {
        ship.stdout(std::io::stderr());
    }
    // However it ended, the requirement says how things stand.
    ship.status().await.map_err(|cause| Error::io("run `workspace ship`", cause))?;

    let requirement: RequirementDetail = call(sample, &["req", "show", KEY]).await?;
    let approval: Option<ApprovalView> = match requirement.approval {
        Some(id) => Some(call(sample, &["approval", "show", &id.to_string()]).await?),
        None => None,
    };
    let (mut published_sha, mut next) = (None, Vec::new());
    if requirement.status == RequirementStatus::Completed {
        published_sha = Some(sample.git(&["rev-parse", "main"]).await?);
    } else {
        next.extend(approval.as_ref().map(|it| {
            let (home, data) = (quote(&sample.home()), it.example.to_string());
            let data = shell_words::quote(&data);
            format!("workspace --home {home} approval respond {} --data {data}", it.id)
        }));
        next.push(format!("workspace demo --terminal --resume {}", quote(&sample.folder)));
    }
    let (folder, home, repo) = (sample.folder.clone(), sample.home(), sample.repo());
    Ok(Report { agent: "scripted", folder, home, repo, requirement, approval, published_sha, next })
}

async fn add_agent(sample: &Sample) -> Result<()> {
    let script = format!("{} {}", quote(binary()?), agent::MODE);
    let add = ["agent", "add", "scripted", "--provider", "command", "--command", &script];
    call::<serde_json::Value>(sample, &add).await.map(drop)
}

fn workspace(sample: &Sample) -> Result<Command> {
    let mut command = sample.command(binary()?);
    command.arg("--home").arg(sample.home());
    Ok(command)
}

async fn call<T: DeserializeOwned>(sample: &Sample, arguments: &[&str]) -> Result<T> {
    let failed =
        |cause: &dyn Display| Error::io(format!("run `workspace {}`", arguments[0]), cause);
    let mut command = workspace(sample)?;
    // These calls are the demo's own, whoever started it.
    for (variable, _) in AGENT_MARKS {
        command.env_remove(variable);
    }
    // In a group of its own, so that a Ctrl-C does not cut it short.
    command.arg("--json").args(arguments).stdin(Stdio::null()).process_group(0);
    let ran = command.output().await.map_err(|cause| failed(&cause))?;
    if let Ok(ErrorReply { error, .. }) = serde_json::from_slice(&ran.stdout) {
        return Err(error);
    }
    serde_json::from_slice(&ran.stdout).map_err(|cause| failed(&cause))
}

fn welcome(page: &mut Page, sample: &Sample) {
    page.heading("A demo with a scripted agent");
    page.line(
        "No model is called: the agent's words and edits are a script. The rest is real: git,\n\
        the review rounds, the tests, and two gates that only you can open.\n\n\
        The repo is a small tool that adds up a restaurant bill. Watch the reviews: the first\n\
        code will pass its tests and still be wrong.",
    );
    page.dim(format_args!("Everything stays in {}", sample.folder.display()));
    page.heading(format_args!("$ workspace ship \"{TITLE}\""));
}

fn paused(page: &mut Page, report: &Report) {
    page.line("");
    page.line(match report.approval {
        Some(_) => "The demo waits for you. To say yes and carry on:",
        None => "The demo has stopped, and nothing is published. To carry on:",
    });
    page.quote(report.next.join("\n"));
}

fn published(page: &mut Page, report: &Report, log: &str) {
    let repo = quote(&report.repo);
    page.line("");
    page.good("The review caught a lost cent, and what you confirmed is now on main:");
    page.quote(log);
    page.gap();
    page.field("Try it", format_args!("sh {repo}/bill.sh split 3 100.00"));
    page.field(
        "Its records",
        format_args!("workspace --home {} artifact list --req {KEY}", quote(&report.home)),
    );
    page.field("Remove it", format_args!("rm -rf {}", quote(&report.folder)));
    page.gap();
    page.line(
        "That agent was a script. With Codex or Claude Code signed in, run this in your own repo:",
    );
    page.quote("workspace ship \"what you want changed\"");
}

fn quote(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}
