//! Finishing, reopening and putting away, and a release that waits for each command.

use std::fs;

use crate::assert_says;
use crate::harness::*;

#[test]
fn without_autopilot_each_step_of_a_release_is_its_own_command() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.developed("pay", "--repo app");
    world.ok("release create Release --key rel --req pay --no-autopilot");
    assert_eq!(world.at_rest("rel")["status"], "draft");
    assert_says(&world.refused("release test rel", "wrong_state"), &["release integrate rel"]);
    world.ok("release integrate rel");
    assert_eq!(world.at_rest("rel")["workflow_status"], "pending_test");
    world.refused("release publish rel", "wrong_state");
    world.ok("release test rel");
    assert_eq!(world.at_rest("rel")["workflow_status"], "testing_completed");
    assert!(world.items("approval list").is_empty());

    world.push_to(&app, "main", "late.md", "Late");
    world.refused("release publish rel", "wrong_state");
    assert_eq!(world.at_rest("rel")["status"], "stale");
    world.ok("release integrate rel");
    world.ok("release test rel");
    world.at_rest("rel");
    world.run("release publish rel").exits(3);
    world.publish("pay");
    assert_published_as_tested(&world.release("rel"), "app", &app);
}

#[test]
fn a_failed_cleanup_is_retried_alone_refuses_dirt_and_accepts_a_missing_worktree() {
    let (world, [api, _]) = World::with_remotes(["api", "web"]);
    let created = world.json("req create Pay --key pay --repo api --repo web");
    let worktrees = ["api", "web"].map(|repo| world.worktree_of(&created, repo));
    worktrees.iter().for_each(|it| it.write("pay.txt", "paid"));
    // Stands for an editor that saves a file while the push is under way.
    world.hook("hooks/pre-push", "echo late > late.txt");
    world.repo_at("").git(format!("config --global core.hooksPath {}", quote(world.path("hooks"))));
    assert_says(&world.refused("req finish pay", "dirty"), &["`api`", "late.txt"]);
    assert_eq!(world.requirement("pay")["status"], "cleanup_pending");
    let pushed = api.git("rev-parse feature/pay");
    world.refused("req finish pay", "dirty");
    world.refused("release create Release --req pay", "wrong_state");

    fs::remove_file(worktrees[0].path.join("late.txt")).unwrap();
    fs::remove_dir_all(&worktrees[1].path).unwrap();
    assert_eq!(world.json("req finish pay")["status"], "ready");
    assert_eq!(api.git("rev-parse feature/pay"), pushed);
    assert!(world.entries("home/work/requirements").is_empty());
}

#[test]
fn reopen_restores_all_worktrees_or_none() {
    let (world, [_, web]) = World::with_remotes(["api", "web"]);
    world.by_hand("pay", &["api", "web"], "pay.txt", "paid");
    fs::rename(&web.path, world.path("away")).unwrap();
    assert_says(&world.refused("req reopen pay", "remote"), &["`web`"]);
    assert_eq!(world.requirement("pay")["status"], "ready");
    assert!(world.entries("home/work/requirements").is_empty());

    fs::rename(world.path("away"), &web.path).unwrap();
    let reopened = world.json("req reopen pay");
    for repo in ["api", "web"] {
        assert_eq!(world.worktree_of(&reopened, repo).read("pay.txt"), "paid");
    }
}

#[test]
fn pausing_a_bug_fix_holds_the_release_and_cancelling_it_lets_the_rest_ship() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.coded("bad", "--repo app", &[("bad.txt", "BROKEN")]);
    world.developed("good", "--repo app");
    let (first, second) = (world.agent.hold("bugfix"), world.agent.hold("bugfix"));
    world.ok("release create Release --key rel --req bad --req good");
    let mut job = first.arrived();
    world.heard(&mut job);
    job.write("half.md", "Half done");
    assert_eq!(world.json("req pause bad")["health"], "paused");
    world.wait("the coder has stopped", || !is_alive(job.pid));
    assert_eq!(world.at_rest("rel")["status"], "stale");
    world.ok("req resume bad");
    let resumed = second.arrived();
    assert_eq!(resumed.line["session"], job.line["session"]);

    world.refused("req archive bad", "wrong_state");
    world.ok("req cancel bad --reason 'Not now'");
    world.publish("good");
    assert_eq!(app.files(), "README.md good.txt test.sh");
    assert_eq!(column(&world.items("bug list"), "status"), ["dismissed"]);
    world.until("req show bad", |it| it["health"] == "idle");
    assert_eq!(
        world.repo_at("home/work/repos/app.git").git("show feature/bad:half.md"),
        "Half done"
    );

    world.ok("req archive bad");
    assert!(!column(&world.items("req list"), "key").contains(&"bad".into()));
    assert!(column(&world.items("req list --all"), "key").contains(&"bad".into()));
    assert_eq!(world.json("req unarchive bad")["archived"], false);
}
