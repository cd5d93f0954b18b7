//! Any agent that speaks the Agent Client Protocol, version 1.

mod tools;
mod turns;

use std::time::Duration;

use acp::AGENT_METHOD_NAMES as METHODS;
use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1 as acp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::confinement::{Confinement, Reach};
use super::program::failure;
use super::wire::Wire;
use super::{AgentHealth, Driver, Launch, Step, Task};
use crate::Code;
use crate::model::RunEnd;
use crate::process::Spec;

pub struct Acp;

impl Driver for Acp {
    async fn work(wire: &mut Wire, task: &Task<'_>) -> Step<Value> {
        let (agent, mut confinement) = (task.launch.agent, Confinement::of(task));
        if confinement.coordinates {
            let what =
                "cannot be the coordinator: ACP has no way to take an agent's own tools away.";
            let next =
                "Choose Codex or Claude Code with `workspace pool set coordinator --agent NAME`.";
            return Err(failure(agent, Code::NoAgent, what).next(next).into());
        }
        // The protocol has no sandbox, so each request is ruled on.
        confinement.sandboxed = false;
        let mut spec = task.launch.spec.clone();
        // Left alone, opencode runs the plugins that a coder put in the worktree, and never asks.
        spec.environment = spec.environment.with("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        if confinement.reach != Reach::Everything || confinement.asks_first() {
            let ask = json!({"edit": "ask", "bash": "ask", "webfetch": "ask", "websearch": "ask"});
            spec.environment = spec.environment.with("OPENCODE_PERMISSION", ask.to_string());
        }
        let abilities = connect(wire, &spec).await?.agent_capabilities;
        let (session, options) = open(wire, task, &abilities).await?;
        if let Some(model) = &agent.model {
            let mut options = options.into_iter().flatten();
            let is_model = Some(acp::SessionConfigOptionCategory::Model);
            let Some(option) = options.find(|it| it.category == is_model) else {
                let next = format!("workspace agent update {} --model ''", agent.name);
                return Err(failure(agent, Code::NoAgent, "offers no choice of model.")
                    .next(next)
                    .into());
            };
            let value = acp::SessionConfigValueId::new(model.as_str());
            let choice = acp::SetSessionConfigOptionRequest::new(session.clone(), option.id, value);
            call::<Value>(wire, METHODS.session_set_config_option, choice).await?;
        }
        let end = turns::converse(wire, task, &confinement, &abilities, session).await;
        wire.let_go(Duration::from_secs(3)).await;
        end
    }

    async fn inspect(wire: &mut Wire, launch: &Launch<'_>, health: &mut AgentHealth) -> Step {
        health.version = connect(wire, &launch.spec).await?.agent_info.map(|it| it.version);
        Ok(())
    }
}

async fn connect(wire: &mut Wire, spec: &Spec) -> Step<acp::InitializeResponse> {
    wire.start(spec)?;
    let client = acp::Implementation::new("workspace", env!("CARGO_PKG_VERSION"));
    let hello = acp::InitializeRequest::new(ProtocolVersion::V1).client_info(client);
    let hello: acp::InitializeResponse = call(wire, METHODS.initialize, hello).await?;
    if hello.protocol_version != ProtocolVersion::V1 {
        return Err(failure(&wire.agent, Code::NoAgent, "does not speak version 1 of ACP.").into());
    }
    Ok(hello)
}

/// A session that is loaded is replayed to us first, which [`call`] skips.
async fn open(
    wire: &mut Wire,
    task: &Task<'_>,
    abilities: &acp::AgentCapabilities,
) -> Step<(acp::SessionId, Option<Vec<acp::SessionConfigOption>>)> {
    let folder = &task.assignment.folder;
    let Some(session) = task.assignment.session.as_deref().map(acp::SessionId::new) else {
        let request = acp::NewSessionRequest::new(folder);
        let new: acp::NewSessionResponse = call(wire, METHODS.session_new, request).await?;
        return Ok((new.session_id, new.config_options));
    };
    let options = if abilities.session_capabilities.resume.is_some() {
        let request = acp::ResumeSessionRequest::new(session.clone(), folder);
        let resumed = call::<acp::ResumeSessionResponse>(wire, METHODS.session_resume, request);
        resumed.await.map(|it| it.config_options)
    } else {
        let request = acp::LoadSessionRequest::new(session.clone(), folder);
        let loaded = call::<Option<acp::LoadSessionResponse>>(wire, METHODS.session_load, request);
        loaded.await.map(|it| it?.config_options)
    };
    match options {
        Err(RunEnd::Failed(error)) if error.code == Code::AgentFailed => {
            Err(RunEnd::SessionLost(error))
        }
        options => Ok((session, options?)),
    }
}

async fn call<T: DeserializeOwned>(
    wire: &mut Wire,
    method: &str,
    params: impl Serialize,
) -> Step<T> {
    let reply = wire.call(method, params).await?;
    result(wire, method, reply)
}

fn result<T: DeserializeOwned>(wire: &Wire, method: &str, mut reply: Value) -> Step<T> {
    let failed = |what: String| wire.failed(&what).into();
    match serde_json::from_value::<acp::Error>(reply["error"].take()) {
        Ok(error) if error.code == acp::ErrorCode::AuthRequired => {
            Err(failure(&wire.agent, Code::SignIn, &format!("is not signed in: {}", error.message))
                .next("Sign in with its own program in a terminal, such as `opencode auth login`.")
                .into())
        }
        Ok(error) => Err(failed(format!("refused `{method}`: {}", error.message))),
        Err(_) => serde_json::from_value(reply["result"].take())
            .map_err(|cause| failed(format!("broke the protocol in `{method}`: {cause}"))),
    }
}
