//! A run's private folder.
//!
//! It lies in the machine's temp folder, because a home can be too deep for the CLIs' sockets. So
//! that a crash cannot lose track of it, a file in the home names it, and is locked while it is in use.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio::task::spawn_blocking;

use crate::disk::{entries, failed};
use crate::home::Home;
use crate::process::Environment;
use crate::{Machine, Result};

const TEMP: &str = "tmp";

pub struct Scratch {
    folder: TempDir,
    record: (File, PathBuf),
}

impl Scratch {
    pub async fn new(machine: &Machine, environment: &Environment) -> Result<Self> {
        let parent = environment.get("TMPDIR").map(PathBuf::from).filter(|it| it.is_absolute());
        // A run that goes through a launcher may share only the home's work folder with us.
        let shared = machine.launcher.prefix().map(|_| machine.home.shared_temp());
        let (parent, records) =
            (shared.or(parent).unwrap_or("/tmp".into()), records(&machine.home));
        let failed = failed("make a folder in", &parent);
        let create = move || {
            [&parent, &records].into_iter().try_for_each(fs::create_dir_all)?;
            let folder = tempfile::Builder::new()
                .prefix("workspace-")
                .permissions(Permissions::from_mode(0o700))
                .tempdir_in(parent.canonicalize()?)?;
            let mut record =
                tempfile::Builder::new().prefix("run-").tempfile_in(records)?.keep()?;
            record.0.lock()?;
            record.0.write_all(folder.path().as_os_str().as_encoded_bytes())?;
            fs::create_dir(folder.path().join(TEMP))?;
            io::Result::Ok(Self { folder, record })
        };
        spawn_blocking(create).await?.map_err(failed)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The temp folder of the agent's commands. The machine's own may hold other worktrees.
    pub fn temp(&self) -> PathBuf {
        self.path().join(TEMP)
    }

    pub async fn remove(self) {
        let Self { folder, record } = self;
        let remove = move || folder.close().and_then(|()| fs::remove_file(record.1));
        if let Ok(Err(cause)) = spawn_blocking(remove).await {
            tracing::warn!(%cause, "a run's temp folder is left for the next sweep");
        }
    }
}

/// Each folder that no run has any more, with the file that names it. Blocks.
pub fn abandoned_scratch(home: &Home) -> Vec<(PathBuf, PathBuf)> {
    let abandoned = |record: PathBuf| {
        // Read first: it is written only once it is locked.
        let folder = PathBuf::from(OsString::from_vec(fs::read(&record).ok()?));
        File::open(&record).ok()?.try_lock().ok()?;
        let is_ours = folder.file_name()?.to_str()?.starts_with("workspace-");
        is_ours.then_some((folder, record))
    };
    entries(&records(home)).filter_map(abandoned).collect()
}

fn records(home: &Home) -> PathBuf {
    home.runtime().join("scratch")
}
