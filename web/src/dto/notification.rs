use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::model::*;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NotificationView {
    pub id: NotificationId,
    #[serde(rename = "type")]
    pub kind: NoticeKind,
    pub title: String,
    pub message: String,
    pub about: Ref,
    /// The console's page for it.
    pub path: String,
    /// That page's address. Null while the web service is off.
    pub url: Option<String>,
    /// The command that shows it in a terminal.
    pub command: String,
    /// How many failures an alert stands for.
    pub count: u32,
    /// The chat of its automatic diagnosis.
    pub chat: Option<ChatId>,
    /// The channels that it has yet to go out on.
    pub pending: Vec<Channel>,
    pub failed: Vec<Undelivered>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NotificationSettingsView {
    pub desktop: bool,
    /// Only its origin, since the rest is often a credential.
    pub webhook: Option<String>,
    pub format: WebhookFormat,
    pub auto_diagnose: bool,
}

/// How a test notification fared.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Tried {
    pub sent: Vec<Channel>,
    pub failed: Vec<Undelivered>,
}

impl NotificationView {
    pub(crate) fn new(it: Notification, site: Option<&str>) -> Self {
        let Notice { kind, about, title, message, .. } = it.notice;
        Self {
            id: it.id,
            kind,
            title,
            message,
            path: about.path(),
            url: site.map(|site| format!("{site}{}", about.path())),
            command: about.command(),
            about,
            count: it.count,
            chat: it.chat,
            pending: it.pending,
            failed: it.failed,
            created_at: it.created_at,
        }
    }
}

impl From<NotificationSettings> for NotificationSettingsView {
    fn from(it: NotificationSettings) -> Self {
        let NotificationSettings { desktop, format, auto_diagnose, .. } = it;
        Self { desktop, webhook: it.webhook_origin(), format, auto_diagnose }
    }
}
