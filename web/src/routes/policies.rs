//! Review policies.

use workspace_core::rules::settings::{PolicyFields, SettingsChange};
use workspace_core::store::Paging;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![list, add, show, update, remove]
}

/// List policies. The first of each kind is the default.
#[utoipa::path(
    get, path = "/api/policies", params(Paging),
    responses((status = 200, body = List<PolicyView>))
)]
async fn list(State(app): State<App>, Query(paging): Query<Paging>) -> Reply<List<PolicyView>> {
    Ok(Json(List::of(app.read(move |it, _| it.policies(paging)).await?, |it| (&it).into())))
}

/// Add a policy.
#[utoipa::path(post, path = "/api/policies", responses((status = 201, body = PolicyView)))]
async fn add(
    State(app): State<App>,
    By(by): By,
    Json(new): Json<NewPolicy>,
) -> Created<PolicyView> {
    let add = SettingsChange::AddPolicy(new.name.clone(), new.kind, new.settings);
    app.engine.configure(add, by).await?;
    created(app.settings().policy(&new.name)?.into())
}

/// Show a policy.
#[utoipa::path(get, path = "/api/policies/{name}", responses((status = 200, body = PolicyView)))]
async fn show(State(app): State<App>, Path(name): Path<PolicyName>) -> Reply<PolicyView> {
    Ok(Json(app.settings().policy(&name)?.into()))
}

/// Change a policy.
#[utoipa::path(patch, path = "/api/policies/{name}", responses((status = 200, body = PolicyView)))]
async fn update(
    State(app): State<App>,
    Path(name): Path<PolicyName>,
    By(by): By,
    Json(fields): Json<PolicyFields>,
) -> Reply<PolicyView> {
    app.engine.configure(SettingsChange::UpdatePolicy(name.clone(), fields), by).await?;
    show(State(app), Path(name)).await
}

/// Remove a policy that is not in use.
#[utoipa::path(delete, path = "/api/policies/{name}", responses((status = 200, body = Removed)))]
async fn remove(
    State(app): State<App>,
    Path(name): Path<PolicyName>,
    By(by): By,
) -> Reply<Removed> {
    app.engine.configure(SettingsChange::RemovePolicy(name.clone()), by).await?;
    Ok(Json(Removed { removed: name.to_string() }))
}
