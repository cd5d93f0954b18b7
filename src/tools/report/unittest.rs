//! Python's unittest, which Django's runner is too.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::Report;
use crate::secret::pattern;

static SUMMARY: LazyLock<Regex> =
    pattern!(r"(?m)^Ran ([0-9]+) tests? in [0-9.]+s\n\n(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$");
static FAILURE: LazyLock<Regex> =
    pattern!(r"(?m)^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \((\S+?)\)(.*)");

pub fn read(output: &str, report: &mut Report) {
    let mut start = 0;
    for summary in SUMMARY.captures_iter(output) {
        let end = summary.get_match().start();
        // Each failing subtest is a failure, yet all of them are one test that ran.
        let (mut tests, mut blocks) = (HashSet::new(), 0);
        for failure in FAILURE.captures_iter(&output[start..end]) {
            let (_, [method, scope, subtest]) = failure.extract();
            blocks += 1;
            if method.starts_with("setUp") || method.starts_with("tearDown") {
                continue;
            }
            tests.insert((method, scope));
            if !scope.starts_with("unittest.loader.") {
                // Before Python 3.11 the scope lacks the method.
                let class = scope.strip_suffix(&format!(".{method}")).unwrap_or(scope);
                report.name(&format!("{class}.{method}{subtest}"));
            }
        }
        start = end;

        let details = summary.get(3).map_or("", |it| it.as_str());
        let count = |words: &[&str]| -> u64 {
            let parts = details.split(", ").filter_map(|it| it.split_once('='));
            let chosen = parts.filter(|(word, _)| words.contains(word));
            chosen.filter_map(|(_, number)| number.parse::<u32>().ok()).map(u64::from).sum()
        };
        let failed = count(&["failures", "errors", "unexpected successes"]);
        let skipped = count(&["skipped", "expected failures"]);
        let ran: u64 = summary[1].parse().unwrap_or(0);
        let others = skipped + tests.len() as u64 + failed.saturating_sub(blocks);
        report.count(ran.saturating_sub(others), failed, skipped);
        // Skipped classes and subtests, and in Python 3.12.1 all skips, are not among those run.
        report.uncounted |= ran > 0 && ran <= others && &summary[2] == "OK";
        report.empty_exit = Some(5);
    }
}
