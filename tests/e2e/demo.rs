//! `workspace demo`, which needs nothing of the user's and touches nothing of theirs.

use std::path::PathBuf;

use crate::harness::*;

/// A machine with only git and sh, whose user's git settings would stop any commit.
fn newcomer() -> World {
    let world = World::empty();
    for entry in world.entries(world.program("")) {
        if !["workspace", "git", "sh"].contains(&entry.as_str()) {
            std::fs::remove_file(world.program(&entry)).unwrap();
        }
    }
    world.write("user/.gitconfig", "[commit]\ngpgsign = true\n[gpg]\nprogram = /no/such/gpg\n");
    world.write("user/.config/git/ignore", "*.sh\n");
    world
}

/// The one demo is published and has stopped, and the user's folders are as they were.
#[track_caller]
fn assert_finished(world: &World) -> Repo {
    let [folder] = world.entries("tmp").try_into().unwrap();
    let folder = PathBuf::from("tmp").join(folder);
    assert_eq!(world.daemon_of(&world.path(folder.join("home"))), None);
    assert!(!world.path("home").exists());
    // The sandbox of the tests needs a cache folder to be there.
    assert_eq!(world.entries("user"), [".cache", ".config", ".gitconfig"]);
    assert!(world.entries("user/.cache").is_empty());

    let repo = world.repo_at(folder.join("bill"));
    assert_eq!(repo.git("status --porcelain"), "");
    assert_eq!(repo.git("log -1 --format=%an"), "Workspace Demo");
    let mut split = world.tool("sh");
    let shares = Output::of(split.args(["bill.sh", "split", "3", "100.00"]).current_dir(&repo));
    assert_eq!(shares.exits(0).stdout, "33.34\n33.33\n33.33\n");
    repo
}

#[test]
fn on_a_terminal_the_visitor_opens_both_gates() {
    let world = newcomer();
    let mut demo = world.terminal(world.path(""), "demo --terminal");
    demo.expect("scripted agent").expect("would divide by zero");
    demo.expect("at least one person must pay").choose("approve");
    demo.expect("A cent goes missing");
    demo.expect("+check \"33.34 33.33 33.33\"").choose("publish");
    demo.exits(0);

    let repo = assert_finished(&world);
    assert_contains(demo.text(), &repo.git("log -1 --format='%h %s'"));
}

#[test]
fn without_a_terminal_it_stops_at_each_gate_and_its_commands_carry_on() {
    let world = newcomer();
    let mut output = world.run("demo --terminal");
    for _gate in [FINALS, PUBLISH] {
        let printed = output.exits(3).stdout;
        let commands = printed.rsplit_once("carry on:").unwrap().1.trim().replace('\n', " &&");
        output = Output::of(world.tool("sh").args(["-c", &commands]));
    }
    let output = output.exits(0);
    assert_contains(output.stdout, assert_finished(&world).path.to_str().unwrap());
}

#[test]
fn with_json_it_reports_each_stop_and_never_answers_for_a_person() {
    let world = newcomer();
    let first = world.run("demo --terminal --json").exits(3).json();
    assert_eq!((&first["agent"], &first["published_sha"]), (&json!("scripted"), &Value::Null));
    let home = format!("--home {}", quote(text(&first["home"])));
    let resume = format!("demo --terminal --json --resume {}", quote(text(&first["folder"])));

    for kind in [FINALS, PUBLISH] {
        let approval = world.run(&resume).exits(3).json()["approval"].take();
        assert_eq!((&approval["type"], &approval["status"]), (&json!(kind), &json!("pending")));
        world.ok(format!("{home} {}", World::response(&approval, approval["example"].clone())));
    }
    let last = world.ok(&resume).json();
    assert_eq!(last["published_sha"], assert_finished(&world).tip());

    let jobs = world.items(format!("{home} job list --req split"));
    let count = |kind: &str| jobs.iter().filter(|it| it["type"] == kind).count();
    assert_eq!(["analysis_review", "step_review", "fix", "test"].map(count), [2, 2, 1, 1]);
    assert_eq!(column(&world.items(format!("{home} agent list")), "name"), ["scripted"]);
}

#[test]
fn a_missing_git_or_folder_is_named_and_leaves_nothing() {
    let world = newcomer();
    world.refused("demo --resume user", "not_found");
    std::fs::remove_file(world.program("git")).unwrap();
    assert_contains(&world.refused("demo", "io")["next"], "Install git");
    assert!(world.entries("tmp").is_empty());
}

#[test]
fn the_console_demo_stays_on_a_terminal_until_ctrl_c_and_then_stops_its_daemon() {
    let mut world = newcomer();
    world.variables.insert("CLAUDECODE", "1".into());
    let mut demo = world.terminal(world.path(""), "demo --no-open");
    demo.expect("Confirm the publish").expect("/#code=").expect("Ctrl-C");
    // The run that is under way has a temporary folder too.
    let folder = world.entries("tmp").into_iter().find(|it| it.starts_with("workspace-demo-"));
    let home = world.path("tmp").join(folder.unwrap()).join("home");
    assert!(world.daemon_of(&home).is_some());
    demo.press("\u{3}");
    demo.expect("workspace demo --resume").exits(0);
    assert_eq!(world.daemon_of(&home), None);
    assert!(!world.path("home").exists());
}
