//! `workspace web start`, `status`, `stop` and `restart`.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::device::*;
use crate::harness::*;

#[test]
fn a_start_says_where_it_is_and_a_second_one_only_replaces_the_code() {
    let world = World::empty();
    assert_eq!(world.json("web status")["running"], false);
    assert_eq!(world.json("web stop")["running"], false);
    assert!(!world.path("home").exists());
    world.refused("web pair", "wrong_state");
    assert_contains(world.ok("web start --help").stdout, "[default: 8080]");

    let web = Web::start(&world);
    assert!(web.url.starts_with("http://127.0.0.1:"), "{}", web.url);
    assert_eq!(web.stranger().get("/healthz").ok()["ok"], true);
    let again = world.ok("web start --port 0").stdout;
    for part in [&web.url, "logs/daemon.log", "workspace web stop"] {
        assert_contains(&again, part);
    }
    web.try_code(&web.started["pairing_code"]).refused(401, "unauthorized");
    let code = again.lines().find_map(|it| it.strip_prefix("Pairing code: ")).unwrap();
    web.try_code(&json!(code)).ok();
    assert_eq!(world.json("web status")["url"], web.url);
}

#[test]
fn the_browser_gets_a_code_of_its_own_in_the_fragment() {
    let mut world = World::empty();
    let opened = world.path("opened");
    let browser = world.script("browser", &format!("echo \"$1\" >> {}", quote(&opened)));
    world.variables.insert("BROWSER", browser.into());
    world.ok("web start --port 0 --no-open");
    let web = Web::start(&world);
    let read = || std::fs::read_to_string(&opened).unwrap_or_default();
    world.wait("the browser opens", || read().ends_with('\n'));
    let link = read();
    let code = link.trim_end().strip_prefix(&format!("{}/#code=", web.url)).unwrap();
    web.try_code(&json!(code)).ok();
    web.try_code(&web.started["pairing_code"]).ok();
}

#[test]
fn a_phone_is_shown_a_qr_code() {
    let world = World::empty();
    let shown = world.ok("web start --port 0 --public-url https://work.example").stdout;
    assert_contains(&shown, "https://work.example/#code=");
    assert_contains(&shown, "████ ▄▄▄▄▄ █");
}

#[test]
fn stopping_ends_streams_and_leaves_the_work_running() {
    let (world, _) = World::with_app();
    let web = Web::start(&world);
    let device = web.pair(&world);
    let held = world.agent.hold("analysis");
    world.start("pay");
    let (job, daemon, stream) = (held.arrived(), world.daemon_pid(), device.follow("/api/events"));

    assert_eq!(world.json("web stop")["running"], false);
    stream.for_each(drop);
    assert!(!web.is_listening());
    job.proceed();
    world.gate("pay", FINALS);
    assert_eq!((world.daemon_pid(), world.agent.runs("analysis").len()), (daemon, 1));

    assert_eq!(world.json("web restart")["url"], web.url);
    assert_eq!(device.get("/api/requirements/pay").ok()["workflow_status"], "analysis_completed");
}

#[test]
fn it_comes_back_with_the_daemon_unless_it_was_stopped() {
    let world = World::empty();
    let web = Web::start(&world);
    let device = web.pair(&world);
    let stream = device.follow("/api/events");
    world.ok("daemon restart");
    stream.for_each(drop);
    device.get("/api/dashboard").ok();
    world.kill_daemon();
    world.ok("daemon start");
    device.get("/api/dashboard").ok();

    world.ok("daemon stop");
    let squatter = TcpListener::bind(web.address()).unwrap();
    world.ok("daemon start");
    assert_eq!(world.json("web status")["problem"]["code"], "in_use");
    drop(squatter);
    world.ok("web restart");
    device.get("/api/dashboard").ok();

    world.ok("web stop");
    world.ok("daemon restart");
    assert_eq!(world.json("web status")["running"], false);
}

#[test]
fn a_taken_port_or_a_bad_option_fails_the_start_and_says_why() {
    let world = World::empty();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let error = world.refused(format!("web start --port {}", address.port()), "in_use");
    assert_contains(&error["message"], &address.to_string());
    assert_contains(&error["next"], "--port");
    for url in ["work.example", "https://work.example/app", "https://me:hunter22@work.example"] {
        let error = world.refused(format!("web start --port 0 --public-url {url}"), "invalid");
        assert!(!error.to_string().contains("hunter22"));
    }
    world.ok("daemon restart");
    let status = world.json("web status");
    assert_eq!((&status["running"], &status["problem"]), (&json!(false), &Value::Null));
}

#[test]
fn without_the_daemon_jobs_only_queue_until_a_plain_start() {
    let (world, _) = World::with_app();
    world.ok("daemon stop");
    let device = Web::start_with(&world, "--no-daemon").pair(&world);
    world.start("pay");
    world.until("req show pay", |it| it["health"] == "queued");
    world.ok("pool set analysis --parallelism 2");
    assert_contains(world.ok("web status").stdout, "Jobs only queue");
    assert_eq!(column(&device.all("/api/jobs"), "status"), ["queued"]);
    assert!(world.agent.kinds().is_empty());

    world.ok("web start --port 0");
    world.gate("pay", FINALS);
}

#[test]
fn in_the_foreground_it_ends_with_a_signal_or_with_a_stop() {
    let world = World::empty();
    for signalled in [true, false] {
        let mut command = world.command("--json web start --port 0 --foreground");
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["running"], true);
        if signalled {
            kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        } else {
            world.ok("web stop");
        }
        world.wait("it ends", || child.try_wait().unwrap().is_some());
        assert!(child.wait().unwrap().success());
        assert_eq!(world.json("web status")["running"], false);
    }
}

#[test]
fn a_daemon_of_another_build_is_named_while_it_works_and_replaced_once_it_is_idle() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    let held = world.agent.hold("analysis");
    world.start("pay");
    let (job, old) = (held.arrived(), world.daemon_pid());
    world.write("home/run/build", "0.0.1+old");
    let refusal = world.refused("web start --no-open", "in_use");
    assert_contains(&refusal["message"], "0.0.1+old");
    assert_contains(&refusal["next"], "workspace daemon restart");

    job.proceed();
    world.wait("it is idle at the gate", || {
        !device.all("/api/approvals").is_empty() && device.get("/api/daemon").ok()["busy"] == false
    });
    world.ok("web start --no-open");
    assert_ne!(world.daemon_pid(), old);
    assert_eq!(device.get("/api/requirements/pay").ok()["health"], "waiting_user_input");
}
