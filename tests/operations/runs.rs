//! What happens around an agent's run.

use workspace_core::work::{self, Aftermath, Scene};

use crate::world::*;

async fn before(world: &World, key: &str, kind: JobKind) -> Result<Option<Scene>> {
    work::before_run(&world.context(key), &world.scope(key), kind).await
}

async fn run(world: &World, key: &str, kind: JobKind, agent: &str) -> Result<Aftermath> {
    let scene = before(world, key, kind).await?.unwrap();
    world.sh(world.worktree(key, "app"), agent);
    work::after_run(&world.context(key), &world.scope(key), kind, scene).await
}

#[tokio::test]
async fn a_reviewers_edits_are_set_aside_and_its_commits_are_kept() {
    let world = World::with_checkout(Mode::AiNative);
    world.configure("app", |repo| repo.setup = Some("touch installed".into()));
    let worktree = world.start("pay").await;
    assert_eq!(
        run(&world, "pay", JobKind::Implement, "touch work").await,
        Ok(Aftermath::Untouched)
    );
    assert!(before(&world, "pay", JobKind::StepReview).await.unwrap().is_none());
    world.commit("pay").await.unwrap();
    world.sh(&worktree, "rm -rf \"$PWD\"");
    assert_eq!(
        run(&world, "pay", JobKind::StepReview, "ls work installed").await,
        Ok(Aftermath::Untouched)
    );

    let edits = "echo edited > b.txt; rm work; git add --all; mkdir new; echo added > new/file";
    let aftermath = run(&world, "pay", JobKind::FinalReview, edits).await.unwrap();
    assert!(matches!(aftermath, Aftermath::SetAside { refs } if refs.len() == 1));
    assert_eq!(
        world.sh(&worktree, "git status --short; ls | xargs"),
        "?? installed\na.txt b.txt installed work"
    );
    assert!(world.has_saved("edited") && world.has_saved("added"));

    let commits = "echo committed > b.txt; git commit -qam Fix";
    assert_eq!(run(&world, "pay", JobKind::FinalReview, commits).await, Ok(Aftermath::Moved));
    assert_eq!(world.sh(&worktree, "cat b.txt"), "committed");
    assert!(before(&world, "pay", JobKind::FinalReview).await.unwrap().is_none());
}

#[tokio::test]
async fn a_planner_changes_nothing_and_earlier_dirt_stays() {
    let world = World::with_checkout(Mode::AiNative);
    let worktree = world.start("pay").await;
    world.sh(
        &worktree,
        "echo staged > b.txt; git add .; echo unstaged >> b.txt; rm a.txt; echo mine > new",
    );
    let look =
        "git status --short --branch; git rev-parse HEAD; git diff; git diff --cached; cat new";
    let earlier = world.sh(&worktree, look);
    assert_eq!(run(&world, "pay", JobKind::Plan, "git status").await, Ok(Aftermath::Untouched));
    for agent in
        ["echo planner > new; touch more", "git add .; git commit -qm Plan; git switch -qc other"]
    {
        assert!(matches!(
            run(&world, "pay", JobKind::Plan, agent).await,
            Ok(Aftermath::SetAside { .. })
        ));
        assert_eq!(world.sh(&worktree, look), earlier, "{agent}");
    }
    assert!(world.has_saved("planner"));
}

#[tokio::test]
async fn any_change_to_a_release_is_refused_and_kept() {
    let world = World::with_checkout(Mode::AiNative);
    world.integrated(&["app"], "touch pay").await;
    assert_eq!(run(&world, RELEASE, JobKind::Test, "true").await, Ok(Aftermath::Untouched));
    refused(run(&world, RELEASE, JobKind::Test, "touch stray").await, Code::Dirty, "stray");
    refused(before(&world, RELEASE, JobKind::Test).await, Code::Dirty, "stray");
    world.sh(world.worktree(RELEASE, "app"), "rm stray");
    let commits = "git commit -q --allow-empty -m Moved";
    refused(run(&world, RELEASE, JobKind::Test, commits).await, Code::Dirty, "moved `HEAD`");
    assert!(before(&world, RELEASE, JobKind::Test).await.unwrap().is_none());
}

#[tokio::test]
async fn an_unchanged_worktree_is_handed_to_a_planner_without_git_and_no_edit_escapes() {
    let world = World::with_checkout(Mode::AiNative);
    let worktree = world.start("pay").await;
    // It makes the index newer than the files.
    let refresh =
        "until [ -n \"$(find \"$(git rev-parse --git-dir)/index\" -newer \"$HOME/now\")\" ]
        do git update-index --refresh --force-write-index; done";
    let settle = || world.sh(&worktree, &format!("touch \"$HOME/now\"; {refresh}"));
    settle();
    let no_git = [("PATH".to_owned(), "/nowhere".to_owned())];
    world.configure("app", |it| it.toolchain = std::collections::BTreeMap::from(no_git).into());
    world.prepare("pay", Purpose::Development).await.unwrap();
    assert_eq!(run(&world, "pay", JobKind::Plan, "true").await, Ok(Aftermath::Untouched));

    world.configure("app", |it| it.toolchain = Toolchain::default());
    for edit in ["echo c > b.txt", "chmod +x b.txt", "rm b.txt", "mkdir in; touch in/new"] {
        for agent in [edit.to_owned(), format!("{edit}; git add .; touch \"$HOME/now\"; {refresh}")]
        {
            settle();
            let aftermath = run(&world, "pay", JobKind::Plan, &agent).await;
            assert!(matches!(aftermath, Ok(Aftermath::SetAside { .. })), "{agent}");
        }
    }
}
