//! Claude Code, through `claude -p` with stream-json in both directions.

mod options;
mod turn;

use std::time::Duration;

use serde_json::{Value, json};

use super::confinement::{Confinement, no_sandbox};
use super::program::{failure, find};
use super::wire::{Incoming, Wire};
use super::{AgentHealth, Cli, Driver, Launch, Step, Task, items, lines};
use crate::disk::blocking;
use crate::model::{Agent, RunEnd};
use crate::process::Spec;
use crate::{Code, Error};
use options::UserSettings;

pub struct Claude;

impl Driver for Claude {
    const CLI: Option<Cli> = Some(Cli {
        program: "claude",
        package: "@anthropic-ai/claude-code",
        sign_in: "claude auth login",
    });

    async fn work(wire: &mut Wire, task: &Task<'_>) -> Step<Value> {
        let user = UserSettings::read(&task.launch).await?;
        let mut confinement = Confinement::of(task);
        if confinement.needs_sandbox()
            && let Some(problem) = bubblewrap_problem(wire, &task.launch).await?
        {
            confinement.lose_sandbox(wire, problem).await?;
        }
        loop {
            wire.start(&options::for_job(task, &user, &confinement).await?)?;
            match turn::converse(wire, task, &confinement).await {
                Err(RunEnd::Failed(problem))
                    if problem.code == Code::Sandbox && confinement.sandboxed =>
                {
                    confinement.lose_sandbox(wire, problem).await?;
                }
                end => return end,
            }
        }
    }

    async fn inspect(wire: &mut Wire, launch: &Launch<'_>, health: &mut AgentHealth) -> Step {
        let user = UserSettings::read(launch).await?;
        wire.start(&options::for_probe(launch, &user).await?)?;
        let request = json!({"subtype": "initialize"});
        wire.send(json!({"type": "control_request", "request_id": "probe", "request": request}));
        let problem = loop {
            match wire.next().await? {
                Incoming::Message(reply) if reply["type"] == "control_response" => break None,
                Incoming::Message(result) if result["type"] == "result" => {
                    let failed = || wire.failed(&format!("could not start: {}", cause(&result)));
                    break Some(sandbox_problem(launch.agent, &result).ok_or_else(failed)?);
                }
                _ => {}
            }
        };
        wire.let_go(EXIT).await;
        let problem = problem.or(bubblewrap_problem(wire, launch).await?);
        let status = wire.output(&launch.spec_with(["auth", "status"])).await?;
        let status: Value = serde_json::from_slice(&status.stdout).unwrap_or_default();
        health.signed_in = status["loggedIn"].as_bool();
        let missing =
            (health.signed_in == Some(false)).then_some("Claude Code has no login and no key.");
        health.conclude(launch.agent, missing, problem)
    }
}

/// How long Claude Code gets to save its session after its turn.
const EXIT: Duration = Duration::from_secs(15);
const REMEDY: &str = "install bubblewrap and socat, and allow unprivileged user namespaces";

/// Claude Code checks that bubblewrap is installed where it needs it, but not that it works.
async fn bubblewrap_problem(wire: &Wire, launch: &Launch<'_>) -> Step<Option<Error>> {
    const TRIAL: &str = "--unshare-user --unshare-pid --unshare-net --ro-bind / / --dev /dev \
        --proc /proc /bin/sh -c :";
    let environment = launch.spec.environment.clone();
    let found = blocking(move || Ok(find("bwrap", &environment, "/".as_ref())));
    let Some(program) = found.await? else { return Ok(None) };
    let words = [program.into()].into_iter().chain(TRIAL.split(' ').map(Into::into)).collect();
    let tried = wire.output(&Spec { words, exclusive: None, ..launch.spec.clone() }).await?;
    let cause = String::from_utf8_lossy(&tried.stderr);
    Ok((tried.exit != Some(0)).then(|| no_sandbox(launch.agent, &cause, REMEDY)))
}

fn sandbox_problem(agent: &Agent, result: &Value) -> Option<Error> {
    (result["startup_failure_reason"] == "sandbox_required_unavailable").then(|| {
        let cause = cause(result);
        // The rest is advice on a setting that is ours to make.
        let cause = cause.split(" · ").next().unwrap_or_default();
        // One invalid member voids all the settings, and going on would go without the user's too.
        if cause.contains("failed validation") {
            return failure(agent, Code::SignIn, &format!("refused its settings: {cause}"))
                .next("Correct that member of Claude Code's settings.json.");
        }
        no_sandbox(agent, cause, REMEDY)
    })
}

/// What a failed `result` says went wrong.
fn cause(result: &Value) -> String {
    lines(items(&result["errors"]).chain([&result["result"]]))
}
