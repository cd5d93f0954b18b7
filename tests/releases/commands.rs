//! A repo's own commands and files: `setup`, `copy`, `scan`, the toolchain and the early test.

use crate::assert_says;
use crate::harness::*;

fn with_checkout(flags: &str) -> (World, Repo) {
    let world = World::new();
    let app = world.checkout("app");
    world.ok(format!("repo add app {} {flags}", quote(&app.path)));
    (world, app)
}

#[test]
fn a_copied_env_file_reaches_every_worktree_and_no_commit_or_log() {
    const SECRET: &str = "hunter2-9f8e7d6c5b4a";
    let (world, app) = with_checkout("--test 'cat .env' --check 'cat .env' --copy .env");
    app.commit(".gitignore", ".env\n");
    app.write(".env", &format!("DB_PASSWORD={SECRET}\n"));
    world.agent.once("implement", |job| {
        job.sh("git add --force .env; git commit -m Everything").exits(0);
        job.usual()
    });
    world.start("pay");
    world.ship("pay");

    let result = &world.release("pay")["test_run"]["repos"][0]["result"];
    assert_eq!(text(&result["output"]).trim_end(), "DB_PASSWORD=[redacted]");
    let prompts = json!(world.agent.lines()).to_string();
    let events = world.ok("events --limit 200").text();
    for seen in [app.git("log --all -p"), prompts, events, world.daemon_log()] {
        assert!(!seen.contains(SECRET), "{seen}");
    }
}

#[test]
fn scan_names_the_stack_the_commands_the_instructions_and_the_env_files() {
    let (world, app) = with_checkout("");
    app.write("package.json", r#"{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}"#);
    app.write("package-lock.json", "{}");
    app.write("AGENTS.md", "Be brief.");
    app.commit(".gitignore", ".env*\n");
    app.write(".env.local", "A=1");
    world.ok("repo sync app");
    let expected = json!({
        "stacks": ["node"], "setup": "npm ci", "test": "npm test",
        "instruction_files": ["AGENTS.md"], "env_files": [".env.local"],
    });
    assert_eq!(world.json("repo scan app"), expected);
}

#[test]
fn the_coder_starts_only_after_a_slow_setup_and_its_leavings_are_never_committed() {
    let (world, app) = with_checkout("--test 'cat installed' --setup 'sleep 1; touch installed'");
    world.agent.once("plan", |job| {
        job.sh("cat installed").exits(0);
        job.usual()
    });
    world.start("pay");
    world.ship("pay");
    assert_eq!(app.files(), "README.md pay.txt test.sh");
    assert_eq!(app.git("log --format= --name-only main~..main^2"), "pay.txt");
}

#[test]
fn a_failing_setup_shows_at_the_finals_gate_and_blocks_with_its_output() {
    let (world, _) = with_checkout("--test 'sh test.sh' --setup 'echo no registry; exit 1'");
    world.start("pay");
    world.until("req show pay", |it| !it["evidence"][0]["baseline"].is_null());
    assert_contains(world.shown(&world.gate("pay", FINALS)), "no registry");
    world.approve_designs("pay");
    assert_says(&world.blocked("pay", "failure"), &["app", "no registry", "req unblock pay"]);
    assert_eq!(world.agent.kinds(), ["analysis", "analysis_review"]);

    world.ok("repo update app --setup true");
    world.ok("req unblock pay");
    world.publish("pay");
}

#[test]
fn the_target_is_tested_early_and_once_for_each_commit() {
    let (world, _) = with_checkout("--test 'echo run >> $TMPDIR/runs; exit 1'");
    for key in ["a", "b"] {
        world.start(key);
        world.until(format!("req show {key}"), |it| !it["evidence"][0]["baseline"].is_null());
        assert_contains(world.shown(&world.gate(key, FINALS)), "failed");
    }
    assert_eq!(world.repo_at("tmp").read("runs"), "run\n");
}

#[test]
fn the_tests_get_the_toolchain_of_the_terminal_that_added_the_repo() {
    let world = World::new();
    let app = world.checkout("app");
    world.hook("venv/bin/runner", "echo \"in $VIRTUAL_ENV\"");
    let path = [world.path("venv/bin"), world.program("")].map(|it| it.display().to_string());
    let mut add = world.command(format!("repo add app {} --test runner", quote(&app.path)));
    Output::of(add.env("PATH", path.join(":")).env("VIRTUAL_ENV", "the-venv")).exits(0);
    world.start("pay");
    world.ship("pay");
    assert_contains(&world.release("pay")["test_run"]["repos"][0]["result"]["output"], "the-venv");
}

#[test]
fn a_cargo_config_cannot_make_worktrees_share_what_they_build() {
    let command = format!("{} metadata --format-version 1 --no-deps", quote(env!("CARGO")));
    let (world, app) = with_checkout(&format!("--test {}", quote(command)));
    world.write("user/.cargo/config.toml", "[build]\ntarget-dir = 'shared'\nbuild-dir = 'shared'");
    app.write("src/lib.rs", "");
    app.commit("Cargo.toml", "[package]\nname = 'app'\nedition = '2021'");
    world.start("pay");
    let shown = world.until("req show pay", |it| !it["evidence"][0]["baseline"].is_null());
    let own = world.path("home/work/baselines/app/target");
    let output = text(&shown["evidence"][0]["baseline"]["result"]["output"]);
    assert_contains(output, &format!("\"build_directory\":\"{}\"", own.display()));
}
