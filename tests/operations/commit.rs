use crate::world::*;

const FILES: &str = "git ls-tree -r --name-only feature/pay | xargs";
const SETTLED: &str = "git status --short --branch; ls \"$(git rev-parse --git-dir)\" | grep -i 'rebase-\\|MERGE_HEAD\\|PICK\\|REVERT\\|BISECT' || :";

#[tokio::test]
async fn whatever_a_coder_leaves_ends_on_the_branch() {
    const SIDE: &str = "git switch -qc side origin/main; \
        echo side > b.txt; git commit -qam Side; git switch -q feature/pay; \
        echo ours > b.txt; git commit -qam Ours";
    for (left, b) in [
        ("git commit -q --allow-empty -m Own".to_owned(), "b"),
        ("git switch -qc other; echo other > b.txt; git commit -qam Other".into(), "other"),
        ("git switch -q --detach HEAD~; echo old > b.txt".into(), "old"),
        ("git branch -m renamed".into(), "b"),
        ("git bisect start; git bisect bad".into(), "b"),
        ("echo x > b.txt; git commit -qam X; git revert -n HEAD".into(), "b"),
        (format!("{SIDE}; git cherry-pick side || echo both > b.txt"), "both"),
        (format!("{SIDE}; git format-patch -1 --stdout side | git am -3 || :"), "ours"),
        ("git switch -q --detach; git branch -qD feature/pay".into(), "b"),
        ("git checkout -q --orphan fresh".into(), "b"),
        (format!("{SIDE}; git rebase side || :"), "ours"),
        (format!("{SIDE}; git merge side || :"), "ours"),
        (format!("{SIDE}; git cherry-pick side || :"), "ours"),
        (format!("{SIDE}; git merge side || echo both > b.txt"), "both"),
        (format!("{SIDE}; git rebase side || echo both > b.txt"), "both"),
    ] {
        let world = World::with_checkout(Mode::AiNative);
        let worktree = world.start("pay").await;
        world.sh(&worktree, "echo 1 > first");
        world.commit("pay").await.unwrap();
        world.sh(&worktree, &format!("{left}; echo 2 > second; echo 10 >> a.txt"));
        world.twice("pay", Task::Commit { message: "# -m Step".into(), step: None }).await;

        assert_eq!(world.sh(&worktree, FILES), ".gitignore a.txt b.txt first second", "{left}");
        assert_eq!(world.sh(&worktree, "cat b.txt; tail -1 a.txt"), format!("{b}\n10"), "{left}");
        assert_eq!(world.sh(&worktree, SETTLED), "## feature/pay", "{left}");
        assert!(world.sh(&worktree, "git log --format=%s").contains("# -m Step"));
    }
}

#[tokio::test]
async fn commits_that_a_coder_dropped_are_saved() {
    let world = World::with_checkout(Mode::AiNative);
    let worktree = world.start("pay").await;
    world.sh(&worktree, "echo dropped > first");
    world.commit("pay").await.unwrap();
    world.sh(&worktree, "git reset -q --hard HEAD~");
    world.commit("pay").await.unwrap();
    assert!(world.feature("pay", "app").change.unwrap().is_empty());
    assert!(world.has_saved("dropped"));
}

#[tokio::test]
async fn any_path_is_committed() {
    let world = World::with_checkout(Mode::AiNative);
    let worktree = world.start("pay").await;
    let odd = "touch -- -x ':(glob)*' 'a b' \"$(printf 'new\\nline')\" 支付";
    world.sh(&worktree, &format!("rm b.txt; mkdir b.txt; touch b.txt/in; {odd}"));
    world.commit("pay").await.unwrap();
    assert_eq!(world.sh(&worktree, "git status --short; git ls-files | wc -l").trim(), "8");
}

#[tokio::test]
async fn leftovers_are_never_committed_and_are_not_dirt() {
    let world = World::with_checkout(Mode::AiNative);
    world.sh("app", "echo TOKEN=1 > .env");
    world.configure("app", |repo| {
        (repo.copy, repo.copy_from) = (vec![".env".into()], Some(repo.url.clone()));
        repo.setup = Some("mkdir deps; touch deps/lib".into());
        repo.check = Some("test -f .env; touch report.xml".into());
    });
    let worktree = world.start("pay").await;
    let Ok(Outcome::Committed(unchanged)) = world.commit("pay").await else { panic!() };
    assert_eq!(unchanged[&id("app")].check, None);

    world.sh(&worktree, "touch deps/mine .bashrc");
    let Ok(Outcome::Committed(changed)) = world.commit("pay").await else { panic!() };
    assert_eq!(changed[&id("app")].check.as_ref().unwrap().verdict, Verdict::Passed);
    assert_eq!(world.sh(&worktree, FILES), ".gitignore a.txt b.txt deps/mine");
    world.sh(&worktree, "rm .bashrc; echo 2 > b.txt; git add --all; git commit -qm All");
    world.commit("pay").await.unwrap();
    assert_eq!(world.sh(&worktree, FILES), ".gitignore a.txt b.txt deps/mine");
    assert_eq!(world.sh(&worktree, "git log --oneline -- .env"), "");
    world.run("pay", Task::Cleanup).await.unwrap();
    assert!(!worktree.exists());
}

#[tokio::test]
async fn what_an_interrupted_check_left_is_still_a_leftover() {
    let world = World::with_checkout(Mode::AiNative);
    world.configure("app", |repo| repo.check = Some("touch junk; sleep 600".into()));
    let worktree = world.start("pay").await;
    world.sh(&worktree, "touch mine");
    let appeared = async {
        while !worktree.join("junk").exists() {
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        }
    };
    tokio::select! { ended = world.commit("pay") => panic!("{ended:?}"), () = appeared => {} }
    world.configure("app", |repo| repo.check = None);
    world.commit("pay").await.unwrap();
    assert_eq!(world.sh(&worktree, FILES), ".gitignore a.txt b.txt mine");
}

#[tokio::test]
async fn a_check_that_changes_a_tracked_file_is_void() {
    let world = World::with_checkout(Mode::AiNative);
    world.configure("app", |repo| repo.check = Some("echo formatted >> a.txt".into()));
    world.sh(world.start("pay").await, "touch mine");
    refused(world.commit("pay").await, Code::Dirty, "changed tracked files: a.txt");
}

#[tokio::test]
async fn a_setup_that_the_coder_broke_fails_the_check() {
    let world = World::with_checkout(Mode::AiNative);
    world.configure("app", |repo| {
        repo.setup = Some("if test -f Cargo.lock; then echo bad lock; exit 1; fi".into());
        repo.check = Some("true".into());
    });
    world.sh(world.start("pay").await, "touch Cargo.lock");
    let Ok(Outcome::Committed(repos)) = world.commit("pay").await else { panic!() };
    let check = repos[&id("app")].check.clone().unwrap();
    assert!(check.verdict == Verdict::Failed && check.output.contains("bad lock"), "{check:?}");
}
