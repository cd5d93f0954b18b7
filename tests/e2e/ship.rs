//! `workspace ship`: the main job, in a checkout that someone is working in.

use std::os::unix::process::ExitStatusExt;

use crate::harness::*;

const SHIP: &str = "ship 'Add pay' --key pay --test 'sh test.sh'";

#[test]
fn the_tested_tree_is_published_and_uncommitted_edits_stay() {
    let world = World::new();
    let app = world.checkout("app");
    app.commit("staged.md", "old\n");
    app.git("switch --create topic");
    let before = app.tip();
    app.write("README.md", "an edit\n");
    app.write("staged.md", "staged\n");
    app.git("add staged.md");
    app.write("staged.md", "staged, then edited\n");
    // It would turn the tests red, if they saw it.
    app.write("untracked.txt", "BROKEN\n");
    let edits = || ["status --porcelain", "diff", "diff --cached"].map(|it| app.git(it));
    let edits_before = edits();

    // The tests themselves note which tree they were given.
    let tested = world.path("tmp/tested");
    let test = format!("sh test.sh && git rev-parse 'HEAD^{{tree}}' > {}", quote(&tested));
    let ship = format!("ship 'Add pay' --key pay --test {}", quote(test));
    let stopped = world.run_in(&app, ship).exits(3);
    let finals = world.gate("pay", FINALS);
    assert_contains(stopped.text(), &format!("approval respond {}", finals["id"]));
    world.approve_designs("pay");

    world.run("ship --resume pay").exits(3);
    assert_eq!(app.git("rev-parse topic"), before);
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    let done = world.ok("ship --resume pay");

    let published = app.git("rev-parse topic");
    assert_contains(done.text(), &published[..7]);
    let release = &world.release_of("pay")["repos"][0];
    assert_eq!(release["published_sha"], published);
    assert_eq!(app.tree("topic"), std::fs::read_to_string(tested).unwrap().trim());
    assert_eq!(
        app.git("log -1 --format=%P"),
        format!("{before} {}", text(&release["release_sha"]))
    );
    assert_eq!(app.tip(), before);
    assert_eq!(app.read("pay.txt"), "implement s1\n");
    assert_eq!(edits(), edits_before);
    assert_eq!(app.read("untracked.txt"), "BROKEN\n");

    let runs = "analysis analysis_review plan implement step_review final_review test";
    assert_eq!(world.agent.kinds().join(" "), runs);
    world.wait("the worktrees are gone", || {
        ["requirements", "releases"]
            .iter()
            .all(|it| world.entries(format!("home/work/{it}")).is_empty())
    });
}

#[test]
fn on_a_terminal_it_shows_each_gate_and_takes_a_design_from_the_editor() {
    let mut world = World::new();
    let editor = world.script("editor", "printf '\\nUse integers for money.\\n' >> \"$1\"");
    world.variables.insert("EDITOR", editor.into());
    let app = world.checkout("app");

    let mut ship = world.terminal(&app, SHIP);
    ship.expect("The user gets pay.").expect("The code gains pay.").choose("edit");
    ship.choose("technical").expect("Use integers for money.").choose("approve");
    ship.expect("+implement s1");
    let before = app.tip();
    // Enter alone is no answer.
    ship.choose("").expect("> ");
    assert_eq!(app.tip(), before);
    ship.press("publish\r").exits(0);

    assert_contains(ship.text(), "`sh test.sh` passed");
    assert_eq!(app.read("pay.txt"), "implement s1\n");
    assert_contains(text(&world.agent.runs("implement")[0]["prompt"]), "Use integers for money.");
}

#[test]
fn ctrl_c_detaches_and_resume_attaches_again() {
    let world = World::new();
    let app = world.checkout("app");
    let analyst = world.agent.hold("analysis");
    let mut ship = world.terminal(&app, SHIP);
    let analyst = analyst.arrived();
    let ended = ship.expect("analysis").press("\x03").expect("ship --resume pay").end();
    assert_eq!((ended.code(), ended.signal()), (Some(3), None));
    assert!(is_alive(analyst.pid));
    analyst.proceed();

    // At a gate, it leaves the question open.
    let mut ship = world.terminal(&app, "ship --resume pay");
    ship.expect("The code gains pay.").expect("\n> ").press("\x03").exits(3);
    world.gate("pay", FINALS);

    let mut ship = world.terminal(world.path(""), "ship --resume pay");
    ship.choose("approve").choose("publish").exits(0);
    assert_eq!(app.read("pay.txt"), "implement s1\n");
    assert_eq!(world.agent.lines().len(), 7);
}

#[test]
fn a_gate_answered_elsewhere_lets_the_terminal_go_on() {
    let world = World::new();
    let mut ship = world.terminal(world.checkout("app"), SHIP);
    ship.expect("\n> ");
    world.approve_designs("pay");
    ship.expect("+implement s1").choose("publish").exits(0);
}

#[test]
fn it_infers_the_test_command_and_knows_the_checkout_again() {
    let world = World::new();
    world.allow("make");
    let app = world.checkout("app");
    app.commit("Makefile", "test:\n\tsh test.sh\n");
    app.commit("src/lib.txt", "");
    world.write("wish.md", "\u{feff}Add pay\r\n\r\nCards first.\r\n");

    let stopped = world.run_in(&app, "ship --json --file ../wish.md").exits(3).json();
    assert_eq!((&stopped["title"], &stopped["key"]), (&json!("Add pay"), &json!("add-pay")));
    assert_contains(text(&world.agent.lines()[0]["prompt"]), "Cards first.");
    world.run_in(app.path.join("src"), "ship 'Add refunds'").exits(3);

    let [repo] = world.items("repo list").try_into().unwrap();
    assert_eq!((&repo["test"], &repo["check"]), (&json!("make test"), &json!("make test")));
}

#[test]
fn without_a_terminal_a_block_exits_3_with_its_ways_on() {
    let world = World::new();
    world.agent.on("analysis_review", |_| failed_review("high", "Vague"));
    let stopped = world.run_in(world.checkout("app"), SHIP).exits(3);
    assert_contains(stopped.text(), "req unblock pay --rounds N");
}

#[test]
fn edits_that_overlap_the_change_make_the_publish_wait() {
    let (world, app) = World::with_app();
    let before = app.tip();
    world.start("pay");
    world.approve_designs("pay");
    app.write("pay.txt", "mine\n");
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    assert_contains(&world.blocked("pay", "failure")["message"], "pay.txt");
    assert_eq!((app.tip(), app.read("pay.txt")), (before, "mine\n".into()));

    app.git("stash --include-untracked");
    world.ok("release publish pay");
    assert_eq!(app.read("pay.txt"), "implement s1\n");
}
