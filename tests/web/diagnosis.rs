//! `run diagnose` and its API.

use crate::device::*;
use crate::harness::*;

const KIB: usize = 1024;

#[test]
fn a_failed_run_comes_with_its_events_its_block_and_the_logs_of_each_attempt() {
    let (world, _) = World::with_app();
    world.agent.on("analysis", |job| {
        job.print(json!({"type": "message", "text": "Reading the repo"}));
        job.print(format!("\x1b[2Jno module {} with ghp_{}", job.line["attempt"], "a1".repeat(18)));
        job.exit(3)
    });
    world.start("pay");
    assert_eq!(world.blocked("pay", "attempts_used_up")["next"][0], "workspace run diagnose 3");

    let found = world.json("run diagnose 3");
    assert_eq!(Web::start(&world).pair(&world).get("/api/runs/3/diagnosis").ok(), found);
    assert_eq!(found["run"], world.json("run show 3"));
    assert_eq!(found["block"], world.requirement("pay")["block"]);
    assert_eq!(column(found["earlier_runs"].as_array().unwrap(), "id"), ["1", "2"]);
    assert_eq!(column(found["events"].as_array().unwrap(), "text"), ["Reading the repo"]);
    let logs = [3, 2, 1].map(|n| format!("\x1b[2Jno module {n} with [redacted]\n"));
    assert_eq!(column(found["logs"].as_array().unwrap(), "text"), logs);
    assert_eq!(world.json("job show 1")["actions"], json!(["retry"]));

    let shown = world.ok("run diagnose 3").stdout;
    for part in ["Reading the repo", "no module 3 with [redacted]", "workspace req unblock pay"] {
        assert_contains(&shown, part);
    }
    assert!(!shown.contains('\x1b'));
    assert_eq!(world.json("run diagnose 1")["logs"].as_array().unwrap().len(), 1);
    world.refused("run diagnose 99", "not_found");

    world.ok("job retry 1");
    world.until("job show 1", |it| it["status"] == "failed" && it["runs"][5] == 6);
    let runs = column(world.json("run diagnose 6")["logs"].as_array().unwrap(), "run");
    assert_eq!(runs, ["6", "5", "4", "3", "2"]);
}

#[test]
fn a_flood_is_cut_to_its_end_and_marked() {
    let (world, _) = World::with_app();
    world.agent.once("analysis", |job| {
        for n in 1..=300 {
            job.print(format!("{n:03} {}", "x".repeat(KIB)));
            job.print(json!({"type": "message", "text": format!("{n} {}", "y".repeat(3 * KIB))}));
        }
        job.usual()
    });
    world.start("pay");
    world.gate("pay", FINALS);

    let found = world.json("run diagnose 1");
    let (log, events) = (text(&found["logs"][0]["text"]), found["events"].as_array().unwrap());
    assert!((255 * KIB..=256 * KIB).contains(&log.len()), "{}", log.len());
    assert!(log.lines().last().unwrap().starts_with("300 "));
    assert_eq!(found["logs"][0]["truncated"], true);
    assert_eq!((events.len(), &found["events_truncated"]), (100, &json!(true)));
    assert!(text(&events[99]["text"]).starts_with("300 "));
    assert_contains(&events[99]["text"], "bytes cut");
    assert_eq!(found["block"], Value::Null);
}

#[test]
fn a_device_sees_the_same_mcp_health_as_the_command_line() {
    let world = World::empty();
    let health = Web::start(&world).pair(&world).post("/api/mcp/health", json!({})).ok();
    assert_eq!(health, world.json("mcp health"));
    assert_eq!((&health["transport"], &health["tool_count"]), (&json!("stdio"), &json!(8)));
}
