//! A pool's launcher: a command prefix, such as `srun` or `bwrap`, that carries standard input
//! and output to wherever it runs the rest of its command line.
//!
//! A shell on the far side prints a mark before and after the command. The first tells waiting in
//! a queue from silence, and the second a command that failed from a machine that was lost.

use std::ffi::OsString;
use std::sync::Arc;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use super::{Launcher, Output, Spec};
use crate::limits::{KIB, excerpt};
use crate::model::{Pool, Role};
use crate::{Code, Error, Result};

pub const BEGUN: &str = "::workspace:begun::";
pub const ENDED: &str = "::workspace:ended::";
/// How often a command is started before a lost machine is a person's problem.
pub(super) const TRIES: u32 = 3;

#[derive(Clone, Debug)]
pub struct Prefix {
    role: Role,
    words: Arc<[String]>,
}

impl Launcher {
    /// Starts processes through the pool's launcher, if it has one.
    pub fn through(&self, pool: &Pool) -> Result<Self> {
        let words = shell_words::split(pool.launcher.as_deref().unwrap_or_default());
        let words = words.map_err(Error::internal)?;
        let prefix = (!words.is_empty()).then(|| Prefix { role: pool.role, words: words.into() });
        Ok(Self { prefix, ..self.clone() })
    }

    /// Starts processes on this machine.
    pub fn direct(&self) -> Self {
        Self { prefix: None, ..self.clone() }
    }

    pub fn prefix(&self) -> Option<&Prefix> {
        self.prefix.as_ref()
    }
}

impl Prefix {
    pub(super) fn words(&self, spec: &Spec) -> Vec<OsString> {
        let script = format!(
            r#"cd "$0" || exit; echo {BEGUN}; "$@"; code=$?; printf '\n%s\n' {ENDED}; exit $code"#
        );
        let own = self.words.iter().map(String::as_str).chain(["/bin/sh", "-c", &script]);
        let own = own.map(OsString::from).chain([spec.folder.clone().into()]);
        own.chain(spec.words.iter().cloned()).collect()
    }

    pub fn cannot_start(&self, exit: i32, said: &str) -> Error {
        self.error(&format!("did not start the command (exit code {exit})"), said)
    }

    pub(super) fn lost(&self, said: &str) -> Error {
        self.error(&format!("lost the command {TRIES} times before it had ended"), said)
    }

    fn error(&self, what: &str, said: &str) -> Error {
        let (role, program) = (self.role, &self.words[0]);
        let message = format!(
            "The {role} pool's launcher `{program}` {what}.\n{}",
            excerpt(said.trim(), 4 * KIB)
        );
        Error::new(Code::Launcher, message.trim_end()).entity("pool", role).next(format!(
            "It must run the rest of its command line where the home's `work` folder has the same \
             path. Mend it, or change it: workspace pool set {role} --launcher CMD"
        ))
    }
}

/// Reads up to the first mark, and says whether it came.
pub(super) async fn begins(stdout: &mut (impl AsyncBufRead + Unpin)) -> bool {
    let mut line = Vec::new();
    while let Ok(1..) = stdout.take(64 * KIB as u64).read_until(b'\n', &mut line).await {
        if is_mark(&line, BEGUN) {
            return true;
        }
        line.clear();
    }
    false
}

/// A launcher may print something of its own before the mark, on the same line.
pub fn is_mark(line: &[u8], mark: &str) -> bool {
    line.trim_ascii_end().ends_with(mark.as_bytes())
}

/// Takes the last mark out of the output, and says whether it was there.
pub(super) fn has_ended(output: &mut Output) -> bool {
    let mark = format!("\n{ENDED}\n");
    let found = output.stdout.windows(mark.len()).rposition(|it| it == mark.as_bytes());
    found.map(|at| drop(output.stdout.drain(at..at + mark.len()))).is_some()
}
