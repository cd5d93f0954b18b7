//! `job steer`: a person's word to an agent at work.

use crate::harness::*;

#[test]
fn it_reaches_the_agent_and_its_transcript_and_outlives_a_crash() {
    let (world, _app) = World::with_app();
    let (first, second) = (world.agent.hold("analysis"), world.agent.hold("analysis"));
    world.start("pay");
    let mut analyst = first.arrived();
    let id = text(&analyst.line["job"]);
    world.refused(format!("job steer {id} ' '"), "invalid");
    let job = world.json(format!("job steer {id} 'Cards only, 支付'"));
    let steer = json!({"type": "steer", "text": "Cards only, 支付"});
    assert_eq!(analyst.read(), Some(steer.clone()));
    let events = format!("run events {}", job["runs"][0]);
    world.until(&events, |it| it["items"][0]["type"] == "steer");
    assert_contains(world.ok(events).stdout, "You: Cards only, 支付");

    world.kill_daemon();
    world.ok("daemon start");
    let mut analyst = second.arrived();
    assert_eq!(analyst.read(), Some(steer));
    analyst.proceed();
    world.gate("pay", FINALS);
    world.refused(format!("job steer {id} Late"), "wrong_state");
}
