//! What agents use, and the budget that bounds it.

use crate::harness::*;

fn costly(world: &World, kinds: &[&str]) {
    for kind in kinds {
        world.agent.on(kind, |job| {
            for _ in 0..2 {
                let usage =
                    json!({"type": "usage", "input_tokens": 400, "output_tokens": 100, "cost_usd": 0.25});
                job.print(usage);
            }
            job.usual()
        });
    }
}

#[test]
fn usage_adds_up_by_run_requirement_agent_and_day() {
    let (world, _) = World::with_app();
    assert_contains(world.ok("usage").stdout, "No agent runs.");
    costly(&world, &["analysis", "implement", "test"]);
    world.start("pay");
    world.ship("pay");
    world.start("other");
    world.gate("other", FINALS);

    let rows = |flags: &str| {
        let row =
            |it: &Value| format!("{} {} {}", text(&it["name"]), it["runs"], it["input_tokens"]);
        world.items(format!("usage {flags}")).iter().map(row).collect::<Vec<_>>()
    };
    let by_requirement = ["requirement:pay 6 1600", "release:pay 1 800", "requirement:other 2 800"];
    assert_eq!(rows("--by requirement"), by_requirement);
    assert_eq!(rows("--by agent --req pay"), ["scripted 7 2400"]);
    assert_eq!(rows("--by run --req other"), ["9 1 0", "8 1 800"]);
    let days = world.json("usage");
    assert_eq!((&days["total"]["cost_usd"], &days["total"]["runs"]), (&json!(2.0), &json!(9)));
    assert!(days["total"]["seconds"].as_f64().unwrap() > 0.0);
    let today = text(&days["items"][0]["name"]);
    assert_eq!(rows(&format!("--since {today} --until {today}")).len(), 1);
    assert!(rows("--until 2020-01-01").is_empty() && rows("--agent nobody").is_empty());

    let next = world.json("usage --by run --limit 8")["next"].take();
    assert_eq!(rows(&format!("--by run --cursor {next}")), ["1 1 800"]);
    assert_contains(world.ok("usage --by agent").stdout, "████");
    world.refused("usage --req nothing", "not_found");
}

#[test]
fn a_spent_budget_stops_the_work_and_asks() {
    let (world, _) = World::with_app();
    costly(&world, &["analysis", "plan"]);
    world.start_with("pay", "--repo app --ship --budget-tokens 1000");
    assert_contains(&world.blocked("pay", "budget")["message"], "1000 tokens");
    assert_eq!(world.agent.kinds(), ["analysis"]);

    world.ok("req unblock pay --rounds 1");
    world.approve_designs("pay");
    world.blocked("pay", "budget");
    world.ok("req update pay --budget-tokens 0 --budget-usd 0.75");
    assert_contains(&world.blocked("pay", "budget")["message"], "$1.00");
    assert_eq!(world.agent.kinds(), ["analysis", "analysis_review", "plan"]);

    world.refused("req update pay --budget-usd=-1", "invalid");
    world.ok("req update pay --budget-usd 5");
    world.publish("pay");
}
