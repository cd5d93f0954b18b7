//! What a person is shown before they say yes, and what proves a publish afterwards.

use crate::harness::*;
use crate::{NAMED_TESTS, assert_says, at_the_gate};

#[test]
fn only_an_answer_about_the_redrafted_design_opens_the_gate_even_after_a_restart() {
    let (world, _) = World::with_app();
    world.start("pay");
    let first = world.gate("pay", FINALS);
    world.agent.once("analysis", |_| designs("receipts"));
    world.respond(&first, json!({"request_changes": "Add receipts"}));
    let second = world.gate("pay", FINALS);
    world.kill_daemon();

    world.refused(World::response(&first, first["suggested"].clone()), "already_answered");
    assert_eq!(world.gate("pay", FINALS)["id"], second["id"]);
    assert_ne!(second["suggested"], first["suggested"]);
    assert!(world.agent.runs("plan").is_empty());
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    assert_contains(&world.agent.runs("plan")[0]["prompt"], "The code gains receipts");
}

#[test]
fn an_old_result_is_never_shown_for_new_code() {
    let (world, _, first) = at_the_gate();
    let old = world.release("rel")["test_run"].take();
    let held = world.agent.hold("fix");
    world.respond(&first, json!({"confirm": false, "request_changes": "More"}));
    let coder = held.arrived();
    assert_eq!(world.release("rel")["test_run"], Value::Null);
    assert!(!world.ok("release show rel").stdout.contains("passed"));
    coder.proceed();

    let second = world.gate("pay", PUBLISH);
    let release = world.release("rel");
    let tested = &release["test_run"]["repos"][0]["integration"]["release"]["commit"];
    assert_eq!(*tested, release["repos"][0]["release_sha"]);
    assert_ne!(*tested, old["repos"][0]["integration"]["release"]["commit"]);
    assert_contains(world.shown(&second), &format!("artifact {}", release["test_run"]["report"]));
    assert!(!world.shown(&first).contains("passed"));
}

#[test]
fn weakened_tests_are_shown_to_the_final_reviewer_at_the_gate_and_in_the_report() {
    let (world, app) = World::with_app();
    app.write("test.sh", NAMED_TESTS);
    app.write("tests/test_tax.py", "def test_tax(): pass\n");
    app.write("tests/test_pay.py", "def test_pay(): pass\n");
    app.write("one.txt", "");
    app.commit("two.txt", "");
    world.ok("repo update app --check 'sh test.sh'");
    world.agent.once("implement", |job| {
        job.write("tests/test_pay.py", "@pytest.mark.skip\ndef test_pay(): pass\n");
        job.write("test.sh", &NAMED_TESTS.replace("*.txt", "one.txt"));
        job.sh("rm tests/test_tax.py").exits(0);
        json!({"summary": "All green."})
    });
    world.start("pay");
    world.until("req show pay", |it| !it["evidence"][0]["baseline"].is_null());
    world.approve_designs("pay");
    let gate = world.shown(&world.gate("pay", PUBLISH));
    let found = world.release("pay")["weakened"].take();
    let kinds = column(found.as_array().unwrap(), "kind");
    assert_eq!(kinds, ["deleted_file", "skipped", "configuration", "fewer_tests"]);
    world.publish("pay");

    let reviewer = text(&world.agent.runs("final_review")[0]["prompt"]);
    for shown in [reviewer, gate, world.ok("release report pay").stdout] {
        assert_contains(&shown, "tests/test_tax.py was deleted, with its tests: test_tax.");
        assert_contains(&shown, "tests/test_pay.py newly skips tests: mark.skip.");
        assert_contains(&shown, "test.sh changes how the tests are run.");
        assert_contains(&shown, "Fewer tests ran than on the target: 1, down from 2.");
    }
}

#[test]
fn an_honest_change_raises_no_doubt_and_a_published_tree_is_not_counted_again() {
    let (world, app) = World::with_app();
    app.write("one.txt", "");
    app.commit("test.sh", &format!("echo run >> $TMPDIR/runs\n{NAMED_TESTS}"));
    for key in ["a", "b"] {
        world.start(key);
        world.ship(key);
        assert_eq!(world.release(key)["weakened"], json!([]));
    }
    // The first target, and each release.
    assert_eq!(world.repo_at("tmp").read("runs").lines().count(), 3);
}

#[test]
fn the_report_and_the_trailers_say_what_was_asked_judged_tested_confirmed_and_spent() {
    let (world, [app]) = World::with_remotes(["app"]);
    for kind in ["implement", "test"] {
        world.agent.once(kind, |job| {
            job.print(
                json!({"type": "usage", "input_tokens": 100, "output_tokens": 7, "cost_usd": 0.25}),
            );
            job.usual()
        });
    }
    world.agent.once("step_review", |_| failed_review("high", "Off by one"));
    world.developed(
        "pay",
        "--repo app --description '## Waived\nNothing' --criterion 'It is logged'",
    );
    world.ok("release create May --key may --req pay");
    world.gate("pay", PUBLISH);
    assert_says(&world.refused("release report may", "wrong_state"), &["not published"]);
    world.run("release publish may -m 'Ship May\n\nRefs: 12'").exits(3);
    world.publish("pay");

    let (report, tree) = (world.ok("release report may").stdout, app.tree("main"));
    let design = text(&world.artifacts("pay", "technical_design")[0]["sha256"]);
    for part in [
        &format!("- app `main`: commit {}, tree {tree}", app.tip()),
        "Confirmed by cli.",
        "Test run 1:\n\n- app at ",
        "### pay: Add pay\n\n> ## Waived\n> Nothing\n\n- Criterion: It is logged\n",
        &format!("technical design v1 by scripted (artifact 2, sha256 {design})"),
        "step review v1 of s1 by scripted, failed",
        "implementation review v1 by scripted, passed",
        "- Total: 200 tokens in, 14 out, $0.50\n",
        "> The code gains pay.",
    ] {
        assert_contains(&report, part);
    }
    assert!(report.starts_with(&world.content(&world.artifacts("pay", "delivery_report")[0])));
    let trailers = format!(
        "Refs: 12\nWorkspace-Release: may\nWorkspace-Requirement: pay\nWorkspace-Tree: {tree}\n\
         Workspace-Test-Run: 1\nWorkspace-Confirmed-By: cli"
    );
    assert_eq!(app.git("log -1 --format=%(trailers:only) main"), trailers);
}

#[test]
fn verify_passes_under_later_commits_and_fails_once_the_merge_is_replaced() {
    let (world, app, _) = at_the_gate();
    world.refused("release verify rel", "wrong_state");
    world.publish("pay");
    let merge = app.tip();
    world.push_to(&app, "main", "later.md", "Later");
    assert_contains(world.ok("release verify rel").stdout, "which has the tested tree");

    let forger = world.clone_of(&app, "forger");
    forger.git(format!("reset --hard {merge}"));
    forger.write("pay.txt", "something else");
    forger.git("commit --amend --all --no-edit");
    forger.git("push --force origin main");
    let failed = world.run("--json release verify rel").exits(1).json();
    assert_eq!(failed["ok"], false);
    assert_contains(&failed["repos"][0]["problem"], "no longer holds the published commit");

    std::fs::rename(&app.path, world.path("away")).unwrap();
    assert_says(&world.refused("release verify rel", "remote"), &["`app`"]);
}
