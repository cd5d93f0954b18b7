//! Lets a command write only to given places: Landlock on Linux, Seatbelt on macOS.
//!
//! Reading and the network are left alone. The limit passes on to every descendant, and none can
//! lift it.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

pub use platform::is_available;

use super::Launcher;

/// The binary's first argument in this mode. Then come absolute paths, `--`, and the command.
pub const MODE: &str = "__confine";

impl Launcher {
    /// The command line that runs `words` with only `writable` to write to.
    pub fn confined(&self, writable: Vec<PathBuf>, words: Vec<OsString>) -> Vec<OsString> {
        let start = vec![self.binary.as_os_str().to_owned(), MODE.into()];
        let writable = writable.into_iter().map(Into::into).collect();
        [start, writable, vec!["--".into()], words].concat()
    }
}

/// Becomes the command. It never runs unconfined: any failure is an exit.
pub fn main(arguments: &[OsString]) -> ExitCode {
    let mut parts = arguments.splitn(2, |it| it == "--");
    let (Some(writable), Some([program, arguments @ ..])) = (parts.next(), parts.next()) else {
        return ExitCode::from(2);
    };
    let cause = match platform::confine(writable, program) {
        Ok(mut command) => command.args(arguments).exec(),
        Err(cause) => cause,
    };
    eprintln!("Could not start {} in its sandbox: {cause}", program.display());
    ExitCode::from(if cause.kind() == ErrorKind::NotFound { 127 } else { 126 })
}

#[cfg(target_os = "linux")]
mod platform {
    use landlock::{
        ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
        RulesetError, path_beneath_rules,
    };

    use super::*;

    /// `/proc` is where a process sets up its own namespaces, as a browser does.
    const SYSTEM: &str = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty \
        /dev/ptmx /dev/pts /dev/shm /dev/mqueue /dev/dri /dev/kvm /proc";

    /// The first version forbids every rename between folders, which build tools cannot do without.
    fn ruleset() -> Result<Ruleset, RulesetError> {
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_write(ABI::V2))?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::Truncate)
    }

    pub fn is_available() -> bool {
        ruleset().and_then(Ruleset::create).is_ok()
    }

    pub fn confine(writable: &[OsString], program: &OsString) -> io::Result<Command> {
        let paths = writable.iter().cloned().chain(SYSTEM.split(' ').map(Into::into));
        let rules = path_beneath_rules(paths, AccessFs::from_write(ABI::V3));
        let restrict = || ruleset()?.create()?.add_rules(rules)?.restrict_self();
        restrict().map_err(io::Error::other)?;
        Ok(Command::new(program))
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::fmt::Write;
    use std::path::Path;

    use super::*;

    const SEATBELT: &str = "/usr/bin/sandbox-exec";

    pub fn is_available() -> bool {
        Path::new(SEATBELT).exists()
    }

    pub fn confine(writable: &[OsString], program: &OsString) -> io::Result<Command> {
        let mut command = Command::new(SEATBELT);
        let mut profile = "(version 1)(allow default)(deny file-write*)\
            (allow file-write* (subpath \"/dev\") (subpath \"/private/var/folders\"))"
            .to_owned();
        // Seatbelt compares real paths. As parameters they need no quoting.
        let real = writable.iter().filter_map(|it| Path::new(it).canonicalize().ok());
        for (number, path) in real.enumerate() {
            let _ = write!(profile, "(allow file-write* (subpath (param \"P{number}\")))");
            let mut parameter = OsString::from(format!("-DP{number}="));
            parameter.push(path);
            command.arg(parameter);
        }
        command.args(["-p", &profile, "--"]).arg(program);
        Ok(command)
    }
}
