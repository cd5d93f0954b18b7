//! The work itself, done over HTTP.

use std::sync::Barrier;

use reqwest::Method;

use crate::device::*;
use crate::harness::*;

fn respond(approval: &Value) -> String {
    format!("/api/approvals/{}/respond", approval["id"])
}

#[test]
fn a_requirement_ships_from_a_paired_device_and_the_trail_names_it() {
    let (world, app) = World::with_app();
    let device = Web::start(&world).pair(&world);
    let submit = json!({"title": "Add pay", "key": "pay", "repos": ["app"], "ship": true});
    let submitted = device.post("/api/requirements", submit).ok();
    assert_eq!(submitted["actions"][0], "accept");
    assert_eq!(submitted, world.json("req show pay"));
    device.post("/api/requirements/pay/finish", json!({})).refused(409, "wrong_state");
    Reply::to(device.request(Method::POST, "/api/requirements/pay/accept")).ok();

    let finals = world.gate("pay", FINALS);
    let dashboard = device.get("/api/dashboard").ok();
    assert_eq!(dashboard["needs_you"]["approvals"][0]["about"], "Add pay");
    assert_eq!(dashboard["counts"]["by_workflow_status"], json!({"analysis_completed": 1}));
    let design = format!("/api/artifacts/{}", finals["suggested"]["technical_design_id"]);
    let revised = device.post(&format!("{design}/revise"), json!({"content": "Use a file."})).ok();
    let compared = device.get(&format!("{design}/diff/{}", revised["id"])).ok();
    assert_contains(text(&compared["patch"]), "\n+Use a file.");
    let finals = world.gate("pay", FINALS);
    device.post(&respond(&finals), finals["suggested"].clone()).ok();

    let publish = world.gate("pay", PUBLISH);
    device.post(&respond(&publish), json!({"confirm": "true"})).refused(400, "invalid");
    let current = device.with("if-match", &text(&publish["revision"]));
    let answered = current.post(&respond(&publish), json!({"confirm": true})).ok();
    world.released("pay");
    let release = device.get(&format!("/api/releases/{}", text(&publish["release"]))).ok();
    assert_eq!(release["repos"][0]["published_sha"], app.tip());

    let session = device.get("/api/session").ok()["session"]["id"].take();
    let caller = json!({"who": session, "device": "Phone", "address": "127.0.0.1"});
    assert_eq!(answered["answered_by"], caller);
    let events = device.all("/api/events/list?requirement=pay");
    let answers = events.iter().filter(|it| it["type"] == "approval.answered");
    assert_eq!(answers.map(|it| &it["by"]).collect::<Vec<_>>(), [&caller, &caller]);
}

#[test]
fn of_racing_answers_one_wins() {
    let (world, app) = World::with_app();
    let web = Web::start(&world);
    let devices = [web.pair(&world), web.pair(&world)];
    world.start("pay");
    world.approve_designs("pay");
    let (approval, before, line) = (world.gate("pay", PUBLISH), app.tip(), Barrier::new(8));
    let replies: Vec<_> = std::thread::scope(|scope| {
        let answer = |n: usize| {
            line.wait();
            devices[n % 2].post(&respond(&approval), json!({"confirm": n.is_multiple_of(2)}))
        };
        let racers: Vec<_> = (0..8).map(|n| scope.spawn(move || answer(n))).collect();
        racers.into_iter().map(|it| it.join().unwrap()).collect()
    });
    let (won, lost): (Vec<_>, Vec<_>) = replies.iter().partition(|it| it.status == 200);
    assert_eq!(won.len(), 1);
    let response = won[0].ok()["response"].take();
    for reply in lost {
        assert_contains(reply.refused(409, "already_answered"), &response.to_string());
    }
    if response["confirm"] == true {
        world.released("pay");
    }
    assert_eq!(app.tip() != before, response["confirm"] == true);
}

#[test]
fn a_repeated_key_acts_once_even_across_a_restart() {
    let (world, _) = World::with_app();
    let paired = Web::start(&world).pair(&world);
    let device = paired.with("idempotency-key", "once");
    let submit =
        |title| device.post("/api/requirements", json!({"title": title, "repos": ["app"]}));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(submit("Pay").ok()["key"], "pay"));
        }
    });
    world.kill_daemon();
    world.ok("daemon start");
    assert_eq!(submit("Pay").ok()["key"], "pay");
    assert_contains(submit("Refund").refused(400, "invalid"), "different request");
    assert_eq!(column(&device.all("/api/requirements"), "key"), ["pay"]);

    let mut keyless = paired.request(Method::DELETE, "/api/agents/scripted").build().unwrap();
    keyless.headers_mut().remove("idempotency-key");
    let http = client().tls_certs_only([]).build().unwrap();
    let keyless = reqwest::blocking::RequestBuilder::from_parts(http, keyless);
    assert_contains(Reply::to(keyless).refused(400, "invalid"), "Idempotency-Key");
}

#[test]
fn a_stale_revision_gets_412_and_the_current_state() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    let seen = text(&world.json("req submit Pay --repo app")["revision"]);
    let update = |revision: &str, title: &str| {
        let device = device.with("if-match", revision);
        device.send(Method::PATCH, "/api/requirements/pay", json!({"title": title}))
    };
    let first = update(&format!("\"{seen}\""), "First").ok();
    let second = update(&seen, "Second");
    second.refused(412, "stale_revision");
    assert_eq!(second.json()["current"], first);
}

#[test]
fn lists_are_paged_filtered_and_searched_in_any_script() {
    let (world, app) = World::with_app();
    world.add_repo("other", &app);
    let device = Web::start(&world).pair(&world);
    for (key, title, repo, priority) in [
        ("a", "支持微信支付", "app", 1),
        ("b", "Réparer 100% des ÉTATS", "other", 2),
        ("c", "Refunds", "app", 2),
    ] {
        let description = format!("{key} 的退款说明 {}", "long ".repeat(1000));
        let submit = json!({"key": key, "title": title, "description": description, "repos": [repo], "priority": priority});
        device.post("/api/requirements", submit).ok();
    }
    let since = device.get("/api/requirements/c").ok()["updated_at"].take();
    world.ok("req cancel a --reason Later");
    for (query, keys) in [
        ("limit=1", "c b a"),
        ("q=支付", "a"),
        ("q=退款&limit=2", "c b a"),
        ("q=REFUND", "c"),
        ("q=états", "b"),
        ("q=%25", "b"),
        ("q=*", ""),
        ("q=[a-z]", ""),
        ("q=' OR 1=1 --", ""),
        ("repo=other", "b"),
        ("priority=2&repo=app", "c"),
        ("status=cancelled", "a"),
        ("open=true", "c b"),
        ("mode=manual", ""),
        ("blocked=true", ""),
        ("agent=scripted", ""),
        (&format!("updated_after={}", text(&since)), "a"),
    ] {
        let found = column(&device.all(&format!("/api/requirements?{query}")), "key");
        assert_eq!(found.join(" "), keys, "{query}");
    }
    let length = |it: &Value| text(&it["description"]).len();
    assert!(length(&device.all("/api/requirements")[0]) < 1100);
    assert!(length(&device.get("/api/requirements/c").ok()) > 5000);
}

#[test]
fn a_list_of_settings_is_paged_by_key_so_that_a_removal_hides_nothing() {
    let (world, app) = World::with_app();
    world.add_repo("other", &app);
    world.add_agent("second");
    let web = Web::start(&world);
    let (device, _) = (web.pair(&world), web.pair(&world));
    for list in ["repos", "agents", "pools", "policies", "sessions"] {
        let first = device.get(&format!("/api/{list}?limit=1")).ok();
        assert_eq!((first["items"].as_array().unwrap().len(), first["next"].is_i64()), (1, true));
        assert_eq!(
            device.all(&format!("/api/{list}?limit=1")),
            device.all(&format!("/api/{list}"))
        );
        device.get(&format!("/api/{list}?limit=201")).refused(413, "too_large");
    }
    let next = world.json("repo list --limit 1")["next"].take();
    world.ok("repo remove app");
    assert_eq!(column(&world.items(format!("repo list --cursor {next}")), "name"), ["other"]);
}

#[test]
fn a_time_filter_is_exact_to_the_nanosecond() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    world.ok("pool disable analysis");
    world.start("pay");
    world.until("req show pay", |it| it["health"] == "queued");
    world.until("api GET dashboard", |it| it["operations"] == json!([]));
    for (list, field) in [("requirements", "updated"), ("jobs", "created")] {
        let at = &device.all(&format!("/api/{list}"))[0][format!("{field}_at")];
        let at: jiff::Timestamp = text(at).parse().unwrap();
        let found = |since| device.all(&format!("/api/{list}?{field}_after={since}")).len();
        assert_eq!((found(at - jiff::SignedDuration::from_nanos(1)), found(at)), (1, 0));
    }
}

#[test]
fn what_is_blocked_is_on_the_dashboard() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    world.agent.on("analysis_review", |_| failed_review("high", "Vague"));
    world.start("pay");
    world.blocked("pay", "review_rounds");
    let stuck = device.get("/api/dashboard").ok()["needs_you"]["requirements"][0].take();
    assert_eq!((&stuck["key"], &stuck["actions"][0]), (&json!("pay"), &json!("unblock")));
    assert_eq!(device.all("/api/requirements?blocked=true&agent=scripted"), [stuck]);
}

#[test]
fn a_write_whose_event_cannot_be_stored_changes_nothing() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    let database = rusqlite::Connection::open(world.path("home/workspace.db")).unwrap();
    let lists = ["requirements", "releases", "approvals", "jobs", "operations", "events/list"];
    let everything = || lists.map(|it| device.all(&format!("/api/{it}")));
    let fails_whole = |path: &str, body: Value| {
        world.wait("nothing runs", || world.json("daemon status")["busy"] == false);
        let before = everything();
        let refuse =
            "CREATE TRIGGER refuse BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'no'); END";
        database.execute_batch(refuse).unwrap();
        device.post(path, body.clone()).refused(500, "database");
        assert_eq!(everything(), before, "{path}");
        database.execute_batch("DROP TRIGGER refuse").unwrap();
        device.post(path, body).ok();
    };
    fails_whole("/api/requirements", json!({"title": "pay", "repos": ["app"], "ship": true}));
    fails_whole("/api/requirements/pay/accept", json!({"coding_agent": "scripted"}));
    let finals = world.gate("pay", FINALS);
    fails_whole(&respond(&finals), finals["suggested"].clone());
    world.gate("pay", PUBLISH);
    fails_whole("/api/releases/pay/test", json!({}));
    let publish = world.gate("pay", PUBLISH);
    assert_eq!(world.test_runs("pay").len(), 2);
    fails_whole(&respond(&publish), json!({"confirm": true}));
    world.released("pay");
}
