//! An SVN working copy as a repo, with the real `svn`.

use std::os::unix::fs::symlink;

use crate::harness::*;

/// Runs a script in a folder of the world, and gives what it printed.
#[track_caller]
fn sh(world: &World, folder: &str, script: &str) -> String {
    let mut shell = world.tool("sh");
    shell.args(["-ec", script]).current_dir(world.path(folder)).env("LC_ALL", "C.UTF-8");
    Output::of(&mut shell).exits(0).stdout
}

/// The working copy `app`, at revision 1, and `pay` at its publish gate.
fn at_the_gate() -> (World, Repo) {
    let world = World::new();
    ["svn", "svnadmin", "ln"].iter().for_each(|it| crate::allow(&world, it));
    let script = "svnadmin create server; svn -q checkout file://$PWD/server app; cd app
        mkdir -p old/deep folder
        for file in README.md old/deep/gone.txt turns folder/a linked; do echo first > $file; done
        echo '$Id$' > code.txt; echo 'test ! -e notes -a ! -e notes.txt' > test.sh
        svn -q add *; svn -q propset svn:keywords Id code.txt; svn -q commit -m Start
        echo mine >> README.md; touch notes; svn -q copy code.txt notes.txt";
    sh(&world, "", script);
    let app = world.repo_at("app");
    world.add_repo("app", &app);
    world.agent.on("implement", |job| {
        let script = "echo second >> code.txt; chmod +x test.sh; rm -r old turns folder linked
            mkdir -p turns new/deep; echo a > turns/a; echo b > new/deep/支付@2x.txt; echo c > folder
            ln -s code.txt linked; cat README.md";
        assert_eq!(job.sh(script).exits(0).stdout, "first\n");
        json!({"summary": "Done."})
    });
    world.start("pay");
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    (world, app)
}

/// The server's newest revision holds the tested tree, and the user's edits are still their own.
#[track_caller]
fn assert_committed(world: &World, revision: u32) {
    world.released("pay");
    world.ok("release verify pay");
    assert_eq!(
        sh(world, "app", "svn status"),
        "M       README.md\n?       notes\nA  +    notes.txt\n"
    );
    assert_eq!(
        sh(world, "app", "svn info -r HEAD --show-item revision").trim(),
        revision.to_string()
    );
    assert_contains(sh(world, "app", "svn log -r HEAD"), "Add pay");
    let script = "svn -q export --ignore-keywords file://$PWD/server export; cd export
        git init -q; git add .; git write-tree";
    let tested = &world.release_of("pay")["repos"][0]["integration"]["release"]["tree"];
    assert_eq!(sh(world, "", script).trim(), tested);
}

#[test]
fn exactly_the_changed_paths_are_committed() {
    let (world, app) = at_the_gate();
    world.publish("pay");
    assert_committed(&world, 2);
    assert_eq!(
        world.entries("app").join(" "),
        ".svn README.md code.txt folder linked new notes notes.txt test.sh turns"
    );

    world.agent.once("implement", |job| {
        job.sh("rm -r new; chmod -x test.sh").exits(0);
        job.usual()
    });
    world.start("more");
    world.ship("more");
    let paths = sh(&world, "app", "svn log -qv -r 3 | grep ' /'");
    assert_eq!(paths, "   A /more.txt\n   D /new\n   M /test.sh\n");
    assert_eq!(app.read("README.md"), "first\nmine\n");
}

#[test]
fn an_overlapping_edit_or_a_refusing_hook_blocks_and_leaves_the_copy_as_it_was() {
    let (world, app) = at_the_gate();
    app.write("code.txt", "my edit\n");
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    assert_contains(&world.blocked("pay", "failure")["message"], "code.txt");
    assert_eq!(app.read("code.txt"), "my edit\n");
    sh(&world, "app", "svn revert code.txt");

    let state = || sh(&world, "app", "svn status; ls -lR | sed 's/ .* / /'; cat code.txt turns");
    let (before, hook) = (state(), world.path("server/hooks/pre-commit"));
    symlink(world.script("frozen", "echo 'We are frozen' >&2; exit 1"), &hook).unwrap();
    assert_contains(
        &world.refused("release publish pay", "push_refused")["message"],
        "We are frozen",
    );
    assert_eq!(state(), before);
    assert_contains(&world.release_of("pay")["actions"], "cancel");
    std::fs::remove_file(hook).unwrap();
    world.ok("release publish pay");
    assert_committed(&world, 2);
}

#[test]
fn a_folder_that_the_user_has_copied_is_neither_committed_nor_reverted() {
    let (world, app) = at_the_gate();
    sh(&world, "app", "svn -q copy folder new; echo mine >> new/a");
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    assert_contains(&world.blocked("pay", "failure")["message"], ": new.");
    assert_eq!(app.read("new/a"), "first\nmine\n");
    sh(&world, "app", "svn -q delete --force new");

    // Nor is a new folder that holds a copy of theirs, or one that belongs to another repo.
    let external = "svn -q propset svn:externals '^/folder new' .; svn -q update";
    for (make, undo) in [
        ("svn -q mkdir new; svn -q copy folder/a new", "svn -q delete --force new"),
        (external, "svn -q revert .; svn -q update; rm -rf new"),
    ] {
        sh(&world, "app", make);
        assert_contains(&world.refused("release publish pay", "dirty")["message"], ": new.");
        sh(&world, "app", undo);
    }
    world.ok("release publish pay");
    assert_committed(&world, 2);
}

#[test]
fn an_out_of_date_copy_blocks_and_what_an_update_brings_is_tested_first() {
    let (world, _app) = at_the_gate();
    sh(
        &world,
        "",
        "svn -q checkout file://$PWD/server other; cd other; touch theirs; svn -q add theirs; svn -q commit -m Theirs",
    );
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    let block = world.blocked("pay", "failure");
    assert_contains(&block["message"], "theirs");
    assert_contains(&block["next"], "svn update");
    sh(&world, "app", "svn update");
    world.run("release publish pay").exits(3);
    world.publish("pay");
    assert_committed(&world, 3);
}

#[test]
fn an_update_in_the_last_moment_is_not_written_over() {
    let (world, app) = at_the_gate();
    let race = format!(
        "rm \"$0\"; cd {}; svn -q checkout file://$PWD/server other
        echo theirs > other/turns; svn -q commit -m Theirs other; svn -q update app",
        quote(world.path(""))
    );
    let hook = quote(world.script("race", &race));
    sh(&world, "home/work/repos/app.git", &format!("cp {hook} hooks/commit-msg"));
    let held = world.agent.hold("resolve_conflict");
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    let _resolver = held.arrived();
    assert_eq!(app.read("turns"), "theirs\n");
    assert_eq!(sh(&world, "app", "svn info -r HEAD --show-item revision").trim(), "2");
}

/// Kills the daemon once before and once after each `svn` command that changes something.
#[derive(Default)]
struct Kills(Vec<String>);

impl Director for Kills {
    fn reach(&mut self, point: &str) -> Option<String> {
        let (when, command) =
            point.split_once(": ")?.1.split_once(" [\"svn\", \"--non-interactive\", \"")?;
        let verb = command.split('"').next()?;
        let point = format!("{when} {verb}");
        let is_new =
            ["delete", "add", "propset", "commit"].contains(&verb) && !self.0.contains(&point);
        is_new.then(|| self.0.push(point)).map(|()| "kill".into())
    }
}

#[test]
fn a_publish_that_is_killed_at_each_step_commits_once() {
    let (world, _app) = at_the_gate();
    let gate = world.gate("pay", PUBLISH);
    world.ok("daemon stop");
    let kills = world.faults.direct(Kills::default());
    world.run(World::response(&gate, json!({"confirm": true})));
    assert_committed(&world, 2);
    world.ok("daemon stop");
    assert_eq!(kills.end().0.len(), 8);
}
