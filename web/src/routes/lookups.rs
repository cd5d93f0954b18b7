//! What MCP tools read. The user's own agent reads everything, and the coordinator one message's
//! scope, through the same code.

use axum::routing::post;
use serde::Serialize;
use serde_json::{Value, json};
use workspace_core::home::Home;
use workspace_core::limits::{KIB, excerpt};
use workspace_core::rules::job_actions;
use workspace_core::secret::Redactor;
use workspace_core::store::*;

use super::prelude::*;
use super::{approvals, dashboard, diffs, releases, requirements};

const COORDINATOR: &str = "/api/coordinator/";

/// A model reads these, so they are short.
const PAGE: u32 = 25;
const LINE_BYTES: usize = 2 * KIB;
const LOG_BYTES: usize = 8 * KIB;
const DIAGNOSIS_EVENTS: usize = 15;

pub(super) fn routes() -> Routes {
    routes![read]
}

pub(super) fn local() -> Router<App> {
    Router::new()
        .route(&format!("{COORDINATOR}lookup"), post(read_in_scope))
        .route(&format!("{COORDINATOR}propose"), post(propose))
}

/// Whether the engine's own processes may post here: it only reads, or it needs a capability.
pub(crate) fn is_open(path: &str) -> bool {
    path == "/api/lookup" || path.starts_with(COORDINATOR)
}

/// Read as an MCP tool does. It changes nothing.
#[utoipa::path(post, path = "/api/lookup", responses((status = 200, body = Object)))]
async fn read(State(app): State<App>, Json(lookup): Json<Lookup>) -> Reply<Value> {
    answer(app, ChatScope::everything(), lookup).await
}

async fn read_in_scope(State(app): State<App>, Json(it): Json<Capable<Lookup>>) -> Reply<Value> {
    let scope = app.engine.chats().admit(&it.capability).await?;
    answer(app, scope, it.request).await
}

async fn propose(State(app): State<App>, Json(mut it): Json<Capable<Value>>) -> Reply<Value> {
    app.redactor().redact_json(&mut it.request);
    let proposal: Proposal =
        serde_json::from_value(it.request).map_err(|cause| Error::invalid(cause.to_string()))?;
    let card = proposal.words();
    app.engine.chats().propose(&it.capability, proposal).await?;
    Ok(Json(json!({"card": card, "note": "Nothing happens unless the user confirms it."})))
}

async fn answer(app: App, scope: ChatScope, lookup: Lookup) -> Reply<Value> {
    let mut found = match lookup {
        Lookup::Overview(_) => overview(&app, scope).await?,
        Lookup::List(args) => {
            let redactor = app.redactor().clone();
            app.read(move |it, home| list(it, home, &redactor, &scope, &args)).await?
        }
        Lookup::Show(TargetArgs { target }) => show(&app, scope, target).await?,
        Lookup::Events(args) => app.read(move |it, _| events(it, &scope, &args)).await?,
        Lookup::Diagnose(TargetArgs { target }) => diagnose(&app, scope, target).await?,
        Lookup::Diff(TargetArgs { target }) => diff(&app, scope, target).await?,
    };
    app.redactor().redact_json(&mut found);
    Ok(Json(found))
}

async fn overview(app: &App, scope: ChatScope) -> Result<Value, Failure> {
    if !scope.workspace {
        let mut attached = serde_json::Map::new();
        for it in &scope.attached {
            attached.insert(it.to_string(), show(app, scope.clone(), it.clone()).await?);
        }
        return Ok(json!({"attached": attached, "also_in_scope": scope.related}));
    }
    let (Json(dashboard), settings) = (dashboard::show(State(app.clone())).await?, app.settings());
    let repo =
        |it: &Repo| json!({"name": it.name, "url": workspace_core::secret::redact_url(&it.url)});
    let agent = |it: &Agent| json!({"name": it.name, "roles": it.roles, "enabled": it.enabled});
    Ok(json!({
        "counts": dashboard.counts,
        "repos": settings.repos.iter().map(repo).collect::<Value>(),
        "agents": settings.agents.iter().map(agent).collect::<Value>(),
        "needs_you": dashboard.needs_you,
        "running": dashboard.running,
    }))
}

fn paging(cursor: Option<i64>) -> Paging {
    Paging { limit: Some(PAGE), cursor, reverse: None }
}

fn list(
    reader: &Reader,
    home: &Home,
    redactor: &Redactor,
    scope: &ChatScope,
    args: &ListArgs,
) -> Result<Value> {
    fn shown<R, T: Serialize>(page: Page<R>, view: impl FnMut(R) -> T) -> Value {
        json!(List::of(page, view))
    }
    macro_rules! page {
        ($row:ty) => {
            reader.list_within::<$row>(scope, args, paging(args.cursor))?
        };
    }
    Ok(match args.kind {
        RefKind::Requirement => shown(page!(Requirement), |it| RequirementSummary::new(&it, home)),
        RefKind::Release => shown(page!(Release), |it| ReleaseSummary::new(&it, home)),
        RefKind::Job => shown(page!(Job), JobSummary::from),
        RefKind::Run => shown(page!(Run), RunView::from),
        RefKind::Approval => json!(approvals::views(reader, page!(Approval))?),
        RefKind::Artifact => shown(page!(Artifact), ArtifactSummary::from),
        RefKind::TestRun => shown(page!(TestRun), |it| TestRunView::new(it, redactor)),
        RefKind::Bug => shown(page!(Bug), BugView::from),
    })
}

async fn show(app: &App, scope: ChatScope, target: Ref) -> Result<Value> {
    let (wanted, redactor) = (target.clone(), app.redactor().clone());
    let found = app.read(move |reader, home| {
        reader.check_within(&scope, &wanted)?;
        Ok((summary(reader, home, &redactor, &wanted)?, reader.is_whole(&scope, &wanted)?))
    });
    let (brief, whole) = found.await?;
    Ok(match target.kind() {
        RefKind::Requirement if whole => json!(requirements::detail(app, target.key()?).await?),
        RefKind::Release if whole => json!(releases::detail(app, target.key()?).await?),
        _ => brief,
    })
}

fn summary(reader: &Reader, home: &Home, redactor: &Redactor, it: &Ref) -> Result<Value> {
    Ok(match it.kind() {
        RefKind::Requirement => {
            json!(RequirementSummary::new(&reader.requirement(&it.key()?)?, home))
        }
        RefKind::Release => json!(ReleaseSummary::new(&reader.release(&it.key()?)?, home)),
        RefKind::Job => {
            let job: Job = reader.get(it.id()?)?;
            let actions = job_actions(&job, &reader.blocks_of(&job.owner)?);
            json!({"job": JobSummary::from(job), "actions": actions})
        }
        RefKind::Run => json!(RunView::from(reader.get::<Run>(it.id()?)?)),
        RefKind::Approval => json!(approvals::view(reader, ApprovalId(it.id()?))?),
        RefKind::Artifact => json!(super::artifacts::detail(reader, ArtifactId(it.id()?))?),
        RefKind::TestRun => json!(TestRunView::new(reader.get(it.id()?)?, redactor)),
        RefKind::Bug => json!(BugView::from(reader.get::<Bug>(it.id()?)?)),
    })
}

fn events(reader: &Reader, scope: &ChatScope, args: &EventsArgs) -> Result<Value> {
    let paging = paging(args.cursor);
    let Some(run) = args.target.as_ref().filter(|it| it.kind() == RefKind::Run) else {
        let page = reader.events_within(scope, args.target.as_ref(), paging)?;
        return Ok(json!(List::of(page, |event| event)));
    };
    reader.check_within(scope, run)?;
    let page = reader.run_events(RunId(run.id()?), Paging { reverse: Some(true), ..paging })?;
    Ok(json!(List::of(page, |it| RunEvent { text: excerpt(&it.text, LINE_BYTES), ..it })))
}

async fn diagnose(app: &App, scope: ChatScope, target: Ref) -> Result<Value> {
    let subject = show(app, scope.clone(), target.clone()).await?;
    let found = app.read(move |it, _| {
        it.run_to_diagnose(&scope, &target)?.map(|run| it.diagnosis(run)).transpose()
    });
    let run = found.await?.map(DiagnosisView::from).map(|mut it| {
        it.logs.iter_mut().for_each(|log| log.text = excerpt(&log.text, LOG_BYTES));
        let early = it.events.len().saturating_sub(DIAGNOSIS_EVENTS);
        it.events_truncated |= it.events.drain(..early).count() > 0;
        it
    });
    Ok(json!({"subject": subject, "diagnosis": run}))
}

async fn diff(app: &App, scope: ChatScope, target: Ref) -> Result<Value, Failure> {
    let (wanted, state) = (target.clone(), State(app.clone()));
    if !matches!(target.kind(), RefKind::Requirement | RefKind::Release) {
        return Err(Error::new(Code::Invalid, "Only a requirement or a release has a diff.").into());
    }
    app.read(move |it, _| it.check_whole(&scope, &wanted)).await?;
    let Json(diffs) = match target.kind() {
        RefKind::Requirement => diffs::requirement(state, Path(target.key()?)).await?,
        _ => diffs::release(state, Path(target.key()?)).await?,
    };
    Ok(json!(diffs))
}
