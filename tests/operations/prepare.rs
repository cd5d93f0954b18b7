use crate::world::*;

#[tokio::test]
async fn an_unused_branch_follows_the_target_and_one_with_work_stays() {
    let world = World::with_checkout(Mode::AiNative);
    world.configure("app", |repo| repo.setup = Some("echo ran >> \"$HOME/setups\"".into()));
    world.requirement("pay", &["app"]);
    world.twice("pay", Task::Prepare { purpose: Purpose::Analysis }).await;
    assert!(!world.root.join("setups").exists());

    let worktree = world.worktree("pay", "app");
    for moved in
        ["echo c > c.txt; git add .; git commit -qm Next", "git commit -q --amend -m Again"]
    {
        world.sh("app", moved);
        world.twice("pay", Task::Prepare { purpose: Purpose::Development }).await;
        assert_eq!(
            world.sh(&worktree, "git rev-parse HEAD"),
            world.sh("app", "git rev-parse main")
        );
    }
    assert_eq!(world.sh(".", "cat setups"), "ran");

    let before = world.sh(&worktree, "echo mine > b.txt; git rev-parse HEAD");
    world.sh("app", "git commit -q --allow-empty -m Later");
    world.prepare("pay", Purpose::Development).await.unwrap();
    assert_eq!(world.sh(&worktree, "git rev-parse HEAD; cat b.txt"), format!("{before}\nmine"));
}

#[tokio::test]
async fn a_taken_name_gets_a_suffix_unless_it_is_adopted() {
    let world = World::with_checkout(Mode::Manual);
    world
        .sh("app", "git switch -qc feature/pay; echo x > theirs; git add .; git commit -qm Theirs");
    world.sh("app", "git branch feature/old; git switch -q main");
    assert!(!world.start("pay").await.join("theirs").exists());
    assert_eq!(world.feature("pay", "app").branch, Some(id("feature/pay-2")));

    world.requirement("old", &["app"]);
    world.state().requirements.get_mut("old").unwrap().adopt = true;
    world.prepare("old", Purpose::Create).await.unwrap();
    assert_eq!(
        world.sh(world.worktree("old", "app"), "git branch --show-current; cat theirs"),
        "feature/old\nx"
    );
}

#[tokio::test]
async fn a_failed_create_leaves_no_folder_and_no_branch() {
    let world = World::with_checkout(Mode::Manual);
    world.checkout("web");
    world.configure("web", |repo| repo.setup = Some("echo no network; exit 3".into()));
    world.requirement("pay", &["app", "web"]);
    let error = refused(world.prepare("pay", Purpose::Create).await, Code::Setup, "no network");
    assert_eq!(error.entity.as_deref(), Some("repo:web"));
    assert!(!world.worktree("pay", "app").parent().unwrap().exists());
    for repo in ["app", "web"] {
        assert_eq!(world.sh(world.mirror(repo), "git branch; git worktree list | sed 1d"), "");
    }
}

#[tokio::test]
async fn a_failed_add_repo_leaves_the_other_repos_alone() {
    let world = World::with_checkout(Mode::Manual);
    let worktree = world.start("pay").await;
    world.checkout("web");
    world.configure("web", |repo| repo.setup = Some("echo newer >> b.txt".into()));
    world
        .state()
        .requirements
        .get_mut("pay")
        .unwrap()
        .repos
        .push(Feature::new(id("web"), id("main")));
    let added = world.prepare("pay", Purpose::AddRepo(id("web"))).await;
    refused(added, Code::Dirty, "setup changed tracked files: b.txt");
    assert!(worktree.exists() && !world.worktree("pay", "web").exists());
    assert_eq!(world.sh(world.mirror("web"), "git branch"), "");
}

#[tokio::test]
async fn a_worktree_that_vanished_or_broke_is_mended_without_loss() {
    let world = World::with_checkout(Mode::Manual);
    let worktree = world.start("pay").await;
    world.sh(&worktree, "echo x > new; git add .; git commit -qm Mine");
    for damage in [
        "rm -rf \"$PWD\"",
        "rm -r \"$(git rev-parse --git-dir)/workspace\" new",
        "rm .git",
        "touch \"$(git rev-parse --git-dir)/index.lock\"",
    ] {
        world.sh(&worktree, damage);
        world.prepare("pay", Purpose::Reopen).await.unwrap();
        assert_eq!(world.sh(&worktree, "git add .; git status --short; cat new"), "x", "{damage}");
    }
    world.sh(&worktree, "echo precious > new; rm -r \"$(git rev-parse --git-dir)\"");
    refused(world.prepare("pay", Purpose::Reopen).await, Code::Dirty, "lost its git data");
    assert_eq!(world.sh(&worktree, "cat new"), "precious");

    // What cannot be read as a folder has not vanished.
    world.sh(worktree.parent().unwrap(), "mv app/new .; rm -r app; mv new app");
    assert_eq!(world.prepare("pay", Purpose::Reopen).await.unwrap_err().code, Code::Io);
    assert_eq!(std::fs::read_to_string(worktree).unwrap(), "precious\n");
}

#[tokio::test]
async fn requirements_prepared_at_once_share_one_new_mirror() {
    let world = World::with_checkout(Mode::Manual);
    world.sh("app", "git branch feature/a");
    let (a, b) = tokio::join!(world.start("a"), world.start("a-2"));
    let [a, b] = [a, b].map(|it| world.sh(it, "git branch --show-current"));
    assert_ne!(a, b);
}

#[tokio::test]
async fn a_plain_push_from_a_worktree_reaches_nothing() {
    let world = World::with_checkout(Mode::AiNative);
    let worktree = world.start("pay").await;
    for push in ["git push", "git push origin HEAD", "git push origin HEAD:refs/heads/other"] {
        assert!(!world.try_sh(&worktree, push).status.success(), "{push}");
    }
    assert_eq!(world.sh("app", "git branch"), "* main");
}
