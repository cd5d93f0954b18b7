//! Looking after a home: backups, removing what is no longer needed, and finding what is wrong.

pub mod backup;
pub mod doctor;
pub mod gc;
pub mod restore;

use std::path::PathBuf;

use crate::Result;
use crate::disk::{blocking, entries};

/// The folders in the home's `work` that hold a folder of worktrees for each owner.
const WORKTREE_GROUPS: [&str; 3] = ["requirements", "steps", "releases"];

async fn listed(folder: PathBuf) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = blocking(move || Ok(entries(&folder).collect())).await?;
    paths.sort();
    Ok(paths)
}
