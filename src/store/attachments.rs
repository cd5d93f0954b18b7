//! Attached files. One is uploaded first, and kept once a transition gives it to a requirement.

use rusqlite::OptionalExtension;

use super::rows::{encode, select};
use super::save::Writes;
use super::transition::commit_once;
use super::{Reader, Store};
use crate::attachment::Upload;
use crate::model::*;
use crate::rules::Origin;
use crate::{Error, Result};

impl Store {
    /// Also drops the uploads that nothing has claimed within a day.
    pub async fn upload(&self, upload: Upload, origin: Origin) -> Result<Attachment> {
        let Upload { attachment, content, reading } = upload;
        self.write(move |connection, shared| {
            commit_once(connection, shared, origin.idempotency, |writes| {
                let stale = "DELETE FROM attachments WHERE unclaimed_since < unixepoch() - 86400";
                writes.execute("attachments", stale, [])?;
                let row = "INSERT INTO attachments (body) VALUES (?)";
                writes.execute("attachments", row, [encode(&attachment)?])?;
                let id = AttachmentId(writes.connection.last_insert_rowid());
                let bytes = "INSERT INTO attachment_bytes VALUES (?, ?, ?)";
                writes.execute("attachment_bytes", bytes, (id.0, reading, content))?;
                Ok(Attachment { id, ..attachment })
            })
        })
        .await
    }
}

impl Writes<'_> {
    pub(super) fn claim_attachments(
        &self,
        old: Option<&Requirement>,
        new: &Requirement,
    ) -> Result<()> {
        let is_new = |it: &&Attachment| old.is_none_or(|old| !old.attachments.contains(it));
        let claim = "UPDATE attachments SET unclaimed_since = NULL WHERE id = ?";
        new.attachments
            .iter()
            .filter(is_new)
            .try_for_each(|it| self.execute("attachments", claim, [it.id.0]))
    }
}

impl Reader<'_> {
    pub(super) fn attachments(&self, ids: &[AttachmentId]) -> Result<Vec<Attachment>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        select(self.0, "id IN (SELECT value FROM json_each(?))", [encode(&ids)?])
    }

    /// The file as it was handed in.
    pub fn attachment_content(&self, id: AttachmentId) -> Result<Vec<u8>> {
        self.attachment_bytes("SELECT content FROM attachment_bytes WHERE id = ?", id)
    }

    /// What agents are given.
    pub fn attachment_reading(&self, id: AttachmentId) -> Result<Vec<u8>> {
        self.attachment_bytes("SELECT reading FROM attachment_bytes WHERE id = ?", id)
    }

    fn attachment_bytes(&self, sql: &str, id: AttachmentId) -> Result<Vec<u8>> {
        let bytes = self.0.prepare_cached(sql)?.query_row([id.0], |row| row.get(0)).optional()?;
        bytes.ok_or_else(|| Error::internal(format!("Attachment {id} has no content.")))
    }
}
