//! Checking the database, and dropping what has expired.

use jiff::Timestamp;
use rusqlite::Connection;
use serde::de::DeserializeOwned;

use super::reads::seconds;
use super::rows::{Row, decode, select};
use super::{Reader, Store, settings};
use crate::model::*;
use crate::{Code, Error, Result};

/// The runs that ended before `?1`, unless their requirement or release is still open.
const EXPIRED: &str = "SELECT id FROM runs
    WHERE unixepoch(body ->> 'finished_at', 'subsec') < ?1 AND owner NOT IN (
        SELECT 'requirement:' || key FROM requirements WHERE status NOT IN ('completed', 'cancelled')
        UNION SELECT 'release:' || key FROM releases WHERE status NOT IN ('published', 'cancelled'))";

impl Reader<'_> {
    /// Fails unless the file is sound and every row can be read. Gives the number of rows.
    pub fn check_records(&self) -> Result<u64> {
        check_records(self.0)
    }

    pub fn expired_runs(&self, before: Timestamp) -> Result<Vec<RunId>> {
        let ids = self.column(EXPIRED, [seconds(before)])?;
        Ok(ids.into_iter().map(RunId).collect())
    }

    pub fn running_runs(&self) -> Result<Vec<RunId>> {
        let ids = self.column("SELECT id FROM runs WHERE status = 'running'", [])?;
        Ok(ids.into_iter().map(RunId).collect())
    }

    pub fn transcript_bytes(&self, run: RunId) -> Result<u64> {
        let sql = "SELECT coalesce(sum(octet_length(body)), 0) FROM run_events WHERE run = ?";
        Ok(self.number(sql, [run.0])? as u64)
    }

    pub fn repos_in_use(&self) -> Result<Vec<String>> {
        let sql =
            "SELECT DISTINCT repo FROM requirement_repos JOIN requirements ON id = requirement
            WHERE status NOT IN ('completed', 'cancelled')";
        self.column(sql, [])
    }

    /// Whatever is blocked by a full disk, with its revision.
    pub fn short_of_room(&self) -> Result<Vec<(Owner, u64)>> {
        let clause = "health IN ('blocked', 'failed') AND body ->> '$.block.code' = 'disk_full'";
        let requirements = select::<Requirement>(self.0, clause, [])?.into_iter();
        let releases = select::<Release>(self.0, clause, [])?.into_iter();
        let requirements = requirements.map(|it| (it.owner(), it.standing.revision));
        Ok(requirements.chain(releases.map(|it| (it.owner(), it.standing.revision))).collect())
    }
}

impl Store {
    /// One run at a time, so that transitions get their turn between them.
    pub async fn drop_transcript(&self, run: RunId) -> Result<()> {
        self.write(move |connection, _| {
            connection.execute("DELETE FROM run_events WHERE run = ?", [run.0])?;
            Ok(())
        })
        .await
    }

    /// Forgets old idempotency keys, and gives the free pages back to the disk.
    pub async fn compact(&self) -> Result<()> {
        self.write(|connection, _| {
            connection
                .execute("DELETE FROM receipts WHERE created < unixepoch('now', '-7 days')", [])?;
            // It frees one page for each row that is read.
            connection.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
            Ok(connection.pragma_query(None, "wal_checkpoint", |_| Ok(()))?)
        })
        .await
    }
}

pub(super) fn check_sound(connection: &Connection) -> Result<()> {
    let damaged = |how: &str| Error::new(Code::Database, format!("The database is damaged: {how}"));
    let verdict: String = connection
        .query_row("PRAGMA integrity_check(3)", [], |row| row.get(0))
        .map_err(|cause| damaged(&cause.to_string()))?;
    if verdict != "ok" {
        return Err(damaged(&verdict));
    }
    if connection.prepare("PRAGMA foreign_key_check")?.exists([])? {
        return Err(damaged("a row refers to one that is missing"));
    }
    Ok(())
}

pub(super) fn check_records(connection: &Connection) -> Result<u64> {
    fn named<T: DeserializeOwned>(connection: &Connection, table: &str) -> Result<u64> {
        let mut statement = connection.prepare(&format!("SELECT body FROM {table}"))?;
        let rows = statement.query_and_then([], |row| decode::<T>(row, 0).map(|_| 1))?;
        rows.sum::<Result<u64>>().map_err(|it| Error { message: format!("{table}: {it}"), ..it })
    }
    fn table<T: Row>(connection: &Connection) -> Result<u64> {
        named::<T>(connection, T::TABLE)
    }
    check_sound(connection)?;
    settings::load(connection)?;
    let tables = [
        table::<Requirement>,
        table::<Release>,
        table::<Job>,
        table::<Run>,
        table::<Approval>,
        table::<Operation>,
        table::<Artifact>,
        table::<TestRun>,
        table::<Bug>,
        table::<Event>,
        table::<RunEvent>,
        table::<Attachment>,
        table::<Chat>,
        table::<ChatMessage>,
        table::<Notification>,
        |it: &Connection| named::<Pause>(it, "pauses"),
        |it: &Connection| named::<super::WebSession>(it, "web_sessions"),
    ];
    tables.into_iter().map(|read| read(connection)).sum()
}
