//! What a test run says about itself: counts, and the names of the tests that failed.
//!
//! A waiver covers named tests only, so each reader also says when its list may not be all.

mod cargo;
mod go;
mod jest;
pub mod junit;
mod nextest;
mod node;
mod pytest;
mod tape;
mod unittest;
mod vitest;
mod wrapper;

use std::collections::HashSet;

use crate::model::{TestCounts, Verdict};

const NAMES: usize = 1000;
const NAME_BYTES: usize = 500;

#[derive(Debug, Default)]
pub struct Report {
    /// Whether any runner gave a count.
    counted: bool,
    counts: TestCounts,
    failing: Vec<String>,
    seen: HashSet<String>,
    /// Tests passed, and the runner did not say how many.
    uncounted: bool,
    /// Something other than a named test failed, or the runner stopped early.
    incomplete: bool,
    /// The exit code by which the runner says that it found no test.
    empty_exit: Option<i32>,
}

const READERS: [fn(&str, &mut Report); 9] = [
    cargo::read,
    nextest::read,
    pytest::read,
    unittest::read,
    go::read,
    jest::read,
    vitest::read,
    node::read,
    tape::read,
];

/// `output` is plain text, and `files` is what the run's JUnit files say.
pub fn read(command: &str, output: &str, files: Report) -> Report {
    let (mut report, mut runners) = (Report::default(), 0);
    for reader in READERS {
        let mut part = Report::default();
        reader(output, &mut part);
        if part.counted {
            runners += 1;
            report.merge(part);
        }
    }
    // The files mostly repeat the output, so they are used only where they say more.
    if files.counted && (report.ran() == 0 || files.counts.failed > report.failing.len() as u64) {
        let incomplete = files.incomplete || report.incomplete || !report.failing.is_empty();
        report = Report { incomplete, empty_exit: report.empty_exit, ..files };
        runners = runners.max(1);
    } else {
        report.incomplete |= files.incomplete;
    }
    wrapper::read(command, output, runners, &mut report);
    report
}

impl Report {
    pub fn ran_nothing(&self, exit: i32) -> bool {
        let zero = self.counted && self.ran() == 0 && !self.uncounted && !self.incomplete;
        zero && (exit == 0 || Some(exit) == self.empty_exit)
    }

    /// For output of which a part is missing.
    pub fn lose_counts(&mut self) {
        self.counted = false;
    }

    /// The counts, the failing tests, and whether those are known to be all that fail.
    pub fn finish(self, verdict: Verdict) -> (Option<TestCounts>, Vec<String>, bool) {
        let failed = self.counts.failed;
        // A build that broke before any test ran has no count, rather than a count of zero.
        let broken = self.ran() == 0 && matches!(verdict, Verdict::Failed | Verdict::TimedOut);
        let unknown = broken || self.uncounted && failed == 0;
        let counts = (self.counted && !unknown).then_some(self.counts);
        let looks_whole = counts.is_some() && failed > 0 && failed == self.failing.len() as u64;
        (counts, self.failing, looks_whole && !self.incomplete)
    }

    fn ran(&self) -> u64 {
        self.counts.passed.saturating_add(self.counts.failed)
    }

    fn merge(&mut self, other: Self) {
        // One runner's extra name must not make up for another's missing one.
        self.incomplete |= other.incomplete || other.failing.len() as u64 > other.counts.failed;
        self.uncounted |= other.uncounted;
        self.empty_exit = other.empty_exit.or(self.empty_exit);
        self.count(other.counts.passed, other.counts.failed, other.counts.skipped);
        other.failing.iter().for_each(|name| self.name(name));
    }

    fn count(&mut self, passed: u64, failed: u64, skipped: u64) {
        self.counted = true;
        self.counts.passed = self.counts.passed.saturating_add(passed);
        self.counts.failed = self.counts.failed.saturating_add(failed);
        self.counts.skipped = self.counts.skipped.saturating_add(skipped);
    }

    fn name(&mut self, name: &str) {
        // Cut short, two names could become one.
        self.incomplete |= name.len() > NAME_BYTES || self.failing.len() == NAMES;
        let name = name[..name.floor_char_boundary(NAME_BYTES)].trim();
        if self.failing.len() < NAMES && self.seen.insert(name.to_owned()) {
            self.failing.push(name.to_owned());
        }
    }
}

/// Sums the numbers that stand before any of `words`, as in "3 failed, 1 error".
fn tally(summary: &str, words: &[&str]) -> u64 {
    let parts = summary.split([',', ';', '|', ':']).filter_map(|part| {
        let mut part = part.split_whitespace();
        let count = number(part.next()?);
        words.contains(&part.next()?).then_some(count)
    });
    parts.sum()
}

/// A count that is too large to be true is none.
fn number(digits: &str) -> u64 {
    digits.parse::<u32>().map_or(0, u64::from)
}

/// A name within its file, package or suite, which is cut so that joining stays cheap.
fn within(scope: &str, separator: &str, name: &str) -> String {
    let scope = &scope[..scope.floor_char_boundary(NAME_BYTES)];
    if scope.is_empty() { name.to_owned() } else { format!("{scope}{separator}{name}") }
}

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod tests;
