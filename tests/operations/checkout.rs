//! Publishing into the user's own checkout.

use crate::world::*;

const CHANGE: &str =
    "echo 10 >> a.txt; mkdir src; echo new > src/new; echo new > out.log; git add -f out.log";
const FOLLOWED: &str = "tail -1 a.txt; cat src/new";

async fn ready() -> World {
    let world = World::with_checkout(Mode::AiNative);
    world.integrated(&["app"], CHANGE).await;
    world
}

#[tokio::test]
async fn the_files_follow_and_every_edit_stays() {
    let world = ready().await;
    world.sh(".", "git init -q --bare upstream.git; git -C app remote add origin ../upstream.git");
    world.sh("app", "echo staged > b.txt; git add b.txt; echo unstaged >> b.txt; mkdir src; touch src/mine a.txt");
    assert_eq!(world.publish().await, Ok(Outcome::Done));
    assert_eq!(world.sh("app", FOLLOWED), "10\nnew");
    assert_eq!(world.sh("app", "git status --short; git stash list"), "MM b.txt\n?? src/mine");
    assert_eq!(world.sh("app", "git show :b.txt; cat b.txt"), "staged\nstaged\nunstaged");
    assert_eq!(world.sh("upstream.git", "git for-each-ref"), "");
}

#[tokio::test]
async fn whatever_is_in_the_way_makes_the_publish_wait() {
    let world = ready().await;
    let look = "git rev-parse main; git status --short --ignored; git diff; git diff --cached; cat a.txt out.log src || :";
    for (edit, named, undo) in [
        ("echo mine >> a.txt", "a.txt", "git restore ."),
        ("git rm -q a.txt", "a.txt", "git reset -q --hard"),
        ("echo mine > out.log", "out.log", "rm out.log"),
        ("echo mine > src", "src", "rm src"),
        ("mkdir -p src/new; touch src/new/deep.log", "src/new/deep.log", "rm -r src"),
        (
            "git update-index --assume-unchanged a.txt; echo mine >> a.txt",
            "a.txt",
            "git update-index --no-assume-unchanged a.txt; git restore .",
        ),
        ("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD", "rebase", "git rebase --abort"),
    ] {
        let before = world.sh("app", &format!("{edit}; {look}"));
        refused(world.run(RELEASE, Task::Verify).await, Code::Dirty, named);
        refused(world.publish().await, Code::Dirty, named);
        assert!(before.ends_with(&world.sh("app", look)), "{edit}");
        assert_eq!(world.entry("app").pushing, None);
        world.sh("app", undo);
    }

    world.sh("app", "echo mine >> a.txt");
    world.state().release.as_mut().unwrap().stage = Some(ReleaseStage::TestingCompleted);
    assert_eq!(world.run(RELEASE, Task::Verify).await, Ok(Outcome::Done));
}

#[tokio::test]
async fn only_a_worktree_that_has_the_target_follows() {
    let world = ready().await;
    world.sh("app", "git switch -qc mine; echo mine >> a.txt; git worktree add -q ../second main");
    world.publish().await.unwrap();
    assert_eq!(world.sh("second", &format!("git status --short; {FOLLOWED}")), "10\nnew");
    assert_eq!(world.sh("app", "git status --short; tail -1 a.txt"), " M a.txt\nmine");
}

#[tokio::test]
async fn files_that_a_crash_left_behind_follow_on_the_next_try() {
    let world = ready().await;
    world.state().crash_at = Some(|note| matches!(note, Note::Published(_)));
    refused(world.publish().await, Code::Unavailable, "crashed");
    // The branch has moved, the index has not, and one of the files is written.
    world.sh("app", "git read-tree main~; rm -r src out.log; echo mine > b.txt");
    world.state().crash_at = None;
    assert_eq!(world.publish().await, Ok(Outcome::Done));
    assert_eq!(world.sh("app", &format!("git status --short; {FOLLOWED}")), " M b.txt\n10\nnew");
}
