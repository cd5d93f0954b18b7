//! The `acp` provider, with the real opencode.

use tokio_util::sync::CancellationToken;
use workspace_core::model::{Provider, RunEnd};
use workspace_core::provider::{Control, Signal};

use crate::bench::{Bench, shell};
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
        // opencode is slow to start, and one wait is too short for all the runs that follow.
        for kind in ["step_review", "fix", "final_review", "test"] {
            world.wait(&format!("{kind} has begun"), || !desk.requests(kind).is_empty());
        }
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

/// No real agent can be made to ask at just this moment.
#[test]
fn a_request_that_crosses_a_cancel_is_answered_without_a_person() {
    const AGENT: &str = r#"
        say() { echo "{\"jsonrpc\": \"2.0\", $1}"; }
        chunk() { say '"method": "session/update", "params": {"sessionId": "s", "update":
            {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "'$1'"}}}' | tr -d '\n'; echo; }
        read _; say '"id": "initialize", "result": {"protocolVersion": 1, "agentCapabilities": {"loadSession": true}}'
        read _; say '"id": "session/new", "result": {"sessionId": "s"}'
        read _; chunk Working
        read _; say '"id": 7, "method": "session/request_permission", "params": {"sessionId": "s", "toolCall": {"toolCallId": "t"}, "options": []}'
        read -r answer; echo "$answer" > ~/answer
        say '"id": "session/prompt", "result": {"stopReason": "cancelled"}'
        read _; chunk {}; say '"id": "session/prompt", "result": {"stopReason": "end_turn"}'
    "#;
    isolated(async {
        let mut bench = Bench::new(Provider::Command).await;
        bench.user.write("agent.sh", AGENT);
        bench.agent.provider = Provider::Acp;
        bench.agent.command = Some(format!("sh {}", quote(bench.user.path("agent.sh"))));
        let ran = bench
            .run_with(async |signal| {
                assert!(!matches!(signal, Signal::Ask { .. }));
                let Signal::Session(_) = signal else { return None };
                Some(Control::Steer { text: "Use tabs".into() })
            })
            .await;
        assert_eq!(ran.end, RunEnd::Output(json!({})));
        let answer: Value = bench.user.read("home/answer").parse().unwrap();
        assert_eq!(answer["id"], 7);
        assert_eq!(answer["result"]["outcome"]["outcome"], "cancelled");
    });
}
