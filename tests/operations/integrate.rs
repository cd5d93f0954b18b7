use workspace_core::work;

use crate::world::*;

const APP: &[&str] = &["app"];
const LISTING: &str = "git status --short --branch; ls | xargs";

async fn losses(world: &World) -> Vec<String> {
    work::losses(&world.context(RELEASE), &world.scope(RELEASE)).await.unwrap()
}

/// `one` and `two` conflict in `b.txt`.
pub async fn conflicted() -> (World, std::path::PathBuf) {
    let world = World::with_checkout(Mode::AiNative);
    world.develop("one", APP, "echo one > b.txt; touch one").await;
    world.develop("two", APP, "echo two > b.txt; touch two").await;
    world.release(&["one", "two"]);
    let conflict = Conflict {
        requirement: Some(id("two")),
        with: vec![id("one")],
        files: vec!["b.txt".into()],
        target: None,
        refusal: None,
    };
    assert_eq!(world.build(Rebuild::Clean).await, Err(conflict));
    let worktree = world.worktree(RELEASE, "app");
    (world, worktree)
}

#[tokio::test]
async fn members_merge_in_order_and_the_worktree_is_kept_until_one_leaves() {
    let world = World::with_checkout(Mode::AiNative);
    world.checkout("web");
    world.sh("app", "git branch release/rel");
    world.develop("one", &["app", "web"], "touch one").await;
    world.develop("idle", APP, "true").await;
    world.develop("two", APP, "touch two go.mod a_test.go").await;
    world.release(&["two", "idle", "one"]);
    let built = world.build(Rebuild::Clean).await.unwrap();
    let worktree = world.worktree(RELEASE, "app");
    assert_eq!(
        world.sh(&worktree, "git log --first-parent --format=%s; touch cache.log"),
        "Merge branch 'feature/one' into release/rel-2\nMerge branch 'feature/two' into release/rel-2\nFirst"
    );
    assert_eq!((built.features.len(), built.by_hand), (3, false));
    assert!(built.inferred_test.as_ref().unwrap().starts_with("go test"));
    assert_eq!(world.build(Rebuild::Clean).await, Ok(built));
    assert_eq!(world.sh("web", "git branch --list 'release/*'"), "");

    world.release(&["two"]);
    world.sh(world.worktree(RELEASE, "web"), "touch unsaved");
    refused(world.integrate(Rebuild::Clean).await, Code::Dirty, "unsaved");
    assert_eq!(losses(&world).await, ["web: unsaved"]);
    world.build(Rebuild::Force).await.unwrap();
    assert_eq!(world.sh(&worktree, LISTING), "## release/rel-2\na.txt a_test.go b.txt go.mod two");
    assert!(!world.worktree(RELEASE, "web").exists());

    world.sh(&worktree, "touch cache.log");
    world.release(&["two", "one"]);
    world.build(Rebuild::Clean).await.unwrap();
    assert!(worktree.join("cache.log").exists());
    assert_eq!(world.entry("web").branch, Some(id("release/rel")));
}

#[tokio::test]
async fn a_conflict_is_kept_once_a_person_has_touched_it() {
    let (world, worktree) = conflicted().await;
    assert_eq!(losses(&world).await, [""; 0]);
    world.build(Rebuild::Clean).await.unwrap_err();
    refused(world.integrate(Rebuild::Continue).await, Code::Conflict, "markers are left in: b.txt");
    world.sh(&worktree, "git merge --abort");
    world.build(Rebuild::Continue).await.unwrap_err();

    world.sh(&worktree, "echo both > b.txt");
    refused(world.integrate(Rebuild::Clean).await, Code::Dirty, "your work on a conflict");
    refused(world.integrate(Rebuild::Continue).await, Code::Conflict, "still unmerged: b.txt");
    world.run(RELEASE, Task::Retire).await.unwrap();
    assert!(losses(&world).await.contains(&"app: b.txt".into()));
    world.build(Rebuild::Force).await.unwrap_err();
    assert!(world.has_saved("both"));

    // This would pass for a resolution that drops all of `two`.
    world.sh(&worktree, "git merge --abort; echo both > b.txt; git commit -qam Both");
    refused(world.integrate(Rebuild::Continue).await, Code::Conflict, "no longer holds the merge");
}

#[tokio::test]
async fn a_resolution_is_replayed_but_never_brings_a_removed_member_back() {
    let (world, worktree) = conflicted().await;
    world.sh(&worktree, "echo one and two > b.txt; git add b.txt");
    for how in [Rebuild::Continue, Rebuild::Continue] {
        assert!(world.build(how).await.unwrap().by_hand);
    }
    world.sh("app", "touch moved; git add .; git commit -qm Moved");
    world.develop("two", APP, "touch later").await;
    assert!(world.build(Rebuild::Clean).await.unwrap().by_hand);
    assert_eq!(world.sh(&worktree, LISTING), "## release/rel\na.txt b.txt later moved one two");
    assert_eq!(world.sh(&worktree, "cat b.txt"), "one and two");
    assert_eq!(losses(&world).await, ["app: the resolution of the conflict of two"]);

    world.release(&["two"]);
    assert!(!world.build(Rebuild::Clean).await.unwrap().by_hand);
    assert_eq!(world.sh(&worktree, "cat b.txt; test ! -e one"), "two");
    // The target now has the very line that `one` had, but `one` is still out.
    world.sh("app", "echo one > b.txt; git commit -qam Same");
    assert_eq!(world.build(Rebuild::Clean).await.unwrap_err().with, []);
}

#[tokio::test]
async fn a_second_conflict_of_one_member_builds_on_the_first_resolution() {
    let (world, worktree) = conflicted().await;
    world.sh(&worktree, "echo first > b.txt; git commit -qam Resolved; touch extra; git add .; git commit -qm Extra");
    world.build(Rebuild::Continue).await.unwrap();
    world.develop("two", APP, "echo newer > b.txt").await;
    world.build(Rebuild::Clean).await.unwrap_err();
    world.sh(&worktree, "grep -q first b.txt; echo second > b.txt; git add .");
    world.build(Rebuild::Continue).await.unwrap();
    assert_eq!(world.sh(&worktree, LISTING), "## release/rel\na.txt b.txt extra one two");
    assert_eq!(world.sh(&worktree, "cat b.txt"), "second");
    world.build(Rebuild::Force).await.unwrap_err();
}

#[tokio::test]
async fn a_persons_commits_survive_rebuilds_until_force() {
    let world = World::with_checkout(Mode::AiNative);
    world.develop("one", APP, "touch one").await;
    world.develop("two", APP, "touch two").await;
    world.release(&["one", "two"]);
    world.build(Rebuild::Clean).await.unwrap();
    let worktree = world.worktree(RELEASE, "app");
    world.sh(&worktree, "touch amended; git add .; git commit -q --amend -m Amended");
    world.sh(&worktree, "echo hand > b.txt; git commit -qam Hand; rm -rf \"$PWD\"");

    world.release(&["one"]);
    assert!(world.build(Rebuild::Clean).await.unwrap().by_hand);
    assert_eq!(world.sh(&worktree, LISTING), "## release/rel\na.txt amended b.txt one");

    world.sh("app", "echo target > b.txt; git commit -qam Target");
    assert_eq!(world.build(Rebuild::Clean).await.unwrap_err().requirement, None);
    world.sh(&worktree, "echo both > b.txt; git add .");
    world.build(Rebuild::Continue).await.unwrap();
    assert_eq!(world.sh(&worktree, "cat b.txt; git log -2 --format=%s"), "both\nHand\nAmended");

    let lost = losses(&world).await;
    assert!(lost[0].ends_with(" Amended"), "{lost:?}");
    assert!(lost[1].starts_with("app: commit ") && lost[1].ends_with(" Hand"), "{lost:?}");
    assert!(!world.build(Rebuild::Force).await.unwrap().by_hand);
    assert_eq!(world.sh(&worktree, LISTING), "## release/rel\na.txt b.txt one");
    assert_eq!(losses(&world).await, [""; 0]);
}

#[tokio::test]
async fn a_manual_release_is_pushed_and_takes_in_what_people_push() {
    let world = World::new(Mode::Manual);
    world.remote("app");
    world.integrated(APP, "touch pay").await;
    let push = |branch: &str, file: &str| {
        let commit = format!("touch {file}; git add .; git commit -qm {file}");
        let script = format!(
            "git fetch -q; git switch -qd origin/{branch}; {commit}; git push -q origin HEAD:{branch}"
        );
        world.sh("app", &format!("{script}; git rev-parse HEAD"))
    };
    push("release/rel", "hotfix");
    let late = push("feature/pay", "late");
    let Ok(Outcome::Drifted(drifts)) = world.integrate(Rebuild::Clean).await else { panic!() };
    assert!(matches!(&drifts[..], [Drift::Feature { head, .. }] if head.commit == id(&late)));
    assert_eq!(world.sh(world.mirror("app"), "git rev-parse feature/pay"), late);

    world.state().requirements.get_mut("pay").unwrap().repos[0].pushed = Some(id(&late));
    assert!(world.build(Rebuild::Clean).await.unwrap().by_hand);
    let files = world.sh("app.git", "git ls-tree --name-only release/rel | xargs");
    assert_eq!(files, ".gitignore a.txt b.txt hotfix late pay");
    assert_eq!(world.run(RELEASE, Task::Verify).await, Ok(Outcome::Done));
}

#[tokio::test]
async fn an_unreviewed_tree_is_not_merged() {
    let world = World::with_checkout(Mode::AiNative);
    world.develop("pay", APP, "touch pay").await;
    world.release(&["pay"]);
    world.state().requirements.get_mut("pay").unwrap().repos[0].reviewed = None;
    assert!(matches!(world.integrate(Rebuild::Clean).await, Ok(Outcome::Drifted(_))));
    assert!(!world.worktree(RELEASE, "app").exists());
}

#[tokio::test]
async fn a_persons_commit_that_the_target_got_too_is_dropped() {
    let world = World::with_checkout(Mode::AiNative);
    world.integrated(APP, "touch pay").await;
    let worktree = world.worktree(RELEASE, "app");
    world.sh(&worktree, "echo fix > b.txt; git commit -qam Fix");
    world.sh("app", "echo fix > b.txt; git commit -qam Same");
    assert!(!world.build(Rebuild::Clean).await.unwrap().by_hand);
    assert_eq!(world.run(RELEASE, Task::Verify).await, Ok(Outcome::Done));
}

#[tokio::test]
async fn a_release_branch_whose_push_was_not_recorded_is_still_ours() {
    let world = World::with_checkout(Mode::Manual);
    world.integrated(APP, "touch pay").await;
    world.sh(world.mirror("app"), "git update-ref -d refs/workspace/pushed/release/rel");
    world.sh("app", "git commit -q --allow-empty -m Moved");
    let built = world.build(Rebuild::Clean).await.unwrap();
    assert_eq!(built.release.commit, id(&world.sh("app", "git rev-parse release/rel")));
}
