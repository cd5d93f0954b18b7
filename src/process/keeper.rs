//! The keeper: a hidden mode of the binary that stands between the daemon and one command.
//!
//! Agents start their commands in new sessions, so a signal to a process group misses them. The
//! keeper adopts every orphan, and ends the whole tree when the command exits or when its pipe to
//! the daemon closes, which also happens when the daemon is killed.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, setsid, wait};
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, timeout_at};

use super::os;

/// The binary's first argument in this mode. Then come a folder or `""`, and the command.
pub const MODE: &str = "__keep";
/// The descriptor of the pipe whose other end the daemon holds.
pub(super) const LIFELINE: i32 = 3;
/// The variable that gives each process of the tree its keeper's id, in case that is killed.
pub(super) const MARK: &str = "WORKSPACE_KEEPER";

/// How long after TERM the KILL follows.
pub(super) const GRACE: Duration = Duration::from_secs(5);
const ENDED: u8 = 128 + 15;

pub fn main(arguments: &[OsString]) -> ExitCode {
    let [folder, program, arguments @ ..] = arguments else { return ExitCode::from(2) };
    let kept = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|it| {
        let exit = it.block_on(keep(folder, program, arguments));
        it.shutdown_background();
        exit
    });
    ExitCode::from(kept.unwrap_or_else(|cause| {
        eprintln!("Could not start {}: {cause}", program.display());
        if cause.kind() == ErrorKind::NotFound { 127 } else { 126 }
    }))
}

/// Takes a folder for as long as the returned file is open, waiting for whoever has it.
pub(super) fn occupy(folder: &Path) -> io::Result<File> {
    let file = File::open(folder)?;
    file.lock()?;
    Ok(file)
}

async fn keep(folder: &OsString, program: &OsString, arguments: &[OsString]) -> io::Result<u8> {
    // With no terminal, nothing below can prompt or receive a Ctrl-C.
    setsid()?;
    os::adopt_orphans()?;
    let lifeline = pipe::Receiver::from_file(File::open(format!("/dev/fd/{LIFELINE}"))?)?;
    let mut terminated = signal(SignalKind::terminate())?;
    let mut child_exited = signal(SignalKind::child())?;
    let mut released = std::pin::pin!(async {
        tokio::select! {
            _ = lifeline.readable() => {}
            _ = terminated.recv() => {}
        }
    });

    let _occupied = if folder.is_empty() {
        None
    } else {
        let folder = folder.clone();
        tokio::select! {
            file = tokio::task::spawn_blocking(move || occupy(folder.as_ref())) => Some(file??),
            () = &mut released => return Ok(ENDED),
        }
    };

    let child = Command::new(program)
        .args(arguments)
        .env(MARK, std::process::id().to_string())
        .process_group(0)
        .spawn()?;
    let mut tree = Tree { command: Pid::from_child(&child), exit: None };
    while tree.reap() && tree.exit.is_none() {
        tokio::select! {
            _ = child_exited.recv() => {}
            () = &mut released => break,
        }
    }

    let mut rounds = [(Signal::TERM, GRACE)]
        .into_iter()
        .chain(std::iter::repeat((Signal::KILL, Duration::from_millis(50))));
    while os::tree_remains(tree.command, tree.reap())
        && let Some((signal, patience)) = rounds.next()
    {
        os::signal_tree(tree.command, signal);
        let deadline = Instant::now() + patience;
        while tree.reap() && timeout_at(deadline, child_exited.recv()).await.is_ok() {}
    }
    Ok(tree.exit.unwrap_or(ENDED))
}

struct Tree {
    command: Pid,
    exit: Option<u8>,
}

impl Tree {
    /// Collects the children that have exited, and says whether any are left.
    fn reap(&mut self) -> bool {
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.command => {
                    let killed = status.terminating_signal().map(|signal| 128 + signal);
                    self.exit = status.exit_status().or(killed).map(|code| code as u8);
                }
                Ok(Some(_)) | Err(Errno::INTR) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }
}
