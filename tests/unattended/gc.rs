//! What `gc` and the retention remove, and what they never do.

use crate::harness::*;

fn paths(sweep: &Value, list: &str, field: &str) -> String {
    column(sweep[list].as_array().unwrap(), field).join("\n")
}

fn say_something(job: &mut Job) -> Value {
    job.print(json!({"type": "message", "text": "Reading."}));
    job.usual()
}

#[test]
fn it_leaves_a_sleeping_agent_and_a_finished_branch_alone() {
    let (world, app) = World::configured("retention = '1ms'");
    world.start_with("done", "--repo app");
    world.approve_designs("done");
    world.until("req show done", |it| it["status"] == "ready");
    let coder = world.agent.hold("implement");
    world.start("pay");
    world.approve_designs("pay");
    let mut coder = coder.arrived();
    coder.write("half.txt", "half done");
    world.heard(&mut coder);
    let logs = world.entries("home/logs/runs");

    let sweep = world.json("gc");
    assert_eq!(sweep["removed"], json!([]));
    assert_contains(paths(&sweep, "kept", "reason"), "In use by requirement:pay");
    assert_eq!(world.entries("home/logs/runs"), logs);

    coder.proceed();
    world.publish("pay");
    world.ok("gc");
    world.ok("release create May --req done");
    world.publish("done");
    assert_eq!([app.read("half.txt"), app.read("done.txt")], ["half done", "implement s1\n"]);
}

#[test]
fn records_of_closed_work_go_once_they_have_expired() {
    let (world, _) = World::with_app();
    world.agent.on("analysis", say_something);
    world.start("pay");
    world.ship("pay");
    world.start("open");
    world.gate("open", FINALS);
    assert_eq!(world.json("gc")["removed"], json!([]));

    world.write("home/config.toml", "retention = '1ms'");
    world.ok("daemon restart");
    let (logs, planned) = (world.entries("home/logs/runs"), world.json("gc --dry-run"));
    assert_eq!(paths(&planned, "removed", "what"), "transcripts of 1 run\nraw output of 7 runs");
    assert_eq!(world.entries("home/logs/runs"), logs);
    assert_contains(world.ok("run events 1").stdout, "Reading.");

    assert_eq!(world.json("gc")["removed"], planned["removed"]);
    assert_eq!(world.entries("home/logs/runs"), ["8.log", "9.log"]);
    assert_eq!(world.items("run events 1").len(), 0);
    assert_contains(world.ok("run events 8").stdout, "Reading.");
    assert_contains(world.content(&world.artifacts("pay", "technical_design")[0]), "pay");
}

#[test]
fn they_go_by_themselves_too() {
    let (world, _) = World::with_app();
    world.start("pay");
    world.gate("pay", FINALS);
    world.ok("req cancel pay --reason No");
    world.write("home/config.toml", "retention = '1ms'\nwatch_interval = '10ms'");
    assert_eq!(world.entries("home/logs/runs").len(), 2);
    world.ok("daemon restart");
    world.wait("the logs are gone", || world.entries("home/logs/runs").is_empty());
}

#[test]
fn a_closed_releases_worktree_goes_only_once_it_holds_no_unsaved_work() {
    let (world, app) = World::with_app();
    app.commit(".gitignore", "*.private\n");
    world.start("pay");
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    let worktree = world.repo_at("home/work/releases/pay/app");
    worktree.write("idea.md", "unsaved");
    worktree.write("notes.private", "mine");
    world.write("home/work/requirements/stranger/file", "not ours");
    world.ok("release cancel pay --reason No");
    world.ok("req cancel pay --reason No");
    world.until("release show pay", |it| it["operation"].is_null());

    let sweep = world.json("gc");
    assert_contains(paths(&sweep, "kept", "reason"), "uncommitted changes: idea.md");
    assert_eq!(worktree.read("idea.md"), "unsaved");
    assert_eq!(world.entries("home/work/baselines"), [""; 0]);

    let commit = worktree.commit("idea.md", "saved");
    assert_contains(world.ok("gc").stdout, "work/releases/pay/app");
    assert_eq!(world.entries("home/work/releases"), [""; 0]);
    assert_eq!(world.repo_at("home/work/repos/app.git").git("rev-parse release/pay"), commit);
    assert_eq!(world.entries("home/kept/pay/app"), ["notes.private"]);
    assert_eq!(world.entries("home/work/requirements/stranger"), ["file"]);

    world.start("tax");
    world.ship("tax");
}

#[test]
fn the_temp_folder_of_a_killed_run_goes_and_that_of_a_live_one_stays() {
    let (world, _) = World::with_app();
    let first = world.agent.hold("analysis");
    world.start("pay");
    let _first = first.arrived();
    let [killed] = world.entries("tmp").try_into().unwrap();
    let second = world.agent.hold("analysis");
    world.kill_daemon();
    world.ok("daemon start");
    let second = second.arrived();

    world.ok("gc");
    let [live] = world.entries("tmp").try_into().unwrap();
    assert_ne!(live, killed);
    second.proceed();
    world.gate("pay", FINALS);
    assert_eq!([world.entries("tmp"), world.entries("home/run/scratch")], [[""; 0]; 2]);
}
