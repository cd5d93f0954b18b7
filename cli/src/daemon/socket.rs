//! A path to the daemon's socket that fits a socket address, however deep the home is.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use workspace_core::home::Home;
use workspace_core::{Error, Result};

const NAME: &str = "daemon.sock";
/// What `sun_path` holds on macOS, which allows less than Linux.
const LONGEST: usize = 103;

/// The path is good for as long as this value lives.
pub struct Socket {
    path: PathBuf,
    _folder: Option<File>,
    _link: Option<TempDir>,
}

impl Socket {
    /// The home's folders must exist.
    pub fn of(home: &Home) -> Result<Self> {
        let path = Self::file(home);
        if path.as_os_str().len() <= LONGEST {
            return Ok(Self { path, _folder: None, _link: None });
        }
        Self::shortened(&home.runtime())
            .map_err(|cause| Error::io(format!("reach {}", path.display()), cause))
    }

    /// Where the socket really is. A daemon that stops removes it, and one that crashes does not.
    pub fn file(home: &Home) -> PathBuf {
        home.runtime().join(NAME)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn shortened(runtime: &Path) -> io::Result<Self> {
        if cfg!(target_os = "linux") {
            let folder = File::open(runtime)?;
            let path = format!("/proc/self/fd/{}/{NAME}", folder.as_raw_fd()).into();
            return Ok(Self { path, _folder: Some(folder), _link: None });
        }
        let link = TempDir::with_prefix_in("workspace-", "/tmp")?;
        std::os::unix::fs::symlink(runtime, link.path().join("run"))?;
        Ok(Self { path: link.path().join("run").join(NAME), _folder: None, _link: Some(link) })
    }
}
