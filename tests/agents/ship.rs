//! `workspace ship` from start to end, through each real CLI.

use tokio_util::sync::CancellationToken;
use workspace_core::model::Provider;

use crate::bench::shell;
use crate::desk::Desk;
use crate::harness::*;
use crate::model::Reply;
use crate::working::PNG;

for_both_clis!(
    a_running_coder_is_steered,
    an_attached_image_reaches_the_analyst,
    it_codes_through_a_launcher,
    it_edits_asks_resumes_for_a_fix_and_publishes_the_tested_tree
);

async fn it_edits_asks_resumes_for_a_fix_and_publishes_the_tested_tree(provider: Provider) {
    let desk = Desk::with(provider).await;
    let (world, app) = (&desk.world, &desk.app);
    app.write("README.md", "an edit\n");
    app.write("staged.md", "staged\n");
    app.git("add staged.md");
    // It would turn the tests red, if they saw it.
    app.write("untracked.txt", "BROKEN\n");
    let edits = || ["status --porcelain", "diff", "diff --cached"].map(|it| app.git(it));
    let edits_before = edits();

    let (worktree, outside) = (world.path("home/work/requirements/pay/app"), world.path("note"));
    desk.script(
        "implement",
        [
            Reply::Write(worktree.join("pay.txt"), "cards\n".into()),
            Reply::Escalate(format!("echo granted > {}", quote(&outside))),
        ],
    );
    let finding = Reply::Output(failed_review("high", "Cash is missing"));
    desk.script("step_review", [shell("cat pay.txt"), finding]);
    desk.script("fix", [shell("echo cash >> pay.txt")]);

    // No agent and no repo is set up. The tests say which tree they were given.
    let test = "sh test.sh && echo tree $(git rev-parse 'HEAD^{tree}')";
    let mut ship = world.terminal(app, &format!("ship 'Add pay' --key pay --test {}", quote(test)));
    ship.expect("The code gains pay.").choose("approve").expect("Allow it?");
    assert!(!outside.exists());
    ship.choose("grant").expect("+cash").choose("publish").exits(0);

    assert_eq!(app.git("show main:pay.txt"), "cards\ncash");
    assert_eq!(app.git("diff --name-only main^ main"), "pay.txt");
    assert_eq!((app.read("pay.txt"), edits()), ("cards\ncash\n".into(), edits_before));
    assert!(desk.requests("test")[0].mentions(&format!("tree {}", app.tree("main"))));
    assert_eq!(std::fs::read_to_string(outside).unwrap(), "granted\n");

    // The fix goes on in the coder's session, and each review is a new one.
    let fix = &desk.requests("fix")[0];
    assert!(fix.mentions("Cash is missing") && fix.mentions("echo granted"));
    assert!(!desk.requests("step_review").iter().any(|it| it.mentions("echo granted")));
    let jobs = world.items("job list");
    assert!(jobs.iter().all(|it| it["status"] == "succeeded" && it["attempt"] == 1), "{jobs:#?}");
    assert_eq!(column(&world.items("agent list"), "provider"), [provider.to_string()]);
}

async fn a_running_coder_is_steered(provider: Provider) {
    let desk = Desk::with(provider).await;
    let (world, told) = (&desk.world, CancellationToken::new());
    desk.develop([Reply::Held(told.clone(), Box::new(shell("ls")))]);
    world.wait("the model is asked again", || desk.requests("implement").len() == 2);
    let job = &world.jobs("pay", "implement")[0];
    world.ok(format!("job steer {} 'Use tabs'", job["id"]));
    world.until(format!("run events {}", job["runs"][0]), |it| it.to_string().contains("Use tabs"));
    told.cancel();
    world.gate("pay", PUBLISH);
    assert!(desk.requests("implement").last().unwrap().mentions("Use tabs"));
}

async fn it_codes_through_a_launcher(provider: Provider) {
    let desk = Desk::with(provider).await;
    desk.world.ok("pool set coding --launcher 'bwrap --dev-bind / / --setenv BOXED yes'");
    desk.develop([shell("echo $BOXED >> pay.txt")]);
    desk.world.publish("pay");
    assert_eq!(desk.app.read("pay.txt"), "begun\nyes\n");
}

async fn an_attached_image_reaches_the_analyst(provider: Provider) {
    let desk = Desk::with(provider).await;
    let decode = format!("echo {PNG} | base64 -d > mock-up.png");
    Output::of(desk.world.tool("sh").args(["-c", &decode])).exits(0);
    desk.world.run_in(&desk.app, "ship 'Add pay' --attach ../mock-up.png").exits(3);
    assert!(desk.requests("analysis")[0].mentions(PNG));
}
