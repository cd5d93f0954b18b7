//! How far a run may reach, and what happens when its agent asks for more.

use std::path::{Component, Path, PathBuf};

use super::asks::Ruling;
use super::program::failure;
use super::wire::Wire;
use super::{Step, Task, reading};
use crate::model::{Agent, ApprovalPolicy, RunEventKind, Sandbox};
use crate::{Code, Error};

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    ReadOnly,
    Worktrees,
    Everything,
}

pub struct Confinement {
    pub reach: Reach,
    pub policy: ApprovalPolicy,
    pub network: bool,
    /// Whether a sandbox enforces the reach. Without one, each command is ruled on.
    pub sandboxed: bool,
    /// It has only the tools of an MCP server, so it runs no command and needs no sandbox.
    pub coordinates: bool,
    pub worktrees: Vec<PathBuf>,
}

impl Confinement {
    pub fn of(task: &Task) -> Self {
        let agent = task.launch.agent;
        let coordinates = task.assignment.extras.mcp.is_some();
        let reach = match agent.sandbox {
            _ if coordinates || !task.assignment.kind.writes() => Reach::ReadOnly,
            Sandbox::WorkspaceWrite => Reach::Worktrees,
            Sandbox::FullAccess => Reach::Everything,
        };
        Self {
            reach,
            policy: agent.approval_policy,
            network: agent.network && !coordinates || reach == Reach::Everything,
            coordinates,
            sandboxed: reach != Reach::Everything,
            worktrees: task.assignment.repos.iter().map(|repo| repo.path.clone()).collect(),
        }
    }

    pub fn needs_sandbox(&self) -> bool {
        self.sandboxed && !self.coordinates
    }

    /// Goes on without the sandbox, and says so, unless the coder could then run nothing.
    pub async fn lose_sandbox(&mut self, wire: &mut Wire, problem: Error) -> Step {
        if self.reach == Reach::Worktrees && self.policy == ApprovalPolicy::Never {
            return Err(problem.into());
        }
        self.sandboxed = false;
        let instead = match self.reach {
            Reach::ReadOnly => "Only commands known to just read will run.",
            _ => "Commands that could change something need your permission.",
        };
        let remedy = problem.next.as_deref().unwrap_or_default();
        wire.say(RunEventKind::Log, &format!("{problem}\n{instead} {remedy}")).await;
        Ok(())
    }

    /// Whether a person is asked before every change, inside the sandbox too.
    pub fn asks_first(&self) -> bool {
        self.reach != Reach::ReadOnly && self.policy == ApprovalPolicy::Untrusted
    }

    /// The user's system prompt, and what the model should know where there is no sandbox.
    pub fn instructions(&self, agent: &Agent) -> Option<String> {
        let others = match self.reach {
            _ if self.sandboxed => None,
            Reach::ReadOnly => Some("Any other command is refused."),
            Reach::Worktrees => Some("Any other command waits for a person, so use few."),
            Reach::Everything => None,
        };
        let note = others.map(|others| format!("{} {others}", reading::ADVICE));
        let parts: Vec<String> = agent.system_prompt.iter().cloned().chain(note).collect();
        (!parts.is_empty()).then(|| parts.join("\n\n"))
    }

    /// For a request that nothing shows to be harmless.
    pub fn rule(&self) -> Ruling {
        match (self.reach, self.policy) {
            (Reach::ReadOnly, _) => Ruling::Deny("This job is read-only."),
            (Reach::Everything, ApprovalPolicy::OnRequest | ApprovalPolicy::Never) => Ruling::Grant,
            (_, ApprovalPolicy::Never) => Ruling::Deny("This agent may not leave its sandbox."),
            _ => Ruling::Ask,
        }
    }

    pub fn rule_on_command(&self, script: &str, folder: &Path) -> Ruling {
        // Otherwise the request is one to leave the sandbox, whatever the command.
        let routine = !self.sandboxed || self.asks_first();
        if routine && reading::only_reads(script, folder, &self.worktrees) {
            return Ruling::Grant;
        }
        self.rule()
    }

    pub async fn rule_on_edit(&self, paths: &[PathBuf]) -> Ruling {
        let mut routine = self.reach == Reach::Worktrees && !self.sandboxed && !self.asks_first();
        for path in paths {
            routine = routine && self.holds(path).await;
        }
        if routine && !paths.is_empty() { Ruling::Grant } else { self.rule() }
    }

    /// Whether writing `path` would change a file of a worktree, with links followed.
    async fn holds(&self, path: &Path) -> bool {
        let leaves = |part: Component| {
            part == Component::ParentDir || part.as_os_str().eq_ignore_ascii_case(".git")
        };
        let (path, worktrees) = (path.to_owned(), self.worktrees.clone());
        let holds = move || {
            let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
            let real = existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?);
            let mut roots = worktrees.iter().filter_map(|it| it.canonicalize().ok());
            let inside = roots.find_map(|root| real.strip_prefix(root).ok())?;
            Some(path.is_absolute() && !inside.components().any(leaves))
        };
        matches!(tokio::task::spawn_blocking(holds).await, Ok(Some(true)))
    }
}

pub fn no_sandbox(agent: &Agent, cause: &str, remedy: &str) -> Error {
    failure(agent, Code::Sandbox, &format!("cannot start its sandbox: {cause}")).next(format!(
        "To get the sandbox, {remedy}. To let it code without one and without asking, run \
         `workspace agent update {} --sandbox full_access`.",
        agent.name
    ))
}
