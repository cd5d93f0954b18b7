//! Sends out the notifications that transitions have stored. Each channel has a task of its own and
//! nothing waits for any of them, so one that is dead delays only itself.

mod desktop;
mod webhook;

use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use strum::VariantArray;
use workspace_core::model::*;
use workspace_core::rules::chat::NewChat;
use workspace_core::rules::{Idempotency, Origin};
use workspace_core::{Code, Result};

use crate::app::App;
use crate::dto::{NotificationView, Tried};

/// The waits before each further try of a channel that is unavailable.
const WAITS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(5)];
/// The longest that one try may take.
const PATIENCE: Duration = Duration::from_secs(10);

/// What leaves the daemon. It is also the body of a `json` webhook.
#[derive(Serialize)]
struct Note {
    /// The same in every try, and null for a test.
    id: Option<NotificationId>,
    #[serde(rename = "type")]
    kind: &'static str,
    title: String,
    message: String,
    about: Option<Ref>,
    url: Option<String>,
    command: String,
}

impl Note {
    /// The message, and the way to it.
    fn body(&self) -> String {
        format!("{}\n{}", self.message, self.url.as_ref().unwrap_or(&self.command))
    }
}

pub(crate) async fn deliver(app: App) {
    let channels = join_all(Channel::VARIANTS.iter().map(|it| serve(&app, *it)));
    app.shutdown.run_until_cancelled(channels).await;
}

async fn serve(app: &App, channel: Channel) {
    let mut commits = app.engine.store().watch_notifications();
    loop {
        commits.mark_unchanged();
        match deliver_next(app, channel).await {
            Ok(true) => {}
            Ok(false) if commits.changed().await.is_ok() => {}
            Ok(false) => return,
            Err(error) => {
                tracing::warn!(%channel, %error, "could not read the notifications; trying again");
                tokio::time::sleep(PATIENCE).await;
            }
        }
    }
}

/// Says whether there was one.
async fn deliver_next(app: &App, channel: Channel) -> Result<bool> {
    let Some(it) = app.read(move |it, _| it.undelivered(channel)).await? else { return Ok(false) };
    let mut outcome = attempt(app, channel, &it).await;
    for wait in WAITS {
        if outcome.as_ref().is_err_and(|it| it.code == Code::Unavailable) {
            tokio::time::sleep(wait).await;
            outcome = attempt(app, channel, &it).await;
        }
    }
    // Going back to the table on a failed write would send it again.
    while app.engine.store().delivered(it.id, channel, outcome.clone()).await.is_err() {
        tokio::time::sleep(WAITS[0]).await;
    }
    Ok(true)
}

async fn attempt(app: &App, channel: Channel, it: &Notification) -> Result<Option<ChatId>> {
    let about = it.notice.about.clone();
    let wanted = app.read(move |reader, _| {
        let answered = about.kind() == RefKind::Approval
            && reader.get::<Approval>(about.id()?)?.status != ApprovalStatus::Pending;
        Ok(Some(reader.notification_settings()?).filter(|it| it.is_on(channel) && !answered))
    });
    let Some(settings) = wanted.await? else { return Ok(None) };
    if channel == Channel::Diagnosis {
        return diagnose(app, it).await.map(Some);
    }
    let view = NotificationView::new(it.clone(), app.site().as_deref());
    let note = Note {
        id: Some(view.id),
        kind: view.kind.into(),
        title: app.redactor().redact(&view.title).into(),
        message: app.redactor().redact(&view.message).into(),
        about: Some(view.about),
        url: view.url,
        command: view.command,
    };
    send(app, channel, &settings, &note).await.map(|()| None)
}

async fn diagnose(app: &App, alert: &Notification) -> Result<ChatId> {
    let (about, key) = (Some(alert.notice.about.clone()), format!("alert {}", alert.id));
    let idempotency = Some(Idempotency { fingerprint: key.clone(), key });
    let new = NewChat { about, intent: Some(Intent::Repair), ..NewChat::default() };
    app.engine.chats().create(new, Origin { idempotency, ..Origin::default() }).await
}

async fn send(app: &App, channel: Channel, to: &NotificationSettings, note: &Note) -> Result<()> {
    match &to.webhook {
        Some(url) if channel == Channel::Webhook => webhook::send(url, to.format, note).await,
        _ => desktop::send(app.engine.machine(), note).await,
    }
}

pub(crate) async fn test(app: &App) -> Result<Tried> {
    let settings = app.read(|it, _| it.notification_settings()).await?;
    let note = Note {
        id: None,
        kind: "test",
        title: "A test from workspace".into(),
        message: "What needs you will arrive here.".into(),
        about: None,
        url: app.site(),
        command: "workspace status".into(),
    };
    let mut tried = Tried::default();
    for channel in [Channel::Desktop, Channel::Webhook].into_iter().filter(|it| settings.is_on(*it))
    {
        match send(app, channel, &settings, &note).await {
            Ok(()) => tried.sent.push(channel),
            Err(error) => tried.failed.push(Undelivered { channel, why: error.message }),
        }
    }
    Ok(tried)
}
