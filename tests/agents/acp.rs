//! The `acp` provider, with the real opencode.

use tokio_util::sync::CancellationToken;
use workspace_core::model::Provider;

use crate::bench::shell;
use crate::desk::Desk;
use crate::harness::*;
use crate::isolation::isolated;
use crate::model::Reply;

#[test]
fn a_requirement_ships_through_opencode() {
    isolated(async {
        let desk = Desk::with(Provider::Acp).await;
        let world = &desk.world;
        world.refused("agent add open --provider acp", "invalid");
        world.ok("agent add open --provider acp --command 'opencode acp' --model anthropic/claude-haiku-4-5");
        let version = world.json("agent health open")["version"].to_string();
        assert_contains(include_str!("package.json"), &version);

        let worktree = world.path("home/work/requirements/pay/app");
        let finding = Reply::Output(failed_review("high", "Cash is missing"));
        desk.script("step_review", [shell("cat pay.txt"), shell("touch reviewed"), finding]);
        desk.script("fix", [Reply::Write(worktree.join("cash.txt"), "cash\n".into())]);
        let never = Reply::Held(CancellationToken::new(), Box::new(shell("ls")));
        desk.develop([shell("touch refused"), never]);

        let asked = world.gate("pay", "provider_permission");
        assert_contains(&asked, "echo begun > pay.txt");
        world.respond(&asked, json!({"decision": "grant"}));
        let denial = json!({"decision": "deny", "reason": "Not on a Friday."});
        world.answer("pay", "provider_permission", denial);
        world.wait("the model hears why", || {
            desk.requests("implement").iter().any(|it| it.mentions("Not on a Friday."))
        });
        world.ok(format!("job steer {} 'Use tabs'", world.jobs("pay", "implement")[0]["id"]));
        world.publish("pay");

        assert_eq!(desk.app.git("diff --name-only main^ main"), "cash.txt\npay.txt");
        let fix = &desk.requests("fix")[0];
        assert!(["Cash is missing", "echo begun", "Use tabs"].iter().all(|it| fix.mentions(it)));
        assert_eq!(fix.body["model"], "claude-haiku-4-5");
        assert!(desk.requests("step_review")[2].mentions("This job is read-only."));
        let jobs = world.items("job list");
        assert!(jobs.iter().all(|it| it["attempt"] == 1), "{jobs:#?}");
        let run = world.json(format!("run show {}", world.jobs("pay", "plan")[0]["runs"][0]));
        assert_eq!(run["usage"]["input_tokens"], crate::model::INPUT_TOKENS);
    });
}
