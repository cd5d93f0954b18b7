//! Releases and their test runs.

use axum::extract::State;
use workspace_core::rules::*;
use workspace_core::store::*;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![
        list,
        create,
        show,
        add_requirement,
        remove_requirement,
        drop_culprits,
        fold,
        integrate,
        losses,
        refresh,
        test,
        publish,
        reconcile,
        unblock,
        cancel,
        test_runs,
        test_run
    ]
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
    Ok(Json(TestRunView::new(app.get(id.0).await?, app.redactor())))
}

commands! {
    ReleaseDetail;

    /// Add a requirement, last in the merge order.
    post "/api/releases/{key}/requirements"
    add_requirement(it: Member) => ReleaseCommand::AddRequirement(it.requirement);

    /// Take the culprits out, and take the rest to the publish gate.
    post "/api/releases/{key}/drop-culprits"
    drop_culprits() => ReleaseCommand::DropCulprits;

    /// Take in the members of every release that waits for the same targets.
    post "/api/releases/{key}/fold"
    fold() => ReleaseCommand::Fold;

    /// Rebuild the release branches from the targets.
    post "/api/releases/{key}/integrate"
    integrate(it: Integrate) => ReleaseCommand::Integrate(it.how.unwrap_or(Rebuild::Clean));

    /// Start a test run.
    post "/api/releases/{key}/test"
    test(it: RunTests) => ReleaseCommand::Test(it);

    /// Ask for the confirmation, retry a confirmed publish, or publish a manual release.
    post "/api/releases/{key}/publish"
    publish(it: Publish) => ReleaseCommand::Publish(it);

    /// Integrate and test the repos that a partial publish left behind.
    post "/api/releases/{key}/reconcile"
    reconcile() => ReleaseCommand::Reconcile;

    /// Lift its block: try again, grant rounds, or waive.
    post "/api/releases/{key}/unblock"
    unblock(it: Unblock) => ReleaseCommand::Unblock(it);

    /// Give it up. Its members stay finished.
    post "/api/releases/{key}/cancel"
    cancel(it: Reason) => ReleaseCommand::Cancel { reason: it.reason };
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
