use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::Error;
use workspace_core::model::*;
use workspace_core::rules::settings::{AgentFields, PolicyFields, RepoFields};
use workspace_core::secret::{Redactor, redact_url};
use workspace_core::tools::Scan;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RepoView {
    pub name: RepoName,
    /// A URL with its credential redacted, or an absolute path.
    pub url: String,
    /// The path is a checkout with files, which a publish also updates.
    pub checkout: bool,
    pub remote: String,
    /// The default target branch.
    pub base: Branch,
    pub setup: Option<String>,
    pub check: Option<String>,
    pub test: Option<String>,
    pub copy: Vec<String>,
    pub copy_from: Option<String>,
    pub squash: bool,
    pub kind: RepoKind,
    pub deliver: Deliver,
    /// Null where the host decides.
    pub forge: Option<Forge>,
    pub parallel_tests: u32,
    /// `setup`, `check` and the tests are to be confined.
    pub sandbox: bool,
    /// They are, because this machine can enforce it.
    pub sandboxed: bool,
    pub writable: Vec<String>,
    /// The names of the recorded variables. Their values are never shown.
    pub toolchain: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRepo {
    pub name: RepoName,
    /// A URL, or an absolute path on the daemon's machine.
    pub url: String,
    #[serde(default)]
    pub settings: RepoFields,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RepoUpdate {
    pub url: Option<String>,
    #[serde(default)]
    pub settings: RepoFields,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Synced {
    pub name: RepoName,
    pub base: Branch,
    pub tip: Tip,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Inspect {
    /// An absolute path in a checkout on the daemon's machine.
    pub path: String,
    #[serde(default)]
    pub toolchain: Toolchain,
}

/// What a checkout is, before anything is registered.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct InspectionView {
    /// The checkout's top folder.
    pub url: String,
    pub checkout: bool,
    /// What is checked out now. Null for a detached HEAD.
    pub branch: Option<Branch>,
    /// The repo that is already registered for it.
    pub repo: Option<RepoView>,
    /// A name that no repo has.
    pub free_name: RepoName,
    pub scan: Scan,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AgentView {
    pub name: AgentName,
    pub provider: Provider,
    pub roles: Vec<Role>,
    pub command: Option<String>,
    pub model: Option<String>,
    pub sandbox: Sandbox,
    pub network: bool,
    pub approval_policy: ApprovalPolicy,
    pub test: Option<String>,
    pub system_prompt: Option<String>,
    /// Takes its jobs during a usage limit.
    pub fallback: Option<AgentName>,
    /// When the usage limit that it waits for resets.
    pub paused_until: Option<jiff::Timestamp>,
    pub enabled: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAgent {
    pub name: AgentName,
    pub provider: Provider,
    #[serde(default)]
    pub settings: AgentFields,
}

/// Where to look for an agent's program.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    /// By default the daemon's own.
    #[serde(default)]
    pub toolchain: Toolchain,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Detected {
    /// Every agent that is registered now.
    pub agents: Vec<AgentView>,
    /// What is wrong with each one that is installed but was left out.
    pub problems: Vec<Error>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AgentHealthView {
    pub name: AgentName,
    pub provider: Provider,
    /// It can take jobs.
    pub usable: bool,
    pub installed: bool,
    /// Null when it is not known.
    pub signed_in: Option<bool>,
    pub version: Option<String>,
    /// Its sandbox starts on this machine and confines its coding jobs.
    pub sandboxed: bool,
    pub problem: Option<Error>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PoolView {
    pub role: Role,
    pub agent: Option<AgentName>,
    pub parallelism: u32,
    pub max_workers: u32,
    /// The command prefix through which its agents start.
    pub launcher: Option<String>,
    pub enabled: bool,
    /// How many jobs may run at once.
    pub capacity: u32,
    pub running: u64,
    pub queued: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PolicyView {
    pub name: PolicyName,
    pub kind: PolicyKind,
    pub max_rounds: u32,
    pub passes: u32,
    pub max_severity: Severity,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPolicy {
    pub name: PolicyName,
    pub kind: PolicyKind,
    #[serde(default)]
    pub settings: PolicyFields,
}

/// A person may have typed a key into a command.
pub(crate) fn shown(text: &Option<String>, redactor: &Redactor) -> Option<String> {
    text.as_ref().map(|it| redactor.redact(it).into())
}

impl RepoView {
    pub(crate) fn new(it: &Repo, redactor: &Redactor) -> Self {
        Self {
            name: it.name.clone(),
            url: redact_url(&it.url),
            checkout: it.checkout,
            remote: it.remote.clone(),
            base: it.base.clone(),
            setup: shown(&it.setup, redactor),
            check: shown(&it.check, redactor),
            test: shown(&it.test, redactor),
            copy: it.copy.clone(),
            copy_from: it.copy_from.clone(),
            squash: it.squash,
            kind: it.kind,
            deliver: it.deliver,
            forge: it.forge,
            parallel_tests: it.parallel_tests,
            sandbox: it.sandbox,
            sandboxed: workspace_core::tools::is_confined(it),
            writable: it.writable.clone(),
            toolchain: it.toolchain.variables().keys().cloned().collect(),
        }
    }
}

impl AgentView {
    pub(crate) fn new(it: &Agent, pauses: &[Pause], redactor: &Redactor) -> Self {
        let pause = pauses.iter().find(|pause| pause.agent == it.name);
        Self {
            name: it.name.clone(),
            provider: it.provider,
            roles: it.roles.clone(),
            command: shown(&it.command, redactor),
            model: it.model.clone(),
            sandbox: it.sandbox,
            network: it.network,
            approval_policy: it.approval_policy,
            test: shown(&it.test, redactor),
            system_prompt: shown(&it.system_prompt, redactor),
            fallback: it.fallback.clone(),
            paused_until: pause.map(|it| it.until).filter(|it| *it > jiff::Timestamp::now()),
            enabled: it.enabled,
        }
    }
}

impl From<&Policy> for PolicyView {
    fn from(it: &Policy) -> Self {
        Self {
            name: it.name.clone(),
            kind: it.kind,
            max_rounds: it.max_rounds,
            passes: it.passes,
            max_severity: it.max_severity,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Removed {
    /// Its name.
    pub removed: String,
}

/// A folder whose subfolders the console may list.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Root {
    pub path: String,
}

#[derive(Clone, Debug, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FolderQuery {
    pub path: Option<String>,
}
