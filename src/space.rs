//! Room on the home's disk. Work stops before it runs out, so that the stop can be recorded.

use std::fs::{self, File};

use rustix::fs::{FallocateFlags, fallocate, statvfs};

use crate::limits::MIB;
use crate::{Code, Error, Machine, Result};

/// Enough for the database to record a block, and for `gc` to begin.
const RESERVE_BYTES: u64 = 8 * MIB as u64;

/// In MiB. `None` if the system does not say.
pub fn free(machine: &Machine) -> Option<u64> {
    let disk = statvfs(machine.home.root()).ok().filter(|it| it.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize) / MIB as u64)
}

pub fn check(machine: &Machine) -> Result<()> {
    let needed = machine.config.min_free_mib;
    let Some(free) = free(machine).filter(|free| *free < needed) else { return Ok(()) };
    let home = machine.home.root().display();
    let message = format!("The disk of {home} has {free} MiB free, and work needs {needed} MiB.");
    Err(Error::new(Code::DiskFull, message)
        .next("Make room, for example with `workspace gc`. The work then goes on by itself."))
}

/// Whatever fails on a full disk is taken to have failed for that reason.
pub fn blame(machine: &Machine, error: Error) -> Error {
    match check(machine) {
        Err(full) if error.code != Code::DiskFull => {
            Error { message: format!("{full}\n{error}"), ..full }
        }
        _ => error,
    }
}

/// Holds some room back while there is plenty, and gives it up when there is not.
pub fn tend_reserve(machine: &Machine) {
    let path = machine.home.runtime().join("reserve");
    // Without a reserve, results wait in memory until there is room.
    if check(machine).is_err() {
        let _ = fs::remove_file(path);
    } else if let Ok(file) = File::create_new(path) {
        let _ = fallocate(file, FallocateFlags::empty(), 0, RESERVE_BYTES);
    }
}
