//! A user's account on a machine: a fresh home, a `PATH` with one agent CLI, and a dummy key
//! for the scripted model.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;
use workspace_core::model::Provider;

use crate::isolation::{is_isolated, tool};
use crate::model::Model;

pub const KEY: &str = "dummy-key-for-the-scripted-model";

/// All that is on the `PATH` besides the agent, so no other agent can be found.
const TOOLS: &str = "base64 bash bwrap cat chmod cp curl dirname env git grep head ls mkdir mktemp node \
    printenv rm sed setsid sh sleep socat tail touch tr wc yes";

pub struct User {
    /// In `/tmp`, which sandboxes tend to leave writable.
    root: TempDir,
    pub model: Model,
    /// The whole environment of the user's shell.
    pub variables: BTreeMap<OsString, OsString>,
}

impl User {
    pub async fn with(provider: Provider) -> Self {
        assert!(is_isolated(), "agents run only inside `isolated`");
        let root = tempfile::Builder::new().prefix("agents-").tempdir_in("/tmp").unwrap();
        let mut user = Self { root, model: Model::start().await, variables: BTreeMap::new() };
        for (variable, folder) in [("HOME", "home"), ("PATH", "bin"), ("TMPDIR", "tmp")] {
            fs::create_dir(user.path(folder)).unwrap();
            user.set(variable, user.path(folder));
        }
        for name in TOOLS.split_whitespace() {
            symlink(tool(name), user.path("bin").join(name)).unwrap();
        }
        user.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        user.install(provider);
        user
    }

    /// Puts the pinned CLI on the `PATH`, signed in to the scripted model.
    pub fn install(&mut self, provider: Provider) {
        let url = self.model.url.clone();
        match provider {
            Provider::Command => return,
            Provider::Codex => {
                let config = format!(
                    "model_provider = 'scripted'\n\
                     [model_providers.scripted]\n\
                     name = 'scripted'\nbase_url = '{url}/v1'\nenv_key = 'SCRIPTED_ACCESS'\n"
                );
                self.write("home/.codex/config.toml", config);
                self.set("SCRIPTED_ACCESS", KEY);
            }
            Provider::Acp => {
                let provider = json!({"anthropic": {"options": {"baseURL": format!("{url}/v1")}}});
                let config = json!({"model": "anthropic/claude-sonnet-4-5", "autoupdate": false, "provider": provider});
                self.write("home/.config/opencode/opencode.json", config.to_string());
                self.set("ANTHROPIC_API_KEY", KEY);
                self.set("OPENCODE_DISABLE_MODELS_FETCH", "1");
            }
            Provider::Claude => {
                self.set("ANTHROPIC_BASE_URL", url);
                self.set("ANTHROPIC_API_KEY", KEY);
                self.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
            }
        }
        let programs = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/agents/node_modules/.bin");
        let name = if provider == Provider::Acp { "opencode".into() } else { provider.to_string() };
        let program = Path::new(programs).join(&name).canonicalize();
        let program = program.expect("The agent CLIs are missing. Run `tests/agents/install`.");
        symlink(program, self.path(format!("bin/{name}"))).unwrap();
    }

    pub fn set(&mut self, variable: &str, value: impl Into<OsString>) {
        self.variables.insert(variable.into(), value.into());
    }

    pub fn unset(&mut self, variable: &str) {
        self.variables.remove(&OsString::from(variable));
    }

    /// A relative path starts above `home`, `bin` and `tmp`.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.path().join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Runs a script that must succeed, and gives what it printed.
    pub fn sh(&self, folder: impl AsRef<Path>, script: &str) -> String {
        let mut command = Command::new("/bin/sh");
        command.args(["-ec", script]).current_dir(self.path(folder));
        let output = command.env_clear().envs(&self.variables).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn processes(&self) -> Vec<String> {
        processes_in(self.root.path())
    }
}

/// The command lines of the running processes that work in a folder.
pub fn processes_in(folder: &Path) -> Vec<String> {
    let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    all.filter(|it| it.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(folder)))
        .filter_map(|it| fs::read_to_string(it.join("cmdline")).ok())
        .collect()
}
