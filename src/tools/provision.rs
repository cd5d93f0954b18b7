//! Makes a worktree ready for work: its copied files, then its `setup`.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use tokio::task::spawn_blocking;

use super::{Purpose, copy, file_name, folders, run, scan};
use crate::disk::failed;
use crate::limits::KIB;
use crate::model::{Repo, TestResult, Verdict};
use crate::{Code, Error, Machine, Result};

/// Holds what the last successful `setup` depended on.
const STAMP: &str = "setup.txt";

/// Cheap when there is nothing to do. `state_dir` is this worktree's own, and lies outside it.
pub async fn provision(
    machine: &Machine,
    repo: &Repo,
    worktree: &Path,
    state_dir: &Path,
) -> Result<()> {
    if repo.setup.is_none() && repo.copy.is_empty() {
        return Ok(());
    }
    let owned = (repo.clone(), worktree.to_owned(), state_dir.to_owned());
    let due = spawn_blocking(move || prepare(&owned.0, &owned.1, &owned.2)).await?;
    let due = due.map_err(|error| error.entity("repo", &repo.name))?;
    let (Some(setup), Some(stamp)) = (&repo.setup, due) else { return Ok(()) };

    let result = run(machine, repo, worktree, setup, Purpose::Setup).await?;
    if result.verdict != Verdict::Passed {
        return Err(failure(repo, &result));
    }
    tokio::fs::write(state_dir.join(STAMP), stamp).await.map_err(failed("write to", state_dir))
}

/// Copies the files. If `setup` is due, gives the stamp that its success earns.
fn prepare(repo: &Repo, worktree: &Path, state_dir: &Path) -> Result<Option<String>> {
    fs::create_dir_all(state_dir).map_err(failed("write to", state_dir))?;
    let tracked = folders::tracked(worktree).map_err(|cause| {
        let message = format!("Could not read {}: {}", worktree.display(), cause.message());
        Error::new(Code::Git, message).next("Run `git status` there to see what is damaged.")
    })?;
    copy::copy(repo, worktree, &tracked, state_dir)?;

    let Some(setup) = &repo.setup else { return Ok(None) };
    let stamp = stamp(setup, worktree, &tracked);
    if fs::read_to_string(state_dir.join(STAMP)).is_ok_and(|it| it == stamp) {
        return Ok(None);
    }
    // A setup that fails half way may have undone the last one.
    fs::write(state_dir.join(STAMP), "").map_err(failed("write to", state_dir))?;
    Ok(Some(stamp))
}

fn stamp(setup: &str, worktree: &Path, tracked: &HashSet<String>) -> String {
    let inputs = tracked.iter().filter(|path| scan::decides_dependencies(file_name(path)));
    let hashes: BTreeMap<_, _> =
        inputs.map(|path| (path, copy::hash_file(&worktree.join(path)).ok())).collect();
    // A worktree that was made again at the same path has a new `.git` file, and no packages.
    let link = worktree.join(".git").metadata().ok().filter(|it| it.is_file());
    let made = link.and_then(|it| it.modified().ok());
    serde_json::json!([setup, made, hashes]).to_string()
}

fn failure(repo: &Repo, result: &TestResult) -> Error {
    let (what, remedy) = match result.verdict {
        Verdict::TimedOut => {
            ("ran out of time".into(), "Raise `command_timeout` in the home's config.toml")
        }
        Verdict::CannotStart => ("could not start".into(), "Install the program that it needs"),
        _ => (format!("exited with {}", result.exit_code.unwrap_or(-1)), "Mend the cause"),
    };
    let output = result.output.trim_end();
    let end = &output[output.ceil_char_boundary(output.len().saturating_sub(4 * KIB))..];
    let (name, command) = (&repo.name, &result.command);
    let message = format!("The setup of repo `{name}` (`{command}`) {what}.\n{end}");
    Error::new(Code::Setup, message.trim_end()).entity("repo", name).next(format!(
        "{remedy}, or change the command with `workspace repo update {name} --setup CMD`. \
         Then try again."
    ))
}
