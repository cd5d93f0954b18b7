//! Word to a person that something needs them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notification {
    pub id: NotificationId,
    pub notice: Notice,
    /// How many failures an alert stands for.
    pub count: u32,
    /// The channels that it has yet to go out on.
    pub pending: Vec<Channel>,
    pub failed: Vec<Undelivered>,
    /// The chat of its automatic diagnosis.
    pub chat: Option<ChatId>,
    pub created_at: Timestamp,
    pub repeated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub about: Ref,
    pub title: String,
    pub message: String,
    /// The job whose failure it reports.
    pub job: Option<JobId>,
}

words!(NoticeKind {
    Approval,
    /// A bound was reached, or a merge stopped.
    Blocked,
    /// Something failed, and trying again by itself did not help.
    Alert,
    Stale,
});

words!(Channel { Desktop, Webhook, Diagnosis });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Undelivered {
    pub channel: Channel,
    pub why: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NotificationSettings {
    pub desktop: bool,
    /// Often a credential in itself, so only its origin is ever shown.
    pub webhook: Option<String>,
    pub format: WebhookFormat,
    pub auto_diagnose: bool,
}

words!(WebhookFormat { Json, Ntfy, Slack });

impl Default for NotificationSettings {
    fn default() -> Self {
        Self { desktop: true, webhook: None, format: WebhookFormat::Json, auto_diagnose: false }
    }
}

impl NotificationSettings {
    pub fn is_on(&self, channel: Channel) -> bool {
        match channel {
            Channel::Desktop => self.desktop,
            Channel::Webhook => self.webhook.is_some(),
            Channel::Diagnosis => self.auto_diagnose,
        }
    }

    pub fn webhook_origin(&self) -> Option<String> {
        Some(url::Url::parse(self.webhook.as_ref()?).ok()?.origin().ascii_serialization())
    }
}
