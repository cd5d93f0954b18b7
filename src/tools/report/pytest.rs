//! pytest, at any verbosity that prints its last line.

use regex::regex;

use super::{Report, tally};

pub fn read(output: &str, report: &mut Report) {
    let summaries = regex!(
        r"(?mx) ^(?:=+\ )?
    ( no\ tests\ ran
    | [0-9]+\ (?:x?passed|x?failed|skipped|deselected|errors?|warnings?) (?:,\ [0-9]+\ [a-z\ ]+)* )
    \ in\ [0-9.]+(?:s|\ seconds) (?:\ \([0-9:]+\))? (?:\ =+)? $"
    );
    let mut start = 0;
    for summary in summaries.captures_iter(output) {
        let count = |words| tally(&summary[1], words);
        let failed = count(&["failed", "error", "errors"]);
        report.count(count(&["passed", "xpassed"]), failed, count(&["skipped", "xfailed"]));
        report.empty_exit = Some(5);

        let end = summary.get_match().start();
        let session = &output[start..end];
        let (_, list) = session.rsplit_once(" short test summary info ").unwrap_or_default();
        list.lines().for_each(|line| read_failure(line, report));
        // "!!! stopping after 1 failures !!!", "!!! Interrupted: … !!!"
        report.incomplete |= session.contains("!\n") && session.lines().any(is_interruption);
        start = end;
    }
}

fn is_interruption(line: &str) -> bool {
    line.starts_with('!') && line.ends_with('!') && line.contains("! ")
}

fn read_failure(line: &str, report: &mut Report) {
    let form =
        regex!(r"^(?:FAILED|ERROR|SUBFAILED([(\[].*?[)\]])) ([^\[]*?(?:\[.*?\])?)(?: - .*)?$");
    let Some(failure) = form.captures(line) else { return };
    match (&failure[2], failure.get(1)) {
        // A whole file could not be collected.
        (id, _) if !id.contains("::") => report.incomplete = true,
        (id, Some(subtest)) => report.name(&format!("{id} {}", subtest.as_str())),
        (id, None) => report.name(id),
    }
}
