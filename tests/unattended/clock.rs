//! The daemon's wall clock jumps, as it does after sleep or when it is set.

use jiff::{SignedDuration, Timestamp};

use crate::harness::*;

#[test]
fn a_jump_of_a_day_expires_no_run_and_no_permission() {
    let (mut world, _) = World::with_app();
    let library =
        format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
    let offset = world.write("offset", "+0");
    world.variables.extend([
        ("LD_PRELOAD", library.into()),
        ("FAKETIME_TIMESTAMP_FILE", offset.into()),
        ("FAKETIME_NO_CACHE", "1".into()),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()),
        ("NO_FAKE_STAT", "1".into()),
    ]);
    world.ok("daemon restart");
    let [silent, mut asking] = ["pay", "tax"].map(|key| {
        let held = world.agent.hold("analysis");
        world.start(key);
        held.arrived()
    });
    asking.ask("shell", "ls");
    let permission = world.gate("tax", "provider_permission");

    world.write("offset", "+1d");
    let now: Timestamp =
        text(&world.json("req submit Later --repo app")["created_at"]).parse().unwrap();
    assert!(now > Timestamp::now() + SignedDuration::from_hours(23));
    world.heard(&mut asking);
    world.respond(&permission, json!({"decision": "grant"}));
    assert_eq!(asking.decision(), "grant");

    world.write("offset", "-1d");
    for (key, job) in [("pay", silent), ("tax", asking)] {
        job.proceed();
        world.gate(key, FINALS);
    }
    assert_eq!(world.agent.runs("analysis").len(), 2);
}
