//! No process outlives its run, and no crash starts a second copy.

use std::process::Command;

use crate::harness::*;

pub fn parent(pid: i32) -> i32 {
    let listed = Output::of(Command::new("ps").args(["-o", "ppid=", "-p", &pid.to_string()]));
    listed.stdout.trim().parse().unwrap()
}

pub fn signal(name: &str, pid: i32) {
    Output::of(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")])).exits(0);
}

/// Starts a process that has a session of its own, has lost its parent, and ignores TERM.
fn stubborn() -> String {
    let detach = which::which("setsid").map(quote).unwrap_or_default();
    format!("(trap '' TERM; {detach} sleep 600 >/dev/null 2>&1 & echo $!)")
}

/// A coder in mid-run, and its stubborn child.
fn at_work(world: &World) -> (Job, i32) {
    let coder = world.agent.hold("implement");
    world.start("pay");
    world.approve_designs("pay");
    let mut coder = coder.arrived();
    let child = coder.sh(&stubborn()).stdout.trim().parse().unwrap();
    coder.write("half.txt", "half done");
    world.heard(&mut coder);
    assert!(is_alive(child));
    (coder, child)
}

#[test]
fn a_stubborn_child_is_gone_before_the_next_run_starts() {
    let (world, _) = World::with_app();
    let (coder, child) = at_work(&world);
    let reviewer = world.agent.hold("step_review");
    coder.proceed();
    let _reviewer = reviewer.arrived();
    assert!(!is_alive(child));
}

#[test]
fn a_stubborn_child_of_the_tests_goes_with_them() {
    let (world, _) = World::with_app();
    let test = format!("test ! -e pay.txt || {} >$TMPDIR/child", stubborn());
    world.ok(format!("repo update app --test {}", quote(test)));
    world.start("pay");
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    let child = std::fs::read_to_string(world.path("tmp/child")).unwrap();
    assert!(!is_alive(child.trim().parse().unwrap()));
}

/// `crash` is given the keeper's id.
fn resumes_alone(crash: fn(&World, i32)) -> Value {
    let (world, app) = World::with_app();
    let (first, child) = at_work(&world);
    let second = world.agent.hold("implement");
    crash(&world, parent(first.pid));
    world.ok("daemon start");
    let second = second.arrived();
    assert!(!is_alive(first.pid) && !is_alive(child));
    assert_eq!(second.line["session"], "implement-1");
    let attempt = second.line["attempt"].clone();
    second.proceed();
    world.publish("pay");
    assert_eq!(app.read("half.txt"), "half done");
    attempt
}

#[test]
fn after_a_crash_the_job_resumes_only_when_its_old_processes_are_gone() {
    assert_eq!(resumes_alone(|world, _| world.kill_daemon()), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn also_when_the_keeper_is_killed_with_the_daemon() {
    let attempt = resumes_alone(|world, keeper| {
        signal("STOP", keeper);
        world.kill_daemon();
        signal("KILL", keeper);
    });
    assert_eq!(attempt, 1);
}

#[test]
#[cfg(target_os = "linux")]
fn also_when_the_keeper_alone_is_killed() {
    assert_eq!(resumes_alone(|_, keeper| signal("KILL", keeper)), 2);
}

#[test]
fn a_job_that_is_cancelled_as_the_daemon_dies_stays_cancelled() {
    let (world, _) = World::with_app();
    let (coder, child) = at_work(&world);
    let id = text(&coder.line["job"]);
    world.wait("only the coder is at work", || {
        world.requirement("pay")["evidence"][0]["baseline"].is_object()
    });
    world.faults.arm("kill", 0, "after commit");
    world.run(format!("job cancel {id} --reason Enough"));
    assert!(world.faults.has_fired());
    world.blocked("pay", "job_cancelled");
    world.wait("its processes are gone", || !is_alive(coder.pid) && !is_alive(child));

    world.start("other");
    world.gate("other", FINALS);
    let job = world.json(format!("job show {id}"));
    assert_eq!((&job["status"], job["runs"].as_array().unwrap().len()), (&json!("cancelled"), 1));
    assert_eq!(world.agent.runs("implement").len(), 1);
}

#[test]
fn a_permission_that_was_open_at_a_crash_is_withdrawn() {
    let (world, _) = World::with_app();
    let analyst = world.agent.hold("analysis");
    world.start("pay");
    let mut analyst = analyst.arrived();
    analyst.ask("shell", "make");
    let asked = world.gate("pay", "provider_permission");
    world.kill_daemon();
    world.until(format!("approval show {}", asked["id"]), |it| it["status"] == "cancelled");
    world.gate("pay", FINALS);
}

#[test]
fn the_locks_that_a_power_cut_leaves_in_our_git_data_are_cleared() {
    let (world, app) = World::with_app();
    let _coder = at_work(&world);
    world.kill_daemon();
    let locks = "worktrees/app/index worktrees/app/HEAD refs/heads/feature/pay packed-refs config \
                 refs/heads/release/pay refs/workspace/pushed/feature/pay refs/remotes/origin/main";
    for lock in locks.split(' ') {
        world.write(&format!("home/work/repos/app.git/{lock}.lock"), "");
    }
    world.publish("pay");
    assert_eq!(app.read("half.txt"), "half done");
}
