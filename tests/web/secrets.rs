//! A secret that an agent has, and prints wherever it can.

use std::collections::BTreeSet;

use reqwest::Method;

use crate::device::*;
use crate::harness::*;

const SECRET: &str = "planted-4f9c1e7a2b8d6035";

fn blurt(job: &mut Job) -> String {
    let known = job.sh("echo $DEPLOY_TOKEN").stdout.trim().to_owned();
    assert_eq!(known, SECRET);
    job.print(format!("a log line with {known}"));
    job.print(json!({"type": "message", "text": format!("a message with {known}")}));
    format!("words with {known}")
}

#[test]
fn a_planted_secret_is_in_no_reply_event_or_log() {
    let mut world = World::empty();
    world.variables.insert("DEPLOY_TOKEN", SECRET.into());
    world.variables.insert("WORKSPACE_LOG", "debug".into());
    world.add_agent("scripted");
    let app = world.checkout("app");
    let noisy = quote(format!("echo {SECRET}; sh test.sh"));
    world.ok(format!(
        "repo add app {} --setup 'env' --check {noisy} --test {noisy}",
        quote(&app.path)
    ));
    let device = Web::start(&world).pair(&world);
    let live = device.follow("/api/events?after=0");

    world.agent.once("analysis", |job| {
        blurt(job);
        job.exit(1)
    });
    world.agent.once("analysis", |job| json!({"questions": blurt(job)}));
    world.agent.once("analysis", |job| json!({"questions": [{"text": blurt(job)}]}));
    world.agent.on("analysis", |job| designs(&blurt(job)));
    world.agent.on("plan", |job| json!({"steps": [{"id": "s1", "title": blurt(job)}]}));
    world.agent.on("implement", |job| {
        let words = blurt(job);
        job.ask(&words, &words);
        job.decision();
        job.write("pay.txt", "BROKEN\n");
        json!({"summary": words})
    });
    world.agent.on("fix", |job| {
        job.write("pay.txt", &format!("{}\n", job.line["job"]));
        json!({"summary": blurt(job)})
    });
    world.agent.once("step_review", |job| failed_review("high", &blurt(job)));
    world.agent.once("test", |job| {
        let bug = json!({"requirement": "pay", "repo": "app", "title": blurt(job)});
        json!({"passed": false, "report": blurt(job), "bugs": [bug]})
    });
    world.start("pay");
    world.answer("pay", "requirement_clarification", json!({"message": "Go on."}));
    world.approve_designs("pay");
    world.answer("pay", "provider_permission", json!({"decision": "deny", "reason": SECRET}));
    world.publish("pay");
    let created = world.json("req create 'By hand' --key hand --repo app");
    world.write("notes.txt", "Some notes");
    world.ok("req submit Later --repo app --attach notes.txt");
    world.repo_at(text(&created["repos"][0]["path"])).commit("leak.txt", SECRET);

    world.agent.once("chat", |job| {
        let card = json!({"type": "open", "target": "job:1", "why": blurt(job)});
        json!({"reply": blurt(job), "actions": [card]})
    });
    world.ok("chat new");
    let chat = device.follow("/api/chats/1/stream");
    world.ok("chat send 1 Hello --workspace");

    let mut seen = String::new();
    let mut paths = BTreeSet::new();
    for (_, template) in operations(&device).iter().filter(|it| it.0 == Method::GET) {
        let names = ["pay", "hand", "app", "scripted", "default-analysis"].map(String::from);
        let values = names.into_iter().chain((1..40).map(|id| id.to_string()));
        let found = values.map(|value| fill(template, |_| value.clone()));
        let endless = ["/api/events", "/api/chats/{id}/stream"].contains(&template.as_str());
        let mut answered = endless;
        for path in found.filter(|it| !endless && paths.insert(it.clone())) {
            let reply = device.get(&format!("{path}?all=true"));
            assert!(!reply.text.contains(SECRET), "{path}: {}", reply.text);
            answered |= reply.status == 200;
            seen += &reply.text;
        }
        assert!(answered, "nothing was read from {template}");
    }
    for place in ["a log line with ", "a message with ", "words with ", "+"] {
        assert!(seen.contains(&format!("{place}[redacted]")), "{place}");
    }
    world.ok("web stop");
    let events: String = live.chain(chat).map(|it| it.data.to_string()).collect();
    assert_contains(&events, "words with [redacted]");
    assert!(!events.contains(SECRET));
    assert!(!world.daemon_log().contains(SECRET));
}
