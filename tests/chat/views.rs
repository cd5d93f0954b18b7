//! A terminal and a paired device as two live views of one session.

use crate::client::*;
use crate::device::*;
use crate::harness::*;

/// The next frame of a type.
fn next(stream: &mut Stream, kind: &str) -> Frame {
    stream.find(|it| it.data["type"] == kind).unwrap()
}

#[test]
fn a_late_joiner_gets_the_history_and_then_the_stream_and_a_resume_repeats_no_line() {
    let world = World::new();
    world.agent.on("chat", |job| reply(&format!("Answer {}", text(&job.line["job"]))));
    world.ok("chat new");
    (1..=11).for_each(|n| drop(world.post(&format!("Question{n}"))));
    world.message("11", "succeeded");
    let held = world.agent.hold("chat");
    world.post("Current");
    let mut job = held.arrived();
    world.heard(&mut job);

    let device = Web::start(&world).pair(&world);
    let mut stream = device.follow("/api/chats/1/stream");
    let history: Vec<_> = stream.by_ref().take_while(|it| it.data["type"] != "live").collect();
    let ids: Vec<_> = history.iter().filter_map(|it| it.data["message"]["id"].as_i64()).collect();
    assert_eq!((ids, &history[0].data["chat"]["title"]), ((1..=12).collect(), &json!("Question1")));
    let first = next(&mut stream, "line");
    assert_eq!(
        (&first.data["message"], &first.data["line"]["text"]),
        (&json!(12), &json!("first mark"))
    );

    let mut resumed =
        device.with("last-event-id", &first.id.unwrap().to_string()).follow("/api/chats/1/stream");
    assert_eq!(next(&mut resumed, "line").data["line"]["text"], "second mark");
    job.print(json!({"type": "message", "text": "Last words"}));
    job.finish(reply("Done."));
    assert_eq!(next(&mut resumed, "line").data["line"]["text"], "Last words");
    assert_eq!(next(&mut resumed, "message").data["message"]["reply"], "Done.");
    device.get("/api/chats/2/stream").refused(404, "not_found");
}

#[test]
fn what_one_view_sends_or_confirms_appears_in_the_other() {
    let (world, _) = World::with_app();
    world.ok("req submit Pay --key pay --repo app");
    world.agent.once("chat", |_| reply("Nothing \x1b[2Jruns."));
    let accept = json!([{"type": "accept", "target": "requirement:pay"}]);
    world.agent.once("chat", move |_| json!({"reply": "Accept it.", "actions": accept}));
    let held = world.agent.hold("chat");
    let device = Web::start(&world).pair(&world);
    device.post("/api/chats", json!({})).ok();
    device.post("/api/chats/1/messages", json!({"text": "From the phone"})).ok();
    world.message("1", "succeeded");
    let mut stream = device.follow("/api/chats/1/stream");
    next(&mut stream, "live");

    let mut terminal = world.terminal(world.path(""), "chat");
    terminal.expect("You (1): From the phone").expect("Nothing runs.");
    terminal.choose("/attach pay").expect("is not KIND:ID").choose("/attach req:pay");
    terminal.expect("[requirement:pay] > ").press("What now?\r");
    let sent = next(&mut stream, "message").data["message"].take();
    assert_eq!(
        (&sent["text"], &sent["scope"]["attached"]),
        (&json!("What now?"), &json!(["requirement:pay"]))
    );
    terminal.expect("Accept it.").expect("[2.1] Accept requirement pay");
    device.post("/api/messages/2/actions/1/confirm", json!({})).ok();
    terminal.expect("[2.1] Accept requirement pay: done");

    device.post("/api/chats/1/messages", json!({"text": "Slow one", "workspace": true})).ok();
    let mut job = held.arrived();
    job.print(json!({"type": "message", "text": "Thinking aloud"}));
    terminal.expect("[whole workspace]: Slow one").expect("Thinking aloud").press("/cancel\r");
    stream.find(|it| it.data["message"]["status"] == "cancelled").unwrap();
    terminal.expect("Cancelled").expect("] > ").press("\x04").exits(0);
    assert_eq!(terminal.text().matches("Accept it.").count(), 1);
}

#[test]
fn a_reply_shows_as_it_is_written_but_never_half_of_a_secret() {
    let world = World::new();
    let held = world.agent.hold("chat");
    world.ok("chat new");
    world.post("Hello");
    let mut job = held.arrived();
    let mut stream = Web::start(&world).pair(&world).follow("/api/chats/1/stream");
    let mut terminal = world.terminal(world.path(""), "chat 1");
    let token = format!("ghp_{}", "a1".repeat(18));
    let (start, end) = token.split_at(20);
    job.print(json!({"type": "delta", "text": format!("第一行\nIt is {start}")}));
    assert_eq!(next(&mut stream, "draft").data["text"], "第一行\nIt is ");
    terminal.expect("第一行");
    job.print(json!({"type": "delta", "text": format!("{end} now")}));
    assert_eq!(next(&mut stream, "draft").data["text"], "第一行\nIt is [redacted] ");

    let whole = format!("第一行\nIt is {token} now");
    job.print(json!({"type": "message", "text": whole}));
    job.finish(reply(&whole));
    terminal.expect("It is [redacted] now").choose("/quit").exits(0);
    assert_eq!(["第一行", "It is"].map(|it| terminal.text().matches(it).count()), [1, 1]);
}
