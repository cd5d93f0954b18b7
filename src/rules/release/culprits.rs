//! What follows from finding out why a test run is red.

use super::Desk;
use crate::model::*;
use crate::rules::text;

pub(super) fn found(desk: &mut Desk, blame: Blame, mut on_target: PerRepo<Vec<String>>) {
    let Some(run) = desk.ledger.test_run(desk.release.test_run) else { return };
    for repo in &mut run.repos {
        repo.failing_on_target = on_target.remove(&repo.repo).unwrap_or_default();
    }
    let message = match (blame.culprits.as_slice(), &blame.gave_up) {
        ([], Some(why)) => format!("No culprit was found. {why}"),
        ([], None) => "The target fails by itself".into(),
        ([only], _) => format!("{only} breaks the tests"),
        (several, _) => format!("These break the tests only together: {}", text::list(several)),
    };
    desk.release.blamed = blame.culprits.clone();
    run.blame = Some(blame);
    let id = run.id;
    desk.record_about("test_run.blamed", id.0, message);
}

/// The block for a run whose `red` repos all fail on their targets too. No member is blamed.
pub(super) fn red_target(desk: &Desk, run: &TestRun, red: &[&TestedRepo]) -> Option<Block> {
    let (named, broken): (Vec<&TestedRepo>, Vec<_>) =
        red.iter().partition(|it| desk.release.accepts(it, &it.failing_on_target));
    let blame = run.blame.as_ref()?;
    if red.is_empty() || !broken.iter().all(|it| blame.broken_targets.contains(&it.repo)) {
        return None;
    }
    let unblock = desk.command("unblock");
    let mend = format!("Fix the target, then: {unblock}");
    if broken.is_empty() {
        let tests =
            named.iter().map(|it| format!("\n{}: {}", it.repo, text::list(&it.failing_on_target)));
        let message = format!("These tests fail on the target too.{}", tests.collect::<String>());
        let next = [mend, format!("{unblock} --waive REASON")];
        return Some(Block::new(BlockReason::RedTarget, message, next));
    }
    let output = |it: &&TestedRepo| {
        let output =
            crate::limits::excerpt(&it.result.as_ref()?.output, crate::limits::EXCERPT_BYTES / 8);
        Some(format!("\n{}: {}", it.repo, output.trim_end()))
    };
    let message = format!(
        "The tests fail on the target by itself too, and name no test that could be waived.{}",
        broken.iter().filter_map(output).collect::<String>()
    );
    let next = [
        mend,
        "Have a member fix it: workspace req comment REQUIREMENT TEXT".into(),
        desk.command("test") + " --command CMD",
    ];
    Some(Block::new(BlockReason::BrokenTarget, message, next))
}

/// Lets exactly the tests that fail on the target too go on failing.
pub(super) fn waive_target_failures(desk: &mut Desk, reason: &str) {
    let Some(run) = desk.test_run().cloned() else { return };
    for tested in run.repos.iter().filter(|it| !it.failing_on_target.is_empty()) {
        for repo in desk.release.repos.iter_mut().filter(|it| it.repo == tested.repo) {
            repo.waived_tests.extend(tested.failing_on_target.clone());
        }
        let tests = text::list(&tested.failing_on_target);
        desk.waive(format!("the failing tests of {} ({tests})", tested.repo), reason.into());
    }
}
