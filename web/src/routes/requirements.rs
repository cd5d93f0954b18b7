//! Requirements, AI-native and manual.

use axum::Json;
use axum::extract::{Path, Query, State};
use workspace_core::model::*;
use workspace_core::rules::*;
use workspace_core::store::*;
use workspace_core::{Code, Result};

use super::Routes;
use crate::app::App;
use crate::dto::*;
use crate::failure::{Created, Reply, created};
use crate::intake::By;

pub(super) fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list, submit))
        .routes(routes!(import))
        .routes(routes!(show, update))
        .routes(routes!(accept))
        .routes(routes!(assign))
        .routes(routes!(add_repo))
        .routes(routes!(prepare_workspace))
        .routes(routes!(develop))
        .routes(routes!(waive_step))
        .routes(routes!(change))
        .routes(routes!(comment))
        .routes(routes!(finish))
        .routes(routes!(reopen))
        .routes(routes!(pause))
        .routes(routes!(resume))
        .routes(routes!(unblock))
        .routes(routes!(cancel))
        .routes(routes!(archive))
        .routes(routes!(unarchive))
}

/// List requirements, newest first.
#[utoipa::path(
    get, path = "/api/requirements", params(RequirementFilter, Paging),
    responses((status = 200, body = List<RequirementSummary>))
)]
async fn list(
    State(app): State<App>,
    Query(filter): Query<RequirementFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<RequirementSummary>> {
    let list = app.read(move |it, home| {
        Ok(List::of(it.requirements(&filter, paging)?, |it| RequirementSummary::new(&it, home)))
    });
    Ok(Json(list.await?))
}

/// Submit a requirement, or create a manual one.
///
/// A manual one exists only if its `operation` succeeds.
#[utoipa::path(
    post, path = "/api/requirements",
    responses((status = 201, body = RequirementDetail))
)]
async fn submit(
    State(app): State<App>,
    By(by): By,
    Json(submit): Json<Submit>,
) -> Created<RequirementDetail> {
    created(changed(&app, app.engine.submit(submit, by).await?).await?)
}

/// Import a requirement whose designs and plan are agreed. It goes straight to the finals gate.
#[utoipa::path(post, path = "/api/imports", responses((status = 201, body = RequirementDetail)))]
async fn import(
    State(app): State<App>,
    By(by): By,
    Json(import): Json<Import>,
) -> Created<RequirementDetail> {
    created(changed(&app, app.engine.submit(import.into(), by).await?).await?)
}

/// Show a requirement.
#[utoipa::path(
    get, path = "/api/requirements/{key}",
    responses((status = 200, body = RequirementDetail))
)]
async fn show(State(app): State<App>, Path(key): Path<Key>) -> Reply<RequirementDetail> {
    Ok(Json(detail(&app, key).await?))
}

/// Change what it says, its priority, labels, due date, prerequisites or budget.
#[utoipa::path(
    patch, path = "/api/requirements/{key}",
    responses((status = 200, body = RequirementDetail))
)]
async fn update(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(update): Json<Update>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Update(update), by).await
}

/// Accept it and start the analysis.
#[utoipa::path(
    post, path = "/api/requirements/{key}/accept",
    responses((status = 200, body = RequirementDetail))
)]
async fn accept(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(assigned): Json<Assigned>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Accept(assigned), by).await
}

/// Choose its agents and review policies.
#[utoipa::path(
    post, path = "/api/requirements/{key}/assign",
    responses((status = 200, body = RequirementDetail))
)]
async fn assign(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(assigned): Json<Assigned>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Assign(assigned), by).await
}

/// Add a repo to it.
#[utoipa::path(
    post, path = "/api/requirements/{key}/repos",
    responses((status = 200, body = RequirementDetail))
)]
async fn add_repo(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(repo): Json<AddRepo>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::AddRepo(repo), by).await
}

/// Make its worktrees and run `setup`.
#[utoipa::path(
    post, path = "/api/requirements/{key}/prepare-workspace",
    responses((status = 200, body = RequirementDetail))
)]
async fn prepare_workspace(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::PrepareWorkspace, by).await
}

/// Start development: of the whole plan, of one step, or only the planning.
#[utoipa::path(
    post, path = "/api/requirements/{key}/develop",
    responses((status = 200, body = RequirementDetail))
)]
async fn develop(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(how): Json<Develop>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Develop(how), by).await
}

/// Leave out a step of its plan. The publish gate shows the reason.
#[utoipa::path(
    post, path = "/api/requirements/{key}/waive-step",
    responses((status = 200, body = RequirementDetail))
)]
async fn waive_step(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(waiver): Json<WaiveStep>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::WaiveStep(waiver), by).await
}

/// Change what is wanted. It goes back to the analysis, and keeps what is built.
///
/// Its open questions and its release's test proof are void.
#[utoipa::path(
    post, path = "/api/requirements/{key}/change",
    responses((status = 200, body = RequirementDetail))
)]
async fn change(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(ChangeRequest { text }): Json<ChangeRequest>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Change { text }, by).await
}

/// Send comments on its diff back to the coder, as one fix that is reviewed.
///
/// A finished requirement is reopened, which voids its release's test proof.
#[utoipa::path(
    post, path = "/api/requirements/{key}/comments",
    responses((status = 200, body = RequirementDetail))
)]
async fn comment(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(comments): Json<Comments>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Comment(comments), by).await
}

/// Commit, push and remove the worktrees.
#[utoipa::path(
    post, path = "/api/requirements/{key}/finish",
    responses((status = 200, body = RequirementDetail))
)]
async fn finish(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(Finish { message }): Json<Finish>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Finish { message }, by).await
}

/// Restore the worktrees of a finished requirement.
#[utoipa::path(
    post, path = "/api/requirements/{key}/reopen",
    responses((status = 200, body = RequirementDetail))
)]
async fn reopen(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Reopen, by).await
}

/// Stop its runs, and keep their sessions.
#[utoipa::path(
    post, path = "/api/requirements/{key}/pause",
    responses((status = 200, body = RequirementDetail))
)]
async fn pause(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Pause, by).await
}

/// Go on after a pause.
#[utoipa::path(
    post, path = "/api/requirements/{key}/resume",
    responses((status = 200, body = RequirementDetail))
)]
async fn resume(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Resume, by).await
}

/// Lift its block: try again, grant rounds, or waive.
#[utoipa::path(
    post, path = "/api/requirements/{key}/unblock",
    responses((status = 200, body = RequirementDetail))
)]
async fn unblock(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(unblock): Json<Unblock>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Unblock(unblock), by).await
}

/// Stop it for good. Its branches are kept.
#[utoipa::path(
    post, path = "/api/requirements/{key}/cancel",
    responses((status = 200, body = RequirementDetail))
)]
async fn cancel(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(Reason { reason }): Json<Reason>,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Cancel { reason }, by).await
}

/// Hide a closed requirement from the lists.
#[utoipa::path(
    post, path = "/api/requirements/{key}/archive",
    responses((status = 200, body = RequirementDetail))
)]
async fn archive(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Archive, by).await
}

/// Show it in the lists again.
#[utoipa::path(
    post, path = "/api/requirements/{key}/unarchive",
    responses((status = 200, body = RequirementDetail))
)]
async fn unarchive(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
) -> Reply<RequirementDetail> {
    send(&app, key, RequirementCommand::Unarchive, by).await
}

async fn send(
    app: &App,
    key: Key,
    command: RequirementCommand,
    by: Origin,
) -> Reply<RequirementDetail> {
    let receipt = app.engine.requirement(key).send(command, by).await?;
    Ok(Json(changed(app, receipt).await?))
}

async fn changed(
    app: &App,
    Receipt { owner, operation, .. }: Receipt,
) -> Result<RequirementDetail> {
    match (detail(app, owner.key().clone()).await, operation) {
        // A manual create that fails takes the requirement with it, and leaves only its operation.
        (Err(gone), Some(id)) if gone.code == Code::NotFound => {
            let failed: Operation = app.read(move |it, _| it.get(id.0)).await?;
            Err(failed.error.unwrap_or(gone).entity("operation", id))
        }
        (detail, _) => {
            let mut detail = detail?;
            detail.summary.operation = operation;
            Ok(detail)
        }
    }
}

pub(crate) async fn detail(app: &App, key: Key) -> Result<RequirementDetail> {
    let settings = app.settings();
    app.read(move |it, home| {
        let requirement = it.requirement(&key)?;
        let usage = it.usage(&requirement.owner())?;
        Ok(RequirementDetail::new(requirement, usage, home, &settings))
    })
    .await
}
