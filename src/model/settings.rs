//! What a user configures: repos, agents, pools and review policies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AgentName, Branch, Deliver, Forge, PolicyName, RepoKind, RepoName, Severity};
use crate::{Error, Result};

/// Each list is in the order of creation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub repos: Vec<Repo>,
    pub agents: Vec<Agent>,
    pub pools: Vec<Pool>,
    pub policies: Vec<Policy>,
    /// The folders whose subfolders the console may list.
    pub roots: Vec<String>,
}

impl Settings {
    pub fn repo(&self, name: &RepoName) -> Result<&Repo> {
        self.repos.iter().find(|it| it.name == *name).ok_or_else(|| Error::not_found("repo", name))
    }

    pub fn agent(&self, name: &AgentName) -> Result<&Agent> {
        let found = self.agents.iter().find(|it| it.name == *name);
        found.ok_or_else(|| Error::not_found("agent", name))
    }

    pub fn policy(&self, name: &PolicyName) -> Result<&Policy> {
        let found = self.policies.iter().find(|it| it.name == *name);
        found.ok_or_else(|| Error::not_found("policy", name))
    }

    pub fn pool(&self, role: Role) -> Result<&Pool> {
        self.pools.iter().find(|it| it.role == role).ok_or_else(|| Error::not_found("pool", role))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repo {
    pub name: RepoName,
    /// A URL, or an absolute path. It may hold a credential, so redact it before showing it.
    pub url: String,
    #[serde(default)]
    pub kind: RepoKind,
    /// The path is a checkout with files, which a publish also updates.
    pub checkout: bool,
    /// The name of the remote inside our mirror.
    pub remote: String,
    /// The default target branch.
    pub base: Branch,
    pub setup: Option<String>,
    pub check: Option<String>,
    pub test: Option<String>,
    /// Globs of untracked files to copy into every worktree.
    pub copy: Vec<String>,
    /// The folder that `copy` reads from.
    pub copy_from: Option<String>,
    pub squash: bool,
    #[serde(default)]
    pub deliver: Deliver,
    /// Where its pull requests go. By default GitLab if the host's name says so, else GitHub.
    pub forge: Option<Forge>,
    /// How many test runs of this repo may go at once.
    pub parallel_tests: u32,
    /// `setup`, `check` and the tests can write only where they must, if the OS can enforce that.
    pub sandbox: bool,
    /// More places that they may write to.
    pub writable: Vec<String>,
    pub toolchain: Toolchain,
}

impl Repo {
    pub fn new(name: RepoName, url: String, base: Branch) -> Self {
        Self {
            name,
            url,
            checkout: false,
            remote: "origin".into(),
            base,
            setup: None,
            check: None,
            test: None,
            copy: Vec::new(),
            copy_from: None,
            squash: false,
            kind: RepoKind::Git,
            deliver: Deliver::Merge,
            forge: None,
            parallel_tests: 1,
            sandbox: true,
            writable: Vec::new(),
            toolchain: Toolchain::default(),
        }
    }

    /// Whether feature and release branches are pushed to the source, or stay in the mirror.
    pub fn takes_branches(&self) -> bool {
        self.kind == RepoKind::Git && self.deliver != Deliver::Document
    }
}

/// The caller's variables that decide which tools a command finds. Never a credential.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(from = "BTreeMap<String, String>")]
pub struct Toolchain(BTreeMap<String, String>);

impl Toolchain {
    pub const VARIABLES: &str = "PATH VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYENV_ROOT \
        PYENV_VERSION PYTHONPATH NVM_DIR NVM_BIN NODE_PATH VOLTA_HOME PNPM_HOME CARGO_HOME \
        RUSTUP_HOME RUSTUP_TOOLCHAIN GOROOT GOPATH GOFLAGS JAVA_HOME GEM_HOME GEM_PATH \
        RBENV_VERSION DOTNET_ROOT CC CXX PKG_CONFIG_PATH LD_LIBRARY_PATH SSH_AUTH_SOCK GIT_SSH \
        GIT_SSH_COMMAND GIT_CONFIG_GLOBAL GNUPGHOME GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL \
        GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL";

    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.0
    }
}

impl From<BTreeMap<String, String>> for Toolchain {
    fn from(mut variables: BTreeMap<String, String>) -> Self {
        variables.retain(|name, value| {
            Self::VARIABLES.split(' ').any(|it| it == name) && !value.contains('\0')
        });
        Self(variables)
    }
}

words!(Role { Analysis, Coding, Review, Testing, Coordinator });

words!(Provider { Codex, Claude, Acp, Command });

words!(
    /// How far a coding agent may reach. Every other role is always read-only.
    Sandbox {
        /// It writes inside its worktrees only.
        WorkspaceWrite,
        /// No sandbox: the user's explicit choice.
        FullAccess,
    }
);

words!(
    /// When an agent asks for a permission.
    ApprovalPolicy {
        /// When it wants to leave its sandbox.
        OnRequest,
        /// Before every command that could change something.
        Untrusted,
        /// Never: what the sandbox forbids just fails.
        Never,
    }
);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub name: AgentName,
    pub provider: Provider,
    pub roles: Vec<Role>,
    /// The program and its first arguments, in shell words. By default the provider's CLI.
    pub command: Option<String>,
    pub model: Option<String>,
    pub sandbox: Sandbox,
    pub network: bool,
    pub approval_policy: ApprovalPolicy,
    /// The test command for repos that have none.
    pub test: Option<String>,
    pub system_prompt: Option<String>,
    /// Takes its jobs while it waits for a usage limit to reset.
    pub fallback: Option<AgentName>,
    pub enabled: bool,
}

impl Agent {
    pub fn new(name: AgentName, provider: Provider) -> Self {
        Self {
            name,
            provider,
            roles: <Role as strum::VariantArray>::VARIANTS.to_vec(),
            command: None,
            model: None,
            sandbox: Sandbox::WorkspaceWrite,
            network: false,
            approval_policy: ApprovalPolicy::OnRequest,
            test: None,
            system_prompt: None,
            fallback: None,
            enabled: true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pool {
    pub role: Role,
    pub agent: Option<AgentName>,
    pub parallelism: u32,
    pub max_workers: u32,
    /// A command prefix, in shell words, through which its agents start.
    pub launcher: Option<String>,
    pub enabled: bool,
}

impl Pool {
    /// How many jobs may run at once.
    pub fn capacity(&self) -> u32 {
        if self.enabled { self.parallelism.min(self.max_workers) } else { 0 }
    }
}

words!(PolicyKind { Analysis, Development });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    pub name: PolicyName,
    pub kind: PolicyKind,
    pub max_rounds: u32,
    /// How many independent reviews must pass.
    pub passes: u32,
    /// The worst finding that still passes.
    pub max_severity: Severity,
}

impl Policy {
    pub fn new(name: PolicyName, kind: PolicyKind) -> Self {
        Self { name, kind, max_rounds: 3, passes: 1, max_severity: Severity::Low }
    }
}
