//! The work chat: the coder, turn by turn, in one requirement's worktrees.

use crate::client::*;
use crate::device::*;
use crate::harness::*;

const PERMISSION: &str = "provider_permission";

fn asks(summary: &'static str) -> impl FnOnce(&mut Job) -> Value {
    move |job| {
        job.ask("shell", summary);
        reply(&job.decision())
    }
}

#[test]
fn allow_always_allow_and_deny_hold_for_as_long_as_they_say() {
    let (world, app) = World::with_app();
    world.ok("req create Search --key search --repo app");
    assert_eq!(world.json("chat new --req search")["title"], "Work on search");
    world.refused("chat send 1 Look --workspace", "invalid");
    for (command, decision, heard) in [
        ("make", Some("deny"), "deny"),
        ("make", Some("grant"), "grant"),
        ("make", Some("grant_session"), "grant"),
        ("make", None, "grant"),
        ("make clean", Some("deny"), "deny"),
    ] {
        world.agent.once("work_chat", asks(command));
        let sent =
            world.run("--json chat send 1 Go").exits(if decision.is_some() { 3 } else { 0 }).json();
        if let Some(decision) = decision {
            let card = &sent["approvals"][0];
            assert_eq!(
                (&card["type"], &card["about"]),
                (&json!(PERMISSION), &json!("Work on search"))
            );
            world.respond(card, json!({"decision": decision}));
        }
        assert_eq!(world.message(&text(&sent["id"]), "succeeded")["reply"], heard);
    }

    world.agent.once("work_chat", |job| {
        assert!(job.line["mcp"].is_null());
        job.write("search.txt", "from the chat\n");
        reply("Written.")
    });
    world.ok("chat send 1 'Write it'");
    world.ok("req finish search -m Search");
    assert_eq!(
        world.refused("chat send 1 More", "wrong_state")["next"],
        "workspace req reopen search"
    );
    world.ok("release create May --key may --req search");
    world.ok("release integrate may");
    world.ok("release publish may --tested");
    assert_eq!(app.read("search.txt"), "from the chat\n");
}

#[test]
fn the_first_answer_to_a_permission_closes_it_in_both_views() {
    let (world, _) = World::with_app();
    world.ok("req create Search --key search --repo app");
    world.ok("chat new --req search");
    let device = Web::start(&world).pair(&world);
    let mut stream = device.follow("/api/chats/1/stream");
    let mut terminal = world.terminal(world.path(""), "chat 1");
    let answer = |id: u32, decision: &str| {
        device.post(&format!("/api/approvals/{id}/respond"), json!({"decision": decision}))
    };

    world.agent.once("work_chat", asks("make one"));
    terminal.choose("Build it").expect("make one").expect("Allow it?");
    answer(1, "deny").ok();
    terminal.expect("Approval 1 was answered").expect("  deny");

    world.agent.once("work_chat", asks("make two"));
    terminal.choose("Again").expect("make two").choose("grant");
    let closed =
        stream.find(|it| it.data["message"]["approvals"][0]["response"]["decision"] == "grant");
    assert_eq!(closed.unwrap().data["message"]["approvals"][0]["answered_by"]["who"], "cli");
    answer(2, "deny").refused(409, "already_answered");
    terminal.expect("\n  grant").choose("/quit").exits(0);
}

#[test]
fn its_edits_to_a_paused_requirement_are_reviewed_before_they_are_published() {
    let (world, app) = World::with_app();
    let review = world.agent.hold("final_review");
    world.start("pay");
    world.approve_designs("pay");
    let _reviewing = review.arrived();
    assert_eq!(
        world.refused("chat new --req pay", "wrong_state")["next"],
        "workspace req pause pay"
    );
    world.ok("req pause pay");
    world.ok("chat new --req pay");

    let held = world.agent.hold("work_chat");
    let (first, second) = (world.post("'Add a file'"), world.post("'And another'"));
    let job = held.arrived();
    assert_contains(job.prompt(), "The code gains pay.");
    // The engine gets the worktrees back only when the turn is over.
    world.ok("req resume pay");
    job.write("extra.txt", "from the chat\n");
    job.finish(reply("Added."));
    world.message(&first, "succeeded");
    assert_contains(&world.message(&second, "blocked")["error"]["message"], "in its agents' hands");

    world.publish("pay");
    assert_contains(&world.agent.runs("final_review").last().unwrap()["prompt"], "+from the chat");
    assert_eq!(app.read("extra.txt"), "from the chat\n");
}

#[test]
fn a_key_typed_into_an_answer_is_hidden_in_the_chat_too() {
    let (world, _) = World::with_app();
    world.ok("req create Search --key search --repo app");
    world.ok("chat new --req search");
    world.agent.once("work_chat", asks("curl"));
    let sent = world.run("--json chat send 1 Go").exits(3).json();
    let reason = format!("Use ghp_{}", "a1".repeat(18));
    world.respond(&sent["approvals"][0], json!({"decision": "deny", "reason": reason}));
    let message = world.message(&text(&sent["id"]), "succeeded");
    assert_eq!(message["approvals"][0]["response"]["reason"], "Use [redacted]");
}
