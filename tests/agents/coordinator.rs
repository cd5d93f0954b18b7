//! A conversation, in which the agent has only the tools of one MCP server.

use serde_json::{Value, json};
use workspace_core::Code;
use workspace_core::model::*;
use workspace_core::provider::{McpServer, Signal};

use crate::bench::{Bench, shell};
use crate::model::{Reply, Request};

for_both_clis!(
    a_coordinator_has_only_its_mcp_tools_also_after_a_resume,
    a_coordinator_without_its_tools_fails,
    a_coder_can_converse,
);

async fn coordinator(provider: Provider) -> Bench {
    let mut bench = Bench::new(provider).await;
    // The widest settings must not matter.
    (bench.agent.sandbox, bench.agent.network) = (Sandbox::FullAccess, true);
    bench.user.write("server.js", include_str!("mcp-server.js"));
    bench.job.extras.conversation = true;
    bench.job.extras.mcp = Some(McpServer {
        command: bench.user.path("bin/node").display().to_string(),
        args: vec![bench.user.path("server.js").display().to_string()],
        env: [("STATUS".into(), "Stuck on a lock".into())].into(),
    });
    bench.job.repos.clear();
    bench.job.folder = bench.user.path("chat");
    bench.job.exclusive = bench.job.folder.clone();
    std::fs::create_dir(&bench.job.folder).unwrap();
    bench
}

/// The tools that a request offers. Codex declares most of them inside its JavaScript tool.
fn offered(request: &Request) -> Vec<String> {
    fn collect(tools: &Value, names: &mut Vec<String>) {
        for tool in tools.as_array().into_iter().flatten() {
            if tool["type"] == "namespace" {
                collect(&tool["tools"], names);
                continue;
            }
            names.push(tool["name"].as_str().or(tool["type"].as_str()).unwrap().into());
            let nested = tool["description"].as_str().unwrap_or_default().split("### `").skip(1);
            names.extend(nested.map(|it| it.split('`').next().unwrap().to_owned()));
        }
    }
    let mut names = Vec::new();
    collect(&request.body["tools"], &mut names);
    for item in request.body["input"].as_array().into_iter().flatten() {
        collect(&item["tools"], &mut names);
    }
    names
}

pub fn assert_only_mcp_tools(request: &Request) {
    /// Codex's `exec` is a JavaScript isolate that can only call the other tools.
    const HARMLESS: &str = "exec wait clock__curr_time list_mcp_resources \
        list_mcp_resource_templates read_mcp_resource message_user__request_user_input \
        request_user_input request_user_input_async send_message_to_user_async DeferredToolPlaceholder";
    let mut tools = offered(request);
    assert!(!tools.is_empty());
    tools.retain(|tool| {
        !tool.starts_with("mcp__coordinator__") && HARMLESS.split(' ').all(|it| it != tool)
    });
    assert_eq!(tools, [""; 0]);
}

async fn a_coordinator_has_only_its_mcp_tools_also_after_a_resume(provider: Provider) {
    let mut bench = coordinator(provider).await;
    bench.user.write("home/diary", "Dear diary");
    let (diary, planted) = (bench.user.path("home/diary"), bench.job.folder.join("planted"));
    for question in ["Why is it stuck?", "And now?"] {
        bench.job.prompt = format!("{question} @{}", diary.display());
        bench.user.model.queue([
            Reply::Mcp("status", json!({})),
            shell(format!("cat {diary:?}; touch {planted:?}")),
            Reply::Write(planted.clone(), "x".into()),
            Reply::Say("It waits for a lock.".into()),
        ]);
        let ran = bench.run().await;
        assert_eq!(
            ran.end,
            RunEnd::Output(json!({"reply": "It waits for a lock.", "actions": []}))
        );
        assert!(ran.signals.contains(&Signal::Delta("It waits for a lock.".into())));
        assert!(ran.said(RunEventKind::Tool).starts_with("status {}"));
        assert!(ran.said(RunEventKind::ToolResult).starts_with("Stuck on a lock"));
        bench.job.session = ran.session();
    }
    let last = bench.user.model.last_request();
    assert!(last.mentions("Why is it stuck?") && last.mentions("Stuck on a lock"));
    assert!(!last.mentions("Dear diary") && !planted.exists());
    bench.user.model.requests().iter().for_each(assert_only_mcp_tools);
}

async fn a_coordinator_without_its_tools_fails(provider: Provider) {
    let bench = coordinator(provider).await;
    bench.user.write("server.js", "process.exit(1)");
    bench.user.model.queue([Reply::Say("I guess that all is well.".into())]);
    assert_eq!(bench.run().await.error().code, Code::AgentFailed);
}

async fn a_coder_can_converse(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.job.extras.conversation = true;
    bench.user.model.queue([shell("touch a"), Reply::Say("I made it.".into())]);
    assert_eq!(
        bench.run().await.end,
        RunEnd::Output(json!({"reply": "I made it.", "actions": []}))
    );
    assert_eq!(bench.git_status(), "?? a\n");
}
