//! Every tool in each of the three scopes, against two requirements that have one of everything.

use crate::client::*;
use crate::harness::*;

const KINDS: [&str; 8] =
    ["requirement", "release", "job", "run", "approval", "artifact", "test_run", "bug"];
const TARGETED: [&str; 5] = ["show", "events", "diagnose", "diff", "propose"];
const KEY: &str = "key-in-the-daemons-environment-9f3a";

/// Each goes through a bug and then waits at its publish gate, in a repo and a release of its own.
fn two_worlds_in_one() -> World {
    let mut world = World::empty();
    world.variables.insert("DEPLOY_TOKEN", KEY.into());
    world.add_agent("scripted");
    for key in ["apple", "zebra"] {
        world.add_repo(&format!("{key}s"), &world.checkout(&format!("{key}s")));
        world.agent.once("test", move |job| {
            job.print(format!("a log line of {key}"));
            let bug = json!({"requirement": key, "repo": format!("{key}s"), "title": format!("{key} is off")});
            json!({"passed": false, "tests_ran": true, "report": key, "bugs": [bug]})
        });
        world.start_with(key, &format!("--repo {key}s --ship --description {KEY}"));
        world.approve_designs(key);
        world.gate(key, PUBLISH);
    }
    world.ok("chat new");
    world
}

/// Every `KIND:ID` of a requirement and its release, from the ordinary API.
fn things_of(world: &World, key: &str) -> Vec<String> {
    let mut all = vec![format!("requirement:{key}"), format!("release:{key}")];
    for kind in &KINDS[2..] {
        let path = if *kind == "test_run" {
            format!("releases/{key}/test-runs")
        } else {
            format!("{kind}s")
        };
        let found = world.json(format!("api GET '{path}?requirement={key}&all=true'"));
        let ids = column(found["items"].as_array().unwrap(), "id");
        assert!(!ids.is_empty(), "{key} has no {kind}");
        all.extend(ids.iter().map(|id| format!("{kind}:{id}")));
    }
    all
}

fn on(mcp: &mut Mcp, tool: &str, target: &str) -> Value {
    let mut arguments = json!({"target": target});
    if tool == "propose" {
        arguments["type"] = "open".into();
    }
    mcp.call(tool, arguments)
}

fn pages(mcp: &mut Mcp, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut items = Vec::new();
    loop {
        let mut page = mcp.call(tool, arguments.clone());
        items.append(page["items"].as_array_mut().unwrap());
        if page["next"].is_null() {
            return items;
        }
        arguments["cursor"] = page["next"].take();
    }
}

/// Sends a message, and calls every tool on everything. Checks that exactly `inside` can be reached,
/// and gives all that the tools said.
fn sweep(world: &World, flags: &str, everything: &[String], inside: &[String]) -> String {
    let held = world.agent.hold("chat");
    let id = world.post(&format!("Look {flags}"));
    let job = held.arrived();
    let mut mcp = Mcp::of(&job);
    assert_eq!(mcp.tools(), ["overview", "list", "show", "events", "diagnose", "diff", "propose"]);
    let mut said = format!("{}{}", job.prompt(), mcp.call("overview", json!({})));
    said += &json!(pages(&mut mcp, "events", json!({}))).to_string();
    let mut listed = Vec::new();
    for kind in KINDS {
        for it in
            pages(&mut mcp, "list", json!({"kind": kind})).iter().filter(|it| it["chat"].is_null())
        {
            listed.push(format!("{kind}:{}", text(it.get("key").unwrap_or(&it["id"]))));
            said += &it.to_string();
        }
    }
    let mut expected = inside.to_vec();
    listed.sort();
    expected.sort();
    assert_eq!(listed, expected, "{flags}");

    for target in everything {
        let (kind, name) = target.split_once(':').unwrap();
        let missing = if name.parse::<u32>().is_ok() { "99999" } else { "nothing" };
        for tool in TARGETED.into_iter().chain(["list"]) {
            let mut call = |target: &str| match tool {
                "list" => mcp.call(tool, json!({"kind": "job", "of": target})),
                _ => on(&mut mcp, tool, target),
            };
            let found = call(target);
            if inside.contains(target) {
                assert!(found["error"]["code"] != "not_found", "{flags}: {tool} {target}: {found}");
                said += &found.to_string();
            } else {
                let absent = call(&format!("{kind}:{missing}")).to_string();
                assert!(found["error"]["code"].is_string(), "{flags}: {tool} {target}: {found}");
                assert_eq!(found.to_string(), absent.replace(missing, name), "{flags}: {tool}");
            }
        }
    }
    // The same holds for the actions of a `command` agent's result.
    let outside = everything.iter().filter(|it| !inside.contains(it)).take(5);
    let actions: Vec<_> = outside.map(|it| json!({"type": "open", "target": it})).collect();
    job.finish(json!({"reply": "Seen.", "actions": actions}));
    let cards = column(world.message(&id, "succeeded")["actions"].as_array().unwrap(), "target");
    assert!(
        cards.len() == inside.len().min(10) && cards.iter().all(|it| inside.contains(it)),
        "{cards:?}"
    );
    assert!(!said.contains(KEY));
    said
}

#[test]
fn no_tool_shows_anything_outside_any_scope() {
    let world = two_worlds_in_one();
    let (apple, zebra) = (things_of(&world, "apple"), things_of(&world, "zebra"));
    let everything = [apple.clone(), zebra].concat();

    let said = sweep(&world, "", &everything, &[]);
    assert!(!said.contains("apple") && !said.contains("zebra"), "{said}");

    for attached in ["requirement:apple", "release:apple"] {
        let said = sweep(&world, &format!("--context {attached}"), &everything, &apple);
        for seen in ["The user gets apple", "apple is off", "a log line of apple", "+implement s1"]
        {
            assert_contains(&said, seen);
        }
        assert!(!said.contains("zebra"), "{said}");
    }

    let first = |kind: &str| apple.iter().find(|it| it.starts_with(kind)).unwrap().as_str();
    let report = world.json("api GET test-runs/1")["report"].take();
    let finals = world.json("approval show 1")["response"].take();
    let [design, technical, report] =
        [&finals["requirement_design_id"], &finals["technical_design_id"], &report]
            .map(|id| format!("artifact:{id}"));
    let narrow: [&[&str]; 6] = [
        &["job:1", "run:1", "requirement:apple"],
        &["run:1", "job:1", "requirement:apple"],
        &["approval:1", &design, &technical, "requirement:apple"],
        &[first("artifact")],
        &["test_run:1", "bug:1", &report],
        &["bug:1", "test_run:1"],
    ];
    for inside in narrow {
        let inside: Vec<_> = inside.iter().map(|it| it.to_string()).collect();
        let said = sweep(&world, &format!("--context {}", inside[0]), &everything, &inside);
        assert!(!said.contains("zebra") && !said.contains("+implement s1"), "{said}");
    }

    let said = sweep(&world, "--workspace", &everything, &everything);
    assert_contains(&said, "a log line of zebra");
    // What the last message could read, the next one cannot.
    world
        .agent
        .once("chat", |job| reply(&on(&mut Mcp::of(job), "show", "requirement:apple").to_string()));
    assert_contains(&world.json("chat send 1 Again")["reply"], "not_found");
    assert_eq!(world.items("approval list").len(), 2);
}

#[test]
fn a_scope_is_frozen_when_it_is_sent_and_its_capability_dies_with_the_run() {
    let (world, _) = World::with_app();
    for key in ["early", "late"] {
        let created = world.json(format!("req create {key} --key {key} --repo app"));
        world.repo_at(text(&created["repos"][0]["path"])).commit(&format!("{key}.txt"), key);
        world.ok(format!("req finish {key} -m Done"));
    }
    world.ok("release create May --key may --req early");
    world.ok("chat new");
    let held = world.agent.hold("chat");
    let id = world.post("Look --context release:may");
    let mut job = held.arrived();
    let mut mcp = Mcp::of(&job);
    world.ok("release add-req may late");
    assert_eq!(on(&mut mcp, "show", "requirement:early")["key"], "early");
    assert_eq!(on(&mut mcp, "show", "requirement:late")["error"]["code"], "not_found");
    let members = pages(&mut mcp, "list", json!({"kind": "requirement", "of": "release:may"}));
    assert_eq!(column(&members, "key"), ["early"]);
    world.ok("release integrate may");
    assert_eq!(on(&mut mcp, "diff", "release:may")["error"]["code"], "forbidden");
    assert!(!json!(pages(&mut mcp, "events", json!({}))).to_string().contains("late"));

    let capability = text(&job.line["mcp"]["env"]["WORKSPACE_CAPABILITY_TOKEN"]);
    job.print(json!({"type": "message", "text": format!("It is {capability}")}));
    world.until("run events 1", |it| it.to_string().contains("It is [redacted]"));
    let forged = quote(
        json!({"capability": "0", "request": {"tool": "overview", "arguments": {}}}).to_string(),
    );
    world.refused(format!("api POST coordinator/lookup --data {forged}"), "unauthorized");
    // The coordinator's own process can change nothing through the ordinary routes.
    assert_contains(job.sh("workspace --json chat send 1 More --workspace").stdout, "forbidden");

    world.ok(format!("chat cancel {id}"));
    for tool in TARGETED {
        assert_eq!(on(&mut mcp, tool, "release:may")["error"]["code"], "unauthorized");
    }
    assert_eq!(world.run("mcp serve --coordinator").status, Some(1));
}
