//! Each fixture is a real run: the command, its trimmed output, and its exit code.

use super::*;
use crate::model::TestResult;
use crate::tools::Purpose;
use crate::tools::run::verdict;

fn fixture(name: &str) -> String {
    let path = format!("{}/src/tools/report/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

fn judge(command: &str, output: &str, exit: i32, files: Report) -> String {
    let report = read(command, output, files);
    let verdict = verdict(Some(exit), &report, Purpose::Test);
    let (counts, failing, all_named) = report.finish(verdict);
    let shown =
        counts.map_or("?".into(), |it| format!("{}/{}/{}", it.passed, it.failed, it.skipped));
    let looks_whole =
        !failing.is_empty() && counts.is_some_and(|it| it.failed == failing.len() as u64);
    let more = if looks_whole && !all_named && verdict == Verdict::Failed { ", …" } else { "" };
    let names = failing.join(", ") + more;
    let result = TestResult {
        command: command.into(),
        verdict,
        exit_code: Some(exit),
        counts,
        failing,
        all_named,
        output: String::new(),
        duration_ms: 0,
    };
    let waivable = if result.fails_only(|_| true) { " waivable" } else { "" };
    format!("{verdict:?} {shown}{waivable} [{names}]")
}

/// `input` names fixtures, to be read as one run with the last one's exit code. A part that
/// starts with `$` replaces the command. `expected` has counts as passed/failed/skipped.
#[track_caller]
fn check(input: &str, expected: &str) {
    let (mut command, mut output, mut exit) = (String::new(), String::new(), 0);
    let mut files = Report::default();
    for part in input.split(" + ") {
        if let Some(line) = part.strip_prefix("$ ") {
            command = line.into();
        } else if part.ends_with(".xml") {
            junit::read(&fixture(part), &mut files);
        } else {
            let text = fixture(&format!("{part}.txt"));
            let (first, rest) = text.split_once('\n').unwrap();
            let (body, code) = rest.rsplit_once("exit ").unwrap();
            (command, exit) = (first[2..].into(), code.trim().parse().unwrap());
            output += body;
        }
    }
    assert_eq!(judge(&command, &output, exit, files), expected, "{input}");
}

#[test]
fn cargo() {
    check("cargo-pass", "Passed 2/0/0 []");
    check(
        "cargo-fail",
        "Failed 2/3/1 waivable [calc subtracts, api subtracts, src/lib.rs - f (line 1)]",
    );
    check("cargo-quiet", "Failed 1/1/1 waivable [subtracts]");
    check("cargo-stop", "Failed 1/1/1 [calc subtracts, …]");
    check("cargo-abort", "Failed 1/1/1 [calc subtracts, …]");
    check("cargo-build", "Failed ? []");
    check("cargo-none", "NoTests 0/0/0 []");
    check("cargo-harness", "Passed ? []");
}

#[test]
fn nextest() {
    check("nextest-pass", "Passed 2/0/3 []");
    check("nextest-fail", "Failed 2/2/1 waivable [calc subtracts, calc::api subtracts]");
    check("nextest-stop", "Failed 1/1/1 [calc subtracts, …]");
    check("nextest-none", "NoTests 0/0/0 []");
}

const PYTEST: &str =
    "[test_calc.py::test_sub, test_calc.py::test_text[a - b], test_calc.py::test_db]";

#[test]
fn pytest() {
    check("pytest-pass", "Passed 1/0/0 []");
    for input in ["pytest-fail", "pytest-quiet", "pytest-verbose"] {
        check(input, &format!("Failed 1/3/2 waivable {PYTEST}"));
    }
    check(
        "pytest-subtests",
        "Failed 2/3/1 waivable [test_calc.py::Calc::test_each (i=1), \
         test_calc.py::Calc::test_each (i=2), test_calc.py::Calc::test_sub]",
    );
    check("pytest-unnamed", "Failed 1/3/2 []");
    check("pytest-stop", "Failed 1/1/0 [test_calc.py::test_sub, …]");
    check("pytest-collect", "Failed 0/1/0 []");
    check("pytest-collect-on", &format!("Failed 1/4/2 {PYTEST}"));
    check("pytest-none", "NoTests 0/0/0 []");
    check("pytest-deselected", "NoTests 0/0/0 []");
    check("pytest-skipped", "NoTests 0/0/1 []");
}

#[test]
fn unittest() {
    check("unittest-pass", "Passed 1/0/1 []");
    check(
        "unittest-fail",
        "Failed 1/3/1 waivable [test_calc.Calc.test_each (i=1), test_calc.Calc.test_each (i=2), \
         test_calc.Calc.test_sub]",
    );
    check("unittest-old", "Failed 0/1/0 waivable [test_calc.Calc.test_sub]");
    check("unittest-stop", "Failed 1/1/0 [test_calc.Calc.test_sub, …]");
    check("unittest-import", "Failed 1/1/0 []");
    check("unittest-class", "Failed 0/1/0 []");
    check("unittest-none", "NoTests 0/0/0 []");
    check("unittest-none313", "NoTests 0/0/0 []");
    check("unittest-skip312", "Passed ? []");
}

#[test]
fn go() {
    let names = "example.com/m/calc TestSub, example.com/m/calc TestSub/neg";
    check("go-pass", "Passed ? []");
    check("go-pass-verbose", "Passed 1/0/1 []");
    check("go-fail", &format!("Failed 1/2/0 waivable [{names}]"));
    check("go-fail-verbose", &format!("Failed 3/2/1 waivable [{names}]"));
    check("go-fail + $ go test -failfast ./...", &format!("Failed 1/2/0 [{names}, …]"));
    check("go-build", &format!("Failed 1/2/0 [{names}, …]"));
    check("go-panic", &format!("Failed 0/3/0 [{names}, example.com/m/calc TestBoom, …]"));
    check("go-none", "NoTests 0/0/0 []");
    check("go-filtered", "NoTests 0/0/0 []");
}

const JEST: &str = "calc.test.js › calc › subtracts";

#[test]
fn jest() {
    check("jest-pass", "Passed 1/0/2 []");
    check("jest-fail", &format!("Failed 2/1/2 waivable [{JEST}]"));
    check("jest-verbose", &format!("Failed 2/1/2 waivable [{JEST}]"));
    check("jest-import", &format!("Failed 2/1/2 [{JEST}, …]"));
    check("jest-bail + $ jest", &format!("Failed 1/1/0 [{JEST}, …]"));
    check("jest-none", "NoTests 0/0/0 []");
}

#[test]
fn vitest() {
    let name = "calc.test.js > calc > subtracts";
    check("vitest-pass", "Passed 1/0/2 []");
    check("vitest-fail", &format!("Failed 2/1/2 waivable [{name}]"));
    check("vitest-verbose", &format!("Failed 2/1/2 waivable [{name}]"));
    check("vitest-import", &format!("Failed 2/1/2 [{name}, …]"));
    check("vitest-unhandled", &format!("Failed 2/1/0 [{name}, …]"));
    check("vitest-bail + $ vitest", &format!("Failed 0/1/0 [{name}, …]"));
    check("vitest-none", "NoTests 0/0/0 []");
}

#[test]
fn node() {
    check("node-pass", "Passed 1/0/2 []");
    check("node-fail", "Failed 2/1/2 waivable [calc > subtracts]");
    check("node-nested", "Failed 0/2/1 waivable [outer > inner, outer]");
    check("node-spec", "Failed 2/1/2 waivable [calc.test.js > subtracts]");
    check("node-import", "Failed 2/2/2 [calc > subtracts]");
    check("node-spec-import", "Failed 2/2/2 [calc.test.js > subtracts]");
    check("node-hook", "Failed 1/1/0 [adds, …]");
    check("node-none", "NoTests 0/0/0 []");
}

#[test]
fn tape() {
    // Two failures share a name, so no waiver could tell them apart.
    check("tape-fail", "Failed 1/2/1 [subtracts > should be strictly equal]");
    check("tape-none", "NoTests 0/0/0 []");
}

#[test]
fn junit_files_add_to_the_output_and_are_not_counted_twice() {
    let names = "[test_calc::test_sub, test_calc::test_text[a - b], test_calc::test_db]";
    check("pytest-quiet + pytest.xml", &format!("Failed 1/3/2 waivable {PYTEST}"));
    check("pytest-unnamed + pytest.xml", &format!("Failed 1/3/2 waivable {names}"));
    check("pytest-unnamed + pytest-collect.xml", &format!("Failed 1/4/2 {names}"));
}

#[test]
fn what_a_failure_kept_from_running_is_not_waivable() {
    let stopped = format!("Failed 2/1/2 [{JEST}, …]");
    check("jest-chained", &stopped);
    check("jest-make", &stopped);
    check("jest-fail + $ jest && ./smoke.sh", &stopped);
    check("jest-fail + $ ./smoke.sh; jest", &stopped);
    check(
        "jest-fail + $ cd tests && npm run build && jest",
        &format!("Failed 2/1/2 waivable [{JEST}]"),
    );
}

#[test]
fn several_runners_are_summed() {
    check("cargo-pass + jest-pass + $ cargo test && jest", "Passed 3/0/2 []");
    check("cargo-none + pytest-pass + $ cargo test && pytest", "Passed 1/0/0 []");
    check("cargo-none + pytest-none + $ cargo test && pytest", "NoTests 0/0/0 []");
    check("cargo-none + $ cargo test && ./smoke.sh", "Passed ? []");
    check("pytest-none + cargo-build + $ pytest; cargo test", "Failed ? []");
}

#[test]
fn an_unknown_runner_has_no_counts() {
    assert_eq!(judge("./run", "all good\n", 0, Report::default()), "Passed ? []");
    assert_eq!(judge("./run", "FAIL x\n", 5, Report::default()), "Failed ? []");
}

#[test]
fn a_broken_or_bottomless_junit_file_is_no_evidence() {
    let cut = &fixture("pytest.xml")[..400];
    for xml in [cut, &"<testsuite>".repeat(100_000), &"<testsuite a='>'>/>".repeat(100_000)] {
        let mut files = Report::default();
        junit::read(xml, &mut files);
        assert_eq!(judge("./run", "", 0, files), "Passed ? []");
    }
}

#[test]
fn the_names_are_bounded() {
    let tests: String = (0..5000).map(|it| format!("--- FAIL: Test{it} (0.00s)\n")).collect();
    let report = read("go test", &(tests + "FAIL\nFAIL\tm\t1s\n"), Report::default());
    let (counts, failing, _) = report.finish(Verdict::Failed);
    assert_eq!((counts.unwrap().failed, failing.len()), (5000, NAMES));
}
