//! The one daemon of a home: where it is found, how it is started and stopped, and what it runs.

mod control;
#[cfg(feature = "test-fakes")]
mod faults;
mod log;
mod serve;
mod socket;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use control::Control;
pub use serve::{lock, machine, serve, serve_detached};
pub use socket::Socket;
use workspace_core::home::Home;
use workspace_core::{Error, Result};

/// The first argument that makes the binary a detached daemon. The second is the home.
pub const MODE: &str = "__daemon";
/// After the home: jobs only queue.
pub const NO_DISPATCH: &str = "--no-dispatch";

/// Tells builds apart. Two of one version differ in size, and copies of one build do not.
pub fn build() -> &'static str {
    static BUILD: LazyLock<String> = LazyLock::new(|| {
        let size = binary().ok().and_then(|path| path.metadata().ok()).map_or(0, |it| it.len());
        format!("{}+{size:x}", env!("CARGO_PKG_VERSION"))
    });
    &BUILD
}

/// The build of the daemon that ran last. A file, so that checking it costs no request.
pub fn last_build(home: &Home) -> Option<String> {
    std::fs::read_to_string(build_file(home)).ok()
}

fn build_file(home: &Home) -> PathBuf {
    home.runtime().join("build")
}

/// Asked once, since Linux reports another path after an upgrade has replaced the file.
pub(crate) fn binary() -> Result<&'static Path> {
    static BINARY: LazyLock<std::io::Result<PathBuf>> = LazyLock::new(std::env::current_exe);
    BINARY.as_deref().map_err(|cause| Error::io("find the path of this program", cause))
}

/// Takes the lock that a daemon holds for as long as it lives. `None` if one does.
fn try_lock(home: &Home) -> Result<Option<File>> {
    let path = home.runtime().join("daemon.lock");
    let file = lock_file(&path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => {
            Err(Error::io(format!("lock {}", path.display()), cause))
        }
    }
}

fn lock_file(path: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(path);
    file.map_err(|cause| Error::io(format!("open {}", path.display()), cause))
}
