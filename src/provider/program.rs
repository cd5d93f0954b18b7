//! Finding an agent's program, giving it a folder of its own, and wording what is wrong with it.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio::task::spawn_blocking;

use super::driver;
use crate::limits::{KIB, excerpt};
use crate::model::{Agent, Provider};
use crate::process::{Environment, Output};
use crate::{Code, Error, Machine, Result};

/// The absolute path of the provider's own CLI on that environment's `PATH`.
pub fn locate(provider: Provider, environment: &Environment) -> Option<PathBuf> {
    find(driver(provider).cli()?.program, environment, Path::new("/"))
}

pub(super) fn find(program: &str, environment: &Environment, folder: &Path) -> Option<PathBuf> {
    // A relative entry would find a program that a coder left in the worktree.
    let entries = std::env::split_paths(environment.get("PATH").unwrap_or_default());
    let path = std::env::join_paths(entries.filter(|entry| entry.is_absolute())).ok();
    which::which_in(program, path.filter(|it| !it.is_empty()), folder).ok()
}

/// The agent's command line, with the program's full path.
pub(super) async fn words(
    machine: &Machine,
    agent: &Agent,
    environment: &Environment,
    folder: &Path,
) -> Result<Vec<OsString>> {
    let default = driver(agent.provider).cli().map(|cli| cli.program);
    let words = shell_words::split(agent.command.as_deref().or(default).unwrap_or_default())
        .map_err(|cause| not_installed(agent, &format!("its command is not valid: {cause}")))?;
    let Some((program, arguments)) = words.split_first() else {
        return Err(not_installed(agent, "it has no command"));
    };
    let (name, environment, folder) = (program.clone(), environment.clone(), folder.to_owned());
    let found = spawn_blocking(move || {
        let path = find(&name, &environment, &folder)?;
        Some((interpreter(&path).filter(|it| find(it, &environment, &folder).is_none()), path))
    });
    let Some((missing, path)) = found.await? else {
        // It may be installed only where the launcher runs it.
        if machine.launcher.prefix().is_some() {
            return Ok(words.iter().map(Into::into).collect());
        }
        let fault = if program.contains('/') { "an executable file" } else { "on its PATH" };
        return Err(not_installed(agent, &format!("`{program}` is not {fault}")));
    };
    if let Some(missing) = missing.filter(|_| machine.launcher.prefix().is_none()) {
        let fault = format!("`{program}` needs `{missing}`, which is not on its PATH");
        return Err(not_installed(agent, &fault));
    }
    Ok([path.into()].into_iter().chain(arguments.iter().map(Into::into)).collect())
}

/// The `node` of `#!/usr/bin/env node`.
fn interpreter(script: &Path) -> Option<String> {
    let mut start = Vec::new();
    fs::File::open(script).ok()?.take(256).read_to_end(&mut start).ok()?;
    let line = start.strip_prefix(b"#!/usr/bin/env ")?.split(|byte| *byte == b'\n').next()?;
    let name = str::from_utf8(line).ok()?.trim();
    (!name.contains([' ', '=', '\t'])).then(|| name.into())
}

/// The number in `codex-cli 0.177.4` or `2.1.358 (Claude Code)`.
pub(super) fn version(output: &Output) -> Option<String> {
    let text = String::from_utf8_lossy(&output.stdout);
    text.split_whitespace().find(|it| it.starts_with(|c: char| c.is_ascii_digit())).map(Into::into)
}

pub(super) fn not_installed(agent: &Agent, cause: &str) -> Error {
    let name = &agent.name;
    let update = format!("workspace agent update {name} --command /path/to/program");
    let next = match driver(agent.provider).cli() {
        Some(cli) => format!(
            "Install it with `npm install -g {}` and run `workspace daemon restart` in a terminal \
             where `{}` works, or run `{update}`.",
            cli.package, cli.program
        ),
        None => update,
    };
    failure(agent, Code::NoAgent, &format!("cannot start: {cause}")).next(next)
}

pub(super) fn signed_out(agent: &Agent, cause: &str) -> Error {
    let how = driver(agent.provider).cli().map_or("", |cli| cli.sign_in);
    failure(agent, Code::SignIn, &format!("is not signed in: {cause}")).next(format!(
        "Run `{how}`. If you use a key in a variable, set it and run `workspace daemon restart`."
    ))
}

/// `what` reads as "Agent `name` {what}".
pub(super) fn failure(agent: &Agent, code: Code, what: &str) -> Error {
    Error::new(code, format!("Agent `{}` {}", agent.name, excerpt(what.trim_end(), 4 * KIB)))
        .entity("agent", &agent.name)
        .next(format!("workspace agent health {}", agent.name))
}

/// The part of a [`Scratch`] that the agent's commands may write.
pub(super) const TEMP: &str = "tmp";

/// Lies in the machine's temp folder, because a home can be too deep for the CLIs' sockets.
/// A run that goes through a launcher may share only the home's work folder with us.
pub(super) struct Scratch(TempDir);

impl Scratch {
    pub async fn new(machine: &Machine, environment: &Environment) -> Result<Self> {
        let parent = environment.get("TMPDIR").map(PathBuf::from).filter(|it| it.is_absolute());
        let shared = machine.launcher.prefix().map(|_| machine.home.shared_temp());
        let parent = shared.or(parent).unwrap_or_else(|| "/tmp".into());
        spawn_blocking(move || {
            let create = || {
                fs::create_dir_all(&parent)?;
                let folder = tempfile::Builder::new()
                    .prefix("workspace-")
                    .permissions(Permissions::from_mode(0o700))
                    .tempdir_in(parent.canonicalize()?)?;
                fs::create_dir(folder.path().join(TEMP))?;
                std::io::Result::Ok(Self(folder))
            };
            create().map_err(|it| Error::io(format!("make a folder in {}", parent.display()), it))
        })
        .await?
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub async fn remove(self) {
        if let Ok(Err(cause)) = spawn_blocking(|| self.0.close()).await {
            tracing::warn!(%cause, "could not remove a run's temp folder");
        }
    }
}
