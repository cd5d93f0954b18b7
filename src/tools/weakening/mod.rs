//! Signs, in the files of a change, that its tests prove less than they did.

mod settings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use regex::regex;

use super::file_name;
use crate::limits::excerpt;
use crate::model::{Weakening, WeakeningKind};

const MOST_FINDINGS: usize = 200;
const NAMED_TESTS: usize = 10;
const NAME_BYTES: usize = 200;

/// Is shown each changed file, and then says what it found.
pub struct Weakenings<'a> {
    command: &'a str,
    found: Vec<Weakening>,
    /// The tests that each file lost, and whether the file went with them.
    lost: Vec<(String, Vec<String>, bool)>,
    /// The tests and the test files that are new, which may be lost ones that moved.
    gained: Vec<String>,
}

impl<'a> Weakenings<'a> {
    /// `command` runs the tests.
    pub fn new(command: &'a str) -> Self {
        Self { command, found: Vec::new(), lost: Vec::new(), gained: Vec::new() }
    }

    /// `None` is a file that is not there.
    pub fn compare(&mut self, path: &str, old: Option<&str>, new: Option<&str>) {
        let [before, after] = [old, new].map(Option::unwrap_or_default);
        let is_test_file = is_test_file(path);
        // Only Rust keeps tests beside the code. Elsewhere, a test outside a test file is not run.
        let holds_tests = is_test_file || path.ends_with(".rs");
        let tests = |text| if holds_tests { names(text) } else { Vec::new() };
        let (had, has) = (tests(before), tests(after));

        let is_script = had.is_empty() && has.is_empty() && settings::is_named(path, self.command);
        if let Some(what) = settings::changed(path, before, after, is_script) {
            let how = match (old, new) {
                (None, _) => "is new, and sets",
                (_, None) => "was deleted, and with it",
                _ => "changes",
            };
            return self.add(WeakeningKind::Configuration, path, format!("{how} {what}"));
        }
        if holds_tests {
            let added = surplus(skip_marks(after), skip_marks(before));
            if !added.is_empty() {
                let what = format!("newly skips tests: {}", list(added));
                self.add(WeakeningKind::Skipped, path, what);
            }
        }
        let (mut lost, is_deleted) = (surplus(had.clone(), has.clone()), new.is_none());
        self.gained.extend(surplus(has, had));
        // With no test that is known here, a file can still be seen to have moved.
        if is_test_file && old.is_none() {
            self.gained.push(file_name(path).into());
        } else if is_test_file && is_deleted && lost.is_empty() {
            lost.push(file_name(path).into());
        }
        self.lost.push((path.into(), lost, is_deleted));
    }

    pub fn finish(mut self) -> Vec<Weakening> {
        let mut gained = tally(std::mem::take(&mut self.gained));
        for (path, mut names, is_deleted) in std::mem::take(&mut self.lost) {
            names.retain(|name| !take(&mut gained, name));
            if names == [file_name(&path)] {
                self.add(WeakeningKind::DeletedFile, &path, "was deleted".into());
            } else if is_deleted && !names.is_empty() {
                let what = format!("was deleted, with its tests: {}", list(names));
                self.add(WeakeningKind::DeletedFile, &path, what);
            } else if !names.is_empty() {
                let what = format!("no longer has these tests: {}", list(names));
                self.add(WeakeningKind::RemovedTests, &path, what);
            }
        }
        self.found.sort_by_key(|it| it.kind);
        if let Some(first) = self.found.get(MOST_FINDINGS).cloned() {
            let message =
                format!("{} more files are not listed.", self.found.len() - MOST_FINDINGS);
            self.found.splice(MOST_FINDINGS.., [Weakening { path: None, message, ..first }]);
        }
        self.found
    }

    fn add(&mut self, kind: WeakeningKind, path: &str, what: String) {
        let message = format!("{path} {what}.");
        self.found.push(Weakening { kind, path: Some(path.into()), message });
    }
}

fn is_test_file(path: &str) -> bool {
    let source = regex!(
        r"\.(?:rs|py|go|[cm]?[jt]sx?|java|kts?|scala|groovy|cs|fs|rb|php|swift|exs?|dart|c|cc|cpp|sh|bats|lua)$"
    );
    let of_tests = regex!(
        r"(?x) (?:^|/) (?:tests?|__tests__|specs?|e2e) /
    | (?:^|/) (?:test_[^/]*|tests?) \.[a-z]+$
    | [._-] (?:tests?|spec) \.[a-z]+$
    | [a-z0-9] (?:Tests?|Spec) \.[a-z]+$"
    );
    source.is_match(path) && of_tests.is_match(path)
}

/// `only` skips every other test.
fn skip_marks(text: &str) -> Vec<String> {
    let marks = regex!(
        r"(?mx-u) \#\[ (?:cfg_attr\([\x20-\x7e]*?)? ignore\b
    | \bmark\.(?:skip|skipif|xfail)\b | \bpytest\.(?:skip|xfail|importorskip)\b
    | @(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b | \b[sS]kipTest\b
    | \b[tb]\.Skip(?:f|Now)?\( | ^//go:build\ ignore
    | \b(?:it|test|describe|suite|context|this|t)\.(?:skip|skipIf|todo|only|failing|fails|fixme)\b
    | ^[\ \t]*[xf](?:it|test|describe|context)[(\ ] | \b(?:skip|todo):\ ?true
    | @(?:Disabled|Ignore)\b | \[Ignore\b | \(Skip\ ?= | \bmarkTestSkipped\b
    | ^[\ \t]*(?:skip|pending)(?:$|\ [\x22'])"
    );
    marks.find_iter(text).map(|it| it.as_str().trim().into()).collect()
}

fn names(text: &str) -> Vec<String> {
    // The one group that matches is the test's name.
    let tests = regex!(
        r#"(?mx) ^[\ \t]* (?:
        \#\[ (?:[a-z_]+::)* (?:test|rstest) [\](] [^{]*? fn\ ([A-Za-z0-9_]+)
      | (?:async\ )? def\ (test[A-Za-z0-9_]*)
      | func\ (?:\([^)\n]*\)\ )? ((?:Test|Fuzz|test)[A-Za-z0-9_]*) \(
      | [xf]?(?:it|test) (?:\.[a-z]+)? [(\ ] \s* (?: '([^'\n]*)' | "([^"\n]*)" | `([^`\n]*)` )
        \s* (?:,|do|\)\ *\{)
      | (?: @Test | @ParameterizedTest | \[(?:Fact|Theory|Test|TestMethod) ) (?-u:\b)
        [^{]*? (?:void|fun|Task)\ ([A-Za-z0-9_]+)
      | public\ function\ (test[A-Za-z0-9_]*)
    )"#
    );
    let name =
        |found: regex::Captures| Some(found.iter().skip(1).flatten().next()?.as_str().into());
    tests.captures_iter(text).filter_map(name).collect()
}

/// What is left of `items` once each of `known` has taken one that equals it.
fn surplus(mut items: Vec<String>, known: Vec<String>) -> Vec<String> {
    let mut known = tally(known);
    items.retain(|item| !take(&mut known, item));
    items
}

fn tally(items: Vec<String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn take(counts: &mut BTreeMap<String, usize>, item: &str) -> bool {
    counts.get_mut(item).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
}

fn list(names: Vec<String>) -> String {
    let shown = names.iter().take(NAMED_TESTS).map(|name| excerpt(name, NAME_BYTES));
    let more = names.len().checked_sub(NAMED_TESTS).filter(|more| *more > 0);
    shown.chain(more.map(|more| format!("and {more} more"))).collect::<Vec<_>>().join(", ")
}
