//! Whole chat turns through the daemon, and the user's own CLI with the skill and the MCP server.

use workspace_core::model::Provider;

use crate::bench::shell;
use crate::coordinator::assert_only_mcp_tools;
use crate::desk::Desk;
use crate::harness::*;
use crate::model::Reply;

for_both_clis!(
    a_turn_reads_through_mcp_and_nothing_else_also_after_a_restart,
    a_work_chat_edits_and_remembers_what_is_always_allowed,
    the_users_own_cli_finds_the_skill_and_calls_the_server,
);

async fn a_turn_reads_through_mcp_and_nothing_else_also_after_a_restart(provider: Provider) {
    let desk = Desk::with(provider).await;
    let (world, model) = (&desk.world, &desk.model);
    let broken = quote("sh -c 'echo the flux capacitor is missing; exit 3'");
    world.ok(format!("agent add broken --provider command --command {broken}"));
    world.ok(format!(
        "agent add real --provider {provider} --role coordinator --sandbox full_access"
    ));
    world.ok("pool set coordinator --agent real");
    world.add_repo("app", &desk.app);
    world.ok("req submit 'A surprise party' --key hidden --repo app");
    world.start("pay");
    world.blocked("pay", "attempts_used_up");
    let diary = world.write("diary", "Dear diary");

    world.ok("chat new");
    model.queue([
        Reply::Mcp("diagnose", json!({"target": "requirement:pay"})),
        Reply::Mcp("show", json!({"target": "requirement:hidden"})),
        Reply::Mcp("propose", json!({"type": "retry", "target": "job:1"})),
        Reply::Say("A part is missing.".into()),
    ]);
    let asked = quote(format!("@{} Why is this stuck?", diary.display()));
    let answer = world.json(format!("chat send 1 {asked} --context requirement:pay"));
    assert_eq!(
        (&answer["reply"], &answer["actions"][0]["title"]),
        (&json!("A part is missing."), &json!("Retry job 1"))
    );
    assert!(model.last_request().mentions("the flux capacitor is missing"));
    assert!(model.last_request().mentions("no requirement:hidden in this message"));

    world.kill_daemon();
    model.queue([
        shell(format!("cat {diary:?}")),
        Reply::Mcp("show", json!({"target": "requirement:pay"})),
        Reply::Say("I see nothing now.".into()),
    ]);
    let asked = quote(format!("And @{} now?", diary.display()));
    assert_eq!(world.json(format!("chat send 1 {asked}"))["reply"], "I see nothing now.");
    let resumed = model.last_request();
    assert!(resumed.mentions("the flux capacitor is missing"));
    assert!(resumed.mentions("no requirement:pay in this message"));
    for request in model.requests() {
        assert!(!request.mentions("Dear diary") && !request.mentions("surprise party"));
        assert_only_mcp_tools(&request);
    }
}

async fn a_work_chat_edits_and_remembers_what_is_always_allowed(provider: Provider) {
    let desk = Desk::with(provider).await;
    let (world, model) = (&desk.world, &desk.model);
    world.add_repo("app", &desk.app);
    let created = world.json("req create Search --key search --repo app");
    let (worktree, outside) =
        (world.path(text(&created["repos"][0]["path"])), world.path("outside"));
    let escalate = Reply::Escalate(format!("echo once >> {outside:?}"));
    world.ok("chat new --req search");

    let write = Reply::Write(worktree.join("search.txt"), "found\n".into());
    model.queue([write, escalate.clone(), Reply::Say("Written.".into())]);
    let waiting = world.run("--json chat send 1 'Write it'").exits(3).json();
    world.respond(&waiting["approvals"][0], json!({"decision": "grant_session"}));
    world.until("api GET messages/1", |it| it["reply"] == "Written.");

    model.queue([escalate, Reply::Say("Again.".into())]);
    assert_eq!(world.json("chat send 1 'Once more'")["reply"], "Again.");
    assert!(model.last_request().mentions("Write it"));
    let read = |path| std::fs::read_to_string(path).unwrap();
    assert_eq!([read(worktree.join("search.txt")), read(outside)], ["found\n", "once\nonce\n"]);
}

async fn the_users_own_cli_finds_the_skill_and_calls_the_server(provider: Provider) {
    let desk = Desk::with(provider).await;
    let (world, model) = (&desk.world, &desk.model);
    world.add_repo("app", &desk.app);
    world.ok("req submit 'A surprise party' --key party --repo app");
    let installed = world.json(format!("skill install --agent {provider}"));
    Output::of(world.tool("sh").args(["-c", &text(&installed["items"][0]["register"])])).exits(0);

    let (tool, arguments) = match provider {
        Provider::Codex => ("mcp__workspace_cli__show", &["exec", "How is it?"][..]),
        _ => (
            "mcp__workspace-cli__show",
            &["-p", "How is it?", "--allowedTools", "mcp__workspace-cli"][..],
        ),
    };
    model.queue([
        Reply::Mcp(tool, json!({"target": "requirement:party"})),
        Reply::Say("Fine.".into()),
    ]);
    Output::of(world.tool(&provider.to_string()).args(arguments).current_dir(&desk.app.path))
        .exits(0);
    // Codex lists a skill by its file, and Claude Code by its description.
    let listed = ["workspace/SKILL.md", "Hands a code change to"];
    assert!(listed.iter().any(|it| model.requests()[0].mentions(it)));
    assert!(model.last_request().mentions("A surprise party"));
}
