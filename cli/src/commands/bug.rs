use clap::Subcommand;
use serde::Serialize;
use workspace_core::Result;
use workspace_core::model::{BugId, BugStatus};
use workspace_web::dto::{BugView, Reason};

use crate::app::{App, Exit};
use crate::arguments::{Of, Paging, examples, word};
use crate::terminal::Page;
use crate::terminal::text::{maybe, words};

#[derive(Subcommand)]
pub enum Command {
    /// List bugs
    #[command(after_help = examples!("bug list --release may --status open"))]
    List(Filter),
    /// Show a bug, and how to reproduce it
    #[command(after_help = examples!("bug show 3"))]
    Show { id: BugId },
    /// Set aside a bug that is wrong; the tests must still pass
    #[command(after_help = examples!("bug dismiss 3 --reason \"that is the agreed behaviour\""))]
    Dismiss {
        id: BugId,
        /// Why, for the record
        #[arg(long, value_name = "T")]
        reason: String,
    },
}

#[derive(clap::Args, Serialize)]
pub struct Filter {
    #[command(flatten)]
    #[serde(flatten)]
    of: Of,
    #[arg(long, value_parser = word::<BugStatus>())]
    status: Option<BugStatus>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let client = &app.client;
    match command {
        Command::List(filter) => {
            let header = ["id", "status", "requirement", "repo", "title"];
            app.table("bugs", &filter, "No bugs.", header, row).await
        }
        Command::Show { id } => app.out.show(&client.get(&format!("bugs/{id}")).await?, show),
        Command::Dismiss { id, reason } => {
            let bug: BugView =
                client.post(&format!("bugs/{id}/dismiss"), &Reason { reason }).await?;
            app.out.say(&bug, format_args!("Dismissed bug {id}."))
        }
    }
}

fn row(it: &BugView) -> [String; 5] {
    let (requirement, repo) = (it.requirement.to_string(), it.repo.to_string());
    [it.id.to_string(), words(it.status), requirement, repo, it.title.clone()]
}

fn show(page: &mut Page, it: &BugView) {
    page.heading(format_args!("Bug {}: {}", it.id, it.title));
    page.field("Status", words(it.status));
    page.field("Reason", maybe(it.dismissal.as_ref()));
    page.field("Severity", it.severity);
    page.field("Requirement", &it.requirement);
    page.field("Repo", &it.repo);
    page.field("File", maybe(it.file.as_ref()));
    page.field("Found by", format_args!("test run {} of the release {}", it.test_run, it.release));
    page.field("Steps", &it.steps);
}
