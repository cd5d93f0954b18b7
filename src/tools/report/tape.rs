//! tape, which counts assertions. Each test's name is a TAP comment above its assertions.

use regex::regex;

use super::{Report, number, within};

pub fn read(output: &str, report: &mut Report) {
    // The two spaces tell it from `node --test`.
    let summaries = regex!(r"(?m)^# tests ([0-9]+)\n# pass  [0-9]+$((?:\n# [a-z]+  [0-9]+)*)");
    for summary in summaries.captures_iter(output) {
        let [all, rest] = summary.extract().1;
        let count = |label| rest.lines().find_map(|it| it.strip_prefix(label)).map_or(0, number);
        // Its own count of passes includes the skipped ones.
        let (failed, skipped) = (count("# fail  "), count("# skip  "));
        report.count(number(all).saturating_sub(failed + skipped), failed, skipped);
    }
    if !report.counted {
        return;
    }
    let mut test = "";
    for line in output.lines() {
        if let Some(name) = line.strip_prefix("# ") {
            test = name;
        } else if let Some(rest) = line.strip_prefix("not ok ").filter(|it| !it.contains(" # TODO"))
        {
            report.name(&within(test, " > ", rest.split_once(' ').map_or("", |it| it.1)));
        }
    }
}
