//! Releases and their test runs.

use axum::Json;
use axum::extract::{Path, Query, State};
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::*;
use workspace_core::store::*;

use super::Routes;
use crate::app::App;
use crate::dto::*;
use crate::failure::{Created, Reply, created};
use crate::intake::By;

pub(super) fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list, create))
        .routes(routes!(show))
        .routes(routes!(add_requirement))
        .routes(routes!(remove_requirement))
        .routes(routes!(drop_culprits))
        .routes(routes!(fold))
        .routes(routes!(integrate))
        .routes(routes!(losses))
        .routes(routes!(refresh))
        .routes(routes!(test))
        .routes(routes!(publish))
        .routes(routes!(reconcile))
        .routes(routes!(unblock))
        .routes(routes!(cancel))
        .routes(routes!(test_runs))
        .routes(routes!(test_run))
}

/// List releases, newest first.
#[utoipa::path(
    get, path = "/api/releases", params(ReleaseFilter, Paging),
    responses((status = 200, body = List<ReleaseSummary>))
)]
async fn list(
    State(app): State<App>,
    Query(filter): Query<ReleaseFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<ReleaseSummary>> {
    let list = app.read(move |it, home| {
        let page = it.releases(&filter, paging)?;
        Ok(List::of(page, |it| ReleaseSummary::new(&it, home)))
    });
    Ok(Json(list.await?))
}

/// Create a release of finished requirements.
#[utoipa::path(post, path = "/api/releases", responses((status = 201, body = ReleaseDetail)))]
async fn create(
    State(app): State<App>,
    By(by): By,
    Json(create): Json<CreateRelease>,
) -> Created<ReleaseDetail> {
    created(changed(&app, app.engine.create_release(create, by).await?).await?)
}

/// Show a release.
#[utoipa::path(get, path = "/api/releases/{key}", responses((status = 200, body = ReleaseDetail)))]
async fn show(State(app): State<App>, Path(key): Path<Key>) -> Reply<ReleaseDetail> {
    Ok(Json(detail(&app, key).await?))
}

/// Add a requirement, last in the merge order.
#[utoipa::path(
    post, path = "/api/releases/{key}/requirements",
    responses((status = 200, body = ReleaseDetail))
)]
async fn add_requirement(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(member): Json<Member>,
) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::AddRequirement(member.requirement), by).await
}

/// Take a requirement out.
#[utoipa::path(
    delete, path = "/api/releases/{key}/requirements/{requirement}",
    responses((status = 200, body = ReleaseDetail))
)]
async fn remove_requirement(
    State(app): State<App>,
    Path((key, requirement)): Path<(Key, Key)>,
    By(by): By,
) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::RemoveRequirement(requirement), by).await
}

/// Take the culprits out, and take the rest to the publish gate.
#[utoipa::path(
    post, path = "/api/releases/{key}/drop-culprits",
    responses((status = 200, body = ReleaseDetail))
)]
async fn drop_culprits(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::DropCulprits, by).await
}

/// Take in the members of every release that waits for the same targets.
#[utoipa::path(
    post, path = "/api/releases/{key}/fold",
    responses((status = 200, body = ReleaseDetail))
)]
async fn fold(State(app): State<App>, Path(key): Path<Key>, By(by): By) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::Fold, by).await
}

/// Rebuild the release branches from the targets.
#[utoipa::path(
    post, path = "/api/releases/{key}/integrate",
    responses((status = 200, body = ReleaseDetail))
)]
async fn integrate(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(Integrate { how }): Json<Integrate>,
) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::Integrate(how.unwrap_or(Rebuild::Clean)), by).await
}

/// List what a forced integration would discard.
#[utoipa::path(
    get, path = "/api/releases/{key}/losses",
    responses((status = 200, body = List<String>))
)]
async fn losses(State(app): State<App>, Path(key): Path<Key>) -> Reply<List<String>> {
    Ok(Json(app.engine.release(key).losses().await?.into_iter().collect()))
}

/// Fetch, and mark it stale if git no longer matches what was integrated.
#[utoipa::path(
    post, path = "/api/releases/{key}/refresh",
    responses((status = 200, body = ReleaseDetail))
)]
async fn refresh(State(app): State<App>, Path(key): Path<Key>) -> Reply<ReleaseDetail> {
    app.engine.release(key.clone()).refresh().await?;
    Ok(Json(detail(&app, key).await?))
}

/// Start a test run.
#[utoipa::path(
    post, path = "/api/releases/{key}/test",
    responses((status = 200, body = ReleaseDetail))
)]
async fn test(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(tests): Json<RunTests>,
) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::Test(tests), by).await
}

/// Ask for the confirmation, retry a confirmed publish, or publish a manual release.
#[utoipa::path(
    post, path = "/api/releases/{key}/publish",
    responses((status = 200, body = ReleaseDetail))
)]
async fn publish(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(publish): Json<Publish>,
) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::Publish(publish), by).await
}

/// Integrate and test the repos that a partial publish left behind.
#[utoipa::path(
    post, path = "/api/releases/{key}/reconcile",
    responses((status = 200, body = ReleaseDetail))
)]
async fn reconcile(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::Reconcile, by).await
}

/// Lift its block: try again, grant rounds, or waive.
#[utoipa::path(
    post, path = "/api/releases/{key}/unblock",
    responses((status = 200, body = ReleaseDetail))
)]
async fn unblock(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(unblock): Json<Unblock>,
) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::Unblock(unblock), by).await
}

/// Give it up. Its members stay finished.
#[utoipa::path(
    post, path = "/api/releases/{key}/cancel",
    responses((status = 200, body = ReleaseDetail))
)]
async fn cancel(
    State(app): State<App>,
    Path(key): Path<Key>,
    By(by): By,
    Json(Reason { reason }): Json<Reason>,
) -> Reply<ReleaseDetail> {
    send(&app, key, ReleaseCommand::Cancel { reason }, by).await
}

/// List its test runs, newest first.
#[utoipa::path(
    get, path = "/api/releases/{key}/test-runs", params(Paging),
    responses((status = 200, body = List<TestRunView>))
)]
async fn test_runs(
    State(app): State<App>,
    Path(key): Path<Key>,
    Query(paging): Query<Paging>,
) -> Reply<List<TestRunView>> {
    let page = app.read(move |it, _| it.test_runs(&key, paging)).await?;
    Ok(Json(List::of(page, |it| TestRunView::new(it, app.redactor()))))
}

/// Show a test run.
#[utoipa::path(get, path = "/api/test-runs/{id}", responses((status = 200, body = TestRunView)))]
async fn test_run(State(app): State<App>, Path(id): Path<TestRunId>) -> Reply<TestRunView> {
    Ok(Json(TestRunView::new(app.read(move |it, _| it.get(id.0)).await?, app.redactor())))
}

async fn send(app: &App, key: Key, command: ReleaseCommand, by: Origin) -> Reply<ReleaseDetail> {
    let receipt = app.engine.release(key).send(command, by).await?;
    Ok(Json(changed(app, receipt).await?))
}

async fn changed(app: &App, receipt: Receipt) -> Result<ReleaseDetail> {
    let mut detail = detail(app, receipt.owner.key().clone()).await?;
    detail.summary.operation = receipt.operation;
    Ok(detail)
}

pub(crate) async fn detail(app: &App, key: Key) -> Result<ReleaseDetail> {
    let redactor = app.redactor().clone();
    app.read(move |it, home| {
        let release = it.release(&key)?;
        let bugs = it.open_bugs(&release)?;
        let test_run = release.test_run.map(|id| it.get::<TestRun>(id.0)).transpose()?;
        let of_members = it.members(&release)?.into_iter().flat_map(|member| {
            let named =
                move |it: Waiver| Waiver { what: format!("{}: {}", member.key, it.what), ..it };
            member.waivers.into_iter().map(named)
        });
        let weakened = release.weakened(test_run.as_ref()).into_iter();
        let weakened =
            weakened.map(|(repo, weakening)| WeakeningView { repo: repo.clone(), weakening });
        Ok(ReleaseDetail {
            weakened: weakened.collect(),
            summary: ReleaseSummary::new(&release, home),
            locked: Locked::of(&release),
            usage: it.usage(&release.owner())?,
            autopilot: release.autopilot,
            test: shown(&release.test, &redactor),
            agent: release.agent,
            test_run: test_run.map(|it| TestRunView::new(it, &redactor)),
            confirmed: release.confirmation.is_some(),
            open_bugs: bugs.into_iter().map(Into::into).collect(),
            bug_rounds: release.bug_rounds,
            waivers: release.waivers.into_iter().chain(of_members).collect(),
        })
    })
    .await
}
