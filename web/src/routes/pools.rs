//! How many jobs of each role run at once.

use std::collections::HashMap;

use workspace_core::rules::settings::{PoolFields, SettingsChange};
use workspace_core::secret::Redactor;
use workspace_core::store::*;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![list, update]
}

/// List the pools.
#[utoipa::path(
    get, path = "/api/pools", params(Paging),
    responses((status = 200, body = List<PoolView>))
)]
async fn list(State(app): State<App>, Query(paging): Query<Paging>) -> Reply<List<PoolView>> {
    let (page, loads) = app.read(move |it, _| Ok((it.pools(paging)?, it.loads()?))).await?;
    let redactor = app.redactor();
    Ok(Json(List::of(page, |pool| view(&pool, &loads, redactor))))
}

/// Change, enable or disable a pool. No running job is stopped.
#[utoipa::path(patch, path = "/api/pools/{role}", responses((status = 200, body = PoolView)))]
async fn update(
    State(app): State<App>,
    Path(role): Path<Role>,
    By(by): By,
    Json(fields): Json<PoolFields>,
) -> Reply<PoolView> {
    app.engine.configure(SettingsChange::SetPool(role, fields), by).await?;
    let loads = app.read(|it, _| it.loads()).await?;
    Ok(Json(view(app.settings().pool(role)?, &loads, app.redactor())))
}

fn view(pool: &Pool, loads: &HashMap<Role, Load>, redactor: &Redactor) -> PoolView {
    let Load { running, queued } = loads.get(&pool.role).copied().unwrap_or_default();
    PoolView {
        role: pool.role,
        agent: pool.agent.clone(),
        parallelism: pool.parallelism,
        max_workers: pool.max_workers,
        launcher: shown(&pool.launcher, redactor),
        enabled: pool.enabled,
        capacity: pool.capacity(),
        running,
        queued,
    }
}
