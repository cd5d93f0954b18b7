//! Requests that are malformed, too large, too deep or too slow.

use std::io::{Cursor, Read, Write};

use reqwest::Method;
use reqwest::blocking::Body;

use crate::device::*;
use crate::harness::*;

const MIB: usize = 1024 * 1024;

#[test]
fn malformed_nested_and_oversized_requests_get_the_standard_error() {
    let (world, _) = World::with_app();
    let web = Web::start(&world);
    let device = web.pair(&world);
    let send = |path: &str, kind: &str, body: Body| {
        Reply::to(device.request(Method::POST, path).header("content-type", kind).body(body))
    };
    let submit = |body: Body| send("/api/requirements", "application/json", body);

    for (body, why) in [
        (&b"{\"title\": "[..], "EOF"),
        (b"[\"A\", [\"app\"]]", "not a JSON object"),
        (b"{\"title\": \"\xff\"}", "unicode"),
        (br#"{"title": 7, "repos": []}"#, "title"),
        (br#"{"title": "A", "repos": ["app"], "colour": 1}"#, "colour"),
        (br#"{"title": "A", "repos": ["../app"]}"#, "not a valid repo name"),
        (br#"{"title": "A", "repos": ["app"]} {}"#, "trailing"),
        (b"", "title"),
    ] {
        assert_contains(submit(body.into()).refused(400, "invalid"), why);
    }
    let nested = r#"{"a":"#.repeat(200_000) + "1" + &"}".repeat(200_000);
    let reply = send("/api/approvals/1/respond", "application/json", nested.into());
    assert_contains(reply.refused(400, "invalid"), "recursion limit");

    let large = json!({"title": "A", "repos": ["app"], "description": "x".repeat(3 * MIB)});
    submit(large.to_string().into()).refused(413, "too_large");
    submit(Body::new(Cursor::new(large.to_string()))).refused(413, "too_large");
    Reply::on(device.begin_write(&web, "/api/requirements", 1 << 40)).refused(413, "too_large");
    web.stranger().post("/api/pair", json!({"code": "x".repeat(MIB)})).refused(413, "too_large");

    for kind in ["text/plain", "application/x-www-form-urlencoded", "multipart/form-data"] {
        send("/api/requirements", kind, "{}".into()).refused(415, "invalid");
        send("/api/pair", kind, "{}".into()).refused(415, "invalid");
    }
    for path in ["jobs/x", "requirements/%00", "jobs?status=x", "jobs?limit=0", "events?after=x"] {
        device.get(&format!("/api/{path}")).refused(400, "invalid");
    }
    device.get("/api/jobs?limit=201").refused(413, "too_large");
    device.get("/api/nothing").refused(404, "not_found");
    device.send(Method::PUT, "/api/requirements", json!({})).refused(405, "invalid");
    device.with("if-match", "x").post("/api/requirements", json!({})).refused(400, "invalid");
    assert!(device.all("/api/requirements").is_empty());

    let saved_on_windows = "\u{feff}{\r\n\"title\": \"A\", \"repos\": [\"app\"]}\r\n";
    assert_eq!(submit(saved_on_windows.into()).status, 201);
}

#[test]
fn what_is_not_http_or_has_an_endless_head_is_refused() {
    let world = World::empty();
    let web = Web::start(&world);
    let long = format!("GET /healthz HTTP/1.1\r\nx-long: {}", "x".repeat(64 * 1024));
    for (head, status) in [("HELLO\r\n\r\n", 400), (&long[..64 * 1024], 431)] {
        let mut stream = web.connect();
        stream.write_all(head.as_bytes()).unwrap();
        assert_eq!(Reply::on(stream).status, status);
    }
}

#[test]
fn slow_requests_are_refused_while_others_are_served_and_streams_have_a_heartbeat() {
    let world = World::empty();
    let web = Web::start(&world);
    let device = web.pair(&world);
    let mut stream = device.follow("/api/events");
    let (mut silent, mut half_head) = (web.connect(), web.connect());
    half_head.write_all(b"GET /healthz HTTP/1.1\r\nho").unwrap();
    let mut half_body = device.begin_write(&web, "/api/policies", 100);
    half_body.write_all(b"{").unwrap();
    device.get("/api/dashboard").ok();

    Reply::on(half_head).refused(408, "timeout");
    Reply::on(half_body).refused(408, "timeout");
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
    // The opening comment, and then the heartbeat.
    assert!((0..2).all(|_| stream.frame().unwrap().data.is_null()));
}
