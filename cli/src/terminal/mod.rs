//! Everything that is shown to a person or read from one.

mod page;
pub mod programs;
mod progress;
pub mod prompt;
pub mod text;

use std::io::{ErrorKind, IsTerminal, Write, stderr, stdin, stdout};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};

pub use page::{Page, suggest_home, suggest_server};
pub use progress::Progress;
use serde::Serialize;
use tokio::io::Interest;
use tokio::net::unix::pipe::Sender;
use workspace_core::{Error, Result};

use crate::app::Exit;

/// A command's standard output: a page for a person, or one JSON document.
#[derive(Default)]
pub struct Output {
    json: bool,
    closed: AtomicBool,
}

impl Output {
    pub fn json() -> Self {
        Self { json: true, ..Self::default() }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Waits for the next thing to print. `None` once the reader has gone away, as `head` does.
    pub async fn while_open<T>(
        &self,
        next: impl Future<Output = Result<Option<T>>>,
    ) -> Result<Option<T>> {
        if self.closed.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let pipe = stdout().as_fd().try_clone_to_owned().and_then(Sender::from_owned_fd_unchecked);
        // A file cannot be watched, and has no reader to lose.
        let Ok(pipe) = pipe else { return next.await };
        tokio::select! {
            next = next => next,
            _ = pipe.ready(Interest::ERROR) => Ok(None),
        }
    }

    pub fn show<T: Serialize>(&self, value: &T, view: impl FnOnce(&mut Page, &T)) -> Result<Exit> {
        if self.json {
            return self.raw(&(serde_json::to_string(value).map_err(Error::internal)? + "\n"));
        }
        let mut page = Page::for_stdout();
        view(&mut page, value);
        self.raw(page.as_str())
    }

    /// The value as JSON, or one line about it.
    pub fn say(&self, value: &impl Serialize, line: impl std::fmt::Display) -> Result<Exit> {
        self.show(value, |page, _| page.line(line))
    }

    /// Like [`Self::show`], for a page that a person needs even when a script reads the JSON.
    pub fn hand_over(&self, value: &impl Serialize, view: impl FnOnce(&mut Page)) -> Result<Exit> {
        if self.json {
            note(view);
            self.show(value, |_, _| {})?;
        } else {
            self.show(value, |page, _| view(page))?;
        }
        Ok(Exit::Waiting)
    }

    pub fn fail(&self, error: &Error) {
        if self.json {
            // There is nowhere left to report that this failed too.
            let _ = self.show(&serde_json::json!({ "error": error }), |_, _| {});
        } else {
            note(|page| page.error(error));
        }
    }

    /// For text that is ours alone, such as a completion script.
    pub fn raw(&self, text: &str) -> Result<Exit> {
        let mut stdout = stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => {
                self.closed.store(true, Ordering::Relaxed);
            }
            result => result.map_err(|cause| Error::io("write the output", cause))?,
        }
        Ok(Exit::Done)
    }
}

/// Writes to standard error, where progress and questions go.
pub fn note(view: impl FnOnce(&mut Page)) {
    let mut page = Page::for_stderr();
    view(&mut page);
    write_note(page.as_str());
}

fn write_note(text: &str) {
    // The work matters more than its progress report.
    let _ = stderr().write_all(text.as_bytes());
}

/// Whether a person can be asked.
pub fn is_interactive() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}
