//! Clears the locks that a crash left in what a mirror's worktrees share.

use std::path::{Path, PathBuf};

use futures_util::future::try_join_all;

use super::disk::{blocking, entries};
use super::worktree::break_lock;
use crate::Result;

/// For a daemon's start, when none of its own git commands runs yet.
pub async fn clear_locks(mirrors: PathBuf) -> Result<()> {
    let locks = blocking(move || {
        let mut locks = Vec::new();
        for mirror in entries(&mirrors) {
            locks.extend(entries(&mirror).filter(|it| is_lock(it)));
            collect(&mirror.join("refs"), &mut locks);
        }
        Ok(locks)
    });
    try_join_all(locks.await?.into_iter().map(break_lock)).await.map(drop)
}

/// No ref may have a name that ends so.
fn is_lock(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "lock")
}

fn collect(folder: &Path, locks: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|it| it.is_dir()) {
            collect(&entry.path(), locks);
        } else if is_lock(&entry.path()) {
            locks.push(entry.path());
        }
    }
}
