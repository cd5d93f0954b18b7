//! Who gets past the guard.

use reqwest::Method;

use crate::device::*;
use crate::harness::*;

const OPEN: [&str; 3] = ["/healthz", "/api/pair", "/api/welcome"];

#[test]
fn every_route_is_closed_to_strangers_and_every_write_to_other_sites() {
    let (world, _) = World::with_app();
    world.ok("req submit One --key 1 --repo app");
    let web = Web::start(&world);
    let (device, other) = (web.pair(&world), web.pair(&world));
    let before = device.all("/api/events/list");
    let port = web.address().rsplit(':').next().unwrap();
    let cookie_name = device.header("cookie").split('=').next().unwrap();
    let strangers =
        [device.without("cookie"), device.with("cookie", &format!("{cookie_name}={:064}", 0))];
    let foreign = [
        device.with("origin", "http://foreign.example"),
        device.with("origin", "null"),
        device.with("origin", "http://127.0.0.1:1"),
        device.with("origin", &format!("{}.foreign.example", web.url)),
        device.with("host", "foreign.example"),
        device.with("host", &format!("foreign.example:{port}")),
    ];
    let forged = [
        device.without("x-csrf-token"),
        device.with("x-csrf-token", ""),
        device.with("x-csrf-token", other.header("x-csrf-token")),
        device.without("origin"),
    ];

    let operations = operations(&device);
    for (method, template) in &operations {
        let path = fill(template, |_| "1".into());
        let all_get = |devices: &[Device], status, code| {
            for it in devices {
                let reply = it.send(method.clone(), &path, json!({}));
                assert_eq!(reply.status, status, "{method} {path}: {}", reply.text);
                reply.refused(status, code);
            }
        };
        all_get(&foreign, 403, "forbidden");
        if !OPEN.contains(&path.as_str()) {
            all_get(&strangers, 401, "unauthorized");
            if !method.is_safe() {
                all_get(&forged, 403, "forbidden");
            }
        }
    }
    assert!(operations.contains(&(Method::POST, "/api/approvals/{id}/respond".into())));
    assert_eq!(device.all("/api/events/list"), before);
    device.post("/api/requirements/1/cancel", json!({"reason": "The guard lets this in"})).ok();
}

#[test]
fn a_path_in_disguise_gets_no_further() {
    use std::io::Write;
    let world = World::empty();
    let web = Web::start(&world);
    for path in ["//api/repos", "/healthz/../api/repos", "/%61pi/repos", "/api/pair/../repos"] {
        let mut stream = web.connect();
        let host = web.address();
        write!(stream, "GET {path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n").unwrap();
        Reply::on(stream).refused(401, "unauthorized");
    }
    let mut stream = web.connect();
    write!(stream, "GET /healthz HTTP/1.0\r\n\r\n").unwrap();
    Reply::on(stream).refused(403, "forbidden");
}

#[test]
fn a_paired_device_cannot_issue_codes_switch_the_listener_or_stop_the_daemon() {
    let world = World::empty();
    let device = Web::start(&world).pair(&world);
    for path in ["web/pair", "web/start", "web/restart", "web/stop", "daemon/stop"] {
        device.post(&format!("/api/{path}"), json!({})).refused(404, "not_found");
    }
    device.get("/api/web").refused(404, "not_found");
}

#[test]
fn every_reply_has_the_security_headers_and_none_allows_another_origin() {
    let world = World::empty();
    let web = Web::start(&world);
    let (device, stranger) = (web.pair(&world), web.stranger());
    let preflight = stranger.with("origin", "http://foreign.example");
    let preflight = preflight.with("access-control-request-method", "POST");
    let replies = [
        (200, stranger.get("/")),
        (200, stranger.get("/healthz")),
        (401, stranger.get("/api/dashboard")),
        (200, device.get("/api/dashboard")),
        (403, preflight.send(Method::OPTIONS, "/api/requirements", Value::Null)),
    ];
    for (status, reply) in replies {
        assert_eq!(reply.status, status);
        let policy = reply.header("content-security-policy");
        assert_contains(policy, "default-src 'none'");
        assert_contains(policy, "frame-ancestors 'none'");
        assert!(!policy.contains("unsafe-"), "{policy}");
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
        assert_eq!(reply.header("referrer-policy"), "no-referrer");
        assert!(reply.headers.keys().all(|it| !it.as_str().starts_with("access-control-")));
    }
    assert_eq!(device.get("/api/dashboard").header("cache-control"), "no-store");
}

#[test]
fn the_page_brings_its_first_answers_as_text_and_only_to_a_paired_device() {
    let (world, _) = World::with_app();
    let web = Web::start(&world);
    let device = web.pair(&world);
    let title = "</script><!-- pay";
    let made = device.post("/api/requirements", json!({"title": title, "repos": ["app"]}));
    assert_eq!(made.status, 201);
    let page = device.get("/requirements");
    assert_eq!(page.header("cache-control"), "no-store");
    let data = page.text.split_once(r#"id="opening">"#).unwrap().1.split_once('<').unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["welcome"], device.get("/api/welcome").ok());
    assert_eq!(data["answers"][1][2], device.get("/api/board?limit=12").ok());
    assert_eq!(data["answers"][1][2]["items"][0]["items"][0]["title"], title);

    let page = web.stranger().get("/requirements");
    assert_eq!((page.status, page.text.contains("opening")), (200, false));
}

#[test]
fn a_process_that_the_engine_started_can_neither_answer_nor_get_a_code() {
    let (world, _) = World::with_app();
    Web::start(&world);
    let held = world.agent.hold("analysis");
    world.start("pay");
    let mut job = held.arrived();
    job.ask("shell", "curl");
    let id = world.gate("pay", "provider_permission")["id"].take();
    let workspace = format!("workspace --json --home {}", quote(world.path("home")));
    let answer = format!(r#"api POST approvals/{id}/respond --data '{{"decision": "grant"}}'"#);
    for command in [answer.as_str(), "web pair", "web restart", "web sessions revoke --all"] {
        let refused = job.sh(&format!("{workspace} {command}")).exits(1);
        assert_eq!(refused.json()["error"]["code"], "forbidden", "{refused}");
    }
    assert_eq!(world.json(format!("approval show {id}"))["status"], "pending");
}

#[test]
fn a_public_url_is_served_through_a_proxy_that_keeps_or_replaces_the_host() {
    let world = World::empty();
    let web = Web::start_with(&world, "--public-url https://Work.example/");
    assert_eq!(web.started["url"], "https://work.example");
    let code = &web.started["pairing_code"];
    assert_eq!(web.started["device_link"], format!("https://work.example/#code={}", text(code)));

    let proxied = |it: Device| {
        it.with("origin", "https://work.example").with("x-forwarded-for", "10.0.0.1, 192.0.2.7")
    };
    let paired = proxied(web.stranger()).post("/api/pair", json!({"code": code}));
    assert_contains(paired.header("set-cookie"), "; Secure");
    let device = proxied(web.device(&paired));
    let kept = device.with("host", "work.example");
    let changed = kept.send(Method::PATCH, "/api/pools/coding", json!({"parallelism": 2}));
    assert_contains(changed.header("strict-transport-security"), "max-age");
    assert_eq!(changed.ok()["parallelism"], 2);
    let events = device.all("/api/events/list");
    assert_eq!(events.last().unwrap()["by"]["address"], "192.0.2.7 via 127.0.0.1");
    device.with("origin", "http://work.example").get("/api/pools").refused(403, "forbidden");
}
