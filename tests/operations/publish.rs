use workspace_core::work;

use crate::world::*;

const BOTH: &[&str] = &["app", "web"];

async fn two_remotes() -> World {
    let world = World::new(Mode::AiNative);
    BOTH.iter().for_each(|name| world.remote(name));
    world.integrated(BOTH, "touch pay").await;
    world
}

fn subjects(world: &World, repo: &str) -> String {
    world.sh(format!("{repo}.git"), "git log --first-parent --format=%s main")
}

const PUBLISHED: &str = "Merge branch 'release/rel': Title of pay\nFirst";

#[tokio::test]
async fn each_target_gets_the_tested_tree_once() {
    let world = two_remotes().await;
    world.configure("web", |repo| repo.squash = true);
    assert_eq!(world.twice(RELEASE, Task::Publish).await, Outcome::Done);
    assert_eq!(subjects(&world, "app"), PUBLISHED);
    assert_eq!(world.sh("web.git", "git log --format=%s main"), "Title of pay\nFirst");
    for repo in BOTH {
        let entry = world.entry(repo);
        let expected =
            format!("{}\n{}", entry.published.unwrap(), entry.integration.unwrap().release.tree);
        assert_eq!(world.sh(format!("{repo}.git"), "git rev-parse main main^{tree}"), expected);
    }
    world.twice(RELEASE, Task::Retire).await;
    assert!(!world.worktree(RELEASE, "app").parent().unwrap().exists());
    work::repo::remove(&world.machine, &world.repo("web")).await.unwrap();
}

#[tokio::test]
async fn any_drift_in_any_repo_stops_every_push() {
    let web = || id("web");
    let world = two_remotes().await;
    let observe =
        async || work::observe(&world.context(RELEASE), &world.scope(RELEASE)).await.unwrap();
    assert_eq!(observe().await, []);

    world.sh("web", "git commit -q --allow-empty -m Moved; git push -q origin main");
    world.sh(world.worktree(RELEASE, "web"), "git commit -q --allow-empty -m Hand");
    world.sh(
        "web",
        "git fetch -q; git switch -q feature/pay; git commit -q --allow-empty -m Late; git push -q",
    );
    let head = ["HEAD", "HEAD^{tree}"]
        .map(|it| id::<Sha>(&world.sh("web", &format!("git rev-parse {it}"))));
    let [commit, tree] = head;
    let drifts = vec![
        Drift::Target { repo: web() },
        Drift::ReleaseBranch { repo: web() },
        Drift::Feature { repo: web(), requirement: id("pay"), head: Tip { commit, tree } },
    ];
    assert_eq!(observe().await, drifts);
    assert_eq!(world.publish().await, Ok(Outcome::Drifted(drifts)));
    assert_eq!(subjects(&world, "app"), "First");
}

#[tokio::test]
async fn a_dirty_release_worktree_stops_every_push() {
    let world = two_remotes().await;
    world.sh(world.worktree(RELEASE, "web"), "echo fix > pay");
    refused(world.run(RELEASE, Task::Verify).await, Code::Dirty, "pay");
    refused(world.publish().await, Code::Dirty, "pay");
    assert_eq!(subjects(&world, "app"), "First");
}

#[tokio::test]
async fn a_refused_second_push_is_retried_without_the_first() {
    let world = two_remotes().await;
    script(world.root.join("web.git/hooks/pre-receive"), "echo main is protected; exit 1");
    refused(world.publish().await, Code::PushRefused, "main is protected");
    assert!(world.entry("app").published.is_some());
    assert_eq!((world.entry("web").pushing, world.entry("web").published), (None, None));
    world.sh("web.git", "rm hooks/pre-receive");
    assert_eq!(world.publish().await, Ok(Outcome::Done));
    assert_eq!([subjects(&world, "app"), subjects(&world, "web")], [PUBLISHED; 2]);
}

#[tokio::test]
async fn a_push_that_landed_before_a_crash_is_recognised() {
    let world = two_remotes().await;
    world.state().crash_at = Some(|note| matches!(note, Note::Published(_)));
    refused(world.publish().await, Code::Unavailable, "crashed");
    let landed = world.entry("app").pushing.unwrap();
    world.sh(
        "app",
        "git pull -q origin main; git commit -q --allow-empty -m Later; git push -q origin main",
    );
    world.state().crash_at = None;
    assert_eq!(world.run(RELEASE, Task::Verify).await, Ok(Outcome::Done));
    assert_eq!(world.publish().await, Ok(Outcome::Done));
    assert_eq!(world.entry("app").published, Some(landed));
    assert_eq!(subjects(&world, "app"), format!("Later\n{PUBLISHED}"));
}

#[tokio::test]
async fn a_lost_connection_leaves_the_push_unsettled_until_the_next_try() {
    let world = two_remotes().await;
    script(world.root.join("app.git/hooks/pre-receive"), "kill -9 $PPID");
    refused(world.publish().await, Code::Remote, "app.git");
    assert!(world.entry("app").pushing.is_some());
    world.sh("app.git", "rm hooks/pre-receive");
    assert_eq!(world.publish().await, Ok(Outcome::Done));
    assert_eq!(subjects(&world, "app"), PUBLISHED);
}

#[tokio::test]
async fn a_target_that_moves_in_the_last_moment_is_not_overwritten() {
    let world = two_remotes().await;
    let race = "unset GIT_DIR; cd \"$HOME/web\"; git commit -q --allow-empty -m Race; git push -q origin main";
    script(world.root.join("app.git/hooks/post-receive"), race);
    assert_eq!(
        world.publish().await,
        Ok(Outcome::Drifted(vec![Drift::Target { repo: id("web") }]))
    );
    assert_eq!((subjects(&world, "web"), world.entry("web").pushing), ("Race\nFirst".into(), None));
}

#[tokio::test]
async fn a_repo_without_a_change_gets_no_commit_and_locks_nothing() {
    let world = World::new(Mode::AiNative);
    BOTH.iter().for_each(|name| world.remote(name));
    world.integrated(BOTH, "case $PWD in */web) touch pay; esac").await;
    script(world.root.join("web.git/hooks/pre-receive"), "exit 1");
    refused(world.publish().await, Code::PushRefused, "declined");
    assert_eq!(world.entry("app").published, None);
    world.sh("web.git", "rm hooks/pre-receive");
    world.publish().await.unwrap();
    assert_eq!(world.entry("app").published, Some(id(&world.sh("app.git", "git rev-parse main"))));
    assert_eq!(subjects(&world, "app"), "First");
}

#[tokio::test]
async fn a_folder_that_was_recorded_half_written_keeps_that_commit_in_its_history() {
    let world = World::new(Mode::Manual);
    world.sh(".", "mkdir -p app/in; echo old | tee app/a.txt > app/in/b.txt");
    world.register("app", world.root.join("app"), false);
    world.configure("app", |repo| repo.kind = RepoKind::Plain);
    world.integrated(&["app"], "echo new | tee a.txt > in/b.txt").await;
    world.sh("app", "mkdir in/.workspace-draft");
    assert_eq!(world.publish().await.unwrap_err().code, Code::Io);
    world.sh("app", "rmdir in/.workspace-draft; echo draft > notes");
    world.develop("other", &["app"], "touch other").await;
    assert_eq!(world.publish().await, Ok(Outcome::Done));

    // So the file that the user had then is no part of the other's change, and does not come back.
    world.sh("app", "rm notes");
    world.state().release = None;
    world.release(&["other"]);
    world.build(Rebuild::Clean).await.unwrap();
    world.publish().await.unwrap();
    assert_eq!(world.sh("app", "ls | xargs; cat a.txt in/b.txt"), "a.txt in other\nnew\nnew");
}
