//! Releases across repos, the manual flow, and git as people have it, through the real binary.

#[path = "../harness/mod.rs"]
mod harness;

mod atomic;
mod bugs;
mod by_hand;
mod commands;
mod culprits;
mod evidence;
mod forecast;
mod hooks;
mod lifecycle;
mod manual;
mod publish;
mod remotes;
mod resolver;
mod scope;
mod setups;
mod stale;
mod test_runs;
mod ways_on;

use harness::*;

/// Tests in pytest's words, one for each `.txt` file.
const NAMED_TESTS: &str = r#"passed=0 failed=0
echo '=== short test summary info ==='
for file in *.txt; do
    if grep -q BROKEN $file; then echo "FAILED test.py::${file%.txt}"; failed=$((failed + 1))
    else passed=$((passed + 1)); fi
done
echo "=== $failed failed, $passed passed in 0.01s ==="
[ $failed = 0 ]"#;

/// The release `rel` of the requirement `pay` in the remote `app`, and its publish gate.
fn at_the_gate() -> (World, Repo, Value) {
    let (world, [app]) = World::with_remotes(["app"]);
    world.developed("pay", "--repo app");
    world.ok("release create Release --key rel --req pay");
    let gate = world.gate("pay", PUBLISH);
    (world, app, gate)
}

/// After `begin`, kills each new daemon a little later among the side effects of an operation,
/// until one gets through to `done`.
#[track_caller]
fn kill_until(world: &World, task: &str, begin: impl FnOnce(), done: impl Fn() -> bool) {
    const MOST: usize = 100;
    let plan = (0..MOST).map(|kills| format!("kill {} effect {task}#\n", 3 * kills));
    world.write("faults", &plan.collect::<String>());
    begin();
    world.wait("it has got through", || world.run("status").status == Some(0) && done());
    let kills = MOST - world.repo_at("").read("faults").lines().count();
    world.write("faults", "");
    assert!(kills >= 10, "only {kills} kills");
}

/// A block's or an error's cause and ways on must hold each of these.
#[track_caller]
fn assert_says(problem: &Value, parts: &[&str]) {
    let said = format!("{}\n{}", text(&problem["message"]), text(&problem["next"]));
    parts.iter().for_each(|part| assert_contains(&said, part));
}

#[test]
fn every_file_is_a_module() {
    assert_no_forgotten_modules("releases");
}
