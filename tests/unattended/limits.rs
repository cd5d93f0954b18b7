//! An agent that reaches a limit, or prints without end.

use jiff::{SignedDuration, Timestamp};

use crate::harness::*;

fn reach_limit(job: &mut Job, reset: Timestamp) -> Value {
    job.print(json!({"type": "rate_limited", "retry_at": reset}));
    Value::Null
}

fn runs(world: &World, key: &str) -> Vec<Value> {
    let job = world.jobs(key, "analysis").remove(0);
    assert_eq!(job["attempt"], 1);
    job["runs"].as_array().unwrap().iter().map(|it| world.json(format!("run show {it}"))).collect()
}

fn time(value: &Value) -> Timestamp {
    text(value).parse().unwrap()
}

#[test]
fn a_usage_limit_holds_every_job_of_its_agent_through_a_crash_and_each_resumes_once() {
    let (world, _) = World::with_app();
    world.ok("pool set analysis --parallelism 1");
    let limited = world.agent.hold("analysis");
    world.start("pay");
    let mut limited = limited.arrived();
    world.start("tax");
    let reset = Timestamp::now() + SignedDuration::from_secs(6);
    reach_limit(&mut limited, reset);
    limited.exit(0);
    world.until("events", |it| it.to_string().contains("job.interrupted"));
    world.kill_daemon();

    for key in ["pay", "tax"] {
        world.gate(key, FINALS);
    }
    let (pay, tax) = (runs(&world, "pay"), runs(&world, "tax"));
    assert_eq!(column(&pay, "status"), ["interrupted", "succeeded"]);
    assert_eq!(column(&tax, "status"), ["succeeded"]);
    assert!(time(&pay[1]["started_at"]) >= reset && time(&tax[0]["started_at"]) >= reset);
    assert_eq!(world.agent.runs("analysis")[1]["session"], "analysis-1");
}

#[test]
fn a_fallback_takes_over_the_files_but_not_the_session() {
    let (world, app) = World::with_app();
    world.add_agent("spare");
    world.ok("agent update scripted --fallback spare");
    world.agent.once("implement", |job| {
        job.write("half.txt", "half done");
        reach_limit(job, Timestamp::now() + SignedDuration::from_hours(5))
    });
    world.start("pay");
    world.ship("pay");
    let resumed = world.agent.runs("implement").remove(1);
    assert_eq!((&resumed["session"], &resumed["attempt"]), (&Value::Null, &json!(1)));
    let run = world.jobs("pay", "implement")[0]["runs"][1].take();
    assert_eq!(world.json(format!("run show {run}"))["agent"], "spare");
    assert_eq!(app.read("half.txt"), "half done");
}

#[test]
fn a_retry_ends_the_wait_and_doctor_names_it_until_then() {
    let (world, _) = World::with_app();
    let reset = Timestamp::now() + SignedDuration::from_hours(5);
    world.agent.once("analysis", move |job| reach_limit(job, reset));
    world.start("pay");
    world.until("events", |it| it.to_string().contains("job.waiting"));
    assert_contains(world.ok("doctor").text(), "usage limit until");
    world.ok(format!("job retry {}", text(&world.jobs("pay", "analysis")[0]["id"])));
    world.gate("pay", FINALS);
}

#[test]
fn a_run_that_talks_without_end_is_stopped_and_tried_again_with_backoff() {
    let (world, _) = World::configured("run_timeout = '300ms'");
    world.agent.on("analysis", |job| {
        while is_alive(job.pid) {
            job.print("still thinking");
        }
        Value::Null
    });
    world.start("pay");
    assert_contains(&world.blocked("pay", "attempts_used_up")["next"], "run_timeout");
    let job = world.jobs("pay", "analysis").remove(0);
    let run = |place: usize| world.json(format!("run show {}", job["runs"][place]));
    for (place, seconds) in [(1, 1), (2, 2)] {
        let earliest = time(&run(place - 1)["finished_at"]) + SignedDuration::from_secs(seconds);
        assert!(time(&run(place)["started_at"]) >= earliest);
    }
}

fn flooding(world: &World, script: &str) {
    world.allow("yes");
    world.allow("head");
    let agent = world.script("flood", script);
    world.ok(format!("agent update scripted --command {}", quote(quote(agent))));
}

#[test]
fn four_floods_keep_no_cancel_waiting_and_lock_no_database() {
    let (world, _) = World::with_app();
    flooding(&world, r#"exec yes '{"type": "message", "text": "flood"}'"#);
    let keys = ["a", "b", "c", "d"];
    keys.iter().for_each(|key| world.start(key));
    for run in 1..=4 {
        world.wait("it floods", || world.run(format!("run events {run}")).stdout.contains("flood"));
    }
    for key in keys {
        assert_eq!(world.json(format!("req cancel {key} --reason Enough"))["status"], "cancelled");
    }
    world.wait("their worktrees are free", || world.entries("home/work/requirements").is_empty());
    assert_eq!(column(&world.items("job list"), "status"), ["cancelled"; 4]);
    let log = world.daemon_log();
    assert!(!log.contains("locked") && !log.contains("could not"), "{log}");
}

#[test]
fn a_huge_log_and_a_huge_line_are_capped_and_paged() {
    let (world, _) = World::with_app();
    let script = r#"
        printf '{"type": "message", "text": "%s"}\n' "$(head -c 10000000 /dev/zero | tr '\0' x)"
        yes "$(head -c 100000 /dev/zero | tr '\0' y)" | head -c 200000000
        echo; echo 'the last words'
        echo '{"type": "result", "output": {"questions": [{"text": "Which?"}]}}'"#;
    flooding(&world, script);
    world.start("pay");
    world.gate("pay", "requirement_clarification");

    let raw = std::fs::read_to_string(world.path("home/logs/runs/1.log")).unwrap();
    assert!(raw.len() <= 64 << 20 && raw.starts_with("{\"type\": \"message\""));
    assert!(raw.contains("bytes cut") && raw.contains("the last words"));
    let page = world.json("api GET '/api/runs/1/events?limit=200'");
    let lines = column(page["items"].as_array().unwrap(), "text");
    assert!(lines.len() == 200 && !page["next"].is_null());
    assert!(lines.iter().all(|it| it.len() < 17 << 10 && it.contains("bytes cut")));
    world.ok("daemon stop");
    assert!(world.path("home/workspace.db").metadata().unwrap().len() < 32 << 20);
}

#[test]
fn the_diff_of_a_huge_lock_file_is_cut_and_keeps_its_counts() {
    let (world, _) = World::with_app();
    world.ok("req create Pay --repo app");
    let lock: String = (0..100_000).map(|it| format!("package-{it} = \"1.0.{it}\"\n")).collect();
    world.repo_at("home/work/requirements/pay/app").commit("deps.lock", &lock);
    let diff = world.json("req diff pay").to_string();
    assert!(diff.len() < 2 << 20);
    assert_contains(&diff, "\"added\":100000");
    assert_contains(&diff, "\"truncated\":true");
}

#[test]
fn a_large_daemon_log_is_set_aside_while_the_daemon_runs() {
    let (world, _) = World::with_app();
    let (daemon, log) = (world.daemon_pid(), world.path("home/logs/daemon.log"));
    std::fs::File::options().write(true).open(&log).unwrap().set_len(9 << 20).unwrap();
    world.start("pay");
    world.gate("pay", FINALS);
    assert_eq!(world.daemon_pid(), daemon);
    assert_eq!(world.entries("home/logs"), ["daemon.log", "daemon.log.old", "runs"]);
    assert!(log.metadata().unwrap().len() < 1 << 20);
    assert_contains(world.daemon_log(), "run started");
}
