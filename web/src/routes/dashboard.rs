//! Everything at a glance, from one snapshot.

use workspace_core::home::Home;
use workspace_core::limits::{KIB, excerpt};
use workspace_core::store::*;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![show]
}

/// Show what needs a person, what is running, and the counts.
#[utoipa::path(get, path = "/api/dashboard", responses((status = 200, body = Dashboard)))]
pub(super) async fn show(State(app): State<App>) -> Reply<Dashboard> {
    let dashboard = app.read(|it, home| {
        Ok(Dashboard {
            cursor: it.last_event()?,
            needs_you: needs_you(it, home)?,
            running: it.running_jobs()?.into_iter().map(running).collect(),
            operations: it.running_operations(None)?.into_iter().map(Into::into).collect(),
            counts: counts(it)?,
        })
    });
    Ok(Json(dashboard.await?))
}

fn needs_you(reader: &Reader, home: &Home) -> Result<NeedsYou> {
    let pending =
        reader.approvals(&OwnerFilter::default(), &ApprovalFilter::default(), Paging::default())?;
    let (requirements, releases) = (reader.blocked_requirements()?, reader.stuck_releases()?);
    Ok(NeedsYou {
        approvals: super::approvals::views(reader, pending)?.items,
        requirements: requirements.iter().map(|it| RequirementSummary::new(it, home)).collect(),
        releases: releases.iter().map(|it| ReleaseSummary::new(it, home)).collect(),
    })
}

fn running((job, run, latest): (Job, Run, Option<RunEvent>)) -> RunningJob {
    RunningJob {
        job: job.into(),
        run: run.id,
        agent: run.agent,
        started_at: run.started_at,
        latest: latest.map(|line| RunEvent { text: excerpt(&line.text, KIB), ..line }),
    }
}

fn counts(reader: &Reader) -> Result<Counts> {
    let mut counts = Counts {
        releases: reader.release_tallies()?.into_iter().collect(),
        queued_jobs: reader.loads()?.values().map(|it| it.queued).sum(),
        ..Counts::default()
    };
    for Tally { status, stage, health, count } in reader.requirement_tallies()? {
        counts.requirements += count;
        *counts.by_status.entry(status).or_default() += count;
        *counts.by_health.entry(health).or_default() += count;
        if let Some(stage) = stage {
            *counts.by_workflow_status.entry(stage).or_default() += count;
        }
    }
    Ok(counts)
}
