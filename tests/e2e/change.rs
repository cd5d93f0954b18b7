//! The quick way, changing one's mind, and waiting for another requirement.

use crate::harness::*;
use crate::plan::{own_file, plan, steps_run};

#[test]
fn the_quick_way_takes_three_runs_and_both_gates() {
    let (world, app) = World::with_app();
    world.run_in(&app, "ship Pay --quick").exits(3);
    world.ship("pay");
    assert_eq!(world.agent.kinds(), ["analysis", "implement", "final_review"]);
    assert_eq!(app.read("pay.txt"), "implement s1\n");
}

#[test]
fn on_the_quick_way_the_coder_gets_what_was_said_at_a_replan() {
    let (world, _) = World::with_app();
    world.agent.once("implement", |_| json!({"blocker": "There is no such table."}));
    world.start_with("pay", "--repo app --ship --quick");
    let design = world.gate("pay", FINALS)["suggested"]["technical_design_id"].take();
    world.approve_designs("pay");
    let replan = json!({"action": "replan", "technical_design_id": design, "message": "Add one."});
    world.answer("pay", "implementation_blocker", replan);
    world.publish("pay");
    assert_contains(&world.agent.runs("implement")[1]["prompt"], "Add one.");
}

#[test]
fn red_tests_on_the_quick_way_still_become_a_bug() {
    let (world, app) = World::with_app();
    world.agent.once("implement", |job| {
        job.write("pay.txt", "BROKEN\n");
        json!({"summary": "Done."})
    });
    world.agent.once("bugfix", |job| {
        job.write("pay.txt", "mended\n");
        json!({"summary": "Mended."})
    });
    world.start_with("pay", "--repo app --ship --quick");
    world.ship("pay");
    assert_eq!(app.read("pay.txt"), "mended\n");
}

#[test]
fn the_finals_gate_offers_the_quick_way_for_a_small_change() {
    let (world, app) = World::with_app();
    world.agent.once("analysis", |job| {
        let mut output = job.usual();
        output["small"] = json!(true);
        output
    });
    let mut ship = world.terminal(&app, "ship Pay");
    ship.expect("one step and one review").choose("quick");
    ship.expect("+implement s1").choose("publish");
    ship.exits(0);
    assert_eq!(world.agent.kinds(), ["analysis", "analysis_review", "implement", "final_review"]);
}

#[test]
fn a_change_during_development_keeps_the_steps_that_still_hold() {
    let (world, app) = World::with_app();
    world.agent.once("plan", |_| plan(&[("a", &[]), ("b", &["a"])]));
    world.agent.once("plan", |_| plan(&[("a", &[]), ("c", &["a"])]));
    world.agent.on("implement", own_file);
    world.agent.once("implement", own_file);
    let second = world.agent.hold("implement");
    world.start("pay");
    world.approve_designs("pay");
    let second = second.arrived();
    let built = text(&world.requirement("pay")["repos"][0]["head_sha"]);

    world.agent.once("analysis", |job| {
        assert_contains(job.prompt(), "Refunds may be partial");
        assert_contains(job.prompt(), "a: a (done)");
        assert_eq!(job.sh("ls a.txt").status, Some(0));
        designs("partial refunds")
    });
    world.ok("req change pay 'Refunds may be partial'");
    let gate = world.gate("pay", FINALS);
    assert!(!is_alive(second.pid));
    let shown = world.ok(format!("approval show {}", gate["id"])).stdout;
    assert_contains(&shown, "-The user gets pay.");
    assert_contains(&shown, "+The user gets partial refunds.");
    world.ship("pay");

    assert_eq!(steps_run(&world, "implement"), ["a", "b", "c"]);
    assert_eq!(steps_run(&world, "step_review"), ["a", "c"]);
    assert_eq!(app.git("ls-files *.txt"), "a.txt\nc.txt");
    app.git(format!("merge-base --is-ancestor {built} main"));
}

#[test]
fn a_change_at_the_publish_gate_voids_the_question_and_the_proof() {
    let (world, app) = World::with_app();
    world.start("pay");
    world.approve_designs("pay");
    let (old, before) = (world.gate("pay", PUBLISH), app.tip());
    world.ok("req change pay 'Say thanks too'");
    world.refused(World::response(&old, json!({"confirm": true})), "wrong_state");
    assert_eq!(app.tip(), before);

    world.approve_designs("pay");
    assert_ne!(world.gate("pay", PUBLISH)["subject"], old["subject"]);
    world.publish("pay");
    assert_eq!(app.read("pay.txt"), "implement s1\nfix all\n");
    world.refused("req change pay 'Too late'", "wrong_state");
}

#[test]
fn a_requirement_starts_by_itself_on_top_of_those_it_comes_after() {
    let (world, app) = World::with_app();
    world.start("base");
    world.start_with("pay", "--repo app --ship --after base");
    world.refused("req update base --after pay", "invalid");
    world.refused("req update base --after base", "invalid");
    world.refused("req submit X --repo app --after nothing", "not_found");
    world.approve_designs("pay");
    world.until("req show pay", |it| it["operation"].is_null());
    assert_contains(world.ok("req list").stdout, "after base");
    assert!(world.agent.runs("plan").is_empty());

    world.kill_daemon();
    world.agent.on("implement", |job| {
        assert!(job.key() == "base" || job.worktrees()[0].join("base.txt").exists());
        job.usual()
    });
    world.ship("base");
    world.publish("pay");
    assert_eq!(app.git("ls-files *.txt"), "base.txt\npay.txt");
}

#[test]
fn a_cancelled_prerequisite_blocks_until_it_is_dropped() {
    let (world, _) = World::with_app();
    world.ok("req submit Base --repo app");
    world.start_with("pay", "--repo app --ship --after base");
    world.approve_designs("pay");
    world.ok("req cancel base --reason dropped");
    assert_contains(&world.blocked("pay", "prerequisite")["next"], "--no-after");
    assert_contains(&world.refused("req unblock pay", "wrong_state")["next"], "--no-after");
    assert_eq!(world.requirement("pay")["ways_on"], json!([]));
    world.ok("req update pay --no-after");
    world.publish("pay");
}

#[test]
fn labels_and_due_dates_filter_the_list() {
    let (world, _) = World::with_app();
    world.ok("req submit A --repo app --label Bug --label ' 支付 ' --due 2027-03-01");
    world.ok("req submit B --repo app --label bugs --due 2027-03-02");
    world.ok("req submit C --repo app");
    let found = |flags: &str| column(&world.items(format!("req list {flags}")), "key");
    assert_eq!(found("--label BUG"), ["a"]);
    assert_eq!(found("--label 支付"), ["a"]);
    assert_eq!(found("--due-by 2027-03-02"), ["b", "a"]);
    world.refused("req update a --due 2027-02-30", "invalid");
    world.ok("req update a --due '' --label ''");
    assert_eq!((found("--due-by 2027-03-01"), found("--label bug")), (vec![], vec![]));
}
