//! A command's output, made fit to store and to show.

use regex::regex;

use crate::limits::{EXCERPT_BYTES, cut_mark, excerpt};
use crate::model::Verdict;

/// The text that a terminal would be left with, and nothing that a terminal would obey.
pub fn plain(text: &str) -> String {
    let control = regex!(
        r"(?x) \x1b \[ [0-?]* [\x20-/]* [@-~]
        | \x1b \] [^\x07\x1b\n]* (?:\x07|\x1b\\)
        | \x1b [\x20-/]* [0-~]
        | [\p{Cc}--[\t\n\r\x1b]]+ | \x1b"
    );
    let text = control.replace_all(text, "");
    let mut plain = String::with_capacity(text.len());
    for line in text.lines() {
        // A progress bar draws its line again after each carriage return.
        plain.extend([line.rsplit('\r').find(|it| !it.is_empty()).unwrap_or_default(), "\n"]);
    }
    plain
}

/// Cuts the output to its start, its end and, after a failure, the failures between them.
pub fn shorten(text: &str, verdict: Verdict) -> String {
    let failures = regex!(
        r"(?mx) ^\ *(?: ----\ .+\ stdout\ ---- | error(?:\[E\d+\])?: | thread\ '.+\ panicked
            | =+\ (?:FAILURES|ERRORS)\ = | E\ {3} | (?:FAIL|ERROR)[:\ ] | Traceback\ \(
            | ---\ FAIL: | panic: | ●\ [^C] | not\ ok\  | ✖ | \[ERROR\] )"
    );
    /// Go prints why a test failed before it says that it did.
    const BEFORE: usize = 300;
    const AFTER: usize = 1200;
    let (head, tail) = (EXCERPT_BYTES / 8, EXCERPT_BYTES * 3 / 8);
    if verdict == Verdict::Passed || text.len() <= EXCERPT_BYTES {
        return excerpt(text, EXCERPT_BYTES);
    }

    let end = text.ceil_char_boundary(text.len() - tail);
    let mut done = text.floor_char_boundary(head);
    let mut kept = text[..done].to_owned();
    for failure in failures.find_iter(&text[..end]) {
        let from = text.floor_char_boundary(failure.start().saturating_sub(BEFORE)).max(done);
        let to = text.floor_char_boundary(failure.start() + AFTER).clamp(done, end);
        if kept.len() + (to - from) + tail > EXCERPT_BYTES {
            break;
        }
        kept.extend([&gap(from - done), &text[from..to]]);
        done = to;
    }
    if done <= head {
        return excerpt(text, EXCERPT_BYTES);
    }
    kept + &gap(end - done) + &text[end..]
}

fn gap(bytes: usize) -> String {
    if bytes == 0 { String::new() } else { cut_mark(bytes) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_left_for_a_terminal_to_obey() {
        let raw = "\x1b[1;31mred\x1b[0m\x1b(B\r\n\x1b]0;title\x07 10%\r100%\n\x07\u{9b}\0\tend";
        assert_eq!(plain(raw), "red\n100%\n\tend\n");
    }

    #[test]
    fn a_failure_in_the_middle_survives_the_cut() {
        let noise = "好 passes\n".repeat(20_000);
        let text = format!("start\n{noise}got 1\n--- FAIL: TestSub (0.00s)\n{noise}end\n");
        let short = shorten(&text, Verdict::Failed);
        assert!(short.starts_with("start\n") && short.ends_with("end\n"));
        assert!(short.contains("got 1\n--- FAIL: TestSub"));

        let flood = shorten(&"--- FAIL: TestSub\n".repeat(50_000), Verdict::Failed);
        assert!(flood.len() <= EXCERPT_BYTES + 100);
    }
}
