//! Plans of several steps: at once, merged as they pass, and under a person's control.

use crate::harness::*;

/// Each step is its id and the ids that it depends on.
pub fn plan(steps: &[(&str, &[&str])]) -> Value {
    let step = |(id, after): &(&str, &[&str])| json!({"id": id, "title": id, "depends_on": after});
    json!({"steps": steps.iter().map(step).collect::<Vec<_>>()})
}

/// Writes `<step>.txt`, with the names of the `.txt` files that it found.
pub fn own_file(job: &mut Job) -> Value {
    let step = text(&job.line["step"]["id"]);
    job.sh(&format!("seen=$(ls | grep txt); echo $seen > {step}.txt")).exits(0);
    json!({"summary": format!("Wrote {step}.txt.")})
}

fn finish(mut job: Job) {
    let output = own_file(&mut job);
    job.finish(output);
}

fn with_plan(steps: Value) -> (World, Repo) {
    let (world, app) = World::with_app();
    world.agent.on("plan", move |_| steps.clone());
    world.agent.on("implement", own_file);
    (world, app)
}

pub fn steps_run(world: &World, kind: &str) -> Vec<String> {
    world.agent.runs(kind).iter().map(|it| text(&it["step"]["id"])).collect()
}

fn until_passed(world: &World, count: usize) -> Value {
    world.until("req show pay", |it| {
        let steps = it["cycles"][0]["steps"].as_array().into_iter().flatten();
        steps.filter(|it| it["work"]["phase"] == "passed").count() == count
    })
}

#[test]
fn six_independent_steps_run_at_once_and_survive_a_kill() {
    let middle = ["b", "c", "d", "e", "f", "g"];
    let mut steps: Vec<(&str, &[&str])> = vec![("a", &[]), ("h", &middle)];
    steps.extend(middle.map(|id| (id, &["a"][..])));
    let (world, app) = with_plan(plan(&steps));
    world.ok("pool set coding --parallelism 6 --max-workers 6");
    world.agent.once("implement", own_file);
    let holds = middle.map(|_| world.agent.hold("implement"));
    world.start("pay");
    world.approve_designs("pay");

    let mut jobs = Vec::from(holds.map(|it| it.arrived()));
    let folders: std::collections::HashSet<_> = jobs.iter().map(Job::worktrees).collect();
    assert_eq!(folders.len(), 6);
    jobs.drain(..2).for_each(finish);
    until_passed(&world, 3);
    for job in &jobs {
        job.write(&format!("{}.half", text(&job.line["step"]["id"])), "half");
    }
    world.kill_daemon();
    world.publish("pay");

    for id in middle {
        assert!(app.read(&format!("{id}.txt")).starts_with("a.txt"));
    }
    assert_eq!(app.read("h.txt"), "a.txt b.txt c.txt d.txt e.txt f.txt g.txt\n");
    assert_eq!(app.git("ls-files *.half").lines().count(), 4);
    assert_eq!(world.jobs("pay", "implement").len(), 8);
    assert_eq!(world.entries("home/work/steps"), [""; 0]);
    let mirror = world.repo_at("home/work/repos/app.git");
    assert_eq!(mirror.git("for-each-ref refs/heads/step refs/workspace/saved"), "");
}

#[test]
fn a_clash_goes_back_to_the_coder_and_is_reviewed() {
    let (world, app) = with_plan(plan(&[("a", &[]), ("b", &[])]));
    world.agent.on("implement", |job| {
        job.write("README.md", &format!("# {}\n", text(&job.line["step"]["id"])));
        json!({"summary": "Renamed it."})
    });
    // The first try leaves the markers where they are.
    world.agent.once("resolve_conflict", |job| {
        assert_contains(job.prompt(), "app: README.md");
        json!({"summary": "Resolved."})
    });
    world.agent.once("fix", |job| {
        assert_contains(job.prompt(), "Conflict markers are left in README.md");
        job.write("README.md", "# a and b\n");
        json!({"summary": "Kept both."})
    });
    world.start("pay");
    world.ship("pay");

    assert_eq!(app.read("README.md"), "# a and b\n");
    let reviews = world.agent.runs("step_review");
    assert_eq!(reviews.len(), 3);
    assert_contains(&reviews[2]["prompt"], "+# a and b");
}

#[test]
fn a_blocked_step_stops_no_other_and_can_be_waived() {
    let (world, app) = with_plan(plan(&[("a", &[]), ("b", &[]), ("c", &["a"])]));
    world.agent.on("step_review", |job| match job.line["step"]["id"] == "b" {
        true => failed_review("high", "Wrong"),
        false => passed_review(),
    });
    world.start("pay");
    world.approve_designs("pay");
    assert_eq!(world.blocked("pay", "review_rounds")["step"], "b");
    world.wait("step c passes", || {
        world.requirement("pay")["cycles"][0]["steps"][2]["work"]["phase"] == "passed"
    });

    world.refused("req waive-step pay a --reason late", "wrong_state");
    world.refused("req waive-step pay z --reason none", "not_found");
    world.ok("req waive-step pay b --reason 'done by hand'");
    let gate = world.gate("pay", PUBLISH);
    assert_contains(world.ok(format!("approval show {}", gate["id"])).stdout, "done by hand");
    world.publish("pay");
    assert_eq!(app.git("ls-files *.txt"), "a.txt\nc.txt");
    let saved = world.repo_at("home/work/repos/app.git").git("for-each-ref refs/workspace/saved");
    assert_eq!(saved.lines().count(), 1, "the waived step's work is kept");
}

#[test]
fn a_person_runs_one_step_with_what_it_needs() {
    let (world, _) = with_plan(plan(&[("a", &[]), ("b", &["a"]), ("c", &[]), ("d", &["b"])]));
    world.start_with("pay", "--repo app --no-autopilot");
    world.approve_designs("pay");
    assert_contains(&world.refused("req develop pay --step b", "wrong_state")["next"], "plan-only");
    world.ok("req develop pay --plan-only");
    world.until("req show pay", |it| it["cycles"][0]["plan"].is_i64() && it["health"] == "idle");

    world.ok("req develop pay --step b");
    assert_eq!(until_passed(&world, 2)["health"], "idle");
    assert_eq!(steps_run(&world, "implement"), ["a", "b"]);
    world.ok("req develop pay");
    until_passed(&world, 4);
}

#[test]
fn a_read_only_step_changes_nothing_and_hands_on_what_it_found() {
    let (world, app) = with_plan(json!({"steps": [
        {"id": "a", "title": "Look", "read_only": true, "headings": ["Backend", "Research"]},
        {"id": "b", "title": "Build", "depends_on": ["a"], "headings": ["Backend"]},
    ]}));
    world.agent.once("investigate", |job| {
        job.write("notes.txt", "scratch");
        json!({"summary": "The limit is in limits.rs."})
    });
    world.start("pay");
    world.ship("pay");
    assert_eq!(app.git("ls-files *.txt"), "b.txt");
    assert_contains(&world.agent.runs("implement")[0]["prompt"], "The limit is in limits.rs.");
    assert_eq!(steps_run(&world, "step_review"), ["b"]);
    assert_contains(world.ok("req show pay").stdout, "Backend › Research › Look");
}
