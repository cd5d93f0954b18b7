//! One run from start to end: ready the worktrees, brief the agent, record what it says and does.

use jiff::Timestamp;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use workspace_core::model::*;
use workspace_core::prompt::Briefing;
use workspace_core::provider::{self, Control, Signal};
use workspace_core::rules::JobCommand;
use workspace_core::rules::chat::check_workable;
use workspace_core::secret::Redactor;
use workspace_core::work::{self, Aftermath, Scope};
use workspace_core::{Code, Error, Result, space};

use super::Claim;
use crate::operation;
use crate::tree::contained;

/// Signals that may wait to be stored. Past that the agent waits, so a flood costs no memory.
pub(super) const BATCH: usize = 256;

pub(super) async fn conduct(
    claim: Claim,
    controls: mpsc::UnboundedReceiver<Control>,
    cancel: CancellationToken,
) {
    let Claim { owner, job, run, .. } = &claim;
    tracing::info!(%owner, %job, %run, "run started");
    let work = claim.tree.faults.watching(format!("job#{job}"), attempt(&claim, controls, cancel));
    let machine = &claim.tree.machine;
    let ended = async {
        space::check(machine)?;
        contained(work).await
    };
    let end = match ended.await.unwrap_or_else(RunEnd::Failed) {
        RunEnd::Failed(error) => RunEnd::Failed(space::blame(machine, error)),
        end => end,
    };
    tracing::info!(%owner, %job, %run, "run ended");
    if let Err(error) = claim.report(JobCommand::End { run: *run, end }).await {
        tracing::error!(%owner, %run, %error, "a run's end was refused");
        let _ = claim.report(JobCommand::End { run: *run, end: RunEnd::Failed(error) }).await;
    }
}

async fn attempt(
    claim: &Claim,
    controls: mpsc::UnboundedReceiver<Control>,
    cancel: CancellationToken,
) -> Result<RunEnd> {
    let Claim { tree, owner, job, run } = claim.clone();
    let owner = match owner.chat() {
        None => owner,
        Some(id) => match tree.store.read(move |it| it.get::<Chat>(id.0)).await?.requirement {
            Some(key) => Owner::Requirement(key),
            None => return Box::pin(super::converse::attempt(claim, controls, cancel)).await,
        },
    };
    let mut context = operation::context(&tree, None);
    let ready = async {
        let Job { step, .. } = tree.store.read(move |it| it.get(job.0)).await?;
        let (scope, floor) = operation::enter(&tree, &mut context, &owner, step.as_deref()).await?;
        // A work chat's requirement may have been resumed while the message waited.
        if let (Some(_), Scope::Requirement(it)) = (claim.owner.chat(), &scope) {
            check_workable(it)?;
        }
        let home = tree.machine.home.clone();
        let briefing =
            tree.store.read(move |it| Briefing::load(it, &home, scope, job, run)).await?;
        let scene = work::before_run(&context, &briefing.scope, briefing.job.kind).await?;
        Ok::<_, Error>((floor, briefing, scene))
    };
    let Some(ready) = cancel.run_until_cancelled(ready).await else {
        return Ok(RunEnd::Interrupted);
    };
    let (_floor, briefing, Some(scene)) = ready? else { return Ok(RunEnd::Moved) };

    let agent = context.settings.agent(&briefing.run.agent)?;
    let (machine, settings) = (context.machine.clone(), context.settings.clone());
    let (briefing, assignment, redactor) = tokio::task::spawn_blocking(move || {
        let assignment = briefing.assignment(&machine, &settings)?;
        let repos = assignment.repos.iter().filter_map(|it| settings.repo(&it.name).ok());
        let redactor = Redactor::for_repos(&machine, repos);
        Ok::<_, Error>((briefing, assignment, redactor))
    })
    .await??;

    let (signals, inbox) = mpsc::channel(BATCH);
    let launched = context.machine.of_pool(context.settings.pool(briefing.job.role)?)?;
    let working = provider::run(&launched, agent, assignment, signals, controls, cancel);
    let (end, ()) = tokio::join!(working, listen(claim, &redactor, inbox));

    let kind = briefing.job.kind;
    Ok(match (work::after_run(&context, &briefing.scope, kind, scene).await?, end) {
        (Aftermath::Moved, RunEnd::Output(_)) => RunEnd::Moved,
        (Aftermath::SetAside { refs }, end) => {
            let saved = format!(
                "Files changed during a read-only run. They are saved at {}.",
                refs.join(", ")
            );
            store(claim, vec![line(claim, RunEventKind::Log, saved.clone())]).await;
            match end {
                RunEnd::Output(_) if kind.role() == Role::Review => RunEnd::SessionLost(
                    Error::new(Code::AgentFailed, format!("The review is void. {saved}")),
                ),
                end => redacted(end, &redactor),
            }
        }
        (_, end) => redacted(end, &redactor),
    })
}

pub(super) fn redacted(mut end: RunEnd, redactor: &Redactor) -> RunEnd {
    match &mut end {
        RunEnd::Output(output) => redactor.redact_json(output),
        RunEnd::Failed(error) | RunEnd::SessionLost(error) => {
            error.message = redactor.redact(&error.message).into()
        }
        RunEnd::RateLimited(_) | RunEnd::Interrupted | RunEnd::Moved => {}
    }
    end
}

/// The transcript goes to the store in batches, and never through a mailbox.
pub(super) async fn listen(claim: &Claim, redactor: &Redactor, mut inbox: mpsc::Receiver<Signal>) {
    let (run, mut signals, mut usage) = (claim.run, Vec::new(), Usage::default());
    while inbox.recv_many(&mut signals, BATCH).await > 0 {
        let (mut lines, mut commands, used) = (Vec::new(), Vec::new(), usage);
        for signal in signals.drain(..) {
            match signal {
                Signal::Said(kind, text) => {
                    lines.push(line(claim, kind, redactor.redact(&text).into()))
                }
                Signal::Delta(_) => {}
                Signal::Usage(more) => usage.add(more),
                Signal::Session(id) => commands.push(JobCommand::Session { run, id }),
                Signal::Withdrawn { request } => {
                    commands.push(JobCommand::Withdraw { run, request })
                }
                Signal::Ask { request, mut subject } => {
                    subject
                        .texts_mut()
                        .into_iter()
                        .for_each(|text| *text = redactor.redact(text).into());
                    commands.push(JobCommand::Ask { run, request, subject });
                }
            }
        }
        commands.extend((usage != used).then_some(JobCommand::Used { run, usage }));
        store(claim, lines).await;
        for command in commands {
            // It is refused only when the run is over, and then the run is being stopped.
            let _ = claim.report(command).await;
        }
    }
}

pub(super) fn line(claim: &Claim, kind: RunEventKind, text: String) -> RunEvent {
    RunEvent { id: 0, run: claim.run, at: Timestamp::now(), kind, text }
}

pub(super) async fn store(claim: &Claim, lines: Vec<RunEvent>) {
    if !lines.is_empty()
        && let Err(error) = claim.tree.store.append_run_events(lines).await
    {
        tracing::warn!(run = %claim.run, %error, "could not store part of a transcript");
    }
}
