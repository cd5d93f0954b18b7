//! The files of removed worktrees, kept so that the next checkout writes only what differs.
//!
//! A spare holds only the files that a checkout wrote and that nothing has touched since, with the
//! index as that checkout left it. `git reset --hard` then writes whatever else is wanted.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use git2::{Index, IndexEntry};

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

/// Takes the folder `removed`, if there is room and nobody is in it. Needs the git turn.
pub(super) fn keep(mirror: &Path, private: &Path, removed: &Path) {
    let (spares, index) = (mirror.join(FOLDER), private.join(FIRST_INDEX));
    // A shell or a server that is still in there would go on in someone else's worktree.
    if disk::entries(&spares).count() >= MOST || !removed.is_dir() || os::may_be_in_use(removed) {
        return;
    }
    let draft = private.join("spare");
    let gather = || {
        let written = Index::open(&index).map_err(std::io::Error::other)?;
        strip(removed, Path::new(""), &written.iter().map(|it| (path_of(&it.path), it)).collect())?;
        // Git reads again each file that is as new as the index, and these are known to be unchanged.
        fs::File::open(&index)?.set_modified(std::time::SystemTime::now())?;
        fs::create_dir_all(&spares)?;
        fs::create_dir_all(&draft)?;
        fs::rename(removed, draft.join("files"))?;
        fs::rename(&index, draft.join("index"))?;
        fs::rename(private.join(CONVERSION), draft.join("conversion"))?;
        disk::rename(&draft, &spares.join(uuid::Uuid::new_v4().to_string()))
    };
    // What is left of the draft goes with the worktree's private data.
    if let Err(cause) = gather() {
        tracing::debug!(%cause, "kept no spare");
    }
}

/// Git compares whole seconds. Nothing can write a file, or put another there, and keep its ctime.
fn is_untouched(found: &fs::Metadata, written: &IndexEntry) -> bool {
    let (seconds, nanoseconds) = (written.ctime.seconds(), written.ctime.nanoseconds());
    (found.ctime() as i32, found.ctime_nsec() as u32) == (seconds, nanoseconds)
        && found.ino() as u32 == written.ino
}

/// Removes all but the untouched files, and the folders that this leaves empty. No link is followed.
fn strip(
    top: &Path,
    folder: &Path,
    written: &HashMap<PathBuf, IndexEntry>,
) -> std::io::Result<bool> {
    let mut holds_any = false;
    for entry in top.join(folder).read_dir()? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        let is_folder = entry.file_type()?.is_dir();
        let stays = match written.get(&path) {
            _ if is_folder => strip(top, &path, written)?,
            Some(written) => is_untouched(&entry.metadata()?, written),
            None => false,
        };
        match stays {
            true => holds_any = true,
            false if is_folder => fs::remove_dir(entry.path())?,
            false => fs::remove_file(entry.path())?,
        }
    }
    Ok(holds_any)
}

/// In a worktree's private data: the index as its checkout left it.
const FIRST_INDEX: &str = "workspace/first-index";
/// Beside it: what decided how its blobs became files.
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
        if taken.is_some_and(|before| before != now) {
            // The same blob may now make another file, which only a full checkout writes.
            disk::remove_all(self.private.join("index")).await?;
            exact.run(&reset).await?;
        }
        let private = self.private.clone();
        blocking(move || {
            disk::write(&private.join(CONVERSION), &now)?;
            let first = private.join(FIRST_INDEX);
            fs::copy(private.join("index"), &first).map(drop).map_err(failed("write", &first))
        })
        .await
    }

    /// Gives the conversion that the spare was checked out with.
    fn take_spare(&self) -> Result<Option<Vec<u8>>> {
        let Some(spare) = disk::entries(&self.mirror.spares()).next() else {
            return Ok(None);
        };
        let own = self.private.join("spare");
        disk::rename(&spare, &own).map_err(failed("take", &spare))?;
        let first = disk::read(&own.join("conversion"))?.unwrap_or_default();
        let swap = || {
            fs::rename(self.path.join(".git"), own.join("files/.git"))?;
            fs::rename(own.join("files"), &self.path)?;
            fs::rename(own.join("index"), self.private.join("index"))
        };
        swap().map_err(failed("fill", &self.path))?;
        disk::remove(&own)?;
        Ok(Some(first))
    }
}
