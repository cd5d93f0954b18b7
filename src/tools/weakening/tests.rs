use super::*;

/// Each file is its path, its old text and its new one; `-` is no file.
#[track_caller]
fn check(files: &[[&str; 3]], expected: &[&str]) {
    let mut found = Weakenings::new("sh ./ci/verify && npm test");
    for [path, old, new] in files {
        let [old, new] = [*old, *new].map(|text| (text != "-").then_some(text));
        found.compare(path, old, new);
    }
    assert_eq!(found.finish().iter().map(|it| &it.message).collect::<Vec<_>>(), expected);
}

/// A file with the test `adds`, and what makes that test skipped.
const LANGUAGES: [[&str; 4]; 8] = [
    ["src/lib.rs", "#[tokio::test]\n@async fn adds() {}", "#[ignore = \"slow\"]\n", "#[ignore"],
    ["test_calc.py", "@def test_adds():\n  pass", "@pytest.mark.xfail\n", "mark.xfail"],
    ["calc_test.go", "func Test_adds(t *testing.T) {\n@}", "t.Skip()\n", "t.Skip("],
    ["calc.test.ts", "it@('adds', () => {})", ".skip", "it.skip"],
    ["test/calc.js", "test@(\n  \"adds\", () => {})", ".only", "test.only"],
    ["spec/calc_spec.rb", "@it 'adds' do\nend", "x", "xit"],
    ["CalcTest.java", "@\n\u{40}Test\nvoid adds() {}", "@Disabled", "@Disabled"],
    ["CalcTests.cs", "[Fact@]\npublic void adds() {}", "(Skip = \"slow\")", "(Skip ="],
];

#[test]
fn deleted_removed_and_skipped_tests_in_each_language() {
    for [path, template, skip, mark] in LANGUAGES {
        let (plain, skipped) = (&template.replacen('@', "", 1), &template.replacen('@', skip, 1));
        let name = &names(plain)[0];
        assert!(name.ends_with("adds"), "{path}: {name}");
        check(&[[path, plain, "-"]], &[&format!("{path} was deleted, with its tests: {name}.")]);
        check(&[[path, plain, ""]], &[&format!("{path} no longer has these tests: {name}.")]);
        check(&[[path, plain, skipped]], &[&format!("{path} newly skips tests: {mark}.")]);
        check(&[[path, skipped, plain]], &[]);
        check(&[[path, skipped, &format!("\n{skipped}")]], &[]);
        check(&[[path, "-", plain]], &[]);
    }
}

#[test]
fn a_test_that_moves_is_lost_only_if_it_is_no_longer_run() {
    let test = "def test_adds(): pass";
    check(&[["tests/test_a.py", test, "-"], ["tests/test_b.py", "", test]], &[]);
    check(&[["tests/a/smoke.sh", "true", "-"], ["tests/b/smoke.sh", "-", "true"]], &[]);
    check(&[["tests/smoke.sh", "true", "-"]], &["tests/smoke.sh was deleted."]);
    check(
        &[["old_a.py", "-", test], ["test_a.py", test, "-"]],
        &["test_a.py was deleted, with its tests: test_adds."],
    );
    check(&[["README.md", "", "Use `it.skip`."], ["src/latest.js", "x", "-"]], &[]);
}

#[test]
fn only_the_part_of_a_manifest_that_bears_on_the_tests_counts() {
    for [path, template, what] in [
        [
            "package.json",
            r#"{"version": "A", "scripts": {"test": "jest B"}}"#,
            "the test scripts or settings",
        ],
        [
            "package.json",
            r#"{"scripts": {"test": "npm run unit", "unit": "B", "dev": "A"}}"#,
            "the test scripts or settings",
        ],
        [
            "pyproject.toml",
            "name = 'A'\n[tool.pytest.ini_options]\naddopts = 'B'",
            "the test settings",
        ],
        ["setup.cfg", "[tool:pytest]\naddopts = B\n[metadata]\nname = A", "the test settings"],
        [
            "Cargo.toml",
            "[workspace]\nmembers = ['A']\ndefault-members = ['B']",
            "which tests Cargo runs",
        ],
        ["Makefile", "test:\n\tpytest B\n\nbuild:\n\tcc A", "the test recipes"],
        ["pom.xml", "<version>A</version>\n<skipTests>B</skipTests>", "which tests the build runs"],
    ] {
        check(&[[path, template, &template.replace('A', "other")]], &[]);
        check(
            &[[path, template, &template.replace('B', "other")]],
            &[&format!("{path} changes {what}.")],
        );
    }
}

#[test]
fn scripts_and_configuration_files() {
    check(&[["ci/verify", "a", "b"]], &["ci/verify changes how the tests are run."]);
    check(&[["conftest.py", "-", "x"]], &["conftest.py is new, and sets how the tests are run."]);
    check(&[["ci/deploy", "a", "b"], ["web/package.json", "-", "{}"]], &[]);
}
