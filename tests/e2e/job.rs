//! Pools, priority, cancelling and retrying, usage and rate limits.

use jiff::{SignedDuration, Timestamp};

use crate::harness::*;

fn queued(world: &World, count: usize) {
    world.until("job list", |page| {
        page["items"].as_array().unwrap().iter().filter(|it| it["status"] == "queued").count()
            == count
    });
}

#[test]
fn a_pool_takes_the_lowest_priority_number_first_and_then_the_oldest() {
    let (world, _) = World::with_app();
    world.ok("pool set analysis --parallelism 1");
    world.ok("pool disable analysis");
    let requirements = [("old", 100), ("later", 200), ("new", 100), ("urgent", 1)];
    for (before, (key, priority)) in requirements.iter().enumerate() {
        world.start_with(key, &format!("--repo app --priority {priority}"));
        queued(&world, before + 1);
    }
    assert_eq!(world.requirement("urgent")["health"], "queued");
    assert!(world.agent.lines().is_empty());

    world.ok("pool enable analysis");
    world.gate("later", FINALS);
    let order = world.agent.runs("analysis").into_iter().map(|it| text(&it["requirement"]["key"]));
    assert_eq!(Vec::from_iter(order), ["urgent", "old", "new", "later"]);
}

#[test]
fn a_pool_runs_no_more_than_its_limit_and_disabling_it_stops_no_run() {
    let (world, _) = World::with_app();
    world.ok("pool set analysis --parallelism 3 --max-workers 2");
    let [first, second] = ["a", "b"].map(|key| {
        let analyst = world.agent.hold("analysis");
        world.start(key);
        analyst.arrived()
    });
    world.start("c");
    queued(&world, 1);

    world.ok("pool disable analysis");
    first.proceed();
    world.gate("a", FINALS);
    assert_eq!(world.jobs("c", "analysis")[0]["status"], "queued");
    assert!(is_alive(second.pid));

    world.ok("pool enable analysis");
    world.gate("c", FINALS);
}

#[test]
fn a_role_uses_its_pools_agent_before_the_oldest_one() {
    let (world, _) = World::with_app();
    world.add_agent("critic");
    world.ok("pool set review --agent critic");
    world.start("pay");
    world.gate("pay", FINALS);
    for (kind, agent) in [("analysis", "scripted"), ("analysis_review", "critic")] {
        let run = world.json(format!("run show {}", world.jobs("pay", kind)[0]["runs"][0]));
        assert_eq!(run["agent"], agent);
    }
}

#[test]
fn cancel_ends_the_process_tree_and_retry_runs_the_job_again() {
    let (world, _) = World::with_app();
    let analyst = world.agent.hold("analysis");
    world.start("pay");
    let mut analyst = analyst.arrived();
    let (job, child) = (text(&analyst.line["job"]), analyst.leave_child());

    world.run(format!("job cancel {job}")).exits(2);
    assert_eq!(world.json(format!("job cancel {job} --reason 'Too slow'"))["status"], "cancelled");
    world.wait("the agent and its child are gone", || !is_alive(analyst.pid) && !is_alive(child));
    assert_contains(&world.blocked("pay", "job_cancelled")["message"], "Too slow");
    world.refused(format!("job cancel {job} --reason Again"), "wrong_state");

    world.ok(format!("job retry {job}"));
    world.gate("pay", FINALS);
    world.refused(format!("job retry {job}"), "wrong_state");
}

#[test]
fn pause_stops_the_run_and_resume_continues_its_session() {
    let (world, _) = World::with_app();
    let [first, second] = [(); 2].map(|()| world.agent.hold("analysis"));
    world.start("pay");
    let mut first = first.arrived();
    world.heard(&mut first);

    assert_eq!(world.json("req pause pay")["health"], "paused");
    world.wait("the agent is gone", || !is_alive(first.pid));
    world.ok("req resume pay");
    let resumed = second.arrived().line;
    assert_eq!((&resumed["session"], &resumed["attempt"]), (&json!("analysis-1"), &json!(1)));
}

#[test]
fn a_run_keeps_its_transcript_and_adds_up_its_usage() {
    let (world, _) = World::with_app();
    world.agent.once("analysis", |job| {
        job.print(json!({"type": "message", "text": "Reading \u{1b}[2Jthe code"}));
        job.print("a plain log line");
        for cost in [0.25, 0.5] {
            job.print(json!({
                "type": "usage", "input_tokens": 100, "output_tokens": 7, "cost_usd": cost,
            }));
        }
        job.usual()
    });
    world.start("pay");
    world.gate("pay", FINALS);

    let run = world.jobs("pay", "analysis")[0]["runs"][0].take();
    let usage = json!({"input_tokens": 200, "output_tokens": 14, "cost_usd": 0.75});
    assert_eq!(world.json(format!("run show {run}"))["usage"], usage);
    let transcript = world.ok(format!("run events {run} --follow")).stdout;
    assert_contains(&transcript, "Reading the code");
    assert_contains(&transcript, "a plain log line");
}

#[test]
fn a_rate_limit_waits_for_its_reset_and_spends_no_attempt() {
    let (world, _) = World::with_app();
    let [limited, resumed] = [(); 2].map(|()| world.agent.hold("analysis"));
    world.start("pay");
    let mut limited = limited.arrived();
    let reset = Timestamp::now() + SignedDuration::from_millis(1500);
    limited.print(json!({"type": "rate_limited", "retry_at": reset}));
    limited.exit(0);

    let resumed = resumed.arrived();
    assert_eq!(resumed.line["session"], "analysis-1");
    assert_eq!(resumed.line["attempt"], 1);
    let run = world.json(format!("run show {}", world.jobs("pay", "analysis")[0]["runs"][1]));
    assert!(text(&run["started_at"]).parse::<Timestamp>().unwrap() >= reset, "{run}");
}

#[test]
fn a_rate_limit_pauses_the_agent_for_other_jobs_too() {
    let (world, _) = World::with_app();
    world.add_agent("spare");
    world.agent.once("analysis", |job| {
        let reset = Timestamp::now() + SignedDuration::from_hours(5);
        job.print(json!({"type": "rate_limited", "retry_at": reset}));
        Value::Null
    });
    world.start("pay");
    world.until("events", |it| it.to_string().contains("job.interrupted"));
    world.start("waits");
    world.wait("its job is made", || !world.jobs("waits", "analysis").is_empty());

    // A younger job that is served shows that the pool has passed over the older one.
    world.ok("req submit Served --repo app");
    world.ok("req accept served --agent spare");
    world.gate("served", FINALS);
    assert_eq!(world.jobs("waits", "analysis")[0]["runs"], json!([]));
}
