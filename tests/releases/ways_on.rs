//! Whatever stops a release says how to go on, and that works.

use crate::assert_says;
use crate::harness::*;

fn costs(job: &mut Job) {
    job.print(json!({"type": "usage", "input_tokens": 600}));
}

#[test]
fn a_budget_counts_work_chats_and_bounds_the_runs_of_the_release() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.agent.on("work_chat", |job| {
        costs(job);
        json!({"reply": "Done."})
    });
    world.agent.on("test", |job| {
        costs(job);
        job.usual()
    });
    let review = world.agent.hold("final_review");
    world.start_with("pay", "--repo app --ship --budget-tokens 500");
    world.approve_designs("pay");
    let _reviewing = review.arrived();
    world.ok("req pause pay");
    assert_eq!(world.refused("req develop pay", "wrong_state")["next"], "workspace req resume pay");
    world.ok("chat new --req pay");
    world.ok("chat send 1 Look");
    world.ok("req resume pay");
    let ways =
        ["`pay` has used 600 tokens", "req update pay --budget-tokens", "release unblock pay"];
    assert_says(&world.blocked("pay", "budget"), &ways);
    assert!(world.agent.runs("test").is_empty());

    world.ok("release unblock pay --rounds 1");
    world.gate("pay", PUBLISH);
    world.run("release test pay --agent scripted");
    assert_says(&world.blocked("pay", "budget"), &["1200 tokens"]);
    assert_eq!(world.json("usage --req pay")["total"]["input_tokens"], 1200);
    world.ok("req update pay --budget-tokens 5000");
    world.publish("pay");
    assert_published_as_tested(&world.release("pay"), "app", &app);
}

#[test]
fn the_rest_of_a_partial_publish_can_be_given_up_although_its_tests_pass() {
    let (world, [api, web]) = World::with_remotes(["api", "web"]);
    world.developed("pay", "--repo api --repo web --ship");
    world.protect(&web);
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    world.blocked("pay", "failure");
    let cancel = "release cancel pay --reason 'It stays protected'";
    assert_says(&world.refused(cancel, "wrong_state"), &["release reconcile pay"]);
    assert_says(&world.refused("req reopen pay", "wrong_state"), &["release show pay"]);

    world.run("release reconcile pay").exits(3);
    world.answer("pay", PUBLISH, json!({"confirm": false}));
    world.ok(cancel);
    assert_eq!(world.requirement("pay")["workflow_status"], "development_completed");
    assert_eq!([api.history().len(), web.history().len()], [2, 1]);
}

#[test]
fn a_head_that_gains_the_target_of_another_head_waits_for_it() {
    let (world, [_, web]) = World::with_remotes(["api", "web"]);
    world.developed("a", "--repo api --ship");
    world.developed("b", "--repo web --ship");
    world.developed("c", "--repo web");
    world.gate("a", PUBLISH);
    world.gate("b", PUBLISH);
    assert_eq!(world.json("release add-req a c")["health"], "queued");
    world.publish("b");
    world.publish("a");
    assert_eq!(world.test_runs("a").len(), 2);
    assert_eq!(web.files(), "README.md b.txt c.txt test.sh");
}

#[test]
fn a_bug_loop_that_mends_itself_asks_for_nobody() {
    let (world, _) = World::with_remotes(["app"]);
    world.agent.once("bugfix", writes(&[("pay.txt", "mended")]));
    world.coded("pay", "--repo app --ship", &[("pay.txt", "BROKEN")]);
    world.gate("pay", PUBLISH);
    assert_eq!(column(&world.items("bug list"), "status"), ["closed"]);
    assert_eq!(column(&world.items("notify list"), "type"), ["approval", "approval"]);
}
