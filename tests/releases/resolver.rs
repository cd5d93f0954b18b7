//! On autopilot, the coding agent resolves conflicts.

use crate::harness::*;
use crate::{assert_says, kill_until};

const BOTH: &[(&str, &str)] = &[("README.md", "from a\nfrom b\n")];
const CREATE: &str = "release create Release --key rel --req a --req b";

/// `a` and `b` are finished, and conflict in `README.md`.
fn rivals() -> (World, Repo) {
    let (world, [app]) = World::with_remotes(["app"]);
    world.coded("a", "--repo app", &[("README.md", "from a\n"), ("a.txt", "from a")]);
    world.coded("b", "--repo app", &[("README.md", "from b\n")]);
    (world, app)
}

#[track_caller]
fn last_prompt(world: &World, kind: &str) -> String {
    text(&world.agent.runs(kind).last().unwrap()["prompt"])
}

#[test]
fn two_conflicting_requirements_ship_together_and_the_resolution_is_replayed() {
    let (world, app) = rivals();
    let (before, features) = (world.agent.kinds().len(), app.git("rev-parse feature/a feature/b"));
    world.agent.once("resolve_conflict", writes(BOTH));
    world.ok(CREATE);
    let gate = world.gate("a", PUBLISH);
    assert_eq!(world.agent.kinds()[before..], ["resolve_conflict", "final_review", "test"]);
    assert_contains(last_prompt(&world, "resolve_conflict"), "b is being merged on top of a");
    assert!(!last_prompt(&world, "final_review").contains("<dropped_lines"));
    assert_contains(world.shown(&gate), "the coding agent resolved the merge of b");

    world.push_to(&app, "main", "late.md", "Late");
    world.ok("release status rel");
    world.publish("a");
    assert_eq!(world.agent.runs("resolve_conflict").len(), 1);
    assert_published_as_tested(&world.release("rel"), "app", &app);
    assert_eq!(app.on_main("README.md"), "from a\nfrom b");
    assert_eq!(app.git("rev-parse feature/a feature/b"), features);
}

#[test]
fn with_the_first_removed_none_of_its_lines_is_published_whatever_the_resolver_committed() {
    let (world, app) = rivals();
    world.agent.once("resolve_conflict", |job| {
        job.write("README.md", "from a\nfrom b\n");
        job.sh("git commit -qam Resolved; cp a.txt copy.md; git add .; git commit -qm More")
            .exits(0);
        json!({"summary": "Kept both."})
    });
    world.ok(CREATE);
    world.gate("a", PUBLISH);
    world.ok("release remove-req rel a");
    world.publish("b");
    assert_eq!(app.on_main("README.md"), "from b");
    assert!(!app.git("log --patch --diff-merges=first-parent main").contains("from a"));
}

#[test]
fn markers_and_a_refusing_hook_go_back_to_the_resolver_and_then_to_a_person() {
    let (world, app) = rivals();
    world.hook("hooks/pre-commit", "! git grep --cached FIXME");
    world.repo_at("").git(format!("config --global core.hooksPath {}", quote(world.path("hooks"))));
    world.agent.once("resolve_conflict", |job| {
        job.sh("git commit -qam 'With the markers'").exits(0);
        json!({"summary": "Done."})
    });
    world.agent.on("resolve_conflict", writes(&[("README.md", "FIXME\n")]));
    let reviews = world.agent.runs("final_review").len();
    world.ok(CREATE);
    let block = world.blocked("a", "conflict_rounds");
    assert_says(&block, &["b conflicts with a: README.md", "3 tries", "--continue", "--rounds N"]);
    let runs = world.agent.runs("resolve_conflict");
    assert_contains(&runs[1]["prompt"], "Conflict markers are left in README.md");
    assert_contains(&runs[2]["prompt"], "README.md:FIXME");
    assert_eq!((runs.len(), world.agent.runs("final_review").len()), (3, reviews));

    world.ok("release unblock rel --rounds 1");
    assert_says(&world.blocked("a", "conflict_rounds"), &["4 tries"]);
    let worktree = world.worktree_of(&world.release("rel"), "app");
    worktree.write("README.md", "from a person\n");
    worktree.git("add README.md");
    world.refused("release integrate rel", "dirty");
    world.ok("release integrate rel --continue");
    world.publish("a");
    assert_eq!(app.on_main("README.md"), "from a person");
}

#[test]
fn dropped_lines_are_shown_to_the_reviewer_and_a_failed_resolution_is_made_again() {
    let (world, app) = rivals();
    world.agent.once("resolve_conflict", writes(&[("README.md", "from b\n")]));
    world.agent.once("resolve_conflict", |job| {
        assert_contains(job.prompt(), "The work of a is lost");
        assert_contains(job.sh("cat README.md").stdout, "<<<<<<<");
        writes(BOTH)(job)
    });
    world.agent.once("final_review", |job| {
        let dropped =
            "<dropped_lines file=\"README.md\" written_by=\"what was merged before b\">\nfrom a\n<";
        assert_contains(job.prompt(), dropped);
        failed_review("high", "The work of a is lost")
    });
    world.ok(CREATE);
    world.publish("a");
    assert_eq!(app.on_main("README.md"), "from a\nfrom b");
    assert_eq!(world.test_runs("rel").len(), 1);
}

#[test]
fn a_resolver_that_gives_up_fails_or_calls_the_merge_off() {
    let (world, app) = rivals();
    world.agent.once("resolve_conflict", |_| json!({"blocker": "They contradict each other."}));
    world.ok(CREATE);
    assert_says(&world.blocked("a", "conflict"), &["They contradict each other.", "remove-req"]);

    world.agent.once("resolve_conflict", |job| {
        job.sh("git merge --abort; echo 'from b' > README.md").exits(0);
        json!({"summary": "Did it my way."})
    });
    let held = world.agent.hold("resolve_conflict");
    world.ok("release unblock rel");
    let mut job = held.arrived();
    assert_contains(job.sh("cat README.md").stdout, "<<<<<<<");
    job.write("README.md", "from a\n");
    world.ok(format!("job cancel {} --reason Wait", text(&job.line["job"])));
    world.blocked("a", "job_cancelled");

    let held = world.agent.hold("resolve_conflict");
    world.ok("release unblock rel");
    let _killed = held.arrived();
    world.agent.once("resolve_conflict", |job| {
        job.sh("echo 'from b' >> README.md").exits(0);
        json!({"summary": "Carried on."})
    });
    world.kill_daemon();
    world.publish("a");
    assert_eq!(app.on_main("README.md"), "from a\nfrom b");
}

#[test]
fn conflicts_in_two_repos_and_of_several_members() {
    let (world, [api, web]) = World::with_remotes(["api", "web"]);
    world.agent.on("implement", |job| {
        let key = job.key();
        job.worktrees()
            .iter()
            .for_each(|it| std::fs::write(it.join("list"), format!("{key}\n")).unwrap());
        json!({"summary": "Listed it."})
    });
    world.agent.on("resolve_conflict", |job| {
        for worktree in job.worktrees() {
            job.sh(&format!("cd {}; grep '^[a-z]$' list > new; mv new list", quote(worktree)))
                .exits(0);
        }
        json!({"summary": "Kept both."})
    });
    world.developed("a", "--repo api --repo web");
    world.developed("b", "--repo api");
    world.developed("c", "--repo api --repo web");
    world.ok(format!("{CREATE} --req c"));
    world.publish("a");
    assert_eq!([api.on_main("list"), web.on_main("list")], ["a\nb\nc", "a\nc"]);
    assert_eq!(world.agent.runs("resolve_conflict").len(), 2);
}

#[test]
fn a_conflict_with_the_target_is_resolved_on_the_feature_branch_and_dropped_lines_are_flagged() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.coded("pay", "--repo app --ship", &[("README.md", "from pay\n")]);
    let old = world.gate("pay", PUBLISH);
    let before = world.agent.kinds().len();
    let theirs = world.push_to(&app, "main", "README.md", "from a colleague\n");
    world.agent.once("resolve_conflict", writes(&[("README.md", "from pay\n")]));
    world.agent.once("final_review", |job| {
        assert_contains(job.prompt(), "written_by=\"the target\">\nfrom a colleague\n<");
        failed_review("high", "The colleague's line is lost")
    });
    world.agent.once("fix", writes(&[("README.md", "from a colleague\nfrom pay\n")]));
    world.respond(&old, json!({"confirm": true}));

    assert_ne!(world.gate("pay", PUBLISH)["id"], old["id"]);
    let expected = ["resolve_conflict", "final_review", "fix", "final_review", "test"];
    assert_eq!(world.agent.kinds()[before..], expected);
    assert!(!last_prompt(&world, "final_review").contains("<dropped_lines"));
    app.git(format!("merge-base --is-ancestor {theirs} feature/pay"));
    world.publish("pay");
    assert_eq!(app.on_main("README.md"), "from a colleague\nfrom pay");
    assert_eq!(column(&world.test_runs("pay"), "status"), ["passed", "passed"]);
}

#[test]
fn a_member_that_conflicts_with_both_takes_in_the_target_first() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.coded("a", "--repo app", &[("list", "from a\n")]);
    world.coded("b", "--repo app", &[("list", "from b\n"), ("README.md", "from b\n")]);
    world.push_to(&app, "main", "README.md", "from a colleague\n");
    world.agent.once("resolve_conflict", writes(&[("README.md", "from a colleague\nfrom b\n")]));
    world.agent.once("resolve_conflict", writes(&[("list", "from a\nfrom b\n")]));
    world.ok(CREATE);
    world.publish("a");
    assert_eq!(
        app.git("show feature/b:README.md feature/b:list"),
        "from a colleague\nfrom b\nfrom b"
    );
    assert_eq!(app.on_main("list"), "from a\nfrom b");
}

#[test]
fn resolutions_that_keep_failing_their_review_end_with_a_person() {
    let (world, app) = rivals();
    world.agent.on("resolve_conflict", writes(&[("README.md", "from b\n")]));
    world.agent.on("final_review", |_| failed_review("high", "The work of a is lost"));
    world.ok(CREATE);
    assert_says(&world.blocked("a", "conflict_rounds"), &["3 tries", "artifact show"]);
    assert!(world.test_runs("rel").is_empty());
    assert_contains(world.worktree_of(&world.release("rel"), "app").read("README.md"), "<<<<<<<");

    world.ok("release drop-culprits rel");
    world.publish("a");
    assert_eq!(app.on_main("README.md"), "from a");
}

#[test]
fn ship_stays_attached_while_a_conflict_with_the_target_is_resolved() {
    let (world, app) = World::with_app();
    let held = world.agent.hold("implement");
    world.start("pay");
    world.approve_designs("pay");
    let coder = held.arrived();
    app.commit("pay.txt", "from a colleague\n");
    world.agent.once("resolve_conflict", writes(&[("pay.txt", "from both\n")]));
    let shipped = std::thread::scope(|scope| {
        let attached = scope.spawn(|| world.run("ship --resume pay"));
        coder.proceed();
        attached.join().unwrap()
    });
    assert_contains(shipped.exits(3).stdout, "Confirm the publish");
    world.publish("pay");
    assert_eq!(app.read("pay.txt"), "from both\n");
}

#[test]
fn after_a_partial_publish_the_release_itself_resolves_a_conflict_with_a_target() {
    let (world, [_, web]) = World::with_remotes(["api", "web"]);
    world.developed("pay", "--repo api --repo web --ship");
    let protection = world.protect(&web);
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    world.blocked("pay", "failure");
    std::fs::remove_file(protection).unwrap();
    let feature = web.git("rev-parse feature/pay");
    world.push_to(&web, "main", "pay.txt", "from a colleague\n");
    world.agent.once("resolve_conflict", writes(&[("pay.txt", "from both\n")]));
    world.run("release reconcile pay").exits(3);
    world.publish("pay");
    assert_eq!(web.on_main("pay.txt"), "from both");
    assert_eq!(web.git("rev-parse feature/pay"), feature);
    world.ok("release verify pay");
}

#[test]
fn kills_while_a_resolution_is_taken_do_not_lose_it() {
    let (world, app) = rivals();
    let (held, reviews) =
        (world.agent.hold("resolve_conflict"), world.agent.runs("final_review").len());
    world.ok(CREATE);
    let job = held.arrived();
    job.write("README.md", "from a\nfrom b\n");
    let finish = || job.finish(json!({"summary": "Kept both."}));
    kill_until(&world, "integrate", finish, || world.agent.runs("final_review").len() > reviews);
    world.publish("a");
    assert_eq!(app.on_main("README.md"), "from a\nfrom b");
    assert_eq!(world.agent.runs("resolve_conflict").len(), 1);
}
