//! `node --test`, which prints TAP into a pipe before Node 23 and its `spec` form since.

use regex::regex;

use super::{Report, number, within};

pub fn read(output: &str, report: &mut Report) {
    let summaries = regex!(
        r"(?m)^[#ℹ] pass ([0-9]+)\n. fail ([0-9]+)\n. cancelled ([0-9]+)\n. skipped ([0-9]+)\n. todo ([0-9]+)$"
    );
    for summary in summaries.captures_iter(output) {
        let [passed, failed, cancelled, skipped, todo] = summary.extract().1.map(number);
        report.count(passed, failed + cancelled, skipped + todo);
    }
    if report.counted {
        read_tap(output, report);
        read_spec(output, report);
    }
}

fn read_tap(output: &str, report: &mut Report) {
    // The full name of the open test at each depth, and the failure whose details are being read.
    let (mut open, mut failure) = (Vec::<String>::new(), None);
    let mut suite = false;
    for line in output.lines() {
        let text = line.trim_start();
        let depth = (line.len() - text.len()) / 4;
        if let Some(name) = text.strip_prefix("# Subtest: ") {
            open.truncate(depth);
            open.push(within(open.last().map_or("", String::as_str), " > ", name));
        } else if text.starts_with("not ok ") && !text.contains(" # TODO") {
            (failure, suite) = (open.get(depth).cloned(), false);
        } else if text == "type: 'suite'" {
            suite = true;
        } else if let Some(kind) = text.strip_prefix("failureType: ")
            && let Some(name) = failure.take()
        {
            match kind {
                "'subtestsFailed'" if suite => {}
                _ if suite || kind == "'cancelledByParent'" => report.incomplete = true,
                _ => add(&name, report),
            }
        }
    }
}

fn read_spec(output: &str, report: &mut Report) {
    let failures = regex!(r"(?m)^test at (.+):[0-9]+:[0-9]+\n✖ (.+?)(?: \([0-9.]+ms\))?( # .*)?$");
    for failure in failures.captures_iter(output).filter(|it| it.get(3).is_none()) {
        add(&within(&failure[1], " > ", &failure[2]), report);
    }
}

/// A file that could not load is reported as a test with the file's name.
fn add(name: &str, report: &mut Report) {
    let ending = name.rsplit_once('.').map_or("", |it| it.1);
    if ["js", "mjs", "cjs", "ts", "mts", "cts", "jsx", "tsx"].contains(&ending) {
        report.incomplete = true;
    } else {
        report.name(name);
    }
}
