//! What a command printed, and how it ended.

use std::fmt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use rustix::process::{Pid, Signal, kill_process};

use super::{PATIENCE, Value};

pub struct Output {
    pub line: String,
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Runs a command to its end, with no terminal.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let line = shell_words::join(words.map(|it| it.to_string_lossy()));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self::wait(line, child)
    }

    #[track_caller]
    fn wait(line: String, child: Child) -> Self {
        let (pid, (done, ended)) = (Pid::from_child(&child), mpsc::channel());
        std::thread::spawn(move || done.send(child.wait_with_output().unwrap()).ok());
        let Ok(output) = ended.recv_timeout(PATIENCE) else {
            let _ = kill_process(pid, Signal::KILL);
            let printed = ended.recv_timeout(PATIENCE / 10).map(|it| lossy(&it.stderr));
            panic!("`{line}` did not end:\n{}", printed.unwrap_or_default());
        };
        let (stdout, stderr) = (lossy(&output.stdout), lossy(&output.stderr));
        Self { line, status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    /// Standard output, which must be exactly one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(cause) => panic!("not one JSON document ({cause}): {self}"),
        }
    }

    /// All that a person would see.
    pub fn text(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, status, stdout, stderr } = self;
        write!(f, "$ {line}\nexit: {status:?}\n-- stdout\n{stdout}\n-- stderr\n{stderr}")
    }
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
