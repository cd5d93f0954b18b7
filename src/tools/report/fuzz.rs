//! Garbled runs of real test runners.

use super::*;
use crate::fuzz::cases;
use crate::limits::EXCERPT_BYTES;
use crate::tools::run::verdict;
use crate::tools::{Purpose, output};

#[test]
fn fuzzed_output_neither_panics_nor_turns_a_red_run_green() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/tools/report/fixtures");
    let mut paths: Vec<_> = crate::disk::entries(folder.as_ref()).collect();
    paths.sort();
    let samples: Vec<_> = paths.iter().map(|it| std::fs::read_to_string(it).unwrap()).collect();
    for mut dice in cases(3000) {
        let mut raw = dice.pick(&samples).clone();
        for _ in 0..=dice.below(6) {
            let other = dice.pick(&samples);
            dice.garble(&mut raw, other);
        }
        let exit = *dice.pick(&[0, 1, 5, 101]);
        let check = || {
            let (text, mut files) = (output::plain(&raw), Report::default());
            junit::read(&raw, &mut files);
            let command = raw.lines().next().unwrap_or_default().trim_start_matches("$ ");
            let report = read(command, &text, files);
            let verdict = verdict(Some(exit), &report, Purpose::Test);
            let (counts, failing, all_named) = report.finish(verdict);
            assert!(exit == 0 || verdict != Verdict::Passed);
            assert!(failing.len() <= NAMES && failing.iter().all(|it| it.len() <= NAME_BYTES));
            if all_named {
                assert_eq!(counts.map(|it| it.failed), Some(failing.len() as u64));
                assert!(failing.iter().all(|it| !it.is_empty()), "a waiver needs names");
            }
            let shown =
                output::shorten(&text.repeat(1 + EXCERPT_BYTES / (text.len() + 99)), verdict);
            assert!(shown.len() <= EXCERPT_BYTES + 100);
            assert!(!shown.contains(|it: char| it.is_control() && !"\n\t".contains(it)));
        };
        assert!(std::panic::catch_unwind(check).is_ok(), "exit {exit} after {raw:?}");
    }
}
