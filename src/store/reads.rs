//! Reads of single things, and of the rows that the actors drive.

use jiff::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params};

use super::rows::{Row, select};
use crate::model::*;
use crate::{Code, Error, Result};

/// One consistent snapshot of the database.
pub struct Reader<'a>(pub(super) &'a Connection);

/// The first comparison finds the row by the index, and the second makes the match exact.
const BY_KEY: &str = "key = ?1 COLLATE NOCASE AND key = ?1";

impl Reader<'_> {
    pub fn get<T: Row>(&self, id: i64) -> Result<T> {
        select(self.0, "id = ?", [id])?.pop().ok_or_else(|| match T::NOUN {
            "job" | "approval" | "bug" | "chat" => Error::not_found(T::NOUN, id),
            "message" => Error::not_found(T::NOUN, id).next("workspace chat list"),
            "notification" => Error::not_found(T::NOUN, id).next("workspace notify list"),
            noun => Error::new(Code::NotFound, format!("There is no {noun} {id}."))
                .entity(noun, id)
                .next("`workspace req show KEY` and `workspace job list` give the ids."),
        })
    }

    pub fn requirement(&self, key: &Key) -> Result<Requirement> {
        self.find_requirement(key)?.ok_or_else(|| Error::not_found("requirement", key))
    }

    pub fn release(&self, key: &Key) -> Result<Release> {
        self.find_release(key)?.ok_or_else(|| Error::not_found("release", key))
    }

    pub(super) fn find_requirement(&self, key: &Key) -> Result<Option<Requirement>> {
        Ok(select(self.0, BY_KEY, [key.as_str()])?.pop())
    }

    pub(super) fn find_release(&self, key: &Key) -> Result<Option<Release>> {
        Ok(select(self.0, BY_KEY, [key.as_str()])?.pop())
    }

    /// In merge order.
    pub fn members(&self, release: &Release) -> Result<Vec<Requirement>> {
        release.members.iter().map(|key| self.requirement(key)).collect()
    }

    pub fn artifact_text(&self, id: ArtifactId) -> Result<String> {
        let mut statement =
            self.0.prepare_cached("SELECT text FROM artifact_texts WHERE id = ?")?;
        let text = statement.query_row([id.0], |row| row.get(0)).optional()?;
        text.ok_or_else(|| Error::not_found("artifact", id))
    }

    /// The bugs of a requirement that are open or were dismissed.
    pub fn live_bugs(&self, requirement: &Key) -> Result<Vec<Bug>> {
        select(self.0, "requirement = ? AND status != 'closed' ORDER BY id", [requirement.as_str()])
    }

    /// What an entity's runs have cost so far.
    pub fn usage(&self, owner: &Owner) -> Result<Usage> {
        let mut total = Usage::default();
        for run in select::<Run>(self.0, "owner = ?", [owner.to_string()])? {
            total.add(run.usage);
        }
        Ok(total)
    }

    /// Those that have run out too.
    pub fn pauses(&self) -> Result<Vec<Pause>> {
        super::rows::all(self.0, "pauses")
    }

    /// The cursor of the newest event, or 0.
    pub fn last_event(&self) -> Result<i64> {
        self.number("SELECT coalesce(max(id), 0) FROM events", [])
    }

    /// `wanted`, or its first numbered form that no entity of its kind has.
    pub fn free_key(&self, wanted: &Owner) -> Result<Key> {
        if self.same_key(wanted)?.is_empty() {
            return Ok(wanted.key().clone());
        }
        let taken =
            self.keys_like(wanted)?.into_iter().map(|it| it.key().as_str().to_ascii_lowercase());
        let taken: std::collections::HashSet<_> = taken.collect();
        Ok(wanted.key().first_free(|key| taken.contains(&key.as_str().to_ascii_lowercase())))
    }

    pub(super) fn same_key(&self, owner: &Owner) -> Result<Vec<Owner>> {
        self.keys_between(owner, owner.key().as_str(), owner.key().as_str())
    }

    /// Every key that a numbered form of this one could collide with.
    pub(super) fn keys_like(&self, owner: &Owner) -> Result<Vec<Owner>> {
        let stem = owner.key().stem();
        self.keys_between(owner, stem, &format!("{stem}~"))
    }

    fn keys_between(&self, kind: &Owner, first: &str, last: &str) -> Result<Vec<Owner>> {
        let (table, owner): (_, fn(Key) -> Owner) = match kind {
            Owner::Requirement(_) => (Requirement::TABLE, Owner::Requirement),
            Owner::Release(_) => (Release::TABLE, Owner::Release),
            Owner::Chat(_) => (Chat::TABLE, Owner::Chat),
        };
        let sql = format!("SELECT key FROM {table} WHERE key COLLATE NOCASE BETWEEN ? AND ?");
        self.column::<String>(&sql, [first, last])?
            .into_iter()
            .map(|it| it.try_into().map(owner))
            .collect()
    }

    /// Of one entity, or of all.
    pub fn running_operations(&self, owner: Option<&Owner>) -> Result<Vec<Operation>> {
        match owner {
            Some(owner) => select(self.0, "owner = ? AND +status = 'running'", [owner.to_string()]),
            None => select(self.0, "status = 'running'", []),
        }
    }

    /// The requirements that wait for others to be released.
    pub fn waiting_requirements(&self) -> Result<Vec<Requirement>> {
        select(self.0, "waits", [])
    }

    /// The releases that have a place in a queue, or hold an integration that could go stale.
    pub fn live_releases(&self) -> Result<Vec<Release>> {
        let clause = "id IN (SELECT id FROM releases WHERE queue != 'out'
                      UNION SELECT id FROM releases WHERE status IN ('integrated', 'publish_in_progress'))";
        select(self.0, clause, [])
    }

    /// The jobs that have a run, whether it works or waits for a person.
    pub fn active_jobs(&self, role: Role) -> Result<Vec<Job>> {
        select(
            self.0,
            "status IN ('running', 'waiting_user_input') AND role = ?",
            [role.to_string()],
        )
    }

    /// The next jobs to run: the lowest priority number first, then the oldest.
    pub fn ready_jobs(&self, role: Role, now: Timestamp, count: u32) -> Result<Vec<Job>> {
        let clause = "status = 'queued' AND role = ? AND NOT held AND coalesce(not_before, 0) < ?
                      ORDER BY priority, id LIMIT ?";
        select(self.0, clause, (role.to_string(), seconds(now) - 0.001, count))
    }

    /// When the first job that is waiting out a backoff or a usage limit becomes ready.
    pub fn next_ready(&self, role: Role) -> Result<Option<Timestamp>> {
        let clause = "status = 'queued' AND role = ? AND NOT held AND not_before NOT NULL
                      ORDER BY not_before LIMIT 1";
        Ok(select::<Job>(self.0, clause, [role.to_string()])?.pop().and_then(|job| job.not_before))
    }

    /// Everything that a run has asked a person.
    pub fn questions_of(&self, owner: &Owner, run: RunId) -> Result<Vec<Approval>> {
        select(
            self.0,
            "owner = ? AND body ->> '$.asker.run' = ? ORDER BY id",
            (owner.to_string(), run.0),
        )
    }

    pub(super) fn number(&self, sql: &str, values: impl Params) -> Result<i64> {
        Ok(self.0.prepare_cached(sql)?.query_row(values, |row| row.get(0))?)
    }

    pub(super) fn column<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }
}

/// As SQLite's `unixepoch(…, 'subsec')`, which rounds to milliseconds.
pub(super) fn seconds(time: Timestamp) -> f64 {
    time.as_duration().as_secs_f64()
}
