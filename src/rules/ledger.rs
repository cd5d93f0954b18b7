//! The rows that hang off requirements and releases, and the ways to open and close them.

use std::sync::Arc;

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::limits::{self, TEXT_BYTES};
use crate::model::*;
use crate::{Code, Error, Result};

/// Holds every open row of the entities in a [`super::State`], and any that the command names.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub settings: Arc<Settings>,
    pub last: LastIds,
    pub jobs: Vec<Job>,
    pub runs: Vec<Run>,
    pub approvals: Vec<Approval>,
    pub operations: Vec<Operation>,
    pub artifacts: Vec<Artifact>,
    pub test_runs: Vec<TestRun>,
    pub bugs: Vec<Bug>,
    pub pauses: Vec<Pause>,
    /// Every requirement that one here comes after, directly or not. Read only.
    pub prerequisites: Vec<Requirement>,
    /// What each requirement with a budget has used, with its work chats and releases. Read only.
    pub used: Vec<(Key, Usage)>,
    /// The uploaded files that the command names. Read only.
    pub uploads: Vec<Attachment>,
    /// What the members and their release have used. Loaded once the release is at its gate.
    pub costs: Vec<(Owner, Usage)>,
    /// New in this transition.
    pub events: Vec<Event>,
    /// The text of each artifact that is new in this transition.
    pub texts: Vec<(ArtifactId, String)>,
    pub now: Timestamp,
    pub by: Option<Caller>,
}

/// The highest id in each table, from which new ones are counted.
#[derive(Clone, Copy, Debug, Default)]
pub struct LastIds {
    pub requirement: i64,
    pub release: i64,
    pub job: i64,
    pub run: i64,
    pub approval: i64,
    pub operation: i64,
    pub artifact: i64,
    pub test_run: i64,
    pub bug: i64,
}

pub(super) fn next(last: &mut i64) -> i64 {
    *last += 1;
    *last
}

/// An artifact that has no id or version yet.
pub(super) struct Draft<'a> {
    pub kind: ArtifactKind,
    pub text: String,
    pub author: &'a str,
    pub passed: Option<bool>,
    pub cycle: Option<u32>,
    pub step: Option<String>,
}

impl<'a> Draft<'a> {
    pub fn new(kind: ArtifactKind, author: &'a str, text: String) -> Self {
        Self { kind, text, author, passed: None, cycle: None, step: None }
    }
}

impl Ledger {
    pub(super) fn record(&mut self, owner: &Owner, name: &str, message: impl Into<String>) {
        self.events.push(Event {
            id: 0,
            at: self.now,
            kind: owner.noun().into(),
            key: owner.key().to_string(),
            name: name.into(),
            subject: None,
            message: limits::excerpt(&message.into(), 2 * limits::KIB),
            by: self.by.clone(),
        });
    }

    pub(super) fn record_about(&mut self, owner: &Owner, name: &str, id: i64, message: String) {
        self.record(owner, name, message);
        if let Some(event) = self.events.last_mut() {
            event.subject = Some(id);
        }
    }

    /// Its open job; of several, one that runs.
    pub(super) fn job_of(&self, owner: &Owner) -> Option<&Job> {
        let open = self.jobs.iter().filter(|it| it.owner == *owner && it.is_open());
        open.min_by_key(|it| it.status == JobStatus::Queued)
    }

    /// The operation that the entity waits for.
    pub(super) fn operation_of(&self, owner: &Owner) -> Option<&Operation> {
        self.operations_of(owner).next()
    }

    pub(super) fn operations_of(
        &self,
        owner: &Owner,
    ) -> impl Iterator<Item = &Operation> + use<'_> {
        let owner = owner.clone();
        self.operations.iter().filter(move |it| {
            it.owner == owner && it.status == OperationStatus::Running && it.task != Task::Baseline
        })
    }

    pub(super) fn approval_of(&self, owner: &Owner) -> Option<&Approval> {
        self.approvals.iter().find(|it| it.owner == *owner && it.status == ApprovalStatus::Pending)
    }

    pub(super) fn is_working(&self, owner: &Owner) -> bool {
        self.job_of(owner).is_some() || self.operation_of(owner).is_some()
    }

    /// The parts of an entity that have a job or an operation.
    pub(super) fn busy_parts(&self, owner: &Owner) -> Vec<Part<'_>> {
        let jobs = self.jobs.iter().filter(|it| it.owner == *owner && it.is_open());
        jobs.map(Job::part).chain(self.operations_of(owner).map(|it| it.task.part())).collect()
    }

    pub(super) fn open_jobs(&self, owner: &Owner) -> Vec<Job> {
        self.jobs.iter().filter(|it| it.owner == *owner && it.is_open()).cloned().collect()
    }

    pub(super) fn open_jobs_mut(&mut self, owner: Owner) -> impl Iterator<Item = &mut Job> {
        self.jobs.iter_mut().filter(move |it| it.owner == owner && it.is_open())
    }

    pub(super) fn enqueue(&mut self, owner: &Owner, kind: JobKind, priority: u32) -> &mut Job {
        let id = JobId(next(&mut self.last.job));
        self.record_about(owner, "job.queued", id.0, format!("Queued the {} job", kind.words()));
        self.jobs.push_mut(Job {
            id,
            owner: owner.clone(),
            kind,
            role: kind.role(),
            step: None,
            repo: None,
            status: JobStatus::Queued,
            priority,
            attempt: 1,
            held: false,
            not_before: None,
            session: None,
            error: None,
            runs: Vec::new(),
            created_at: self.now,
            steering: Vec::new(),
            finished_at: None,
        })
    }

    pub(super) fn job(&mut self, id: JobId) -> Result<&mut Job> {
        self.jobs.iter_mut().find(|it| it.id == id).ok_or_else(|| Error::not_found("job", id))
    }

    /// Moves a job on, ending its run and withdrawing what that run was asking.
    pub(super) fn stop_job(&mut self, id: JobId, status: JobStatus, run_status: RunStatus) {
        let now = self.now;
        let Ok(job) = self.job(id) else { return };
        let active = job.active_run();
        job.status = status;
        job.finished_at = (!job.is_open()).then_some(now);
        if let Some(run) = self.runs.iter_mut().find(|it| Some(it.id) == active) {
            run.status = run_status;
            run.finished_at = Some(now);
        }
        self.cancel_approvals(|it| it.asker.as_ref().is_some_and(|asker| asker.job == id));
    }

    pub(super) fn cancel_job(&mut self, id: JobId, reason: &str) {
        self.stop_job(id, JobStatus::Cancelled, RunStatus::Cancelled);
        let Ok(job) = self.job(id) else { return };
        job.error = Some(Error::new(Code::WrongState, format!("Cancelled: {reason}")));
        let message = format!("Cancelled the {} job: {reason}", job.kind.words());
        let owner = job.owner.clone();
        self.record_about(&owner, "job.cancelled", id.0, message);
    }

    /// Queues a stopped job again, with a full set of attempts and its session.
    pub(super) fn requeue(&mut self, id: JobId) -> Result<&mut Job> {
        let job = self.job(id)?;
        let (owner, kind) = (job.owner.clone(), job.kind.words());
        self.record_about(&owner, "job.queued", id.0, format!("Queued the {kind} job again"));
        let job = self.job(id)?;
        job.status = JobStatus::Queued;
        job.attempt = 1;
        job.not_before = None;
        job.finished_at = None;
        Ok(job)
    }

    pub(super) fn start(&mut self, owner: &Owner, task: Task) {
        let id = OperationId(next(&mut self.last.operation));
        self.record_about(owner, "operation.started", id.0, task.words().into());
        self.operations.push(Operation {
            id,
            owner: owner.clone(),
            task,
            status: OperationStatus::Running,
            progress: PerRepo::new(),
            error: None,
            created_at: self.now,
            finished_at: None,
        });
    }

    pub(super) fn running_operation(&mut self, id: OperationId) -> Result<&mut Operation> {
        let mut running =
            self.operations.iter_mut().filter(|it| it.status == OperationStatus::Running);
        running
            .find(|it| it.id == id)
            .ok_or_else(|| Error::new(Code::WrongState, format!("Operation {id} is over.")))
    }

    pub(super) fn close_operation(&mut self, id: OperationId, failure: Option<Error>) {
        let Some(operation) = self.operations.iter_mut().find(|it| it.id == id) else { return };
        let (name, message) = match &failure {
            None => ("operation.succeeded", format!("{}: done", operation.task.words())),
            Some(error) => {
                operation.status = OperationStatus::Failed;
                ("operation.failed", error.message.clone())
            }
        };
        operation.error = failure;
        operation.finished_at = Some(self.now);
        let owner = operation.owner.clone();
        self.record_about(&owner, name, id.0, message);
    }

    pub(super) fn cancel_operations(&mut self, doomed: impl Fn(&Operation) -> bool) {
        let running = self.operations.iter_mut().filter(|it| it.status == OperationStatus::Running);
        let mut cancelled = Vec::new();
        for operation in running.filter(|it| doomed(it)) {
            operation.status = OperationStatus::Cancelled;
            operation.finished_at = Some(self.now);
            cancelled.push((operation.owner.clone(), operation.id, operation.task.words()));
        }
        for (owner, id, words) in cancelled {
            self.record_about(&owner, "operation.cancelled", id.0, format!("{words}: stopped"));
        }
    }

    /// Opens an approval, unless the entity already waits for one.
    pub(super) fn ask_once(&mut self, owner: &Owner, subject: Subject) {
        if self.approval_of(owner).is_none() {
            self.ask(owner, subject, None);
        }
    }

    pub(super) fn ask(&mut self, owner: &Owner, subject: Subject, asker: Option<Asker>) {
        let id = ApprovalId(next(&mut self.last.approval));
        self.record_about(owner, "approval.opened", id.0, subject.title());
        self.approvals.push(Approval {
            id,
            owner: owner.clone(),
            subject,
            asker,
            status: ApprovalStatus::Pending,
            response: None,
            answered_by: None,
            created_at: self.now,
            closed_at: None,
        });
    }

    pub(super) fn cancel_approvals(&mut self, doomed: impl Fn(&Approval) -> bool) {
        let pending = self.approvals.iter_mut().filter(|it| it.status == ApprovalStatus::Pending);
        let mut cancelled = Vec::new();
        for approval in pending.filter(|it| doomed(it)) {
            approval.status = ApprovalStatus::Cancelled;
            approval.closed_at = Some(self.now);
            cancelled.push((approval.owner.clone(), approval.id, approval.subject.title()));
        }
        for (owner, id, title) in cancelled {
            self.record_about(&owner, "approval.cancelled", id.0, format!("Withdrawn: {title}"));
        }
    }

    /// Cancels all of an entity's jobs, operations and questions.
    pub(super) fn withdraw(&mut self, owner: &Owner, reason: &str) {
        while let Some(job) = self.job_of(owner) {
            self.cancel_job(job.id, reason);
        }
        self.cancel_operations(|it| it.owner == *owner);
        self.cancel_approvals(|it| it.owner == *owner);
    }

    pub(super) fn write(&mut self, owner: &Owner, draft: Draft<'_>) -> ArtifactId {
        let Draft { kind, text, author, passed, cycle, step } = draft;
        let text = limits::excerpt(&text, TEXT_BYTES);
        let id = ArtifactId(next(&mut self.last.artifact));
        let earlier = self.artifacts.iter().filter(|it| it.owner == *owner && it.kind == kind);
        let version = earlier.map(|it| it.version).max().unwrap_or(0) + 1;
        let verdict = passed.map_or("", |passed| if passed { ": passed" } else { ": failed" });
        let words = kind.to_string().replace('_', " ");
        let message = format!("Saved {words} v{version}{verdict}");
        self.record_about(owner, "artifact.created", id.0, message);
        self.artifacts.push(Artifact {
            id,
            owner: owner.clone(),
            kind,
            version,
            sha256: hex::encode(Sha256::digest(&text)),
            created_by: author.into(),
            passed,
            cycle,
            step,
            created_at: self.now,
        });
        self.texts.push((id, text));
        id
    }

    /// Checks that an id names one of the owner's artifacts of that kind.
    pub(super) fn check_artifact(
        &self,
        owner: &Owner,
        id: ArtifactId,
        kind: ArtifactKind,
    ) -> Result<()> {
        if self.artifacts.iter().any(|it| it.id == id && it.owner == *owner && it.kind == kind) {
            return Ok(());
        }
        Err(Error::invalid(format!("Artifact {id} is not a {kind} of `{}`.", owner.key()))
            .next(format!("workspace artifact list --req {}", owner.key())))
    }

    pub(super) fn test_run(&mut self, id: Option<TestRunId>) -> Option<&mut TestRun> {
        self.test_runs.iter_mut().find(|it| Some(it.id) == id)
    }
}
