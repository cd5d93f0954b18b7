//! Keeps the start and the end of a stream in bounded memory.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::limits::cut_mark;

pub struct Capture {
    keep: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    cut: usize,
}

impl Capture {
    pub fn new(keep: usize) -> Self {
        Self { keep, head: Vec::new(), tail: VecDeque::new(), cut: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let half = self.keep / 2;
        let (head, rest) = bytes.split_at(bytes.len().min(half - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(half);
        self.tail.drain(..excess);
        self.cut += excess;
    }

    pub async fn read(&mut self, mut stream: impl AsyncRead + Unpin) {
        let mut buffer = vec![0; 32 * 1024];
        while let Ok(count @ 1..) = stream.read(&mut buffer).await {
            self.push(&buffer[..count]);
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        if self.cut > 0 {
            self.head.extend(cut_mark(self.cut).bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_of_a_long_stream_is_cut_and_marked() {
        let mut capture = Capture::new(4);
        for chunk in ["a", "bcdef", "g"] {
            capture.push(chunk.as_bytes());
        }
        assert_eq!(String::from_utf8(capture.finish()).unwrap(), "ab\n[… 3 bytes cut …]\nfg");
    }
}
