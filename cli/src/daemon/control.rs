//! Starting and stopping the daemon from another process.

use std::fs::File;
use std::io::ErrorKind;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::Command;
use workspace_core::home::Home;
use workspace_core::{Code, Error, Result};

use super::log::Log;
use super::{MODE, Socket, binary, lock_file, try_lock};

/// How long a daemon may take to start or to stop.
const PATIENCE: Duration = Duration::from_mins(1);
const STEP: Duration = Duration::from_millis(2);

/// The turn to start or stop a home's daemon. One process has it at a time.
pub struct Control {
    home: Home,
    socket: Socket,
    _turn: File,
}

impl Control {
    pub async fn take(home: &Home) -> Result<Self> {
        home.create()?;
        let turn = lock_file(&home.runtime().join("control.lock"))?;
        let turn = tokio::task::spawn_blocking(move || turn.lock().map(|()| turn)).await?;
        let turn = turn.map_err(|cause| Error::io("lock the home", cause))?;
        Ok(Self { home: home.clone(), socket: Socket::of(home)?, _turn: turn })
    }

    /// Returns once a daemon listens.
    pub async fn start(&self) -> Result<()> {
        self.start_with(&[]).await
    }

    /// `flags` count only if no daemon runs yet.
    pub async fn start_with(&self, flags: &[&str]) -> Result<()> {
        if self.is_running().await? {
            return Ok(());
        }
        let failed = |cause| Error::io("start the daemon", cause);
        let mut daemon = Command::new(binary()?)
            .arg(MODE)
            .arg(self.home.root())
            .args(flags)
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Log::open(&self.home)?.file)
            .spawn()
            .map_err(failed)?;
        let mut line = String::new();
        let mut report = BufReader::new(daemon.stdout.take().expect("stdout is piped"));
        let read = tokio::time::timeout(PATIENCE, report.read_line(&mut line)).await;
        read.map_err(|_| stuck("start"))?.map_err(failed)?;
        match serde_json::from_str::<Result<()>>(&line) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(error)) => {
                daemon.wait().await.map_err(failed)?;
                // `--foreground` takes no turn, so it may have been first.
                self.running().await?.map(drop).ok_or(error)
            }
            Err(_) => {
                let status = daemon.wait().await.map_err(failed)?;
                let message = format!("The daemon ended as it started ({status}).");
                Err(Error::new(Code::Unavailable, message).next("workspace daemon log"))
            }
        }
    }

    /// Starts the daemon again if it crashed, but not if a person stopped it.
    /// Says whether one listens now.
    pub async fn revive(&self) -> Result<bool> {
        if self.is_running().await? {
            return Ok(true);
        }
        if Socket::file(&self.home).exists() {
            self.start().await.map(|()| true)
        } else {
            Ok(false)
        }
    }

    pub async fn is_running(&self) -> Result<bool> {
        Ok(self.running().await?.is_some())
    }

    /// Returns once the process is gone. `ask` lets the daemon refuse before it is signalled.
    pub async fn stop(&self, ask: impl Future<Output = Result<()>>) -> Result<()> {
        let Some(connection) = self.running().await? else { return Ok(()) };
        // The kernel names the process behind the socket, so no stale pid is ever signalled.
        let pid = connection.peer_cred().ok().and_then(|it| Pid::from_raw(it.pid()?));
        let pid = pid.ok_or_else(|| Error::io("stop the daemon", "its process is out of sight"))?;
        drop(connection);
        ask.await?;
        match kill_process(pid, Signal::TERM) {
            Ok(()) | Err(Errno::SRCH) => {}
            Err(cause) => return Err(Error::io("stop the daemon", cause)),
        }
        let began = Instant::now();
        while try_lock(&self.home)?.is_none() {
            if began.elapsed() > PATIENCE {
                let pid = pid.as_raw_pid();
                return Err(stuck("stop").next(format!("No work is lost by: kill -KILL {pid}")));
            }
            tokio::time::sleep(STEP).await;
        }
        // It has exited. Its pid lingers until its parent reaps it, which may be never.
        let exited = Instant::now();
        while test_kill_process(pid).is_ok() && exited.elapsed() < 10 * STEP {
            tokio::time::sleep(STEP).await;
        }
        Ok(())
    }

    /// A connection to the daemon, if there is one. One that is starting or stopping is waited for.
    async fn running(&self) -> Result<Option<UnixStream>> {
        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            match UnixStream::connect(self.socket.path()).await {
                Ok(connection) => return Ok(Some(connection)),
                Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                    return Err(Error::io("connect to the daemon", cause));
                }
                Err(_) if try_lock(&self.home)?.is_some() => return Ok(None),
                Err(_) => tokio::time::sleep(STEP).await,
            }
        }
        Err(stuck("answer"))
    }
}

fn stuck(verb: &str) -> Error {
    Error::new(Code::Timeout, format!("The daemon did not {verb} within a minute."))
        .next("workspace daemon log")
}
