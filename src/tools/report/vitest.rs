//! Vitest.

use super::{Report, tally};

pub fn read(output: &str, report: &mut Report) {
    let (mut among_tests, mut previous) = (false, "");
    for line in output.lines().map(str::trim) {
        if line.starts_with('⎯') && line.contains(' ') {
            among_tests = line.contains(" Failed Tests ");
            report.incomplete |= line.contains(" Failed Suites ") || line.contains(" Unhandled ");
        } else if let Some(name) = line.strip_prefix("FAIL  ").filter(|_| among_tests) {
            report.name(name);
        } else if let Some(tests) = line.strip_prefix("Tests  ")
            && let Some(files) = previous.strip_prefix("Test Files  ")
        {
            let count = |words| tally(tests, words);
            report.count(count(&["passed"]), count(&["failed"]), count(SKIPPED));
            report.incomplete |= is_short(files) || is_short(tests);
        } else if line.starts_with("No test files found, exiting with code ") {
            report.count(0, 0, 0);
            report.empty_exit = Some(1);
        }
        previous = line;
    }
}

const SKIPPED: &[&str] = &["skipped", "todo", "expected"];

/// After a bail, the parts of "1 failed | 1 passed (5)" do not add up.
fn is_short(summary: &str) -> bool {
    let total = summary.rsplit_once('(').and_then(|(_, it)| it.trim_end_matches(')').parse().ok());
    tally(summary, &["passed", "failed"]) + tally(summary, SKIPPED) < total.unwrap_or(0)
}
