use crate::world::*;

/// Prints as `cargo test` does, with one failing test for each `*.bad` file.
const RUNNER: &str = r#"echo run >> "$HOME/runs"; touch report.txt; n=0
    echo "running 3 tests"
    for f in *.bad; do test -e "$f" || continue; n=$((n+1)); echo "test ${f%.bad} ... FAILED"; done
    echo; echo failures:; for f in *.bad; do test -e "$f" && echo "    ${f%.bad}"; done; echo
    echo "test result: FAILED. 1 passed; $n failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s"
    exit $n"#;

async fn test(world: &World, command: &str) -> Result<Outcome> {
    let entry = world.entry("app");
    let repo = TestedRepo {
        repo: entry.repo,
        target: entry.target,
        integration: entry.integration.unwrap(),
        command: Some(TestCommand { command: command.into(), source: CommandSource::Explicit }),
        untested: None,
        result: None,
        failing_on_target: Vec::new(),
        flaky: None,
        counts_on_target: None,
    };
    world.state().test_run = Some(TestRun {
        id: TestRunId(1),
        release: id(RELEASE),
        status: TestRunStatus::Running,
        members: vec![id("pay")],
        repos: vec![repo],
        blame: None,
        report: None,
        started_at: jiff::Timestamp::UNIX_EPOCH,
        finished_at: None,
    });
    world.run(RELEASE, Task::Test { test_run: TestRunId(1) }).await
}

#[tokio::test]
async fn failures_that_the_target_has_too_are_told_from_a_members() {
    let world = World::with_checkout(Mode::AiNative);
    world.sh("app", "touch old.bad; git add .; git commit -qm Red");
    world.configure("app", |repo| repo.test = Some(RUNNER.into()));
    world.integrated(&["app"], "touch new.bad").await;
    world.twice("pay", Task::Baseline).await;
    let Ok(Outcome::Tested(tested)) = test(&world, RUNNER).await else { panic!() };
    assert_eq!(tested[&id("app")].result.failing[..2], ["new", "old"]);
    assert_eq!(world.sh(".", "xargs < runs"), "run run run");
    world.state().test_run.as_mut().unwrap().repos[0].result =
        Some(tested[&id("app")].result.clone());
    let blame = Blame { culprits: vec![id("pay")], runs: 1, ..Blame::default() };
    let blamed = Outcome::Blamed { blame, on_target: [(id("app"), vec!["old".into()])].into() };
    assert_eq!(world.run(RELEASE, Task::Blame { test_run: TestRunId(1) }).await, Ok(blamed));
    assert_eq!(world.run(RELEASE, Task::Verify).await, Ok(Outcome::Done));
}

#[tokio::test]
async fn a_baseline_that_cannot_be_set_up_is_data_and_is_tried_again() {
    let world = World::with_checkout(Mode::AiNative);
    world.configure("app", |repo| {
        repo.setup = Some("test -e \"$HOME/online\"".into());
        repo.test = Some("test -e c.txt".into());
    });
    world.requirement("pay", &["app"]);
    let baseline = async || {
        world.prepare("pay", Purpose::Analysis).await.unwrap();
        let Ok(Outcome::Baselines(mut all)) = world.run("pay", Task::Baseline).await else {
            panic!()
        };
        all.remove(&id("app")).unwrap()
    };
    assert!(baseline().await.error.unwrap().contains("setup"));
    world.sh(".", "touch online");
    assert_eq!(baseline().await.result.unwrap().verdict, Verdict::Failed);
    world.sh("app", "touch c.txt; git add .; git commit -qm Mend");
    assert_eq!(baseline().await.result.unwrap().verdict, Verdict::Passed);
}

#[tokio::test]
async fn tests_run_only_on_the_snapshot_and_may_not_change_it() {
    let world = World::with_checkout(Mode::AiNative);
    world.configure("app", |repo| repo.setup = Some("touch installed".into()));
    world.integrated(&["app"], "touch pay").await;
    let worktree = world.worktree(RELEASE, "app");

    refused(test(&world, "echo cheat > pay").await, Code::Dirty, "pay");
    refused(test(&world, "true").await, Code::Dirty, "pay");
    world.sh(&worktree, "grep -q cheat pay; rm -rf \"$PWD\"");
    let Ok(Outcome::Tested(tested)) = test(&world, "test -e installed -a -e pay").await else {
        panic!()
    };
    assert_eq!(tested[&id("app")].result.verdict, Verdict::Passed);

    let drifted = Ok(Outcome::Drifted(vec![Drift::ReleaseBranch { repo: id("app") }]));
    assert_eq!(test(&world, "echo cheat > pay; git commit -qam Cheat").await, drifted);
    assert_eq!(test(&world, "true").await, drifted);
}
