//! The demo in the browser: several requirements at different stages, with their gates waiting.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;
use workspace_core::{Error, Result};
use workspace_web::dto::{ApprovalView, Invitation, List, RequirementDetail};

use super::sample::{Sample, TEST_COMMAND};
use super::stories::{self, CURRENCY, ROUND, TIP};
use super::{Args, KEY, TITLE, add_agent, call, quote};
use crate::app::{App, ENDINGS, Exit, signalled};
use crate::terminal::{self, Page};

#[derive(Serialize)]
struct Report {
    /// Always `scripted`: no model took part.
    agent: &'static str,
    folder: PathBuf,
    home: PathBuf,
    repo: PathBuf,
    /// Opens the console and pairs the browser, once, within five minutes.
    link: String,
    /// The gates that wait for a person.
    approvals: Vec<ApprovalView>,
    /// The command that ends the demo's daemon.
    stop: String,
}

pub async fn run(sample: &Sample, args: &Args, app: &App) -> Result<Exit> {
    let left = signalled(&ENDINGS)?;
    let attached = terminal::is_interactive() && !app.out.is_json();
    let visit = async {
        let report = open(sample, args).await?;
        app.out.show(&report, |page, report| invite(page, report, attached))?;
        if attached {
            std::future::pending::<()>().await;
        }
        Ok(())
    };
    let ended = tokio::select! {
        shown = visit => match shown {
            Ok(()) => return Ok(Exit::Done),
            failed => failed,
        },
        () = left => Ok(()),
    };
    let stopped = call::<Value>(sample, &["daemon", "stop"]).await;
    ended.and(stopped)?;
    terminal::note(|page| farewell(page, sample));
    Ok(Exit::Done)
}

async fn open(sample: &Sample, args: &Args) -> Result<Report> {
    if args.resume.is_none() {
        terminal::note(|page| page.dim("Setting up a sample repo with five requirements…"));
        seed(sample).await?;
    }
    let mut start = vec!["web", "start", "--port", "0"];
    start.extend(args.no_open.then_some("--no-open"));
    let Invitation { status, pairing_code, .. } = call(sample, &start).await?;
    let approvals: List<ApprovalView> = call(sample, &["approval", "list"]).await?;
    Ok(Report {
        agent: "scripted",
        folder: sample.folder.clone(),
        home: sample.home(),
        repo: sample.repo(),
        link: format!("{}/#code={pairing_code}", status.url.unwrap_or_default()),
        approvals: approvals.items,
        stop: format!("workspace --home {} daemon stop", quote(&sample.home())),
    })
}

/// Leaves one requirement at each of three gates, one in development and one in the backlog.
async fn seed(sample: &Sample) -> Result<()> {
    add_agent(sample).await?;
    call::<Value>(sample, &["repo", "add", "bill", ".", "--test", TEST_COMMAND]).await?;
    for (key, title) in [(KEY, TITLE)].into_iter().chain(stories::ALL.map(|it| (it.key, it.title)))
    {
        call::<Value>(sample, &["req", "submit", title, "--key", key, "--repo", "bill", "--ship"])
            .await?;
    }
    approve_designs(sample, KEY).await?;
    let rest =
        tokio::join!(next_gate(sample, KEY), start(sample, ROUND.key), start(sample, CURRENCY.key));
    rest.0.and(rest.1).and(rest.2)?;
    approve_designs(sample, TIP.key).await
}

async fn start(sample: &Sample, key: &str) -> Result<ApprovalView> {
    call::<Value>(sample, &["req", "accept", key]).await?;
    next_gate(sample, key).await
}

/// Without a terminal, `ship` follows a requirement to its next gate and stops there.
async fn next_gate(sample: &Sample, key: &str) -> Result<ApprovalView> {
    call::<Value>(sample, &["ship", "--resume", key]).await?;
    let requirement: RequirementDetail = call(sample, &["req", "show", key]).await?;
    let id = requirement
        .approval
        .ok_or_else(|| Error::internal(format!("The demo's `{key}` stopped short of its gate.")))?;
    call(sample, &["approval", "show", &id.to_string()]).await
}

/// Part of setting the scene, in a home that was made a moment ago. It never confirms a publish.
async fn approve_designs(sample: &Sample, key: &str) -> Result<()> {
    let gate = start(sample, key).await?;
    let (id, data) = (gate.id.to_string(), gate.example.to_string());
    call::<Value>(sample, &["approval", "respond", &id, "--data", &data]).await.map(drop)
}

fn invite(page: &mut Page, report: &Report, attached: bool) {
    page.heading("A demo with a scripted agent");
    page.line(
        "No model is called: the agent's words and edits are a script. Git, the reviews, the tests\n\
        and the gates are real. The demo approved two designs to get that far; the rest is yours.",
    );
    page.gap();
    for approval in &report.approvals {
        page.line(format_args!("  {}: {}", approval.title, approval.about));
    }
    page.gap();
    page.field("Open", &report.link);
    page.field("Files", report.folder.display());
    page.field("Stop", if attached { "Ctrl-C" } else { &report.stop });
    page.gap();
    page.dim("No browser here? `workspace demo --terminal` shows one requirement in the terminal.");
}

fn farewell(page: &mut Page, sample: &Sample) {
    page.line("");
    page.field("Come back", format_args!("workspace demo --resume {}", quote(&sample.folder)));
    page.field("Remove it", format_args!("rm -rf {}", quote(&sample.folder)));
}
