//! Notifications. Each is written with the transition that caused it, and sent from here later.

use jiff::Timestamp;

use super::page::{Order, Query};
use super::reads::seconds;
use super::rows::{all, encode, select};
use super::save::{Writes, event};
use super::{Page, Paging, Reader, Store};
use crate::Result;
use crate::limits::{KIB, excerpt};
use crate::model::*;
use crate::rules::Origin;
use crate::rules::notification::{ALERT_WINDOW, NotificationFields, configure, raise};

impl Writes<'_> {
    pub fn notify(&self, notice: Notice, now: Timestamp) -> Result<()> {
        let (connection, since) = (self.connection, seconds(now - ALERT_WINDOW));
        let mut recent = Vec::new();
        for it in select::<Notification>(connection, "kind = 'alert' AND repeated > ?", [since])? {
            let Notice { about, message, .. } = &it.notice;
            let blocks = about.owner().map(|it| Reader(connection).blocks_of(&it)).transpose()?;
            let same = |it: &Block| excerpt(&it.message, KIB) == *message;
            // This very failure is no sign that the earlier one was left as it was.
            let unmended = *about != notice.about && blocks.iter().flatten().any(same);
            recent.push((it, unmended));
        }
        let next = "SELECT coalesce(max(id), 0) + 1 FROM notifications";
        let id = NotificationId(Reader(connection).number(next, [])?);
        let it = raise(notice, recent, id, &Reader(connection).notification_settings()?, now);
        self.put(&it)?;
        if it.id != id {
            return Ok(());
        }
        let raised = event("notification", &id.to_string(), "raised", it.notice.title, None);
        self.event(&Event { subject: Some(id.0), ..raised })
    }
}

impl Store {
    pub async fn configure_notifications(
        &self,
        fields: NotificationFields,
        origin: Origin,
    ) -> Result<()> {
        let by = origin.by.clone();
        self.audited(origin, move |writes| {
            let settings = configure(Reader(writes.connection).notification_settings()?, fields)?;
            let sql = "REPLACE INTO notification_settings VALUES (1, ?)";
            writes.execute("notification_settings", sql, [encode(&settings)?])?;
            let message = "The notification settings were changed".into();
            writes.event(&event("notification", "settings", "configured", message, by))
        })
        .await
    }

    /// Ends a notification's wait for one channel. `outcome` may name the chat that it opened.
    pub async fn delivered(
        &self,
        id: NotificationId,
        channel: Channel,
        outcome: Result<Option<ChatId>>,
    ) -> Result<()> {
        self.audited(Origin::default(), move |writes| {
            let mut it: Notification = Reader(writes.connection).get(id.0)?;
            it.pending.retain(|it| *it != channel);
            match outcome {
                Ok(chat) => it.chat = chat.or(it.chat),
                Err(error) => it.failed.push(Undelivered { channel, why: error.message }),
            }
            writes.put(&it)
        })
        .await
    }
}

impl Reader<'_> {
    pub fn notification_settings(&self) -> Result<NotificationSettings> {
        Ok(all(self.0, "notification_settings")?.pop().unwrap_or_default())
    }

    /// Newest first.
    pub fn notifications(&self, paging: Paging) -> Result<Page<Notification>> {
        Query::default().page(self, Order::NewestFirst, paging)
    }

    /// The oldest that has yet to go out on a channel.
    pub fn undelivered(&self, channel: Channel) -> Result<Option<Notification>> {
        let clause = "pending != '[]' AND ? IN (SELECT value FROM json_each(pending))
                      ORDER BY id LIMIT 1";
        Ok(select(self.0, clause, [channel.to_string()])?.pop())
    }
}
