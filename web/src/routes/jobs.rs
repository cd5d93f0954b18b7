//! Work for agents.

use workspace_core::rules::{JobCommand, job_actions};
use workspace_core::store::*;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![list, show, cancel, retry, steer]
}

/// List jobs, newest first.
#[utoipa::path(
    get, path = "/api/jobs", params(OwnerFilter, JobFilter, Paging),
    responses((status = 200, body = List<JobSummary>))
)]
async fn list(
    State(app): State<App>,
    Query(of): Query<OwnerFilter>,
    Query(filter): Query<JobFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<JobSummary>> {
    app.list(move |it| it.jobs(&of, &filter, paging)).await
}

/// Show a job with its runs.
#[utoipa::path(get, path = "/api/jobs/{id}", responses((status = 200, body = JobDetail)))]
async fn show(State(app): State<App>, Path(id): Path<JobId>) -> Reply<JobDetail> {
    let detail = app.read(move |it, _| {
        let job: Job = it.get(id.0)?;
        Ok(JobDetail {
            actions: job_actions(&job, &it.blocks_of(&job.owner)?),
            history: it.runs_of(id)?.into_iter().map(Into::into).collect(),
            summary: job.into(),
        })
    });
    Ok(Json(detail.await?))
}

/// Cancel a job, and end its processes.
#[utoipa::path(post, path = "/api/jobs/{id}/cancel", responses((status = 200, body = JobDetail)))]
async fn cancel(
    State(app): State<App>,
    Path(id): Path<JobId>,
    By(by): By,
    Json(Reason { reason }): Json<Reason>,
) -> Reply<JobDetail> {
    app.engine.send_to_job(id, JobCommand::Cancel { reason }, by).await?;
    show(State(app), Path(id)).await
}

/// Run a stopped job again.
#[utoipa::path(post, path = "/api/jobs/{id}/retry", responses((status = 200, body = JobDetail)))]
async fn retry(State(app): State<App>, Path(id): Path<JobId>, By(by): By) -> Reply<JobDetail> {
    app.engine.send_to_job(id, JobCommand::Retry, by).await?;
    show(State(app), Path(id)).await
}

/// Give a running job's agent a new direction. It shows in the transcript as type `steer`.
#[utoipa::path(post, path = "/api/jobs/{id}/steer", responses((status = 200, body = JobDetail)))]
async fn steer(
    State(app): State<App>,
    Path(id): Path<JobId>,
    By(by): By,
    Json(Steering { text }): Json<Steering>,
) -> Reply<JobDetail> {
    app.engine.send_to_job(id, JobCommand::Steer { text }, by).await?;
    show(State(app), Path(id)).await
}
