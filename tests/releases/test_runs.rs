//! Test runs: which command runs, what is read from it, and when its result is void.

use crate::assert_says;
use crate::harness::*;

const MISSING: &str = "test_command_missing";

/// The integrated release `rel`, which has no autopilot, in a repo added with these flags.
fn integrated(flags: &str) -> (World, Repo) {
    let world = World::new();
    let app = world.remote("app");
    world.ok(format!("repo add app {} {flags}", quote(&app.path)));
    world.developed("pay", "--repo app");
    world.ok("release create Release --key rel --req pay --no-autopilot");
    world.ok("release integrate rel");
    (world, app)
}

/// What a new test run says of the repo.
#[track_caller]
fn tested(world: &World, key: &str, flags: &str) -> Value {
    world.ok(format!("release test {key} {flags}"));
    world.at_rest(key)["test_run"]["repos"][0].take()
}

#[test]
fn each_source_of_the_command_goes_before_the_next() {
    let (world, app) = integrated("");
    world.allow("make");
    let check = |key: &str, flags: &str, source: &str, command: &str| {
        let repo = tested(&world, key, flags);
        assert_eq!(repo["command"], json!({"command": command, "source": source}));
        assert_eq!(repo["result"]["verdict"], "passed");
    };
    let change = |line: &str| {
        world.ok(line);
        world.until("release show rel", |it| it["status"] == "stale");
        world.ok("release integrate rel");
    };
    world.agent.once("infer_test_command", |_| json!({"command": "echo guessed"}));
    check("rel", "", "inferred", "echo guessed");
    world.push_to(&app, "main", "Makefile", "test:\n\tcat README.md\n");
    world.ok("release integrate rel");
    check("rel", "", "inferred", "make test");
    change("agent update scripted --test 'echo agent'");
    check("rel", "", "agent_default", "echo agent");
    change("repo update app --test 'echo repo'");
    check("rel", "", "repo_default", "echo repo");

    world.ok("release cancel rel --reason Again");
    world.ok("release create Next --key next --req pay --no-autopilot --test 'echo release'");
    world.ok("release integrate next");
    check("next", "", "release_default", "echo release");
    check("next", "--command 'echo explicit' --repo app", "explicit", "echo explicit");
    world.ok("release test next --command no-such-runner");
    let asked = world.gate("pay", MISSING);
    let run = world.release("next")["test_run"]["id"].take();
    world.respond(&asked, json!({"action": "provide", "command": "echo supplied"}));
    assert_eq!(world.at_rest("next")["test_run"]["id"], run);
    check("next", "", "user_supplied", "echo supplied");
}

/// A command that prints what a real runner printed, and ends as it did.
fn replay(world: &World, fixture: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../src/tools/report/fixtures");
    let file = quote(format!("{folder}/{fixture}"));
    let body = match fixture.ends_with(".xml") {
        true => format!("cp {file} report.xml; exit 1"),
        false => format!("sed '1d;$d' {file}; $(sed -n '$p' {file})"),
    };
    quote(world.script(fixture, &body))
}

#[test]
fn counts_and_failing_names_are_read_from_each_runner() {
    let (world, _) = integrated("--test 'sh test.sh'");
    for (fixture, counts, name) in [
        ("cargo-fail.txt", [2, 3, 1], "calc subtracts"),
        ("pytest-fail.txt", [1, 3, 2], "test_calc.py::test_sub"),
        ("unittest-fail.txt", [1, 3, 1], "test_calc.Calc.test_each (i=1)"),
        ("go-fail-verbose.txt", [3, 2, 1], "example.com/m/calc TestSub"),
        ("jest-fail.txt", [2, 1, 2], "calc.test.js › calc › subtracts"),
        ("vitest-fail.txt", [2, 1, 2], "calc.test.js > calc > subtracts"),
        ("pytest.xml", [1, 3, 2], "test_calc::test_sub"),
    ] {
        world.agent.on("test", Job::hang);
        world.ok(format!("release test rel --command {}", quote(replay(&world, fixture))));
        let has_result = |it: &Value| !it["test_run"]["repos"][0]["result"].is_null();
        let result = &world.until("release show rel", has_result)["test_run"]["repos"][0]["result"];
        let [passed, failed, skipped] = counts;
        let counts = json!({"passed": passed, "failed": failed, "skipped": skipped});
        assert_eq!(result["counts"], counts, "{fixture}");
        assert_eq!(result["failing"][0], name, "{fixture}");
        assert_contains(world.ok("release show rel").stdout, name);
    }
}

#[test]
fn a_runner_that_ran_no_test_is_no_pass_and_an_unknown_count_is_not_zero() {
    let (world, _) = integrated("--test 'sh test.sh'");
    for runner in ["cargo", "pytest", "unittest", "go", "jest", "vitest"] {
        let command = quote(replay(&world, &format!("{runner}-none.txt")));
        world.ok(format!("release test rel --command {command}"));
        assert_contains(world.shown(&world.gate("pay", MISSING)), "ran no test");
        world.refused("release publish rel", "wrong_state");
    }
    let result = tested(&world, "rel", "--command 'sh test.sh'")["result"].take();
    assert_eq!((&result["verdict"], &result["counts"]), (&json!("passed"), &Value::Null));
}

#[test]
fn a_run_that_changes_the_worktree_is_void() {
    let (world, _) = integrated("--test 'sh test.sh'");
    let worktree = world.worktree_of(&world.release("rel"), "app");
    world.ok("release test rel --command 'echo fixed > pay.txt'");
    assert_says(&world.blocked("pay", "failure"), &["`app`", "changed tracked files: pay.txt"]);
    worktree.git("restore .");

    world.agent.once("test", |job| {
        job.write("pay.txt", "the tester's idea");
        job.usual()
    });
    world.ok("release test rel --command 'touch cache.tmp'");
    assert_says(&world.blocked("pay", "failure"), &["`app`", "pay.txt"]);
    assert_eq!(column(&world.test_runs("rel"), "status"), ["void", "void"]);
    world.refused("release publish rel", "wrong_state");

    worktree.git("restore .");
    world.ok("release unblock rel");
    assert_eq!(world.at_rest("rel")["workflow_status"], "testing_completed");
}

#[test]
fn a_snapshot_never_changes_and_a_late_report_of_an_old_run_counts_for_nothing() {
    let (world, app) = integrated("--test 'sh test.sh'");
    let held = world.agent.hold("test");
    world.ok("release test rel");
    let late = held.arrived();
    let snapshot = world.test_runs("rel")[0]["repos"].take();
    world.push_to(&app, "main", "late.md", "Late");
    assert_eq!(world.json("release status rel")["status"], "stale");
    late.proceed();
    world.ok("release integrate rel");

    let old = world.test_runs("rel").remove(0);
    assert_eq!((&old["status"], &old["repos"]), (&json!("void"), &snapshot));
    assert_eq!(world.release("rel")["workflow_status"], "pending_test");
    world.refused("release publish rel", "wrong_state");
}

/// Two releases of one repo, for different targets, whose tests are asked for at once.
fn test_both(flags: &str, command: &str) -> World {
    let world = World::new();
    let app = world.remote("app");
    app.git("branch next main");
    world.ok(format!("repo add app {} --test true {flags}", quote(&app.path)));
    let releases = [("a", "main"), ("b", "next")];
    for (key, target) in releases {
        world.developed(key, &format!("--repo app --target {target}"));
        world.ok(format!("release create {key} --key {key} --req {key} --no-autopilot"));
        world.ok(format!("release integrate {key}"));
    }
    for (key, _) in releases {
        world.ok(format!("release test {key} --command {}", quote(command)));
    }
    for (key, _) in releases {
        let run = world.at_rest(key)["test_run"].take();
        assert_eq!(run["status"], "passed", "{run:#}");
        assert_eq!(run["repos"][0]["flaky"], Value::Null);
    }
    assert!(world.items("bug list").is_empty());
    world
}

#[test]
fn tests_that_need_one_fixed_port_take_turns() {
    test_both("", "mkdir $TMPDIR/port || exit 1; sleep 1; rm -r $TMPDIR/port");
}

#[test]
fn tests_that_run_at_once_bind_ports_of_their_own() {
    let world = test_both(
        "--parallel-tests 2",
        "git daemon --listen=127.0.0.1 --port=$WORKSPACE_PORT --base-path=$PWD & \
         mkdir -p $TMPDIR/ports; mkdir $TMPDIR/ports/$WORKSPACE_PORT || exit 1; \
         until [ $(ls $TMPDIR/ports | wc -l) = 2 ]; do sleep 0.1; done; sleep 0.5; kill $!",
    );
    assert_eq!(world.entries("tmp/ports").len(), 2);
}
