use clap::Subcommand;
use workspace_core::Result;
use workspace_core::model::RunId;
use workspace_web::dto::{DiagnosisView, RunView};

use crate::app::{App, Exit};
use crate::arguments::{Paging, examples};
use crate::client::Feed;
use crate::terminal::Page;
use crate::terminal::text::{maybe, one_line, time, words};
use crate::views;

#[derive(Subcommand)]
pub enum Command {
    /// Show one run
    #[command(after_help = examples!("run show 31"))]
    Show { id: RunId },
    /// Show why a run went as it did: its error, its last events and the end of its log
    #[command(after_help = examples!("run diagnose 31", "run diagnose 31 --json"))]
    Diagnose { id: RunId },
    /// Print a run's transcript
    #[command(after_help = examples!("run events 31", "run events 31 --follow"))]
    Events {
        id: RunId,
        /// Go on printing until the run ends
        #[arg(long, conflicts_with = "limit")]
        follow: bool,
        #[command(flatten)]
        paging: Paging,
    },
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    match command {
        Command::Show { id } => app.out.show(&app.client.get(&format!("runs/{id}")).await?, show),
        Command::Diagnose { id } => {
            app.out.show(&app.client.get(&format!("runs/{id}/diagnosis")).await?, diagnosis)
        }
        Command::Events { id, follow: false, paging } => {
            app.lines(&format!("runs/{id}/events"), &paging, views::event::transcript).await
        }
        Command::Events { id, follow: true, paging } => {
            let (path, after) = (format!("runs/{id}/stream"), paging.cursor.unwrap_or(0));
            app.follow(Feed::new(&app.client, path, after), views::event::transcript).await
        }
    }
}

fn show(page: &mut Page, it: &RunView) {
    facts(page, it);
    let verb = if it.error.is_some() { "diagnose" } else { "events" };
    page.next([format!("workspace run {verb} {}", it.id)]);
}

fn diagnosis(page: &mut Page, it: &DiagnosisView) {
    const EVENTS: usize = 20;
    const LOG_LINES: usize = 40;
    facts(page, &it.run);
    for run in &it.earlier_runs {
        let error = maybe(run.error.as_ref().map(|it| format!(": {}", one_line(it))));
        page.field(&format!("Run {}", run.id), format_args!("{}{error}", words(run.status)));
    }
    if !it.events.is_empty() {
        page.heading("Its last events");
        let last = &it.events[it.events.len().saturating_sub(EVENTS)..];
        last.iter().for_each(|it| views::event::transcript(page, it));
    }
    if let Some(log) = it.logs.first() {
        page.heading(format_args!("The end of the log of run {}", log.run));
        let lines: Vec<_> = log.text.lines().collect();
        page.quote(lines[lines.len().saturating_sub(LOG_LINES)..].join("\n"));
    }
    page.gap();
    let diagnose = format!("workspace run diagnose {}", it.run.id);
    page.next(it.block.iter().flat_map(|it| &it.next).filter(|it| **it != diagnose));
    page.next([format!("workspace run events {}", it.run.id)]);
}

fn facts(page: &mut Page, it: &RunView) {
    page.heading(format_args!("Run {}: {}", it.id, words(it.status)));
    page.field("For", views::owner(&it.requirement, &it.release, it.chat));
    page.field("Job", format_args!("{}, attempt {}", it.job, it.attempt));
    page.field("Agent", format_args!("{} ({})", it.agent, it.provider));
    page.field("Started", time(it.started_at));
    page.field("Ended", maybe(it.finished_at.map(time)));
    page.field("Usage", views::usage(&it.usage));
    page.field("Error", maybe(it.error.as_ref()));
}
