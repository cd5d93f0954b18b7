//! What differs between Linux and macOS.

pub use platform::*;

#[cfg(target_os = "linux")]
mod platform {
    use std::{fs, io, iter};

    use rustix::process::{Pid, Signal, getpid, kill_process, set_child_subreaper};

    /// Makes this process the parent of every descendant whose own parent exits.
    pub fn adopt_orphans() -> io::Result<()> {
        Ok(set_child_subreaper(Some(getpid()))?)
    }

    /// Orphans are adopted, so a keeper with no children has no descendants.
    pub fn tree_remains(_command: Pid, has_children: bool) -> bool {
        has_children
    }

    /// Signals every descendant of this process.
    pub fn signal_tree(_command: Pid, signal: Signal) {
        let names = fs::read_dir("/proc").into_iter().flatten().flatten().map(|it| it.file_name());
        let pids = names.filter_map(|name| name.to_str()?.parse().ok());
        let descendants: Vec<i32> = pids.filter(|pid| is_descendant(*pid)).collect();
        for pid in descendants.into_iter().filter_map(Pid::from_raw) {
            // It may have exited since it was listed.
            let _ = kill_process(pid, signal);
        }
    }

    /// Whether this process started `pid`, directly or not.
    pub fn is_descendant(pid: i32) -> bool {
        let me = getpid().as_raw_pid();
        iter::successors(parent(pid), |pid| parent(*pid)).any(|ancestor| ancestor == me)
    }

    fn parent(pid: i32) -> Option<i32> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The program's name, in parentheses, may hold any byte. State and parent follow it.
        let fields = stat.rsplit(|byte| *byte == b')').next()?;
        str::from_utf8(fields).ok()?.split_whitespace().nth(1)?.parse().ok()
    }
}

/// Without a subreaper, the command's process group is all that can be found.
#[cfg(not(target_os = "linux"))]
mod platform {
    use std::io;

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

    pub fn adopt_orphans() -> io::Result<()> {
        Ok(())
    }

    pub fn tree_remains(command: Pid, has_children: bool) -> bool {
        has_children || test_kill_process_group(command).is_ok()
    }

    pub fn signal_tree(command: Pid, signal: Signal) {
        let _ = kill_process_group(command, signal);
    }

    /// Ancestry is lost here when a parent exits, so it tells nothing.
    pub fn is_descendant(_pid: i32) -> bool {
        false
    }
}
