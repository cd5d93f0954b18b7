//! Notifications, and where they go.

use workspace_core::rules::notification::NotificationFields;
use workspace_core::store::Paging;

use super::prelude::*;
use crate::notify;

pub(super) fn routes() -> Routes {
    routes![list, show, settings, configure, test]
}

/// List notifications, newest first.
#[utoipa::path(
    get, path = "/api/notifications", params(Paging),
    responses((status = 200, body = List<NotificationView>))
)]
async fn list(
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Reply<List<NotificationView>> {
    let (page, site) = (app.read(move |it, _| it.notifications(paging)).await?, app.site());
    Ok(Json(List::of(page, |it| NotificationView::new(it, site.as_deref()))))
}

/// Show a notification.
#[utoipa::path(
    get, path = "/api/notifications/{id}",
    responses((status = 200, body = NotificationView))
)]
async fn show(State(app): State<App>, Path(id): Path<NotificationId>) -> Reply<NotificationView> {
    Ok(Json(NotificationView::new(app.get(id.0).await?, app.site().as_deref())))
}

/// Show where notifications go.
#[utoipa::path(
    get, path = "/api/notification-settings",
    responses((status = 200, body = NotificationSettingsView))
)]
async fn settings(State(app): State<App>) -> Reply<NotificationSettingsView> {
    Ok(Json(app.read(|it, _| it.notification_settings()).await?.into()))
}

/// Change where notifications go.
#[utoipa::path(
    patch, path = "/api/notification-settings",
    responses((status = 200, body = NotificationSettingsView))
)]
async fn configure(
    State(app): State<App>,
    By(by): By,
    Json(fields): Json<NotificationFields>,
) -> Reply<NotificationSettingsView> {
    app.engine.store().configure_notifications(fields, by).await?;
    settings(State(app)).await
}

/// Send a test to the desktop and the webhook, where they are on.
#[utoipa::path(
    post, path = "/api/notification-settings/test",
    responses((status = 200, body = Tried))
)]
async fn test(State(app): State<App>) -> Reply<Tried> {
    Ok(Json(notify::test(&app).await?))
}
