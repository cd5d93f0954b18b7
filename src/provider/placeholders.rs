//! A sandbox protects a settings file that does not exist by mounting over an empty placeholder.
//! When it is killed the placeholder stays, and would be committed as the agent's work.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::Assignment;
use crate::git::PLACEHOLDERS;

pub async fn sweep(assignment: &Assignment) {
    let Assignment { exclusive, folder, .. } = assignment.clone();
    let worktrees: Vec<PathBuf> = assignment.repos.iter().map(|it| it.path.clone()).collect();
    let sweep = move || {
        // While another run has the folder, the placeholders are part of a live sandbox.
        let Ok(lock) = File::open(exclusive) else { return };
        if lock.try_lock().is_err() {
            return;
        }
        for worktree in &worktrees {
            if let Err(cause) = sweep_worktree(worktree) {
                tracing::warn!(%cause, ?worktree, "could not look for sandbox placeholders");
            }
        }
        if !worktrees.contains(&folder) {
            PLACEHOLDERS.split(' ').for_each(|name| remove_if_empty(&folder, name));
        }
        // Closing is not enough: a child that another thread is forking shares the lock.
        let _ = lock.unlock();
    };
    let _ = tokio::task::spawn_blocking(sweep).await;
}

fn sweep_worktree(worktree: &Path) -> Result<(), git2::Error> {
    let repo = git2::Repository::open(worktree)?;
    let (index, head) = (repo.index()?, repo.head()?.peel_to_tree()?);
    for name in PLACEHOLDERS.split(' ') {
        if index.get_path(name.as_ref(), 0).is_none() && head.get_path(name.as_ref()).is_err() {
            remove_if_empty(worktree, name);
        }
    }
    Ok(())
}

fn remove_if_empty(root: &Path, name: &str) {
    if name.split_once('/').is_some_and(|(folder, _)| root.join(folder).is_symlink()) {
        return;
    }
    let path = root.join(name);
    // Removing a folder fails unless it is empty.
    let _ = match path.symlink_metadata() {
        Ok(found) if found.is_file() && found.len() == 0 => fs::remove_file(path),
        _ => fs::remove_dir(path),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_empty_untracked_placeholders_go() {
        let (root, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let root = root.path();
        for (name, content) in [(".zshrc", ""), (".bashrc", ""), (".profile", "x"), ("empty", "")] {
            fs::write(root.join(name), content).unwrap();
        }
        fs::write(elsewhere.path().join("settings.json"), "").unwrap();
        std::os::unix::fs::symlink(&elsewhere, root.join(".claude")).unwrap();
        let repo = git2::Repository::init(root).unwrap();
        let mut index = repo.index().unwrap();
        index.add_path(".zshrc".as_ref()).unwrap();
        let tree = repo.find_tree(index.write_tree().unwrap()).unwrap();
        let author = git2::Signature::now("Test", "test@example.com").unwrap();
        repo.commit(Some("HEAD"), &author, &author, "Start", &tree, &[]).unwrap();

        sweep_worktree(root).unwrap();

        assert!(!root.join(".bashrc").exists());
        for kept in [".zshrc", ".profile", "empty", ".claude/settings.json", ".git"] {
            assert!(root.join(kept).exists(), "{kept}");
        }
    }
}
