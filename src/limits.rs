//! Sizes past which input is refused or output is cut.

use crate::{Code, Error, Result};

pub const KIB: usize = 1024;
pub const MIB: usize = 1024 * KIB;

pub const TITLE_CHARS: usize = 500;
pub const NAME_BYTES: usize = 64;
/// A description, an artifact, or any other text that a person or an agent hands in.
pub const TEXT_BYTES: usize = MIB;
pub const REQUEST_BYTES: usize = 2 * MIB;
pub const ATTACHMENT_BYTES: usize = 25 * MIB;
pub const ATTACHMENTS: usize = 20;
pub const PLAN_STEPS: usize = 200;
pub const PROVIDER_LINE_BYTES: usize = 64 * MIB;
pub const RAW_OUTPUT_BYTES: usize = 64 * MIB;
pub const DIFF_FILE_BYTES: usize = MIB;
pub const DIFF_TOTAL_BYTES: usize = 10 * MIB;
/// How much of a command's output is kept with its result and shown to agents.
pub const EXCERPT_BYTES: usize = 16 * KIB;
pub const PAGE_ITEMS: usize = 200;
pub const LOG_TAIL_BYTES: usize = 256 * KIB;
pub const LOG_FILES: usize = 5;

/// The largest body that a path of the API takes. An attachment travels in base64.
pub fn request_bytes(path: &str) -> usize {
    match path.trim_start_matches("/api/") {
        "attachments" => 34 * MIB,
        _ => REQUEST_BYTES,
    }
}

pub fn check_text(what: &str, text: &str) -> Result<()> {
    if text.len() <= TEXT_BYTES {
        return Ok(());
    }
    let message = format!("The {what} has {} bytes; the limit is 1 MiB.", text.len());
    Err(Error::new(Code::TooLarge, message).next("Shorten it, or point to a file in the repo."))
}

/// Keeps the start and the end of a text within about `bytes`, and marks the cut.
pub fn excerpt(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let (head, tail) = (head_of(text, bytes / 4), tail_of(text, bytes - bytes / 4));
    format!("{head}{}{tail}", cut_mark(text.len() - head.len() - tail.len()))
}

/// Half of a secret would not be recognised, so a cut takes along a word of up to this length.
const WORD_BYTES: usize = 2 * KIB;

fn is_in_word(c: char) -> bool {
    c.is_ascii_graphic() && c != '"'
}

fn head_of(text: &str, bytes: usize) -> &str {
    let head = &text[..text.floor_char_boundary(bytes)];
    let whole = head.trim_end_matches(is_in_word);
    if whole.is_empty() || head.len() - whole.len() > WORD_BYTES { head } else { whole }
}

/// The end of a text, within `bytes`.
pub fn tail_of(text: &str, bytes: usize) -> &str {
    let Some(from) = text.len().checked_sub(bytes) else { return text };
    let tail = &text[text.ceil_char_boundary(from)..];
    let whole = tail.trim_start_matches(is_in_word);
    if whole.is_empty() || tail.len() - whole.len() > WORD_BYTES { tail } else { whole }
}

pub fn cut_mark(bytes: usize) -> String {
    format!("\n[… {bytes} bytes cut …]\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_keeps_both_ends_and_whole_characters() {
        assert_eq!(excerpt("short", 8), "short");
        assert_eq!(excerpt("一二三四五六七八", 16), "一\n[… 9 bytes cut …]\n五六七八");
    }

    #[test]
    fn no_cut_leaves_part_of_a_word() {
        let text = format!("key {0} and {0} end", "s3cret".repeat(8));
        assert_eq!(excerpt(&text, 60), "key \n[… 101 bytes cut …]\n end");
    }
}
