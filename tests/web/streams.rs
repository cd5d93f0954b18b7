//! Server-sent events.

use std::hash::{DefaultHasher, Hash, Hasher};

use reqwest::Method;

use crate::device::*;
use crate::harness::*;

#[test]
fn a_client_that_reconnects_at_random_sees_each_of_10000_events_once_and_in_order() {
    const WRITERS: usize = 4;
    const EVENTS: usize = 10_000;
    let world = World::empty();
    let device = Web::start(&world).pair(&world);
    let start = device.get("/api/dashboard").ok()["cursor"].as_i64().unwrap();
    let stalled = device.follow("/api/events");

    let mut seen: Vec<Value> = Vec::new();
    std::thread::scope(|scope| {
        for _ in 0..WRITERS {
            scope.spawn(|| {
                for n in 1..=EVENTS / WRITERS {
                    device.send(Method::PATCH, "/api/pools/coding", json!({"parallelism": n})).ok();
                }
            });
        }
        let mut dice = DefaultHasher::new();
        while seen.len() < EVENTS {
            seen.len().hash(&mut dice);
            let wanted = (dice.finish() as usize % 150).min(EVENTS - seen.len());
            // As a browser does: the same URL again, and the header overrides its cursor.
            let resuming = seen.last().map(|it| device.with("last-event-id", &text(&it["id"])));
            let stream =
                resuming.as_ref().unwrap_or(&device).follow(&format!("/api/events?after={start}"));
            for frame in stream.take(wanted) {
                assert_eq!(frame.id, frame.data["id"].as_i64());
                seen.push(frame.data);
            }
        }
    });

    let stored = device.all("/api/events/list").split_off(start as usize);
    assert_eq!(stored.len(), EVENTS);
    assert!(stored.is_sorted_by(|a, b| a["id"].as_i64() < b["id"].as_i64()));
    assert!(seen == stored);
    assert!(stalled.take(EVENTS).map(|it| it.data).eq(stored));
}

#[test]
fn a_transition_that_is_rolled_back_sends_nothing() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    let mut stream = device.follow("/api/events");
    let submit =
        |key: &str| device.post("/api/requirements", json!({"title": key, "repos": ["app"]}));
    world.faults.arm("error", 0, "commit");
    submit("lost").refused(500, "internal");
    submit("kept").ok();
    let event = stream.next().unwrap().data;
    assert_eq!((&event["kind"], &event["key"]), (&json!("requirement"), &json!("kept")));
}

#[test]
fn a_stream_can_be_of_one_requirement_and_survives_a_cursor_from_the_future() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    world.ok("req submit one --repo app");
    let mut stream = device.follow("/api/events?requirement=one&after=999999");
    world.ok("req submit two --repo app");
    world.ok("req cancel one --reason Done");
    assert_eq!(stream.next().unwrap().data["type"], "requirement.cancelled");
    device.get("/api/events?requirement=three").refused(404, "not_found");
}

#[test]
fn a_run_is_followed_to_its_end() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    let held = world.agent.hold("analysis");
    world.start("pay");
    let mut job = held.arrived();
    let mut stream = device.follow("/api/runs/1/stream");
    job.print(json!({"type": "message", "text": "line 0\nof two"}));
    assert_eq!(stream.next().unwrap().data["text"], "line 0\nof two");
    let running = device.get("/api/dashboard").ok()["running"][0].take();
    assert_eq!(
        (&running["agent"], &running["latest"]["text"]),
        (&json!("scripted"), &json!("line 0\nof two"))
    );

    (1..=250).for_each(|n| job.print(json!({"type": "message", "text": format!("line {n}")})));
    job.proceed();
    let mut frames: Vec<_> = stream.collect();
    let end = frames.pop().unwrap();
    assert_eq!((end.name.as_deref(), &end.data["status"]), (Some("end"), &json!("succeeded")));
    assert!(
        frames.iter().map(|it| text(&it.data["text"])).eq((1..=250).map(|n| format!("line {n}")))
    );
}

#[test]
fn an_operation_is_waited_for_and_a_failed_create_leaves_its_error() {
    let (world, app) = World::with_app();
    let device = Web::start(&world).pair(&world);
    let go = quote(world.path("go"));
    let setup = format!("while [ ! -e {go} ]; do sleep 0.05; done; echo no such package; exit 1");
    world.ok(format!("repo add slow {} --setup {}", quote(&app.path), quote(setup)));
    let create = json!({"title": "By hand", "repos": ["slow"], "mode": "manual"});
    let retried = device.with("idempotency-key", "create");
    let id = retried.post("/api/requirements", create.clone()).ok()["operation"].take();
    let mut stream = device.follow(&format!("/api/operations/{id}/stream"));
    assert_eq!(stream.next().unwrap().data["status"], "running");

    world.write("go", "");
    let ended = device.get(&format!("/api/operations/{id}?wait=true")).ok();
    assert_eq!(ended["status"], "failed");
    assert_contains(&ended["error"]["message"], "no such package");
    assert_eq!(stream.last().unwrap().data, ended);
    device.get("/api/requirements/by-hand").refused(404, "not_found");
    let again = retried.post("/api/requirements", create);
    assert_contains(again.refused(422, "setup"), "no such package");
    assert_eq!(again.json()["error"]["entity"], format!("operation:{id}"));
}
