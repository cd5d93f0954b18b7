//! The command line, settings and variables of a Claude Code process.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::model::ApprovalPolicy;
use crate::process::{Environment, Spec};
use crate::provider::confinement::{Confinement, Reach};
use crate::provider::{Launch, McpServer, Task, schema};
use crate::{Code, Error, Result};

/// With no setting source, neither the user's nor the worktree's hooks, plugins, permissions and
/// instruction files are loaded. Partial messages keep a long answer from looking like silence.
const ARGUMENTS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
    --include-partial-messages --permission-prompt-tool stdio --setting-sources= \
    --strict-mcp-config --disable-slash-commands";

/// The members of the user's settings that decide how the model is reached, and which one.
const CARRIED_OVER: &str = "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh \
    forceLoginMethod forceLoginOrgUUID model modelOverrides fallbackModel effortLevel \
    alwaysThinkingEnabled cleanupPeriodDays";

/// The user's `settings.json`.
pub struct UserSettings(Value);

impl UserSettings {
    pub async fn read(launch: &Launch<'_>) -> Result<Self> {
        let variable = |name| launch.spec.environment.get(name).map(PathBuf::from);
        let folder =
            variable("CLAUDE_CONFIG_DIR").or(variable("HOME").map(|it| it.join(".claude")));
        let Some(path) = folder.map(|it| it.join("settings.json")) else {
            return Ok(Self(Value::Null));
        };
        // Going on without it could send the user's code to another endpoint than they chose.
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::new(Code::SignIn, format!("Could not read {}: {cause}", path.display()))
                .next("Correct the file: it may say how Claude Code signs in.")
        };
        let bytes = match tokio::fs::read(&path).await {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|cause| unreadable(&cause))?,
        };
        match encoding_rs::UTF_8.decode(&bytes).0.trim() {
            "" => Ok(Self(Value::Null)),
            text => serde_json::from_str(text).map(Self).map_err(|cause| unreadable(&cause)),
        }
    }

    fn carried_over(&self) -> Value {
        let members = CARRIED_OVER.split(' ').filter_map(|it| Some((it, self.0.get(it)?.clone())));
        let mut settings: Value = members.collect();
        // These can only narrow what a run may do.
        if let Some(denied) = self.0["permissions"].get("deny") {
            settings["permissions"] = json!({"deny": denied});
        }
        settings
    }

    /// The settings' variables go into the environment, so that no key is copied to a file.
    fn environment(&self, launch: &Launch) -> Environment {
        // Ten retries, the default, take three minutes on a dead network.
        let retries =
            launch.spec.environment.get("CLAUDE_CODE_MAX_RETRIES").unwrap_or("5".as_ref());
        let mut environment =
            launch.spec.environment.clone().with("CLAUDE_CODE_MAX_RETRIES", retries);
        for (name, value) in self.0["env"].as_object().into_iter().flat_map(Map::iter) {
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            environment = environment.with(name, value);
        }
        environment
            // The first two describe a session that started the daemon. The last one overrides
            // the permission mode and litters the worktree.
            .without(|name| {
                ["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB"]
                    .contains(&name)
            })
            // A background command would start a turn of its own.
            .with("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1")
            // Worktrees share one memory, so a coder's notes would reach its reviewer.
            .with("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
            // A command is ruled on for the job's folder, so that is where it must run.
            .with("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR", "1")
            .with("DISABLE_AUTOUPDATER", "1")
            .with("CLAUDE_CODE_TMPDIR", launch.scratch.temp())
    }
}

/// A process that fails at its start unless the sandbox works.
pub async fn for_probe(launch: &Launch<'_>, user: &UserSettings) -> Result<Spec> {
    let mut settings = user.carried_over();
    settings["sandbox"] = json!({"enabled": true, "failIfUnavailable": true});
    spec(launch, user.environment(launch), settings).await
}

pub async fn for_job(task: &Task<'_>, user: &UserSettings, limits: &Confinement) -> Result<Spec> {
    let Task { launch, assignment } = task;
    let environment = user.environment(launch);
    let names = environment.variables().filter_map(|(name, _)| name.to_str());
    let is_name = |name: &&str| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let keys: Vec<&str> =
        names.filter(|it| Environment::is_model_key(it)).filter(is_name).collect();

    let mut settings = user.carried_over();
    if limits.needs_sandbox() {
        settings["sandbox"] = sandbox(task, limits, &keys);
    }
    // Sourced before each command, also one that runs outside the sandbox.
    let unset: String = keys.iter().map(|name| format!("unset {name}\n")).collect();
    let unset = launch.write("environment.sh", unset).await?;
    let mut spec = spec(launch, environment.with("CLAUDE_ENV_FILE", unset), settings).await?;

    let mut options = match &assignment.extras.mcp {
        Some(server) => coordinator_tools(launch, server).await?,
        None => own_tools(task, limits),
    };
    if !task.is_conversation() {
        options.push(option("json-schema", schema::plain(assignment.kind).to_value().to_string()));
    }
    options.extend(launch.agent.model.iter().map(|model| option("model", model)));
    options.extend(assignment.session.iter().map(|session| option("resume", session)));
    if let Some(instructions) = limits.instructions(launch.agent) {
        let file = launch.write("instructions.md", instructions).await?;
        options.push(option("append-system-prompt-file", file));
    }
    // Otherwise a resumed session keeps the system prompt that it began with.
    options.push(option("system-prompt-snapshot", "off"));
    spec.words.extend(options);
    Ok(spec)
}

fn own_tools(task: &Task, limits: &Confinement) -> Vec<OsString> {
    let writes = limits.reach != Reach::ReadOnly;
    let (mut tools, mut allowed) = (vec!["Read,Grep,Glob,Bash"], Vec::new());
    // In a conversation, a question is simply the reply.
    if !task.is_conversation() {
        tools.push("AskUserQuestion");
    }
    if writes {
        tools.push("Edit,Write,NotebookEdit");
    }
    if limits.network {
        tools.push("WebFetch,WebSearch");
        allowed.push("WebFetch,WebSearch");
    }
    // A command that wants to leave the sandbox still asks.
    if limits.sandboxed && !limits.asks_first() {
        allowed.push("Bash");
    }
    let mode = if writes && !limits.asks_first() { "acceptEdits" } else { "manual" };

    let mut options = vec![option("tools", tools.join(",")), option("permission-mode", mode)];
    options.extend((!allowed.is_empty()).then(|| option("allowedTools", allowed.join(","))));
    let others = limits.worktrees.iter().filter(|it| **it != task.assignment.folder);
    options.extend(others.map(|worktree| option("add-dir", worktree)));
    options
}

async fn coordinator_tools(launch: &Launch<'_>, server: &McpServer) -> Result<Vec<OsString>> {
    let mut server = json!(server);
    // Otherwise the first request may go out before the server has connected.
    server["alwaysLoad"] = json!(true);
    // In a file, because a command line would show the capability to every user.
    let servers = json!({"mcpServers": {McpServer::NAME: server}});
    Ok(vec![
        option("tools", ""),
        option("permission-mode", "dontAsk"),
        option("allowedTools", format!("mcp__{}", McpServer::NAME)),
        option("mcp-config", launch.write("mcp.json", servers.to_string()).await?),
    ])
}

fn sandbox(task: &Task, limits: &Confinement, keys: &[&str]) -> Value {
    // Left alone, it lets a worktree's commands write the git data behind it.
    let mut closed: Vec<&Path> = task.assignment.repos.iter().map(|it| &*it.mirror).collect();
    if limits.reach == Reach::ReadOnly {
        closed.extend(limits.worktrees.iter().chain([&task.assignment.folder]).map(|it| &**it));
    }
    let may_ask = limits.reach != Reach::ReadOnly && limits.policy != ApprovalPolicy::Never;
    let hidden = keys.iter().map(|name| json!({"name": name, "mode": "deny"}));
    json!({
        "enabled": true,
        "failIfUnavailable": true,
        "allowUnsandboxedCommands": may_ask,
        "autoAllowBashIfSandboxed": !limits.asks_first(),
        "filesystem": {"denyWrite": closed.iter().map(|it| it.to_str()).collect::<Vec<_>>()},
        "network": {"allowedDomains": if limits.network { json!(["*"]) } else { json!([]) }},
        "credentials": {"envVars": hidden.collect::<Value>()},
    })
}

async fn spec(launch: &Launch<'_>, environment: Environment, mut settings: Value) -> Result<Spec> {
    settings["disableAllHooks"] = json!(true);
    let mut spec = Spec { environment, ..launch.spec_with(ARGUMENTS.split(' ')) };
    let file = launch.write("settings.json", settings.to_string()).await?;
    spec.words.extend(["--settings".into(), file.into()]);
    Ok(spec)
}

/// In one word, so that no value can be taken for an option.
fn option(name: &str, value: impl Into<OsString>) -> OsString {
    [format!("--{name}=").into(), value.into()].into_iter().collect::<OsString>()
}
