use std::time::Duration;

use workspace_core::work::repo::{self, Located, ScanSource};

use crate::world::*;

async fn locate(world: &World, path: &str) -> Result<Located> {
    repo::locate(&world.machine, world.root.join(path).to_str().unwrap(), &Toolchain::default())
        .await
}

#[tokio::test]
async fn a_repo_is_found_from_any_of_its_folders() {
    let world = World::new(Mode::Manual);
    world.remote("app");
    world.sh(".", "mkdir app/deep plain; git init -q empty; git init -q --bare empty.git");
    let located = |path: &str, checkout, branch: Option<&str>| {
        Ok(Located {
            kind: RepoKind::Git,
            url: world.root.join(path).display().to_string(),
            checkout,
            branch: branch.map(id),
        })
    };
    for path in ["app", "app/deep", "app/.git"] {
        assert_eq!(locate(&world, path).await, located("app", true, Some("main")));
    }
    world
        .sh("app", "git switch -q --detach; git -C ../app.git symbolic-ref HEAD refs/heads/unborn");
    assert_eq!(locate(&world, "app").await, located("app", true, None));
    assert_eq!(locate(&world, "app.git").await, located("app.git", false, Some("main")));
    for (path, why) in [
        ("plain", "not in a git repo"),
        ("gone", "neither"),
        ("empty", "no commit"),
        ("empty.git", "no commit"),
    ] {
        refused(locate(&world, path).await, Code::NotARepo, why);
    }
}

#[tokio::test]
async fn a_failed_first_sync_leaves_nothing_and_a_later_one_follows_the_settings() {
    let world = World::with_checkout(Mode::Manual);
    let app = world.repo("app");
    let unknown = Repo { base: id("trunk"), ..app.clone() };
    refused(repo::sync(&world.machine, &unknown).await, Code::NotFound, "no branch `trunk`");
    assert_eq!(world.sh("home/work/repos", "ls -A"), "");

    repo::sync(&world.machine, &app).await.unwrap();
    let head = world
        .sh(".", "mv app moved; cd moved; git commit -q --allow-empty -m Next; git rev-parse HEAD");
    refused(repo::sync(&world.machine, &app).await, Code::Remote, "is gone");
    let moved =
        Repo { url: world.root.join("moved").display().to_string(), remote: "up".into(), ..app };
    assert_eq!(repo::sync(&world.machine, &moved).await.unwrap().commit, id(&head));
}

#[tokio::test]
async fn a_remote_that_hangs_gets_a_deadline() {
    let mut world = World::new(Mode::Manual);
    world.limit_git(Duration::from_millis(300));
    // This stands in for ssh, so nothing is dialled.
    let ssh = [("GIT_SSH_COMMAND".to_owned(), "sleep 600 #".to_owned())];
    let path = [("PATH".to_owned(), std::env::var("PATH").unwrap())];
    let toolchain =
        Toolchain::from(std::collections::BTreeMap::from_iter(ssh.into_iter().chain(path)));
    let located =
        repo::locate(&world.machine, "ssh://me:hunter2pass@127.0.0.1/app", &toolchain).await;
    assert!(!refused(located, Code::Remote, "did not answer").message.contains("hunter2"));
}

#[tokio::test]
async fn a_repo_is_not_removed_with_the_only_copy_of_some_work() {
    let world = World::with_checkout(Mode::AiNative);
    world.configure("app", |repo| repo.test = Some("true".into()));
    world.sh(world.start("pay").await, "touch work");
    world.run("pay", Task::Baseline).await.unwrap();
    let remove = async || repo::remove(&world.machine, &world.repo("app")).await;
    refused(remove().await, Code::InUse, "still has worktrees");
    world.run("pay", Task::Shelve).await.unwrap();
    refused(remove().await, Code::InUse, "feature/pay");
    world.sh(world.mirror("app"), "git push -q \"$HOME/app\" feature/pay");

    // Neither of these is on any branch.
    let hidden = "for it in stashed-first stashed; do echo $it > b.txt; git stash -q; done
        git switch -q --detach
        echo loose > b.txt; git commit -qam Loose";
    world.sh(world.start("tax").await, hidden);
    world.run("tax", Task::Cleanup).await.unwrap();
    let error = refused(remove().await, Code::InUse, "of refs/stash, refs/workspace/saved/stash/");
    for command in error.next.unwrap().split('`').skip(1).step_by(2) {
        world.sh(".", command);
    }
    let kept = "git fetch -q ../app.bundle 'refs/*:refs/kept/*'
        git grep -h -e stashed -e loose $(git for-each-ref --format='%(refname)' refs/kept)";
    assert_eq!(world.sh("app", kept), "stashed\nstashed-first\nloose");
    remove().await.unwrap();
    remove().await.unwrap();
    assert_eq!(world.sh("home/work", "find repos baselines -mindepth 1"), "");
}

#[tokio::test]
async fn a_scan_sees_the_commit_and_the_ignored_files() {
    let world = World::with_checkout(Mode::Manual);
    world.sh("app", "echo .env >> .gitignore; touch .env AGENTS.md go.mod a_test.go; git add .; git commit -qm Go");
    let app = world.repo("app");
    let scan = repo::scan(&world.machine, ScanSource::Checkout(app.url.as_ref(), &app.toolchain))
        .await
        .unwrap();
    assert_eq!([&scan.env_files[..], &scan.instruction_files].concat(), [".env", "AGENTS.md"]);
    repo::sync(&world.machine, &app).await.unwrap();
    assert_eq!(repo::scan(&world.machine, ScanSource::Registered(&app)).await, Ok(scan));
}

#[tokio::test]
async fn a_lock_that_a_killed_fetch_left_is_broken() {
    let world = World::with_checkout(Mode::Manual);
    repo::sync(&world.machine, &world.repo("app")).await.unwrap();
    world.sh(world.mirror("app"), "touch refs/remotes/origin/main.lock");
    let head = world.sh("app", "git commit -q --allow-empty -m Next; git rev-parse HEAD");
    assert_eq!(repo::sync(&world.machine, &world.repo("app")).await.unwrap().commit, id(&head));
}

#[tokio::test]
async fn the_first_worktree_of_a_large_repo_takes_the_files_that_were_checked_out_for_it() {
    let world = World::with_checkout(Mode::Manual);
    world.sh("app", "mkdir many; cd many; seq 600 | xargs touch; git add .; git commit -qm Many");
    repo::sync(&world.machine, &world.repo("app")).await.unwrap();
    repo::stock(&world.machine, &world.repo("app")).await;
    let stocked = world.sh(world.mirror("app"), "cd workspace/spares/*/files; ls -i many/1");
    world.sh("app", "echo newer > b.txt; git rm -q a.txt; git commit -qam Next");

    let first = world.start("pay").await;
    let look = "git status --short --ignored; ls | xargs; cat b.txt; ls -i many/1";
    assert_eq!(world.sh(&first, look), format!("b.txt many\nnewer\n{stocked}"));

    // The next one gets them too, but not what was done to their folders.
    let usual = world.sh(&first, "ls -ld many | cut -c-10; chmod 500 many");
    world.run("pay", Task::Cleanup).await.unwrap();
    let second = world.sh(world.start("tax").await, "ls -ld many | cut -c-10; ls -i many/1");
    assert_eq!(second, format!("{usual}\n{stocked}"));
}
