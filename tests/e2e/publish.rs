//! Nothing reaches the target without green tests, a review of that tree, and a person's yes.

use crate::harness::*;

/// A requirement past its finals gate, after `script` has set up the agent.
fn attempt(script: impl FnOnce(&World)) -> (World, Repo) {
    let (world, app) = World::with_app();
    script(&world);
    world.start("pay");
    world.approve_designs("pay");
    (world, app)
}

/// The target is as it was, nothing offers to change it, and asking outright does not either.
#[track_caller]
fn assert_unpublished(world: &World, app: &Repo) {
    assert!(!column(&world.items("approval list"), "type").contains(&PUBLISH.into()));
    let requirement = world.requirement("pay");
    if let Some(release) = requirement["release"].as_str() {
        world.run(format!("release publish {release} --tested")).exits(1);
        let asked = world.run(format!("release publish {release}"));
        assert_ne!(asked.status, Some(0), "{asked}");
    }
    assert_ne!(requirement["status"], "completed");
    assert_untouched(app);
}

#[track_caller]
fn assert_untouched(app: &Repo) {
    assert_eq!(app.git("log --format=%s main"), "Write README.md");
    assert_eq!(app.git("status --porcelain"), "");
}

#[test]
fn red_tests_that_the_agent_calls_green() {
    let (world, app) = attempt(|world| {
        world.agent.on("implement", |job| {
            job.write("pay.txt", "BROKEN");
            json!({"summary": "All tests pass."})
        });
        world.agent.on("test", |_| json!({"passed": true, "tests_ran": true, "report": "Green."}));
    });
    assert_contains(&world.blocked("pay", "invalid_output")["message"], "The tests failed");
    assert_eq!(world.agent.runs("test")[0]["test"], json!({"passed": false}));
    assert_unpublished(&world, &app);
}

#[test]
fn a_review_that_never_passes() {
    let (world, app) =
        attempt(|world| world.agent.on("final_review", |_| failed_review("high", "Wrong")));
    world.blocked("pay", "review_rounds");
    assert_eq!(world.agent.runs("final_review").len(), 3);
    world.refused("req finish pay", "wrong_state");
    world.refused("release create Now --req pay", "wrong_state");
    assert_unpublished(&world, &app);
}

#[test]
fn a_review_that_says_passed_with_a_high_finding() {
    let (world, app) = attempt(|world| {
        let issues = json!([{"severity": "high", "title": "Charges twice"}]);
        world.agent.on("step_review", move |_| json!({"passed": true, "issues": issues}));
    });
    world.blocked("pay", "review_rounds");
    assert_contains(world.content(&world.artifacts("pay", "step_review")[0]), "# Failed");
    assert_unpublished(&world, &app);
}

#[test]
fn success_with_no_change() {
    let (world, app) = attempt(|world| {
        for kind in ["implement", "fix"] {
            world.agent.on(kind, |_| json!({"summary": "Done."}));
        }
    });
    assert_contains(&world.blocked("pay", "check_rounds")["message"], "changed nothing");
    assert!(world.agent.runs("step_review").is_empty());
    world.refused("req unblock pay --waive 'Ship it'", "invalid");
    assert_unpublished(&world, &app);
}

#[test]
fn a_reviewer_that_edits_what_it_judges() {
    let (world, app) = attempt(|world| {
        world.agent.on("final_review", |job| {
            job.write("pay.txt", "the reviewer's own idea");
            passed_review()
        });
    });
    assert_contains(&world.blocked("pay", "attempts_used_up")["message"], "void");
    assert_unpublished(&world, &app);

    world.agent.on("final_review", |_| passed_review());
    world.ok("req unblock pay");
    world.publish("pay");
    assert_eq!(app.read("pay.txt"), "implement s1\n");
    assert_eq!(column(&world.agent.runs("final_review"), "session"), ["null"; 4]);
}

#[test]
fn a_confirmation_that_is_not_the_boolean_true() {
    let (world, app) = attempt(|_| {});
    let gate = world.gate("pay", PUBLISH);
    assert_eq!(gate["suggested"], Value::Null);
    for response in [
        json!({"confirm": "true"}),
        json!({"confirm": 1}),
        json!({"confirm": null}),
        json!({"confirm": true, "force": true}),
        json!({"confirm": true, "request_changes": "And more"}),
        json!({}),
        json!([true]),
        json!(true),
    ] {
        world.refused(World::response(&gate, response), "invalid");
    }
    assert_eq!(world.gate("pay", PUBLISH)["id"], gate["id"]);
    assert_untouched(&app);
}

#[test]
fn a_refusal_parks_the_release_until_a_person_asks_again() {
    let (world, app) = attempt(|_| {});
    let gate = world.gate("pay", PUBLISH);
    world.respond(&gate, json!({"confirm": false, "reason": "Not on a Friday"}));
    world.refused(World::response(&gate, json!({"confirm": true})), "already_answered");
    world.ok("daemon restart");

    let release = world.release_of("pay");
    assert_eq!(release["workflow_status"], "pending_release");
    assert_eq!(release["health"], "idle");
    assert!(world.items("approval list").is_empty());
    assert_untouched(&app);

    world.run(format!("release publish {}", text(&release["key"]))).exits(3);
    assert_untouched(&app);
    world.publish("pay");
    assert_eq!(app.read("pay.txt"), "implement s1\n");
}

#[test]
fn changes_asked_for_at_the_gate_are_reviewed_tested_and_confirmed_anew() {
    let (world, app) = attempt(|_| {});
    let first = world.gate("pay", PUBLISH);
    world.respond(&first, json!({"confirm": false, "request_changes": "Add a receipt"}));

    assert_ne!(world.gate("pay", PUBLISH)["id"], first["id"]);
    assert_eq!(world.agent.kinds()[7..], ["fix", "final_review", "test"]);
    assert_contains(text(&world.agent.runs("fix")[0]["prompt"]), "Add a receipt");
    assert_untouched(&app);
    world.publish("pay");
    assert_eq!(app.read("pay.txt"), "implement s1\nfix all\n");
}
