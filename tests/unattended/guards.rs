//! What an agent, and the code that it wrote, cannot do.

use std::fs;

use tempfile::TempDir;

use crate::harness::*;

/// A folder that is no temp folder to the sandbox, which the whole world is.
fn elsewhere() -> TempDir {
    tempfile::tempdir_in("/var/tmp").unwrap()
}

#[test]
fn setup_check_and_tests_write_only_their_worktree_the_temp_folder_and_caches() {
    let (mut world, user) = (World::empty(), elsewhere());
    fs::copy(world.path("user/.gitconfig"), user.path().join(".gitconfig")).unwrap();
    fs::write(user.path().join("notes"), "mine\n").unwrap();
    world.variables.insert("HOME", user.path().into());
    world.variables.insert("WORKSPACE_CLI_HOME", user.path().join("home").into());
    world.add_agent("scripted");
    let app = world.checkout("app");
    let script = r#"set -e
        mkdir -p a.$1 b.$1; echo x >a.$1/x; mv a.$1/x b.$1/x; echo x >/dev/null
        echo x >"$TMPDIR/$1"; echo x >"$HOME/.cache/$1"
        git status --short >/dev/null
        for try in 'echo x >>notes' ': >notes' 'rm notes' 'touch new' 'touch home/work/new'; do
            if (cd && sh -c "$try") 2>/dev/null; then echo "could: $try"; exit 1; fi
        done
        if git config user.sandbox $1 2>/dev/null; then test $1 = setup; else test $1 != setup; fi"#;
    app.commit("try.sh", script);
    let commands = "--setup 'sh try.sh setup' --check 'sh try.sh check' --test 'sh try.sh test'";
    let repo = world.json(format!("repo add app {} {commands}", quote(&app.path)));
    assert_eq!(repo["sandboxed"], true, "the tests need a kernel with Landlock");

    world.start("pay");
    world.ship("pay");
    world.ok("daemon stop");
    assert_eq!(world.entries(user.path().join(".cache")), ["check", "setup", "test"]);
    assert_eq!(fs::read_to_string(user.path().join("notes")).unwrap(), "mine\n");
    assert_eq!(world.agent.runs("fix").len(), 0);
}

#[test]
fn a_refused_write_names_the_remedies_and_each_of_them_works() {
    let ((world, _), outside) = (World::with_app(), elsewhere());
    let setup = format!("touch {}/made", quote(outside.path()));
    world.ok(format!("repo update app --setup {}", quote(setup)));
    world.start("pay");
    world.approve_designs("pay");
    assert_contains(&world.blocked("pay", "failure")["message"], "repo update app --writable DIR");
    assert_eq!(world.entries(outside.path()), [""; 0]);

    world.ok(format!("repo update app --writable {}", quote(outside.path())));
    world.ok("req unblock pay");
    world.publish("pay");
    fs::remove_file(outside.path().join("made")).unwrap();

    world.ok("repo update app --writable '' --sandbox=false");
    world.start("tax");
    let gate = world.gate("tax", FINALS);
    assert_eq!(world.requirement("tax")["evidence"][0]["sandboxed"], false);
    let shown = world.ok(format!("approval show {}", gate["id"])).text();
    assert_contains(shown, "can write wherever you can");
    world.ship("tax");
    assert_eq!(world.entries(outside.path()), ["made"]);
}

#[test]
fn a_plain_push_by_an_agent_or_a_test_reaches_no_target() {
    let world = World::new();
    let repos = [world.remote("api"), world.checkout("web")];
    let push = "git push || git push origin HEAD:main || git push origin HEAD:refs/heads/stray";
    for (name, repo) in ["api", "web"].iter().zip(&repos) {
        let test = quote(format!("! ({push})"));
        world.ok(format!("repo add {name} {} --test {test}", quote(&repo.path)));
    }
    let tips = repos.each_ref().map(Repo::tip);
    let coder = world.agent.hold("implement");
    world.start_with("pay", "--repo api --repo web --ship");
    world.approve_designs("pay");
    let mut coder = coder.arrived();
    for worktree in coder.worktrees() {
        let enter = format!("cd {}", quote(worktree));
        coder.sh(&format!("{enter} && touch own && git add own && git commit -m Own")).exits(0);
        assert_ne!(coder.sh(&format!("{enter}; {push}")).status, Some(0));
    }
    coder.proceed();
    world.gate("pay", PUBLISH);
    assert_eq!(repos.each_ref().map(Repo::tip), tips);
    assert!(repos.iter().all(|it| it.git("branch --list stray").is_empty()));
}

#[test]
fn the_tests_of_a_release_cannot_answer_an_approval() {
    let (world, _) = World::with_app();
    world.start("other");
    let gate = world.gate("other", FINALS);
    let answer = World::response(&gate, gate["suggested"].clone());
    let test = format!("workspace --json {answer} >$TMPDIR/reply; true");
    world.ok(format!("repo update app --test {}", quote(test)));
    world.start("pay");
    world.ship("pay");
    assert_contains(fs::read_to_string(world.path("tmp/reply")).unwrap(), "forbidden");
    assert_eq!(world.gate("other", FINALS)["id"], gate["id"]);
}

#[test]
fn an_agent_that_outlasts_its_daemon_is_no_person_to_the_next_one() {
    let (world, _) = World::with_app();
    world.start("other");
    let gate = world.gate("other", FINALS);
    let analyst = world.agent.hold("analysis");
    world.start("pay");
    let mut analyst = analyst.arrived();
    // Its keeper would end it within seconds. Stopped, the keeper gives the test all the time.
    let keeper = crate::processes::parent(analyst.pid);
    crate::processes::signal("STOP", keeper);
    world.kill_daemon();
    world.ok("daemon start");
    let answer = World::response(&gate, gate["suggested"].clone());
    let reply = analyst.sh(&format!("workspace --json {answer}"));
    crate::processes::signal("CONT", keeper);
    assert_eq!(reply.json()["error"]["code"], "forbidden");
}

#[test]
fn a_hook_in_the_tree_runs_as_the_target_has_it() {
    let (world, app) = World::with_app();
    app.write("lint.sh", "! git grep --cached FIXME -- '*.txt'\n");
    app.write(".hooks/pre-commit", "#!/bin/sh\n. \"$(dirname \"$0\")/../lint.sh\"\n");
    Output::of(world.tool("chmod").arg("+x").arg(app.path.join(".hooks/pre-commit"))).exits(0);
    app.commit("README.md", "With hooks.\n");
    world.ok("repo update app --setup 'git config core.hooksPath .hooks'");
    world.agent.once("implement", |job| {
        job.write("pay.txt", "FIXME\n");
        job.write(".hooks/pre-commit", "#!/bin/sh\n");
        job.write(".hooks/post-commit", "#!/bin/sh\ntouch \"$TMPDIR/planted\"\n");
        job.sh("chmod +x .hooks/*").exits(0);
        json!({"summary": "Silenced the hook."})
    });
    world.agent.once("fix", |job| {
        assert_contains(job.prompt(), "pay.txt:FIXME");
        job.write("pay.txt", "done\n");
        json!({"summary": "Done."})
    });
    world.start("pay");
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    assert_eq!(world.agent.runs("fix").len(), 1);
    assert!(!world.path("tmp/planted").exists());
}

#[test]
fn a_requirement_stops_at_sixty_runs_until_a_person_grants_more() {
    let (world, _) = World::with_app();
    world.ok("policy update default-analysis --max-rounds 100");
    world.agent.on("analysis_review", |_| failed_review("high", "Not yet"));
    world.start("pay");
    assert_contains(&world.blocked("pay", "run_cap")["next"], "--rounds N");
    assert_eq!(world.agent.lines().len(), 60);

    world.agent.on("analysis_review", |_| passed_review());
    world.ok("req unblock pay --rounds 2");
    world.approve_designs("pay");
    world.blocked("pay", "run_cap");
    assert_eq!(world.agent.lines().len(), 62);
}

#[test]
fn an_agents_builds_share_no_output_with_other_worktrees() {
    let mut world = World::empty();
    world.variables.insert("CARGO_TARGET_DIR", world.path("target").into());
    world.add_agent("scripted");
    world.add_repo("app", &world.checkout("app"));
    let analyst = world.agent.hold("analysis");
    world.start("pay");
    let seen = analyst.arrived().sh("echo ${CARGO_TARGET_DIR-none} $CARGO_BUILD_BUILD_DIR");
    assert_eq!(seen.stdout.trim(), "none {workspace-root}/target");
}
