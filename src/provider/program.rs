//! Finding an agent's program, and wording what is wrong with it.

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use tokio::task::spawn_blocking;

use super::cli;
use crate::limits::{KIB, excerpt};
use crate::model::{Agent, Provider};
use crate::process::{Environment, Output};
use crate::{Code, Error, Machine, Result};

/// The absolute path of the provider's own CLI on that environment's `PATH`.
pub fn locate(provider: Provider, environment: &Environment) -> Option<PathBuf> {
    find(cli(provider)?.program, environment, Path::new("/"))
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
    let default = cli(agent.provider).map(|cli| cli.program);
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
    let next = match cli(agent.provider) {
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
    let how = cli(agent.provider).map_or("", |cli| cli.sign_in);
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

pub(super) fn unbillable(agent: &Agent, cause: &str) -> Error {
    let how = cli(agent.provider).map_or("", |cli| cli.sign_in);
    failure(agent, Code::SignIn, &format!("cannot be billed: {cause}"))
        .next(format!("Add credit or raise the account's limit, or run `{how}` for another one."))
}

pub(super) fn no_model(agent: &Agent, cause: &str) -> Error {
    failure(agent, Code::NoAgent, &format!("cannot use its model: {cause}"))
        .next(format!("workspace agent update {} --model MODEL", agent.name))
}
