//! Python's unittest, which Django's runner is too.

use std::collections::HashSet;

use regex::regex;

use super::{Report, number};

pub fn read(output: &str, report: &mut Report) {
    let summaries =
        regex!(r"(?m)^Ran ([0-9]+) tests? in [0-9.]+s\n\n(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$");
    let failures = regex!(r"(?m)^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \((\S+?)\)(.*)");
    let mut start = 0;
    for summary in summaries.captures_iter(output) {
        let end = summary.get_match().start();
        // Each failing subtest is a failure, yet all of them are one test that ran.
        let (mut tests, mut blocks) = (HashSet::new(), 0);
        for failure in failures.captures_iter(&output[start..end]) {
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
            parts.filter(|(word, _)| words.contains(word)).map(|(_, it)| number(it)).sum()
        };
        let failed = count(&["failures", "errors", "unexpected successes"]);
        let skipped = count(&["skipped", "expected failures"]);
        let ran = number(&summary[1]);
        let others = skipped + tests.len() as u64 + failed.saturating_sub(blocks);
        report.count(ran.saturating_sub(others), failed, skipped);
        // Skipped classes and subtests, and in Python 3.12.1 all skips, are not among those run.
        report.uncounted |= ran > 0 && ran <= others && &summary[2] == "OK";
        report.empty_exit = Some(5);
    }
}
