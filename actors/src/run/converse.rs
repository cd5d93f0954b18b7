//! The coordinator's run for one message. It has no worktree: only tools, which a capability opens.

use std::sync::Arc;

use serde_json::Value;
use workspace_core::model::*;
use workspace_core::prompt::Turn;
use workspace_core::provider::McpServer;
use workspace_core::secret::Redactor;
use workspace_core::{Error, Machine, Result};

use super::listen::{run_agent, transcribe};
use super::{Claim, Controls};
use crate::chats::propose;
use crate::tree::Tree;

struct Capability<'a> {
    tree: &'a Tree,
    token: String,
}

impl Drop for Capability<'_> {
    fn drop(&mut self) {
        self.tree.turns.capabilities.remove(&self.token);
    }
}

pub(super) async fn attempt(claim: &Claim, controls: Controls) -> Result<RunEnd> {
    let Claim { tree, owner, job, run, cancel, .. } = claim.clone();
    let folder = tree.machine.home.folder(&owner);
    let Some(_floor) = cancel.run_until_cancelled(tree.floor(folder.clone())).await else {
        return Ok(RunEnd::Interrupted);
    };
    let made = tokio::fs::create_dir_all(&folder).await;
    made.map_err(|cause| Error::io(format!("create {}", folder.display()), cause))?;
    let turn = tree.store.read(move |it| Turn::load(it, job, run)).await?;

    let token = uuid::Uuid::new_v4().simple().to_string();
    let capability = Capability { tree: &tree, token };
    tree.turns.capabilities.insert(capability.token.clone(), (job, run));
    let assignment = turn.assignment(&tree.machine, server(&tree.machine, &capability.token))?;
    let known = (*tree.machine.environment).clone().with(CAPABILITY_VARIABLE, &capability.token);
    let redactor =
        Redactor::for_repos(&Machine { environment: Arc::new(known), ..tree.machine.clone() }, []);

    let mut end =
        run_agent(claim, &tree.machine, turn.agent(), assignment, &redactor, controls).await?;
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
            transcribe(claim, vec![(RunEventKind::Log, text)]).await;
        }
    }
}
