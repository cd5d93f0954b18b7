use crate::world::*;

const PERSON: &str = "git fetch -q; git switch -q --detach origin/feature/pay; echo person > $FILE; \
    git add .; git commit -qm Person; git push -q origin HEAD:feature/pay";

#[tokio::test]
async fn only_the_reviewed_tree_is_pushed_and_only_where_there_is_a_change() {
    let world = World::with_checkout(Mode::AiNative);
    world.remote("web");
    world.requirement("pay", &["app", "web"]);
    world.prepare("pay", Purpose::Development).await.unwrap();
    let worktree = world.worktree("pay", "web");
    world.sh(&worktree, "touch new");
    world.commit("pay").await.unwrap();
    world.approve("pay");
    world.sh(&worktree, "touch unseen");
    assert_eq!(world.finish("pay").await, Ok(Outcome::Unreviewed));
    assert_eq!(world.sh("web.git", "git branch"), "* main");

    world.commit("pay").await.unwrap();
    world.approve("pay");
    world.twice("pay", Task::Finish { message: "Finish".into() }).await;
    assert_eq!(
        world.sh("web.git", "git rev-parse feature/pay"),
        world.sh(&worktree, "git rev-parse HEAD")
    );
    assert_eq!(world.sh("app", "git branch"), "* main");
    world.twice("pay", Task::Cleanup).await;
    assert!(!worktree.parent().unwrap().exists());
}

#[tokio::test]
async fn a_persons_push_is_taken_in_and_never_overwritten() {
    let world = World::new(Mode::Manual);
    world.remote("app");
    world.develop("pay", &["app"], "touch first").await;
    let worktree = world.worktree("pay", "app");

    // What we pushed ourselves may be rewritten.
    world.develop("pay", &["app"], "git commit -q --amend -m Amended").await;
    assert_eq!(world.sh("app.git", "git log --format=%s feature/pay"), "Amended\nFirst");

    world.sh("app", &format!("FILE=early; {PERSON}"));
    world.prepare("pay", Purpose::Reopen).await.unwrap();
    world.sh(&worktree, "test -f early; touch second");
    world.sh("app", &format!("FILE=late; {PERSON}"));
    world.finish("pay").await.unwrap();
    let files = world.sh("app.git", "git ls-tree --name-only feature/pay | xargs");
    assert_eq!(files, ".gitignore a.txt b.txt early first late second");

    world.sh("app", &format!("FILE=b.txt; {PERSON}"));
    world.sh(&worktree, "echo mine > b.txt");
    refused(world.finish("pay").await, Code::Conflict, "b.txt");
    assert_eq!(world.sh(&worktree, "git status --short; cat b.txt"), "mine");
    world.sh(&worktree, "git merge origin/feature/pay || :");
    refused(world.finish("pay").await, Code::Conflict, "not resolved yet: b.txt");
    world.sh(&worktree, "echo both > b.txt");
    world.finish("pay").await.unwrap();
    assert_eq!(world.sh("app.git", "git show feature/pay:b.txt"), "both");
}

#[tokio::test]
async fn cleanup_refuses_dirt_and_keeps_a_persons_ignored_files() {
    let world = World::with_checkout(Mode::Manual);
    let setup =
        "touch setup.log edited.log; mkdir -p cache/in; touch cache/in/x; chmod 555 cache/in";
    world.configure("app", |repo| repo.setup = Some(setup.into()));
    let worktree = world.start("pay").await;
    world.sh(&worktree, "echo notes > mine.log; touch -t 203001010000 edited.log; touch unsaved");
    refused(world.run("pay", Task::Cleanup).await, Code::Dirty, "unsaved");
    world.sh(
        &worktree,
        "rm unsaved; git switch -q --detach; echo loose > b.txt; git commit -qam Loose",
    );
    world.twice("pay", Task::Cleanup).await;
    assert_eq!(world.sh("home/kept/pay/app", "ls | xargs"), "edited.log mine.log");
    assert!(!worktree.exists() && world.has_saved("loose"));
}

#[tokio::test]
async fn shelving_saves_the_work_whatever_refuses() {
    for obstacle in [
        "true",
        "printf '#!/bin/sh\\nexit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
        "git config commit.gpgsign true; git config gpg.program false",
    ] {
        let world = World::with_checkout(Mode::AiNative);
        world.sh("app", obstacle);
        let worktree = world.start("pay").await;
        world.sh(&worktree, "git switch -qc other; echo work > new; echo more > b.txt");
        world.twice("pay", Task::Shelve).await;
        let saved = world.sh(world.mirror("app"), "git show feature/pay:new feature/pay:b.txt");
        assert_eq!(saved, "work\nmore", "{obstacle}");
        assert!(!worktree.exists());
    }
}
