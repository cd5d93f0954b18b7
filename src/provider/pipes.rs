//! A running agent process, as lines in and lines out.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::sleep;

use crate::Result;
use crate::limits::{KIB, MIB, PROVIDER_LINE_BYTES};
use crate::process::{Kept, Launcher, Pipes, Spec};

pub struct Process {
    tree: Kept,
    exit: Option<i32>,
    stdin: Option<ChildStdin>,
    /// Written while the output is read, so that neither side can block the other.
    unsent: VecDeque<u8>,
    stdout: Lines<ChildStdout>,
    stderr: Lines<ChildStderr>,
}

pub enum Printed {
    /// With its line end. One that is over the limit comes in parts, the first just over it.
    Out(Vec<u8>),
    Err(Vec<u8>),
    /// The tree is gone, and all that it printed has been read.
    Exit(i32),
}

impl Process {
    pub fn start(launcher: &Launcher, spec: &Spec) -> Result<Self> {
        let (tree, Pipes { stdin, stdout, stderr }) = launcher.spawn(spec)?;
        Ok(Self {
            tree,
            exit: None,
            stdin: Some(stdin),
            unsent: VecDeque::new(),
            stdout: Lines::new(stdout, PROVIDER_LINE_BYTES + 1),
            stderr: Lines::new(stderr, MIB),
        })
    }

    pub fn send(&mut self, line: String) {
        // A process that is this far behind is not reading its input.
        if self.stdin.is_some() && self.unsent.len() < PROVIDER_LINE_BYTES {
            self.unsent.extend(line.as_bytes());
            self.unsent.push_back(b'\n');
        }
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
        self.unsent = VecDeque::new();
    }

    /// Loses nothing when it is cancelled.
    pub async fn next(&mut self) -> Printed {
        // A server outside the tree, such as an SSH master, can hold the pipes open.
        const LAST_WORDS: Duration = Duration::from_secs(2);
        loop {
            if let (Some(exit), false) = (self.exit, self.stdout.open || self.stderr.open) {
                return Printed::Exit(exit);
            }
            let unsent = self.unsent.as_slices().0;
            let stdin = self.stdin.as_mut().filter(|_| !unsent.is_empty());
            let write = async { Some(stdin?.write(unsent).await) };
            tokio::select! {
                line = self.stdout.next(), if self.stdout.open => {
                    if !line.is_empty() {
                        return Printed::Out(line);
                    }
                }
                line = self.stderr.next(), if self.stderr.open => {
                    if !line.is_empty() {
                        return Printed::Err(line);
                    }
                }
                Some(written) = write => match written {
                    Ok(count) => drop(self.unsent.drain(..count)),
                    Err(_) => self.close_input(),
                },
                exit = self.tree.wait(), if self.exit.is_none() => self.exit = Some(exit),
                () = sleep(LAST_WORDS), if self.exit.is_some() => {
                    (self.stdout.open, self.stderr.open) = (false, false);
                }
            }
        }
    }

    /// Ends the tree. Its output is still read, so that it can finish writing and save its state.
    pub async fn end(mut self) {
        self.close_input();
        let drain = async {
            let (mut out, mut err) = (tokio::io::sink(), tokio::io::sink());
            let _ = tokio::join!(
                tokio::io::copy(&mut self.stdout.reader, &mut out),
                tokio::io::copy(&mut self.stderr.reader, &mut err),
            );
            std::future::pending().await
        };
        tokio::select! {
            _ = self.tree.end() => {}
            () = drain => {}
        }
    }
}

struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    limit: usize,
    open: bool,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    fn new(stream: R, limit: usize) -> Self {
        let reader = BufReader::with_capacity(64 * KIB, stream);
        Self { reader, line: Vec::new(), limit, open: true }
    }

    /// Empty at the end of the stream.
    async fn next(&mut self) -> Vec<u8> {
        let room = (self.limit - self.line.len()) as u64;
        // A pipe that fails has ended.
        let _ = (&mut self.reader).take(room).read_until(b'\n', &mut self.line).await;
        self.open = !self.line.is_empty();
        std::mem::take(&mut self.line)
    }
}
