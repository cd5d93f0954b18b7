//! Text from users, agents and git, made safe and readable.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use workspace_core::limits::{TEXT_BYTES, check_text};
use workspace_core::{Code, Error, Result};

/// Removes whatever a terminal would act on.
pub fn clean(text: impl Display) -> String {
    console::strip_ansi_codes(&text.to_string()).replace(is_control, "")
}

/// Spells out whatever a terminal would act on, for text that a person approves as it is.
pub fn reveal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// The second set reorders the text around it.
fn is_control(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn one_line(text: impl Display) -> String {
    clean(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One of the model's words, as a person would write it.
pub fn words(word: impl Display) -> String {
    word.to_string().replace('_', " ")
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(", ")
}

/// Empty for `None`.
pub fn maybe(value: Option<impl Display>) -> String {
    value.map(|it| it.to_string()).unwrap_or_default()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn time(at: Timestamp) -> String {
    at.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn ago(at: Timestamp) -> String {
    match Timestamp::now().duration_since(at).as_mins() {
        ..1 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

/// Reads a text file as people really save it. `-` is standard input.
pub fn read(path: &Path) -> Result<String> {
    if path == Path::new("-") {
        return decode("standard input", std::io::stdin().lock());
    }
    let name = path.display().to_string();
    decode(&name, File::open(path).map_err(|cause| Error::io(format!("read {name}"), cause))?)
}

fn decode(name: &str, source: impl Read) -> Result<String> {
    // UTF-16 with CRLF takes up to four bytes for each one that is kept, and two for its mark.
    const MOST: usize = 4 * TEXT_BYTES + 2;
    let mut bytes = Vec::new();
    let read = source.take(MOST as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::io(format!("read {name}"), cause))? > MOST {
        return Err(Error::new(Code::TooLarge, format!("The text of {name} is over 1 MiB."))
            .next("Shorten it, or point to a file in the repo."));
    }
    let text = workspace_core::text::decode(name, &bytes)?;
    check_text(&format!("text of {name}"), &text)?;
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let utf16 =
            |to: fn(u16) -> [u8; 2]| "\u{feff}支付\r\nb".encode_utf16().flat_map(to).collect();
        let plain = ["支付\nb".into(), "支付\rb".into(), "\u{feff}支付\r\nb".into()];
        let files: [Vec<u8>; 2] = [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
        for bytes in files.into_iter().chain(plain) {
            assert_eq!(decode("a.md", bytes.as_slice()).unwrap(), "支付\nb");
        }
    }

    #[test]
    fn bytes_that_are_no_text_and_endless_input_are_refused_by_name() {
        for bytes in [b"caf\xe9".as_slice(), b"a\0b\0", b"\xff\xfea"] {
            let error = decode("a.md", bytes).unwrap_err();
            assert_eq!((error.code, error.message.contains("a.md")), (Code::Invalid, true));
        }
        assert_eq!(decode("a.md", std::io::repeat(b'x')).unwrap_err().code, Code::TooLarge);
    }

    #[test]
    fn no_control_sequence_reaches_the_terminal() {
        let text = "a\x1b[2J\x1b[31mb\r\x07\u{9b}\u{202e}\tc\n";
        assert_eq!(clean("a\x1b[2J\x1b[31mb\r\x07\u{202e}\tc\n"), "ab\tc\n");
        assert!(!clean("\x1b]52;c;eA==\x07\u{9b}\x1b").contains(char::is_control));
        assert_eq!(reveal(text), "a\\u{1b}[2J\\u{1b}[31mb\\r\\u{7}\\u{9b}\\u{202e}\tc\n");
    }
}
