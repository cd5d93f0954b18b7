//! The variables of all that works in a worktree: the repo's commands, and agents with theirs.

use std::env::{join_paths, split_paths};
use std::path::{Path, PathBuf};

use super::ports;
use crate::model::Repo;
use crate::process::Environment;
use crate::{Machine, Result};

/// These would make worktrees share build output, so that one could test another's code.
const SHARED_OUTPUT: [&str; 3] =
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "UV_PROJECT_ENVIRONMENT"];

/// Blocks briefly: it looks at the worktree and tries ports.
pub fn environment(machine: &Machine, repo: &Repo, worktree: &Path) -> Result<Environment> {
    let environment = Environment::clone(&machine.environment)
        .with_toolchain(&repo.toolchain)
        .without(|name| SHARED_OUTPUT.contains(&name))
        // A Cargo config can share it too. Cargo fills in the braces.
        .with("CARGO_BUILD_BUILD_DIR", "{workspace-root}/target")
        .with("WORKSPACE_PORT", ports::reserve(worktree)?.to_string())
        // Python takes an edit that keeps a file's size and second for no edit.
        .with("PYTHONDONTWRITEBYTECODE", "1");
    Ok(match join_paths(python_path(&environment, repo, worktree)) {
        Ok(paths) if !paths.is_empty() => environment.with("PYTHONPATH", paths),
        _ => environment,
    })
}

/// The caller's Python usually imports the project from their checkout, through an editable
/// install or `PYTHONPATH`. The tests would then pass or fail whatever the worktree holds.
fn python_path(environment: &Environment, repo: &Repo, worktree: &Path) -> Vec<PathBuf> {
    let has = |path: &&str| worktree.join(path).exists();
    let packaged = ["pyproject.toml", "setup.py", "setup.cfg"].iter().any(has);
    let own = (packaged && !has(&".venv")).then(|| {
        if has(&"src") && !has(&"src/__init__.py") {
            vec![worktree.join("src"), worktree.to_owned()]
        } else {
            vec![worktree.to_owned()]
        }
    });
    let inherited = environment.get("PYTHONPATH").into_iter().flat_map(split_paths);
    let moved = inherited.map(|path| match path.strip_prefix(&repo.url) {
        Ok(inside) if worktree.join(inside).exists() => worktree.join(inside),
        _ => path,
    });
    own.into_iter().flatten().chain(moved).collect()
}
