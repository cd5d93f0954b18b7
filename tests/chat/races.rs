//! Cancel against completion, and against the daemon's death.

use crate::client::*;
use crate::harness::*;

/// Checks that the message, its job, its runs and its events tell one story, and gives its end.
fn end_of(world: &World, id: &str) -> String {
    let message = world.until(format!("api GET messages/{id}"), |it| !it["finished_at"].is_null());
    let (status, job) = (text(&message["status"]), world.json(format!("job show {id}")));
    let mut runs = column(job["history"].as_array().unwrap(), "status");
    runs.retain(|it| it != "interrupted");
    assert!(runs.len() <= 1 && runs.iter().all(|it| *it == status), "{job}");
    assert_eq!(message["reply"].is_string(), status == "succeeded");
    let mut ends = world.items("events");
    ends.retain(|it| {
        text(&it["subject"]) == id
            && ["job.succeeded", "job.cancelled"].contains(&&*text(&it["type"]))
    });
    assert_eq!(column(&ends, "type"), [format!("job.{status}")]);
    status
}

#[test]
fn cancel_racing_with_completion_leaves_one_end_state() {
    let world = World::new();
    world.ok("chat new");
    let mut ends = Vec::new();
    for round in 0..12 {
        let held = world.agent.hold("chat");
        let id = world.post("Hello");
        let job = held.arrived();
        let (pid, cancel) = (job.pid, || world.run(format!("--json chat cancel {id}")));
        let cancelled = match round {
            0 => (cancel(), job.finish(reply("Late."))).0,
            1 => (job.finish(reply("Early.")), world.message(&id, "succeeded"), cancel()).2,
            _ => std::thread::scope(|threads| {
                let cancelling = threads.spawn(cancel);
                std::thread::sleep(std::time::Duration::from_millis(round * round));
                job.finish(reply("Close."));
                cancelling.join().unwrap()
            }),
        };
        ends.push(end_of(&world, &id));
        assert_eq!(cancelled.status == Some(0), ends[round as usize] == "cancelled", "{cancelled}");
        world.wait("its agent is gone", || !is_alive(pid));
    }
    assert_eq!(ends[..2], ["cancelled", "succeeded"]);
}

#[test]
fn a_kill_at_any_point_of_a_cancel_leaves_one_end_state() {
    let world = World::new();
    world.agent.on("chat", |job| job.hang());
    world.ok("chat new");
    for point in ["begin", "write jobs", "write runs", "write events", "commit", "after commit"] {
        let held = world.agent.hold("chat");
        let id = world.post("Hello");
        let mut job = held.arrived();
        world.heard(&mut job);
        world.faults.arm("kill", 0, point);
        // The command line sends it again, with the same key, to the next daemon.
        world.ok(format!("chat cancel {id}"));
        assert!(world.faults.has_fired(), "{point}");
        assert_eq!(end_of(&world, &id), "cancelled", "{point}");
        world.wait("its agent is gone", || !is_alive(job.pid));
    }
    world.kill_daemon();
    assert!(column(&world.items("chat show 1"), "status").iter().all(|it| it == "cancelled"));
}

#[test]
fn a_message_that_a_kill_interrupts_resumes_with_a_new_capability() {
    let world = World::new();
    let (first, second) = (world.agent.hold("chat"), world.agent.hold("chat"));
    world.ok("chat new");
    let id = world.post("Hello --workspace");
    let mut old = first.arrived();
    world.heard(&mut old);
    world.kill_daemon();
    world.ok("status");
    let new = second.arrived();
    assert_eq!((&new.line["session"], &new.line["attempt"]), (&json!("chat-1"), &json!(1)));
    assert_eq!(Mcp::of(&old).call("overview", json!({}))["error"]["code"], "unauthorized");
    assert!(Mcp::of(&new).call("overview", json!({}))["counts"].is_object());
    new.finish(reply("Back."));
    assert_eq!(end_of(&world, &id), "succeeded");
}
