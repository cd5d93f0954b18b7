//! Runs the agent, and records what it says. The transcript goes to the store in batches, and
//! never through a mailbox.

use std::sync::atomic::Ordering;

use jiff::Timestamp;
use tokio::sync::mpsc;
use workspace_core::limits::KIB;
use workspace_core::model::*;
use workspace_core::provider::{self, Assignment, Signal};
use workspace_core::rules::JobCommand;
use workspace_core::secret::Redactor;
use workspace_core::{Machine, Result};

use super::{Claim, Controls};

/// Signals that may wait to be stored. Past that the agent waits, so a flood costs no memory.
const BATCH: usize = 256;
/// Past this a reply is no longer shown as it is written, but whole at its end.
const DRAFT_BYTES: usize = 64 * KIB;

/// All that it stores, and the end that it gives, is redacted.
pub(super) async fn run_agent(
    claim: &Claim,
    machine: &Machine,
    agent: &AgentName,
    assignment: Assignment,
    redactor: &Redactor,
    controls: Controls,
) -> Result<RunEnd> {
    let (settings, (signals, inbox)) = (claim.tree.store.settings(), mpsc::channel(BATCH));
    let machine = machine.of_pool(settings.pool(assignment.kind.role())?)?;
    let (agent, cancel) = (settings.agent(agent)?, claim.cancel.clone());
    let working = provider::run(&machine, agent, assignment, signals, controls, cancel);
    let (mut end, ()) = tokio::join!(working, listen(claim, redactor, inbox));
    match &mut end {
        RunEnd::Output(output) => redactor.redact_json(output),
        RunEnd::Failed(error) | RunEnd::SessionLost(error) => {
            error.message = redactor.redact(&error.message).into()
        }
        RunEnd::RateLimited(_) | RunEnd::Interrupted | RunEnd::Moved => {}
    }
    Ok(end)
}

async fn listen(claim: &Claim, redactor: &Redactor, mut inbox: mpsc::Receiver<Signal>) {
    let (run, mut signals, mut usage) = (claim.run, Vec::new(), Usage::default());
    let mut draft = Draft { claim, text: String::new() };
    while inbox.recv_many(&mut signals, BATCH).await > 0 {
        let (mut lines, mut commands, used) = (Vec::new(), Vec::new(), usage);
        for signal in signals.drain(..) {
            match signal {
                Signal::Said(kind, text) => {
                    match kind {
                        RunEventKind::Message => draft.clear(),
                        RunEventKind::Steer => _ = claim.told.fetch_add(1, Ordering::SeqCst),
                        _ => {}
                    }
                    lines.push((kind, redactor.redact(&text).into()));
                }
                Signal::Delta(piece) => draft.extend(&piece, redactor),
                Signal::Usage(more) => usage.add(more),
                Signal::Session(id) => commands.push(JobCommand::Session { run, id }),
                Signal::Withdrawn { request } => {
                    commands.push(JobCommand::Withdraw { run, request })
                }
                Signal::Ask { request, mut subject } => {
                    for text in subject.texts_mut() {
                        *text = redactor.redact(text).into();
                    }
                    commands.push(JobCommand::Ask { run, request, subject });
                }
            }
        }
        commands.extend((usage != used).then_some(JobCommand::Used { run, usage }));
        transcribe(claim, lines).await;
        for command in commands {
            // It is refused only when the run is over, and then the run is being stopped.
            let _ = claim.report(command).await;
        }
    }
}

pub(super) async fn transcribe(claim: &Claim, lines: Vec<(RunEventKind, String)>) {
    let (run, at) = (claim.run, Timestamp::now());
    let events = lines.into_iter().map(|(kind, text)| RunEvent { id: 0, run, at, kind, text });
    if events.len() > 0
        && let Err(error) = claim.tree.store.append_run_events(events.collect()).await
    {
        tracing::warn!(%run, %error, "could not store part of a transcript");
    }
}

/// A chat's reply as it is being written. It is kept only in memory.
struct Draft<'a> {
    claim: &'a Claim,
    text: String,
}

impl Draft<'_> {
    fn extend(&mut self, piece: &str, redactor: &Redactor) {
        let Claim { tree, owner, job, .. } = self.claim;
        if owner.chat().is_some() && self.text.len() < DRAFT_BYTES {
            self.text += piece;
            // Half of a token would not be recognised, so the word being written is held back.
            let whole = self.text.trim_end_matches(|c: char| c.is_ascii_graphic());
            tree.turns.drafts.insert(*job, redactor.redact(whole).into());
            tree.turns.drafted.send_replace(());
        }
    }

    fn clear(&mut self) {
        self.text.clear();
        self.claim.tree.turns.drafts.remove(&self.claim.job);
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        self.clear();
    }
}
