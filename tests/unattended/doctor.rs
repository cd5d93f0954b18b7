//! Each thing that `doctor` finds comes with a remedy.

use std::fs;
use std::net::TcpListener;

use crate::harness::*;

/// The one check of that name, as its message and its remedy.
#[track_caller]
fn finding(world: &World, name: &str, status: &str) -> String {
    let output = world.run("--json doctor");
    let checks = output.json()["checks"].as_array().unwrap().clone();
    let failed = checks.iter().any(|it| it["status"] == "failed");
    assert_eq!(output.status, Some(failed.into()), "{output}");
    let [check] = &checks.iter().filter(|it| it["name"] == name).collect::<Vec<_>>()[..] else {
        panic!("not one check of {name}: {output}")
    };
    assert_eq!(check["status"], status, "{output}");
    assert_eq!(check["remedy"].is_string(), status != "ok");
    format!("{}\n{}", text(&check["message"]), text(&check["remedy"]))
}

#[test]
fn a_sound_home_passes_every_check() {
    let (world, _) = World::with_app();
    world.ok("web start --port 0 --no-open");
    let checks = world.json("doctor")["checks"].as_array().unwrap().clone();
    let names = ["database", "git", "identity", "agent", "sandbox", "disk", "port"];
    assert_eq!(column(&checks, "name"), names);
    assert_eq!(column(&checks, "status"), ["ok"; 7]);
}

#[test]
fn it_sees_the_daemons_path_and_not_the_terminals() {
    let mut world = World::empty();
    world.ok("daemon start");
    let narrow = text(&json!(world.variables["PATH"].to_str()));
    let install = |name: &str, script: &str| {
        let file = world.write(&format!("tools/{name}"), script);
        Output::of(world.tool("chmod").arg("+x").arg(file)).exits(0);
    };
    install("mine", "#!/usr/bin/env its-node\n");
    install("its-node", "#!/bin/sh\n");
    let wide = format!("{narrow}:{}", world.path("tools").display());
    world.variables.insert("PATH", wide.into());

    let whole = quote(quote(world.path("tools/mine")));
    world.ok("agent add mine --provider command --command mine");
    for (command, missing) in [("mine", "`mine` is not on its PATH"), (&whole, "`its-node`")] {
        world.ok(format!("agent update mine --command {command}"));
        let found = finding(&world, "agent", "failed");
        for part in [missing, &format!("PATH is {narrow}\n"), "workspace daemon restart"] {
            assert_contains(&found, part);
        }
    }
    world.ok("daemon restart");
    finding(&world, "agent", "ok");
}

#[test]
fn git_its_identity_and_the_checkout() {
    let (world, app) = World::with_app();
    world.write("user/.gitconfig", "");
    assert_contains(finding(&world, "identity", "failed"), "git config --global user.name");
    fs::remove_dir_all(&app.path).unwrap();
    assert_contains(finding(&world, "identity", "failed"), "is gone");
    fs::remove_file(world.program("git")).unwrap();
    assert_contains(finding(&world, "git", "failed"), "not on the PATH");
    world.script("git", "echo git version 2.9.5");
    assert_contains(finding(&world, "git", "failed"), "too old");
}

#[test]
fn a_bare_remote_on_this_machine_that_is_gone() {
    let (world, [remote]) = World::with_remotes(["app"]);
    fs::remove_dir_all(&remote.path).unwrap();
    assert_contains(finding(&world, "identity", "failed"), "repo update app --url");
}

#[test]
fn the_sandbox_the_port_and_the_disk() {
    let (world, _) = World::configured("");
    world.ok("repo update app --sandbox=false");
    assert_contains(finding(&world, "sandbox", "warning"), "repo update app --sandbox");

    let url = text(&world.json("web start --port 0 --no-open")["url"]);
    world.ok("daemon stop");
    let _taken =
        TcpListener::bind(url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    assert_contains(finding(&world, "port", "failed"), "--port");

    world.write("home/config.toml", "min_free_mib = 1_000_000_000_000");
    world.ok("daemon restart");
    assert_contains(finding(&world, "disk", "failed"), "workspace gc");
}

#[test]
fn a_row_that_cannot_be_read_and_a_daemon_that_cannot_start() {
    let (world, _) = World::with_app();
    world.ok("req submit Pay --repo app");
    let database = rusqlite::Connection::open(world.path("home/workspace.db")).unwrap();
    database.execute("UPDATE requirements SET body = json_remove(body, '$.criteria')", []).unwrap();
    drop(database);
    let found = finding(&world, "database", "failed");
    assert!(found.contains("requirements") && found.contains("workspace restore"), "{found}");

    world.ok("daemon stop");
    world.write("home/config.toml", "retention = 'soon'");
    assert_contains(finding(&world, "daemon", "failed"), "config.toml");
}
