//! A pool's launcher, played by shell scripts.

use crate::harness::*;

#[test]
fn time_in_its_queue_counts_against_no_limit() {
    let (world, app) = World::configured("silence_timeout = '4s'\ncommand_timeout = '4s'\n");
    world.script("queue", "echo 'job is queued' >&2; sleep 5; cd /; QUEUED=yes exec \"$@\"");
    world.ok("repo update app --test 'test $QUEUED = yes && sh test.sh'");
    assert_eq!(world.json("pool set testing --launcher queue")["launcher"], "queue");
    world.start("pay");
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    let release = world.release_of("pay");
    let output = text(&release["test_run"]["repos"][0]["result"]["output"]);
    assert!(output.starts_with("all is well") && !output.contains("::"), "{output}");
    let tester = &world.items("job list --type test")[0];
    assert_eq!(tester["attempt"], 1);
    assert_contains(world.ok(format!("run events {}", tester["runs"][0])).stdout, "job is queued");
    world.publish("pay");
    assert_eq!(app.read("pay.txt"), "implement s1\n");
}

#[test]
fn one_that_cannot_start_blocks_with_its_remedy_and_nothing_runs_without_it() {
    let (world, _app) = World::with_app();
    world.refused("pool set analysis --launcher \"'open\"", "invalid");
    world.script("refuses", "echo 'no such partition' >&2; exit 1");
    world.ok("pool set analysis --launcher missing-launcher");
    world.ok("pool set testing --launcher refuses");
    world.start("pay");
    let block = world.blocked("pay", "failure");
    assert_eq!((&block["code"], world.agent.lines().len()), (&json!("launcher"), 0));
    assert_contains(&block["next"], "pool set analysis --launcher");

    world.ok("pool set analysis --launcher ''");
    world.ok("req unblock pay");
    world.approve_designs("pay");
    assert_contains(&world.blocked("pay", "failure")["message"], "no such partition");
    world.ok("pool set testing --launcher env");
    world.ok("release unblock pay");
    world.publish("pay");
}

#[test]
fn tests_that_it_loses_are_run_again_and_are_no_failure() {
    let (world, _app) = World::with_app();
    world.start("pay");
    world.until("req show pay", |it| !it["evidence"][0]["baseline"].is_null());
    let lost = quote(world.path("tmp/lost"));
    // The first time, only the start of the output comes back.
    world.script(
        "flaky",
        &format!("test -e {lost} && exec \"$@\"; touch {lost}; \"$@\" | sed 1q; exit 1"),
    );
    world.ok("pool set testing --launcher flaky");
    world.ship("pay");
    assert!(world.path("tmp/lost").exists() && world.items("bug list").is_empty());
}
