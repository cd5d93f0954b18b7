//! Filtered lists, one keyset page at a time.

use jiff::Timestamp;
use rusqlite::params_from_iter;
use rusqlite::types::Value;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::reads::seconds;
use super::rows::{Row, decode, select};
use super::{Reader, WebSession};
use crate::limits::{PAGE_ITEMS, TITLE_CHARS};
use crate::model::*;
use crate::{Code, Error, Result};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// From 1 to 200. By default 200.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
    /// The `next` of the page before.
    pub cursor: Option<i64>,
    /// Start from the list's other end.
    pub reverse: Option<bool>,
}

impl Paging {
    /// The condition on `id` that the cursor stands for, and the direction of the sort.
    fn way(self, usual: Order) -> (&'static str, &'static str) {
        let ascending = matches!(usual, Order::OldestFirst) != (self.reverse == Some(true));
        if ascending { ("id > ?", "ASC") } else { ("id < ?", "DESC") }
    }

    pub(super) fn checked_limit(self) -> Result<usize> {
        let limit = self.limit.map_or(PAGE_ITEMS, |it| it as usize);
        if !(1..=PAGE_ITEMS).contains(&limit) {
            let code = if limit == 0 { Code::Invalid } else { Code::TooLarge };
            let message = format!("A page holds 1 to {PAGE_ITEMS} items, not {limit}.");
            return Err(Error::new(code, message).next("Follow the page's `next` cursor for more."));
        }
        Ok(limit)
    }
}

pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RequirementFilter {
    pub status: Option<RequirementStatus>,
    pub workflow_status: Option<Stage>,
    pub lane: Option<Lane>,
    pub health: Option<Health>,
    pub mode: Option<Mode>,
    pub repo: Option<RepoName>,
    /// Assigned to it, or has run for it.
    pub agent: Option<AgentName>,
    pub priority: Option<u32>,
    pub updated_after: Option<Timestamp>,
    /// Blocked or failed.
    pub blocked: Option<bool>,
    pub label: Option<String>,
    /// Due on this day or earlier.
    pub due_by: Option<jiff::civil::Date>,
    /// Text to find in the key, the title or the description.
    pub q: Option<String>,
    /// Neither published nor cancelled.
    pub open: Option<bool>,
    /// Archived ones too.
    pub all: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReleaseFilter {
    pub status: Option<ReleaseStatus>,
    pub workflow_status: Option<ReleaseStage>,
    pub health: Option<Health>,
    pub mode: Option<Mode>,
    pub repo: Option<RepoName>,
    /// Assigned to it, or has run for it.
    pub agent: Option<AgentName>,
    pub priority: Option<u32>,
    pub updated_after: Option<Timestamp>,
    /// Blocked or failed.
    pub blocked: Option<bool>,
    /// Neither published nor cancelled.
    pub open: Option<bool>,
    /// Text to find in the key or the title.
    pub q: Option<String>,
}

/// A requirement's rows include those of the releases that hold it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OwnerFilter {
    pub requirement: Option<Key>,
    pub release: Option<Key>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct JobFilter {
    pub status: Option<JobStatus>,
    pub role: Option<Role>,
    #[serde(rename = "type")]
    pub kind: Option<JobKind>,
    pub agent: Option<AgentName>,
    pub created_after: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ApprovalFilter {
    #[serde(rename = "type")]
    pub kind: Option<ApprovalKind>,
    /// Answered and cancelled ones too.
    pub all: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ArtifactFilter {
    #[serde(rename = "type")]
    pub kind: Option<ArtifactKind>,
    /// Text to find in it.
    pub q: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BugFilter {
    pub status: Option<BugStatus>,
}

impl Reader<'_> {
    /// Newest first.
    pub fn requirements(
        &self,
        filter: &RequirementFilter,
        paging: Paging,
    ) -> Result<Page<Requirement>> {
        Self::matching(filter)?.page(self, Order::NewestFirst, paging)
    }

    pub fn count_requirements(&self, filter: &RequirementFilter) -> Result<u64> {
        let Query { conditions, values } = Self::matching(filter)?;
        let tallied =
            RequirementFilter { lane: filter.lane, all: filter.all, ..Default::default() };
        let counted = match *filter == tallied {
            true => "coalesce(sum(count), 0) FROM tallies",
            false => "count(*) FROM requirements",
        };
        let sql = format!("SELECT {counted} WHERE {conditions} TRUE");
        let mut statement = self.0.prepare_cached(&sql)?;
        Ok(statement.query_row(params_from_iter(values), |row| row.get::<_, i64>(0))? as u64)
    }

    fn matching(filter: &RequirementFilter) -> Result<Query> {
        Ok(Query::default()
            .text("lane = ?", filter.lane)
            .text("status = ?", filter.status)
            .text("stage = ?", filter.workflow_status)
            .text("health = ?", filter.health)
            .text("mode = ?", filter.mode)
            .text("id IN (SELECT requirement FROM requirement_repos WHERE repo = ?)", filter.repo.as_ref())
            .text(
                "(EXISTS (SELECT 1 FROM json_each(body, '$.assigned') WHERE value = ?)
                  OR EXISTS (SELECT 1 FROM runs WHERE owner = 'requirement:' || key AND agent = ?))",
                filter.agent.as_ref(),
            )
            .standing(filter.priority, filter.updated_after, filter.blocked)
            .text(
                "words GLOB ?",
                containing(&filter.q)?,
            )
            .text(
                "EXISTS (SELECT 1 FROM json_each(labels) WHERE value = ?)",
                filter.label.as_ref().map(|it| it.trim().to_lowercase()),
            )
            .text("due <= ?", filter.due_by)
            .value("(status NOT IN ('completed', 'cancelled')) = ?", filter.open)
            .when(filter.all != Some(true), "archived = 0"))
    }

    /// Newest first.
    pub fn releases(&self, filter: &ReleaseFilter, paging: Paging) -> Result<Page<Release>> {
        Query::default()
            .text("status = ?", filter.status)
            .text("stage = ?", filter.workflow_status)
            .text("health = ?", filter.health)
            .text("mode = ?", filter.mode)
            .text(
                "id IN (SELECT release FROM release_members JOIN requirement_repos USING (requirement) WHERE repo = ?)",
                filter.repo.as_ref(),
            )
            .text(
                "(body ->> 'agent' = ? OR EXISTS (SELECT 1 FROM runs WHERE owner = 'release:' || key AND agent = ?))",
                filter.agent.as_ref(),
            )
            .standing(filter.priority, filter.updated_after, filter.blocked)
            .value("(status NOT IN ('published', 'cancelled')) = ?", filter.open)
            .text("key || ' ' || (body ->> 'title') GLOB ?", containing(&filter.q)?)
            .page(self, Order::NewestFirst, paging)
    }

    /// Newest first.
    pub fn jobs(&self, of: &OwnerFilter, filter: &JobFilter, paging: Paging) -> Result<Page<Job>> {
        self.owned_by("owner", of)?
            .text("status = ?", filter.status)
            .text("role = ?", filter.role)
            .text("kind = ?", filter.kind)
            .text(
                "EXISTS (SELECT 1 FROM runs WHERE job = jobs.id AND agent = ?)",
                filter.agent.as_ref(),
            )
            .later("body ->> 'created_at'", filter.created_after)
            .page(self, Order::NewestFirst, paging)
    }

    pub fn approvals(
        &self,
        of: &OwnerFilter,
        filter: &ApprovalFilter,
        paging: Paging,
    ) -> Result<Page<Approval>> {
        self.owned_by("owner", of)?
            .text("kind = ?", filter.kind)
            .when(filter.all != Some(true), "status = 'pending'")
            .page(self, Order::OldestFirst, paging)
    }

    pub fn artifacts(
        &self,
        of: &OwnerFilter,
        filter: &ArtifactFilter,
        paging: Paging,
    ) -> Result<Page<Artifact>> {
        self.owned_by("owner", of)?
            .text("kind = ?", filter.kind)
            .text(
                "(SELECT text FROM artifact_texts WHERE artifact_texts.id = artifacts.id) GLOB ?",
                containing(&filter.q)?,
            )
            .page(self, Order::OldestFirst, paging)
    }

    /// Newest first.
    pub fn runs(&self, of: &OwnerFilter, paging: Paging) -> Result<Page<Run>> {
        self.owned_by("owner", of)?.page(self, Order::NewestFirst, paging)
    }

    /// Newest first.
    pub fn operations(&self, of: &OwnerFilter, paging: Paging) -> Result<Page<Operation>> {
        self.owned_by("owner", of)?.page(self, Order::NewestFirst, paging)
    }

    /// Newest first.
    pub fn test_runs(&self, release: &Key, paging: Paging) -> Result<Page<TestRun>> {
        self.release(release)?;
        Query::default().text("release = ?", Some(release)).page(self, Order::NewestFirst, paging)
    }

    pub fn bugs(
        &self,
        of: &OwnerFilter,
        status: Option<BugStatus>,
        paging: Paging,
    ) -> Result<Page<Bug>> {
        self.check_exists(of)?;
        Query::default()
            .text("requirement = ?", of.requirement.as_ref())
            .text("release = ?", of.release.as_ref())
            .text("status = ?", status)
            .page(self, Order::OldestFirst, paging)
    }

    /// Those after the cursor, in order.
    pub fn events(&self, of: &OwnerFilter, paging: Paging) -> Result<Page<Event>> {
        self.owned_by("entity", of)?.page(self, Order::OldestFirst, paging)
    }

    pub fn run_events(&self, run: RunId, paging: Paging) -> Result<Page<RunEvent>> {
        self.get::<Run>(run.0)?;
        Query::default().value("run = ?", Some(run.0)).page(self, Order::OldestFirst, paging)
    }

    pub fn repos(&self, paging: Paging) -> Result<Page<Repo>> {
        self.named("repos", paging)
    }

    pub fn agents(&self, paging: Paging) -> Result<Page<Agent>> {
        self.named("agents", paging)
    }

    pub fn pools(&self, paging: Paging) -> Result<Page<Pool>> {
        self.named("pools", paging)
    }

    pub fn policies(&self, paging: Paging) -> Result<Page<Policy>> {
        self.named("policies", paging)
    }

    /// A page may come short, since those that have expired are left out of it.
    pub fn live_sessions(&self, paging: Paging) -> Result<Page<WebSession>> {
        let mut page = self.named("web_sessions", paging)?;
        page.items.retain(WebSession::is_live);
        Ok(page)
    }

    /// A page of a table whose rows go by name, oldest first.
    fn named<T: DeserializeOwned>(&self, table: &str, paging: Paging) -> Result<Page<T>> {
        let limit = paging.checked_limit()?;
        let (after, direction) = paging.way(Order::OldestFirst);
        let mut statement = self.0.prepare_cached(&format!(
            "SELECT id, body FROM (SELECT rowid AS id, body FROM {table})
             WHERE {after} OR ?1 IS NULL ORDER BY id {direction} LIMIT ?2"
        ))?;
        let values = (paging.cursor, limit as i64 + 1);
        let rows = statement.query_and_then(values, |row| Ok((row.get(0)?, decode(row, 1)?)))?;
        let rows: Vec<(i64, T)> = rows.collect::<Result<_>>()?;
        let next = (rows.len() > limit).then(|| rows[limit - 1].0);
        Ok(Page { items: rows.into_iter().take(limit).map(|it| it.1).collect(), next })
    }

    pub fn check_exists(&self, of: &OwnerFilter) -> Result<()> {
        of.requirement.as_ref().map(|key| self.requirement(key)).transpose()?;
        of.release.as_ref().map(|key| self.release(key)).transpose().map(drop)
    }

    fn owned_by(&self, column: &str, of: &OwnerFilter) -> Result<Query> {
        self.check_exists(of)?;
        let with_releases = format!(
            "{column} IN (SELECT 'requirement:' || ? UNION ALL SELECT 'release:' || releases.key
                FROM requirements JOIN release_members ON requirement = requirements.id
                JOIN releases ON releases.id = release WHERE requirements.key = ? COLLATE NOCASE)"
        );
        Ok(Query::default()
            .text(&with_releases, of.requirement.as_ref())
            .text(&format!("{column} = 'release:' || ?"), of.release.as_ref()))
    }
}

/// A pattern that finds a text in either letter case. SQLite's own `lower` knows only ASCII.
pub(super) fn containing(text: &Option<String>) -> Result<Option<String>> {
    let Some(text) = text else { return Ok(None) };
    if text.chars().count() > TITLE_CHARS {
        let message = format!("A search has {TITLE_CHARS} characters at most.");
        return Err(Error::new(Code::TooLarge, message).next("Search for a part of it."));
    }
    let either_case = |c: char| {
        let cases = c.to_lowercase().take(1).chain(c.to_uppercase().take(1));
        let others: String = cases.filter(|it| *it != c).collect();
        if others.is_empty() && !"*?[".contains(c) { c.into() } else { format!("[{c}{others}]") }
    };
    Ok(Some(format!("*{}*", text.chars().map(either_case).collect::<String>())))
}

pub(super) enum Order {
    OldestFirst,
    NewestFirst,
}

/// Conditions that all have to hold. One whose value is `None` is left out.
#[derive(Default)]
pub(super) struct Query {
    pub conditions: String,
    pub values: Vec<Value>,
}

impl Query {
    pub fn when(mut self, applies: bool, condition: &str) -> Self {
        if applies {
            self.conditions += &format!("{condition} AND ");
        }
        self
    }

    /// The value stands for every `?` in the condition.
    pub fn value(mut self, condition: &str, value: Option<impl Into<Value>>) -> Self {
        let Some(value) = value else { return self };
        self.values.extend(std::iter::repeat_n(value.into(), condition.matches('?').count()));
        self.when(true, condition)
    }

    pub fn text(self, condition: &str, value: Option<impl ToString>) -> Self {
        self.value(condition, value.map(|it| it.to_string()))
    }

    /// SQLite's own times stop at milliseconds. Without its `Z`, a time's text sorts exactly.
    fn later(self, field: &str, time: Option<Timestamp>) -> Self {
        self.text(&format!("rtrim({field}, 'Z') > rtrim(?, 'Z')"), time)
    }

    fn standing(
        self,
        priority: Option<u32>,
        updated_after: Option<Timestamp>,
        blocked: Option<bool>,
    ) -> Self {
        self.value("priority = ?", priority)
            .value("updated > ? - 0.001", updated_after.map(seconds))
            .later("body ->> '$.standing.updated_at'", updated_after)
            .value("(health IN ('blocked', 'failed')) = ?", blocked)
    }

    pub fn page<T: Row>(self, reader: &Reader, order: Order, paging: Paging) -> Result<Page<T>> {
        let limit = paging.checked_limit()?;
        let (after, direction) = paging.way(order);
        let Self { conditions, mut values } = self.value(after, paging.cursor);
        values.push((limit as i64 + 1).into());
        let clause = format!("{conditions} TRUE ORDER BY id {direction} LIMIT ?");
        let mut items: Vec<T> = select(reader.0, &clause, params_from_iter(values))?;
        let more = items.len() > limit;
        items.truncate(limit);
        Ok(Page { next: items.last().filter(|_| more).map(Row::id), items })
    }
}
