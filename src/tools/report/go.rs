//! `go test`. Without `-v` it names failures only, and says of a package just that it passed.

use super::{NAMES, Report, within};

pub fn read(output: &str, report: &mut Report) {
    // A package's name comes after its tests.
    let (mut passed, mut skipped, mut failed, mut names) = (0, 0, 0, Vec::new());
    let (mut verbose, mut ended) = (false, false);
    for line in output.lines() {
        // A test that prints no newline leaves its text in front of the mark.
        if let Some((_, name)) = line.split_once("--- FAIL: ") {
            failed += 1;
            if names.len() < NAMES {
                names.push(name.split(' ').next().unwrap_or(name));
            }
        } else if line.contains("--- PASS: ") {
            passed += 1;
        } else if line.contains("--- SKIP: ") {
            skipped += 1;
        } else if line.starts_with("=== RUN ") {
            verbose = true;
        } else if line == "FAIL" {
            // A panic, a timeout or an exit ends the package before this line.
            ended = true;
        } else if let Some((mark @ ("ok  " | "FAIL" | "?   "), rest)) = line.split_once('\t') {
            let (package, note) = rest.split_once('\t').unwrap_or((rest, ""));
            report.incomplete |= mark == "FAIL" && (failed == 0 || !ended);
            if mark == "ok  " && !verbose && !note.contains("[no tests to run]") {
                report.uncounted = true;
                passed = 1;
            }
            report.count(passed, failed, skipped);
            names.drain(..).for_each(|name| report.name(&within(package, " ", name)));
            (passed, skipped, failed, verbose, ended) = (0, 0, 0, false, false);
        }
    }
}
