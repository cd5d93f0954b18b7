//! Agent providers. Each turns a job into a stream of common signals and one result.

mod acp;
mod asks;
mod claude;
mod codex;
mod command;
mod confinement;
mod extras;
#[cfg(test)]
mod fuzz;
mod pipes;
mod placeholders;
mod program;
mod raw_output;
mod reading;
mod rpc;
mod schema;
mod scratch;
mod wire;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::model::{
    Agent, JobId, JobKind, Key, Permission, Provider, RepoName, RunEnd, RunEventKind, Sandbox,
    Subject, Usage,
};
use crate::process::{Environment, Spec};
use crate::{Code, Error, Machine, Result, disk};
pub use extras::{Extras, McpServer};
pub use program::locate;
use raw_output::RawOutput;
use scratch::Scratch;
pub(crate) use scratch::abandoned_scratch;
use wire::Wire;

/// Everything that one run of a job needs.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub job: JobId,
    pub kind: JobKind,
    pub attempt: u32,
    /// The session to resume.
    pub session: Option<String>,
    pub prompt: String,
    /// Where the agent starts: the worktree of a single repo, else the folder above the worktrees.
    pub folder: PathBuf,
    /// See [`Spec::exclusive`].
    pub exclusive: PathBuf,
    pub repos: Vec<AssignedRepo>,
    /// Key and title.
    pub requirement: Option<(Key, String)>,
    /// Id and title.
    pub step: Option<(String, String)>,
    /// A release's members.
    pub requirements: Vec<Key>,
    /// The engine's own test result, for a `test` job.
    pub tests_passed: Option<bool>,
    /// Still holds the model keys: the CLI needs them, and its commands do not get them.
    pub environment: Environment,
    pub raw_output: PathBuf,
    pub extras: Extras,
}

impl Assignment {
    /// A first attempt that has `folder` to itself, and as yet no prompt, repo or variable.
    pub fn new(job: JobId, kind: JobKind, folder: PathBuf, raw_output: PathBuf) -> Self {
        Self {
            job,
            kind,
            attempt: 1,
            session: None,
            prompt: String::new(),
            exclusive: folder.clone(),
            folder,
            repos: Vec::new(),
            requirement: None,
            step: None,
            requirements: Vec::new(),
            tests_passed: None,
            environment: Environment::default(),
            raw_output,
            extras: Extras::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct AssignedRepo {
    pub name: RepoName,
    /// The worktree.
    pub path: PathBuf,
    /// The bare repo that the worktree belongs to.
    pub mirror: PathBuf,
}

/// What a run reports as it goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// The session can be resumed under this id from now on.
    Session(String),
    /// A whole message, cut to size but not redacted.
    Said(RunEventKind, String),
    /// In a conversation, the next piece of a message that will also be said whole. Not redacted.
    Delta(String),
    /// To be added to this run's total.
    Usage(Usage),
    /// The run's time limits stand still until a [`Control`] answers it.
    Ask { request: String, subject: Subject },
    /// The agent no longer waits for that answer.
    Withdrawn { request: String },
}

/// A person's word to a run. An answer that matches no open request is dropped.
#[derive(Clone, Debug, PartialEq)]
pub enum Control {
    Permission {
        request: String,
        decision: Permission,
        reason: Option<String>,
    },
    Answer {
        request: String,
        text: String,
    },
    /// A new direction, for the work under way.
    Steer {
        text: String,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct AgentHealth {
    pub installed: bool,
    /// Whether it has a credential; only a run shows if that is accepted. Null when unknown.
    pub signed_in: Option<bool>,
    pub version: Option<String>,
    /// Whether its sandbox starts on this machine and confines its coding jobs.
    pub sandboxed: bool,
    /// The cause and the remedy; null when all is well.
    pub problem: Option<Error>,
}

impl AgentHealth {
    /// Whether it can take jobs. One without a sandbox can: its commands need permission.
    pub fn usable(&self) -> bool {
        self.problem.as_ref().is_none_or(|problem| problem.code == Code::Sandbox)
    }

    /// Ends the check of a CLI with what is wrong with its sign-in, or else with its sandbox.
    fn conclude(
        &mut self,
        agent: &Agent,
        signed_out: Option<&str>,
        sandbox: Option<Error>,
    ) -> Step {
        self.sandboxed = sandbox.is_none() && agent.sandbox != Sandbox::FullAccess;
        let problem = signed_out.map(|cause| program::signed_out(agent, cause)).or(sandbox);
        problem.map_or(Ok(()), |problem| Err(problem.into()))
    }
}

/// The protocol of one kind of agent program.
trait Driver {
    /// The provider's own program, if it has one.
    const CLI: Option<Cli> = None;

    /// Starts the agent on `wire`, and talks to it until it has the job's output.
    async fn work(wire: &mut Wire, task: &Task<'_>) -> Step<Value>;

    /// Fills in what it can learn without a model request, and fails with the problem.
    async fn inspect(_: &mut Wire, _: &Launch<'_>, _: &mut AgentHealth) -> Step {
        Ok(())
    }
}

/// An item of the provider's [`Driver`].
macro_rules! driver {
    ($provider:expr, $($item:tt)+) => {
        match $provider {
            Provider::Codex => codex::Codex::$($item)+,
            Provider::Claude => claude::Claude::$($item)+,
            Provider::Acp => acp::Acp::$($item)+,
            Provider::Command => command::Command::$($item)+,
        }
    };
}

fn cli(provider: Provider) -> Option<Cli> {
    driver!(provider, CLI)
}

#[derive(Clone, Copy)]
struct Cli {
    program: &'static str,
    /// On npm.
    package: &'static str,
    sign_in: &'static str,
}

/// A part of a run, which may turn out to be its end.
type Step<T = ()> = Result<T, RunEnd>;

impl From<Error> for RunEnd {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

struct Task<'a> {
    launch: Launch<'a>,
    assignment: &'a Assignment,
}

impl Task<'_> {
    fn is_conversation(&self) -> bool {
        self.assignment.extras.conversation
    }

    /// The job's output, from the model's last message.
    fn output_in(&self, message: &str) -> Step<Value> {
        if !self.is_conversation() {
            return Ok(schema::output_in(self.launch.agent, message)?);
        }
        if message.trim().is_empty() {
            return Err(
                program::failure(self.launch.agent, Code::InvalidOutput, "gave no reply.").into()
            );
        }
        Ok(json!({"reply": message, "actions": []}))
    }

    /// A change of files, as the transcript and a request for permission show it.
    fn editing(&self, paths: &[PathBuf]) -> String {
        let short = paths.iter().map(|it| it.strip_prefix(&self.assignment.folder).unwrap_or(it));
        format!("Edit {}", short.map(Path::to_string_lossy).collect::<Vec<_>>().join(", "))
    }

    /// What the model is told when a person steers it.
    fn steering(&self, text: &str) -> String {
        if self.is_conversation() {
            return text.to_owned();
        }
        format!(
            "The user, who is watching, says:\n{text}\n\nAct on it, then give your whole result."
        )
    }
}

/// How to start an agent's program, for a job or for a health check.
struct Launch<'a> {
    agent: &'a Agent,
    /// The program with the user's own arguments; a driver adds its own.
    spec: Spec,
    scratch: Scratch,
}

impl<'a> Launch<'a> {
    /// It starts in the scratch folder. A relative program is looked for in `folder`.
    async fn new(
        machine: &Machine,
        agent: &'a Agent,
        environment: &Environment,
        folder: &Path,
    ) -> Result<Self> {
        let words = program::words(machine, agent, environment, folder).await?;
        let scratch = Scratch::new(machine, environment).await?;
        let (folder, environment) = (scratch.path().into(), environment.clone());
        Ok(Self { agent, spec: Spec { words, folder, environment, exclusive: None }, scratch })
    }

    fn spec_with(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Spec {
        let mut spec = self.spec.clone();
        spec.words.extend(arguments.into_iter().map(Into::into));
        spec
    }

    /// Writes a file that only this run reads.
    async fn write(&self, name: &str, content: String) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        tokio::fs::write(&path, content).await.map_err(disk::failed("write", &path))?;
        Ok(path)
    }
}

/// Runs a job once. Returns only when the whole process tree is gone, also after `cancel`.
pub async fn run(
    machine: &Machine,
    agent: &Agent,
    assignment: Assignment,
    signals: mpsc::Sender<Signal>,
    controls: mpsc::UnboundedReceiver<Control>,
    cancel: CancellationToken,
) -> RunEnd {
    let Assignment { environment, folder, exclusive, raw_output, .. } = &assignment;
    let prepared = async {
        let raw_output = RawOutput::create(raw_output).await?;
        Ok((Launch::new(machine, agent, environment, folder).await?, raw_output))
    };
    let (mut launch, raw_output) = match prepared.await {
        Ok(prepared) => prepared,
        Err(error) => return RunEnd::Failed(error),
    };
    (launch.spec.folder, launch.spec.exclusive) = (folder.clone(), Some(exclusive.clone()));
    let sweep = || async {
        if cli(agent.provider).is_some() {
            placeholders::sweep(&assignment).await;
        }
    };

    let task = Task { launch, assignment: &assignment };
    let mut wire = Wire::new(machine, agent, signals, controls, Some(raw_output));
    sweep().await;
    let worked = cancel.run_until_cancelled(async {
        let output = driver!(agent.provider, work(&mut wire, &task).await);
        wire.withdraw_all().await;
        output
    });
    let worked = Box::pin(worked).await.unwrap_or(Err(RunEnd::Interrupted));
    wire.close().await;
    sweep().await;
    task.launch.scratch.remove().await;
    worked.map_or_else(|end| end, RunEnd::Output)
}

/// Looks at an agent without spending a token.
pub async fn health(machine: &Machine, agent: &Agent, environment: &Environment) -> AgentHealth {
    let mut health = AgentHealth::default();
    health.problem = match inspect(machine, agent, environment, &mut health).await {
        Ok(()) => None,
        Err(RunEnd::Failed(problem)) => Some(problem),
        Err(end) => Some(Error::internal(format!("A health check ended as {end:?}."))),
    };
    health
}

async fn inspect(
    machine: &Machine,
    agent: &Agent,
    environment: &Environment,
    health: &mut AgentHealth,
) -> Step {
    const PATIENCE: Duration = Duration::from_secs(60);
    let launch = Launch::new(machine, agent, environment, machine.home.root()).await;
    health.installed = !launch.as_ref().is_err_and(|it| it.code == Code::NoAgent);
    let launch = launch?;
    let mut wire = Wire::new(machine, agent, mpsc::channel(1).0, mpsc::unbounded_channel().1, None);
    let inspected = tokio::time::timeout(PATIENCE, async {
        if cli(agent.provider).is_some() {
            health.version =
                program::version(&wire.output(&launch.spec_with(["--version"])).await?);
        }
        driver!(agent.provider, inspect(&mut wire, &launch, health).await)
    });
    let inspected = Box::pin(inspected).await.unwrap_or_else(|_| {
        let message = format!("Agent `{}` did not answer within a minute.", agent.name);
        Err(Error::new(Code::Timeout, message).next("Start its program in a terminal.").into())
    });
    wire.close().await;
    launch.scratch.remove().await;
    inspected
}

/// The text at a place in a message, or `""`.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The list at a place in a message, or an empty one.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Those of the values that are text, each on a line.
fn lines<'a>(values: impl Iterator<Item = &'a Value>) -> String {
    values.filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
}
