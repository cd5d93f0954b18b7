//! The settings of a Codex thread and its turns. A resume forgets them, so it gets them all again.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use crate::model::ApprovalPolicy;
use crate::process::Environment;
use crate::provider::confinement::{Confinement, Reach};
use crate::provider::{Task, items, schema, text};

/// These run the user's programs, reach past the sandbox, start turns by themselves, carry one
/// run's memories into another, or wait without end for a dead network.
const FEATURES_OFF: &str = "hooks plugins apps tool_suggest skill_mcp_dependency_install \
    browser_use computer_use image_generation goals memories multi_agent shell_snapshot \
    unbounded_connection_retries";

/// The name of our permission profile for read-only jobs.
const READER: &str = "workspace-reader";

/// For `thread/start` and `thread/resume`. `user` is the user's configuration.
pub async fn params(task: &Task<'_>, confinement: &Confinement, user: &Value) -> Value {
    let servers = user["mcp_servers"].as_object().into_iter().flat_map(Map::keys);
    let mut config = json!({
        "projects": each(projects(task).await, json!({"trust_level": "untrusted"})),
        "mcp_servers": each(servers, json!({"enabled": false})),
        "features": each(FEATURES_OFF.split(' '), json!(false)),
        "agents": {"enabled": false},
        "notify": [],
        // The engine passes the repo's instructions as they are on the target branch.
        "project_doc_max_bytes": 0,
        // A profile could export the keys again, and replace the repo's PATH.
        "allow_login_shell": false,
        "shell_environment_policy": shell_variables(task, user),
    });
    if !confinement.network {
        config["web_search"] = json!("disabled");
    }
    let mut params = json!({
        "cwd": task.assignment.folder.to_str(),
        "model": task.launch.agent.model,
        "developerInstructions": confinement.instructions(task.launch.agent),
        "approvalPolicy": approval_policy(confinement),
        "approvalsReviewer": "user",
        "config": config,
    });
    if confinement.reach == Reach::ReadOnly && confinement.needs_sandbox() {
        // A command that the user once allowed for good runs outside the sandbox, even a read-only
        // one, unless the sandbox also hides a file.
        let hidden = task.assignment.raw_output.to_string_lossy();
        params["config"]["permissions"][READER] = json!({
            "filesystem": {":root": "read", hidden: "deny"},
            "network": {"enabled": confinement.network},
        });
        params["permissions"] = json!(READER);
    } else {
        // Each turn sets the real one. A thread that starts writable marks its repo as trusted in
        // the user's `config.toml`.
        params["sandbox"] = json!("read-only");
    }
    params
}

pub fn turn_params(task: &Task, confinement: &Confinement, thread: &str, input: Value) -> Value {
    let sandbox = match confinement.reach {
        // The thread's profile stays.
        Reach::ReadOnly if confinement.sandboxed => Value::Null,
        Reach::Worktrees if confinement.sandboxed => {
            let temp = task.launch.scratch.temp();
            let roots = confinement.worktrees.iter().chain([&temp]).map(|it| it.to_str());
            json!({
                "type": "workspaceWrite",
                "writableRoots": roots.collect::<Vec<_>>(),
                "networkAccess": confinement.network,
                "excludeSlashTmp": true,
                "excludeTmpdirEnvVar": true,
            })
        }
        _ => json!({"type": "dangerFullAccess"}),
    };
    let mut params = json!({
        "threadId": thread,
        "input": input,
        "sandboxPolicy": sandbox,
        "approvalPolicy": approval_policy(confinement),
        "outputSchema": (!task.is_conversation()).then(|| schema::strict(task.assignment.kind)),
    });
    if confinement.coordinates {
        params["environments"] = json!([]);
    }
    params
}

fn approval_policy(confinement: &Confinement) -> &'static str {
    match (confinement.reach, confinement.policy) {
        // Codex then asks before every command and patch, and we rule on each.
        (Reach::ReadOnly | Reach::Worktrees, _) if !confinement.sandboxed => "untrusted",
        (Reach::ReadOnly, _) | (_, ApprovalPolicy::Never) => "never",
        (_, ApprovalPolicy::OnRequest) => "on-request",
        (_, ApprovalPolicy::Untrusted) => "untrusted",
    }
}

/// Every path under which Codex may look up its trust in a worktree. It takes the folder above
/// git's data for the main repo, which for a bare mirror is the folder of all mirrors.
async fn projects(task: &Task<'_>) -> BTreeSet<String> {
    let mut paths: Vec<PathBuf> = vec![task.assignment.folder.clone()];
    for repo in &task.assignment.repos {
        paths.push(repo.path.clone());
        paths.extend(repo.mirror.ancestors().take(2).map(Into::into));
    }
    for path in paths.clone() {
        paths.extend(tokio::fs::canonicalize(path).await);
    }
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

fn shell_variables(task: &Task, user: &Value) -> Value {
    let names = task.launch.spec.environment.variables().filter_map(|(name, _)| name.to_str());
    let mut hidden: BTreeSet<&str> = names.filter(|it| Environment::is_model_key(it)).collect();
    for provider in user["model_providers"].as_object().into_iter().flat_map(Map::values) {
        let headers = provider["env_http_headers"].as_object().into_iter().flat_map(Map::values);
        hidden.extend(headers.chain([&provider["env_key"]]).filter_map(Value::as_str));
    }
    // A top-level bash whose input is a socket, as in the sandbox, reads `.bashrc`.
    let mut policy = json!({"set": {"TMPDIR": task.launch.scratch.temp().to_str(), "SHLVL": "1"}});
    // Codex has two forms, and ours would displace the user's if it were the other one. A table
    // is merged with theirs, and a list replaces it.
    let own = &user["shell_environment_policy"];
    if own["filters"].is_object() {
        policy["filters"] = each(hidden, json!("exclude"));
    } else {
        hidden.extend(items(&own["exclude"]).map(text));
        policy["exclude"] = json!(hidden);
    }
    policy
}

fn each(keys: impl IntoIterator<Item = impl Into<String>>, value: Value) -> Value {
    keys.into_iter().map(|key| (key, value.clone())).collect()
}
