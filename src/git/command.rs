//! Runs the `git` binary: it never prompts, has a time limit, and speaks English.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::quoted;
use crate::limits::{EXCERPT_BYTES, MIB, excerpt};
use crate::model::Toolchain;
use crate::process::{Environment, Launcher, Spec};
use crate::{Code, Error, Machine, Result};

/// Enough for a status that lists a million files.
pub const OUTPUT_BYTES: usize = 128 * MIB;

const VARIABLES: [(&str, &str); 7] = [
    ("LC_ALL", "C"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // Empty, it also turns off `core.askPass` and `SSH_ASKPASS`.
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
    ("GIT_EDITOR", "true"),
    ("GIT_LFS_SKIP_SMUDGE", "0"),
];

/// Git in one folder.
#[derive(Clone)]
pub struct Git {
    launcher: Launcher,
    spec: Spec,
    limit: Duration,
}

/// A command that has ended, well or not.
pub struct Ran {
    /// `None` when the time limit ended it.
    pub exit: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub verb: String,
    limit: Duration,
}

impl Git {
    pub fn new(machine: &Machine, toolchain: &Toolchain, folder: &Path) -> Self {
        let environment = environment(machine, toolchain, &VARIABLES);
        let spec =
            Spec { words: vec!["git".into()], folder: folder.into(), environment, exclusive: None };
        Self { launcher: machine.launcher.clone(), spec, limit: machine.config.git_timeout }
    }

    /// Git in a folder that must itself be a repo's top: a repo around it is never used.
    pub fn at_top(machine: &Machine, toolchain: &Toolchain, folder: &Path) -> Self {
        Self::new(machine, toolchain, folder)
            .with("GIT_CEILING_DIRECTORIES", folder.parent().unwrap_or(folder))
    }

    /// Each command first waits for the last one in this folder, which a cancel or a crash may
    /// have left dying.
    pub fn exclusive(mut self) -> Self {
        self.spec.exclusive = Some(self.spec.folder.clone());
        self
    }

    /// For looking at a folder in which others may be at work.
    pub fn onlooker(mut self) -> Self {
        self.spec.exclusive = None;
        self.with("GIT_OPTIONAL_LOCKS", "0")
    }

    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.spec.environment = self.spec.environment.with(name, value);
        self
    }

    /// Adds an option that goes before the command's name.
    pub fn option(mut self, option: &str) -> Self {
        self.spec.words.push(option.into());
        self
    }

    pub fn config(self, setting: &str) -> Self {
        self.option("-c").option(setting)
    }

    /// Unlike [`Self::config`], this allows a `=` in the name. It can be used once.
    pub fn config_from_variable(self, name: &str, value: &str) -> Self {
        const VARIABLE: &str = "WORKSPACE_GIT_SETTING";
        self.with(VARIABLE, value).option(&format!("--config-env={name}={VARIABLE}"))
    }

    pub fn within(mut self, limit: Duration) -> Self {
        self.limit = self.limit.min(limit);
        self
    }

    pub async fn feed<S: AsRef<OsStr> + Sync>(&self, words: &[S], input: &[u8]) -> Result<Ran> {
        let mut spec = self.spec.clone();
        spec.words.extend(words.iter().map(|word| word.as_ref().to_owned()));
        let output = self.launcher.run(&spec, input, self.limit, OUTPUT_BYTES).await?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.exit == Some(127) && stderr.starts_with("Could not start git") {
            return Err(Error::new(Code::Git, "The program `git` is not on the PATH.")
                .next("Install git 2.36 or later."));
        }
        let verb = words.first().map(|it| it.as_ref().display().to_string()).unwrap_or_default();
        Ok(Ran { exit: output.exit, stdout: output.stdout, stderr, verb, limit: self.limit })
    }

    pub async fn attempt(&self, words: &[&str]) -> Result<Ran> {
        self.feed(words, b"").await
    }

    /// Runs a command that has to succeed.
    pub async fn run(&self, words: &[&str]) -> Result<Ran> {
        self.attempt(words).await?.checked()
    }

    /// Runs a command that reads NUL-separated paths from its input, unless there are none.
    pub async fn on_paths(&self, words: &[&str], paths: &[PathBuf]) -> Result<()> {
        if !paths.is_empty() {
            let names: Vec<_> = paths.iter().map(|it| it.as_os_str().as_bytes()).collect();
            let git = self.clone().option("--literal-pathspecs");
            git.feed(words, &names.join(&0)).await?.checked()?;
        }
        Ok(())
    }

    /// The ignored files here. A folder that is ignored as a whole is one entry.
    pub async fn ignored(&self) -> Result<Vec<String>> {
        let words =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let ran = self.run(&words).await?;
        Ok(ran.fields().map(|path| String::from_utf8_lossy(path).into_owned()).collect())
    }

    /// `own` is the user's checkout, where an identity can be set for that repo alone.
    pub async fn check_identity(&self, own: Option<&Path>) -> Result<()> {
        let git = self.clone().onlooker().config("user.useConfigOnly=true");
        let (author, committer) = tokio::try_join!(
            git.attempt(&["var", "GIT_AUTHOR_IDENT"]),
            git.attempt(&["var", "GIT_COMMITTER_IDENT"])
        )?;
        for ran in [author, committer] {
            if ran.lacks_identity() {
                return Err(no_identity(own));
            }
            ran.checked()?;
        }
        Ok(())
    }
}

/// The variables of git, and of the user's other clients.
pub fn environment(machine: &Machine, toolchain: &Toolchain, own: &[(&str, &str)]) -> Environment {
    let base = (*machine.environment).clone().with_toolchain(toolchain).without_model_keys();
    own.iter().fold(base, |it, (name, value)| it.with(name, value))
}

pub fn no_identity(own: Option<&Path>) -> Error {
    let mut next = "Run `git config --global user.name \"Your Name\"` and \
        `git config --global user.email you@example.com`."
        .to_owned();
    if let Some(checkout) = own {
        next +=
            &format!(" For this repo alone, run them in {} without --global.", quoted(checkout));
    }
    Error::new(Code::GitIdentity, "Git has no name and email to make commits with.").next(next)
}

impl Ran {
    pub fn succeeded(&self) -> bool {
        self.exit == Some(0)
    }

    pub fn checked(self) -> Result<Self> {
        if self.succeeded() { Ok(self) } else { Err(self.error()) }
    }

    /// The output without its last line end.
    pub fn text(&self) -> String {
        let bytes = self.stdout.strip_suffix(b"\n").unwrap_or(&self.stdout);
        String::from_utf8_lossy(bytes).into_owned()
    }

    /// The output of a command that was given `-z`.
    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.stdout.split(|byte| *byte == 0).filter(|field| !field.is_empty())
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.stderr.contains(phrase))
    }

    /// The lock files that were in the command's way.
    pub fn locks(&self) -> Vec<PathBuf> {
        let lock = |line: &str| {
            let path = line.split_once("Unable to create '")?.1.rsplit_once("': File exists")?.0;
            Some(Path::new(path).components().collect())
        };
        self.stderr.lines().filter_map(lock).collect()
    }

    pub fn lacks_identity(&self) -> bool {
        self.exit == Some(128) && self.mentions(&["Please tell me who you are", "empty ident name"])
    }

    /// What git and its hooks had to say.
    pub fn said(&self) -> String {
        let lines: Vec<_> = self.stderr.lines().filter(|it| !it.starts_with("hint:")).collect();
        excerpt(lines.join("\n").trim(), EXCERPT_BYTES)
    }

    pub fn error(&self) -> Error {
        let (verb, said) = (&self.verb, self.said());
        match self.exit {
            None => {
                let message = format!("`git {verb}` did not end within {:?}.\n{said}", self.limit);
                Error::new(Code::Timeout, message.trim_end())
                    .next("Look for a hook or a filter that waits, or raise `git_timeout` in config.toml.")
            }
            Some(exit) => {
                Error::new(Code::Git, format!("`git {verb}` failed (exit {exit}): {said}"))
                    .next("Mend what git names, then try again.")
            }
        }
    }

    /// The error of a command that could not talk to `url`, with its likely cause.
    pub fn remote_error(&self, url: &str) -> Error {
        let url = crate::secret::redact_url(url);
        let (cause, next) = if self.exit.is_none() {
            (
                format!("{url} did not answer within {:?}.", self.limit),
                "Check the network, and that SSH or the credential helper does not wait for input.",
            )
        } else if self.mentions(&["terminal prompts disabled", "Authentication failed"]) {
            (
                format!("{url} wants a user name and password, and git has none that it accepts."),
                "Store them in a git credential helper, or use the repo's SSH URL.",
            )
        } else if self.mentions(&["lazy fetching disabled", "from promisor remote"]) {
            (
                format!("{url} is a partial clone, and lacks part of its own history."),
                "Add the repo by the URL that it was cloned from, or clone it without --filter.",
            )
        } else if self.mentions(&["Host key verification failed", "Permission denied (public"]) {
            (
                format!("SSH could not sign in to {url} without asking."),
                "Connect once from a terminal, and load your key with `ssh-add`.",
            )
        } else {
            (
                format!("`git {}` failed on {url}.", self.verb),
                "Check that the repo is still there and that `git ls-remote` reaches it. If it \
                 has moved: workspace repo update NAME --url URL",
            )
        };
        let message = format!("{cause}\n{}", self.said());
        Error::new(Code::Remote, message.trim_end()).next(next)
    }
}

pub fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}
