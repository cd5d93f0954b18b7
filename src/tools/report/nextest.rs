//! `cargo nextest run`.

use regex::regex;

use super::{Report, tally};

pub fn read(output: &str, report: &mut Report) {
    let summaries =
        regex!(r"(?m)^ +Summary \[ *[0-9.]+s\] [0-9]+(/[0-9]+)? tests? run: (.*)\n((?: .*\n)*)");
    let failures = regex!(
        r"(?m)^ *(?:TRY [0-9]+ )?(?:FAIL[A-Z +]*|TIMEOUT|TMT|SIG[A-Z]+|ABORT|XFAIL|LEAK-FAIL) \[.*?s\] (?:\(.*?\) )?(.+)"
    );
    for summary in summaries.captures_iter(output) {
        let count = |words| tally(&summary[2], words);
        report.count(count(&["passed"]), count(&["failed", "timed", "exec"]), count(&["skipped"]));
        // "2/4 tests run"
        report.incomplete |= summary.get(1).is_some();
        report.empty_exit = Some(4);
        failures.captures_iter(&summary[3]).for_each(|it| report.name(&it[1]));
    }
}
