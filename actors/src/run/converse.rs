//! The coordinator's run for one message. It has no worktree: only tools, which a capability opens.

use std::sync::Arc;

use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use workspace_core::limits::KIB;
use workspace_core::model::*;
use workspace_core::prompt::Turn;
use workspace_core::provider::{self, Control, McpServer, Signal};
use workspace_core::secret::Redactor;
use workspace_core::{Error, Machine, Result};

use super::Claim;
use super::conduct::{BATCH, line, listen, redacted, store};
use crate::chats::propose;
use crate::tree::Tree;

/// Past this a reply is no longer shown as it is written, but whole at its end.
const DRAFT_BYTES: usize = 64 * KIB;

struct Capability<'a> {
    tree: &'a Tree,
    token: String,
    message: JobId,
}

impl Drop for Capability<'_> {
    fn drop(&mut self) {
        self.tree.turns.capabilities.remove(&self.token);
        self.tree.turns.drafts.remove(&self.message);
    }
}

pub(super) async fn attempt(
    claim: &Claim,
    controls: mpsc::UnboundedReceiver<Control>,
    cancel: CancellationToken,
) -> Result<RunEnd> {
    let Claim { tree, owner, job, run } = claim.clone();
    let folder = tree.machine.home.folder(&owner);
    let Some(_floor) = cancel.run_until_cancelled(tree.floor(folder.clone())).await else {
        return Ok(RunEnd::Interrupted);
    };
    let made = tokio::fs::create_dir_all(&folder).await;
    made.map_err(|cause| Error::io(format!("create {}", folder.display()), cause))?;
    let turn = tree.store.read(move |it| Turn::load(it, job, run)).await?;
    let settings = tree.store.settings();

    let token = uuid::Uuid::new_v4().simple().to_string();
    let capability = Capability { tree: &tree, token, message: job };
    tree.turns.capabilities.insert(capability.token.clone(), (job, run));
    let assignment = turn.assignment(&tree.machine, server(&tree.machine, &capability.token))?;
    let known = (*tree.machine.environment).clone().with(CAPABILITY_VARIABLE, &capability.token);
    let redactor =
        Redactor::for_repos(&Machine { environment: Arc::new(known), ..tree.machine.clone() }, []);

    let ((signals, spoken), (passed, inbox)) = (mpsc::channel(BATCH), mpsc::channel(BATCH));
    let agent = settings.agent(turn.agent())?;
    let launched = tree.machine.of_pool(settings.pool(assignment.kind.role())?)?;
    let working = provider::run(&launched, agent, assignment, signals, controls, cancel);
    let drafting = draft(claim, &redactor, spoken, passed);
    let (end, (), ()) = tokio::join!(working, drafting, listen(claim, &redactor, inbox));

    let mut end = redacted(end, &redactor);
    if let RunEnd::Output(output) = &mut end
        && let Some(Value::Array(actions)) = output.get_mut("actions")
    {
        take_actions(claim, &turn.message, std::mem::take(actions)).await;
    }
    Ok(end)
}

fn server(machine: &Machine, token: &str) -> McpServer {
    let home = machine.home.root().to_string_lossy();
    McpServer {
        command: machine.launcher.binary().to_string_lossy().into(),
        args: ["--home", &home, "mcp", "serve", "--coordinator"].map(String::from).into(),
        env: [(CAPABILITY_VARIABLE.into(), token.into())].into(),
    }
}

/// Keeps the pieces of the reply in memory, and passes every other signal on.
async fn draft(
    claim: &Claim,
    redactor: &Redactor,
    mut spoken: mpsc::Receiver<Signal>,
    passed: mpsc::Sender<Signal>,
) {
    let (turns, mut text) = (&claim.tree.turns, String::new());
    while let Some(signal) = spoken.recv().await {
        match signal {
            Signal::Delta(piece) if text.len() < DRAFT_BYTES => {
                text += &piece;
                // Half of a token would not be recognised, so the word being written is held back.
                let whole = text.trim_end_matches(|c: char| c.is_ascii_graphic());
                turns.drafts.insert(claim.job, redactor.redact(whole).into());
                turns.drafted.send_replace(());
            }
            Signal::Delta(_) => {}
            signal => {
                if matches!(signal, Signal::Said(RunEventKind::Message, _)) {
                    text.clear();
                    turns.drafts.remove(&claim.job);
                }
                let _ = passed.send(signal).await;
            }
        }
    }
}

/// A `command` agent may list its proposals in its result. A bad one does not cost the reply.
async fn take_actions(claim: &Claim, message: &ChatMessage, actions: Vec<Value>) {
    const LOOKED_AT: usize = 20;
    for action in actions.into_iter().take(LOOKED_AT) {
        let taken = match serde_json::from_value(action) {
            Ok(proposal) => propose(&claim.tree, message, claim.run, proposal).await,
            Err(cause) => Err(Error::invalid(cause.to_string())),
        };
        if let Err(error) = taken {
            let text = format!("A proposed action was left out. {error}");
            store(claim, vec![line(claim, RunEventKind::Log, text)]).await;
        }
    }
}
