//! Gives each worktree its own range of TCP ports.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::{Code, Error, Result};

/// All ranges lie below 32768, where Linux starts to hand ports to outgoing connections.
const FIRST: u16 = 20_000;
const WIDTH: u16 = 10;
const RANGES: u16 = 1200;

/// By first port. A range stays its worktree's between commands, as `setup` may have noted it.
static OWNERS: Mutex<BTreeMap<u16, PathBuf>> = Mutex::new(BTreeMap::new());

/// The first port of a free range. The search starts from the path, so a restart changes nothing.
pub fn reserve(worktree: &Path) -> Result<u16> {
    let mut owners = OWNERS.lock().unwrap_or_else(PoisonError::into_inner);
    owners.retain(|_, owner| owner.exists());
    let mut hasher = DefaultHasher::new();
    worktree.hash(&mut hasher);
    let start = (hasher.finish() % u64::from(RANGES)) as u16;

    let own = owners.iter().filter(|(_, owner)| *owner == worktree).map(|(port, _)| *port);
    let all = (0..RANGES).map(|step| FIRST + (start + step) % RANGES * WIDTH);
    let port = own.chain(all.filter(|it| !owners.contains_key(it))).find(|it| is_free(*it));
    let port = port.ok_or_else(|| {
        Error::new(Code::Unavailable, "No range of ports from 20000 to 31999 is free on 127.0.0.1.")
            .next("Check that the loopback interface is up, or run `workspace gc`.")
    })?;
    owners.retain(|_, owner| owner != worktree);
    owners.insert(port, worktree.to_owned());
    Ok(port)
}

fn is_free(first: u16) -> bool {
    (first..first + WIDTH).all(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
}
