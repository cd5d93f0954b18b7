//! The daemon's log. When it has grown large it is set aside, in place of the one before.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use workspace_core::home::Home;
use workspace_core::limits::MIB;
use workspace_core::{Error, Result};

const LARGEST: u64 = 8 * MIB as u64;

pub struct Log {
    path: PathBuf,
    pub file: File,
    /// Standard error, where a panic is reported, is this file too.
    is_stderr: bool,
}

impl Log {
    pub fn open(home: &Home) -> Result<Self> {
        let path = home.daemon_log();
        let file = append(&path).map_err(|it| Error::io(format!("open {}", path.display()), it))?;
        Ok(Self { path, file, is_stderr: false })
    }

    pub fn with_stderr(self) -> Self {
        Self { is_stderr: true, ..self }
    }

    fn rotate(&mut self) -> io::Result<()> {
        // A person may have removed it.
        let _ = fs::rename(&self.path, self.path.with_added_extension("old"));
        self.file = append(&self.path)?;
        if self.is_stderr {
            rustix::stdio::dup2_stderr(&self.file)?;
            rustix::stdio::dup2_stdout(&self.file)?;
        }
        Ok(())
    }
}

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.file.metadata()?.len() > LARGEST {
            self.rotate()?;
        }
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn append(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).mode(0o600).open(path)
}
