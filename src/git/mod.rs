//! Git. The `git` binary does whatever must honour the user's set-up: credentials, hooks, filters
//! and signing. git2 does what is only read or computed. Nothing here knows of requirements.

mod checkout;
mod client;
mod command;
mod commit;
mod diff;
mod edits;
mod folder;
mod forecast;
mod hooks;
mod leaks;
mod locks;
mod mirror;
mod objects;
mod pack;
mod patches;
mod pristine;
mod push;
mod scrutiny;
mod settings;
mod snapshot;
mod source;
mod spare;
mod status;
mod submodule;
mod tree;
mod worktree;

pub use diff::{CommitInfo, Diff, FileDiff, FileStatus, diff};
pub use forecast::{Clash, clashes};
pub use locks::clear_locks;
pub use mirror::current_change;
pub use scrutiny::{Dropped, dropped, weakened};
pub use source::{Located, locate};
pub use tree::instructions;

pub(crate) use client::Client;
pub(crate) use command::Git;
pub(crate) use commit::{Attempt, with_trailers};
pub(crate) use folder::{is_svn, locate as locate_folder};
pub(crate) use mirror::Mirror;
pub(crate) use objects::{Commit, Objects, local};
pub(crate) use push::Push;
pub(crate) use snapshot::Position;
pub(crate) use status::{PLACEHOLDERS, listed, shown};
pub(crate) use worktree::{Start, Worktree};

/// A path as one word of a command that a person can paste.
pub(crate) fn quoted(path: &std::path::Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}
