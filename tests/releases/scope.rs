//! Which requirements a release holds, and whose turn it is.

use crate::harness::*;
use crate::{assert_says, at_the_gate};

#[test]
fn members_merge_in_order_and_a_removed_one_takes_its_repo_and_code_along() {
    let (world, [api, web]) = World::with_remotes(["api", "web"]);
    world.by_hand("a", &["api"], "a.txt", "a");
    world.by_hand("b", &["api", "web"], "b.txt", "b");
    world.by_hand("c", &["api"], "c.txt", "c");
    world.ok("release create Release --key rel --req c --req b");
    assert_eq!(world.json("release add-req rel a")["status"], "draft");
    let progress = world.ok("release integrate rel").stderr;
    for step in ["api: merging c (1 of 3)", "api: merging a (3 of 3)", "web: merging b (1 of 1)"] {
        assert_contains(&progress, step);
    }
    let merges = api.git("log --first-parent --reverse --format=%s main..release/rel");
    let expected =
        ["c", "b", "a"].map(|it| format!("Merge branch 'feature/{it}' into release/rel"));
    assert_eq!(merges, expected.join("\n"));

    let changed = world.json("release remove-req rel b");
    assert_eq!(
        (&changed["status"], &changed["stale_reason"]),
        (&json!("stale"), &json!("b was removed"))
    );
    assert_says(&world.refused("release publish rel --tested", "wrong_state"), &["integrate rel"]);
    world.ok("release integrate rel");
    world.ok("release publish rel --tested");
    assert_eq!(api.files(), "README.md a.txt c.txt test.sh");
    assert_eq!(web.history().len(), 1);
    let left = world.requirement("b");
    assert_eq!((&left["status"], &left["release"]), (&json!("ready"), &Value::Null));
}

#[test]
fn a_member_that_does_not_fit_is_refused_and_nothing_changes() {
    let (world, [app]) = World::with_remotes(["app"]);
    app.git("branch next main");
    world.by_hand("a", &["app"], "a.txt", "a");
    world.developed("agent", "--repo app");
    world.ok("req create Open --key open --repo app");
    let other = world.json("req create Other --key other --repo app --target next");
    world.worktree_of(&other, "app").write("other.txt", "other");
    world.ok("req finish other");
    let before = world.json("release create Release --key rel --req a");
    for (line, code, cause) in [
        ("release add-req rel a", "wrong_state", "already in a release"),
        ("release create Again --req a", "wrong_state", "already in a release"),
        ("release add-req rel open", "wrong_state", "not finished"),
        ("release add-req rel agent", "invalid", "each mode in a release of its own"),
        ("release add-req rel other", "invalid", "targets `next`"),
        ("release add-req rel nobody", "not_found", "nobody"),
        ("release remove-req rel open", "not_found", "is not in the release"),
        ("release test rel", "wrong_state", "manual release"),
    ] {
        assert_says(&world.refused(line, code), &[cause]);
    }
    assert_eq!(world.release("rel")["revision"], before["revision"]);
    assert_eq!(world.items("release list").len(), 1);
}

#[test]
fn cancel_withdraws_the_question_and_frees_the_members() {
    let (world, app, gate) = at_the_gate();
    world.ok("release cancel rel --reason Postponed");
    assert_eq!(world.json(format!("approval show {}", gate["id"]))["status"], "cancelled");
    world.run(World::response(&gate, json!({"confirm": true}))).exits(1);
    assert_eq!(world.requirement("pay")["workflow_status"], "development_completed");
    world.wait("the worktree is gone", || world.entries("home/work/releases").is_empty());
    assert_eq!(app.history().len(), 1);

    world.ok("release create Again --key again --req pay");
    world.publish("pay");
    assert_published_as_tested(&world.release("again"), "app", &app);
}

#[test]
fn only_the_head_of_a_targets_queue_is_tested_and_the_most_urgent_is_next() {
    let (world, app, gate) = at_the_gate();
    app.git("branch next main");
    world.developed("later", "--repo app --ship");
    world.developed("urgent", "--repo app --ship --priority 1");
    world.developed("elsewhere", "--repo app --ship --target next");
    world.gate("elsewhere", PUBLISH);
    for key in ["later", "urgent"] {
        assert_eq!(world.release(key)["behind"], "rel");
        assert!(world.test_runs(key).is_empty());
    }

    world.respond(&gate, json!({"confirm": false}));
    world.publish("urgent");
    world.publish("later");
    assert_eq!([world.test_runs("urgent").len(), world.test_runs("later").len()], [1, 1]);
    assert_eq!(app.files(), "README.md later.txt test.sh urgent.txt");
    // What a person refused is not tested again by itself.
    assert_eq!(world.test_runs("rel").len(), 1);
}

#[test]
fn fold_makes_one_release_of_those_that_wait() {
    let (world, app, _) = at_the_gate();
    world.refused("release fold rel", "wrong_state");
    world.developed("b", "--repo app --ship");
    world.developed("c", "--repo app --ship");
    assert_eq!(world.json("release fold rel")["requirements"], json!(["pay", "b", "c"]));
    world.publish("c");
    assert_published_as_tested(&world.release("rel"), "app", &app);
    assert_eq!(app.files(), "README.md b.txt c.txt pay.txt test.sh");
    assert_eq!(world.release("b")["status"], "cancelled");
}
