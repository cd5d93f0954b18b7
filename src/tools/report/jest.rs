//! Jest.

use super::{Report, tally, within};

pub fn read(output: &str, report: &mut Report) {
    let (mut failing_file, mut previous) = (None, "");
    for line in output.lines() {
        // With colours on, the mark is padded.
        if let Some(file) = line.trim_start().strip_prefix("FAIL ") {
            // A slow file has its time after it.
            let file =
                file.rsplit_once(" (").filter(|_| file.ends_with(')')).map_or(file, |it| it.0);
            failing_file = Some(file.trim().trim_start_matches("./"));
        } else if line.trim_start().starts_with("PASS ") {
            failing_file = None;
        } else if let (Some(file), Some(title)) = (failing_file, line.strip_prefix("  ● ")) {
            match title {
                "Console" => {}
                "Test suite failed to run" => report.incomplete = true,
                _ => report.name(&within(file, " › ", title)),
            }
        } else if line.starts_with("Tests: ") && previous.starts_with("Test Suites: ") {
            let count = |words| tally(line, words);
            report.count(count(&["passed"]), count(&["failed"]), count(&["skipped", "todo"]));
            // "1 failed, 1 of 2 total" after a bail, but also when files were skipped.
            if let Some((_, total)) = previous.split_once(" of ") {
                let seen = tally(previous, &["failed", "passed", "skipped"]);
                report.incomplete |= seen < tally(total, &["total"]);
            }
            failing_file = None;
        } else if line.starts_with("No tests found, exiting with code ") {
            report.count(0, 0, 0);
            report.empty_exit = Some(1);
        }
        previous = line;
    }
}
