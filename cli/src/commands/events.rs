use serde::Serialize;
use workspace_core::Result;
use workspace_core::model::Event;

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
        let events = app.client.list::<Event>("events/list", &args).await?;
        return app.out.show(&events, |page, list| {
            list.items.iter().for_each(|it| views::event::line(page, it));
            views::more(page, list);
        });
    }
    let after = match args.cursor {
        Some(cursor) => cursor,
        None => app.client.cursor().await?,
    };
    let mut feed = Feed::new(&app.client, "events", after).only(args.of);
    while let Some(event) = app.out.while_open(feed.next()).await? {
        app.out.show(&event, views::event::line)?;
    }
    Ok(Exit::Done)
}
