//! Knows a worktree that nothing has touched, without starting git.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use git2::{Index, IndexEntry, Repository};

use super::worktree::Worktree;
use crate::disk::failed;
use crate::limits::KIB;

/// About 3,000 files. With more, git's threads make up for its start.
const LARGEST_INDEX: usize = 256 * KIB;

impl Worktree {
    /// Whether it holds the files of `HEAD` as git last saw them, and no other. That depends on
    /// no setting, filter or ignore rule. A no proves nothing: `git status` has to tell.
    pub(super) async fn is_pristine(&self) -> bool {
        let (top, file) = (self.path.clone(), self.private.join("index"));
        let look = move |repo: &Repository| {
            let found = file.metadata().map_err(failed("read", &file))?;
            if found.len() > LARGEST_INDEX as u64 {
                return Ok(false);
            }
            let (index, head) = (repo.index()?, repo.head()?.peel_to_tree()?);
            let written = (found.mtime(), found.mtime_nsec());
            Ok(count_untouched(&top, Path::new(""), &index, written) == Some(index.len())
                && repo.diff_tree_to_index(Some(&head), Some(&index), None)?.deltas().len() == 0)
        };
        self.own().with(look).await.unwrap_or(false)
    }
}

/// `None` at the first other file.
fn count_untouched(top: &Path, folder: &Path, index: &Index, written: (i64, i64)) -> Option<usize> {
    let mut count = 0;
    for entry in top.join(folder).read_dir().ok()? {
        let entry = entry.ok()?;
        let (path, found) = (folder.join(entry.file_name()), entry.metadata().ok()?);
        if found.is_dir() {
            count += count_untouched(top, &path, index, written)?;
        } else if path != Path::new(".git") {
            // A file as new as the index may have been written again in the same tick of the clock.
            let is_older = (found.ctime(), found.ctime_nsec()) < written;
            count += (is_older && is_untouched(&found, &index.get_path(&path, 0)?)).then_some(1)?;
        }
    }
    Some(count)
}

/// Git compares whole seconds. Nothing can write a file, or put another there, and keep its ctime.
pub(super) fn is_untouched(found: &Metadata, seen: &IndexEntry) -> bool {
    (found.ctime() as i32, found.ctime_nsec() as u32, found.ino() as u32, found.len() as u32)
        == (seen.ctime.seconds(), seen.ctime.nanoseconds(), seen.ino, seen.file_size)
}
