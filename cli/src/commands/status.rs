use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::Duration;

use console::Term;
use workspace_core::Result;
use workspace_core::model::{Event, Health, RequirementStatus};
use workspace_web::dto::{Dashboard, List, RequirementSummary};

use crate::app::{App, Exit};
use crate::arguments::examples;
use crate::client::Feed;
use crate::terminal::Page;
use crate::terminal::text::{self, ago, maybe, words};
use crate::views::{self, requirement};

#[derive(clap::Args)]
#[command(after_help = examples!("status", "status --watch"))]
pub struct Args {
    /// Show it again whenever something happens
    #[arg(long)]
    watch: bool,
}

pub async fn run(app: &App, args: Args) -> Result<Exit> {
    let mut dashboard: Dashboard = app.client.get("dashboard").await?;
    let mut feed = Feed::new(&app.client, "events", dashboard.cursor);
    loop {
        let resting = if app.out.is_json() { Vec::new() } else { resting(app, &dashboard).await? };
        if args.watch && !app.out.is_json() && Term::stdout().is_term() {
            app.out.raw("\x1b[H\x1b[2J")?;
        }
        app.out.show(&dashboard, |page, it| show(page, it, &resting))?;
        if !args.watch || app.out.while_open(feed.next::<Event>()).await?.is_none() {
            return Ok(Exit::Done);
        }
        // Events come in bursts, and one picture does for each.
        tokio::time::sleep(Duration::from_millis(100)).await;
        feed.skip_arrived();
        dashboard = app.client.get("dashboard").await?;
    }
}

/// The newest requirements that ask no question, and yet go on only when a person says so.
async fn resting(app: &App, dashboard: &Dashboard) -> Result<Vec<List<RequirementSummary>>> {
    use RequirementStatus::{Active, Ready};
    let (counts, mut groups) = (&dashboard.counts, Vec::new());
    for (status, health) in
        [(Ready, Health::Idle), (Active, Health::Paused), (Active, Health::Idle)]
    {
        if counts.by_status.contains_key(&status) && counts.by_health.contains_key(&health) {
            let query = [("status", status.into()), ("health", health.into()), ("limit", "10")];
            groups.push(app.client.list("requirements", &query).await?);
        }
    }
    Ok(groups)
}

fn show(page: &mut Page, it: &Dashboard, resting: &[List<RequirementSummary>]) {
    let Dashboard { needs_you, running, operations, counts, .. } = it;
    if counts.requirements == 0 {
        page.line("There is no requirement yet.");
        return page.next(["In a checkout: workspace ship \"what to build\""]);
    }
    if let Some(oldest) = needs_you.approvals.first() {
        page.heading("Waiting for you");
        let rows = needs_you.approvals.iter().map(|it| {
            let owner = views::owner(&it.requirement, &it.release, it.chat);
            [it.id.to_string(), owner, ago(it.created_at), it.title.clone()]
        });
        page.table(["approval", "for", "asked", "question"], rows);
        page.next([format!("workspace approval respond {}", oldest.id)]);
    }
    for it in needs_you.requirements.iter().filter(|it| it.health != Health::Paused) {
        requirement::ways_on(page, it);
    }
    for it in &needs_you.releases {
        if let (None, Some(reason)) = (&it.block, &it.stale_reason) {
            page.gap();
            page.warn(format_args!("The release {} is stale: {reason}", it.key));
        }
        views::release::ways_on(page, it);
    }
    if resting.iter().any(|it| !it.items.is_empty()) {
        page.heading("Yours to move on");
        let rows = resting.iter().flat_map(|it| &it.items).map(requirement::row);
        page.table(requirement::HEADER, rows);
        page.next(resting.iter().filter_map(|it| requirement::next(it.items.first()?)));
        let more = resting.iter().any(|it| it.next.is_some());
        page.next(more.then_some("There are more: workspace req list"));
    }
    if !running.is_empty() || !operations.is_empty() {
        page.heading("Running");
        let jobs = running.iter().map(|it| {
            let owner = views::owner(&it.job.requirement, &it.job.release, it.job.chat);
            let latest = maybe(it.latest.as_ref().map(|line| format!(": {}", line.text)));
            let doing = format!("{} (run {}){latest}", it.job.kind.words(), it.run);
            [owner, it.agent.to_string(), ago(it.started_at), doing]
        });
        let tasks = operations.iter().map(|it| {
            let owner = views::owner(&it.requirement, &it.release, None);
            [owner, "engine".into(), ago(it.created_at), it.title.clone()]
        });
        page.table(["for", "by", "started", "doing"], jobs.chain(tasks));
    }
    if page.as_str().is_empty() {
        page.line("Nothing runs, and no question is open.");
        page.next(["workspace req list"]);
    }
    page.gap();
    page.field("Requirements", tally(&counts.by_status));
    page.field("Releases", tally(&counts.releases));
    page.field("Queued jobs", maybe(Some(counts.queued_jobs).filter(|n| *n > 0)));
}

fn tally(counts: &BTreeMap<impl Display, u64>) -> String {
    text::list(counts.iter().map(|(status, n)| format!("{n} {}", words(status))))
}
