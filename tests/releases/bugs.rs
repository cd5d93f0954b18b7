//! The bug loop, its bound, and what a person may let through.

use crate::harness::*;
use crate::{NAMED_TESTS, assert_says};

/// The release `rel` of `good` and `bad`, whose tests are red.
fn red() -> (World, Repo) {
    let (world, [app]) = World::with_remotes(["app"]);
    world.coded("bad", "--repo app", &[("bad.txt", "BROKEN")]);
    world.developed("good", "--repo app");
    (world, app)
}

const CREATE: &str = "release create Release --key rel --req bad --req good";

#[test]
fn a_bug_reopens_its_requirement_alone_and_everything_is_tested_again() {
    let (world, app) = red();
    let (before, held) = (world.agent.kinds().len(), world.agent.hold("bugfix"));
    world.ok(CREATE);
    let job = held.arrived();
    assert_contains(job.prompt(), "The tests fail");
    let release = world.release("rel");
    assert_eq!((&release["status"], &release["culprits"]), (&json!("stale"), &json!(["bad"])));
    assert_eq!(world.requirement("good")["workflow_status"], "development_completed");
    job.write("bad.txt", "mended");
    job.finish(json!({"summary": "Mended it."}));

    world.publish("bad");
    assert_eq!(world.agent.kinds()[before..], ["test", "bugfix", "final_review", "test"]);
    assert_eq!(column(&world.test_runs("rel"), "status"), ["failed", "passed"]);
    assert_eq!(world.artifacts("bad", "bugfix_report").len(), 1);
    assert_published_as_tested(&world.release("rel"), "app", &app);
}

#[test]
fn three_rounds_of_fixes_block_and_dismissing_the_bug_does_not_pass_red_tests() {
    let (world, app) = red();
    world.ok(CREATE);
    assert_says(&world.blocked("bad", "bug_rounds"), &["3 rounds", "--rounds N", "bug dismiss"]);
    assert_eq!(world.agent.runs("bugfix").len(), 3);
    world.refused("release unblock rel --waive 'Ship it'", "invalid");
    let open = world.items("bug list --status open").remove(0);
    world.ok(format!("bug dismiss {} --reason 'Not a bug'", open["id"]));
    world.refused(format!("bug dismiss {} --reason Again", open["id"]), "wrong_state");
    world.blocked("bad", "bug_rounds");
    assert_eq!(app.history().len(), 1);

    world.agent.once("bugfix", writes(&[("bad.txt", "mended")]));
    world.ok("release unblock rel --rounds 1");
    world.publish("bad");
    assert_eq!(app.on_main("bad.txt"), "mended");
}

#[test]
fn a_wrong_bug_on_green_tests_is_dismissed_and_shown_at_the_gate() {
    let (world, [app]) = World::with_remotes(["app"]);
    let bug = json!({"requirement": "pay", "repo": "app", "title": "No receipt"});
    world.agent.on("test", move |_| json!({"passed": false, "bugs": [bug]}));
    let held = world.agent.hold("bugfix");
    world.developed("pay", "--repo app");
    world.ok("release create Release --key rel --req pay");
    let coder = held.arrived();
    world.ok("bug dismiss 1 --reason 'Receipts come later'");
    assert_contains(world.shown(&world.gate("pay", PUBLISH)), "Receipts come later");
    assert!(!is_alive(coder.pid));
    world.publish("pay");
    assert_eq!(app.on_main("pay.txt"), "implement s1");
}

#[test]
fn a_waiver_for_a_red_target_covers_its_named_tests_only() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.push_to(&app, "main", "test.sh", NAMED_TESTS);
    world.push_to(&app, "main", "old.txt", "BROKEN");
    world.developed("pay", "--repo app --ship");
    assert_says(&world.blocked("pay", "red_target"), &["app: test.py::old", "--waive"]);
    assert!(world.items("bug list").is_empty());
    assert_eq!(world.release("pay")["culprits"], json!([]));
    world.ok("release unblock pay --waive 'Known to fail'");
    let gate = world.gate("pay", PUBLISH);
    assert_contains(world.shown(&gate), "Known to fail");

    world.agent.once("fix", writes(&[("new.txt", "BROKEN")]));
    world.agent.once("bugfix", writes(&[("new.txt", "mended")]));
    world.respond(&gate, json!({"confirm": false, "request_changes": "One more file"}));
    world.publish("pay");
    assert_eq!(column(&world.test_runs("pay"), "status"), ["passed", "failed", "passed"]);
    assert_eq!(app.on_main("new.txt"), "mended");
}

#[test]
fn changes_asked_for_at_the_gate_go_to_the_member_that_is_named() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.developed("a", "--repo app");
    world.developed("b", "--repo app");
    world.ok("release create Release --key rel --req a --req b");
    let gate = world.gate("a", PUBLISH);
    let no = |key: &str| json!({"confirm": false, "request_changes": "More", "requirement": key});
    world.refused(World::response(&gate, no("c")), "invalid");
    world.respond(&gate, no("b"));
    world.publish("b");
    assert_eq!(
        [app.on_main("a.txt"), app.on_main("b.txt")],
        ["implement s1", "implement s1\nfix all"]
    );
}
