//! Wherever the work stops, the terminal says what moves it on, and `ship` offers to do it.

use crate::harness::*;

#[test]
fn status_shows_what_rests_without_a_question_and_watch_shows_it_again() {
    let (world, _) = World::with_app();
    world.developed("pay", "--repo app --quick");
    let mut watch = world.terminal(world.path(""), "status --watch");
    watch.expect("Yours to move on").expect("workspace release create TITLE --req pay");
    world.ok("req submit Tax --repo app");
    watch.expect("pending acceptance").expect("workspace req accept tax");

    world.agent.on("analysis_review", |_| failed_review("high", "Vague"));
    world.ok("req accept tax");
    world.blocked("tax", "review_rounds");
    for line in ["req pause tax", "status"] {
        assert_contains(world.ok(line).stdout, "workspace req resume tax");
    }
    let cancelled = world.ok("req cancel tax --reason no").stdout;
    assert!(cancelled.contains("tax: cancelled\n") && !cancelled.contains("Next"), "{cancelled}");
}

#[test]
fn ship_takes_any_requirement_from_where_it_rests_to_its_publish() {
    let (world, app) = World::with_app();
    world.ok("req submit Pay --repo app --quick");
    let mut ship = world.terminal(world.path(""), "ship --resume pay");
    ship.expect("workspace req accept pay").choose("go").choose("approve");
    ship.expect("a release of its own").choose("go").choose("refuse");
    ship.expect("Why? (optional) ").press("\r").exits(3);

    let mut ship = world.terminal(world.path(""), "ship --resume pay");
    ship.expect("open the publish gate").choose("go").choose("publish").exits(0);
    assert_eq!(app.read("pay.txt"), "implement s1\n");
}

#[test]
fn at_a_block_ship_retries_waives_and_cancels() {
    let (world, _) = World::with_app();
    world.ok("policy update default-analysis --max-rounds 1");
    world.agent.on("analysis_review", |_| failed_review("high", "Vague"));
    world.ok("req submit Pay --repo app --accept");
    let mut ship = world.terminal(world.path(""), "ship --resume pay");
    ship.expect("one more round").choose("retry").choose("waive").choose("It is clear to me");
    ship.expect("Waived").expect("It is clear to me").choose("leave").exits(3);
    assert_eq!(world.agent.runs("analysis_review").len(), 2);

    world.ok("req submit Tax --repo app --accept");
    let mut ship = world.terminal(world.path(""), "ship --resume tax");
    ship.choose("cancel").choose("Not needed").expect("`tax` was cancelled").exits(1);
}

#[test]
fn ship_takes_a_conflict_resolved_by_hand_and_changes_go_to_the_chosen_member() {
    let (world, _) = World::with_app();
    world.agent.on("resolve_conflict", |_| json!({"blocker": "Which one is wanted?"}));
    for key in ["pay", "pay2"] {
        world.coded(key, "--repo app --quick", &[("README.md", key)]);
    }
    world.ok("release create May --req pay --req pay2");
    let mut ship = world.terminal(world.path(""), "ship --resume pay2");
    ship.expect("Conflict in").expect("README.md").expect("Which one is wanted?");
    let worktree = world.worktree_of(&world.release("may"), "app");
    worktree.write("README.md", "both\n");
    worktree.git("add README.md");
    ship.choose("merged").expect("+both").choose("changes").choose("pay").choose("Say more");
    world.wait("the coder has the text", || !world.agent.runs("fix").is_empty());
    assert_contains(text(&world.agent.runs("fix")[0]["prompt"]), "Say more");
    assert_eq!(world.requirement("pay2")["status"], "ready");
}

#[test]
fn behind_a_release_that_waits_ship_offers_its_question_or_to_join_it() {
    let (world, app) = World::with_app();
    for key in ["pay", "tax"] {
        world.start_with(key, "--repo app --ship --quick");
        world.approve_designs(key);
        world.gate("pay", PUBLISH);
    }
    let mut ship = world.terminal(world.path(""), "ship --resume tax");
    ship.expect("behind pay").choose("answer").expect("release pay").choose("leave");
    ship.choose("fold").expect("pay, tax").choose("publish").exits(0);
    assert_eq!([app.read("pay.txt"), app.read("tax.txt")], ["implement s1\n"; 2]);
}
