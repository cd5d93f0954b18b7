//! The demo's folder: a sample repo, a home, and git settings that owe nothing to the user's.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;
use workspace_core::{Code, Error, Result};

use crate::app::{absolute, find_home};

pub const BILL: &str = include_str!("sample/bill.sh");
pub const TESTS: &str = include_str!("sample/test.sh");
pub const TEST_COMMAND: &str = "sh test.sh";

const FILES: [(&str, &str); 4] = [
    ("bill/README.md", include_str!("sample/README.md")),
    ("bill/bill.sh", BILL),
    ("bill/test.sh", TESTS),
    (GIT_CONFIG, include_str!("sample/gitconfig")),
];
const GIT_CONFIG: &str = "demo.gitconfig";

pub struct Sample {
    pub folder: PathBuf,
}

impl Sample {
    /// A new one in the temporary folder. Nothing is left if that fails.
    pub async fn create() -> Result<Self> {
        let failed = |cause| Error::io("make the demo's folder", cause);
        let mut folder = tempfile::TempDir::with_prefix("workspace-demo-").map_err(failed)?;
        std::fs::create_dir(folder.path().join("bill")).map_err(failed)?;
        for (name, content) in FILES {
            std::fs::write(folder.path().join(name), content).map_err(failed)?;
        }
        let sample = Self::open(folder.path())?;
        sample.git(&["init", "--initial-branch", "main"]).await?;
        sample.git(&["add", "--all"]).await?;
        sample.git(&["commit", "--message", "Add up a bill"]).await?;
        folder.disable_cleanup(true);
        Ok(sample)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        if !folder.join(GIT_CONFIG).is_file() {
            let message = format!("There is no demo in {}.", folder.display());
            return Err(Error::new(Code::NotFound, message).next("workspace demo"));
        }
        Ok(Self { folder: absolute(find_home(Some(folder.into()))?.root())?.into() })
    }

    pub fn home(&self) -> PathBuf {
        self.folder.join("home")
    }

    pub fn repo(&self) -> PathBuf {
        self.folder.join("bill")
    }

    /// A program that runs in the repo, and sees none of the user's git or workspace settings.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars_os() {
            if ["GIT_", "WORKSPACE_"].iter().any(|it| name.to_string_lossy().starts_with(it)) {
                command.env_remove(name);
            }
        }
        command.env("GIT_CONFIG_GLOBAL", self.folder.join(GIT_CONFIG));
        command.env("GIT_CONFIG_NOSYSTEM", "1").current_dir(self.repo());
        command
    }

    /// Gives what git printed.
    pub async fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut git = self.command("git");
        let ran = git.args(arguments).stdin(Stdio::null()).output().await.map_err(|cause| {
            Error::io("run git", cause).next("Install git, and run the demo again.")
        })?;
        if !ran.status.success() {
            let cause = String::from_utf8_lossy(&ran.stderr);
            return Err(Error::new(Code::Git, format!("git {} failed: {cause}", arguments[0])));
        }
        Ok(String::from_utf8_lossy(&ran.stdout).trim_end().to_owned())
    }
}
