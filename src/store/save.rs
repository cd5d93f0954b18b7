//! Writes the difference between two states.

use jiff::Timestamp;
use rusqlite::{Connection, Params};
use serde::Serialize;

use super::rows::{self, Row, encode};
use crate::Result;
use crate::faults::Faults;
use crate::model::*;
use crate::rules::State;

/// The writes of one transaction. A test can fail each of them in turn.
pub(super) struct Writes<'a> {
    pub connection: &'a Connection,
    pub faults: &'a Faults,
}

/// The rows of `after` that are new or differ, each with its earlier form.
pub(super) fn changed<'a, T: Row>(
    before: &'a [T],
    after: &'a [T],
) -> impl Iterator<Item = (Option<&'a T>, &'a T)> {
    // Rows keep their places and new ones go last, so the search seldom runs.
    let earlier = move |place: usize, id: i64| {
        before
            .get(place)
            .filter(|it| it.id() == id)
            .or_else(|| before.iter().find(|it| it.id() == id))
    };
    let pairs = after.iter().enumerate().map(move |(place, row)| (earlier(place, row.id()), row));
    pairs.filter(|(old, new)| *old != Some(*new))
}

impl Writes<'_> {
    pub fn state(&self, before: &State, after: &State) -> Result<()> {
        for gone in before.requirements.iter().filter(|it| after.requirement(&it.key).is_err()) {
            self.execute("requirements", "DELETE FROM requirements WHERE id = ?", [gone.id.0])?;
        }
        for (old, new) in changed(&before.requirements, &after.requirements) {
            self.put(new)?;
            self.link_repos(old, new)?;
            self.claim_attachments(old, new)?;
        }
        let release = changed(before.release.as_slice(), after.release.as_slice());
        for (old, new) in release.chain(changed(&before.rivals, &after.rivals)) {
            self.put(new)?;
            self.link_members(old, new, after)?;
        }

        self.rows(before.talk.chat.as_slice(), after.talk.chat.as_slice())?;
        self.rows(&before.ledger.jobs, &after.ledger.jobs)?;
        self.rows(&before.talk.messages, &after.talk.messages)?;

        let (before, after) = (&before.ledger, &after.ledger);
        self.rows(&before.runs, &after.runs)?;
        self.rows(&before.approvals, &after.approvals)?;
        self.rows(&before.operations, &after.operations)?;
        self.rows(&before.artifacts, &after.artifacts)?;
        self.rows(&before.test_runs, &after.test_runs)?;
        self.rows(&before.bugs, &after.bugs)?;
        self.named("pauses", &before.pauses, &after.pauses, |it| it.agent.as_str())?;
        for (id, text) in &after.texts {
            self.execute(
                "artifact_texts",
                "INSERT INTO artifact_texts VALUES (?, ?)",
                (id.0, text),
            )?;
        }
        after.events.iter().try_for_each(|event| self.event(event))
    }

    pub fn event(&self, event: &Event) -> Result<()> {
        self.faults.reach(format_args!("write events {}", event.name))?;
        rows::append(self.connection, event)
    }

    pub fn execute(&self, table: &str, sql: &str, values: impl Params) -> Result<()> {
        self.faults.reach(format_args!("write {table}"))?;
        self.connection.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    /// For the small tables whose rows go by name.
    pub fn named<T: Serialize + PartialEq>(
        &self,
        table: &str,
        before: &[T],
        after: &[T],
        name: fn(&T) -> &str,
    ) -> Result<()> {
        for gone in before.iter().filter(|old| after.iter().all(|new| name(new) != name(old))) {
            self.execute(table, &format!("DELETE FROM {table} WHERE name = ?"), [name(gone)])?;
        }
        let put =
            format!("INSERT INTO {table} VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2");
        let mut changed = after.iter().filter(|it| !before.contains(it));
        changed.try_for_each(|it| self.execute(table, &put, (name(it), encode(it)?)))
    }

    fn rows<T: Row>(&self, before: &[T], after: &[T]) -> Result<()> {
        changed(before, after).try_for_each(|(_, row)| self.put(row))
    }

    pub fn put<T: Row>(&self, row: &T) -> Result<()> {
        self.faults.reach(format_args!("write {}", T::TABLE))?;
        rows::put(self.connection, row)
    }

    fn link_repos(&self, old: Option<&Requirement>, new: &Requirement) -> Result<()> {
        let names =
            |it: &Requirement| it.repos.iter().map(|it| it.repo.clone()).collect::<Vec<_>>();
        if old.is_some_and(|old| names(old) == names(new)) {
            return Ok(());
        }
        self.relink("requirement_repos", "requirement", new.id.0, &encode(&names(new))?)
    }

    fn link_members(&self, old: Option<&Release>, new: &Release, state: &State) -> Result<()> {
        if old.is_some_and(|old| old.members == new.members) {
            return Ok(());
        }
        let ids = new.members.iter().map(|key| Ok(state.requirement(key)?.id));
        self.relink(
            "release_members",
            "release",
            new.id.0,
            &encode(&ids.collect::<Result<Vec<_>>>()?)?,
        )
    }

    fn relink(&self, table: &str, parent: &str, id: i64, children: &str) -> Result<()> {
        self.execute(table, &format!("DELETE FROM {table} WHERE {parent} = ?"), [id])?;
        self.execute(
            table,
            &format!("INSERT INTO {table} SELECT ?, value FROM json_each(?)"),
            (id, children),
        )
    }
}

/// An event of something that is no requirement, release or chat.
pub(super) fn event(
    kind: &str,
    key: &str,
    verb: &str,
    message: String,
    by: Option<Caller>,
) -> Event {
    let (at, name) = (Timestamp::now(), format!("{kind}.{verb}"));
    Event { id: 0, at, kind: kind.into(), key: key.into(), name, subject: None, message, by }
}
