//! Whatever stops a requirement or its release says how to go on, and that works.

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

#[test]
fn development_is_not_complete_until_its_worktree_is_gone() {
    let (world, _) = World::with_remotes(["app"]);
    // Stands for an editor that saves a file while the push is under way.
    let hook = world.hook("hooks/pre-push", "echo late > late.txt");
    world.repo_at("").git(format!("config --global core.hooksPath {}", quote(world.path("hooks"))));
    world.start("pay");
    world.approve_designs("pay");
    assert_says(&world.blocked("pay", "failure"), &["late.txt", "req unblock pay"]);
    let shown = world.requirement("pay");
    assert_eq!([&shown["status"], &shown["workflow_status"]], ["cleanup_pending", "developing"]);
    assert_eq!(shown["release"], Value::Null);

    std::fs::remove_file(hook).unwrap();
    world.ok("req reopen pay");
    world.ok("req finish pay");
    world.gate("pay", PUBLISH);
    assert_eq!(world.agent.runs("final_review").len(), 2, "the late file is reviewed");
}

#[test]
fn asking_again_starts_no_second_test_run_and_opens_no_second_question() {
    let (world, _) = World::with_remotes(["app"]);
    world.developed("pay", "--repo app");
    world.ok("release create Release --key rel --req pay --no-autopilot");
    world.ok("release integrate rel");
    let held = world.agent.hold("test");
    world.ok("release test rel");
    let tester = held.arrived();
    world.ok("release test rel");
    tester.proceed();
    world.at_rest("rel");
    for _ in 0..2 {
        world.run("release publish rel").exits(3);
    }
    assert_eq!(column(&world.test_runs("rel"), "status"), ["passed"]);
    assert_eq!(column(&world.items("approval list"), "type"), [PUBLISH]);
}

#[test]
fn one_unblock_serves_the_steps_that_failed_alike_and_any_stopped_job_can_be_retried() {
    let (world, _) = World::with_remotes(["app"]);
    let steps = ["a", "b", "c"].map(|id| json!({"id": id, "title": id}));
    world.agent.once("plan", move |_| json!({"steps": steps}));
    let held = [(); 3].map(|()| world.agent.hold("implement"));
    world.agent.on("implement", |job| {
        job.write(&text(&job.line["step"]["id"]), "built");
        json!({"summary": "Built."})
    });
    world.start("pay");
    world.approve_designs("pay");
    let coders = held.map(|it| it.arrived());
    let statuses = || column(&world.jobs("pay", "implement"), "status");

    // The first is cancelled, and the others find their agent disabled when they try again.
    world.ok("agent disable scripted");
    let [first, second, third] = coders.each_ref().map(|it| text(&it.line["job"]));
    world.ok(format!("job cancel {first} --reason Later"));
    drop(coders);
    world.wait("both are blocked", || statuses().iter().filter(|it| *it == "blocked").count() == 2);
    world.ok("agent enable scripted");
    assert_eq!(world.json(format!("job show {third}"))["actions"], json!(["retry"]));
    world.ok(format!("job retry {third}"));
    world.until(format!("job show {second}"), |it| it["status"] == "succeeded");
    assert_eq!(text(&world.blocked("pay", "job_cancelled")["job"]), first);
    world.ok("req unblock pay");
    world.gate("pay", PUBLISH);
    assert_eq!(statuses(), ["succeeded"; 3]);
}

#[test]
fn another_agent_need_not_wait_for_the_usage_limit_of_the_one_before() {
    let (world, _) = World::with_remotes(["app"]);
    world.add_agent("other");
    world.agent.once("analysis", |job| {
        job.print(json!({"type": "rate_limited", "retry_at": "2999-01-01T00:00:00Z"}));
        Value::Null
    });
    world.start("pay");
    world.wait("it waits", || world.ok("events").stdout.contains("Waits until"));
    world.ok("req assign pay --agent other");
    world.gate("pay", FINALS);
}

#[test]
fn a_release_whose_remote_vanished_during_the_push_can_be_cancelled() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.developed("pay", "--repo app --ship");
    let vanish = format!("mv {0} {0}.gone; kill -9 $PPID", quote(&app.path));
    let hook = format!("if [ $1 = refs/heads/main ]; then {vanish}; fi");
    world.hook(app.path.join("hooks/update"), &hook);
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    world.blocked("pay", "failure");
    assert_says(&world.refused("release reconcile pay", "wrong_state"), &["unknown"]);

    world.ok("release cancel pay --reason 'The server is gone'");
    assert_contains(world.ok("events --release pay").stdout, "may have reached main of app");
    assert_eq!(world.requirement("pay")["workflow_status"], "development_completed");
}

#[test]
fn build_output_outlives_an_integration_but_not_a_member() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.push_to(&app, "main", ".gitignore", "built\n");
    ["a", "b", "c"].iter().for_each(|key| world.by_hand(key, &["app"], key, key));
    world.ok("release create Release --key rel --req a --req b");
    world.ok("release integrate rel");
    let worktree = world.worktree_of(&world.release("rel"), "app");
    worktree.write("built", "from a and b");
    world.ok("release add-req rel c");
    world.ok("release integrate rel");
    assert_eq!(worktree.read("built"), "from a and b");

    world.ok("release remove-req rel b");
    world.ok("release integrate rel");
    assert_eq!(worktree.git("ls-files --cached --others -- a b c built"), "a\nc");
    assert_eq!(world.entries("home/kept/rel/app"), ["built"]);
}
