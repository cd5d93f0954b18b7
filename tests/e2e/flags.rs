//! Each flag reaches the field that it names. What the fields do is tested with their features.

use crate::harness::*;

/// `object` has these fields, and may have more.
#[track_caller]
fn assert_has(object: &Value, fields: Value) {
    for (field, value) in fields.as_object().unwrap() {
        assert_eq!(&object[field], value, "`{field}` of {object:#}");
    }
}

#[test]
fn an_agent_and_a_policy_are_added_changed_and_removed_once_nothing_uses_them() {
    let (world, _) = World::with_app();
    world.write("prompt.md", "Be brief");
    let added = world.json(
        "agent add two --provider command --command cat --role review --role testing --model m \
        --sandbox full-access --network --approval-policy never --test make \
        --system-prompt-file prompt.md",
    );
    let settings = json!({
        "roles": ["review", "testing"], "model": "m", "sandbox": "full_access", "network": true,
        "approval_policy": "never", "test": "make", "system_prompt": "Be brief",
    });
    assert_has(&added, settings);
    let changed = world.json("agent update two --model '' --network=false --system-prompt Long");
    assert_has(
        &changed,
        json!({"model": null, "network": false, "system_prompt": "Long", "test": "make"}),
    );
    let policy = world.json(
        "policy add strict --kind development --max-rounds 2 --passes 2 --max-severity medium",
    );
    assert_has(
        &policy,
        json!({"kind": "development", "max_rounds": 2, "passes": 2, "max_severity": "medium"}),
    );

    world.ok("req submit Pay --repo app");
    let assign = "req assign pay --agent scripted --review-agent two --development-policy strict";
    assert_eq!(world.json("agent disable two")["enabled"], false);
    assert_contains(world.run(assign).exits(1).stderr, "workspace agent enable two");
    assert_eq!(world.json("agent enable two")["enabled"], true);
    let assigned =
        json!({"coding_agent": "scripted", "review_agent": "two", "development_policy": "strict"});
    assert_has(&world.json(assign)["assigned"], assigned);
    let assigned = world.json("req assign pay --analysis-agent scripted --testing-agent two");
    assert_has(
        &assigned["assigned"],
        json!({"analysis_agent": "scripted", "testing_agent": "two"}),
    );

    let removals = [("agent", "two"), ("policy", "strict")];
    for (noun, name) in removals {
        world.refused(format!("{noun} remove {name}"), "in_use");
    }
    world.ok("req cancel pay --reason done");
    for (noun, name) in removals {
        assert_contains(world.ok(format!("{noun} remove {name}")).stdout, "Removed");
        world.refused(format!("{noun} show {name}"), "not_found");
    }
}

#[test]
fn a_repo_is_added_changed_and_removed() {
    let world = World::empty();
    world.checkout("app").git("branch next");
    let added = world.json(
        "repo add app app --base next --remote up --setup a --check b --test c --copy .env \
        --squash --deliver document",
    );
    let settings = json!({
        "base": "next", "remote": "up", "setup": "a", "check": "b", "test": "c", "copy": [".env"],
        "squash": true, "deliver": "document",
    });
    assert_has(&added, settings);
    world.checkout("other");
    let changed = world.json("repo update app --url other --base main --check '' --squash=false");
    assert_has(
        &changed,
        json!({"url": world.path("other"), "check": null, "squash": false, "test": "c"}),
    );
    let changed = world.json("repo update app --copy-from app --forge gitlab");
    assert_has(&changed, json!({"copy_from": world.path("app"), "forge": "gitlab"}));
    assert_contains(world.ok("repo sync").stdout, "app: main is at");
    world.ok("repo remove app");
    assert_contains(world.ok("repo add app app").stdout, "workspace repo scan app");
}

#[test]
fn a_requirement_is_submitted_changed_and_found() {
    let (world, app) = World::with_app();
    app.git("branch next");
    world.write("wish.md", "Cards first");
    world.ok("req submit Tax --repo app");
    let submitted = world.json("req submit Pay --repo app --description-file wish.md --criterion Logged --priority 5 --target next");
    assert_has(
        &submitted,
        json!({"description": "Cards first", "acceptance_criteria": ["Logged"], "priority": 5}),
    );
    assert_eq!(submitted["repos"][0]["target"], "next");
    let changed = world.json("req update pay --title Refund");
    assert_has(&changed, json!({"key": "pay", "title": "Refund", "priority": 5}));

    for (filter, keys) in [
        ("--search cards", "pay"),
        ("--priority 5 --mode ai_native", "pay"),
        ("--workflow-status pending-acceptance --health idle --status active", "tax pay"),
        ("--blocked", ""),
        ("--updated-after 9000-01-01T00:00:00Z", ""),
    ] {
        let mut found = column(&world.items(format!("req list {filter}")), "key");
        found.sort_by(|one, two| two.cmp(one));
        assert_eq!(found.join(" "), keys, "{filter}");
    }
}

#[test]
fn ship_keeps_its_commands_for_the_repo() {
    let world = World::new();
    let line = "ship Pay --setup 'touch ready' --check ls --test 'sh test.sh' --copy .env";
    world.run_in(world.checkout("app"), line).exits(3);
    let settings =
        json!({"setup": "touch ready", "check": "ls", "test": "sh test.sh", "copy": [".env"]});
    assert_has(&world.json("repo show app"), settings);
}

#[test]
fn a_chat_is_opened_about_something_and_a_folder_is_allowed() {
    let (world, app) = World::with_app();
    world.agent.on("chat", |_| json!({"reply": "It waits for you."}));
    world.ok("req submit Pay --repo app");
    assert_eq!(world.json("chat ask requirement:pay")["about"], "requirement:pay");
    let reply = json!({"status": "succeeded", "reply": "It waits for you.", "actions": []});
    assert_has(&world.json("chat diagnose requirement:pay"), reply);

    world.ok("web roots add app");
    assert_eq!(world.json("web roots list")["items"], json!([{"path": app.path}]));
    assert_contains(world.ok("web roots remove app").stdout, "No folder is allowed.");
}

#[test]
fn a_bug_is_shown_and_remarks_on_a_diff_reach_the_coder() {
    let (world, _) = World::with_app();
    let bug = json!({"requirement": "pay", "repo": "app", "title": "Off by one"});
    world.agent.once("test", move |_| json!({"passed": false, "tests_ran": true, "bugs": [bug]}));
    world.start_with("pay", "--repo app --ship");
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    let bug = json!({"id": 1, "status": "closed", "requirement": "pay", "repo": "app"});
    assert_has(&world.json("bug show 1"), bug);
    assert_contains(world.ok("bug show 1").stdout, "Bug 1: Off by one");
    let stat = world.ok("req diff pay --stat").stdout;
    assert!(stat.contains("pay.txt  +2 -0") && !stat.contains("@@"), "{stat}");

    let coder = world.agent.hold("fix");
    world.ok("req comment pay 'Keep the flag' --line 'pay.txt:1:Name this'");
    let coder = coder.arrived();
    for remark in ["Keep the flag", "Name this"] {
        assert_contains(coder.prompt(), remark);
    }
}
