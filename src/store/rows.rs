//! Model types as rows: an id, and a JSON body from which SQLite derives the other columns.

use rusqlite::{Connection, Params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::*;
use crate::{Code, Error, Result};

pub trait Row: Serialize + DeserializeOwned + PartialEq {
    const TABLE: &str;
    const NOUN: &str;
    fn id(&self) -> i64;
    fn with_id(self, _id: i64) -> Self {
        self
    }
}

macro_rules! rows {
    ($($type:ty: $table:literal, $noun:literal;)+) => {$(
        impl Row for $type {
            const TABLE: &str = $table;
            const NOUN: &str = $noun;
            fn id(&self) -> i64 {
                self.id.0
            }
        }
    )+};
}

rows! {
    Requirement: "requirements", "requirement";
    Release: "releases", "release";
    Job: "jobs", "job";
    Run: "runs", "run";
    Approval: "approvals", "approval";
    Operation: "operations", "operation";
    Artifact: "artifacts", "artifact";
    TestRun: "test_runs", "test run";
    Bug: "bugs", "bug";
    Chat: "chats", "chat";
    ChatMessage: "chat_messages", "message";
    Notification: "notifications", "notification";
}

/// Rows that are only appended, and that SQLite numbers.
macro_rules! logs {
    ($($type:ty: $table:literal;)+) => {$(
        impl Row for $type {
            const TABLE: &str = $table;
            const NOUN: &str = "event";
            fn id(&self) -> i64 {
                self.id
            }
            fn with_id(self, id: i64) -> Self {
                Self { id, ..self }
            }
        }
    )+};
}

logs! {
    Event: "events";
    RunEvent: "run_events";
}

impl Row for Attachment {
    const TABLE: &str = "attachments";
    const NOUN: &str = "attachment";
    fn id(&self) -> i64 {
        self.id.0
    }
    fn with_id(self, id: i64) -> Self {
        Self { id: AttachmentId(id), ..self }
    }
}

/// `clause` follows `WHERE`. It is always our own text; values travel as parameters.
pub(super) fn select<T: Row>(
    connection: &Connection,
    clause: &str,
    values: impl Params,
) -> Result<Vec<T>> {
    let sql = format!("SELECT id, body FROM {} WHERE {clause}", T::TABLE);
    let mut statement = connection.prepare_cached(&sql)?;
    let rows =
        statement.query_and_then(values, |row| Ok(decode::<T>(row, 1)?.with_id(row.get(0)?)))?;
    rows.collect()
}

/// Every row of one of the small tables whose rows go by name, oldest first.
pub(super) fn all<T: DeserializeOwned>(connection: &Connection, table: &str) -> Result<Vec<T>> {
    let mut statement =
        connection.prepare_cached(&format!("SELECT body FROM {table} ORDER BY rowid"))?;
    statement.query_and_then([], |row| decode(row, 0))?.collect()
}

pub(super) fn decode<T: DeserializeOwned>(row: &rusqlite::Row, column: usize) -> Result<T> {
    let body = row.get_ref(column)?.as_str().map_err(Error::internal)?;
    serde_json::from_str(body).map_err(|cause| {
        Error::new(Code::Database, format!("A stored row cannot be read: {cause}"))
    })
}

pub(super) fn encode(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

pub(super) fn put<T: Row>(connection: &Connection, row: &T) -> Result<()> {
    let sql = format!(
        "INSERT INTO {} (id, body) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET body = ?2",
        T::TABLE
    );
    connection.prepare_cached(&sql)?.execute((row.id(), encode(row)?))?;
    Ok(())
}

pub(super) fn append<T: Row>(connection: &Connection, row: &T) -> Result<()> {
    let sql = format!("INSERT INTO {} (body) VALUES (?)", T::TABLE);
    connection.prepare_cached(&sql)?.execute([encode(row)?])?;
    Ok(())
}
