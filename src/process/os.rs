//! What differs between Linux and macOS.

pub use platform::*;

#[cfg(target_os = "linux")]
mod platform {
    use std::path::Path;
    use std::{fs, io, iter};

    use rustix::process::{Pid, Signal, getpid, kill_process, set_child_subreaper};

    use crate::process::keeper::{MARK, MODE};
    use crate::process::prefix::BEGUN;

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
        let descendants: Vec<i32> = pids().filter(|pid| is_descendant(*pid)).collect();
        for pid in descendants.into_iter().filter_map(Pid::from_raw) {
            // It may have exited since it was listed.
            let _ = kill_process(pid, signal);
        }
    }

    /// Whether this process started `pid`, directly or not.
    fn is_descendant(pid: i32) -> bool {
        lineage(pid).skip(1).any(|ancestor| ancestor == getpid().as_raw_pid())
    }

    /// Whether this daemon started `pid`, or an earlier one of the home did.
    pub fn is_ours(pid: i32, home: &Path) -> bool {
        let home = home.canonicalize().unwrap_or_default();
        is_descendant(pid) || lineage(pid).skip(1).any(|it| is_keeper(it) && works_in(it, &home))
    }

    /// Whether `pid` runs for this process through a launcher, such as `srun`, that has another
    /// program on this machine start it.
    pub fn is_launched(pid: i32) -> bool {
        let is_far_side = |pid: &i32| String::from_utf8_lossy(&words(*pid)).contains(BEGUN);
        lineage(pid).filter(is_far_side).filter_map(keeper_of).any(is_descendant)
    }

    fn keeper_of(pid: i32) -> Option<i32> {
        let variables = fs::read(format!("/proc/{pid}/environ")).ok()?;
        let mut variables = variables.split(|byte| *byte == 0);
        let mark = variables.find_map(|it| it.strip_prefix(format!("{MARK}=").as_bytes()))?;
        str::from_utf8(mark).ok()?.parse().ok()
    }

    fn is_keeper(pid: i32) -> bool {
        words(pid).split(|byte| *byte == 0).nth(1) == Some(MODE.as_bytes())
    }

    fn works_in(pid: i32, folder: &Path) -> bool {
        fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|it| it.starts_with(folder))
    }

    /// The processes in or below a folder whose keeper is gone, with their descendants and the
    /// rest of that keeper's session. Only they have their variables read.
    pub fn strays(folder: &Path) -> Vec<Pid> {
        let me = getpid().as_raw_pid();
        let lost_keeper = |pid: i32| {
            let keeper = keeper_of(pid)?;
            (!is_keeper(keeper)).then_some((pid, keeper))
        };
        let (found, keepers): (Vec<_>, Vec<_>) =
            pids().filter(|pid| works_in(*pid, folder)).filter_map(lost_keeper).unzip();
        if found.is_empty() {
            return Vec::new();
        }
        // A live process with the keeper's id is a stranger, and so is the session that it leads.
        let is_lost = |session: i32| keepers.contains(&session) && words(session).is_empty();
        let is_stray = |pid: &i32| {
            // A stray may have started this daemon.
            lineage(*pid)
                .take_while(|it| *it != me)
                .any(|it| found.contains(&it) || stat(it, 3).is_some_and(is_lost))
        };
        pids().filter(is_stray).filter_map(Pid::from_raw).collect()
    }

    /// Whether a process has its working folder in or below this one.
    pub fn may_be_in_use(folder: &Path) -> bool {
        let Ok(folder) = folder.canonicalize() else { return true };
        pids().any(|pid| works_in(pid, &folder))
    }

    pub fn is_running(pid: Pid) -> bool {
        !words(pid.as_raw_pid()).is_empty()
    }

    /// A process's command line. One that has exited has none.
    fn words(pid: i32) -> Vec<u8> {
        fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default()
    }

    fn pids() -> impl Iterator<Item = i32> {
        let names = fs::read_dir("/proc").into_iter().flatten().flatten().map(|it| it.file_name());
        names.filter_map(|name| name.to_str()?.parse().ok())
    }

    /// A process, its parent, and so on.
    fn lineage(pid: i32) -> impl Iterator<Item = i32> {
        iter::successors(Some(pid), |pid| stat(*pid, 1))
    }

    /// One of the fields that follow the program's name: state, parent, group, session.
    fn stat(pid: i32, field: usize) -> Option<i32> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The name, in parentheses, may hold any byte.
        let fields = stat.rsplit(|byte| *byte == b')').next()?;
        str::from_utf8(fields).ok()?.split_whitespace().nth(field)?.parse().ok()
    }
}

/// Without a subreaper, the command's process group is all that can be found.
#[cfg(not(target_os = "linux"))]
mod platform {
    use std::io;
    use std::path::Path;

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

    /// Without `/proc`, nothing ties a process to a keeper that is gone.
    pub fn strays(_folder: &Path) -> Vec<Pid> {
        Vec::new()
    }

    pub fn is_running(pid: Pid) -> bool {
        rustix::process::test_kill_process(pid).is_ok()
    }

    pub fn may_be_in_use(_folder: &Path) -> bool {
        true
    }

    pub fn is_launched(_pid: i32) -> bool {
        false
    }

    /// Ancestry is lost here when a parent exits, so a process that detaches is not recognised.
    pub fn is_ours(pid: i32, _home: &Path) -> bool {
        let parent = |pid: &i32| {
            let mut ps = std::process::Command::new("/bin/ps");
            let listed = ps.args(["-o", "ppid=", "-p", &pid.to_string()]).output().ok()?;
            str::from_utf8(&listed.stdout).ok()?.trim().parse().ok().filter(|it| *it > 1)
        };
        std::iter::successors(parent(&pid), parent).any(|it| it as u32 == std::process::id())
    }
}
