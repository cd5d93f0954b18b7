//! What scripts rely on: exit codes, and the shapes that `--json` prints.

use crate::harness::*;

#[track_caller]
fn assert_fields(object: &Value, fields: &str) {
    for field in fields.split_whitespace() {
        assert!(object.get(field).is_some(), "no `{field}` in {object:#}");
    }
}

#[test]
fn wrong_usage_exits_2_and_starts_nothing() {
    let world = World::empty();
    for line in ["frobnicate", "req", "req show", "req list --frob", "ship", "ship A --resume a"] {
        let output = world.run(line).exits(2);
        assert_eq!(output.stdout, "");
        assert_contains(output.stderr, "Usage");
    }
    assert!(!world.path("home").exists());
}

#[test]
fn help_and_completion_need_no_home() {
    let world = World::empty();
    let commands = "ship demo status init repo agent pool policy req artifact approval release job \
        run events daemon completion";
    let overview = world.ok("--help").stdout;
    for command in commands.split_whitespace() {
        assert_contains(&overview, &format!("  {command} "));
        assert_contains(world.ok(format!("{command} --help")).stdout, "Example");
    }
    assert_contains(world.ok("completion bash").stdout, "--no-autopilot");
    assert!(!world.path("home").exists());
}

#[test]
fn a_refusal_exits_1_with_its_cause_and_the_next_command() {
    let (world, _) = World::with_app();
    world.ok("req submit Pay --repo app");
    let output = world.run("req finish pay").exits(1);
    assert_eq!(output.stdout, "");
    assert_contains(&output.stderr, "has not passed its final review");
    assert_contains(&output.stderr, "workspace req show pay");

    let output = world.run("req finish --json pay").exits(1);
    let error = json!({
        "code": "wrong_state",
        "message": "Cannot finish: `pay` has not passed its final review.",
        "entity": "requirement:pay",
        "state": "pending_acceptance",
        "next": "workspace req show pay",
    });
    assert_eq!(output.json(), json!({"error": error}));
}

#[test]
fn every_object_has_its_promised_fields_and_a_page_for_a_person() {
    let (world, _) = World::with_app();
    world.start("pay");
    world.ship("pay");

    let requirement = "key title description mode status workflow_status health priority revision \
        release repos";
    let release = "key mode status workflow_status health revision requirements culprits repos";
    for (noun, list, id, fields) in [
        ("req", "--all", "key", requirement),
        ("release", "", "key", release),
        ("approval", "--all", "id", "id type status requirement release suggested"),
        ("artifact", "--req pay", "id", "id type version sha256"),
        ("job", "--req pay", "id", "id type status attempt requirement runs"),
        ("repo", "", "name", "name"),
        ("agent", "", "name", "name"),
        ("policy", "", "name", "name"),
    ] {
        let page = world.json(format!("{noun} list {list}"));
        assert_eq!(page.get("next"), Some(&Value::Null), "{page}");
        assert_fields(&page["items"][0], fields);
        let id = text(&page["items"][0][id]);
        assert_fields(&world.json(format!("{noun} show {id}")), fields);
        assert_contains(world.ok(format!("{noun} list {list}")).stdout, &id);
        assert_ne!(world.ok(format!("{noun} show {id}")).stdout, "");
    }
    assert_fields(&world.requirement("pay")["repos"][0], "name branch path");
    assert_fields(&world.release_of("pay")["repos"][0], "name release_sha published_sha");
    assert_eq!(world.items("pool list").len(), 5);
    assert!(world.json("status").is_object());
}

#[test]
fn a_list_is_read_page_by_page() {
    let (world, _) = World::with_app();
    for key in ["a", "b", "c"] {
        world.ok(format!("req submit {key} --repo app"));
    }
    let first = world.json("req list --limit 2");
    let second = world.json(format!("req list --limit 2 --cursor {}", text(&first["next"])));
    assert_eq!(second["next"], Value::Null);
    let keys = [first, second].map(|page| column(page["items"].as_array().unwrap(), "key"));
    assert_eq!(keys.concat(), column(&world.items("req list"), "key"));
    assert_eq!(keys.map(|it| it.len()), [2, 1]);
}

#[test]
fn events_are_followed_from_a_cursor() {
    let (world, _) = World::with_app();
    world.ok("req submit Before --repo app");
    let cursor = world.items("events").iter().map(|it| it["id"].as_i64()).max().flatten().unwrap();
    let mut follower =
        world.terminal(world.path(""), &format!("events --json --follow --after {cursor}"));
    world.ok("req submit After --repo app");

    let printed = follower.expect("}\n").text();
    let event: Value = serde_json::from_str(printed.lines().next().unwrap()).unwrap();
    assert_eq!((&event["kind"], &event["key"]), (&json!("requirement"), &json!("after")));
    text(&event["at"]).parse::<jiff::Timestamp>().unwrap();
}
