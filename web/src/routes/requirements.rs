//! Requirements, AI-native and manual.

use axum::extract::State;
use workspace_core::rules::*;
use workspace_core::store::*;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![
        list,
        submit,
        import,
        show,
        update,
        accept,
        assign,
        add_repo,
        prepare_workspace,
        develop,
        waive_step,
        change,
        comment,
        finish,
        reopen,
        pause,
        resume,
        unblock,
        cancel,
        archive,
        unarchive
    ]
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

commands! {
    RequirementDetail;

    /// Change what it says, its priority, labels, due date, prerequisites or budget.
    patch "/api/requirements/{key}"
    update(it: Update) => RequirementCommand::Update(it);

    /// Accept it and start the analysis.
    post "/api/requirements/{key}/accept"
    accept(it: Assigned) => RequirementCommand::Accept(it);

    /// Choose its agents and review policies.
    post "/api/requirements/{key}/assign"
    assign(it: Assigned) => RequirementCommand::Assign(it);

    /// Add a repo to it.
    post "/api/requirements/{key}/repos"
    add_repo(it: AddRepo) => RequirementCommand::AddRepo(it);

    /// Make its worktrees and run `setup`.
    post "/api/requirements/{key}/prepare-workspace"
    prepare_workspace() => RequirementCommand::PrepareWorkspace;

    /// Start development: of the whole plan, of one step, or only the planning.
    post "/api/requirements/{key}/develop"
    develop(it: Develop) => RequirementCommand::Develop(it);

    /// Leave out a step of its plan. The publish gate shows the reason.
    post "/api/requirements/{key}/waive-step"
    waive_step(it: WaiveStep) => RequirementCommand::WaiveStep(it);

    /// Change what is wanted. It goes back to the analysis, and keeps what is built.
    ///
    /// Its open questions and its release's test proof are void.
    post "/api/requirements/{key}/change"
    change(it: ChangeRequest) => RequirementCommand::Change { text: it.text };

    /// Send comments on its diff back to the coder, as one fix that is reviewed.
    ///
    /// A finished requirement is reopened, which voids its release's test proof.
    post "/api/requirements/{key}/comments"
    comment(it: Comments) => RequirementCommand::Comment(it);

    /// Commit, push and remove the worktrees.
    post "/api/requirements/{key}/finish"
    finish(it: Finish) => RequirementCommand::Finish { message: it.message };

    /// Restore the worktrees of a finished requirement.
    post "/api/requirements/{key}/reopen"
    reopen() => RequirementCommand::Reopen;

    /// Stop its runs, and keep their sessions.
    post "/api/requirements/{key}/pause"
    pause() => RequirementCommand::Pause;

    /// Go on after a pause.
    post "/api/requirements/{key}/resume"
    resume() => RequirementCommand::Resume;

    /// Lift its block: try again, grant rounds, or waive.
    post "/api/requirements/{key}/unblock"
    unblock(it: Unblock) => RequirementCommand::Unblock(it);

    /// Stop it for good. Its branches are kept.
    post "/api/requirements/{key}/cancel"
    cancel(it: Reason) => RequirementCommand::Cancel { reason: it.reason };

    /// Hide a closed requirement from the lists.
    post "/api/requirements/{key}/archive"
    archive() => RequirementCommand::Archive;

    /// Show it in the lists again.
    post "/api/requirements/{key}/unarchive"
    unarchive() => RequirementCommand::Unarchive;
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
            let failed: Operation = app.get(id.0).await?;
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
