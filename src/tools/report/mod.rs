//! What a test run says about itself: counts, and the names of the tests that failed.
//!
//! A waiver covers named tests only, so each reader also says when its list may not be all.

pub mod junit;

use std::collections::HashSet;

use crate::model::{TestCounts, Verdict};

/// Ends `failing` when a failure may be hidden although each counted one has a name. The counts
/// stay the runner's own, and no longer agree with the list, so no waiver covers the run.
pub const MORE_MAY_FAIL: &str = "(the run was incomplete; more may fail)";

const NAMES: usize = 1000;
const NAME_BYTES: usize = 500;

#[derive(Debug, Default)]
pub struct Report {
    /// Whether any runner gave a count.
    counted: bool,
    counts: TestCounts,
    failing: Vec<String>,
    /// Tests passed, and the runner did not say how many.
    uncounted: bool,
    /// Something other than a named test failed, or the runner stopped early.
    incomplete: bool,
    /// The exit code by which the runner says that it found no test.
    empty_exit: Option<i32>,
}

pub fn read(_command: &str, _output: &str, files: Report) -> Report {
    files
}

impl Report {
    pub fn ran_nothing(&self, exit: i32) -> bool {
        let zero = self.counted && self.counts.passed == 0 && self.counts.failed == 0;
        zero && !self.uncounted && !self.incomplete && (exit == 0 || Some(exit) == self.empty_exit)
    }

    /// For output of which a part is missing.
    pub fn lose_counts(&mut self) {
        self.counted = false;
    }

    pub fn finish(mut self, verdict: Verdict) -> (Option<TestCounts>, Vec<String>) {
        let mut seen = HashSet::new();
        self.failing.retain(|name| seen.insert(name.clone()));
        let TestCounts { passed, failed, .. } = self.counts;
        let empty = passed == 0 && failed == 0;
        let unknown = (self.uncounted && failed == 0) || (self.incomplete && empty);
        let counts = (self.counted && !unknown).then_some(self.counts);
        let looks_whole = counts.is_some() && failed > 0 && failed == self.failing.len() as u64;
        if looks_whole && self.incomplete && verdict == Verdict::Failed {
            self.failing.push(MORE_MAY_FAIL.to_owned());
        }
        (counts, self.failing)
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
        if self.failing.len() < NAMES {
            self.failing.push(name[..name.floor_char_boundary(NAME_BYTES)].trim().to_owned());
        }
    }
}
