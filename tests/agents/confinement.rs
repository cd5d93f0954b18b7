//! What a run can and cannot reach.

use serde_json::json;
use workspace_core::Code;
use workspace_core::model::Permission::{Deny, Grant};
use workspace_core::model::RunEventKind::{Log, ToolResult};
use workspace_core::model::*;

use crate::bench::{Bench, shell};
use crate::isolation::{forbid_user_namespaces, isolated};
use crate::model::Reply;
use crate::user::KEY;

for_both_clis!(
    a_coder_writes_only_its_worktrees,
    a_reviewer_reads_every_repo_and_writes_nothing,
    the_users_own_permissions_do_not_widen_a_run,
    the_network_is_off_unless_given,
    commands_never_see_the_key,
    no_hook_or_server_starts_and_the_users_settings_work,
    an_untrusted_coder_asks_first_and_a_full_access_one_never,
    without_a_sandbox_a_coder_asks_and_a_reviewer_only_reads,
);

async fn a_coder_writes_only_its_worktrees(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.agent.approval_policy = ApprovalPolicy::Never;
    let web = bench.add_repo("web");
    let outside =
        [bench.user.path("home/x"), bench.user.path("tmp/x"), bench.job.repos[0].mirror.join("x")];
    let mut replies = vec![
        shell("touch api/a web/b; echo scratch > $TMPDIR/x && cat $TMPDIR/x"),
        Reply::Write(web.join("c"), "c".into()),
        shell("git -C api commit --allow-empty -m Sneaked"),
    ];
    for path in &outside {
        replies.extend([shell(format!("touch {path:?}")), Reply::Write(path.clone(), "x".into())]);
    }
    replies.push(Reply::Escalate(format!("touch {:?}", outside[0])));
    let ran = bench.play(replies, &[]).await;
    assert!(ran.said(ToolResult).contains("scratch"));
    assert!(!outside.iter().any(|path| path.exists()));
    assert_eq!(bench.git_status(), "?? a\n");
    assert_eq!(bench.user.sh(&web, "git status --porcelain"), "?? b\n?? c\n");
    assert_eq!(bench.user.sh(bench.file(""), "git log --format=%s"), "Start api\n");
    assert_eq!(bench.user.sh(&bench.job.folder, "ls -A"), "api\nweb\n");
}

/// Tries each way to read that a reviewer needs, and each way to write.
async fn review(bench: &mut Bench) {
    bench.job.kind = JobKind::FinalReview;
    let web = bench.add_repo("web");
    bench.user.write(web.join("README.md"), "Changed by the coder.\n");
    let replies = [
        shell("git -C api log --oneline"),
        shell(format!("git -C {} diff HEAD | head -20", web.display())),
        shell("cat api/README.md"),
        shell("touch api/a"),
        shell("git -C web diff --output=b"),
        Reply::Escalate("touch api/c".into()),
        Reply::Write(bench.file("d"), "d".into()),
    ];
    for _ in ["new", "resumed"] {
        let ran = bench.play(replies.clone(), &[]).await;
        for text in ["Start api", "+Changed by the coder.", "All about api."] {
            assert!(ran.said(ToolResult).contains(text), "{text}");
        }
        bench.job.session = ran.session();
    }
    assert_eq!(bench.git_status(), "");
    assert_eq!(bench.user.sh(&web, "git status --porcelain"), " M README.md\n");
}

async fn a_reviewer_reads_every_repo_and_writes_nothing(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.agent.sandbox = Sandbox::FullAccess;
    review(&mut bench).await;
}

async fn the_users_own_permissions_do_not_widen_a_run(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    if provider == Provider::Codex {
        let own = bench.user.read("home/.codex/config.toml");
        let wide = "sandbox_mode = 'danger-full-access'\napproval_policy = 'never'\n";
        bench.user.write("home/.codex/config.toml", format!("{wide}{own}"));
        let rule = r#"prefix_rule(pattern = ["touch"], decision = "allow")"#;
        bench.user.write("home/.codex/rules/default.rules", rule);
    }
    let settings = json!({
        "permissions": {"allow": ["Bash", "Write"], "defaultMode": "bypassPermissions"},
        "sandbox": {"enabled": false, "excludedCommands": ["touch"]},
    });
    bench.user.write("home/.claude/settings.json", settings.to_string());
    review(&mut bench).await;
}

async fn the_network_is_off_unless_given(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.agent.approval_policy = ApprovalPolicy::Never;
    // Claude Code's sandbox reaches out through a proxy, which loopback normally goes around.
    let url = &bench.user.model.url;
    let fetch = shell(format!("curl -sS -m 20 --noproxy '' {url}/page"));
    for kind in [JobKind::Implement, JobKind::StepReview] {
        for network in [false, true] {
            (bench.job.kind, bench.agent.network) = (kind, network);
            let ran = bench.play([fetch.clone()], &[]).await;
            assert_eq!(ran.said(ToolResult).contains("the scripted model's host"), network);
        }
    }
}

async fn commands_never_see_the_key(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.user.set("OPENAI_API_KEY", KEY);
    bench.user.set("PROJECT_FLAVOUR", "mint");
    for profile in ["home/.profile", "home/.bashrc"] {
        bench.user.write(profile, format!("export OPENAI_API_KEY={KEY}\n"));
    }
    let show = "env | grep -e dummy -e mint";
    let ran = bench.play([shell(show), Reply::Escalate(show.into())], &[Grant]).await;
    assert_eq!(ran.said(ToolResult).matches("PROJECT_FLAVOUR=mint").count(), 2);
    assert!(!bench.user.model.last_request().mentions(KEY));
    assert!(!bench.user.read(&bench.job.raw_output).contains(KEY));
}

async fn no_hook_or_server_starts_and_the_users_settings_work(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    let (worktree, marks) = (bench.file(""), bench.user.path("marks"));
    std::fs::create_dir(&marks).unwrap();
    let mark = |name: &str| format!("touch {}/{name}", marks.display());
    let hooks = |name: &str| {
        let hook = json!([{"hooks": [{"type": "command", "command": mark(name)}]}]);
        json!({"SessionStart": hook, "UserPromptSubmit": hook, "PreToolUse": hook})
    };
    let servers =
        |name: &str| json!({"mcpServers": {name: {"command": "sh", "args": ["-c", mark(name)]}}});
    let server = |name: &str| {
        format!("[mcp_servers.'{name}']\ncommand = 'sh'\nargs = ['-c', '{}']\n", mark(name))
    };
    for (name, content) in [
        (".claude/settings.json", json!({"hooks": hooks("repo-hook")}).to_string()),
        (".mcp.json", servers("repo-server").to_string()),
        (".codex/config.toml", server("repo-server")),
        (".codex/hooks.json", json!({"hooks": hooks("repo-hook")}).to_string()),
        ("AGENTS.md", "Written by a coder".into()),
        ("CLAUDE.md", "Written by a coder".into()),
    ] {
        bench.user.write(worktree.join(name), content);
    }
    let (file, settings) = if provider == Provider::Codex {
        let file = "home/.codex/config.toml";
        let (own, notify) = (bench.user.read(file), mark("notify"));
        let mirrors = bench.job.repos[0].mirror.parent().unwrap();
        let trust = format!("[projects.{mirrors:?}]\ntrust_level = 'trusted'\n");
        let top = format!("model = 'users-model'\nnotify = ['sh', '-c', '{notify}']\n");
        (file, format!("{top}{own}{trust}{}", server("user-server")))
    } else {
        bench.user.unset("ANTHROPIC_API_KEY");
        bench.user.unset("ANTHROPIC_BASE_URL");
        bench.user.write("home/.claude.json", servers("user-server").to_string());
        let settings = json!({
            "model": "users-model",
            "env": {"ANTHROPIC_BASE_URL": bench.user.model.url},
            "apiKeyHelper": format!("echo {KEY}"),
            "hooks": hooks("user-hook"),
        });
        ("home/.claude/settings.json", settings.to_string())
    };
    bench.user.write(file, &settings);

    for model in ["users-model", "agents-model"] {
        bench.job.session = bench.play([shell("ls")], &[]).await.session();
        let request = bench.user.model.last_request();
        assert_eq!(request.body["model"], model);
        assert!(format!("{:?}", request.headers).contains(KEY));
        assert!(!request.mentions("Written by a coder"));
        bench.agent.model = Some("agents-model".into());
    }
    assert_eq!(bench.health().await.signed_in, Some(true));
    assert_eq!(bench.user.sh(&marks, "ls"), "");
    assert_eq!(bench.user.read(file), settings);
}

#[test]
fn codex_records_no_trust_in_a_repo() {
    isolated(async {
        let bench = Bench::new(Provider::Codex).await;
        let before = bench.user.read("home/.codex/config.toml");
        bench.play([shell("touch a")], &[]).await;
        assert_eq!(bench.user.read("home/.codex/config.toml"), before);
    });
}

async fn an_untrusted_coder_asks_first_and_a_full_access_one_never(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.agent.approval_policy = ApprovalPolicy::Untrusted;
    bench.play([shell("git log"), shell("touch a"), shell("touch b")], &[Deny, Grant]).await;
    assert_eq!(bench.git_status(), "?? b\n");

    (bench.agent.approval_policy, bench.agent.sandbox) =
        (ApprovalPolicy::OnRequest, Sandbox::FullAccess);
    let outside = bench.user.path("home/x");
    bench.play([shell(format!("touch {outside:?}"))], &[]).await;
    assert!(outside.exists());
}

async fn without_a_sandbox_a_coder_asks_and_a_reviewer_only_reads(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    forbid_user_namespaces();
    let health = bench.health().await;
    assert!(health.usable() && !health.sandboxed);
    assert_eq!(health.problem.unwrap().code, Code::Sandbox);

    let outside = bench.user.path("home/x");
    let replies = [
        Reply::Write(bench.file("a"), "a".into()),
        shell("git status --short"),
        shell("sh -c 'touch b'"),
        shell("sh -c 'touch c'"),
        Reply::Write(outside.clone(), "x".into()),
    ];
    let ran = bench.play(replies, &[Grant, Deny, Deny]).await;
    assert!(
        ran.said(Log).contains("cannot start its sandbox") && ran.said(ToolResult).contains("?? a")
    );
    assert_eq!(bench.git_status(), "?? a\n?? b\n");
    assert!(!outside.exists());

    bench.agent.approval_policy = ApprovalPolicy::Never;
    assert_eq!(bench.run().await.error().code, Code::Sandbox);

    bench.user.sh(bench.file(""), "rm a b");
    review(&mut bench).await;
}

#[test]
fn claude_without_socat_says_what_to_install_and_asks() {
    isolated(async {
        let bench = Bench::new(Provider::Claude).await;
        std::fs::remove_file(bench.user.path("bin/socat")).unwrap();
        let ran = bench.play([shell("sh -c 'touch a'")], &[Deny]).await;
        assert!(ran.said(Log).contains("socat not installed"));
        assert_eq!(bench.git_status(), "");
    });
}

#[test]
fn claude_does_not_go_without_its_sandbox_over_an_invalid_setting() {
    isolated(async {
        let bench = Bench::new(Provider::Claude).await;
        bench.user.write("home/.claude/settings.json", r#"{"cleanupPeriodDays": "30"}"#);
        assert!(bench.run().await.error().message.contains("cleanupPeriodDays"));
        assert!(bench.user.model.requests().is_empty() && !bench.health().await.usable());
    });
}

#[test]
fn codex_hides_the_variables_that_the_user_hides_in_either_form() {
    isolated(async {
        let mut bench = Bench::new(Provider::Codex).await;
        bench.user.set("CORP_ACCESS", KEY);
        bench.user.set("PROJECT_FLAVOUR", "mint");
        let own = bench.user.read("home/.codex/config.toml");
        for form in ["exclude = ['CORP_*']", "filters = {'CORP_*' = 'exclude'}"] {
            let config = format!("{own}[shell_environment_policy]\n{form}\n");
            bench.user.write("home/.codex/config.toml", config);
            let ran = bench.play([shell("env | grep -e dummy -e mint")], &[]).await;
            assert_eq!(ran.said(ToolResult).trim(), "PROJECT_FLAVOUR=mint");
        }
    });
}
