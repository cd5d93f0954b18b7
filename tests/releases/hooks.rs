//! Hooks and signing are never passed by.

use crate::assert_says;
use crate::harness::*;

const NO_FIXME: &str =
    "if git grep --cached -q FIXME -- pay.txt; then echo no FIXME please; exit 1; fi";

#[test]
fn a_hook_in_the_checkout_that_refuses_goes_back_to_the_coder_a_bounded_number_of_times() {
    let (world, app) = World::with_app();
    world.hook("app/.git/hooks/pre-commit", NO_FIXME);
    world.agent.once("implement", writes(&[("pay.txt", "FIXME\n")]));
    world.start("pay");
    world.approve_designs("pay");
    assert_says(&world.blocked("pay", "check_rounds"), &["app", "no FIXME please"]);
    assert_eq!(world.agent.runs("fix").len(), 2);
    assert_contains(&world.agent.runs("fix")[0]["prompt"], "no FIXME please");

    world.agent.once("fix", writes(&[("pay.txt", "paid")]));
    world.ok("req unblock pay --rounds 1");
    world.publish("pay");
    assert!(!app.git("log -p main").contains("FIXME"));
}

#[test]
fn a_hook_that_setup_installs_applies() {
    let (world, app) = World::with_app();
    world.hook("hooks/pre-commit", NO_FIXME);
    let setup = format!("git config core.hooksPath {}", quote(world.path("hooks")));
    world.ok(format!("repo update app --setup {}", quote(setup)));
    world.agent.once("implement", writes(&[("pay.txt", "FIXME\n")]));
    world.agent.once("fix", writes(&[("pay.txt", "paid")]));
    world.start("pay");
    world.ship("pay");
    assert_contains(&world.agent.runs("fix")[0]["prompt"], "no FIXME please");
    assert_eq!(app.read("pay.txt"), "paid");
}

#[test]
fn a_signer_that_fails_or_waits_blocks_and_every_published_commit_is_signed() {
    let (world, app) = World::configured("git_timeout = '8s'");
    world.allow("ssh-keygen");
    let key = world.path("key");
    for setting in
        ["commit.gpgsign true", "gpg.format ssh", &format!("user.signingkey {}", quote(&key))]
    {
        app.git(format!("config {setting}"));
    }
    world.start("pay");
    world.approve_designs("pay");
    assert_says(&world.blocked("pay", "failure"), &["`app`", "signing failed", "Unlock"]);

    app.git(format!("config gpg.ssh.program {}", quote(world.script("signer", "sleep 600"))));
    world.ok("req unblock pay");
    assert_says(&world.blocked("pay", "failure"), &["signing", "waiting for input"]);

    app.git("config --unset gpg.ssh.program");
    Output::of(world.tool("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(key))
        .exits(0);
    world.ok("req unblock pay");
    world.publish("pay");
    let commits = app.git("rev-list main~..main");
    assert_eq!(commits.lines().count(), 3);
    commits
        .lines()
        .for_each(|it| assert_contains(app.git(format!("cat-file commit {it}")), "gpgsig"));
}

#[test]
fn an_agents_own_commit_meets_the_hooks_that_were_set_while_the_design_waited() {
    let (world, app) = World::with_app();
    world.start("pay");
    world.gate("pay", "artifact_finalization");
    world.hook("hooks/pre-commit", NO_FIXME);
    app.git(format!("config core.hooksPath {}", quote(world.path("hooks"))));
    world.agent.once("implement", |job| {
        let refused = job.sh("echo FIXME > pay.txt; git add .; git commit -qm Pay").exits(1);
        assert_contains(refused.stderr, "no FIXME please");
        job.write("pay.txt", "paid");
        json!({"summary": "Done."})
    });
    world.approve_designs("pay");
    world.publish("pay");
    assert_eq!(app.read("pay.txt"), "paid");
}
