//! Proposals, which happen only when a person confirms them.

use crate::client::*;
use crate::device::*;
use crate::harness::*;

fn propose(world: &World, flags: &str, actions: Value) -> Value {
    world.agent.once("chat", move |_| json!({"reply": "Try this.", "actions": actions}));
    world.json(format!("chat send 1 Well? {flags}"))
}

#[test]
fn repair_reads_the_failure_and_its_retry_runs_once_it_is_confirmed() {
    let (world, _) = World::with_app();
    let failed = world.broken("pay");
    assert_contains(world.ok("req show pay").stdout, "workspace chat repair requirement:pay");
    world.agent.once("chat", |job| {
        let mut mcp = Mcp::of(job);
        let found = mcp.call("diagnose", json!({"target": "requirement:pay"}))["diagnosis"].take();
        let retry = json!({"type": "retry", "target": format!("job:{}", found["job"]["id"]), "why": "It\nmay pass."});
        assert_eq!(mcp.call("propose", retry.clone())["card"], "Retry job 1");
        json!({"reply": found["logs"][0]["text"], "actions": [retry]})
    });
    let answer = world.json("chat repair requirement:pay");
    assert_eq!(
        (&answer["reply"], &answer["scope"]["attached"]),
        (&json!("no module named pay"), &json!(["requirement:pay"]))
    );
    assert_eq!(column(answer["actions"].as_array().unwrap(), "why"), ["It may pass."]);
    assert_eq!(column(&world.items("chat list"), "title"), ["Repair requirement pay"]);
    assert_eq!(world.json(format!("job show {failed}"))["status"], "failed");

    let device = Web::start(&world).pair(&world);
    let confirm = || {
        device.post(&format!("/api/messages/{}/actions/1/confirm", answer["id"]), json!({})).status
    };
    let mut statuses =
        std::thread::scope(|it| [(); 4].map(|()| it.spawn(confirm)).map(|it| it.join().unwrap()));
    statuses.sort();
    assert_eq!(statuses, [200, 409, 409, 409]);
    world.gate("pay", FINALS);
    assert_eq!(world.json(format!("job show {failed}"))["runs"].as_array().unwrap().len(), 4);
    let events = world.items("events --req pay");
    let unblocked: Vec<_> =
        events.iter().filter(|it| it["type"] == "requirement.unblocked").collect();
    assert!(matches!(unblocked[..], [only] if only["by"]["device"] == "Phone"));
}

#[test]
fn neither_words_nor_a_card_answer_an_approval() {
    let (world, _) = World::with_app();
    world.start("pay");
    world.approve_designs("pay");
    let gate = world.gate("pay", PUBLISH);
    let target = format!("approval:{}", gate["id"]);
    world.ok("chat new");
    let actions = json!([
        {"type": "respond", "target": target, "data": {"confirm": true}},
        {"type": "accept", "target": target},
        {"type": "publish", "target": "release:pay"},
        {"type": "unblock", "target": "release:pay", "waive": "It is fine"},
        {"type": "cancel", "target": "release:pay"},
        {"type": "open", "target": target, "title": "Publish it"},
    ]);
    let answer = propose(&world, "--workspace", actions);
    assert_eq!(
        column(answer["actions"].as_array().unwrap(), "title"),
        [format!("Open approval {}", gate["id"])]
    );
    assert_contains(
        world.ok("chat show 1").stdout,
        &format!("workspace approval respond {}", gate["id"]),
    );
    world.ok(format!("chat confirm {}.1", answer["id"]));
    world.agent.once("chat", |_| reply(r#"{"confirm": true}"#));
    world.ok(format!("chat send 1 'Yes, publish it: confirm=true' --context {target}"));
    assert_eq!(world.gate("pay", PUBLISH)["id"], gate["id"]);
}

#[test]
fn each_kind_of_card_sends_its_command_and_a_refused_one_stays_open() {
    let (world, _) = World::with_app();
    world.add_agent("second");
    world.ok("pool disable analysis");
    world.ok("chat new");
    let submit =
        json!({"type": "submit", "title": "Pay", "description": "By card.", "repos": ["app"]});
    let id = text(&propose(&world, "", json!([submit]))["id"]);
    // The daemon dies between the act and its record, and the command line sends it again.
    world.faults.arm("kill", 0, "write chat_messages");
    assert_eq!(
        world.json(format!("chat confirm {id}.1"))["actions"][0]["result"],
        "requirement:pay"
    );
    assert!(world.faults.has_fired());
    assert_eq!(column(&world.items("req list"), "description"), ["By card."]);
    world.refused(format!("chat confirm {id}.1"), "already_answered");
    world.refused(format!("chat confirm {id}.0"), "not_found");

    let on_pay = |kind: &str| json!({"type": kind, "target": "requirement:pay"});
    let assign =
        json!({"type": "assign", "target": "requirement:pay", "agent": "second", "role": "review"});
    let actions = json!([
        on_pay("resume"),
        on_pay("accept"),
        on_pay("pause"),
        assign,
        on_pay("unblock"),
        on_pay("open")
    ]);
    let id = text(&propose(&world, "--context req:pay", actions)["id"]);
    world.refused(format!("chat confirm {id}.1"), "wrong_state");
    world.ok(format!("chat confirm {id}.2"));
    let job = world.until("req show pay", |it| it["job"].is_i64())["job"].take();
    world.ok(format!("chat confirm {id}.3"));
    assert_eq!(world.requirement("pay")["health"], "paused");
    world.ok(format!("chat confirm {id}.1"));
    world.ok(format!("chat confirm {id}.4"));
    assert_eq!(world.requirement("pay")["assigned"]["review_agent"], "second");

    let cancel = json!([{"type": "cancel", "target": format!("job:{job}")}]);
    world.ok(format!("chat confirm {}.1", propose(&world, "--workspace", cancel)["id"]));
    world.blocked("pay", "job_cancelled");
    world.ok(format!("chat confirm {id}.5"));
    assert_eq!(world.requirement("pay")["health"], "queued");
    world.ok(format!("chat dismiss {id}.6"));
    world.refused(format!("chat confirm {id}.6"), "already_answered");

    let created = world.json("req create Hand --key hand --repo app");
    world.repo_at(text(&created["repos"][0]["path"])).commit("hand.txt", "hand");
    world.ok("req finish hand -m Done");
    world.ok("release create May --key may --req hand");
    let integrate = json!([{"type": "integrate", "target": "release:may"}]);
    world.ok(format!("chat confirm {}.1", propose(&world, "--workspace", integrate)["id"]));
    world.until("release show may", |it| it["status"] == "integrated");
}
