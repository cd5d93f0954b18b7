//! Drives the real binary, with real git and SQLite, in a world of its own. Only the agent is
//! scripted. A test target includes it with `#[path = "../harness/mod.rs"] mod harness;`.
//!
//! ```text
//! let (world, app) = World::with_app();
//! world.agent.once("step_review", |_| failed_review("high", "Off by one"));
//! world.start("pay");
//! world.approve_designs("pay");
//! world.publish("pay");
//! assert_eq!(app.read("pay.txt"), "implement s1\nfix s1\n");
//! ```
//!
//! - `world`: the folders, the environment and commands.
//! - `flow`: a person's moves, and waiting for the engine.
//! - `release`: moves for releases, hooks, and colleagues who push.
//! - `agent`: the scripted agent. `relay.rs` is the program that the daemon starts for it.
//! - `repo`, `faults`, `terminal`: git repos, fault points, and a pseudo-terminal.

#![allow(dead_code, unused_imports, reason = "each test target uses a part of the harness")]

mod agent;
mod faults;
mod flow;
mod output;
mod release;
mod repo;
mod terminal;
mod world;

use std::time::{Duration, Instant};

pub use agent::{Job, designs, failed_review, passed_review};
pub use faults::{Directing, Director};
pub use flow::{FINALS, PUBLISH};
pub use output::Output;
pub use release::{assert_published_as_tested, part, writes};
pub use repo::Repo;
pub use serde_json::{Value, json};
pub use terminal::Terminal;
pub use world::World;

/// The bound on every wait. It only turns a hang into a failure, so it is generous.
const PATIENCE: Duration = Duration::from_secs(90);

/// Asks until there is an answer, or gives `None` once patience has run out.
fn poll<T>(mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let answer = ask();
        if answer.is_some() || start.elapsed() > PATIENCE {
            return answer;
        }
        let pause = start.elapsed() / 4;
        std::thread::sleep(pause.clamp(Duration::from_millis(20), Duration::from_millis(150)));
    }
}

/// A JSON string without its quotes, or any other value as JSON. Ids go on command lines this way.
pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// One field of each item, as text.
pub fn column(items: &[Value], field: &str) -> Vec<String> {
    items.iter().map(|it| text(&it[field])).collect()
}

/// One word of a command line.
pub fn quote(word: impl AsRef<std::ffi::OsStr>) -> String {
    shell_words::quote(word.as_ref().to_str().unwrap()).into_owned()
}

#[track_caller]
pub fn assert_contains(whole: impl std::fmt::Display, part: &str) {
    let whole = whole.to_string();
    assert!(whole.contains(part), "expected {part:?} in:\n{whole}");
}

/// A process that has exited but has not been collected counts as gone.
pub fn is_alive(pid: i32) -> bool {
    let ps =
        std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output();
    !matches!(ps.unwrap().stdout.trim_ascii().first(), None | Some(b'Z'))
}

/// A file of this project.
pub fn project(relative: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// Fails unless a generated file holds this. With `UPDATE_SNAPSHOTS` set, writes it first.
#[track_caller]
pub fn assert_published(file: &str, content: &str) {
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(project(file), content).unwrap();
    }
    let is_current = std::fs::read_to_string(project(file)).is_ok_and(|it| it == content);
    assert!(is_current, "{file} is out of date: run this test with UPDATE_SNAPSHOTS=1");
}

/// Fails if a `.rs` file beside a test target's `main.rs` is not one of its modules.
#[track_caller]
pub fn assert_no_forgotten_modules(target: &str) {
    let folder = project("tests").join(target);
    let main = std::fs::read_to_string(folder.join("main.rs")).unwrap();
    for entry in std::fs::read_dir(folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if let Some(module) = name.strip_suffix(".rs").filter(|it| *it != "main") {
            let declaration = format!("mod {module};");
            assert!(main.lines().any(|it| it == declaration), "main.rs lacks `{declaration}`");
        }
    }
}
