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

/// Keeps the end of a run from being recorded until its job has been steered.
#[derive(Default)]
struct Delay {
    ended: bool,
    steered: bool,
}

impl Director for Delay {
    fn reach(&mut self, point: &str) -> Option<String> {
        let is = |command| point.starts_with("decide") && point.contains(command);
        self.steered |= is("Steer {");
        self.ended |= is("End {");
        (is("End {") && !self.steered).then(|| "database".into())
    }
}

#[test]
fn a_result_that_was_written_before_it_arrived_does_not_count() {
    let (world, _app) = World::with_app();
    world.agent.once("analysis", |_| designs("anything"));
    let (second, delay) = (world.agent.hold("analysis"), world.faults.direct(Delay::default()));
    world.start("pay");
    world.wait("the agent has gone", || delay.director.lock().unwrap().ended);
    world.ok("job steer 1 'Cards only'");

    let mut analyst = second.arrived();
    assert_eq!(analyst.read().unwrap()["text"], "Cards only");
    assert_eq!(
        (&analyst.line["session"], &analyst.line["attempt"]),
        (&json!("analysis-1"), &json!(1))
    );
    analyst.finish(designs("cards"));
    world.gate("pay", FINALS);
    let [design] = world.artifacts("pay", "requirement_design").try_into().unwrap();
    assert_contains(world.content(&design), "cards");
    world.ok("daemon stop");
    delay.end();
}
