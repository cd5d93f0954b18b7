//! Changes to repos, agents, pools and policies.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use super::{agents, text};
use crate::model::*;
use crate::{Code, Error, Result};

#[derive(Clone, Debug)]
pub enum SettingsChange {
    AddRepo(Repo),
    /// Replaces the repo of that name.
    UpdateRepo(Repo),
    RemoveRepo(RepoName),
    AddAgent(AgentName, Provider, AgentFields),
    UpdateAgent(AgentName, AgentFields),
    RemoveAgent(AgentName),
    SetPool(Role, PoolFields),
    AddPolicy(PolicyName, PolicyKind, PolicyFields),
    UpdatePolicy(PolicyName, PolicyFields),
    RemovePolicy(PolicyName),
    AddRoot(String),
    RemoveRoot(String),
}

/// What is left out stays as it is, and an empty text clears its setting.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RepoFields {
    /// The default target branch.
    pub base: Option<Branch>,
    pub remote: Option<String>,
    pub setup: Option<String>,
    pub check: Option<String>,
    pub test: Option<String>,
    pub copy: Option<Vec<String>>,
    /// The folder that `copy` reads from. By default the checkout.
    pub copy_from: Option<String>,
    pub squash: Option<bool>,
    pub deliver: Option<Deliver>,
    pub forge: Option<Forge>,
    /// The path is a folder with no version control. Only when the repo is added.
    pub plain: Option<bool>,
    pub parallel_tests: Option<u32>,
    /// Whether `setup`, `check` and the tests are confined.
    pub sandbox: Option<bool>,
    /// Absolute paths that they may write to as well.
    pub writable: Option<Vec<String>>,
    pub toolchain: Option<Toolchain>,
}

/// What is left out stays as it is, and an empty text clears its setting.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentFields {
    /// By default every role.
    pub roles: Option<Vec<Role>>,
    pub command: Option<String>,
    pub model: Option<String>,
    pub sandbox: Option<Sandbox>,
    pub network: Option<bool>,
    pub approval_policy: Option<ApprovalPolicy>,
    pub test: Option<String>,
    pub system_prompt: Option<String>,
    /// The agent that takes its jobs during a usage limit, or an empty text for none.
    pub fallback: Option<String>,
    pub enabled: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PoolFields {
    /// An agent's name, or an empty text for none.
    pub agent: Option<String>,
    pub parallelism: Option<u32>,
    pub max_workers: Option<u32>,
    /// A command prefix such as `srun`, or an empty text for none.
    pub launcher: Option<String>,
    pub enabled: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PolicyFields {
    pub max_rounds: Option<u32>,
    pub passes: Option<u32>,
    pub max_severity: Option<Severity>,
}

impl SettingsChange {
    /// The kind of thing that changes, its name, and what happens to it.
    pub fn subject(&self) -> (&'static str, String, &'static str) {
        match self {
            Self::AddRepo(repo) => ("repo", repo.name.to_string(), "added"),
            Self::UpdateRepo(repo) => ("repo", repo.name.to_string(), "updated"),
            Self::RemoveRepo(name) => ("repo", name.to_string(), "removed"),
            Self::AddAgent(name, ..) => ("agent", name.to_string(), "added"),
            Self::UpdateAgent(name, _) => ("agent", name.to_string(), "updated"),
            Self::RemoveAgent(name) => ("agent", name.to_string(), "removed"),
            Self::SetPool(role, _) => ("pool", role.to_string(), "updated"),
            Self::AddPolicy(name, ..) => ("policy", name.to_string(), "added"),
            Self::UpdatePolicy(name, _) => ("policy", name.to_string(), "updated"),
            Self::RemovePolicy(name) => ("policy", name.to_string(), "removed"),
            Self::AddRoot(path) => ("root", path.clone(), "added"),
            Self::RemoveRoot(path) => ("root", path.clone(), "removed"),
        }
    }
}

/// `user` is an open requirement or release that uses the thing being changed.
pub fn configure(
    before: &Settings,
    change: SettingsChange,
    user: Option<&Owner>,
) -> Result<Settings> {
    let mut settings = before.clone();
    let (noun, name, _) = change.subject();
    let check_unused = |verb: &str| {
        let Some(user) = user else { return Ok(()) };
        let uses = format!("the {} `{}` uses it", user.noun(), user.key());
        let message = format!("The {noun} `{name}` cannot be {verb}: {uses}.");
        Err(Error::new(Code::InUse, message).entity(noun, &name).next(user.command("show")))
    };
    match change {
        SettingsChange::AddRepo(repo) => {
            check_new(noun, &name, before.repos.iter().map(|it| &it.name))?;
            settings.repos.push(repo);
        }
        SettingsChange::UpdateRepo(repo) => {
            let old = before.repo(&repo.name)?;
            if (&old.url, &old.remote) != (&repo.url, &repo.remote) {
                check_unused("repointed")?;
            }
            replace(&mut settings.repos, old, repo);
        }
        SettingsChange::RemoveRepo(name) => {
            before.repo(&name)?;
            check_unused("removed")?;
            settings.repos.retain(|it| it.name != name);
        }
        SettingsChange::AddAgent(agent, provider, fields) => {
            check_new(noun, &name, before.agents.iter().map(|it| &it.name))?;
            settings.agents.push(fields.apply(Agent::new(agent, provider), before)?);
        }
        SettingsChange::UpdateAgent(name, fields) => {
            let old = before.agent(&name)?;
            replace(&mut settings.agents, old, fields.apply(old.clone(), before)?);
        }
        SettingsChange::RemoveAgent(name) => {
            before.agent(&name)?;
            check_unused("removed")?;
            settings.agents.retain(|it| it.name != name);
            for agent in &mut settings.agents {
                agent.fallback.take_if(|it| *it == name);
            }
            for pool in &mut settings.pools {
                pool.agent.take_if(|it| *it == name);
            }
        }
        SettingsChange::SetPool(role, fields) => {
            let old = before.pool(role)?;
            replace(&mut settings.pools, old, fields.apply(old.clone(), before)?);
        }
        SettingsChange::AddPolicy(policy, kind, fields) => {
            check_new(noun, &name, before.policies.iter().map(|it| &it.name))?;
            settings.policies.push(fields.apply(Policy::new(policy, kind))?);
        }
        SettingsChange::UpdatePolicy(name, fields) => {
            let old = before.policy(&name)?;
            replace(&mut settings.policies, old, fields.apply(old.clone())?);
        }
        SettingsChange::RemovePolicy(name) => {
            let kind = before.policy(&name)?.kind;
            check_unused("removed")?;
            if agents::policy(before, kind, None)?.name == name {
                let message =
                    format!("`{name}` is the default {kind} policy, so it cannot be removed.");
                return Err(Error::new(Code::InUse, message)
                    .next(format!("workspace policy update {name}")));
            }
            settings.policies.retain(|it| it.name != name);
        }
        SettingsChange::AddRoot(path) => {
            settings.roots.extend(Some(path).filter(|it| !before.roots.contains(it)))
        }
        SettingsChange::RemoveRoot(path) => {
            settings.roots.retain(|it| *it != path);
            if settings.roots == before.roots {
                return Err(Error::not_found("root", path).next("workspace web roots list"));
            }
        }
    }
    Ok(settings)
}

/// What a new home starts with.
pub fn defaults() -> Settings {
    let pool = |role: &Role| Pool {
        role: *role,
        agent: None,
        parallelism: 4,
        max_workers: 4,
        launcher: None,
        enabled: true,
    };
    let policy = |kind: &PolicyKind| {
        Policy::new(format!("default-{kind}").parse().expect("a valid name"), *kind)
    };
    Settings {
        pools: Role::VARIANTS.iter().map(pool).collect(),
        policies: PolicyKind::VARIANTS.iter().map(policy).collect(),
        ..Settings::default()
    }
}

/// Letter case does not tell names apart, since it does not tell folders apart on macOS.
fn check_new(noun: &str, name: &str, mut names: impl Iterator<Item = impl Display>) -> Result<()> {
    match names.find(|it| it.to_string().eq_ignore_ascii_case(name)) {
        None => Ok(()),
        Some(taken) => {
            Err(Error::new(Code::Duplicate, format!("The {noun} `{taken}` already exists."))
                .entity(noun, &taken)
                .next(format!("Choose another name, or: workspace {noun} update {taken}")))
        }
    }
}

fn replace<T: PartialEq>(items: &mut [T], old: &T, new: T) {
    if let Some(slot) = items.iter_mut().find(|it| *it == old) {
        *slot = new;
    }
}

fn set_text(what: &str, slot: &mut Option<String>, new: Option<String>) -> Result<()> {
    if let Some(new) = new {
        *slot = Some(text::optional(what, &new)?).filter(|it| !it.is_empty());
    }
    Ok(())
}

fn set_count(what: &str, slot: &mut u32, new: Option<u32>) -> Result<()> {
    *slot = text::positive(what, new.unwrap_or(*slot))?;
    Ok(())
}

/// A command line that is started without a shell.
fn set_command(what: &str, slot: &mut Option<String>, new: Option<String>) -> Result<()> {
    set_text(what, slot, new)?;
    let problem = match slot.as_deref().map(shell_words::split) {
        Some(Err(cause)) => format!("is not valid: {cause}"),
        Some(Ok(words)) if words.is_empty() => "names no program".into(),
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("The {what} {problem}.")))
}

impl RepoFields {
    pub fn apply(self, mut repo: Repo) -> Result<Repo> {
        set_text("setup command", &mut repo.setup, self.setup)?;
        set_text("check command", &mut repo.check, self.check)?;
        set_text("test command", &mut repo.test, self.test)?;
        set_text("folder", &mut repo.copy_from, self.copy_from)?;
        set_count("number of test runs", &mut repo.parallel_tests, self.parallel_tests)?;
        let remote = self.remote.unwrap_or(repo.remote);
        if remote.parse::<RepoName>().is_err() {
            return Err(Error::invalid(format!("{remote:?} is not a valid name for a remote.")));
        }
        let deliver = self.deliver.unwrap_or(repo.deliver);
        if deliver == Deliver::Pr && repo.kind != RepoKind::Git {
            return Err(Error::invalid("Only a git repo can have pull requests.")
                .next("Use --deliver merge or --deliver document."));
        }
        if self.plain.is_some_and(|plain| plain != (repo.kind == RepoKind::Plain)) {
            return Err(Error::invalid("A repo cannot become a plain folder, or stop being one.")
                .next("Remove it, and add it again."));
        }
        let copy = self.copy.unwrap_or(repo.copy).into_iter().filter(|it| !it.is_empty());
        let mut writable = self.writable.unwrap_or(repo.writable);
        writable.retain(|it| !it.is_empty());
        if let Some(path) = writable.iter().find(|it| !it.starts_with('/') || it.contains('\0')) {
            return Err(Error::invalid(format!("{path:?} is not an absolute path."))
                .next("Name each writable folder by its whole path."));
        }
        Ok(Repo {
            remote,
            base: self.base.unwrap_or(repo.base),
            deliver,
            forge: self.forge.or(repo.forge),
            copy: copy.collect(),
            squash: self.squash.unwrap_or(repo.squash),
            sandbox: self.sandbox.unwrap_or(repo.sandbox),
            writable,
            toolchain: self.toolchain.unwrap_or(repo.toolchain),
            ..repo
        })
    }
}

impl AgentFields {
    fn apply(self, mut agent: Agent, settings: &Settings) -> Result<Agent> {
        match self.fallback.as_deref() {
            None => {}
            Some("") => agent.fallback = None,
            Some(name) if name == agent.name.as_str() => {
                return Err(Error::invalid("An agent cannot be its own fallback."));
            }
            Some(name) => agent.fallback = Some(settings.agent(&name.parse()?)?.name.clone()),
        }
        set_command("command", &mut agent.command, self.command)?;
        set_text("model", &mut agent.model, self.model)?;
        set_text("test command", &mut agent.test, self.test)?;
        set_text("system prompt", &mut agent.system_prompt, self.system_prompt)?;
        match (agent.provider, &agent.command) {
            (Provider::Command, None) => {
                let error = Error::invalid("A `command` agent needs a command.");
                return Err(error.next("Add --command CMD."));
            }
            (Provider::Acp, None) => {
                return Err(Error::invalid("An `acp` agent needs a command.")
                    .next("Add one, such as --command 'opencode acp'."));
            }
            _ => {}
        }
        Ok(Agent {
            roles: self.roles.filter(|it| !it.is_empty()).unwrap_or(agent.roles),
            sandbox: self.sandbox.unwrap_or(agent.sandbox),
            network: self.network.unwrap_or(agent.network),
            approval_policy: self.approval_policy.unwrap_or(agent.approval_policy),
            enabled: self.enabled.unwrap_or(agent.enabled),
            ..agent
        })
    }
}

impl PoolFields {
    fn apply(self, mut pool: Pool, settings: &Settings) -> Result<Pool> {
        let agent = match self.agent.as_deref() {
            None => pool.agent,
            Some("") => None,
            Some(name) => Some(agents::able(settings, &name.parse()?, pool.role)?.name.clone()),
        };
        set_command("launcher", &mut pool.launcher, self.launcher)?;
        set_count("parallelism", &mut pool.parallelism, self.parallelism)?;
        set_count("number of workers", &mut pool.max_workers, self.max_workers)?;
        Ok(Pool { agent, enabled: self.enabled.unwrap_or(pool.enabled), ..pool })
    }
}

impl PolicyFields {
    fn apply(self, mut policy: Policy) -> Result<Policy> {
        set_count("number of rounds", &mut policy.max_rounds, self.max_rounds)?;
        set_count("number of passes", &mut policy.passes, self.passes)?;
        Ok(Policy { max_severity: self.max_severity.unwrap_or(policy.max_severity), ..policy })
    }
}
