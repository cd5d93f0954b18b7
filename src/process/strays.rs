//! Ends what a keeper left running when it was killed itself.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::process::{Signal, kill_process};

use super::keeper::GRACE;
use super::os;

/// Returns once no process that works in or below `folder` has lost its keeper.
pub async fn end_strays(folder: PathBuf) {
    let sweep = move || {
        // The kernel gives a process's folder as a real path.
        let folder = folder.canonicalize().unwrap_or(folder);
        let (began, mut known) = (Instant::now(), HashSet::new());
        // Past this, a process is stuck in the kernel or is not ours to end.
        while began.elapsed() < 2 * GRACE {
            for pid in os::strays(&folder) {
                if known.insert(pid) {
                    tracing::warn!(pid = pid.as_raw_pid(), "ending a process that lost its keeper");
                    let _ = kill_process(pid, Signal::TERM);
                }
            }
            // One that was found through its parent is not found again once that has gone.
            known.retain(|pid| os::is_running(*pid));
            if known.is_empty() {
                return;
            }
            for pid in known.iter().filter(|_| began.elapsed() > GRACE) {
                let _ = kill_process(*pid, Signal::KILL);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    let _ = tokio::task::spawn_blocking(sweep).await;
}
