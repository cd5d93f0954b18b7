//! Recognises shell commands that only read, for machines where no sandbox can enforce that.
//!
//! It knows a small part of the shell and of each program. Whatever it does not know is refused.

use std::path::{Path, PathBuf};

/// The same list for the model, which otherwise learns it one refusal at a time.
pub const ADVICE: &str = "These commands run without asking: cat, ls, head, tail, wc, nl, grep, \
    rg, find, `sed -n 'N,Mp'`, and git diff, log, show, status, blame and ls-files at a repo's \
    root (or with `git -C ROOT`). Join them only with `|`, `&&` or `;`, and use no variables, \
    unquoted globs or redirections.";

/// `roots` are the folders in which git may run. In any other, it could find a repo that a coder
/// made, whose configuration names programs to run.
pub fn only_reads(script: &str, folder: &Path, roots: &[PathBuf]) -> bool {
    let reads = |command: &str| {
        let Ok(words) = shell_words::split(command) else { return false };
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            // The environment of the CLI, with its key, can be read there.
            _ if words.iter().any(|it| it.split('/').skip(1).any(|part| part == "proc")) => false,
            [
                "/bin/bash" | "/usr/bin/bash" | "/bin/zsh" | "/usr/bin/zsh" | "/bin/sh",
                "-c",
                inner,
            ] => only_reads(inner, folder, roots),
            ["git", "-C", root, ref rest @ ..] => roots.contains(&folder.join(root)) && git(rest),
            ["git", ref rest @ ..] => roots.iter().any(|it| it == folder) && git(rest),
            _ => program(&words),
        }
    };
    commands(script).is_some_and(|commands| commands.into_iter().all(reads))
}

/// The commands of a list or a pipeline, if the shell would expand and redirect nothing.
fn commands(script: &str) -> Option<Vec<&str>> {
    let (mut commands, mut start, mut quote) = (Vec::new(), 0, None);
    let mut characters = script.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some('"'), '$' | '`' | '\\') => return None,
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(character),
            (None, '|' | ';' | '&') => {
                let doubled = characters.next_if(|(_, next)| *next == character).is_some();
                if character == '&' && !doubled {
                    return None;
                }
                commands.push(&script[start..at]);
                start = at + 1 + usize::from(doubled);
            }
            (None, _) if character.is_alphanumeric() || " -_./,:=@%+~^".contains(character) => {}
            (None, _) => return None,
        }
    }
    commands.push(&script[start..]);
    Some(commands)
}

fn git(words: &[&str]) -> bool {
    const READERS: &str = "blame diff log ls-files ls-tree merge-base rev-parse show status";
    let words = words.strip_prefix(&["--no-pager"]).unwrap_or(words);
    // Git also takes an unambiguous start of `--output` or `--ext-diff`.
    words.first().is_some_and(|verb| READERS.split(' ').any(|it| it == *verb))
        && none_starts(words, &["--ou", "--ext", "--help", "--show-sig"])
}

fn program(words: &[&str]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return false };
    match (*program, arguments) {
        ("cat" | "ls" | "head" | "tail" | "wc" | "nl" | "pwd" | "echo", _) => true,
        ("grep", _) => {
            none_starts(arguments, &["--filter", "--save", "--pager", "--view", "--conf"])
        }
        ("rg", _) => none_starts(arguments, &["--pre", "--hostname-bin"]),
        ("find", _) => none_starts(arguments, &["-exec", "-ok", "-delete", "-rm", "-fp", "-fls"]),
        ("sed", ["-n", range, files @ ..]) => {
            let lines = range.strip_suffix('p').unwrap_or("?");
            lines.chars().all(|it| it.is_ascii_digit() || it == ',') && none_starts(files, &["-"])
        }
        _ => false,
    }
}

fn none_starts(words: &[&str], prefixes: &[&str]) -> bool {
    !words.iter().any(|word| prefixes.iter().any(|prefix| word.starts_with(prefix)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(script: &str) -> bool {
        only_reads(script, "/w/api".as_ref(), &["/w/api".into(), "/w/web".into()])
    }

    #[test]
    fn plain_reads_are_known() {
        for script in [
            "git diff main...HEAD -- 'a b.txt'",
            "git -C /w/web --no-pager log --oneline HEAD~2 | head -5",
            "/bin/bash -c \"rg -n 'a|b' src/process && sed -n '1,80p' README.md\"",
            "find . -name '*.rs'; ls",
        ] {
            assert!(check(script), "{script}");
        }
    }

    #[test]
    fn whatever_could_write_or_run_something_is_not() {
        for script in [
            "",
            "touch a",
            "./cat a",
            "cat a > b",
            "cat a; rm a",
            "cat a\nrm a",
            "cat a & ls",
            "cat $(rm a)",
            "cat \"`rm a`\"",
            "cat 'a",
            "cat /proc/1/environ",
            "git diff --text README.md /proc/1/environ",
            "A=1 cat a",
            "git diff *",
            "git diff --output=a",
            "git diff '--out'put a",
            "git -c core.pager=x log",
            "git -C nested log",
            "git commit -m x",
            "rg --pre rm a",
            "find . -delete",
            "sed -n 1p -i a",
            "sed -n 'w ap' a",
            "/bin/bash -c 'rm a'",
        ] {
            assert!(!check(script), "{script}");
        }
    }
}
