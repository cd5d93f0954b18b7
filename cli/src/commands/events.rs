use serde::Serialize;
use workspace_core::Result;

use crate::app::{App, Exit};
use crate::arguments::{Of, examples};
use crate::client::Feed;
use crate::views;

#[derive(clap::Args, Serialize)]
#[command(after_help = examples!("events --req pay", "events --after 1200 --follow --json"))]
pub struct Args {
    /// Only what came after this event
    #[arg(long = "after", visible_alias = "cursor", value_name = "CURSOR")]
    cursor: Option<i64>,
    /// The most to list, up to 200
    #[arg(long, value_name = "N", conflicts_with = "follow")]
    limit: Option<u32>,
    /// Print each new event as it happens
    #[arg(long)]
    #[serde(skip)]
    follow: bool,
    #[command(flatten)]
    #[serde(flatten)]
    of: Of,
}

pub async fn run(app: &App, args: Args) -> Result<Exit> {
    if !args.follow {
        return app.lines("events/list", &args, views::event::line).await;
    }
    let after = match args.cursor {
        Some(cursor) => cursor,
        None => app.client.cursor().await?,
    };
    app.follow(Feed::new(&app.client, "events", after).only(args.of), views::event::line).await
}
