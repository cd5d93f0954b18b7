use std::time::Duration;

use console::Term;
use workspace_core::Result;
use workspace_core::model::{Event, Owner};
use workspace_web::dto::Dashboard;

use crate::app::App;
use crate::arguments::examples;
use crate::client::Feed;
use crate::terminal::Page;
use crate::terminal::text::{self, ago, maybe, words};
use crate::views;

/// Show what waits for you and what runs
#[derive(clap::Args)]
#[command(after_help = examples!("status", "status --watch"))]
pub struct Args {
    /// Show it again whenever something happens
    #[arg(long)]
    watch: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let mut dashboard: Dashboard = app.client.get("dashboard").await?;
    let mut feed = Feed::new(&app.client, "events", dashboard.cursor);
    loop {
        if args.watch && !app.out.is_json() && Term::stdout().is_term() {
            app.out.raw("\x1b[H\x1b[2J")?;
        }
        app.out.show(&dashboard, show)?;
        if !args.watch || app.out.while_open(feed.next::<Event>()).await?.is_none() {
            return Ok(());
        }
        // Events come in bursts, and one picture does for each.
        tokio::time::sleep(Duration::from_millis(100)).await;
        feed.skip_arrived();
        dashboard = app.client.get("dashboard").await?;
    }
}

fn show(page: &mut Page, it: &Dashboard) {
    let Dashboard { needs_you, running, operations, counts, .. } = it;
    if counts.requirements == 0 {
        page.line("There is no requirement yet.");
        return page.next(["In a checkout: workspace ship \"what to build\""]);
    }
    if let Some(oldest) = needs_you.approvals.first() {
        page.heading("Waiting for you");
        let rows = needs_you.approvals.iter();
        page.table(
            ["approval", "for", "asked", "question"],
            rows.map(|it| {
                [
                    it.id.to_string(),
                    views::owner(&it.requirement, &it.release, it.chat),
                    ago(it.created_at),
                    it.title.clone(),
                ]
            }),
        );
        page.next([format!("workspace approval respond {}", oldest.id)]);
    }
    for it in &needs_you.requirements {
        it.block
            .iter()
            .for_each(|block| views::block(page, &Owner::Requirement(it.key.clone()), block));
    }
    for it in &needs_you.releases {
        let owner = Owner::Release(it.key.clone());
        if let Some(block) = &it.block {
            views::block(page, &owner, block);
        } else {
            page.gap();
            page.warn(format_args!(
                "The release {} is stale: {}",
                it.key,
                maybe(it.stale_reason.as_ref())
            ));
            page.next([owner.command("show")]);
        }
    }
    if !running.is_empty() || !operations.is_empty() {
        page.heading("Running");
        let jobs = running.iter().map(|it| {
            let latest = maybe(it.latest.as_ref().map(|line| format!(": {}", line.text)));
            let doing = format!("{} (run {}){latest}", it.job.kind.words(), it.run);
            [
                views::owner(&it.job.requirement, &it.job.release, it.job.chat),
                it.agent.to_string(),
                ago(it.started_at),
                doing,
            ]
        });
        let tasks = operations.iter().map(|it| {
            [
                views::owner(&it.requirement, &it.release, None),
                "engine".into(),
                ago(it.created_at),
                it.title.clone(),
            ]
        });
        page.table(["for", "by", "started", "doing"], jobs.chain(tasks));
    }
    if page.as_str().is_empty() {
        page.line("Nothing runs, and no question is open.");
        page.next(["workspace req list"]);
    }
    page.gap();
    page.field(
        "Requirements",
        text::list(counts.by_status.iter().map(|(status, n)| format!("{n} {}", words(status)))),
    );
    page.field(
        "Releases",
        text::list(counts.releases.iter().map(|(status, n)| format!("{n} {}", words(status)))),
    );
    page.field("Queued jobs", maybe(Some(counts.queued_jobs).filter(|n| *n > 0)));
}
