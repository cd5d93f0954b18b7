//! Bad input gets its cause and a next step, and leaves nothing half made.

use std::fs;

use crate::harness::*;

/// `line` is refused in `folder` with this code, in words that hold `cause`.
#[track_caller]
fn check(world: &World, folder: &str, line: &str, code: &str, cause: &str) -> Value {
    let before = made(world);
    let output = world.run_in(world.path(folder), format!("--json {line}")).exits(1);
    let error = output.json()["error"].take();
    assert_eq!(error["code"], code, "{output}");
    assert_contains(text(&error["message"]), cause);
    assert!(error["next"].is_string(), "no next step: {output}");
    assert_eq!(made(world), before, "{output}");
    error
}

fn made(world: &World) -> [Vec<String>; 4] {
    [
        column(&world.items("repo list"), "name"),
        column(&world.items("req list --all"), "title"),
        world.entries("home/work/repos"),
        world.entries("home/work/requirements"),
    ]
}

#[test]
fn an_unknown_repo_key_or_id() {
    let (world, _) = World::with_app();
    for line in [
        "req submit Pay --repo app --repo nope",
        "ship Pay --repo nope",
        "ship Pay --repo app --agent nope",
        "ship --resume nope",
        "req show nope",
        "req accept nope",
        "release show nope",
        "release create Now --req nope",
        "repo show nope",
        "agent show nope",
        "policy show nope",
    ] {
        check(&world, "", line, "not_found", "nope");
    }
    for line in ["approval respond 99 --data {}", "artifact show 99", "job retry 99", "run show 99"]
    {
        check(&world, "", line, "not_found", "99");
    }
}

#[test]
fn a_duplicate_key_or_name() {
    let (world, _) = World::with_app();
    world.ok("req submit Pay --repo app");
    check(&world, "", "req submit Other --repo app --key pay", "duplicate", "pay");
    check(&world, "app", "ship Other --key pay", "duplicate", "pay");
    world.checkout("second");
    check(&world, "", "repo add app second", "duplicate", "app");
    check(&world, "second", "ship Other --key pay", "duplicate", "pay");
    // A key that nobody chose makes way by itself.
    assert_eq!(world.json("req submit Pay --repo app")["key"], "pay-2");
}

#[test]
fn an_empty_or_overlong_title() {
    let (world, _) = World::with_app();
    world.checkout("second");
    check(&world, "", "req submit '' --repo app", "invalid", "title");
    check(&world, "", "req submit ' \t' --repo app", "invalid", "title");
    check(&world, "second", "ship ' '", "invalid", "empty");
    check(&world, "", &format!("req submit {} --repo app", "字".repeat(501)), "too_large", "500");
}

#[test]
fn a_folder_that_is_no_repo() {
    let world = World::new();
    world.write("plain/file.txt", "");
    check(&world, "plain", "ship Pay", "not_a_repo", "plain");
    check(&world, "", "repo add app plain", "not_a_repo", "plain");
    check(&world, "", "repo add app ./missing", "not_a_repo", "missing");
    assert_eq!(world.entries("plain"), ["file.txt"]);
}

#[test]
fn a_repo_with_no_commit() {
    let world = World::new();
    world.repo_at("").git("init fresh");
    check(&world, "fresh", "ship Pay", "not_a_repo", "no commit");
    check(&world, "", "repo add app fresh", "not_a_repo", "no commit");
}

#[test]
fn a_detached_head() {
    let world = World::new();
    world.checkout("app").git("switch --detach");
    check(&world, "app", "ship Pay", "wrong_state", "detached");
}

#[test]
fn no_agent() {
    let world = World::empty();
    let app = world.checkout("app");
    let error = check(&world, "app", "ship Pay", "no_agent", "agent");
    assert_contains(&error["next"], "workspace demo");

    world.add_repo("app", &app);
    world.ok("req submit Pay --repo app");
    check(&world, "", "req accept pay", "no_agent", "agent");
    assert_eq!(world.requirement("pay")["workflow_status"], "pending_acceptance");
}

#[test]
fn a_missing_git_identity() {
    let world = World::new();
    let app = world.checkout("app");
    world.write("user/.gitconfig", "");
    let error = check(&world, "app", "ship Pay", "git_identity", "Git has no name");
    assert_contains(&error["next"], "user.email");
    assert!(world.agent.lines().is_empty());

    app.git("config user.name Local");
    app.git("config user.email local@example.com");
    world.run_in(&app, "ship Pay --test 'sh test.sh'").exits(3);
    world.ship("pay");
    assert_eq!(app.git("log -1 --format=%ae"), "local@example.com");
}

/// The home's database is refused with these words, and not one byte of it changes.
#[track_caller]
fn check_database(world: &World, cause: &str) {
    let database = world.path("home/workspace.db");
    let before = fs::read(&database).unwrap();
    assert_contains(&world.refused("req list", "database")["message"], cause);
    assert_eq!(world.daemon_pid(), None);
    assert!(fs::read(&database).unwrap() == before, "the database was changed");
}

fn sql(world: &World, sql: &str) {
    fs::create_dir_all(world.path("home")).unwrap();
    rusqlite::Connection::open(world.path("home/workspace.db"))
        .unwrap()
        .execute_batch(sql)
        .unwrap();
}

#[test]
fn another_programs_database() {
    let world = World::empty();
    sql(&world, "CREATE TABLE notes (text); INSERT INTO notes VALUES ('mine')");
    check_database(&world, "another program");
    world.write("home/workspace.db", &"not a database\n".repeat(100));
    check_database(&world, "cannot be read");
}

#[test]
fn a_database_of_a_newer_format() {
    let world = World::new();
    world.ok("daemon stop");
    sql(&world, "PRAGMA user_version = 9999");
    check_database(&world, "format 9999");
}

#[test]
fn a_config_file_that_is_not_valid() {
    let world = World::empty();
    world.write("home/config.toml", "permision_timeout = '1m'");
    assert_contains(&world.refused("req list", "invalid")["message"], "permision_timeout");
    assert_eq!(world.daemon_pid(), None);
}
