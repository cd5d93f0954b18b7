//! The questions that only a person answers.

use workspace_core::store::*;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![list, show, respond]
}

/// List the pending approvals, oldest first.
#[utoipa::path(
    get, path = "/api/approvals", params(OwnerFilter, ApprovalFilter, Paging),
    responses((status = 200, body = List<ApprovalView>))
)]
async fn list(
    State(app): State<App>,
    Query(of): Query<OwnerFilter>,
    Query(filter): Query<ApprovalFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<ApprovalView>> {
    let mut list = app.read(move |it, _| views(it, it.approvals(&of, &filter, paging)?)).await?;
    list.items.iter_mut().for_each(|it| hide_secrets(&app, it));
    Ok(Json(list))
}

/// Show an approval.
#[utoipa::path(get, path = "/api/approvals/{id}", responses((status = 200, body = ApprovalView)))]
async fn show(State(app): State<App>, Path(id): Path<ApprovalId>) -> Reply<ApprovalView> {
    let mut view = app.read(move |it, _| view(it, id)).await?;
    hide_secrets(&app, &mut view);
    Ok(Json(view))
}

/// A person may have typed a key into an answer, as part of a test command.
pub(super) fn hide_secrets(app: &App, view: &mut ApprovalView) {
    view.response.iter_mut().for_each(|it| app.redactor().redact_json(it));
}

/// Answer an approval.
///
/// The first answer wins, and a later one gets `already_answered`.
#[utoipa::path(
    post, path = "/api/approvals/{id}/respond", request_body = ApprovalResponse,
    responses((status = 200, body = ApprovalView))
)]
async fn respond(
    State(app): State<App>,
    Path(id): Path<ApprovalId>,
    By(by): By,
    Json(response): Json<serde_json::Value>,
) -> Reply<ApprovalView> {
    app.engine.answer(id, response, by).await?;
    show(State(app), Path(id)).await
}

pub(super) fn view(reader: &Reader, id: ApprovalId) -> Result<ApprovalView> {
    let page = Page { items: vec![reader.get(id.0)?], next: None };
    Ok(views(reader, page)?.items.remove(0))
}

pub(super) fn views(reader: &Reader, page: Page<Approval>) -> Result<List<ApprovalView>> {
    let headings = reader.headings(page.items.iter().map(|it| &it.owner))?;
    Ok(List::of(page, |approval| {
        let heading = headings.get(&approval.owner).cloned().unwrap_or_default();
        ApprovalView::new(approval, heading)
    }))
}
