//! Codes and sessions.

use std::io::Write;

use jiff::{SignedDuration, Timestamp};
use reqwest::Method;

use crate::device::*;
use crate::harness::*;

fn lifetime(session: &Value) -> SignedDuration {
    let at = |field: &str| text(&session[field]).parse::<Timestamp>().unwrap();
    at("expires_at").duration_since(at("created_at"))
}

#[test]
fn a_code_gives_one_session_of_a_day_and_only_hashes_are_kept() {
    let world = World::empty();
    let web = Web::start(&world);
    let code = &web.started["pairing_code"];
    let paired = web.try_code(code);
    let cookie = paired.header("set-cookie");
    for flag in ["; HttpOnly", "; SameSite=Strict", "; Path=/", "; Max-Age=86400"] {
        assert_contains(cookie, flag);
    }
    assert!(!cookie.contains("Secure"));
    assert_eq!(lifetime(&paired.ok()["session"]), SignedDuration::from_hours(24));
    web.try_code(code).refused(401, "unauthorized");

    let device = web.device(&paired);
    assert_eq!(device.get("/api/session").ok(), paired.ok());
    assert_eq!(world.items("web sessions list"), [paired.ok()["session"].take()]);
    let token = device.header("cookie").split_once('=').unwrap().1;
    let files = ["workspace.db", "workspace.db-wal", "logs/daemon.log"];
    let stored = files.map(|it| std::fs::read(world.path("home").join(it)).unwrap()).concat();
    let stored = String::from_utf8_lossy(&stored);
    assert_contains(&stored, "Phone");
    for secret in [token, device.header("x-csrf-token"), &text(code)] {
        assert!(!stored.contains(secret));
    }
}

#[test]
fn of_many_devices_that_race_with_one_code_one_is_paired() {
    let world = World::empty();
    let web = Web::start(&world);
    let statuses: Vec<_> = std::thread::scope(|scope| {
        let tries = [(); 8].map(|()| scope.spawn(|| web.try_code(&web.started["pairing_code"])));
        tries.into_iter().map(|it| it.join().unwrap().status).collect()
    });
    assert_eq!(statuses.iter().filter(|it| **it == 200).count(), 1, "{statuses:?}");
}

#[test]
fn five_wrong_tries_end_a_code_and_more_are_rate_limited() {
    let world = World::empty();
    let web = Web::start(&world);
    let miss = || web.try_code(&json!("AAAA-AAAA")).refused(401, "unauthorized");
    (0..4).for_each(|_| drop(miss()));
    let device = web.device(&web.try_code(&web.started["pairing_code"]));

    let code = world.json("web pair")["pairing_code"].take();
    (0..5).for_each(|_| drop(miss()));
    assert_eq!(web.try_code(&code).refused(401, "unauthorized"), miss());
    (0..3).for_each(|_| drop(miss()));
    let limited = web.try_code(&json!("AAAA-AAAA"));
    limited.refused(429, "rate_limited");
    assert_eq!(limited.header("retry-after"), "60");

    device.get("/api/dashboard").ok();
    web.pair(&world).get("/api/dashboard").ok();
}

#[test]
fn revoking_cuts_that_devices_stream_and_unfinished_write_and_no_other() {
    let world = World::empty();
    let web = Web::start(&world);
    let (lost, kept) = (web.pair(&world), web.pair(&world));
    let id = text(&lost.get("/api/session").ok()["session"]["id"]);
    let (cut, mut going) = (lost.follow("/api/events"), kept.follow("/api/events"));
    let body = br#"{"name": "late", "kind": "analysis"}"#;
    let mut write = lost.begin_write(&web, "/api/policies", body.len());

    assert_eq!(world.json(format!("web sessions revoke {id}"))["revoked"], json!([id]));
    world.ok("pool disable coding");
    assert!(cut.into_iter().all(|it| it.data["type"] == "session.revoked"));
    lost.get("/api/dashboard").refused(401, "unauthorized");
    write.write_all(body).unwrap();
    Reply::on(write).refused(401, "unauthorized");
    assert!(going.any(|it| it.data["type"] == "pool.updated"));
    world.refused(format!("web sessions revoke {id}"), "not_found");
    world.refused("web sessions revoke ''", "invalid");

    kept.send(Method::DELETE, "/api/sessions", json!({})).ok();
    assert!(going.all(|it| it.data["type"] == "session.revoked"));
    world.ok("daemon restart");
    kept.get("/api/dashboard").refused(401, "unauthorized");
    assert!(world.items("web sessions list").is_empty());
}

#[test]
fn a_session_ends_when_it_expires() {
    let world = World::empty();
    let device = Web::start(&world).pair(&world);
    world.ok("daemon stop");
    let database = rusqlite::Connection::open(world.path("home/workspace.db")).unwrap();
    let age =
        "UPDATE web_sessions SET body = json_set(body, '$.expires_at', body ->> 'created_at')";
    assert_eq!(database.execute(age, []), Ok(1));
    assert!(world.items("web sessions list").is_empty());
    device.get("/api/dashboard").refused(401, "unauthorized");
}

#[test]
fn plain_http_off_loopback_needs_a_flag_warns_and_gives_short_sessions() {
    let world = World::empty();
    for flags in ["--host 0.0.0.0", "--public-url http://work.example"] {
        let error = world.refused(format!("web start --port 0 {flags}"), "invalid");
        assert_contains(&error["next"], "--allow-insecure-http");
    }
    let earlier = Web::start(&world).pair(&world);
    world.ok("web stop");

    let web = Web::start_with(&world, "--host 0.0.0.0 --allow-insecure-http");
    assert_contains(world.ok("web status").stdout, "Insecure connection");
    assert_eq!(web.stranger().get("/api/welcome").ok()["insecure"], true);
    let overheard = web.stranger().with("cookie", earlier.header("cookie"));
    overheard.get("/api/dashboard").refused(401, "unauthorized");

    let restarts: [&dyn Fn(); 2] = [&|| drop(world.ok("web restart")), &|| world.kill_daemon()];
    for restart in restarts {
        let device = web.pair(&world);
        let session = device.get("/api/session").ok()["session"].take();
        assert_eq!(lifetime(&session), SignedDuration::from_mins(15));
        assert_eq!(session["insecure"], true);
        restart();
        assert_eq!(column(&world.items("web sessions list"), "insecure"), ["false"]);
        device.get("/api/dashboard").refused(401, "unauthorized");
    }
}
