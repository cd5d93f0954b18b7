//! Whatever changes under a release, an old proof and an old "yes" die.

use crate::at_the_gate;
use crate::harness::*;

/// Makes a change at the gate. It must give a stale release, a new test run and a new question.
/// Gives the target, once that is published, and the agent runs that the change cost.
#[track_caller]
fn check(reason: &str, change: impl FnOnce(&World, &Repo)) -> (Repo, Vec<String>, World) {
    let (world, app, old) = at_the_gate();
    let before = world.agent.kinds().len();
    change(&world, &app);
    world.ok("release status rel");
    assert_eq!(world.json(format!("approval show {}", old["id"]))["status"], "cancelled");
    world.run(World::response(&old, json!({"confirm": true}))).exits(1);
    assert_contains(world.ok("events --limit 200").stdout, &format!("Stale: {reason}"));

    world.publish("pay");
    let release = world.release("rel");
    assert_published_as_tested(&release, "app", &app);
    assert_ne!(release["test_run"]["id"], world.test_runs("rel")[0]["id"]);
    (app, world.agent.kinds().split_off(before), world)
}

#[test]
fn a_moved_target_is_retested_with_no_agent() {
    let (app, runs, _world) = check("the target of app got new commits", |world, app| {
        world.push_to(app, "main", "late.md", "Late");
    });
    assert_eq!(app.files(), "README.md late.md pay.txt test.sh");
    assert!(runs.is_empty(), "{runs:?}");
}

#[test]
fn a_persons_commit_on_a_feature_branch_is_kept_and_reviewed() {
    let (app, runs, world) = check("pay got a new commit in app", |world, app| {
        world.push_to(app, "feature/pay", "mine.md", "By a person");
    });
    assert_eq!(app.on_main("mine.md"), "By a person");
    assert_eq!(runs, ["final_review", "test"]);
    assert_contains(text(&world.agent.runs("final_review")[1]["prompt"]), "+By a person");
}

#[test]
fn a_persons_commit_on_the_release_branch_is_kept_and_reviewed() {
    let (app, runs, world) = check("the release branch of app changed", |world, _| {
        world.worktree_of(&world.release("rel"), "app").commit("mine.md", "By a person");
    });
    assert_eq!(app.on_main("mine.md"), "By a person");
    assert_eq!(runs[0], "final_review");
    assert_contains(text(&world.agent.runs("final_review")[1]["prompt"]), "+By a person");
}

#[test]
fn a_changed_test_command() {
    let (_, _, world) = check("the test command of app changed", |world, _| {
        world.ok("repo update app --test 'sh -e test.sh'");
        world.until("release show rel", |it| it["test_run"]["id"] != 1);
    });
    let commands = world.test_runs("rel").into_iter().map(|it| it["repos"][0]["command"].clone());
    assert_eq!(column(&commands.collect::<Vec<_>>(), "command"), ["sh test.sh", "sh -e test.sh"]);
}

#[test]
fn a_new_member() {
    let (app, _, _world) = check("more was added", |world, _| {
        world.developed("more", "--repo app");
        world.ok("release add-req rel more");
    });
    assert_eq!(app.files(), "README.md more.txt pay.txt test.sh");
}

#[test]
fn a_reopened_member() {
    let (app, runs, _world) = check("pay was reopened", |world, _| {
        let reopened = world.json("req reopen pay");
        let release = world.release("rel");
        assert_eq!((&release["status"], &release["test_run"]), (&json!("stale"), &Value::Null));
        world.worktree_of(&reopened, "app").write("pay.txt", "second thoughts");
        world.ok("req finish pay");
    });
    assert_eq!(app.on_main("pay.txt"), "second thoughts");
    assert_eq!(runs, ["final_review", "test"]);
}

#[test]
fn a_release_that_waits_notices_a_moved_target_by_itself() {
    let (world, app) = World::configured("watch_interval = '200ms'");
    world.start("pay");
    world.approve_designs("pay");
    let old = world.gate("pay", PUBLISH);
    let moved = app.commit("late.md", "Late");
    world.until(format!("approval show {}", old["id"]), |it| it["status"] == "cancelled");
    world.gate("pay", PUBLISH);
    let run = &world.release("pay")["test_run"];
    assert_eq!(run["repos"][0]["integration"]["target"]["commit"], moved);
}
