//! What stands around a runner: the shell command, a package script, make, Maven, Gradle.
//! Any of them may have more to run, which a failure keeps from starting.

use regex::regex;

use super::Report;

/// `runners` is how many kinds of runner gave counts.
pub fn read(command: &str, output: &str, runners: usize, report: &mut Report) {
    // npm echoes a script after `>`; Yarn, pnpm and Bun may do so after `$`.
    let echoed = regex!(r"(?m)^[>$] (\S.*)");
    let scripts = echoed.captures_iter(output).map(|it| it.extract::<1>().1[0]);
    let (mut steps, mut stops) = (1, false);
    for line in scripts.chain([command]) {
        steps = steps.max(count_steps(line));
        stops |= stops_early(line);
    }

    if report.counts.failed > 0 {
        report.incomplete |= steps > 1 || stops || fails_otherwise(output);
    }
    // A runner that is not known here may have run the real tests.
    report.uncounted |= report.ran() == 0 && steps > runners;
    if runners == 0 && maven_found_none(output) {
        report.count(0, 0, 0);
        report.uncounted = steps > 1;
    }
}

/// How many commands a line has, after those that only prepare for the tests.
fn count_steps(line: &str) -> usize {
    let preparation = regex!(
        r"^\(?(?:cd|\.|source|export|set|unset|mkdir|rm|echo) |lint|(?-u:\b)(?:build|compile|install|ci|sync|tsc|vet|clippy|fmt|ruff|mypy|prettier)(?-u:\b)"
    );
    let steps = line.split("&&").flat_map(|it| it.split([';', '\n'])).map(str::trim);
    let prepares = |step: &&str| {
        let moves = step.trim_start_matches('(').starts_with("cd ");
        preparation.is_match(step) && (moves || !step.contains("test") && !step.contains("jest"))
    };
    steps.filter(|it| !it.is_empty()).skip_while(prepares).count()
}

/// These leave no trace in the output.
fn stops_early(line: &str) -> bool {
    let has = |flag: &str| line.split([' ', '=']).any(|it| it == flag);
    ["-failfast", "--failfast", "--fail-fast", "--bail", "--stop-on-failure"].into_iter().any(has)
        || has("-f") && (has("unittest") || has("manage.py"))
        || line.contains("gradle") && !has("--continue")
}

fn fails_otherwise(output: &str) -> bool {
    let signs = regex!(
        r"(?mx) ^g?make(?:\[[0-9]+\])?:\ \*\*\*
        | ^npm\ (?:error|ERR!)\ +(?:in\ )?workspace | ERR_PNPM_RECURSIVE
        | ^error:\ could\ not\ compile
        | ^\[INFO\]\ .*\ SKIPPED$ | ^\[ERROR\]\ (?:COMPILATION\ ERROR|Crashed\ tests)
        | ^>\ Task\ \S*:compile\S*\ FAILED
        | ^FAIL\ Required\ test\ coverage | ^(?:Jest|ERROR):\ .*threshold"
    );
    signs.is_match(output)
}

/// With no tests Maven writes no report.
fn maven_found_none(output: &str) -> bool {
    output.contains("\n[INFO] No tests to run.\n") && !output.contains("Tests run: ")
}
