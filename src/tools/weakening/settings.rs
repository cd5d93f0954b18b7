//! The files, and the parts of manifests, that decide which tests run and what counts as a pass.

use regex::regex;
use serde_json::Value;

use crate::tools::file_name;

/// Whether a command has the file as one of its words.
pub fn is_named(path: &str, command: &str) -> bool {
    let words = command.split(|it: char| it.is_whitespace() || "'\";&|()=".contains(it));
    words.map(|word| word.trim_start_matches("./")).any(|word| word == path)
}

/// What of the tests' set-up differs between two versions of a file, if anything does.
pub fn changed(path: &str, old: &str, new: &str, is_script: bool) -> Option<&'static str> {
    let (what, part): (_, fn(&str) -> String) = match file_name(path) {
        "package.json" | "composer.json" => ("the test scripts or settings", package),
        "pyproject.toml" => ("the test settings", |text| {
            tables(text, &["tool.pytest", "tool.tox", "tool.coverage", "tool.hatch.envs"])
        }),
        "Cargo.toml" => ("which tests Cargo runs", cargo),
        "setup.cfg" => {
            ("the test settings", |text| blocks(text, "[tool:pytest", |it| it.starts_with('[')))
        }
        "Makefile" | "makefile" | "GNUmakefile" | "justfile" => ("the test recipes", recipes),
        "pom.xml" | "build.gradle" | "build.gradle.kts" => ("which tests the build runs", jvm),
        name if name.starts_with("vite.config.") => {
            ("the test settings", |text| text.split_once("test:").map_or("", |it| it.1).into())
        }
        name if is_script || is_only_for_tests(name) => ("how the tests are run", str::to_owned),
        _ => return None,
    };
    (part(old) != part(new)).then_some(what)
}

fn is_only_for_tests(name: &str) -> bool {
    let names = regex!(
        r"(?x) ^(?: \.?pytest\.(?:ini|toml) | tox\.ini | conftest\.py | noxfile\.py | \.coveragerc
    | (?:jest|vitest|ava|playwright|cypress)\.(?:config|workspace|setup)\..* | karma\.conf\..*
    | \.mocharc.* | \.nycrc.* | \.c8rc.* | \.rspec | phpunit\.xml.* | nextest\.toml
    | .*\.runsettings | (?:run[_-]?)?tests?\.sh )$"
    );
    names.is_match(name)
}

/// The scripts with `test` in their names, those that they call, and the runners' own settings.
fn package(text: &str) -> String {
    let Ok(manifest) = serde_json::from_str::<Value>(text) else { return text.into() };
    let scripts: Vec<_> = manifest["scripts"].as_object().into_iter().flatten().collect();
    let mut used: Vec<_> = scripts.iter().filter(|(name, _)| name.contains("test")).collect();
    while let Some(called) = scripts.iter().find(|script| {
        !used.contains(script) && used.iter().any(|(_, body)| is_named(script.0, &body.to_string()))
    }) {
        used.push(called);
    }
    used.sort_by_key(|(name, _)| *name);
    let settings =
        ["jest", "mocha", "ava", "vitest", "tap", "nyc", "c8"].map(|it| manifest.get(it));
    let scripts = used.into_iter().map(|(name, body)| format!("{name}{body}"));
    scripts.chain(settings.into_iter().flatten().map(Value::to_string)).collect()
}

fn cargo(text: &str) -> String {
    let off =
        regex!(r"(?m)^ *(?:(?:test|doctest|autotests|harness) *= *false|required-features *=.*)");
    let switches: String = off.find_iter(text).map(|it| it.as_str()).collect();
    switches + &tables(text, &["workspace.default-members", "workspace.exclude"])
}

/// The values at these dotted keys of a TOML file.
fn tables(text: &str, keys: &[&str]) -> String {
    let Ok(manifest) = toml::from_str::<toml::Value>(text) else { return text.into() };
    let found =
        keys.iter().filter_map(|key| key.split('.').try_fold(&manifest, |it, part| it.get(part)));
    found.map(|value| format!("{value:?}")).collect()
}

fn recipes(text: &str) -> String {
    let ends = |line: &str| !line.is_empty() && !line.starts_with([' ', '\t']);
    blocks(text, "test", ends) + &blocks(text, "check", ends)
}

/// The lines from each one that begins with `start` to the next that `ends` a block.
fn blocks(text: &str, start: &str, ends: fn(&str) -> bool) -> String {
    let mut inside = false;
    let is_inside = |line: &&str| {
        inside = line.starts_with(start) || inside && !ends(line);
        inside && !line.trim().is_empty()
    };
    text.lines().filter(is_inside).collect::<Vec<_>>().join("\n")
}

fn jvm(text: &str) -> String {
    let switch = regex!(
        r"(?x) skipTests | maven\.test | testFailureIgnore | ignoreFailures | <(?:ex|in)clude>
        | (?:ex|in)clude(?:Tags|TestsMatching|dGroups) | exclude[\ (]+['\x22] | enabled\ *=\ *false"
    );
    text.lines().filter(|line| switch.is_match(line)).map(str::trim).collect()
}
