//! A run's unredacted output, in an owner-only file that keeps its start and its end.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::Result;
use crate::disk::failed;
use crate::limits::{KIB, RAW_OUTPUT_BYTES, cut_mark};

const CHUNK: usize = 64 * KIB;

pub struct RawOutput {
    chunks: mpsc::Sender<Vec<u8>>,
    writer: JoinHandle<()>,
}

impl RawOutput {
    pub async fn create(path: &Path) -> Result<Self> {
        let mut options = tokio::fs::OpenOptions::new();
        options.read(true).write(true).create(true).truncate(true).mode(0o600);
        let file = options.open(path).await.map_err(failed("create", path))?;
        let mut file = Capped::new(file.into_std().await, RAW_OUTPUT_BYTES);
        let (chunks, mut queue) = mpsc::channel::<Vec<u8>>(64);
        let writer = spawn_blocking(move || {
            while let Some(chunk) = queue.blocking_recv() {
                if let Err(cause) = file.append(&chunk) {
                    return tracing::warn!(%cause, "could not keep a run's raw output");
                }
            }
        });
        Ok(Self { chunks, writer })
    }

    pub async fn append(&self, bytes: &[u8]) {
        for chunk in bytes.chunks(CHUNK) {
            // The writer has logged why it stopped, and the run is worth more than its log.
            let _ = self.chunks.send(chunk.to_vec()).await;
        }
    }

    pub async fn close(self) {
        drop(self.chunks);
        let _ = self.writer.await;
    }
}

/// When full, it keeps its first half and its last quarter, so it is readable at every moment.
struct Capped {
    file: File,
    limit: usize,
    length: usize,
    received: usize,
}

impl Capped {
    fn new(file: File, limit: usize) -> Self {
        Self { file, limit, length: 0, received: 0 }
    }

    /// `chunk` must be well under a quarter of the limit.
    fn append(&mut self, chunk: &[u8]) -> io::Result<()> {
        if self.length + chunk.len() > self.limit {
            self.cut()?;
        }
        self.received += chunk.len();
        self.write(chunk)
    }

    fn cut(&mut self) -> io::Result<()> {
        let (head, tail, end) = (self.limit / 2, self.limit / 4, self.length);
        self.length = head;
        self.write(cut_mark(self.received - head - tail).as_bytes())?;
        let mut buffer = vec![0; CHUNK];
        for start in (end - tail..end).step_by(CHUNK) {
            let part = &mut buffer[..CHUNK.min(end - start)];
            self.file.read_exact_at(part, start as u64)?;
            self.write(part)?;
        }
        self.file.set_len(self.length as u64)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all_at(bytes, self.length as u64)?;
        self.length += bytes.len();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_file_keeps_both_ends_and_counts_what_was_cut() {
        let mut capped = Capped::new(tempfile::tempfile().unwrap(), 400);
        let all: String = (0..1000).map(|line| format!("{line:04}\n")).collect();
        for line in all.as_bytes().chunks(5) {
            capped.append(line).unwrap();
        }
        let kept = io::read_to_string(capped.file).unwrap();
        let tail = kept.split_once("…]\n").unwrap().1.len();
        let cut = cut_mark(all.len() - 200 - tail);
        assert_eq!(kept, format!("{}{cut}{}", &all[..200], &all[all.len() - tail..]));
        assert!(kept.len() <= 400 && tail >= 100);
    }
}
