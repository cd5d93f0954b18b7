use clap::Subcommand;
use jiff::Timestamp;
use serde::Serialize;
use workspace_core::Result;
use workspace_core::model::*;
use workspace_web::dto::{JobDetail, JobSummary, Reason, Steering};

use crate::app::{App, Exit};
use crate::arguments::{Of, Paging, examples, word};
use crate::terminal::Page;
use crate::terminal::text::{ago, maybe, time, words};
use crate::views;

#[derive(Subcommand)]
pub enum Command {
    /// List jobs
    #[command(after_help = examples!("job list --req pay", "job list --status running"))]
    List(Filter),
    /// Show a job and its runs
    #[command(after_help = examples!("job show 41"))]
    Show { id: JobId },
    /// End a job and all its processes; what it belongs to blocks
    #[command(after_help = examples!("job cancel 41 --reason \"wrong approach\""))]
    Cancel {
        id: JobId,
        /// Why, for the record
        #[arg(long, value_name = "T")]
        reason: String,
    },
    /// Queue a stopped job again
    #[command(after_help = examples!("job retry 41"))]
    Retry { id: JobId },
    /// Give a running job's agent a new direction
    #[command(after_help = examples!("job steer 41 \"Use the existing retry helper\""))]
    Steer {
        id: JobId,
        /// What the agent should know or do
        text: String,
    },
}

#[derive(clap::Args, Serialize)]
pub struct Filter {
    #[command(flatten)]
    #[serde(flatten)]
    of: Of,
    #[arg(long, value_parser = word::<JobStatus>())]
    status: Option<JobStatus>,
    #[arg(long, value_parser = word::<Role>())]
    role: Option<Role>,
    #[arg(long, value_parser = word::<JobKind>())]
    r#type: Option<JobKind>,
    /// Only those that this agent has run
    #[arg(long, value_name = "A")]
    agent: Option<AgentName>,
    /// Only newer ones, such as 2027-01-31T09:00:00Z
    #[arg(long, value_name = "TIME")]
    created_after: Option<Timestamp>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let client = &app.client;
    let job = match command {
        Command::List(filter) => {
            let header = ["id", "type", "status", "queued", "for"];
            return app.table("jobs", &filter, "No jobs.", header, row).await;
        }
        Command::Show { id } => client.get(&format!("jobs/{id}")).await?,
        Command::Cancel { id, reason } => {
            client.post(&format!("jobs/{id}/cancel"), &Reason { reason }).await?
        }
        Command::Steer { id, text } => {
            client.post(&format!("jobs/{id}/steer"), &Steering { text }).await?
        }
        Command::Retry { id } => client.act(&format!("jobs/{id}/retry")).await?,
    };
    app.out.show(&job, show)
}

fn row(it: &JobSummary) -> [String; 5] {
    let owner = views::owner(&it.requirement, &it.release, it.chat);
    [it.id.to_string(), it.kind.words(), words(it.status), ago(it.created_at), owner]
}

fn show(page: &mut Page, it: &JobDetail) {
    page.heading(format_args!("Job {}: {}, {}", it.id, it.kind.words(), words(it.status)));
    page.field("For", views::owner(&it.requirement, &it.release, it.chat));
    page.field("Step", maybe(it.step.as_ref()));
    page.field("Attempt", it.attempt);
    page.field("Waits until", maybe(it.not_before.map(time)));
    page.field("Error", maybe(it.error.as_ref()));
    let Some(last) = it.history.last() else { return };
    page.gap();
    let rows = it.history.iter().map(|run| {
        let (started, usage) = (time(run.started_at), views::usage(&run.usage));
        [run.id.to_string(), run.agent.to_string(), words(run.status), started, usage]
    });
    page.table(["run", "agent", "status", "started", "usage"], rows);
    page.next([format!("workspace run events {}", last.id)]);
}
