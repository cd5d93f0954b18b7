use clap::Subcommand;
use workspace_core::Result;
use workspace_core::model::{RunEvent, RunId};
use workspace_web::dto::RunView;

use crate::app::App;
use crate::arguments::{Paging, examples};
use crate::client::Feed;
use crate::terminal::Page;
use crate::terminal::text::{maybe, time, words};
use crate::views;

#[derive(Subcommand)]
pub enum Command {
    /// Show one run
    #[command(after_help = examples!("run show 31"))]
    Show { id: RunId },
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

pub async fn run(app: &App, command: Command) -> Result<()> {
    match command {
        Command::Show { id } => app.out.show(&app.client.get(&format!("runs/{id}")).await?, show),
        Command::Events { id, follow: false, paging } => {
            let events = app.client.list::<RunEvent>(&format!("runs/{id}/events"), &paging).await?;
            app.out.show(&events, |page, list| {
                list.items.iter().for_each(|it| views::event::transcript(page, it));
                views::more(page, list);
            })
        }
        Command::Events { id, follow: true, paging } => {
            let mut feed =
                Feed::new(&app.client, format!("runs/{id}/stream"), paging.cursor.unwrap_or(0));
            while let Some(event) = app.out.while_open(feed.next()).await? {
                app.out.show(&event, views::event::transcript)?;
            }
            Ok(())
        }
    }
}

fn show(page: &mut Page, it: &RunView) {
    page.heading(format_args!("Run {}: {}", it.id, words(it.status)));
    page.field("For", views::owner(&it.requirement, &it.release));
    page.field("Job", format_args!("{}, attempt {}", it.job, it.attempt));
    page.field("Agent", format_args!("{} ({})", it.agent, it.provider));
    page.field("Started", time(it.started_at));
    page.field("Ended", maybe(it.finished_at.map(time)));
    page.field("Usage", views::usage(&it.usage));
    page.field("Error", maybe(it.error.as_ref()));
    page.next([format!("workspace run events {}", it.id)]);
}
