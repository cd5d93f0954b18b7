//! Publishing several repos: every check first, then each push once.

use std::fs;

use crate::harness::*;
use crate::{assert_says, at_the_gate};

const YES: fn() -> Value = || json!({"confirm": true});

#[test]
fn three_requirements_over_three_repos_survive_a_bug_a_moved_target_and_a_refused_push() {
    let (world, repos) = World::with_remotes(["api", "web", "docs"]);
    let [api, web, docs] = &repos;
    world.coded("pay", "--repo api --repo web", &[("pay.txt", "BROKEN")]);
    world.developed("search", "--repo web --repo docs");
    world.developed("export", "--repo docs --repo api");
    world.agent.once("bugfix", writes(&[("pay.txt", "paid")]));
    world.ok("release create March --key march --req pay --req search --req export");

    let first = world.gate("pay", PUBLISH);
    assert_eq!(column(&world.items("bug list --release march"), "status"), ["closed"]);
    world.push_to(docs, "main", "late.md", "A colleague was here");
    world.respond(&first, YES());
    let second = world.gate("pay", PUBLISH);
    assert_ne!(second["id"], first["id"]);
    assert_eq!([api.history().len(), web.history().len(), docs.history().len()], [1, 1, 2]);

    let protection = world.protect(web);
    world.respond(&second, YES());
    let block = world.blocked("pay", "failure");
    assert_says(&block, &["`web`", "main is protected", "workspace release publish march"]);
    assert_eq!(world.release("march")["status"], "publish_in_progress");
    let published = api.tip();
    world.refused("release publish march", "push_refused");
    fs::remove_file(protection).unwrap();

    let release = world.json("release publish march");
    for (name, target) in ["api", "web", "docs"].into_iter().zip(&repos) {
        assert_published_as_tested(&release, name, target);
    }
    assert_eq!(api.tip(), published);
    assert_eq!(column(&world.test_runs("march"), "status"), ["failed", "passed", "passed"]);
    assert_eq!(api.on_main("pay.txt"), "paid");
    assert_eq!(docs.files(), "README.md export.txt late.md search.txt test.sh");
    for key in ["pay", "search", "export"] {
        assert_eq!(world.requirement(key)["workflow_status"], "released");
    }
    world.refused("release publish march", "wrong_state");
}

/// `api` is published, and `web` has refused.
fn half_published() -> (World, Repo, Repo) {
    let (world, [api, web]) = World::with_remotes(["api", "web"]);
    world.developed("pay", "--repo api --repo web");
    world.ok("release create Release --key rel --req pay");
    let protection = world.protect(&web);
    world.answer("pay", PUBLISH, YES());
    world.blocked("pay", "failure");
    fs::remove_file(protection).unwrap();
    (world, api, web)
}

#[test]
fn a_partial_publish_locks_the_scope_and_is_reconciled_when_a_target_has_moved() {
    let (world, api, web) = half_published();
    for line in [
        "release remove-req rel pay",
        "release integrate rel",
        "release cancel rel --reason Never",
        "req reopen pay",
        "req cancel pay --reason Never",
    ] {
        world.refused(line, "wrong_state");
    }
    let published = api.tip();
    world.push_to(&web, "main", "late.md", "Late");
    assert_says(&world.refused("release publish rel", "wrong_state"), &["release reconcile rel"]);
    assert_eq!(world.release("rel")["status"], "publish_in_progress");

    world.run("release reconcile rel").exits(3);
    assert_contains(world.shown(&world.gate("pay", PUBLISH)), "api: already published");
    assert_eq!(web.files(), "README.md late.md test.sh");
    world.publish("pay");
    assert_published_as_tested(&world.release("rel"), "web", &web);
    assert_eq!(api.tip(), published);
}

#[test]
fn a_reconcile_whose_tests_fail_can_be_given_up() {
    let (world, _, web) = half_published();
    world.push_to(&web, "main", "test.sh", "! test -e pay.txt");
    let bug = json!({"requirement": "pay", "repo": "web", "title": "It no longer fits"});
    world.agent.on("test", move |_| json!({"passed": false, "bugs": [bug]}));
    world.run("release publish rel").exits(1);
    world.run("release reconcile rel").exits(1);
    assert_says(&world.blocked("pay", "partly_published"), &["release cancel rel"]);
    world.ok("release cancel rel --reason 'Will redo it'");
    assert_eq!(world.requirement("pay")["workflow_status"], "development_completed");
    assert_eq!(web.files(), "README.md test.sh");
}

#[test]
fn a_refused_first_push_locks_nothing() {
    let (world, app, gate) = at_the_gate();
    world.protect(&app);
    world.respond(&gate, YES());
    assert_says(&world.blocked("pay", "failure"), &["`app`", "main is protected", "Lift"]);
    assert_eq!(world.release("rel")["status"], "integrated");
    assert_eq!(world.json("release remove-req rel pay")["status"], "draft");
    assert_eq!(app.history().len(), 1);
}

#[test]
fn dirt_in_the_last_repo_stops_the_push_of_the_first() {
    let (world, [api, web]) = World::with_remotes(["api", "web"]);
    world.developed("pay", "--repo api --repo web");
    world.ok("release create Release --key rel --req pay");
    let gate = world.gate("pay", PUBLISH);
    let worktree = world.worktree_of(&world.release("rel"), "web");
    worktree.write("pay.txt", "an experiment");
    assert_says(&world.refused("release publish rel --dry-run", "dirty"), &["`web`", "pay.txt"]);
    world.respond(&gate, YES());
    assert_says(&world.blocked("pay", "failure"), &["`web`", "pay.txt", "status"]);
    assert_eq!([api.history().len(), web.history().len()], [1, 1]);
    assert_eq!(worktree.read("pay.txt"), "an experiment");

    worktree.git("restore .");
    assert_published_as_tested(&world.json("release publish rel"), "api", &api);
}

#[test]
fn a_dry_run_pushes_nothing_and_leaves_the_question_open() {
    let (world, app, gate) = at_the_gate();
    assert_contains(world.ok("release publish rel --dry-run").text(), "Nothing was pushed");
    assert_eq!(app.history().len(), 1);
    assert_eq!(world.gate("pay", PUBLISH)["id"], gate["id"]);
}

#[test]
fn squash_gives_one_plain_commit_with_the_tested_tree() {
    let (world, app, _) = at_the_gate();
    world.ok("repo update app --squash");
    world.publish("pay");
    assert_eq!(app.git("log --format=%s main"), "Add pay\nWrite README.md");
    let tested = &world.release("rel")["test_run"]["repos"][0]["integration"]["release"];
    assert_eq!(tested["tree"], app.tree("main"));
}

#[test]
fn a_target_that_moves_during_the_push_is_never_overwritten() {
    let (world, app, gate) = at_the_gate();
    let late = world.push_to(&app, "main", "late.md", "Late");
    app.git("update-ref refs/heads/main main~");
    let race =
        format!("rm \"$0\"; git --git-dir {} update-ref refs/heads/main {late}", quote(&app.path));
    world.hook("hooks/pre-push", &race);
    world.repo_at("").git(format!("config --global core.hooksPath {}", quote(world.path("hooks"))));
    world.respond(&gate, YES());
    assert_ne!(world.gate("pay", PUBLISH)["id"], gate["id"]);
    assert_eq!(app.tip(), late);
    world.publish("pay");
    assert_eq!(app.files(), "README.md late.md pay.txt test.sh");
}

#[test]
fn a_push_that_landed_before_a_crash_is_not_repeated() {
    let (world, app, gate) = at_the_gate();
    world.faults.arm("kill", 0, "note app Published");
    world.run(World::response(&gate, YES()));
    world.wait("the daemon has died", || world.faults.has_fired() && world.daemon_pid().is_none());
    let landed = app.tip();
    world.push_to(&app, "main", "later.md", "On top of the release");
    world.released("pay");
    let release = world.release("rel");
    assert_eq!(release["repos"][0]["published_sha"], landed);
    assert_published_as_tested(&release, "app", &app);
}
