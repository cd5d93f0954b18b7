//! Codex, through `codex app-server`: JSON-RPC, one object per line.

mod coordinator;
mod thread;
mod turns;

use std::time::Duration;

use serde_json::{Value, json};

use super::confinement::{Confinement, no_sandbox};
use super::wire::Wire;
use super::{AgentHealth, Cli, Driver, Launch, Step, Task, text};
use crate::Error;
use crate::model::RunEnd;

pub struct Codex;

impl Driver for Codex {
    const CLI: Option<Cli> =
        Some(Cli { program: "codex", package: "@openai/codex", sign_in: "codex login" });

    async fn work(wire: &mut Wire, task: &Task<'_>) -> Step<Value> {
        let config = connect(wire, &task.launch).await?;
        let mut confinement = Confinement::of(task);
        if confinement.needs_sandbox()
            && let Some(problem) = sandbox_problem(wire, &task.launch).await?
        {
            confinement.lose_sandbox(wire, problem).await?;
        }

        let mut params = thread::params(task, &confinement, &config).await;
        if let Some(server) = &task.assignment.extras.mcp {
            coordinator::restrict(wire, &task.launch, server, &mut params["config"]).await?;
        }
        let opened = match &task.assignment.session {
            None => call(wire, "thread/start", params).await?,
            Some(session) => {
                params["threadId"] = json!(session);
                params["excludeTurns"] = json!(true);
                try_call(wire, "thread/resume", params).await?.map_err(RunEnd::SessionLost)?
            }
        };
        let end = turns::converse(wire, task, &confinement, text(&opened["thread"]["id"])).await;
        wire.let_go(Duration::from_secs(3)).await;
        end
    }

    async fn inspect(wire: &mut Wire, launch: &Launch<'_>, health: &mut AgentHealth) -> Step {
        let config = connect(wire, launch).await?;
        let problem = sandbox_problem(wire, launch).await?;
        let account = call(wire, "account/read", json!({})).await?;
        let key = config["model_providers"][text(&config["model_provider"])]["env_key"].as_str();
        let missing = match key {
            Some(key) if launch.spec.environment.get(key).is_none() => {
                Some(format!("the variable {key} is not set."))
            }
            None if account["account"].is_null() && account["requiresOpenaiAuth"] == true => {
                Some("Codex has no login.".into())
            }
            _ => None,
        };
        health.signed_in = Some(missing.is_none());
        health.conclude(launch.agent, missing.as_deref(), problem)
    }
}

/// Starts the server, and gives the user's configuration.
async fn connect(wire: &mut Wire, launch: &Launch<'_>) -> Step<Value> {
    let mut spec = launch.spec_with(["app-server"]);
    // Started in the worktree, the server itself could read the configuration there.
    spec.folder = launch.scratch.path().to_owned();
    spec.environment = spec.environment.with("NO_COLOR", "1");
    wire.start(&spec)?;
    let client = json!({"name": "workspace", "version": env!("CARGO_PKG_VERSION")});
    // Permission profiles are part of the experimental API.
    let capabilities = json!({"experimentalApi": true});
    call(wire, "initialize", json!({"clientInfo": client, "capabilities": capabilities})).await?;
    wire.send(json!({"method": "initialized"}));
    wire.recording = false;
    let read = call(wire, "config/read", json!({})).await;
    wire.recording = true;
    Ok(read?["config"].clone())
}

/// Where the sandbox cannot start, every command fails and yet the turn completes. So try it first.
async fn sandbox_problem(wire: &mut Wire, launch: &Launch<'_>) -> Step<Option<Error>> {
    let params = json!({
        "command": ["/bin/sh", "-c", ":"],
        "cwd": launch.scratch.path().to_str(),
        "sandboxPolicy": {"type": "readOnly"},
    });
    let cause = match try_call(wire, "command/exec", params).await? {
        Ok(ran) if ran["exitCode"] == 0 => return Ok(None),
        Ok(ran) => text(&ran["stderr"]).to_owned(),
        Err(refusal) => refusal.message,
    };
    let remedy = "install bubblewrap and allow unprivileged user namespaces";
    Ok(Some(no_sandbox(launch.agent, &cause, remedy)))
}

async fn call(wire: &mut Wire, method: &str, params: Value) -> Step<Value> {
    Ok(try_call(wire, method, params).await??)
}

async fn try_call(wire: &mut Wire, method: &str, params: Value) -> Step<Result<Value, Error>> {
    let mut reply = wire.call(method, params).await?;
    Ok(match reply["error"]["message"].as_str() {
        Some(cause) => Err(wire.failed(&format!("refused `{method}`: {cause}"))),
        None => Ok(reply["result"].take()),
    })
}
