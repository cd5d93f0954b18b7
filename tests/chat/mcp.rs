//! `mcp serve` for the user's own agent, `mcp health` and `skill install`.

use std::fs;

use crate::client::*;
use crate::harness::*;

const TOOLS: [&str; 8] =
    ["overview", "list", "show", "events", "diagnose", "diff", "submit", "follow"];

fn next_stop(mcp: &mut Mcp) -> Value {
    let looks = std::iter::repeat_with(|| mcp.call("follow", json!({"requirement": "add-pay"})));
    looks.take(3).find(|it| it["state"] != "working").unwrap()
}

#[test]
fn an_agent_submits_follows_and_diagnoses_and_is_sent_to_the_user_at_each_gate() {
    let (world, _) = World::with_app();
    let mut mcp = Mcp::of_user(&world);
    assert_eq!(mcp.tools(), TOOLS);
    assert_eq!(mcp.call("overview", json!({}))["repos"][0]["name"], "app");
    let held = world.agent.hold("analysis");
    assert_eq!(
        mcp.call("submit", json!({"title": "Add pay", "repos": ["app"]}))["requirement"]["key"],
        "add-pay"
    );
    let mut job = held.arrived();
    assert_eq!(
        mcp.call("follow", json!({"requirement": "add-pay", "seconds": 0}))["state"],
        "working"
    );
    for _ in 0..2 {
        world.agent.once("analysis", |job| (job.print("disk on fire"), job.exit(1)).1);
    }
    job.exit(1);
    assert_eq!(next_stop(&mut mcp)["block"]["reason"], "attempts_used_up");
    let found = mcp.call("diagnose", json!({"target": "requirement:add-pay"}));
    assert_eq!(found["diagnosis"]["logs"][0]["text"], "disk on fire\n");
    assert_eq!(mcp.call("list", json!({"kind": "run", "state": "failed"}))["items"][2]["id"], 1);
    assert_eq!(
        mcp.call("list", json!({"kind": "requirement", "search": "PAY"}))["items"][0]["key"],
        "add-pay"
    );

    world.ok("req unblock add-pay");
    assert_contains(&next_stop(&mut mcp)["tell_the_user"], "workspace approval respond 1");
    world.approve_designs("add-pay");
    assert_contains(&next_stop(&mut mcp)["tell_the_user"], "Confirm the publish");
    world.answer("add-pay", PUBLISH, json!({"confirm": true}));
    assert_eq!(next_stop(&mut mcp)["state"], "over");
}

#[test]
fn a_bad_call_gets_an_error_and_the_server_goes_on() {
    let world = World::empty();
    let mut mcp = Mcp::of_user(&world);
    for tool in ["respond", "propose"] {
        let reply = mcp.request("tools/call", json!({"name": tool, "arguments": {}}));
        assert_eq!(reply["error"]["code"], -32602);
    }
    for (tool, arguments, code) in [
        ("show", json!({}), "invalid"),
        ("show", json!({"target": "../../etc/passwd"}), "invalid"),
        ("list", json!({"kind": "job", "scope": "all"}), "invalid"),
        ("show", json!({"target": "job:1"}), "not_found"),
        ("submit", json!({"title": "A", "repos": ["app"], "start": false}), "not_found"),
    ] {
        assert_eq!(mcp.call(tool, arguments)["error"]["code"], code, "{tool}");
    }
    world.kill_daemon();
    assert_eq!(mcp.call("overview", json!({}))["repos"], json!([]));
}

#[test]
fn health_starts_the_server_and_says_why_it_cannot_reach_the_daemon() {
    let world = World::empty();
    assert_eq!(world.json("mcp health")["tools"], json!(TOOLS));
    world.write("other/config.toml", "nonsense");
    assert_contains(
        &world.refused("--home other mcp health", "unavailable")["message"],
        "config.toml",
    );
}

#[test]
fn the_skill_is_installed_for_both_agents_and_an_edited_one_is_kept() {
    let world = World::empty();
    let [codex, claude] =
        [".agents", ".claude"].map(|it| world.path(format!("user/{it}/skills/workspace/SKILL.md")));
    world.write("user/.claude/skills/workspace/SKILL.md", "Mine");
    assert_contains(&world.refused("skill install", "duplicate")["next"], "--force");
    assert!(!codex.exists() && fs::read(&claude).unwrap() == b"Mine");

    let installed = world.json("skill install --force")["items"].take();
    assert_eq!(fs::read(&codex).unwrap(), fs::read(&claude).unwrap());
    assert_contains(fs::read_to_string(&codex).unwrap(), "Never answer an approval");
    assert_contains(&installed[0]["register"], "codex mcp add workspace-cli -- ");
    assert_eq!(world.json("skill install --agent claude")["items"][0]["changed"], false);
    assert_eq!(world.daemon_pid(), None);
}
