use jiff::SignedDuration;
use jiff::civil::Date;
use serde::Serialize;
use workspace_core::Result;
use workspace_core::model::{AgentName, Key, UsageGroup};
use workspace_core::store::UsageRow;
use workspace_web::dto::UsageReport;

use crate::app::{App, Exit};
use crate::arguments::{Paging, examples, word};
use crate::terminal::text::maybe;
use crate::views;

const BAR_WIDTH: f64 = 24.0;

#[derive(clap::Args, Serialize)]
#[command(after_help = examples!("usage", "usage --by requirement --since 2027-01-01", "usage --by run --req pay"))]
pub struct Args {
    /// What each row stands for
    #[arg(long, value_parser = word::<UsageGroup>(), default_value = "day")]
    by: UsageGroup,
    /// From this day on
    #[arg(long, value_name = "DATE")]
    since: Option<Date>,
    /// Up to and including this day
    #[arg(long, value_name = "DATE")]
    until: Option<Date>,
    /// Only this requirement, with its release
    #[arg(long = "req", value_name = "KEY")]
    requirement: Option<Key>,
    /// Only this agent
    #[arg(long, value_name = "A")]
    agent: Option<AgentName>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

pub async fn run(app: &App, args: Args) -> Result<Exit> {
    let report: UsageReport = app.client.query("usage", &args).await?;
    app.out.show(&report, |page, UsageReport { rows, total }| {
        let Some(most) = rows.items.iter().map(|it| it.usage.tokens().max(1)).max() else {
            return page.line("No agent runs.");
        };
        let bar = |it: &UsageRow| (it.usage.tokens() as f64 / most as f64 * BAR_WIDTH).ceil();
        let lines = rows.items.iter().map(|it| row(it, bar(it) as usize)).chain([row(total, 0)]);
        page.table([args.by.into(), "runs", "tokens in", "out", "cost", "time", ""], lines);
        views::more(page, rows);
    })
}

fn row(it: &UsageRow, bar: usize) -> [String; 7] {
    [
        it.name.clone(),
        it.runs.to_string(),
        it.usage.input_tokens.to_string(),
        it.usage.output_tokens.to_string(),
        maybe(it.usage.cost_usd.map(|cost| format!("${cost:.2}"))),
        format!("{:#}", SignedDuration::from_secs(it.seconds.round() as i64)),
        "█".repeat(bar),
    ]
}
