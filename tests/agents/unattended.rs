//! What happens to a real CLI's job when nobody is watching.

use jiff::Timestamp;
use workspace_core::model::Provider;

use crate::bench::shell;
use crate::desk::Desk;
use crate::harness::*;
use crate::model::Reply;
use crate::user::{KEY, processes_in};

for_both_clis!(
    after_a_kill_the_session_resumes_with_its_files,
    a_usage_limit_is_waited_out,
    a_revoked_key_blocks_until_there_is_a_new_one,
);

/// The coding job took two runs of one session and one attempt, and its file is published.
fn assert_resumed_and_ships(desk: &Desk) {
    desk.world.publish("pay");
    assert_eq!(desk.app.read("pay.txt"), "begun\n");
    assert_eq!(desk.app.git("diff --name-only main^ main"), "pay.txt");
    let [job] = desk.world.jobs("pay", "implement").try_into().unwrap();
    assert_eq!((&job["attempt"], job["runs"].as_array().unwrap().len()), (&json!(1), 2));
    assert!(desk.requests("implement").last().unwrap().mentions("echo begun"));
}

async fn after_a_kill_the_session_resumes_with_its_files(provider: Provider) {
    let desk = Desk::with(provider).await;
    desk.develop([shell("setsid sleep 600 & sleep 600")]);
    let processes = || processes_in(&desk.world.path("home/work"));
    desk.world.wait("both commands run", || {
        processes().iter().filter(|it| it.starts_with("sleep")).count() == 2
    });
    desk.world.kill_daemon();
    desk.world.wait("no process is left", || processes().is_empty());
    assert_resumed_and_ships(&desk);
}

async fn a_usage_limit_is_waited_out(provider: Provider) {
    let mut desk = Desk::with(provider).await;
    // Only a subscription has such limits.
    desk.world.variables.remove("ANTHROPIC_API_KEY");
    desk.world.variables.insert("CLAUDE_CODE_OAUTH_TOKEN", KEY.into());
    desk.develop([Reply::UsageLimitFor(6)]);
    assert_resumed_and_ships(&desk);

    let resets = Timestamp::from_second(desk.model.last_reset()).unwrap();
    assert_contains(desk.world.ok("--json events --limit 200").stdout, &format!("until {resets}"));
    let job = &desk.world.jobs("pay", "implement")[0];
    let resumed = desk.world.json(format!("run show {}", job["runs"][1]));
    assert!(text(&resumed["started_at"]).parse::<Timestamp>().unwrap() >= resets);
}

async fn a_revoked_key_blocks_until_there_is_a_new_one(provider: Provider) {
    let mut desk = Desk::with(provider).await;
    desk.develop(vec![Reply::Error(401, "authentication_error", "The key was revoked"); 20]);
    let block = desk.world.until("req show pay", |it| !it["block"].is_null())["block"].take();
    assert_contains(&block["message"], "is not signed in");
    assert_contains(&block["next"], "login`");

    desk.script("implement", []);
    for variable in ["SCRIPTED_ACCESS", "ANTHROPIC_API_KEY"] {
        desk.world.variables.insert(variable, "the-new-dummy-key".into());
    }
    desk.world.ok("daemon restart");
    desk.world.ok("req unblock pay");
    assert_resumed_and_ships(&desk);
    assert_contains(format!("{:?}", desk.model.last_request().headers), "the-new-dummy-key");
}
