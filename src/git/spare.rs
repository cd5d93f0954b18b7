//! Checked-out files that wait in a mirror, so that the next checkout writes only what differs.
//!
//! A spare holds only the files that a checkout wrote and that nothing has touched since, with the
//! index as that checkout left it. `git reset --hard` then writes whatever else is wanted.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use git2::Index;

use super::mirror::Mirror;
use super::pristine::is_untouched;
use super::tree::Needs;
use super::worktree::Worktree;
use crate::Result;
use crate::disk::{self, blocking, failed};
use crate::process::os;

/// In a mirror.
const FOLDER: &str = "workspace/spares";
/// In a mirror, a spare on its way in or out. In a worktree's private data, one without its files.
const DRAFT: &str = "workspace/spare";
const MOST: usize = 3;
/// Fewer files are written as fast as a spare is taken.
const WORTHWHILE: usize = 500;

/// Takes the folder `removed`, if there is room and nobody is in it. Needs the git turn.
pub(super) fn keep(mirror: &Path, private: &Path, removed: &Path) {
    let (spares, draft) = (mirror.join(FOLDER), private.join(DRAFT));
    // A shell or a server that is still in there would go on in someone else's worktree.
    if disk::entries(&spares).count() >= MOST || !removed.is_dir() || os::may_be_in_use(removed) {
        return;
    }
    let gather = || {
        let written = Index::open(&draft.join("index")).map_err(io::Error::other)?;
        strip(removed, Path::new(""), &written, &private.metadata()?.permissions())?;
        fs::rename(removed, draft.join("files"))?;
        offer(&draft, &spares)
    };
    // What is left of the draft goes with the worktree's private data.
    if let Err(cause) = gather() {
        tracing::debug!(%cause, "kept no spare");
    }
}

fn offer(draft: &Path, spares: &Path) -> io::Result<()> {
    // Git reads again each file from the index's own second, and these are known to be unchanged.
    let later = SystemTime::now() + Duration::from_secs(1);
    fs::File::open(draft.join("index"))?.set_modified(later)?;
    fs::create_dir_all(spares)?;
    disk::rename(draft, &spares.join(uuid::Uuid::new_v4().to_string()))
}

/// Removes all but the untouched files, and the folders that this leaves empty. No link is followed.
/// The other folders get the permissions of a `new` one, since git never looks at those.
fn strip(top: &Path, folder: &Path, written: &Index, new: &fs::Permissions) -> io::Result<bool> {
    fs::set_permissions(top.join(folder), new.clone())?;
    let mut holds_any = false;
    for entry in top.join(folder).read_dir()? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        let is_folder = entry.file_type()?.is_dir();
        let stays = match written.get_path(&path, 0) {
            _ if is_folder => strip(top, &path, written, new)?,
            Some(written) => is_untouched(&entry.metadata()?, &written),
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

impl Mirror {
    pub fn spares(&self) -> PathBuf {
        self.path().join(FOLDER)
    }

    /// Checks out the base branch for a first worktree to take. Needs the git turn.
    pub async fn stock_spare(&self) -> Result<()> {
        let commit = self.target(&self.repo().base).await?.commit;
        let needs = self.objects.needs(&commit).await?;
        // LFS content is downloaded only once somebody wants it.
        if needs.files < WORTHWHILE || needs.lfs {
            return Ok(());
        }
        let (mirror, draft) = (self.clone(), self.path().join(DRAFT));
        let files = draft.join("files");
        disk::remove_all(&draft).await?;
        // With the folder of spares there, `gc` also finds a draft that was cut short.
        disk::create_folder(&self.spares()).await?;
        disk::create_folder(&files).await?;
        let git = self.git_over(&files, &draft.join("index"));
        git.run(&["read-tree", "--reset", "-u", commit.as_str()]).await?;
        let conversion = self.conversion(&needs).await?;
        blocking(move || {
            fs::write(draft.join("conversion"), conversion)
                .and_then(|()| offer(&draft, &mirror.spares()))
                .map_err(failed("keep", &draft))
        })
        .await
    }

    /// Needs the git turn.
    pub async fn remove_spares(&self) -> Result<()> {
        disk::remove_at_once(self.spares(), self.path().join(DRAFT)).await
    }

    /// What decides how blobs become files.
    async fn conversion(&self, needs: &Needs) -> Result<Vec<u8>> {
        let (git, variables) = (self.git(), &self.machine().environment);
        let named = git.run(&["config", "--path", "--default=", "core.attributesfile"]);
        let (settings, named) = tokio::try_join!(git.run(&["config", "--list"]), named)?;
        let home = variables.get("HOME").map(|it| Path::new(it).join(".config"));
        let usual = variables.get("XDG_CONFIG_HOME").map(PathBuf::from).or(home);
        let files = [self.path().join("info/attributes"), named.text().into()];
        let mut all = [&needs.attributes[..], &settings.stdout].concat();
        for file in files.into_iter().chain(usual.map(|it| it.join("git/attributes"))) {
            all.extend(tokio::fs::read(file).await.unwrap_or_default());
        }
        Ok(all)
    }
}

impl Worktree {
    /// Checks out `HEAD` in a worktree that has no files yet. Needs the git turn.
    pub(super) async fn fill(&self, needs: Needs) -> Result<()> {
        let (this, conversion) = (self.clone(), self.mirror.conversion(&needs).await?);
        let conversion =
            blocking(move || this.take_spare(&conversion).map(|()| conversion)).await?;
        let exact =
            self.git.clone().config("core.trustctime=true").config("core.checkstat=default");
        exact.run(&["reset", "--quiet", "--hard", "--no-recurse-submodules"]).await?;
        let (index, draft) = (self.private.join("index"), self.private.join(DRAFT));
        blocking(move || {
            fs::create_dir_all(&draft)
                .and_then(|()| fs::write(draft.join("conversion"), conversion))
                .and_then(|()| fs::copy(index, draft.join("index")).map(drop))
                .map_err(failed("write", &draft))
        })
        .await
    }

    fn take_spare(&self, conversion: &[u8]) -> Result<()> {
        let Some(spare) = disk::entries(&self.mirror.spares()).next() else { return Ok(()) };
        let own = self.private.join("spare");
        disk::rename(&spare, &own).map_err(failed("take", &spare))?;
        // Otherwise the same blob may now make another file, which only a full checkout writes.
        if disk::read(&own.join("conversion"))?.as_deref() == Some(conversion) {
            fs::rename(self.path.join(".git"), own.join("files/.git"))
                .and_then(|()| fs::rename(own.join("files"), &self.path))
                .and_then(|()| fs::rename(own.join("index"), self.private.join("index")))
                .map_err(failed("fill", &self.path))?;
        }
        disk::remove(&own)
    }
}
