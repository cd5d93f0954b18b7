//! One daemon per home, which does nothing while there is nothing to do.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use crate::harness::*;

#[test]
fn status_never_starts_it_and_other_commands_do() {
    let world = World::empty();
    assert_eq!(world.json("daemon status")["running"], false);
    assert_eq!(world.daemon_pid(), None);

    world.ok("req list");
    let first = world.daemon_pid().unwrap();
    let mode = world.path("home/run").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o700);

    world.ok("daemon restart");
    assert_ne!(world.daemon_pid().unwrap(), first);
    world.ok("daemon stop");
    assert_eq!(world.daemon_pid(), None);
    assert!(!is_alive(first));
    world.ok("daemon stop");
}

#[test]
fn racing_starts_give_one_daemon() {
    let world = World::empty();
    let pids = std::thread::scope(|scope| {
        let starts = [(); 8].map(|()| scope.spawn(|| world.json("daemon start")["pid"].take()));
        starts.map(|it| it.join().unwrap())
    });
    assert_eq!(pids, [(); 8].map(|()| json!(world.daemon_pid().unwrap())));
    world.run("daemon start --foreground").exits(1);
}

#[test]
fn a_home_too_deep_for_a_socket_address_works() {
    let mut world = World::empty();
    let home = world.path("a folder with a long name/".repeat(8)).join("家");
    world.variables.insert("WORKSPACE_CLI_HOME", home.clone().into());
    world.add_agent("scripted");
    let app = world.checkout("app");
    world.add_repo("app", &app);
    world.start("pay");
    world.ship("pay");
    assert_eq!(app.read("pay.txt"), "implement s1\n");
    assert!(world.daemon_of(&home).is_some());
}

#[test]
fn the_flag_goes_before_the_variable_and_that_before_the_default_home() {
    let mut world = World::empty();
    let homes = |world: &World| {
        ["flag", "home", "user/.workspace-cli"]
            .map(|it| world.path(it).join("workspace.db").exists())
    };
    world.ok("req list --home flag");
    assert_eq!(homes(&world), [true, false, false]);
    world.ok("req list");
    assert_eq!(homes(&world), [true, true, false]);
    world.variables.remove("WORKSPACE_CLI_HOME");
    world.ok("req list");
    assert_eq!(homes(&world), [true, true, true]);
}

/// Every message to an actor and every write is a fault point, so a timer that polled would show.
/// Only waiting can show that nothing happens.
#[test]
fn a_waiting_daemon_is_silent_and_the_next_job_starts_on_an_event() {
    let (world, _) = World::with_app();
    world.start("asks");
    world.gate("asks", FINALS);
    world.ok("pool set analysis --parallelism 1");
    let [running, next] = [(); 2].map(|()| world.agent.hold("analysis"));
    world.start("runs");
    let running = running.arrived();
    world.start("queues");
    world.wait("its job is made", || !world.jobs("queues", "analysis").is_empty());

    // Longer than an idle actor takes to stop itself.
    world.wait("no point is reached for three seconds", || {
        world.faults.record();
        std::thread::sleep(Duration::from_secs(3));
        world.faults.reached().is_empty()
    });
    running.proceed();
    assert_eq!(next.arrived().key(), "queues");
    assert!(world.faults.reached().contains(&"actor pool:analysis".into()));
}

#[test]
fn a_stopped_daemon_leaves_all_its_data_in_one_private_file() {
    let (world, _) = World::with_app();
    world.ok("status");
    world.ok("daemon stop");
    assert!(!world.path("home/workspace.db-wal").exists());
    let database = world.path("home/workspace.db").metadata().unwrap();
    assert_eq!(database.permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_daemon_of_another_build_is_named_while_it_is_busy_and_then_replaced() {
    let (world, _) = World::with_app();
    let analyst = world.agent.hold("analysis");
    world.start("pay");
    let (analyst, old) = (analyst.arrived(), world.daemon_pid().unwrap());
    world.write("home/run/build", "0.0.1+1");

    let error = world.refused("web start --port 0", "in_use");
    assert_contains(&error["message"], "build 0.0.1+1");
    assert_contains(&error["next"], "workspace daemon restart");
    assert_eq!(world.daemon_pid(), Some(old));

    analyst.proceed();
    world.wait("it is idle", || world.run("status").status == Some(0));
    assert_ne!(world.daemon_pid().unwrap(), old);
    world.gate("pay", FINALS);
}
