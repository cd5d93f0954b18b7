//! Registered repos.

use workspace_core::secret::redact_url;
use workspace_core::store::Paging;
use workspace_core::tools::Scan;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![list, add, show, update, remove, sync, scan, inspect]
}

/// List repos.
#[utoipa::path(
    get, path = "/api/repos", params(Paging),
    responses((status = 200, body = List<RepoView>))
)]
async fn list(State(app): State<App>, Query(paging): Query<Paging>) -> Reply<List<RepoView>> {
    let page = app.read(move |it, _| it.repos(paging)).await?;
    Ok(Json(List::of(page, |it| RepoView::new(&it, app.redactor()))))
}

/// Register a repo. It answers once the repo is mirrored.
#[utoipa::path(post, path = "/api/repos", responses((status = 201, body = RepoView)))]
async fn add(State(app): State<App>, By(by): By, Json(new): Json<NewRepo>) -> Created<RepoView> {
    app.engine.repos().add(new.name.clone(), new.url, new.settings, by).await?;
    created(view(&app, &new.name)?)
}

/// Show a repo.
#[utoipa::path(get, path = "/api/repos/{name}", responses((status = 200, body = RepoView)))]
async fn show(State(app): State<App>, Path(name): Path<RepoName>) -> Reply<RepoView> {
    Ok(Json(view(&app, &name)?))
}

/// Change a repo.
#[utoipa::path(patch, path = "/api/repos/{name}", responses((status = 200, body = RepoView)))]
async fn update(
    State(app): State<App>,
    Path(name): Path<RepoName>,
    By(by): By,
    Json(update): Json<RepoUpdate>,
) -> Reply<RepoView> {
    app.engine.repos().update(name.clone(), update.url, update.settings, by).await?;
    Ok(Json(view(&app, &name)?))
}

/// Remove a repo and its mirror.
#[utoipa::path(delete, path = "/api/repos/{name}", responses((status = 200, body = Removed)))]
async fn remove(State(app): State<App>, Path(name): Path<RepoName>, By(by): By) -> Reply<Removed> {
    app.engine.repos().remove(name.clone(), by).await?;
    Ok(Json(Removed { removed: name.to_string() }))
}

/// Fetch its default target.
#[utoipa::path(post, path = "/api/repos/{name}/sync", responses((status = 200, body = Synced)))]
async fn sync(State(app): State<App>, Path(name): Path<RepoName>) -> Reply<Synced> {
    let tip = app.engine.repos().sync(&name).await?;
    Ok(Json(Synced { base: app.settings().repo(&name)?.base.clone(), name, tip }))
}

/// Fetch, and work out how to install and test it.
#[utoipa::path(post, path = "/api/repos/{name}/scan", responses((status = 200, body = Scan)))]
async fn scan(State(app): State<App>, Path(name): Path<RepoName>) -> Reply<Scan> {
    Ok(Json(app.engine.repos().scan(&name).await?))
}

/// Look at a checkout without registering it.
#[utoipa::path(post, path = "/api/inspect", responses((status = 200, body = InspectionView)))]
async fn inspect(State(app): State<App>, Json(inspect): Json<Inspect>) -> Reply<InspectionView> {
    let found = app.engine.repos().inspect(&inspect.path, &inspect.toolchain).await?;
    Ok(Json(InspectionView {
        url: redact_url(&found.located.url),
        checkout: found.located.checkout,
        branch: found.located.branch,
        repo: found.repo.map(|name| view(&app, &name)).transpose()?,
        free_name: found.free_name,
        scan: found.scan,
    }))
}

fn view(app: &App, name: &RepoName) -> Result<RepoView> {
    Ok(RepoView::new(app.settings().repo(name)?, app.redactor()))
}
