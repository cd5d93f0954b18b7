//! Conflicts that a person resolves, and what else they do in a release's worktree.

use crate::assert_says;
use crate::harness::*;

/// The manual release `rel`, stopped at the conflict of `b` with `a`.
fn conflicting() -> (World, Repo, Repo) {
    let (world, [app]) = World::with_remotes(["app"]);
    world.by_hand("a", &["app"], "README.md", "from a\n");
    world.by_hand("b", &["app"], "README.md", "from b\n");
    world.ok("release create Release --key rel --req a --req b");
    let error = world.refused("release integrate rel", "conflict");
    assert_says(&error, &["In app, b conflicts with a: README.md", "--continue", "remove-req"]);
    let worktree = world.worktree_of(&world.release("rel"), "app");
    (world, app, worktree)
}

#[test]
fn a_resolution_is_taken_by_continue_and_replayed_on_a_moved_target() {
    let (world, app, worktree) = conflicting();
    let release = world.release("rel");
    assert_eq!((&release["status"], &release["culprits"]), (&json!("failed"), &json!(["b"])));
    assert_contains(worktree.read("README.md"), "<<<<<<<");
    worktree.git("add README.md");
    assert_says(&world.refused("release integrate rel --continue", "conflict"), &["markers"]);

    worktree.write("README.md", "from both\n");
    worktree.git("add README.md");
    assert_says(&world.refused("release integrate rel", "dirty"), &["--continue", "--force"]);
    assert_eq!(world.json("release integrate rel --continue")["status"], "integrated");
    world.push_to(&app, "main", "late.md", "Late");
    world.refused("release publish rel --tested", "wrong_state");
    world.ok("release integrate rel");
    world.ok("release publish rel --tested");
    assert_eq!(app.on_main("README.md"), "from both");
    assert_eq!(app.git("show feature/b:README.md"), "from b");
}

#[test]
fn a_conflict_with_the_target_says_so() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.by_hand("a", &["app"], "README.md", "from a\n");
    world.push_to(&app, "main", "README.md", "from a colleague\n");
    world.ok("release create Release --key rel --req a");
    let error = world.refused("release integrate rel", "conflict");
    assert_says(&error, &["In app, a conflicts with the target `main`: README.md"]);
}

#[test]
fn force_lists_what_it_discards_and_nothing_else_discards_it() {
    let (world, _, worktree) = conflicting();
    worktree.write("README.md", "from both\n");
    worktree.git("add README.md");
    world.ok("release integrate rel --continue");
    worktree.commit("notes.md", "A commit");
    worktree.write("draft.md", "Not committed");
    assert_says(
        &world.refused("release integrate rel", "dirty"),
        &["`app`", "draft.md", "--force"],
    );
    assert_eq!(worktree.read("draft.md"), "Not committed");

    let forced = world.run("release integrate rel --force").exits(1);
    for loss in ["app: draft.md", "Write notes.md", "the resolution of the conflict of b"] {
        assert_contains(&forced.stderr, loss);
    }
    world.ok("release remove-req rel b");
    world.ok("release integrate rel");
    assert_eq!(worktree.git("ls-files --cached --others"), "README.md\ntest.sh");
    assert_eq!(worktree.read("README.md"), "from a\n");
}

#[test]
fn without_autopilot_a_persons_resolution_is_reviewed_before_the_tests() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.coded("a", "--repo app", &[("README.md", "from a\n")]);
    world.coded("b", "--repo app", &[("README.md", "from b\n")]);
    world.ok("release create Release --key rel --req a --req b --no-autopilot");
    world.refused("release integrate rel", "conflict");
    let worktree = world.worktree_of(&world.release("rel"), "app");
    worktree.write("README.md", "from neither\n");
    worktree.git("add README.md");
    world.ok("release integrate rel --continue");

    world.agent.once("final_review", |_| failed_review("high", "Both sides are lost"));
    world.ok("release test rel");
    assert_says(&world.blocked("a", "review_rounds"), &["did not pass its review", "--waive"]);
    assert!(world.test_runs("rel").is_empty());
    worktree.commit("README.md", "from a\nfrom b\n");
    world.ok("release integrate rel");
    world.ok("release test rel");
    assert_eq!(world.at_rest("rel")["workflow_status"], "testing_completed");
    world.run("release publish rel").exits(3);
    world.publish("a");
    assert_eq!(app.on_main("README.md"), "from a\nfrom b");
}

#[test]
fn a_damaged_worktree_is_named_and_left_until_a_person_decides() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.by_hand("a", &["app"], "a.txt", "a");
    world.ok("release create Release --key rel --req a");
    let worktree = world.worktree_of(&world.json("release integrate rel"), "app");
    worktree.write("mine.md", "Mine");
    std::fs::remove_dir_all(worktree.git("rev-parse --absolute-git-dir")).unwrap();
    let error = world.refused("release integrate rel", "dirty");
    assert_says(&error, &["`app`", "has lost its git data", "Move the folder away"]);
    assert_eq!(worktree.read("mine.md"), "Mine");

    std::fs::rename(&worktree.path, world.path("rescued")).unwrap();
    world.ok("release integrate rel");
    world.ok("release publish rel --tested");
    assert_eq!(app.files(), "README.md a.txt test.sh");
}
