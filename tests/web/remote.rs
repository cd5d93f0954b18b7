//! `workspace api`, and a command line that uses another machine's daemon.

use std::os::unix::fs::PermissionsExt;

use crate::device::*;
use crate::harness::*;

#[test]
fn the_api_command_sends_one_request() {
    let (mut world, _) = World::with_app();
    world.write("body.json", "\u{feff}{\"title\": \"Pay\", \"repos\": [\"app\"]}\r\n");
    assert_eq!(world.ok("api post /api/requirements --data @body.json").json()["key"], "pay");
    assert_eq!(world.ok("api GET 'requirements?q=pay'").json()["items"][0]["key"], "pay");
    assert_eq!(world.ok("api GET /healthz").json()["ok"], true);
    world.refused("api GET /api/requirements/none", "not_found");
    world.refused("api PATCH /api/requirements/pay --data '{'", "invalid");

    world.ok("api POST /api/requirements/pay/accept");
    let approval = world.gate("pay", FINALS);
    let followed = world.ok("api GET /api/runs/1/stream").stdout;
    assert_contains(followed.lines().last().unwrap(), r#""status":"succeeded""#);
    world.variables.insert("CLAUDECODE", "1".into());
    let answer = quote(approval["suggested"].to_string());
    world.refused(
        format!("api POST approvals/{}/respond --data {answer}", approval["id"]),
        "forbidden",
    );
}

#[test]
fn a_paired_command_line_ships_through_another_machines_daemon() {
    let (server, app) = World::with_app();
    let web = Web::start_with(&server, "--tls-self-signed");
    let laptop = World::empty();
    let there = |line: &str| format!("--server-url {} {line}", web.url);
    assert_contains(&laptop.refused(there("req list"), "unauthorized")["next"], "web login");

    let login = format!("web login {} --label Laptop", text(&web.started["pairing_code"]));
    let wrong = laptop.refused(there(&format!("{login} --fingerprint {:064}", 0)), "unavailable");
    assert_contains(&wrong["message"], "another fingerprint");
    assert_contains(laptop.run(there(&login)).exits(1).stderr, "--fingerprint");
    laptop.ok(there(&format!("{login} --fingerprint {}", text(&web.started["fingerprint"]))));
    let kept = laptop.entries("home/run").into_iter().find(|it| it.ends_with(".json")).unwrap();
    let mode = laptop.path("home/run").join(kept).metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    let waiting = laptop.run(there("ship 'Add pay' --key pay --repo app")).exits(3);
    assert_contains(&waiting.stdout, &there("approval respond"));
    let finals = server.gate("pay", FINALS);
    laptop.ok(there(&World::response(&finals, finals["suggested"].clone())));
    laptop.run(there("ship --resume pay")).exits(3);
    let confirm = World::response(&server.gate("pay", PUBLISH), json!({"confirm": true}));
    assert_eq!(laptop.json(there(&confirm))["answered_by"]["device"], "Laptop");
    laptop.ok(there("ship --resume pay"));
    assert_eq!(app.read("pay.txt"), "implement s1\n");

    // This machine's PATH would mean nothing there.
    let added = laptop.json(there(&format!("repo add again {}", quote(&app.path))));
    assert_eq!(added["toolchain"], json!([]));
    for line in ["daemon stop", "web stop", "web pair", "ship 'Add more'", "ide pay"] {
        assert_contains(&laptop.refused(there(line), "invalid")["message"], "--server-url");
    }
    assert!(!laptop.path("home/workspace.db").exists());

    server.ok("web sessions revoke --all");
    assert_contains(&laptop.refused(there("req list"), "unauthorized")["next"], "web login");
    server.ok("web stop");
    assert_contains(&laptop.refused(there("req list"), "unavailable")["message"], &web.url);
}

#[test]
fn a_command_line_sends_no_code_across_a_network_unencrypted() {
    let world = World::empty();
    let error = world.refused("web login AAAA-AAAA --server-url http://work.invalid", "invalid");
    assert_contains(&error["next"], "https://");
    world.refused("req list --server-url ftp://127.0.0.1", "invalid");
}
