//! Backups, and going back to them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

fn keys(world: &World) -> Vec<String> {
    let mut keys = column(&world.items("req list --all"), "key");
    keys.sort();
    keys
}

#[test]
fn a_backup_made_in_mid_run_brings_a_lost_home_back_with_its_unpushed_commits() {
    let world = World::new();
    let remote = world.remote("app");
    world.add_repo("app", &remote);
    let sketch = world.write("sketch.txt", "a sketch");
    let reviewer = world.agent.hold("step_review");
    world.start_with("pay", &format!("--repo app --ship --attach {}", quote(sketch)));
    world.approve_designs("pay");
    let reviewer = reviewer.arrived();

    let made = world.json("backup saved.db");
    assert_eq!(made["branches"], json!(["app:feature/pay"]));
    assert_eq!(world.path("saved.db").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(is_alive(reviewer.pid));
    assert_eq!(remote.git("branch --list"), "* main");
    world.ok("daemon stop");
    fs::remove_dir_all(world.path("home")).unwrap();

    assert_eq!(world.json("restore saved.db")["saved"], Value::Null);
    world.publish("pay");
    assert_eq!(remote.git("show main:pay.txt"), "implement s1");
    assert_eq!(world.agent.runs("implement").len(), 1);
    let attachment = text(&world.requirement("pay")["attachments"][0]["id"]);
    assert_eq!(world.json(format!("api GET /api/attachments/{attachment}"))["text"], "a sketch");
    world.ok("doctor");
}

#[test]
fn a_restore_saves_what_it_replaces_and_can_be_undone() {
    let (world, _) = World::with_app();
    let worktree = |key: &str| world.repo_at(format!("home/work/requirements/{key}/app"));
    world.ok("req create Pay --repo app");
    world.ok("req create Same --repo app");
    let earlier = worktree("pay").commit("pay.txt", "first");
    let backup = text(&world.json("backup")["path"]);
    let later = worktree("pay").commit("pay.txt", "second");
    worktree("pay").write("draft.txt", "unsaved");
    worktree("same").write("draft.txt", "unsaved too");
    world.ok("req create Tax --repo app");

    let restored = world.json(format!("restore {}", quote(backup)));
    assert_eq!(keys(&world), ["pay", "same"]);
    let mirror = world.repo_at("home/work/repos/app.git");
    assert_eq!(mirror.git("rev-parse feature/pay"), earlier);
    assert_eq!(worktree("same").read("draft.txt"), "unsaved too");
    let mut aside = restored["set_aside"].as_array().unwrap().iter().map(text);
    let aside = world.repo_at(aside.find(|it| it.ends_with("pay/app")).unwrap());
    assert_eq!(aside.read("draft.txt"), "unsaved");
    world.ok("req prepare-workspace pay");
    world.wait("its worktree is back", || worktree("pay").path.join("pay.txt").exists());
    assert_eq!(worktree("pay").read("pay.txt"), "first");

    world.ok(format!("restore {}", quote(text(&restored["saved"]))));
    assert_eq!(keys(&world), ["pay", "same", "tax"]);
    assert_eq!(mirror.git("rev-parse feature/pay"), later);
}

#[test]
fn a_file_that_is_not_a_sound_backup_is_refused_and_nothing_changes() {
    let (world, _) = World::with_app();
    world.ok("req submit 'A telling title' --key pay --repo app");
    world.ok("backup good.db");
    world.refused("backup good.db", "duplicate");
    world.refused("backup nowhere/new.db", "io");
    let (good, daemon) = (fs::read(world.path("good.db")).unwrap(), world.daemon_pid());
    let mut altered = good.clone();
    altered[good.windows(7).position(|it| it == b"telling").unwrap()] = b'y';
    let mut newer = good.clone();
    // The header's `user_version`.
    newer[63] = 99;
    let mut foreign = good.clone();
    // The header's `application_id`.
    foreign[68] = 0;
    for (bytes, cause) in [
        (Vec::new(), "not made by"),
        (b"some notes\n".repeat(100), "cannot be read"),
        (good[..good.len() / 2].to_vec(), "malformed"),
        (altered, "has changed"),
        (newer, "format 99"),
        (foreign, "another program"),
    ] {
        fs::write(world.path("bad.db"), &bytes).unwrap();
        assert_contains(&world.refused("restore bad.db", "invalid")["message"], cause);
        assert_eq!(fs::read(world.path("bad.db")).unwrap(), bytes);
    }
    world.refused("restore missing.db", "io");
    assert_eq!((world.daemon_pid(), keys(&world)), (daemon, vec!["pay".to_owned()]));
    assert!(world.entries("home").iter().all(|it| !it.starts_with('.') && it != "backups"));
}

#[test]
fn a_damaged_database_is_kept_and_another_programs_is_not_touched() {
    let (world, _) = World::with_app();
    world.ok("req submit Pay --repo app");
    world.ok("backup good.db");
    world.ok("daemon stop");
    let rubble = "rubble\n".repeat(100);
    world.write("home/workspace.db", &rubble);
    // SQLite would mend the file from its log.
    let _ = fs::remove_file(world.path("home/workspace.db-wal"));
    let saved = text(&world.json("restore good.db")["saved"]);
    assert_eq!(fs::read_to_string(saved).unwrap(), rubble);
    assert_eq!(keys(&world), ["pay"]);

    let foreign = world.write("other/workspace.db", "");
    rusqlite::Connection::open(&foreign).unwrap().execute("CREATE TABLE notes (text)", []).unwrap();
    let before = fs::read(&foreign).unwrap();
    world.refused("--home other restore good.db", "database");
    assert_eq!(fs::read(&foreign).unwrap(), before);
}

#[test]
fn a_source_that_is_away_is_named_and_a_second_restore_finishes() {
    let (world, app) = World::with_app();
    world.ok("req create Pay --repo app");
    let commit = world.repo_at("home/work/requirements/pay/app").commit("pay.txt", "unpushed");
    world.ok("backup good.db");
    fs::rename(&app.path, world.path("away")).unwrap();
    let partly = world.run("--json --home other restore good.db").exits(1).json();
    assert_contains(&partly["problems"][0]["message"], "`app` were not restored");

    fs::rename(world.path("away"), &app.path).unwrap();
    world.ok("--home other restore good.db");
    assert_eq!(world.repo_at("other/work/repos/app.git").git("rev-parse feature/pay"), commit);
}

#[test]
fn an_agent_cannot_restore() {
    let (world, _) = World::with_app();
    world.ok("backup good.db");
    let analyst = world.agent.hold("analysis");
    world.start("pay");
    let line = format!("workspace --json restore {}", quote(world.path("good.db")));
    assert_eq!(analyst.arrived().sh(&line).json()["error"]["code"], "forbidden");
    assert_eq!(keys(&world), ["pay"]);
}

#[test]
fn the_history_of_a_plain_folder_is_in_the_backup_whole() {
    let world = World::new();
    world.write("site/index.txt", "hello\n");
    world.ok("repo add app site --plain --test true");
    let reviewer = world.agent.hold("step_review");
    world.start("pay");
    world.approve_designs("pay");
    let _reviewer = reviewer.arrived();
    world.ok("backup saved.db");
    world.ok("daemon stop");
    fs::remove_dir_all(world.path("home")).unwrap();
    world.ok("restore saved.db");
    world.publish("pay");
    assert_eq!(world.entries("site"), ["index.txt", "pay.txt"]);
}

#[test]
fn steps_that_began_after_a_backup_are_not_in_what_is_built_after_its_restore() {
    let (world, app) = World::with_app();
    world.ok("backup saved.db");
    world
        .agent
        .once("plan", |_| json!({"steps": [{"id": "a", "title": "A"}, {"id": "b", "title": "B"}]}));
    let reviews = [(); 2].map(|()| world.agent.hold("step_review"));
    world.start("pay");
    world.approve_designs("pay");
    let _reviews = reviews.map(|it| it.arrived());

    world.ok("restore saved.db");
    world
        .agent
        .once("plan", |_| json!({"steps": [{"id": "c", "title": "C"}, {"id": "d", "title": "D"}]}));
    world.agent.on("implement", |job| {
        job.write(&format!("{}.txt", text(&job.line["step"]["id"])), "new\n");
        json!({"summary": "Done."})
    });
    world.start("pay");
    world.ship("pay");
    assert_eq!(app.git("ls-files *.txt"), "c.txt\nd.txt");
}

#[test]
fn a_repo_that_was_added_after_a_backup_starts_afresh_after_its_restore() {
    let world = World::new();
    world.ok("backup saved.db");
    let app = world.checkout("app");
    world.add_repo("app", &app);
    let coder = world.agent.hold("implement");
    world.start("pay");
    world.approve_designs("pay");
    let coder = coder.arrived();
    coder.write("stale.txt", "given up");

    let aside = world.json("restore saved.db")["set_aside"].clone();
    assert_contains(&aside[0], "repos/app.git");
    assert_eq!(world.repo_at(text(&aside[1])).read("stale.txt"), "given up");
    world.add_repo("app", &app);
    world.start("pay");
    world.ship("pay");
    assert_eq!(app.git("ls-files *.txt"), "pay.txt");
}

#[test]
fn a_damaged_mirror_is_set_aside_and_made_again() {
    let (world, _) = World::with_app();
    world.ok("req create Pay --repo app");
    let worktree = world.repo_at("home/work/requirements/pay/app");
    let commit = worktree.commit("pay.txt", "unpushed");
    world.ok("backup saved.db");
    worktree.write("draft.txt", "unsaved");
    let (folder, file) = commit.split_at(2);
    fs::remove_file(world.path(format!("home/work/repos/app.git/objects/{folder}/{file}")))
        .unwrap();
    assert_eq!(world.refused("backup", "git")["entity"], "repo:app");

    let aside = world.json("restore saved.db")["set_aside"].clone();
    assert_contains(&aside[0], "repos/app.git");
    assert_eq!(world.repo_at(text(&aside[1])).read("draft.txt"), "unsaved");
    world.ok("req prepare-workspace pay");
    assert_eq!(worktree.git("rev-parse HEAD"), commit);
}

#[test]
fn what_was_pushed_after_a_backup_is_not_overwritten_after_its_restore() {
    let (world, [remote]) = World::with_remotes(["app"]);
    world.start("pay");
    world.gate("pay", FINALS);
    world.ok("backup saved.db");
    world.agent.once("implement", writes(&[("pushed.txt", "pushed\n")]));
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);

    world.ok("restore saved.db");
    let mirror = world.repo_at("home/work/repos/app.git");
    assert_eq!(mirror.git("for-each-ref refs/heads/release refs/workspace/built"), "");
    world.ship("pay");
    assert_eq!(remote.git("ls-tree --name-only main pay.txt pushed.txt"), "pay.txt\npushed.txt");
}

#[test]
fn a_worktree_that_is_set_aside_keeps_its_submodules_commits() {
    let (world, app) = World::with_app();
    let lib = world.remote("lib");
    app.git(format!("-c protocol.file.allow=always submodule add {} lib", quote(&lib.path)));
    app.commit("notes", "With a submodule");
    world.ok("backup saved.db");
    let worktree = world.worktree_of(&world.json("req create pay --repo app"), "app");
    let commit = world.repo_at(worktree.path.join("lib")).commit("mine", "Not pushed");

    let aside = world.json("restore saved.db")["set_aside"][0].clone();
    let modules = quote(format!("{}/.git-modules/lib", text(&aside)));
    assert_eq!(app.git(format!("--git-dir {modules} --work-tree . rev-list -n1 HEAD")), commit);
}
