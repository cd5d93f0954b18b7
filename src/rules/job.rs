//! A job's life: claim, run, retry, cancel. What its output means is its owner's business.

use jiff::SignedDuration;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::ledger::next;
use super::release::Desk;
use super::{JobCommand, Ledger, Receipt, State, agents, chat, release, requirement, text};
use crate::model::*;
use crate::{Code, Error, Result};

const ATTEMPTS: u32 = 3;
/// The wait after a usage limit whose reset time the provider did not give.
const UNKNOWN_RESET: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobAction {
    Retry,
    Cancel,
}

/// `blocks` are its owner's.
pub fn actions(job: &Job, blocks: &[Block]) -> Vec<JobAction> {
    let blocks = blocks.iter().any(|it| it.job == Some(job.id));
    let retry = is_delayed(job) || blocks || chat::can_retry(job);
    let allowed = [(JobAction::Retry, retry), (JobAction::Cancel, job.is_open())];
    allowed.into_iter().filter(|it| it.1).map(|it| it.0).collect()
}

fn is_delayed(job: &Job) -> bool {
    job.status == JobStatus::Queued && job.not_before.is_some()
}

pub(super) fn apply(
    state: &mut State,
    id: JobId,
    command: JobCommand,
    receipt: &mut Receipt,
) -> Result<()> {
    let job = state.ledger.job(id)?.clone();
    let current =
        |run| if job.active_run() == Some(run) { Ok(()) } else { Err(refusal(&job, "is over")) };
    match command {
        JobCommand::Claim => receipt.run = claim(state, &job)?,
        JobCommand::Session { run, id: session } => {
            current(run)?;
            let agent = run_mut(&mut state.ledger, run)?.agent.clone();
            state.ledger.job(id)?.session = Some(Session { agent, id: session });
        }
        JobCommand::Ask { run, request, subject } => {
            current(run)?;
            state.ledger.ask(&job.owner, subject, Some(Asker { job: id, run, request }));
            sync_waiting(&mut state.ledger, id)?;
        }
        JobCommand::Withdraw { run, request } => {
            let asker = Some(Asker { job: id, run, request });
            state.ledger.cancel_approvals(|it| it.asker == asker);
            sync_waiting(&mut state.ledger, id)?;
        }
        // A cancelled run has still cost what it cost.
        JobCommand::Used { run, usage } => run_mut(&mut state.ledger, run)?.usage = usage,
        JobCommand::End { run, .. } if current(run).is_err() => {}
        JobCommand::End { end: RunEnd::Output(_), told, .. } if told < job.steering.len() => {
            let message = "The agent finished before it was steered, so it goes on".into();
            resume_later(&mut state.ledger, &job, message);
        }
        JobCommand::End { run, end, .. } => ended(state, &job, run, end)?,
        JobCommand::Cancel { reason } => {
            let reason = text::required("reason", &reason)?;
            if !job.is_open() {
                return Err(refusal(&job, "has already ended"));
            }
            state.ledger.cancel_job(id, &reason);
            let message = format!("The {} job was cancelled: {reason}", job.kind.words());
            let next = [format!("workspace job retry {id}")];
            stop_owner(state, &job, Block::new(BlockReason::JobCancelled, message, next))?;
        }
        JobCommand::Steer { text } => steer(&mut state.ledger, &job, &text)?,
        JobCommand::Retry => retry(state, &job)?,
    }
    Ok(())
}

/// A running job waits for a person exactly while one of its questions is open.
pub(super) fn sync_waiting(ledger: &mut Ledger, id: JobId) -> Result<()> {
    let waits = ledger.approvals.iter().any(|it| {
        it.status == ApprovalStatus::Pending && it.asker.as_ref().is_some_and(|it| it.job == id)
    });
    let job = ledger.job(id)?;
    if job.active_run().is_some() {
        job.status = if waits { JobStatus::WaitingUserInput } else { JobStatus::Running };
    }
    Ok(())
}

/// Reads an agent's output as the job's type, naming the field that is wrong.
pub(super) fn parse<T: DeserializeOwned>(output: Value) -> Result<T> {
    if !output.is_object() {
        return Err(Error::invalid("Expected a JSON object."));
    }
    serde_path_to_error::deserialize(output).map_err(|cause| Error::invalid(cause.to_string()))
}

fn agent_of<'a>(state: &State, settings: &'a Settings, job: &Job) -> Result<&'a Agent> {
    let (assigned, author) = match &job.owner {
        Owner::Requirement(key) => {
            let requirement = state.requirement(key)?;
            (requirement.assigned.agent(job.role), requirement.work(job.part()).author.as_ref())
        }
        Owner::Release(_) => (release::assigned_agent(state, job.role), None),
        Owner::Chat(_) => (state.talk.agent(), None),
    };
    agents::choose(settings, job.role, assigned, author)
}

fn claim(state: &mut State, job: &Job) -> Result<Option<RunId>> {
    let early = job.not_before.is_some_and(|at| at > state.ledger.now);
    if job.status != JobStatus::Queued || job.held || early {
        return Err(refusal(job, "is not ready to run"));
    }
    let settings = state.ledger.settings.clone();
    let agent = match agent_of(state, &settings, job) {
        Ok(agent) => agent,
        Err(error) => {
            return failed(state, job, Error { code: Code::NoAgent, ..error }).map(|()| None);
        }
    };
    let ledger = &mut state.ledger;
    let agent = match agents::available(&settings, ledger, agent, job.role) {
        Ok(agent) => agent,
        Err(until) => {
            ledger.job(job.id)?.not_before = Some(until);
            let message =
                format!("Waits until {until:.0} for the usage limit of {} to reset", agent.name);
            ledger.record_about(&job.owner, "job.waiting", job.id.0, message);
            return Ok(None);
        }
    };
    let id = RunId(next(&mut ledger.last.run));
    ledger.runs.push(Run {
        id,
        job: job.id,
        owner: job.owner.clone(),
        attempt: job.attempt,
        agent: agent.name.clone(),
        provider: agent.provider,
        status: RunStatus::Running,
        usage: Usage::default(),
        error: None,
        started_at: ledger.now,
        finished_at: None,
    });
    let claimed = ledger.job(job.id)?;
    claimed.status = JobStatus::Running;
    claimed.not_before = None;
    claimed.runs.push(id);
    claimed.session.take_if(|it| it.agent != agent.name);
    let step = job.step.as_ref().map(|id| format!(" of step {id}")).unwrap_or_default();
    let message = format!("{} started the {} job{step}", agent.name, job.kind.words());
    ledger.record_about(&job.owner, "job.started", job.id.0, message);
    if let Owner::Requirement(key) = &job.owner {
        state.requirement_mut(key)?.0.begin_developing();
    }
    Ok(Some(id))
}

fn ended(state: &mut State, job: &Job, run: RunId, end: RunEnd) -> Result<()> {
    let now = state.ledger.now;
    match end {
        RunEnd::Output(output) => {
            // On a copy, so that output found wrong half-way through leaves no trace.
            let mut accepted = state.clone();
            match succeeded(&mut accepted, job, run, output) {
                Ok(()) => *state = accepted,
                Err(error) => {
                    let message = format!("The agent's output is not valid: {}", error.message);
                    failed(state, job, Error::new(Code::InvalidOutput, message))?;
                }
            }
        }
        RunEnd::Failed(error) => failed(state, job, error)?,
        RunEnd::SessionLost(error) => {
            state.ledger.job(job.id)?.session = None;
            failed(state, job, Error { code: Code::AgentFailed, ..error })?;
        }
        RunEnd::RateLimited(until) => {
            let ledger = &mut state.ledger;
            let agent = run_mut(ledger, run)?.agent.clone();
            let until =
                until.unwrap_or(now + UNKNOWN_RESET).max(now + SignedDuration::from_secs(1));
            let message = format!("{agent} has reached its usage limit, until {until:.0}");
            resume_later(ledger, job, message);
            ledger.pauses.retain(|it| it.agent != agent);
            ledger.pauses.push(Pause { agent, until });
        }
        RunEnd::Interrupted => {
            let message = format!("The {} job was interrupted, and will resume", job.kind.words());
            resume_later(&mut state.ledger, job, message);
        }
        RunEnd::Moved => {
            state.ledger.cancel_job(job.id, "the code changed under it");
            match &job.owner {
                Owner::Requirement(key) => requirement::moved(state, key, job.part())?,
                Owner::Release(_) => {
                    release::go_stale(&mut Desk::of(state)?, "the release branch changed")
                }
                Owner::Chat(_) => {}
            }
        }
    }
    Ok(())
}

fn succeeded(state: &mut State, job: &Job, run: RunId, output: Value) -> Result<()> {
    let agent = run_mut(&mut state.ledger, run)?.agent.clone();
    state.ledger.stop_job(job.id, JobStatus::Succeeded, RunStatus::Succeeded);
    state.ledger.job(job.id)?.error = None;
    let message = format!("{agent} finished the {} job", job.kind.words());
    state.ledger.record_about(&job.owner, "job.succeeded", job.id.0, message);
    match &job.owner {
        Owner::Requirement(key) => {
            let (requirement, ledger) = state.requirement_mut(key)?;
            requirement::take_output(requirement, ledger, job, &agent, output)
        }
        Owner::Release(_) => release::take_output(state, job, &agent, output),
        Owner::Chat(_) => chat::take_output(state, job, output),
    }
}

fn resume_later(ledger: &mut Ledger, job: &Job, message: String) {
    ledger.stop_job(job.id, JobStatus::Queued, RunStatus::Interrupted);
    ledger.record_about(&job.owner, "job.interrupted", job.id.0, message);
}

/// Tries again with backoff where that can help. Otherwise asks for a person.
fn failed(state: &mut State, job: &Job, error: Error) -> Result<()> {
    let ledger = &mut state.ledger;
    if let Some(run) = job.active_run() {
        run_mut(ledger, run)?.error = Some(error.clone());
    }
    let passing = matches!(
        error.code,
        Code::AgentFailed
            | Code::InvalidOutput
            | Code::Timeout
            | Code::Internal
            | Code::Unavailable
    );
    let status = match passing {
        true if job.attempt < ATTEMPTS => JobStatus::Queued,
        true => JobStatus::Failed,
        false => JobStatus::Blocked,
    };
    ledger.stop_job(job.id, status, RunStatus::Failed);
    let kind = job.kind.words();
    let message = format!("Attempt {} of the {kind} job failed. {error}", job.attempt);
    ledger.record_about(&job.owner, "job.failed", job.id.0, message);
    let backoff = ledger.now + SignedDuration::from_secs(1 << (job.attempt - 1));
    let stopped = ledger.job(job.id)?;
    stopped.error = Some(error.clone());

    let mut block = Block::failure(&job.owner, &error);
    match status {
        JobStatus::Queued => {
            stopped.attempt += 1;
            stopped.not_before = Some(backoff);
            return Ok(());
        }
        JobStatus::Failed => {
            let unusable_report = job.kind == JobKind::Test && error.code == Code::InvalidOutput;
            block.reason = if unusable_report {
                BlockReason::InvalidOutput
            } else {
                BlockReason::AttemptsUsedUp
            };
            block.message = format!("The {kind} job failed {ATTEMPTS} times. {error}");
            block
                .next
                .splice(0..0, job.active_run().map(|run| format!("workspace run diagnose {run}")));
        }
        _ => {}
    }
    stop_owner(state, job, block)
}

fn stop_owner(state: &mut State, job: &Job, block: Block) -> Result<()> {
    let block = Block { job: Some(job.id), ..block };
    match &job.owner {
        Owner::Requirement(key) => {
            let (requirement, ledger) = state.requirement_mut(key)?;
            requirement::block(requirement, ledger, block.of(job.part()));
        }
        Owner::Release(_) => release::stopped(&mut Desk::of(state)?, block),
        // The message shows its error, and the next one gets its turn.
        Owner::Chat(_) => {}
    }
    Ok(())
}

fn steer(ledger: &mut Ledger, job: &Job, text: &str) -> Result<()> {
    let text = text::required("text", text)?;
    if job.active_run().is_none() {
        return Err(refusal(job, "is not running, so it cannot be steered"));
    }
    crate::limits::check_text("steering of this job", &(job.steering.concat() + &text))?;
    ledger.job(job.id)?.steering.push(text);
    let message = format!("Steered the {} job", job.kind.words());
    ledger.record_about(&job.owner, "job.steered", job.id.0, message);
    Ok(())
}

fn retry(state: &mut State, job: &Job) -> Result<()> {
    if is_delayed(job) {
        // The person may have raised the limit, so its agent is tried now.
        let agent = agent_of(state, &state.ledger.settings, job)?.name.clone();
        state.ledger.pauses.retain(|it| it.agent != agent);
        return state.ledger.requeue(job.id).map(drop);
    }
    let blocks = |block: &Block| block.job == Some(job.id);
    match &job.owner {
        Owner::Requirement(key) if state.requirement(key)?.blocks().any(blocks) => {
            let (it, ledger) = state.requirement_mut(key)?;
            if let (Some(later), Some(first)) =
                (it.later_blocks.iter_mut().find(|it| blocks(it)), &mut it.block)
            {
                std::mem::swap(later, first);
            }
            requirement::unblock(it, ledger, Default::default())
        }
        Owner::Release(_) if state.release.iter().flat_map(|it| &it.block).any(blocks) => {
            release::unblock(&mut Desk::of(state)?, Default::default())
        }
        Owner::Chat(_) if chat::can_retry(job) => chat::retry(state, job),
        Owner::Chat(_) => Err(refusal(job, "has not failed, so it cannot be retried")),
        _ => Err(refusal(job, "is not what its owner is stopped at, so it cannot be retried")),
    }
}

fn run_mut(ledger: &mut Ledger, id: RunId) -> Result<&mut Run> {
    ledger.runs.iter_mut().find(|it| it.id == id).ok_or_else(|| Error::not_found("run", id))
}

fn refusal(job: &Job, problem: &str) -> Error {
    Error::new(Code::WrongState, format!("Job {} {problem}.", job.id))
        .entity("job", job.id)
        .state(job.status)
        .next(job.owner.command("show"))
}
