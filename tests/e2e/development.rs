//! Plans, steps, checks, reviews and blockers.

use crate::harness::*;

fn developing(world: &World) {
    world.start("pay");
    world.approve_designs("pay");
}

/// The kinds of the runs after the plan.
fn work(world: &World) -> Vec<String> {
    world.agent.kinds().into_iter().skip_while(|it| it != "plan").skip(1).collect()
}

fn plan(steps: &[(&str, &[&str])]) -> Value {
    let step = |(id, after): &(&str, &[&str])| json!({"id": id, "title": id, "depends_on": after});
    json!({"steps": steps.iter().map(step).collect::<Value>()})
}

#[test]
fn a_step_starts_only_when_those_it_depends_on_have_passed() {
    let (world, app) = World::with_app();
    world.agent.once("plan", |_| plan(&[("ui", &["api"]), ("api", &["db"]), ("db", &[])]));
    world.agent.once("step_review", |_| failed_review("high", "No index"));
    developing(&world);
    world.publish("pay");

    assert_eq!(app.read("pay.txt"), "implement db\nfix db\nimplement api\nimplement ui\n");
    let reviews = world.agent.runs("step_review");
    let reviewed: Vec<_> = reviews.iter().map(|it| text(&it["step"]["id"])).collect();
    assert_eq!(reviewed, ["db", "db", "api", "ui"]);
    assert_eq!(world.agent.runs("final_review").len(), 1);
}

#[test]
fn a_plan_that_cannot_be_run_goes_back_to_its_session_with_the_fault() {
    let (world, _) = World::with_app();
    world.agent.once("plan", |_| plan(&[("a", &["b"]), ("b", &["a"])]));
    let again = world.agent.hold("plan");
    developing(&world);

    let again = again.arrived();
    assert_eq!((&again.line["attempt"], &again.line["session"]), (&json!(2), &json!("plan-1")));
    assert_contains(again.prompt(), "form a cycle");
    assert!(world.artifacts("pay", "implementation_plan").is_empty());
}

#[test]
fn a_failed_check_goes_straight_back_to_the_coder() {
    let (world, app) = World::with_app();
    world.ok("repo update app --check 'sh test.sh'");
    for (kind, content) in [("implement", "BROKEN cards\n"), ("fix", "cards\n")] {
        world.agent.once(kind, move |job| {
            job.write("pay.txt", content);
            json!({"summary": "Done."})
        });
    }
    developing(&world);
    world.publish("pay");

    assert_eq!(work(&world), ["implement", "fix", "step_review", "final_review", "test"]);
    assert_contains(text(&world.agent.runs("fix")[0]["prompt"]), "BROKEN cards");
    assert_eq!(app.read("pay.txt"), "cards\n");
}

#[test]
fn fixes_resume_the_coders_session_and_reviews_never_resume_one() {
    let (world, _) = World::with_app();
    world.agent.once("step_review", |_| failed_review("high", "Off by one"));
    world.agent.once("final_review", |_| failed_review("medium", "No receipt"));
    developing(&world);
    world.gate("pay", PUBLISH);

    let fixes = world.agent.runs("fix");
    assert_eq!(column(&fixes, "session"), ["implement-1"; 2]);
    assert_contains(text(&fixes[0]["prompt"]), "Off by one");
    assert_contains(text(&fixes[1]["prompt"]), "No receipt");
    for kind in ["step_review", "final_review"] {
        let reviews = world.agent.runs(kind);
        assert_eq!(column(&reviews, "session"), ["null"; 2]);
        assert_contains(text(&reviews[1]["prompt"]), "+fix s1");
    }
}

fn stuck(world: &World) -> Value {
    world.agent.once("implement", |_| json!({"blocker": "The gateway has no refunds."}));
    developing(world);
    let approval = world.gate("pay", "implementation_blocker");
    assert_eq!(world.content(&world.artifacts("pay", "blocker")[0]), "The gateway has no refunds.");
    approval
}

#[test]
fn a_blocker_is_continued_in_the_coders_session() {
    let (world, _) = World::with_app();
    world.respond(&stuck(&world), json!({"action": "continue", "message": "Issue a credit note"}));
    world.gate("pay", PUBLISH);

    let fix = &world.agent.runs("fix")[0];
    assert_eq!(fix["session"], "implement-1");
    assert_contains(text(&fix["prompt"]), "Issue a credit note");
}

#[test]
fn a_blocker_is_replanned_on_a_revised_design() {
    let (world, _) = World::with_app();
    let approval = stuck(&world);
    world.write("design.md", "Use the other gateway.");
    let original = &world.artifacts("pay", "technical_design")[0]["id"];
    let revised = world.json(format!("artifact revise {original} --file design.md"));
    world.respond(&approval, json!({"action": "replan", "technical_design_id": revised["id"]}));
    world.gate("pay", PUBLISH);

    assert_contains(text(&world.agent.runs("plan")[1]["prompt"]), "Use the other gateway.");
    assert_eq!(column(&world.agent.runs("implement"), "session"), ["null"; 2]);
    let cycles = |kind| column(&world.artifacts("pay", kind), "cycle");
    assert_eq!(column(&world.artifacts("pay", "implementation_plan"), "version"), ["1", "2"]);
    assert_eq!(cycles("implementation_plan"), ["1", "2"]);
    assert_eq!([cycles("blocker"), cycles("step_review")], [["1"], ["2"]]);
}

#[test]
fn a_blocker_that_a_person_stops_at_is_asked_again_on_unblock() {
    let (world, _) = World::with_app();
    let first = stuck(&world);
    world.respond(&first, json!({"action": "block"}));
    world.blocked("pay", "declined");

    world.ok("req unblock pay");
    assert_ne!(world.gate("pay", "implementation_blocker")["id"], first["id"]);
    assert_eq!(work(&world), ["implement"]);
}

#[test]
fn a_waived_review_shows_at_the_publish_gate_and_in_the_report() {
    let (world, _) = World::with_app();
    world.ok("policy update default-development --max-rounds 1");
    world.agent.on("step_review", |_| failed_review("high", "Tabs"));
    developing(&world);
    world.blocked("pay", "review_rounds");
    world.refused("req unblock pay --waive ' '", "invalid");
    world.ok("req unblock pay --waive 'Tabs are our style'");

    let gate = world.gate("pay", PUBLISH);
    assert_contains(world.ok(format!("approval show {}", gate["id"])).stdout, "Tabs are our style");
    assert_eq!(work(&world), ["implement", "step_review", "final_review", "test"]);
    world.publish("pay");
    assert_contains(world.content(&world.artifacts("pay", "delivery_report")[0]), "our style");
}

#[test]
fn without_autopilot_each_step_waits_for_its_command() {
    let (world, _) = World::with_app();
    world.start_with("pay", "--repo app --no-autopilot");
    world.approve_designs("pay");
    let idle = || world.until("req show pay", |it| it["health"] == "idle");
    assert_eq!(idle()["workflow_status"], "pending_development");
    assert_eq!(world.agent.kinds(), ["analysis", "analysis_review"]);

    world.ok("req develop pay");
    assert_eq!(idle()["status"], "active");
    assert_eq!(work(&world), ["implement", "step_review", "final_review"]);

    let finished = world.json("req finish pay");
    assert_eq!(finished["status"], "ready");
    assert_eq!(finished["workflow_status"], "development_completed");
    assert_eq!(finished["release"], Value::Null);
}

#[test]
fn cancel_ends_the_run_and_keeps_its_work_on_the_branch() {
    let (world, _) = World::with_app();
    let coder = world.agent.hold("implement");
    developing(&world);
    let coder = coder.arrived();
    coder.write("half.txt", "half done");

    assert_eq!(world.json("req cancel pay --reason 'Not now'")["status"], "cancelled");
    world.wait("the worktree is gone", || !coder.worktrees()[0].exists());
    assert!(!is_alive(coder.pid));
    let mirror = world.repo_at("home/work/repos/app.git");
    assert_eq!(mirror.git("show feature/pay:half.txt"), "half done");
}
