//! Reads across many rows, each in one query: counts, and what waits for a person.

use std::collections::HashMap;
use std::str::FromStr;

use super::Reader;
use super::rows::{encode, select};
use crate::limits::PAGE_ITEMS;
use crate::model::*;
use crate::{Error, Result};

/// What another row shows of its requirement or release.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    pub title: String,
    pub revision: u64,
}

/// How many requirements stand alike.
pub struct Tally {
    pub status: RequirementStatus,
    pub stage: Option<Stage>,
    pub health: Health,
    pub count: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Load {
    pub running: u64,
    pub queued: u64,
}

impl Reader<'_> {
    pub fn headings<'a>(
        &self,
        owners: impl Iterator<Item = &'a Owner>,
    ) -> Result<HashMap<Owner, Heading>> {
        let of = |table: &str, kind: &str| {
            format!(
                "SELECT wanted.value, body ->> 'title', body ->> '$.standing.revision'
                 FROM json_each(?1) AS wanted CROSS JOIN {table} AS found
                 WHERE wanted.value ->> 'kind' = '{kind}'
                   AND found.key = (wanted.value ->> 'key') COLLATE NOCASE"
            )
        };
        let sql =
            ["requirement", "release", "chat"].map(|it| of(&format!("{it}s"), it)).join(" UNION ");
        let mut statement = self.0.prepare_cached(&sql)?;
        let rows = statement.query_and_then([encode(&owners.collect::<Vec<_>>())?], |row| {
            let heading = Heading { title: row.get(1)?, revision: count(row, 2)? };
            Ok((super::rows::decode(row, 0)?, heading))
        })?;
        rows.collect()
    }

    /// Of the members of these releases.
    pub fn open_bugs(&self, release: &Release) -> Result<Vec<Bug>> {
        let members = if release.is_closed() { &[][..] } else { &release.members };
        let clause =
            "requirement IN (SELECT value FROM json_each(?)) AND status = 'open' ORDER BY id";
        select(self.0, clause, [encode(&members)?])
    }

    /// The oldest open requirements whose development has begun.
    pub fn with_branches(&self, most: usize) -> Result<Vec<Requirement>> {
        select(self.0, "lane IN ('development', 'release') ORDER BY id LIMIT ?", [most as i64])
    }

    pub fn runs_of(&self, job: JobId) -> Result<Vec<Run>> {
        select(self.0, "job = ? ORDER BY id", [job.0])
    }

    /// Every job that has a run, with that run and the last line of its transcript.
    pub fn running_jobs(&self) -> Result<Vec<(Job, Run, Option<RunEvent>)>> {
        let active = "status IN ('running', 'waiting_user_input') ORDER BY id";
        let jobs: Vec<Job> = select(self.0, active, [])?;
        let ids = encode(&jobs.iter().filter_map(Job::active_run).collect::<Vec<_>>())?;
        let runs: Vec<Run> = select(self.0, "id IN (SELECT value FROM json_each(?))", [&ids])?;
        let last =
            "id IN (SELECT (SELECT max(id) FROM run_events WHERE run = value) FROM json_each(?))";
        let lines: Vec<RunEvent> = select(self.0, last, [&ids])?;
        let complete = |job: Job| {
            let run = runs.iter().find(|it| Some(it.id) == job.active_run())?.clone();
            let line = lines.iter().find(|it| it.run == run.id).cloned();
            Some((job, run, line))
        };
        Ok(jobs.into_iter().filter_map(complete).collect())
    }

    /// Whether an agent or an operation is at work.
    pub fn is_busy(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM jobs WHERE status IN ('running', 'waiting_user_input')
                   UNION ALL SELECT 1 FROM operations WHERE status = 'running'";
        Ok(self.0.prepare_cached(sql)?.exists([])?)
    }

    /// Longest waiting first. A finished requirement is left out, since its release stands for it.
    pub fn blocked_requirements(&self) -> Result<Vec<Requirement>> {
        let clause = "archived = 0 AND status IN ('active', 'cleanup_pending')
                      AND health IN ('blocked', 'failed') ORDER BY updated LIMIT ?";
        select(self.0, clause, [PAGE_ITEMS as i64])
    }

    /// Longest waiting first: those that are blocked, or stale with nothing mending them.
    pub fn stuck_releases(&self) -> Result<Vec<Release>> {
        let clause = "status IN ('draft', 'integrating', 'integrated', 'failed', 'stale', 'publish_in_progress')
                      AND (health IN ('blocked', 'failed')
                           OR status = 'stale' AND health = 'idle' AND body ->> 'members_ready')
                      ORDER BY updated LIMIT ?";
        select(self.0, clause, [PAGE_ITEMS as i64])
    }

    /// Archived ones are left out.
    pub fn requirement_tallies(&self) -> Result<Vec<Tally>> {
        let mut statement = self.0.prepare_cached(
            "SELECT status, health, nullif(stage, ''), count FROM tallies WHERE NOT archived AND count",
        )?;
        let rows = statement.query_and_then([], |row| {
            let stage = row.get::<_, Option<String>>(2)?.map(|_| word(row, 2)).transpose()?;
            Ok(Tally { status: word(row, 0)?, health: word(row, 1)?, stage, count: count(row, 3)? })
        })?;
        rows.collect()
    }

    pub fn release_tallies(&self) -> Result<Vec<(ReleaseStatus, u64)>> {
        let mut statement =
            self.0.prepare_cached("SELECT status, count(*) FROM releases GROUP BY status")?;
        statement.query_and_then([], |row| Ok((word(row, 0)?, count(row, 1)?)))?.collect()
    }

    /// A role with no open job is left out.
    pub fn loads(&self) -> Result<HashMap<Role, Load>> {
        let mut statement = self.0.prepare_cached(
            "SELECT role, sum(status = 'running'), sum(status = 'queued') FROM jobs
             WHERE status IN ('running', 'queued') GROUP BY role",
        )?;
        let rows = statement.query_and_then([], |row| {
            Ok((word(row, 0)?, Load { running: count(row, 1)?, queued: count(row, 2)? }))
        })?;
        rows.collect()
    }
}

fn word<T: FromStr<Err = strum::ParseError>>(row: &rusqlite::Row, column: usize) -> Result<T> {
    row.get::<_, String>(column)?.parse().map_err(Error::internal)
}

fn count(row: &rusqlite::Row, column: usize) -> Result<u64> {
    Ok(row.get::<_, i64>(column)?.unsigned_abs())
}
