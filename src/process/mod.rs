//! Child processes. Each runs under a keeper, so that nothing it starts can outlive it.

mod capture;
mod environment;
pub mod keeper;
pub mod os;
pub mod prefix;
pub mod sandbox;
mod strays;

use std::ffi::OsString;
use std::io::PipeWriter;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use command_fds::{CommandFdExt, FdMapping};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

pub use capture::Capture;
pub use environment::Environment;
pub use strays::end_strays;

use crate::{Error, Result, disk, faults};

/// Starts processes through the keeper mode of our own binary.
#[derive(Clone, Debug)]
pub struct Launcher {
    binary: Arc<Path>,
    prefix: Option<prefix::Prefix>,
}

#[derive(Clone, Debug)]
pub struct Spec {
    /// The program and its arguments. A program that cannot start gives exit 126 or 127.
    pub words: Vec<OsString>,
    pub folder: PathBuf,
    pub environment: Environment,
    /// A folder that the process tree has to itself: it starts only once the last one is gone.
    pub exclusive: Option<PathBuf>,
}

/// A running process tree. Dropping it ends the tree.
pub struct Kept {
    keeper: Child,
    lifeline: Option<PipeWriter>,
    folder: PathBuf,
}

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

pub struct Output {
    /// As a shell gives it, so 128 + N after signal N. `None` when the time limit ended it.
    pub exit: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Launcher {
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        Self { prefix: None, binary: binary.into().into() }
    }

    pub fn binary(&self) -> &Path {
        &self.binary
    }

    pub fn spawn(&self, spec: &Spec) -> Result<(Kept, Pipes)> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::io(format!("start a process in {}", spec.folder.display()), cause)
        };
        faults::pass(format_args!("before {:?} in {:?}", spec.words, spec.folder));
        let (watched, lifeline) = std::io::pipe().map_err(|cause| failed(&cause))?;
        let mut keeper = Command::new(&*self.binary)
            .arg(keeper::MODE)
            .arg(spec.exclusive.as_deref().unwrap_or(Path::new("")))
            .args(self.prefix.as_ref().map_or_else(|| spec.words.clone(), |it| it.words(spec)))
            .current_dir(&spec.folder)
            .env_clear()
            .envs(spec.environment.variables())
            .env_remove(keeper::MARK)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .fd_mappings(vec![FdMapping { parent_fd: watched.into(), child_fd: keeper::LIFELINE }])
            .map_err(|cause| failed(&cause))?
            .spawn()
            .map_err(|cause| failed(&cause))?;
        let pipes = Pipes {
            stdin: keeper.stdin.take().expect("stdin is piped"),
            stdout: keeper.stdout.take().expect("stdout is piped"),
            stderr: keeper.stderr.take().expect("stderr is piped"),
        };
        Ok((Kept { keeper, lifeline: Some(lifeline), folder: spec.folder.clone() }, pipes))
    }

    /// Runs a command to its end, and keeps at most `keep` bytes of each stream.
    pub async fn run(
        &self,
        spec: &Spec,
        input: &[u8],
        limit: Duration,
        keep: usize,
    ) -> Result<Output> {
        let mut tries = 1;
        loop {
            let mut output = self.run_once(spec, input, limit, keep).await?;
            let Some(prefix) = &self.prefix else { return Ok(output) };
            if prefix::has_ended(&mut output) || output.exit.is_none() {
                return Ok(output);
            }
            if tries == prefix::TRIES {
                return Err(prefix.lost(&String::from_utf8_lossy(&output.stderr)));
            }
            tries += 1;
        }
    }

    async fn run_once(
        &self,
        spec: &Spec,
        input: &[u8],
        limit: Duration,
        keep: usize,
    ) -> Result<Output> {
        let (mut tree, Pipes { mut stdin, stdout, mut stderr }) = self.spawn(spec)?;
        let (mut out, mut err) = (Capture::new(keep), Capture::new(keep));
        let mut stdout = BufReader::new(stdout);
        // The time in a launcher's queue does not count.
        if let Some(prefix) = &self.prefix {
            let listen = async {
                err.read(&mut stderr).await;
                std::future::pending().await
            };
            if !tokio::select! { begun = prefix::begins(&mut stdout) => begun, never = listen => never }
            {
                let exit = tree.wait().await;
                let _ = tokio::time::timeout(Duration::from_secs(2), err.read(stderr)).await;
                return Err(prefix.cannot_start(exit, &String::from_utf8_lossy(&err.finish())));
            }
        }
        let feed = async move {
            // A command may exit without reading its input.
            let _ = stdin.write_all(input).await;
        };
        let watch = async {
            let exit = tokio::time::timeout(limit, tree.wait()).await.ok();
            tree.end().await;
            exit
        };
        let mut reading =
            Box::pin(async { tokio::join!(feed, out.read(stdout), err.read(stderr)) });
        let mut watch = std::pin::pin!(watch);
        let exit = tokio::select! {
            _ = &mut reading => watch.await,
            exit = &mut watch => {
                // A server outside the tree, such as an SSH master, can hold the pipes open.
                let _ = tokio::time::timeout(Duration::from_secs(2), &mut reading).await;
                exit
            }
        };
        drop(reading);
        faults::pass(format_args!("after {:?} in {:?}", spec.words, spec.folder));
        Ok(Output { exit, stdout: out.finish(), stderr: err.finish() })
    }
}

impl Kept {
    /// Waits until the process and all that it started are gone, and gives its exit code.
    pub async fn wait(&mut self) -> i32 {
        const KILLED: i32 = 128 + 9;
        let exit = self.keeper.wait().await.ok().and_then(|status| status.code());
        if exit.is_none() {
            end_strays(self.folder.clone()).await;
        }
        exit.unwrap_or(KILLED)
    }

    /// Ends the tree, and waits until it is gone.
    pub async fn end(&mut self) -> i32 {
        self.lifeline = None;
        self.wait().await
    }
}

/// Waits until no process tree holds `folder`, or a folder directly inside it, as its own.
pub async fn vacated(folder: PathBuf) -> Result<()> {
    let wait = move || {
        for folder in disk::entries(&folder).filter(|path| path.is_dir()).chain([folder.clone()]) {
            // A folder that is gone holds nobody.
            let _ = keeper::occupy(&folder);
        }
    };
    Ok(tokio::task::spawn_blocking(wait).await?)
}
