//! Waits for git's locks, and clears those that a crash left.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::try_join_all;

use crate::Result;
use crate::disk::{self, blocking, entries, remove_all};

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

/// Gives an editor's short-lived git command the time to release its lock.
pub(super) async fn released(lock: &Path) -> bool {
    for _ in 0..40 {
        if !disk::exists(lock).await {
            return true;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    false
}

/// Removes a lock in our own git data, unless its holder is alive and releases it.
pub(super) async fn break_lock(lock: PathBuf) -> Result<()> {
    if released(&lock).await { Ok(()) } else { remove_all(lock).await }
}

/// No ref may have a name that ends so.
pub(super) fn is_lock(path: &Path) -> bool {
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
