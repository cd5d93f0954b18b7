//! The binary on a pseudo-terminal, as a person uses it.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use pty_process::Size;
use pty_process::blocking::{Command, Pty, open};

use super::{PATIENCE, World};

pub struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    chunks: mpsc::Receiver<Vec<u8>>,
    printed: Vec<u8>,
    /// How much of the text [`Self::expect`] has passed.
    seen: usize,
}

impl World {
    /// Starts `workspace LINE` in a folder, on a terminal of 100 columns.
    pub fn terminal(&self, folder: impl AsRef<Path>, line: &str) -> Terminal {
        let (pty, device) = open().unwrap();
        pty.resize(Size::new(50, 100)).unwrap();
        let command = Command::new(self.program("workspace")).env_clear().envs(&self.variables);
        let command = command.args(shell_words::split(line).unwrap()).current_dir(folder);
        let child = command.spawn(device).unwrap();

        let (pty, (sender, chunks)) = (Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = (&*reader).read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        Terminal { pty, child, chunks, printed: Vec::new(), seen: 0 }
    }
}

impl Terminal {
    /// Waits until this text appears, after whatever was expected last.
    #[track_caller]
    pub fn expect(&mut self, wanted: &str) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let text = self.text();
            if let Some(at) = text.get(self.seen..).and_then(|rest| rest.find(wanted)) {
                self.seen += at + wanted.len();
                return self;
            }
            assert!(self.read(deadline), "expected {wanted:?} on the terminal:\n{text}");
        }
    }

    /// Types keys: `\r` is Enter and `\x03` is Ctrl-C.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for the next prompt, and types a line. What is typed before a prompt is thrown away.
    #[track_caller]
    pub fn choose(&mut self, line: &str) -> &mut Self {
        self.expect("\n> ").press(&format!("{line}\r"))
    }

    /// Waits for the program to end.
    #[track_caller]
    pub fn end(&mut self) -> ExitStatus {
        let deadline = Instant::now() + PATIENCE;
        while self.read(deadline) {}
        assert!(Instant::now() < deadline, "the program did not end:\n{}", self.text());
        self.child.wait().unwrap()
    }

    #[track_caller]
    pub fn exits(&mut self, status: i32) {
        assert_eq!(self.end().code(), Some(status), "{}", self.text());
    }

    /// All that was read so far, without escape sequences.
    pub fn text(&self) -> String {
        console::strip_ansi_codes(&String::from_utf8_lossy(&self.printed)).replace('\r', "")
    }

    fn read(&mut self, deadline: Instant) -> bool {
        let Some(patience) = deadline.checked_duration_since(Instant::now()) else { return false };
        self.chunks.recv_timeout(patience).map(|chunk| self.printed.extend(chunk)).is_ok()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
