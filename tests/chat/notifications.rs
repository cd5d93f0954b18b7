//! Notifications, to a webhook on loopback and to a script in the place of the desktop's notifier.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use crate::client::*;
use crate::device::*;
use crate::harness::*;

/// Answers each request with the next status, and then with 200.
struct Hook {
    url: String,
    requests: mpsc::Receiver<(String, String)>,
}

impl Hook {
    fn listen(statuses: &'static [u16]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/hooks/private-topic", listener.local_addr().unwrap());
        let (received, requests) = mpsc::channel();
        std::thread::spawn(move || {
            for (stream, status) in
                listener.incoming().zip(statuses.iter().chain([200].iter().cycle()))
            {
                let mut stream = BufReader::new(stream.unwrap());
                let head: Vec<_> = stream
                    .by_ref()
                    .lines()
                    .map(Result::unwrap)
                    .take_while(|it| !it.is_empty())
                    .collect();
                let length =
                    head.iter().find_map(|it| it.strip_prefix("content-length: ")).unwrap();
                let mut body = vec![0; length.parse().unwrap()];
                stream.read_exact(&mut body).unwrap();
                let reply = format!(
                    "HTTP/1.1 {status} X\r\nlocation: /elsewhere\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
                );
                stream.get_mut().write_all(reply.as_bytes()).unwrap();
                let _ = received.send((head[0].clone(), String::from_utf8(body).unwrap()));
            }
        });
        Self { url, requests }
    }

    /// Its request line, and its body.
    fn next(&self) -> (String, String) {
        self.requests.recv_timeout(PATIENCE).unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.next().1).unwrap()
    }
}

/// Oldest first, once there are `count` and each has gone out.
fn settled(world: &World, count: usize) -> Vec<Value> {
    let done = |it: &Value| {
        let items = it["items"].as_array().unwrap();
        items.len() == count && items.iter().all(|it| it["pending"] == json!([]))
    };
    world.until("notify list", done)["items"].as_array().unwrap().iter().rev().cloned().collect()
}

#[test]
fn each_approval_reaches_the_browser_the_desktop_and_the_webhook_once_with_its_link() {
    let (world, _) = World::with_app();
    let shown = world.write("shown", "");
    for notifier in ["notify-send", "osascript"] {
        world.script(notifier, &format!("shift 3; echo \"$1|$2\" >> {}", quote(&shown)));
    }
    let (hook, web) = (Hook::listen(&[]), Web::start(&world));
    let device = web.pair(&world);
    let mut events = device.follow("/api/events");
    world.ok(format!("notify set --webhook {}", hook.url));
    world.start("pay");

    let (sent, link) = (hook.json(), format!("{}/approvals/1", web.url));
    assert_eq!(
        (&sent["type"], &sent["title"], &sent["url"]),
        (&json!("approval"), &json!("Choose the final designs"), &json!(link))
    );
    let raised = events.find(|it| it.data["type"] == "notification.raised").unwrap().data;
    assert_eq!(
        device.get(&format!("/api/notifications/{}", raised["subject"])).ok()["path"],
        "/approvals/1"
    );
    settled(&world, 1);
    world.ok("web stop");
    world.kill_daemon();
    world.approve_designs("pay");
    let sent = hook.json();
    assert_eq!(
        (&sent["id"], &sent["url"], &sent["command"]),
        (&json!(2), &Value::Null, &json!("workspace approval respond 2"))
    );
    settled(&world, 2);
    world.publish("pay");
    assert_eq!(column(&settled(&world, 2), "failed"), ["[]", "[]"]);
    let expected = format!(
        "Choose the final designs|Add pay\n{link}\nConfirm the publish|Add pay\nworkspace approval respond 2\n"
    );
    assert_eq!(std::fs::read_to_string(shown).unwrap(), expected);
    assert!(hook.requests.try_recv().is_err());
}

#[test]
fn the_slack_and_ntfy_forms_keep_text_as_text_and_the_url_is_never_shown() {
    let (world, _) = World::with_app();
    let (hook, web) = (Hook::listen(&[503, 200, 200, 302]), Web::start(&world));
    world.ok(format!("notify set --webhook {} --format slack --desktop false", hook.url));
    world.ok("req submit '支付 <!channel>' --key pay --repo app");
    world.ok("req accept pay");
    let text =
        format!("*Choose the final designs*\n支付 &lt;!channel&gt;\n{}/approvals/1", web.url);
    assert_eq!([&hook.json()["text"], &hook.json()["text"]], [&text, &text]);
    settled(&world, 1);

    world.ok("notify set --format ntfy");
    assert_eq!(world.json("notify test")["sent"], json!(["webhook"]));
    let (line, body) = hook.next();
    assert_contains(
        &line,
        "POST /hooks/private-topic?title=A+test+from+workspace&click=http%3A%2F%2F127.0.0.1",
    );
    assert_eq!(body, format!("What needs you will arrive here.\n{}", web.url));
    let redirected = world.run("notify test").exits(1).stdout;
    assert_contains(&redirected, "302");

    for bad in ["ntfy.sh/topic", "file:///etc/passwd"] {
        world.refused(format!("notify set --webhook {bad}"), "invalid");
    }
    let seen =
        ["notify show", "notify list", "events"].map(|it| world.json(it).to_string()).concat();
    assert!(!(seen + &redirected + &world.daemon_log()).contains("private-topic"));
    assert_eq!(world.json("notify set --webhook ''")["webhook"], Value::Null);
}

#[test]
fn a_dead_webhook_delays_nothing() {
    let (world, _) = World::with_app();
    let shown = world.write("shown", "");
    for notifier in ["notify-send", "osascript"] {
        world.script(notifier, &format!("echo >> {}", quote(&shown)));
    }
    // It takes connections, and never answers.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    world.ok(format!("notify set --webhook http://{}/private-topic", silent.local_addr().unwrap()));
    world.agent.once("analysis", |job| job.exit(1));
    world.start("pay");
    world.gate("pay", FINALS);
    let _taken = silent.accept().unwrap();
    world.wait("the desktop has it", || std::fs::read(&shown).unwrap().len() == 1);
    world.ship("pay");
    world.ok("daemon stop");

    drop(silent);
    world.start("next");
    world.gate("next", FINALS);
    let failed = settled(&world, 3)[2]["failed"].take();
    assert_contains(&failed, "could not be reached");
    assert!(!failed.to_string().contains("private-topic"));
}

#[test]
fn repeated_failures_raise_one_alert_and_only_a_setting_has_it_diagnosed() {
    let (world, _) = World::with_app();
    let hook = Hook::listen(&[]);
    world.ok(format!("notify set --webhook {}", hook.url));
    world.agent.on("analysis", |job| job.exit(3));
    world.agent.on("chat", |_| reply("It exits with 3."));
    for key in ["pay", "other"] {
        world.start(key);
        world.blocked(key, "attempts_used_up");
    }
    world.ok("req unblock pay");
    world.blocked("pay", "attempts_used_up");
    let alert = &settled(&world, 1)[0];
    assert_eq!(
        (&alert["type"], &alert["count"], &alert["chat"]),
        (&json!("alert"), &json!(3), &Value::Null)
    );
    assert_contains(&hook.json()["message"], "failed 3 times");
    assert!(hook.requests.try_recv().is_err() && world.items("chat list").is_empty());

    // Once that alert is dealt with, the same failure is news again.
    world.ok("req cancel pay --reason Enough");
    world.ok("notify set --auto-diagnose true");
    world.broken("third");
    assert_eq!(settled(&world, 2)[1]["chat"], 1);
    let message = world.until("chat show 1", |it| it["items"][0]["reply"] == "It exits with 3.");
    assert_eq!(message["items"][0]["scope"]["attached"], json!(["requirement:third"]));
}

#[test]
fn a_block_and_a_release_that_is_left_stale_are_reported_and_a_persons_own_stop_is_not() {
    let (world, app) = World::with_app();
    world.agent.on("analysis_review", |_| failed_review("high", "Vague"));
    let held = world.agent.hold("analysis");
    world.start("pay");
    let _job = held.arrived();
    world.ok("job cancel 1 --reason Enough");
    world.ok("job retry 1");
    world.blocked("pay", "review_rounds");

    let created = world.json("req create Hand --key hand --repo app");
    world.repo_at(text(&created["repos"][0]["path"])).commit("hand.txt", "hand");
    world.ok("req finish hand -m Done");
    world.ok("release create May --key may --req hand");
    world.ok("release integrate may");
    app.commit("moved.txt", "moved");
    world.ok("release status may");
    world.ok("release status may");
    let all = settled(&world, 2);
    assert_eq!(
        [column(&all, "type"), column(&all, "path")],
        [["blocked", "stale"], ["/requirements/pay", "/releases/may"]]
    );
}
