//! A session's life, and its messages' turns.

use crate::client::*;
use crate::harness::*;

#[test]
fn a_session_keeps_its_history_and_its_providers_session_across_a_restart() {
    let world = World::new();
    world.agent.on("chat", |job| reply(&format!("Answer {}", text(&job.line["job"]))));
    assert_eq!(world.json("chat new")["id"], 1);
    let first = world.json("chat send 1 '为什么卡住了?'");
    assert_eq!((&first["status"], &first["reply"]), (&json!("succeeded"), &json!("Answer 1")));
    assert_eq!(first["actions"], json!([]));
    assert_eq!(column(&world.items("chat list"), "title"), ["为什么卡住了?"]);
    let job = world.json("job show 1");
    assert_eq!(
        (&job["type"], &job["role"], &job["chat"]),
        (&json!("chat"), &json!("coordinator"), &json!(1))
    );

    world.kill_daemon();
    world.write("asked.txt", "\u{feff}And\r\nnow?\r\n");
    assert_contains(world.ok("chat send 1 --file asked.txt").stdout, "Answer 2");
    assert_eq!(column(&world.items("chat show 1"), "text"), ["为什么卡住了?", "And\nnow?"]);
    let runs = world.agent.runs("chat");
    assert_eq!(
        (column(&runs, "session"), &runs[1]["repos"]),
        (vec!["null".into(), "chat-1".into()], &json!([]))
    );
    assert_contains(&runs[1]["prompt"], "You: Answer 1");

    assert_eq!(world.json("chat rename 1 Payments")["title"], "Payments");
    world.ok("chat archive 1");
    assert_eq!((world.items("chat list").len(), world.items("chat list --all").len()), (0, 1));
    assert_eq!(
        world.refused("chat send 1 Hello", "wrong_state")["next"],
        "workspace chat unarchive 1"
    );
    assert_contains(world.ok("chat 1").stdout, "Answer 1");
    world.ok("chat unarchive 1");
    assert_eq!(world.json("chat send 1 Hello")["reply"], "Answer 3");
    world.ok("usage --by requirement");
}

#[test]
fn messages_take_turns_within_a_session_and_not_across_sessions() {
    let world = World::new();
    world.agent.on("chat", |_| reply("Done."));
    let held = world.agent.hold("chat");
    world.ok("chat new");
    world.ok("chat new");
    let [first, second, third] = ["One", "Two", "Three"].map(|it| world.post(it));
    let job = held.arrived();
    assert_eq!(world.json("chat send 2 Elsewhere")["status"], "succeeded");
    assert_eq!(column(&world.items("chat show 1"), "status"), ["running", "queued", "queued"]);
    world.refused("chat archive 1", "in_use");
    world.refused(format!("chat retry {first}"), "wrong_state");

    world.ok(format!("chat cancel {second}"));
    job.finish(reply("First."));
    world.message(&third, "succeeded");
    assert_eq!(world.json(format!("chat retry {second}"))["reply"], "Done.");
    assert_eq!(column(&world.agent.runs("chat"), "job"), [first, "4".into(), third, second]);
}

#[test]
fn a_failed_message_holds_up_no_other_and_is_retried_with_its_scope_and_its_runs() {
    let world = World::new();
    world.agent.once("chat", |job| job.exit(1));
    world.agent.once("chat", |_| json!({"answer": "In the wrong field"}));
    world.agent.once("chat", |job| job.exit(1));
    world.agent.on("chat", |_| reply("At last."));
    world.ok("chat new");
    let failed = world.run("--json chat send 1 Hello --workspace").exits(1).json();
    assert_eq!((&failed["status"], &failed["allowed"]), (&json!("failed"), &json!(["retry"])));
    assert_contains(&world.agent.runs("chat")[2]["prompt"], "missing field `reply`");
    assert_eq!(world.json("chat send 1 Next")["status"], "succeeded");

    let again = world.json("chat retry 1");
    assert_eq!((&again["runs"], &again["error"]), (&json!([1, 2, 3, 5]), &Value::Null));
    assert_contains(&world.agent.runs("chat")[4]["prompt"], "you may read the whole workspace");
}

#[test]
fn bad_input_is_refused_and_queues_nothing() {
    let world = World::empty();
    world.ok("chat new");
    let many: String = (0..21).map(|it| format!(" --context job:{it}")).collect();
    for (line, code) in [
        ("send 1 ' '", "invalid"),
        ("send 9 Hello", "not_found"),
        ("send -- -9 Hello", "not_found"),
        ("send 1 Hello --context pay", "invalid"),
        ("send 1 Hello --context requirement:pay", "not_found"),
        (&format!("send 1 Hello{many}"), "too_large"),
        ("rename 1 ''", "invalid"),
        ("new --agent nobody", "not_found"),
        ("new --req nothing", "not_found"),
        ("diagnose run:1", "not_found"),
        ("confirm 1", "invalid"),
        ("confirm 1.1", "not_found"),
        ("cancel 1", "not_found"),
    ] {
        world.refused(format!("chat {line}"), code);
    }
    assert_eq!((world.items("job list").len(), world.items("chat list").len()), (0, 1));
    let unanswered = world.run("--json chat send 1 Hello").exits(1).json();
    assert_eq!(
        (&unanswered["status"], &unanswered["error"]["code"]),
        (&json!("blocked"), &json!("no_agent"))
    );
}

#[test]
fn a_failed_session_actor_restarts_and_its_run_goes_on() {
    let world = World::new();
    let held = world.agent.hold("chat");
    world.ok("chat new");
    let id = world.post("Hello");
    let mut job = held.arrived();
    world.heard(&mut job);
    world.faults.arm("panic", 0, "actor chat:1");
    job.finish(reply("Still here."));
    assert_eq!(world.message(&id, "succeeded")["runs"], json!([1]));
    assert!(world.faults.has_fired());
}
