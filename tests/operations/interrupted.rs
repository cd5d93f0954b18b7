//! Each operation is dropped ever later, as a cancel or a crash would, until it gets to its end.

use std::time::Duration;

use crate::world::*;

async fn persist(world: &World, key: &str, task: Task) -> Outcome {
    let mut patience = Duration::from_millis(2);
    loop {
        match tokio::time::timeout(patience, world.run(key, task.clone())).await {
            // Git can be ended between making a lock and noting that it has to remove it. In the
            // user's checkout, that is left to the user.
            Ok(Err(error)) if format!("{error:?}").contains("/app/.git/") => {
                assert_ne!(
                    world.sh("app", "find .git -name '*.lock' -print -delete"),
                    "",
                    "{error:#?}"
                );
            }
            Ok(outcome) => return outcome.unwrap_or_else(|error| panic!("{task:?}: {error:#?}")),
            Err(_) => patience = patience.mul_f32(1.25),
        }
    }
}

#[tokio::test]
async fn the_whole_flow_converges() {
    let world = World::with_checkout(Mode::Manual);
    world.configure("app", |repo| repo.setup = Some("touch installed".into()));
    world.requirement("pay", &["app"]);
    persist(&world, "pay", Task::Prepare { purpose: Purpose::Create }).await;
    world.sh("app", "echo moved > b.txt; git commit -qam Moved; echo mine >> a.txt");
    persist(&world, "pay", Task::Prepare { purpose: Purpose::Development }).await;
    world.sh(world.worktree("pay", "app"), "touch pay");
    persist(&world, "pay", Task::Finish { message: "Pay".into() }).await;
    persist(&world, "pay", Task::Cleanup).await;
    world.release(&["pay"]);
    persist(&world, RELEASE, Task::Integrate { how: Rebuild::Clean }).await;
    assert_eq!(persist(&world, RELEASE, Task::Publish).await, Outcome::Done);
    persist(&world, RELEASE, Task::Retire).await;

    assert_eq!(world.sh("app", "git status --short; ls | xargs"), " M a.txt\na.txt b.txt pay");
    assert_eq!(
        world.sh("app", "git rev-list --count main; git diff --name-only main~ main"),
        "5\npay"
    );
    assert_eq!(world.sh("home/work", "find requirements releases -mindepth 1"), "");
}

#[tokio::test]
async fn a_resolution_is_not_lost() {
    let (world, worktree) = crate::integrate::conflicted().await;
    world.sh(&worktree, "echo both > b.txt; git add b.txt");
    persist(&world, RELEASE, Task::Integrate { how: Rebuild::Continue }).await;
    let state = "git status --short --branch; ls | xargs; cat b.txt; git rev-list --count --first-parent HEAD";
    assert_eq!(world.sh(&worktree, state), "## release/rel\na.txt b.txt one two\nboth\n3");
}
