//! The files of removed worktrees, kept so that the next checkout writes only what differs.
//!
//! A spare holds nothing but the paths of its index. `git reset --hard` then replaces each one
//! that is not the wanted blob, or whose inode or times are not as the index recorded them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use git2::{Index, IndexEntryExtendedFlag, IndexEntryFlag};

use super::command::path_of;
use super::disk::{self, blocking, failed};
use super::mirror::Mirror;
use super::settings;
use super::worktree::Worktree;
use crate::Result;
use crate::process::os;

/// In a mirror.
const FOLDER: &str = "workspace/spares";
const MOST: usize = 3;

/// Takes the folder `removed` and the index beside it, unless they cannot be trusted.
/// Needs the git turn.
pub(super) fn keep(mirror: &Path, private: &Path, removed: &Path) {
    let (spares, index) = (mirror.join(FOLDER), private.join("index"));
    // A shell or a server that is still in there would go on in someone else's worktree.
    if disk::entries(&spares).count() >= MOST || !removed.is_dir() || os::may_be_in_use(removed) {
        return;
    }
    let Some(tracked) = Index::open(&index).ok().as_ref().and_then(plain_files) else {
        return;
    };
    if strip(removed, Path::new(""), &tracked).is_err() {
        return;
    }
    let draft = private.join("spare");
    let gather = || {
        fs::create_dir_all(&spares)?;
        fs::create_dir_all(&draft)?;
        fs::rename(removed, draft.join("files"))?;
        fs::rename(index, draft.join("index"))?;
        fs::rename(private.join(CONVERSION), draft.join("conversion"))?;
        disk::rename(&draft, &spares.join(uuid::Uuid::new_v4().to_string()))
    };
    // What is left of the draft goes with the worktree's private data.
    if let Err(cause) = gather() {
        tracing::debug!(%cause, "kept no spare");
    }
}

/// `None` if git would skip an entry when it compares, or if one is a submodule.
fn plain_files(index: &Index) -> Option<HashSet<PathBuf>> {
    let skipped = IndexEntryExtendedFlag::SKIP_WORKTREE | IndexEntryExtendedFlag::INTENT_TO_ADD;
    let plain = |it: git2::IndexEntry| {
        let is_plain = it.flags & IndexEntryFlag::VALID.bits() == 0
            && it.flags_extended & skipped.bits() == 0
            && it.mode != 0o160000;
        is_plain.then(|| path_of(&it.path))
    };
    (!index.has_conflicts()).then(|| index.iter().map(plain).collect())?
}

/// Removes all that is not tracked, and the folders that this leaves empty. No link is followed.
fn strip(top: &Path, folder: &Path, tracked: &HashSet<PathBuf>) -> std::io::Result<bool> {
    let mut holds_any = false;
    for entry in top.join(folder).read_dir()? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        let is_folder = entry.file_type()?.is_dir();
        match if is_folder { strip(top, &path, tracked)? } else { tracked.contains(&path) } {
            true => holds_any = true,
            false if is_folder => fs::remove_dir(entry.path())?,
            false => fs::remove_file(entry.path())?,
        }
    }
    Ok(holds_any)
}

/// In a worktree's private data: what decided how its blobs became files.
const CONVERSION: &str = "workspace/conversion";

fn conversion(mirror: &Path, index: &Path) -> Result<Vec<u8>> {
    let mut all = disk::read(&mirror.join(settings::FILE))?.unwrap_or_default();
    all.extend(disk::read(&mirror.join("info/attributes"))?.unwrap_or_default());
    let entries = Index::open(index).into_iter().flat_map(|it| it.iter().collect::<Vec<_>>());
    for entry in entries.filter(|it| it.path.ends_with(b".gitattributes")) {
        all.extend(entry.path.iter().chain(entry.id.as_bytes()));
    }
    Ok(all)
}

impl Mirror {
    pub fn spares(&self) -> PathBuf {
        self.path().join(FOLDER)
    }

    /// Needs the git turn.
    pub async fn remove_spares(&self) -> Result<()> {
        let (spares, doomed) = (self.spares(), self.cache("removed"));
        blocking(move || {
            // In one step, so that a crash leaves no half of one.
            disk::remove(&doomed)?;
            disk::rename(&spares, &doomed).map_err(failed("remove", &spares))?;
            disk::remove(&doomed)
        })
        .await
    }
}

impl Worktree {
    /// Checks out `HEAD` in a worktree that has no files yet. Needs the git turn.
    pub(super) async fn fill(&self) -> Result<()> {
        let exact =
            self.git.clone().config("core.trustctime=true").config("core.checkstat=default");
        let reset = ["reset", "--quiet", "--hard", "--no-recurse-submodules"];
        let (mirror, private) = (self.mirror.path().to_owned(), self.private.clone());
        let current = move || conversion(&mirror, &private.join("index"));
        let this = self.clone();
        let taken = blocking(move || this.take_spare()).await?;
        exact.run(&reset).await?;
        let now = blocking(current).await?;
        if taken.is_some_and(|before| before.iter().any(|it| *it != now)) {
            // The same blob may now make another file, which only a full checkout writes.
            disk::remove_all(self.private.join("index")).await?;
            exact.run(&reset).await?;
        }
        let note = self.private.join(CONVERSION);
        blocking(move || disk::write(&note, &now)).await
    }

    /// Gives the spare's conversion as it was at its checkout, and as it was left.
    fn take_spare(&self) -> Result<Option<[Vec<u8>; 2]>> {
        let Some(spare) = disk::entries(&self.mirror.spares()).next() else {
            return Ok(None);
        };
        let own = self.private.join("spare");
        disk::rename(&spare, &own).map_err(failed("take", &spare))?;
        let first = disk::read(&own.join("conversion"))?.unwrap_or_default();
        let last = conversion(self.mirror.path(), &own.join("index"))?;
        let swap = || {
            fs::rename(self.path.join(".git"), own.join("files/.git"))?;
            fs::rename(own.join("files"), &self.path)?;
            fs::rename(own.join("index"), self.private.join("index"))
        };
        swap().map_err(failed("fill", &self.path))?;
        disk::remove(&own)?;
        Ok(Some([first, last]))
    }
}
