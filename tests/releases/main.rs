//! Releases across repos, the manual flow, and git as people have it, through the real binary.

#[path = "../harness/mod.rs"]
mod harness;

mod atomic;
mod bugs;
mod by_hand;
mod commands;
mod hooks;
mod lifecycle;
mod manual;
mod publish;
mod remotes;
mod scope;
mod setups;
mod stale;
mod test_runs;

use harness::*;

/// The release `rel` of the requirement `pay` in the remote `app`, and its publish gate.
fn at_the_gate() -> (World, Repo, Value) {
    let (world, [app]) = World::with_remotes(["app"]);
    world.developed("pay", "--repo app");
    world.ok("release create Release --key rel --req pay");
    let gate = world.gate("pay", PUBLISH);
    (world, app, gate)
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
