//! A repo whose tests the engine does not know how to run.

use crate::harness::*;

const MISSING: &str = "test_command_missing";

/// A requirement past its finals gate, in a repo added with these flags.
fn developing(flags: &str) -> World {
    let world = World::new();
    world.ok(format!("repo add app {} {flags}", quote(world.checkout("app").path)));
    world.start("pay");
    world.approve_designs("pay");
    world
}

#[test]
fn a_person_provides_the_command_that_nobody_could_infer() {
    let world = developing("");
    let approval = world.gate("pay", MISSING);
    assert_eq!(world.agent.kinds().last().unwrap(), "infer_test_command");
    world.refused(World::response(&approval, json!({"action": "provide"})), "invalid");
    world.respond(&approval, json!({"action": "provide", "command": "sh test.sh"}));

    world.publish("pay");
    let report = world.content(&world.artifacts("pay", "delivery_report")[0]);
    assert_contains(report, "`sh test.sh` passed");
}

#[test]
fn a_command_that_cannot_start_is_neither_a_pass_nor_a_bug() {
    let world = developing("--test no-such-runner");
    let approval = world.gate("pay", MISSING);
    assert_contains(world.ok(format!("approval show {}", approval["id"])).stdout, "no-such-runner");
    assert!(world.agent.runs("test").is_empty());

    world.respond(&approval, json!({"action": "block"}));
    world.blocked("pay", "declined");
    world.ok(format!("release unblock {}", text(&approval["release"])));
    world.answer("pay", MISSING, json!({"action": "provide", "command": "sh test.sh"}));
    world.gate("pay", PUBLISH);
}

#[test]
fn a_waiver_is_called_untested_at_the_gate_and_in_the_report() {
    let world = developing("");
    world.answer("pay", MISSING, json!({"action": "waive", "reason": "Only prose"}));

    let gate = world.ok(format!("approval show {}", world.gate("pay", PUBLISH)["id"])).stdout;
    world.publish("pay");
    for shown in [gate, world.content(&world.artifacts("pay", "delivery_report")[0])] {
        assert_contains(&shown, "untested");
        assert_contains(&shown, "Only prose");
    }
}
