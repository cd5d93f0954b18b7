//! Each write of a transition that spans several rows fails in turn, and leaves no trace.

use rusqlite::Connection;
use rusqlite::types::Value as Cell;

use crate::harness::*;

/// Every row that a transition can write.
fn rows(world: &World) -> Vec<String> {
    let database = Connection::open(world.path("home/workspace.db")).unwrap();
    let tables = "requirements requirement_repos releases release_members jobs runs approvals \
        operations artifacts artifact_texts test_runs bugs events receipts";
    let mut rows = Vec::new();
    for table in tables.split_whitespace() {
        let mut statement = database.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let width = statement.column_count();
        let cells = |row: &rusqlite::Row| (0..width).map(|at| row.get::<_, Cell>(at)).collect();
        let all = statement.query_map([], cells).unwrap();
        rows.extend(all.map(|row: Result<Vec<_>, _>| format!("{table} {:?}", row.unwrap())));
    }
    rows
}

/// Sends a person's command until all of its writes, at least `least`, have failed once. Then it
/// takes effect.
#[track_caller]
fn fail_each_write(world: &World, line: &str, least: usize) {
    quiet(world);
    let before = rows(world);
    for skip in 0.. {
        // The last fault falls on the commit, so that none is left for a later transition.
        world.faults.record();
        std::fs::write(world.path("faults"), format!("error {skip} write\nerror 0 commit\n"))
            .unwrap();
        assert_contains(world.run(line).exits(1).stderr, "injected fault");
        assert_eq!(rows(world), before, "after write {skip} of `{line}`");
        if world.faults.reached().iter().any(|it| it.starts_with("commit")) {
            assert!(skip >= least, "`{line}` made only {skip} writes");
            break;
        }
    }
    std::fs::write(world.path("faults"), "").unwrap();
    world.ok(line);
    assert_ne!(rows(world), before);
}

/// Waits until nothing is left that could write, and so take a fault that is meant for a command.
#[track_caller]
fn quiet(world: &World) {
    // In one query, since the work passes from a job to an operation and back.
    let busy = "SELECT count(*) FROM (SELECT status FROM jobs UNION SELECT status FROM operations \
        UNION SELECT 'queued' FROM notifications WHERE pending != '[]') \
        WHERE status IN ('running', 'queued')";
    let database = Connection::open(world.path("home/workspace.db")).unwrap();
    world.wait("all work has ended", || database.query_row(busy, [], |it| it.get(0)) == Ok(0));
}

#[test]
fn a_persons_commands() {
    let world = World::new();
    let app = world.remote("app");
    world.ok(format!("repo add app {} --test no-such-runner", quote(&app.path)));
    let answer = |kind, response: Value| {
        let gate = world.gate("pay", kind);
        let response = if response.is_null() { gate["suggested"].clone() } else { response };
        fail_each_write(&world, &World::response(&gate, response), 4);
    };
    fail_each_write(&world, "req submit Pay --key pay --repo app --no-autopilot", 3);
    fail_each_write(&world, "req accept pay --coding-agent scripted", 3);
    answer(FINALS, Value::Null);
    for line in [
        "req develop pay",
        "req finish pay",
        "release create Old --key old --req pay",
        "release cancel old --reason Again",
        "release create Release --key rel --req pay --no-autopilot",
        "release integrate rel",
        "release test rel",
    ] {
        fail_each_write(&world, line, 3);
    }
    answer("test_command_missing", json!({"action": "provide", "command": "sh test.sh"}));
    quiet(&world);
    world.run("release publish rel").exits(3);
    answer(PUBLISH, json!({"confirm": true}));
    world.released("pay");
    assert_published_as_tested(&world.release("rel"), "app", &app);
}

#[test]
fn a_test_run_with_its_snapshot_and_its_question() {
    let world = World::new();
    world.ok(format!("repo add app {}", quote(&world.remote("app").path)));
    world.developed("pay", "--repo app");
    world.ok("release create Release --key rel --req pay --no-autopilot");
    world.ok("release integrate rel");
    // After this the agent is not asked for a command again, so a run opens its question at once.
    world.ok("release test rel");
    world.answer("pay", "test_command_missing", json!({"action": "block"}));
    fail_each_write(&world, "release test rel", 6);
    let opened = world.items("events --release rel");
    let opened = column(&opened, "type").join(" ");
    assert!(opened.ends_with("test_run.started approval.opened"), "{opened}");
}

#[test]
fn reopening_a_member_with_all_that_it_makes_stale() {
    let (world, _, _) = crate::at_the_gate();
    fail_each_write(&world, "req reopen pay", 6);
    assert_eq!(world.release("rel")["status"], "stale");
}

/// Kills the daemon at each write of the engine's next transition, whose last write is the event
/// `last`. `reach` brings the engine to the brink of it, and gives what pushes it over.
#[track_caller]
fn kill_at_each_write<F: FnOnce()>(world: &World, last: &str, reach: impl Fn() -> F) {
    for skip in 0.. {
        let go = reach();
        let before = rows(world);
        world.faults.record();
        world.faults.arm("kill", skip, "write");
        go();
        let has_died = || world.faults.has_fired() && world.daemon_pid().is_none();
        world.wait("the daemon has died", has_died);
        assert_eq!(rows(world), before, "after write {skip}");
        if world.faults.reached().contains(&format!("write events {last}")) {
            return assert!(skip >= 8, "only {skip} writes");
        }
    }
}

#[test]
fn the_report_that_files_a_bug_and_reopens_its_requirement() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.coded("pay", "--repo app", &[("pay.txt", "BROKEN")]);
    let (arrived, jobs) = std::sync::mpsc::channel();
    (0..40).for_each(|_| arrived.send(world.agent.hold("test")).unwrap());
    world.ok("release create Release --key rel --req pay");
    kill_at_each_write(&world, "operation.started", || {
        world.ok("status");
        let mut job = jobs.recv().unwrap().arrived();
        world.heard(&mut job);
        move || job.proceed()
    });
    let held = world.agent.hold("bugfix");
    world.ok("status");
    jobs.recv().unwrap().arrived().proceed();
    held.arrived();
    assert_eq!(world.items("bug list").len(), 1);
    assert_eq!(app.history().len(), 1);
}

#[test]
fn the_end_of_a_publish() {
    let (world, app, gate) = crate::at_the_gate();
    world.faults.arm("kill", 0, "performed publish");
    world.run(World::response(&gate, json!({"confirm": true})));
    world.wait("the daemon has died", || world.faults.has_fired() && world.daemon_pid().is_none());
    kill_at_each_write(&world, "operation.succeeded", || {
        || drop(world.run("daemon start --foreground"))
    });
    world.released("pay");
    assert_published_as_tested(&world.release("rel"), "app", &app);
    assert_eq!(world.artifacts("pay", "delivery_report").len(), 1);
}
