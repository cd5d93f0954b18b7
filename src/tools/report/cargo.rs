//! `cargo test`: one result per binary, and one for each crate's doc-tests.

use super::{Report, tally, within};

pub fn read(output: &str, report: &mut Report) {
    let (mut binary, mut listed) = ("", None::<Vec<&str>>);
    let (mut started, mut finished, mut failed_binaries, mut failed_targets) = (0, 0, 0, None);
    for line in output.lines() {
        if let Some(target) = line.strip_prefix("     Running ") {
            // `tests/api.rs (target/debug/deps/api-14943844c8ca6ed4)`. Two binaries may each
            // have a test of one name, and the hash differs between worktrees.
            let file = target.rsplit('/').next().unwrap_or_default();
            binary = file.rsplit_once('-').map_or("", |(name, _)| name);
            started += usize::from(target.contains(".rs ("));
        } else if line.starts_with("   Doc-tests ") {
            binary = "";
            started += 1;
        } else if line == "failures:" {
            // The first such heading is over what the tests printed; the last is over their names.
            listed = Some(Vec::new());
        } else if let Some(result) = line.strip_prefix("test result: ") {
            let (_, summary) = result.split_once(". ").unwrap_or_default();
            let count = |word| tally(summary, &[word]);
            report.count(count("passed") + count("measured"), count("failed"), count("ignored"));
            for name in listed.take().into_iter().flatten() {
                report.name(&within(binary, " ", name));
            }
            finished += 1;
            failed_binaries += u64::from(count("failed") > 0);
        } else if let (Some(names), Some(name)) = (&mut listed, line.strip_prefix("    ")) {
            names.push(name);
        } else if line.starts_with("error: ") && line.ends_with(" failed:") {
            failed_targets = Some(tally(line, &["target", "targets"]));
        }
    }
    // Only --no-fail-fast ends with the failed targets. One with no result has crashed.
    report.incomplete |= failed_targets.unwrap_or(0) != failed_binaries;
    // A binary with its own harness prints what it likes.
    report.uncounted |= started > finished && report.ran() == 0;
}
