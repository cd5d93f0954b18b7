//! Permissions, and who may answer an approval.

use crate::harness::*;

const PERMISSION: &str = "provider_permission";

/// A new requirement whose analyst has asked for a permission.
fn asking(world: &World, key: &str) -> Job {
    let analyst = world.agent.hold("analysis");
    world.start(key);
    let mut analyst = analyst.arrived();
    analyst.ask("shell", "make docs");
    analyst
}

#[test]
fn a_permission_is_granted_or_denied_and_the_run_goes_on() {
    let (world, _) = World::with_app();
    let mut analyst = asking(&world, "pay");
    let approval = world.gate("pay", PERMISSION);
    assert_contains(world.ok(format!("approval show {}", approval["id"])).stdout, "make docs");
    assert_eq!(world.jobs("pay", "analysis")[0]["status"], "waiting_user_input");
    world.refused(World::response(&approval, json!({"decision": "yes"})), "invalid");
    world.respond(&approval, json!({"decision": "grant"}));
    assert_eq!(analyst.decision(), "grant");

    analyst.ask("shell", "make clean");
    world.answer("pay", PERMISSION, json!({"decision": "deny", "reason": "No need"}));
    assert_eq!(analyst.decision(), "deny");
    analyst.proceed();
    world.gate("pay", FINALS);
    assert_eq!(world.agent.runs("analysis").len(), 1);
}

#[test]
fn a_permission_that_nobody_answers_is_denied() {
    let (world, _) = World::configured("permission_timeout = '200ms'");
    let mut analyst = asking(&world, "pay");
    assert_eq!(analyst.decision(), "deny");
    analyst.proceed();
    world.gate("pay", FINALS);

    let all = world.items("approval list --all");
    let permission = all.iter().find(|it| it["type"] == PERMISSION).unwrap();
    world.refused(World::response(permission, json!({"decision": "grant"})), "already_answered");
}

#[test]
fn a_run_that_waits_for_a_person_holds_no_place_in_its_pool() {
    let (world, _) = World::with_app();
    world.ok("pool set analysis --parallelism 1");
    let mut analyst = asking(&world, "pay");
    let approval = world.gate("pay", PERMISSION);

    world.start("ship");
    world.gate("ship", FINALS);
    world.respond(&approval, json!({"decision": "grant"}));
    assert_eq!(analyst.decision(), "grant");
}

#[test]
fn a_permission_is_withdrawn_with_its_run() {
    let (world, _) = World::with_app();
    let analyst = asking(&world, "pay");
    let approval = world.gate("pay", PERMISSION);
    world.ok(format!("job cancel {} --reason Enough", text(&analyst.line["job"])));
    let late =
        world.refused(World::response(&approval, json!({"decision": "grant"})), "wrong_state");
    assert_eq!(late["state"], "cancelled");
}

#[test]
fn of_racing_answers_the_first_wins() {
    let (world, _) = World::with_app();
    world.agent.on("plan", Job::hang);
    world.start("pay");
    let gate = world.gate("pay", FINALS);
    let line = format!("--json {}", World::response(&gate, gate["suggested"].clone()));

    let mut codes = std::thread::scope(|scope| {
        let answers = [(); 4].map(|()| scope.spawn(|| world.run(&line)));
        answers.map(|it| text(&it.join().unwrap().json()["error"]["code"]))
    });
    codes.sort();
    assert_eq!(codes, ["already_answered", "already_answered", "already_answered", "null"]);
    let events = world.items("events");
    let answered: Vec<_> = events.iter().filter(|it| it["type"] == "approval.answered").collect();
    assert_eq!(answered.len(), 1);
    assert_eq!(answered[0]["by"]["who"], "cli");
}

#[test]
fn finals_must_be_this_requirements_own_designs() {
    let (world, _) = World::with_app();
    world.start("pay");
    world.start("other");
    let (gate, foreign) = (world.gate("pay", FINALS), world.gate("other", FINALS));
    let what = &gate["suggested"]["requirement_design_id"];
    for response in [
        foreign["suggested"].clone(),
        json!({"requirement_design_id": what, "technical_design_id": what}),
        json!({"requirement_design_id": what}),
    ] {
        world.refused(World::response(&gate, response), "invalid");
    }
    assert_eq!(world.gate("pay", FINALS)["id"], gate["id"]);
}

#[test]
fn an_agent_cannot_answer_an_approval_or_change_a_setting() {
    let (world, _) = World::with_app();
    let mut analyst = asking(&world, "pay");
    let approval = world.gate("pay", PERMISSION);
    let answer = World::response(&approval, json!({"decision": "grant"}));
    let workspace = format!("workspace --json --home {}", quote(world.path("home")));

    for line in [answer.as_str(), "policy update default-development --max-severity critical"] {
        // A cleared environment hides nothing: the daemon knows its own descendants.
        for prefix in ["", "env -i PATH=\"$PATH\""] {
            let refused = analyst.sh(&format!("{prefix} {workspace} {line}")).exits(1);
            assert_eq!(refused.json()["error"]["code"], "forbidden", "{refused}");
        }
    }
    assert_eq!(world.gate("pay", PERMISSION)["id"], approval["id"]);
    assert_eq!(world.json("policy show default-development")["max_severity"], "low");
}

#[test]
fn the_users_own_agent_is_not_the_user() {
    let (world, _) = World::with_app();
    world.start("pay");
    let gate = world.gate("pay", FINALS);
    let line = format!("--json {}", World::response(&gate, gate["suggested"].clone()));
    for variable in ["CLAUDECODE", "CODEX_THREAD_ID"] {
        let refused = Output::of(world.command(&line).env(variable, "1")).exits(1);
        assert_eq!(refused.json()["error"]["code"], "forbidden", "{refused}");
    }
    assert_eq!(world.gate("pay", FINALS)["id"], gate["id"]);
}
