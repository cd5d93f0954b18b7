//! A panic or a crash loses nothing, and disturbs nobody else.

use crate::harness::*;

/// Ships `pay` through a panic at `point`, while the coder of `other` is in mid-run.
fn survives_a_panic(point: &str, arm_at: &str) {
    let (world, app) = World::with_app();
    let other = world.agent.hold("implement");
    world.start("other");
    world.approve_designs("other");
    let other = other.arrived();

    let trigger = world.agent.hold(arm_at);
    world.start("pay");
    world.approve_designs("pay");
    let (daemon, mut trigger) = (world.daemon_pid(), trigger.arrived());
    world.faults.arm("panic", 0, point);
    if point.starts_with("actor run") {
        // A run's actor hears of its job only when that changes.
        trigger.ask("shell", "ls");
        world.wait("the run is ended", || !is_alive(trigger.pid));
    } else {
        trigger.proceed();
    }
    world.publish("pay");
    assert!(world.faults.has_fired(), "{point} was never reached");
    assert_eq!(world.daemon_pid(), daemon);
    assert_eq!(app.git("rev-list --first-parent --count main"), "2");
    assert_eq!(app.read("pay.txt"), "implement s1\n");

    assert!(is_alive(other.pid));
    other.proceed();
    world.publish("other");
    let jobs = world.items("job list --req other");
    assert!(jobs.iter().all(|it| it["runs"].as_array().unwrap().len() == 1), "{jobs:#?}");
}

#[test]
fn a_panic_in_a_requirements_actor() {
    survives_a_panic("actor requirement:pay", "implement");
}

#[test]
fn a_panic_in_a_releases_actor() {
    survives_a_panic("actor release:pay", "test");
}

#[test]
fn a_panic_in_a_pools_actor() {
    survives_a_panic("actor pool:review", "implement");
}

#[test]
fn a_panic_in_a_runs_actor() {
    survives_a_panic("actor run:pay", "implement");
}

#[test]
fn a_panic_in_a_repos_actor() {
    survives_a_panic("actor repo:app", "final_review");
}

#[test]
fn a_panic_in_a_publishs_actor() {
    survives_a_panic("actor publish:pay", "test");
}

#[test]
fn a_panic_in_the_middle_of_a_transaction() {
    survives_a_panic("write events job.succeeded", "implement");
}

#[test]
fn a_caller_whose_actor_panics_gets_an_error_and_can_try_again() {
    let (world, _) = World::with_app();
    world.ok("req submit Pay --repo app");
    world.faults.arm("panic", 0, "write events requirement.accepted");
    let failed = world.run("--json req accept pay").exits(1);
    assert_contains(&failed.json()["error"]["next"], "daemon log");
    assert_eq!(world.requirement("pay")["workflow_status"], "pending_acceptance");

    world.ok("req accept pay");
    world.gate("pay", FINALS);
}

/// The daemon goes down as `stop` says while a coder is at work.
fn resumes_after(stop: fn(&World)) {
    let (world, app) = World::with_app();
    let [first, second] = [(); 2].map(|()| world.agent.hold("implement"));
    world.start("pay");
    world.approve_designs("pay");
    let mut first = first.arrived();
    first.write("half.txt", "half done");
    let child = first.leave_child();
    world.heard(&mut first);

    stop(&world);
    world.wait("the agent and its child are gone", || !is_alive(first.pid) && !is_alive(child));
    world.ok("daemon start");
    let second = second.arrived();
    assert_eq!(second.line["session"], "implement-1");
    assert_eq!(second.line["attempt"], 1);
    assert_eq!(second.worktrees(), first.worktrees());

    second.proceed();
    world.publish("pay");
    assert_eq!(app.read("half.txt"), "half done");
}

#[test]
fn kill_9_in_mid_run_leaves_no_orphan_and_the_session_resumes() {
    resumes_after(World::kill_daemon);
}

#[test]
fn a_stop_in_mid_run_leaves_no_orphan_and_the_session_resumes() {
    resumes_after(|world| drop(world.ok("daemon stop")));
}

#[test]
fn a_gate_outlives_a_crash() {
    let (world, app) = World::with_app();
    world.start("pay");
    for kind in [FINALS, PUBLISH] {
        let gate = world.gate("pay", kind);
        world.kill_daemon();
        assert_eq!(world.gate("pay", kind)["id"], gate["id"]);
        if kind == FINALS {
            world.approve_designs("pay");
        }
    }
    world.publish("pay");
    assert_eq!(app.read("pay.txt"), "implement s1\n");
    assert_eq!(world.agent.lines().len(), 7);
}
