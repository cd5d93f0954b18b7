//! Agents that crash, hang or print nonsense.

use crate::harness::*;

/// Every attempt at the analysis goes as `script` says. Gives the block's message.
fn gives_up(world: &World, script: fn(&mut Job) -> Value) -> String {
    world.agent.on("analysis", script);
    world.start("pay");
    let block = world.blocked("pay", "attempts_used_up");
    assert_contains(&block["next"], "workspace req unblock pay");
    assert_eq!(world.jobs("pay", "analysis")[0]["status"], "failed");
    assert_eq!(world.jobs("pay", "analysis")[0]["attempt"], 3);
    assert!(world.items("artifact list --req pay").is_empty());
    assert!(world.items("approval list").is_empty());
    text(&block["message"])
}

#[test]
fn one_that_crashes_is_tried_three_times_and_then_waits_for_a_person() {
    let (world, _) = World::with_app();
    assert_contains(gives_up(&world, |job| job.exit(42)), "42");
    assert_eq!(column(&world.agent.lines(), "attempt"), ["1", "2", "3"]);

    world.agent.on("analysis", Job::usual);
    world.ok("req unblock pay");
    world.gate("pay", FINALS);
}

#[test]
fn one_that_hangs_is_ended() {
    let (world, _) = World::configured("silence_timeout = '300ms'");
    assert_contains(gives_up(&world, Job::hang), "nothing");
    assert_eq!(world.jobs("pay", "analysis")[0]["error"]["code"], "timeout");
}

#[test]
fn one_that_prints_nonsense_has_it_kept_as_log_text() {
    let (world, _) = World::with_app();
    let message = gives_up(&world, |job| {
        for line in ["<html>Bad gateway</html>", "{\"type\": \"result\"", "[1, 2]", "{\"type\": 7}"]
        {
            job.print(line);
        }
        Value::Null
    });
    assert_contains(message, "result");
    let run = world.jobs("pay", "analysis")[0]["runs"][0].take();
    assert_contains(world.ok(format!("run events {run}")).stdout, "<html>Bad gateway</html>");
}

#[test]
fn output_that_breaks_its_schema_goes_back_with_the_error_and_leaves_no_trace() {
    let (world, _) = World::with_app();
    world.agent.once("analysis", |_| json!({"requirement_design": "Half", "technical_design": 7}));
    world.start("pay");
    world.gate("pay", FINALS);

    let again = &world.agent.runs("analysis")[1];
    assert_eq!(again["session"], "analysis-1");
    assert_contains(text(&again["prompt"]), "technical_design: invalid type");
    assert_eq!(world.artifacts("pay", "requirement_design").len(), 1);
}

#[test]
fn one_whose_program_is_missing_blocks_at_once() {
    let (world, _) = World::with_app();
    world.ok("agent update scripted --command no-such-agent");
    world.start("pay");
    let block = world.blocked("pay", "failure");
    assert_contains(&block["message"], "no-such-agent");
    assert_contains(&block["next"], "workspace agent update scripted");
    assert_eq!(world.jobs("pay", "analysis")[0]["attempt"], 1);
}
