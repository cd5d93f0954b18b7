//! A temporary folder that is the whole machine, as far as the binary can tell.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::agent::Agent;
use super::faults::Faults;
use super::{Output, Repo, Value, is_alive, poll, quote};

/// All that is on the PATH, so that no test can find a real agent.
const TOOLS: &str = "git sh basename cat chmod cp dirname env grep ls mkdir mv rm sed sleep touch \
    tr uname wc";

const GIT_CONFIG: &str = "[user]\nname = Tester\nemail = tester@example.com\n\
    [init]\ndefaultBranch = main\n";

pub struct World {
    pub agent: Agent,
    pub faults: Faults,
    /// The whole environment of every command.
    pub variables: BTreeMap<&'static str, OsString>,
    root: PathBuf,
    bin: TempDir,
    _root: TempDir,
}

impl World {
    /// No agent, no repo, and no daemon yet.
    pub fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("e2e").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        // Hard links, so that a rebuild cannot swap the programs under a running test.
        let bin = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        for program in [env!("CARGO_BIN_EXE_workspace"), env!("CARGO_BIN_EXE_scripted-agent")] {
            let name = Path::new(program).file_name().unwrap();
            // A long run is given copies, so that it tests one build from start to end.
            let copy = std::env::var_os("TEST_PROGRAMS").map(|it| Path::new(&it).join(name));
            fs::hard_link(copy.unwrap_or(program.into()), bin.path().join(name)).unwrap();
        }
        let variables = [
            ("PATH", bin.path().into()),
            ("HOME", root.join("user").into()),
            ("TMPDIR", root.join("tmp").into()),
            ("WORKSPACE_CLI_HOME", root.join("home").into()),
            ("WORKSPACE_FAULTS", root.join("faults").into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_CEILING_DIRECTORIES", root.clone().into()),
            ("LC_ALL", "C".into()),
            ("TZ", "UTC".into()),
            ("COLUMNS", "100".into()),
            ("TERM", "xterm".into()),
            ("PAGER", "cat".into()),
        ];
        let world = Self {
            agent: Agent::listen(root.join("agent.sock")),
            faults: Faults::new(root.join("faults")),
            variables: variables.into(),
            root,
            bin,
            _root: folder,
        };
        TOOLS.split_whitespace().for_each(|tool| world.allow(tool));
        fs::create_dir(world.path("tmp")).unwrap();
        world.write("user/.gitconfig", GIT_CONFIG);
        world
    }

    /// With the scripted agent in every role.
    pub fn new() -> Self {
        let world = Self::empty();
        world.add_agent("scripted");
        world
    }

    /// With the scripted agent, and a checkout that is registered as `app`.
    pub fn with_app() -> (Self, Repo) {
        Self::configured("")
    }

    /// As [`Self::with_app`], with this `config.toml`.
    pub fn configured(config: &str) -> (Self, Repo) {
        let world = Self::empty();
        world.write("home/config.toml", config);
        world.add_agent("scripted");
        let app = world.checkout("app");
        world.add_repo("app", &app);
        (world, app)
    }

    /// Registers the scripted agent under a name.
    pub fn add_agent(&self, name: &str) {
        let relay = self.bin.path().join("scripted-agent");
        let command = format!("{} {}", quote(relay), quote(self.path("agent.sock")));
        self.ok(format!("agent add {name} --provider command --command {}", quote(command)));
    }

    /// Registers a repo, with `sh test.sh` as its tests and no `check`.
    pub fn add_repo(&self, name: &str, repo: &Repo) {
        self.ok(format!("repo add {name} {} --test 'sh test.sh'", quote(&repo.path)));
    }

    /// Puts one more of this machine's tools on the PATH.
    pub fn allow(&self, tool: &str) {
        assert!(!["codex", "claude"].contains(&tool), "tests never use the machine's own agents");
        let found = which::which(tool).unwrap_or_else(|_| panic!("the tests need `{tool}`"));
        symlink(found, self.bin.path().join(tool)).unwrap();
    }

    /// Puts a shell script on the PATH.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        // Written by `cp`: a file that this process had open while another test forked could not
        // be executed.
        let (draft, path) = (self.write(name, &format!("#!/bin/sh\n{body}\n")), self.program(name));
        Output::of(self.tool("cp").arg(&draft).arg(&path)).exits(0);
        fs::remove_file(draft).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Where a program on the PATH is.
    pub fn program(&self, name: &str) -> PathBuf {
        self.bin.path().join(name)
    }

    /// `home` is the product's home, `user` is `$HOME`, and `tmp` is `$TMPDIR`.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    pub fn write(&self, relative: &str, content: &str) -> PathBuf {
        let path = self.path(relative);
        write(&path, content);
        path
    }

    /// The names in a folder, sorted. A folder that is missing has none.
    pub fn entries(&self, relative: impl AsRef<Path>) -> Vec<String> {
        let entries = fs::read_dir(self.path(relative)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A program on the PATH, ready to run in this world.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.program(name));
        command.env_clear().envs(&self.variables).current_dir(&self.root).stdin(Stdio::null());
        command
    }

    /// `workspace LINE`, ready to run. The line is split as a shell would, and nothing is expanded.
    pub fn command(&self, line: impl AsRef<str>) -> Command {
        let mut command = self.tool("workspace");
        command.args(shell_words::split(line.as_ref()).unwrap());
        command
    }

    #[track_caller]
    pub fn run(&self, line: impl AsRef<str>) -> Output {
        Output::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn run_in(&self, folder: impl AsRef<Path>, line: impl AsRef<str>) -> Output {
        Output::of(self.command(line).current_dir(folder))
    }

    #[track_caller]
    pub fn ok(&self, line: impl AsRef<str>) -> Output {
        self.run(line).exits(0)
    }

    /// Runs a command that must succeed, with `--json`.
    #[track_caller]
    pub fn json(&self, line: impl AsRef<str>) -> Value {
        self.ok(format!("--json {}", line.as_ref())).json()
    }

    /// The items of a list's first page.
    #[track_caller]
    pub fn items(&self, line: impl AsRef<str>) -> Vec<Value> {
        let page = self.json(format!("{} --limit 200", line.as_ref()));
        page["items"].as_array().unwrap().clone()
    }

    /// Runs a command that must be refused with this code, and gives its error.
    #[track_caller]
    pub fn refused(&self, line: impl AsRef<str>, code: &str) -> Value {
        let output = self.run(format!("--json {}", line.as_ref())).exits(1);
        let error = output.json()["error"].take();
        assert_eq!(error["code"], code, "{output}");
        error
    }

    /// `None` when no daemon is running.
    pub fn daemon_pid(&self) -> Option<i32> {
        self.daemon_of(&self.path("home"))
    }

    pub fn daemon_of(&self, home: &Path) -> Option<i32> {
        let status = self.run(format!("--json --home {} daemon status", quote(home)));
        let status: Value = serde_json::from_str(&status.stdout).ok()?;
        status["pid"].as_i64().filter(|_| status["running"] == true).map(|pid| pid as i32)
    }

    /// `kill -9`, as a crash or a power cut would. The next command starts a new daemon.
    pub fn kill_daemon(&self) {
        kill(self.daemon_pid().expect("a running daemon"));
    }

    pub fn daemon_log(&self) -> String {
        fs::read_to_string(self.path("home/logs/daemon.log")).unwrap_or_default()
    }

    fn stop_daemons(&self, folder: &Path) {
        if folder.join("workspace.db").exists() {
            self.run(format!("--home {} daemon stop", quote(folder)));
            return self.daemon_of(folder).into_iter().for_each(kill);
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let is_git = Path::new(&entry.file_name()).extension() == Some(OsStr::new("git"));
            if entry.file_type().is_ok_and(|it| it.is_dir()) && !is_git {
                self.stop_daemons(&entry.path());
            }
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.stop_daemons(&self.root);
        if std::thread::panicking() {
            eprintln!(
                "-- agent runs\n{:?}\n-- daemon log\n{}",
                self.agent.kinds(),
                self.daemon_log()
            );
        } else {
            self.agent.check();
        }
    }
}

fn kill(pid: i32) {
    let _ = kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL);
    poll(|| (!is_alive(pid)).then_some(())).expect("the daemon to die");
}

pub(super) fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
