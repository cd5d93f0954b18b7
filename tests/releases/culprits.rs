//! A red release: flaky, red on the target too, or traced to its members.

use crate::harness::*;
use crate::{NAMED_TESTS, assert_says, kill_until};

/// A repo whose tests are this script, and which counts their runs.
fn tested_by(script: &str) -> (World, Repo) {
    let (world, [app]) = World::with_remotes(["app"]);
    world.push_to(&app, "main", "test.sh", &format!("echo run >> $TMPDIR/runs\n{script}"));
    (world, app)
}

fn runs(world: &World) -> usize {
    world.repo_at("tmp").read("runs").lines().count()
}

/// Makes the release `rel` of `m1` to `m<count>`. Gives its tester's run, and how often the tests
/// ran before that.
fn release_of(world: &World, count: usize, flags: &str) -> (Job, usize) {
    let keys: Vec<_> = (1..=count).map(|number| format!("m{number}")).collect();
    keys.iter().for_each(|key| world.start_with(key, &format!("{flags} --quick")));
    keys.iter().for_each(|key| world.approve_designs(key));
    for key in &keys {
        world.finished(key);
        world.until(format!("req show {key}"), |it| !it["evidence"][0]["baseline"].is_null());
    }
    let (held, before) = (world.agent.hold("test"), runs(world));
    world.ok(format!("release create Release --key rel --req {}", keys.join(" ")));
    (held.arrived(), runs(world) - before)
}

#[test]
fn one_bad_member_among_sixteen_is_named_in_seven_more_runs_and_the_rest_ship_without_it() {
    let (world, app) = tested_by(
        // Like a compiler, it leaves what it built from a file after that file has gone.
        "case $PWD in */baselines/*) cp m11.txt built; esac; ! test -e m11.txt -o -e built",
    );
    let (tester, runs) = release_of(&world, 16, "--repo app");
    assert_eq!(runs, 1 + 7);
    assert_eq!(world.release("rel")["culprits"], json!(["m11"]));
    assert_contains(tester.prompt(), "They fail with m11 alone on the target");
    assert_contains(world.ok("release show rel").stdout, "release drop-culprits rel");

    world.ok("release drop-culprits rel");
    world.publish("m1");
    assert_eq!(app.files().matches(".txt").count(), 15);
    assert!(!app.files().contains("m11"));
    assert_eq!(world.requirement("m11")["workflow_status"], "development_completed");
}

#[test]
fn two_that_fail_only_together_are_named_as_a_pair_also_across_repos() {
    let (world, _) = tested_by("! { test -e m2.txt && test -e ../web/m5.txt; }");
    world.registered_remote("web");
    let (tester, _) = release_of(&world, 6, "--repo app --repo web");
    assert_contains(tester.prompt(), "The culprits are m2 and m5, which fail only together");

    // They stay named while the bug is being fixed, and one of them alone is no culprit.
    let bug = json!({"requirement": "m5", "repo": "app", "title": "It meets m2"});
    let held = world.agent.hold("bugfix");
    tester.finish(json!({"passed": false, "bugs": [bug]}));
    let _coder = held.arrived();
    assert_eq!(world.release("rel")["culprits"], json!(["m2", "m5"]));
    assert_eq!(world.json("release remove-req rel m5")["culprits"], json!([]));
    world.refused("release drop-culprits rel", "wrong_state");
    world.publish("m2");
}

#[test]
fn the_search_passes_over_the_targets_own_failures_and_uses_the_releases_resolutions() {
    let (world, app) = tested_by(NAMED_TESTS);
    world.push_to(&app, "main", "old.txt", "BROKEN");
    world.agent.on("implement", |job| {
        match job.key().as_str() {
            "m3" => job.write("new.txt", "BROKEN"),
            key => job.write(if key == "m4" { "m4.md" } else { "README.md" }, key),
        }
        json!({"summary": "Done."})
    });
    world.agent.once("resolve_conflict", writes(&[("README.md", "m1 m2")]));
    let (tester, _) = release_of(&world, 4, "--repo app");
    assert_eq!(world.release("rel")["culprits"], json!(["m3"]));
    assert_contains(tester.prompt(), "no requirement's bug: test.py::old");
}

#[test]
fn a_failure_that_passes_on_the_rerun_is_shown_as_flaky_and_is_no_bug() {
    let (world, _) = tested_by("! { test -e pay.txt && mkdir $TMPDIR/failed; }");
    world.developed("pay", "--repo app --ship");
    let gate = world.gate("pay", PUBLISH);
    assert_contains(world.shown(&gate), "Flaky: the first run failed");
    assert_eq!(world.release("pay")["test_run"]["repos"][0]["flaky"]["verdict"], "failed");
    assert!(world.items("bug list").is_empty());
    world.publish("pay");
    assert_contains(world.ok("release report pay").stdout, "**flaky**");
}

#[test]
fn a_target_that_broke_since_its_early_test_blames_no_member() {
    let (world, _) =
        tested_by("if [ -e $TMPDIR/down ]; then echo the database is down; exit 1; fi");
    world.developed("pay", "--repo app");
    world
        .until("req show pay", |it| it["evidence"][0]["baseline"]["result"]["verdict"] == "passed");
    let down = world.write("tmp/down", "");
    world.ok("release create Release --key rel --req pay");
    let block = world.blocked("pay", "broken_target");
    assert_says(&block, &["app: the database is down", "Fix the target", "release unblock rel"]);
    assert_eq!(world.release("rel")["culprits"], json!([]));
    assert!(world.agent.runs("test").is_empty());
    world.refused("release unblock rel --waive 'Ship it'", "invalid");

    std::fs::remove_file(down).unwrap();
    world.ok("release unblock rel");
    world.publish("pay");
}

#[test]
fn kills_during_the_search_do_not_change_its_answer() {
    let (world, _) = tested_by("! test -e bad.txt");
    world.developed("good", "--repo app");
    world.developed("bad", "--repo app");
    world.agent.on("test", Job::hang);
    let create = || drop(world.run("release create Release --key rel --req good --req bad"));
    kill_until(&world, "blame", create, || !world.agent.runs("test").is_empty());
    assert_eq!(world.release("rel")["culprits"], json!(["bad"]));
}

#[test]
fn a_failure_that_only_the_releases_worktree_shows_blames_no_member() {
    let (world, _) = tested_by("case $PWD in */releases/*) exit 1; esac");
    let _tester = release_of(&world, 2, "--repo app");
    assert_eq!(world.release("rel")["culprits"], json!([]));
    assert_contains(world.json("events --limit 200").to_string(), "in another worktree");
}
