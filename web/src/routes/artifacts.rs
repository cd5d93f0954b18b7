//! Designs, reviews and reports.

use std::time::Duration;

use similar::TextDiff;
use workspace_core::store::*;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![list, show, diff, revise]
}

/// Past this, a diff is still right but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_millis(500);

/// List artifacts, oldest first.
#[utoipa::path(
    get, path = "/api/artifacts", params(OwnerFilter, ArtifactFilter, Paging),
    responses((status = 200, body = List<ArtifactSummary>))
)]
async fn list(
    State(app): State<App>,
    Query(of): Query<OwnerFilter>,
    Query(filter): Query<ArtifactFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<ArtifactSummary>> {
    app.list(move |it| it.artifacts(&of, &filter, paging)).await
}

/// Show an artifact with its text.
#[utoipa::path(get, path = "/api/artifacts/{id}", responses((status = 200, body = ArtifactDetail)))]
async fn show(State(app): State<App>, Path(id): Path<ArtifactId>) -> Reply<ArtifactDetail> {
    Ok(Json(app.read(move |it, _| detail(it, id)).await?))
}

/// Compare two artifacts.
#[utoipa::path(
    get, path = "/api/artifacts/{id}/diff/{other}",
    responses((status = 200, body = ArtifactDiff))
)]
async fn diff(
    State(app): State<App>,
    Path((id, other)): Path<(ArtifactId, ArtifactId)>,
) -> Reply<ArtifactDiff> {
    let diff = app.read(move |it, _| {
        let (from, to) = (detail(it, id)?, detail(it, other)?);
        let name = |it: &ArtifactDetail| format!("{} v{}", it.kind, it.version);
        let lines = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&from.content, &to.content);
        let patch = lines
            .unified_diff()
            .missing_newline_hint(false)
            .header(&name(&from), &name(&to))
            .to_string();
        Ok(ArtifactDiff { from: from.summary, to: to.summary, patch })
    });
    Ok(Json(diff.await?))
}

/// Save a new version of a design.
#[utoipa::path(
    post, path = "/api/artifacts/{id}/revise",
    responses((status = 201, body = ArtifactDetail))
)]
async fn revise(
    State(app): State<App>,
    Path(id): Path<ArtifactId>,
    By(by): By,
    Json(Revise { content }): Json<Revise>,
) -> Created<ArtifactDetail> {
    let new = app.engine.revise(id, content, by).await?.artifact.unwrap_or(id);
    created(app.read(move |it, _| detail(it, new)).await?)
}

pub(super) fn detail(reader: &Reader, id: ArtifactId) -> Result<ArtifactDetail> {
    let summary = reader.get::<Artifact>(id.0)?.into();
    Ok(ArtifactDetail { summary, content: reader.artifact_text(id)? })
}
