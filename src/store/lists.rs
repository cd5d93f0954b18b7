//! The lists, and what each can be filtered by.

use jiff::Timestamp;
use rusqlite::params_from_iter;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::page::{Order, Query};
use super::rows::decode;
use super::{Page, Paging, Reader, WebSession};
use crate::Result;
use crate::model::*;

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
        Ok(self.number(&sql, params_from_iter(values))? as u64)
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
            .search("words", &filter.q)?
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
            .search("key || ' ' || (body ->> 'title')", &filter.q)?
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
            .search(
                "(SELECT text FROM artifact_texts AS it WHERE it.id = artifacts.id)",
                &filter.q,
            )?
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
