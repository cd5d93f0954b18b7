//! Configured agents.

use workspace_core::rules::settings::{AgentFields, SettingsChange};
use workspace_core::store::Paging;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![list, add, show, update, remove, health, detect]
}

/// List agents.
#[utoipa::path(
    get, path = "/api/agents", params(Paging),
    responses((status = 200, body = List<AgentView>))
)]
async fn list(State(app): State<App>, Query(paging): Query<Paging>) -> Reply<List<AgentView>> {
    Ok(Json(views(&app, paging).await?))
}

/// Add an agent.
#[utoipa::path(post, path = "/api/agents", responses((status = 201, body = AgentView)))]
async fn add(State(app): State<App>, By(by): By, Json(new): Json<NewAgent>) -> Created<AgentView> {
    let add = SettingsChange::AddAgent(new.name.clone(), new.provider, new.settings);
    app.engine.configure(add, by).await?;
    created(view(&app, &new.name).await?)
}

/// Show an agent.
#[utoipa::path(get, path = "/api/agents/{name}", responses((status = 200, body = AgentView)))]
async fn show(State(app): State<App>, Path(name): Path<AgentName>) -> Reply<AgentView> {
    Ok(Json(view(&app, &name).await?))
}

/// Change, enable or disable an agent.
#[utoipa::path(patch, path = "/api/agents/{name}", responses((status = 200, body = AgentView)))]
async fn update(
    State(app): State<App>,
    Path(name): Path<AgentName>,
    By(by): By,
    Json(fields): Json<AgentFields>,
) -> Reply<AgentView> {
    app.engine.configure(SettingsChange::UpdateAgent(name.clone(), fields), by).await?;
    Ok(Json(view(&app, &name).await?))
}

/// Remove an agent.
#[utoipa::path(delete, path = "/api/agents/{name}", responses((status = 200, body = Removed)))]
async fn remove(State(app): State<App>, Path(name): Path<AgentName>, By(by): By) -> Reply<Removed> {
    app.engine.configure(SettingsChange::RemoveAgent(name.clone()), by).await?;
    Ok(Json(Removed { removed: name.to_string() }))
}

/// Check that its program is installed, signed in and sandboxed.
#[utoipa::path(
    post, path = "/api/agents/{name}/health",
    responses((status = 200, body = AgentHealthView))
)]
async fn health(
    State(app): State<App>,
    Path(name): Path<AgentName>,
    Json(probe): Json<Probe>,
) -> Reply<AgentHealthView> {
    let health = app.engine.agents().health(&name, &probe.toolchain).await?;
    Ok(Json(AgentHealthView {
        provider: app.settings().agent(&name)?.provider,
        name,
        usable: health.usable(),
        installed: health.installed,
        signed_in: health.signed_in,
        version: health.version,
        sandboxed: health.sandboxed,
        problem: health.problem,
    }))
}

/// Register Codex and Claude Code, where they are installed and signed in.
#[utoipa::path(post, path = "/api/detect-agents", responses((status = 200, body = Detected)))]
async fn detect(State(app): State<App>, By(by): By, Json(probe): Json<Probe>) -> Reply<Detected> {
    let problems = app.engine.agents().detect(&probe.toolchain, by).await?;
    Ok(Json(Detected { agents: views(&app, Paging::default()).await?.items, problems }))
}

async fn view(app: &App, name: &AgentName) -> Result<AgentView> {
    let pauses = app.read(|it, _| it.pauses()).await?;
    Ok(AgentView::new(app.settings().agent(name)?, &pauses, app.redactor()))
}

async fn views(app: &App, paging: Paging) -> Result<List<AgentView>> {
    let (page, pauses) = app.read(move |it, _| Ok((it.agents(paging)?, it.pauses()?))).await?;
    Ok(List::of(page, |it| AgentView::new(&it, &pauses, app.redactor())))
}
