//! The `command` provider's lines, and with it the limits that every provider shares.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::{Value, json};
use workspace_core::Code;
use workspace_core::limits::RAW_OUTPUT_BYTES;
use workspace_core::model::RunEventKind::{Log, Message};
use workspace_core::model::*;
use workspace_core::provider::{Control, Signal};

use crate::bench::Bench;
use crate::isolation::isolated;

const RESULT: &str = r#"echo '{"type": "result", "output": {"summary": "Done."}}'"#;

async fn agent(script: &str) -> Bench {
    let mut bench = Bench::new(Provider::Command).await;
    bench.user.write("my agent.sh", script);
    bench.agent.command = Some(format!("sh {:?}", bench.user.path("my agent.sh")));
    bench
}

fn done() -> RunEnd {
    RunEnd::Output(json!({"summary": "Done."}))
}

#[test]
fn it_gets_the_job_as_one_line() {
    isolated(async {
        let script = r#"read -r job; printf '{"type": "result", "output": %s}' "$job""#;
        let mut bench = agent(script).await;
        bench.job.kind = JobKind::Test;
        bench.job.session = Some("earlier".into());
        bench.job.step = Some(("s1".into(), "First".into()));
        bench.job.requirements = vec!["pay".parse().unwrap()];
        bench.job.tests_passed = Some(false);
        bench.job.prompt = "two\nlines ".repeat(20_000);
        let expected = json!({
            "type": "job", "kind": "test", "job": "41", "attempt": 1, "session": "earlier",
            "prompt": bench.job.prompt, "schema": JobKind::Test.schema(),
            "repos": [{"name": "api", "path": bench.job.folder}],
            "requirement": {"key": "pay", "title": "Take payments"},
            "step": {"id": "s1", "title": "First"}, "requirements": ["pay"],
            "test": {"passed": false}, "model": null, "system_prompt": null,
        });
        assert_eq!(bench.run().await.end, RunEnd::Output(expected));
    });
}

#[test]
fn its_lines_become_signals_and_any_other_is_log_text() {
    isolated(async {
        let script = r#"
            printf '\357\273\277{"type": "session", "id": "abc"}\r\n'
            echo '{"type": "message", "text": "Working"}'
            echo '{"type": "usage", "input_tokens": 5, "output_tokens": 2, "cost_usd": 0.5}'
            echo '{"type": "usage", "input_tokens": 1, "cost_usd": null}'
            echo '{"type": "usage", "input_tokens": "many"}'
            printf '[1]\n{broken\n\377 bytes\n\n'
            sleep 600 &
        "#;
        let ran = agent(&format!("{script}{RESULT}; sleep 600")).await.run().await;
        assert_eq!(ran.end, done());
        assert_eq!((ran.session().unwrap(), ran.said(Message)), ("abc".into(), "Working".into()));
        assert_eq!(ran.usage(), Usage { input_tokens: 6, output_tokens: 2, cost_usd: Some(0.5) });
        let log = ran.said(Log);
        assert!(log.contains("many") && log.ends_with("[1]\n{broken\n\u{fffd} bytes"), "{log}");
    });
}

#[test]
fn each_way_to_end_has_its_outcome() {
    isolated(async {
        let at = "2030-01-02T03:04:05Z";
        let limited = format!(r#"echo '{{"type": "rate_limited", "retry_at": "{at}"}}'"#);
        assert_eq!(agent(&limited).await.run().await.end, RunEnd::RateLimited(at.parse().ok()));
        let vague = r#"echo '{"type": "rate_limited", "retry_at": "soon"}'"#;
        assert_eq!(agent(vague).await.run().await.end, RunEnd::RateLimited(None));

        let greedy =
            r#"i=0; while :; do i=$((i+1)); echo "{\"type\": \"permission\", \"id\": $i}"; done"#;
        for (script, code, message) in [
            (
                "echo 'out of cheese' >&2; exit 3",
                Code::AgentFailed,
                "code 3 and gave no result.\nout of cheese",
            ),
            ("echo nonsense", Code::AgentFailed, "code 0"),
            ("kill -9 $$", Code::AgentFailed, "code 137"),
            ("no-such-program", Code::NoAgent, "no-such-program"),
            (r#"echo '{"type": "result"}'"#, Code::InvalidOutput, "no `output`"),
            ("cat /dev/zero", Code::AgentFailed, "more than 64 MiB"),
            (greedy, Code::AgentFailed, "more than 32 requests"),
        ] {
            let ran = agent(script).await.run_with(async |_| None).await;
            assert_eq!(ran.error().code, code, "{script}");
            assert!(ran.error().message.contains(message), "{script}: {}", ran.error());
        }
    });
}

#[test]
fn a_missing_program_is_named() {
    isolated(async {
        let mut bench = agent(RESULT).await;
        let health = bench.health().await;
        assert!(health.installed && !health.sandboxed && health.problem.is_none());
        for command in ["/no/such/agent", "no-such-agent --flag", "'unclosed", ""] {
            bench.agent.command = Some(command.into());
            assert_eq!(bench.run().await.error().code, Code::NoAgent);
            assert!(!bench.health().await.installed);
        }
    });
}

#[test]
fn permissions_are_answered_on_its_input() {
    isolated(async {
        let script = r#"
            read -r job
            for id in 1 '"two"' 3; do
                echo "{\"type\": \"permission\", \"id\": $id, \"tool\": \"deploy\", \"summary\": \"Go\"}"
                read -r answer; echo "$answer" >> answers
            done
            echo '{"type": "permission", "id": 4, "tool": "deploy", "summary": "Go again"}'
        "#;
        let bench = agent(&format!("{script}{RESULT}")).await;
        let mut decisions = [Permission::Deny, Permission::GrantSession].into_iter();
        let ran = bench
            .run_with(async |signal| {
                let Signal::Ask { request, .. } = signal else { return None };
                let decision = decisions.next()?;
                Some(Control::Permission { request: request.clone(), decision, reason: None })
            })
            .await;
        let answers = bench.user.read(bench.file("answers"));
        let answers: Vec<Value> = answers.lines().map(|it| it.parse().unwrap()).collect();
        let answer = |id, decision| json!({"type": "permission", "id": id, "decision": decision});
        assert_eq!(
            answers,
            [answer(json!(1), "deny"), answer(json!("two"), "grant"), answer(json!(3), "grant")]
        );
        assert_eq!(ran.signals.last(), Some(&Signal::Withdrawn { request: "4".into() }));
        assert_eq!(ran.end, done());
    });
}

#[test]
fn a_silent_or_endless_run_is_stopped() {
    isolated(async {
        let mut silent = agent("exec >&- 2>&-; sleep 600").await;
        silent.config.silence_timeout = Duration::from_millis(300);
        let mut endless = agent("yes").await;
        endless.config.run_timeout = Duration::from_millis(300);
        for (bench, setting) in [(silent, "silence_timeout"), (endless, "run_timeout")] {
            let ran = bench.run().await;
            assert_eq!(ran.error().code, Code::Timeout);
            assert!(ran.error().next.as_ref().unwrap().contains(setting));
        }
    });
}

#[test]
fn waiting_for_a_person_spends_no_time() {
    isolated(async {
        const LIMIT: Duration = Duration::from_secs(4);
        let ask =
            r#"read -r job; echo '{"type": "permission", "id": 1}'; read -r answer; sleep 0.1"#;
        let mut bench = agent(&format!("{ask}; {RESULT}")).await;
        (bench.config.silence_timeout, bench.config.run_timeout) = (LIMIT, LIMIT);
        let ran = bench
            .run_with(async |signal| {
                let Signal::Ask { request, .. } = signal else { return None };
                tokio::time::sleep(LIMIT + Duration::from_secs(1)).await;
                let decision = Permission::Grant;
                Some(Control::Permission { request: request.clone(), decision, reason: None })
            })
            .await;
        assert_eq!(ran.end, done());
    });
}

#[test]
fn a_flood_fills_neither_memory_nor_disk() {
    isolated(async {
        let flood = r#"echo first; yes "$(head -c 50000 /dev/zero | tr '\0' x)" | head -8000"#;
        let bench = agent(&format!("{flood}; {RESULT}")).await;
        let ran = bench.run().await;
        assert_eq!(ran.end, done());
        assert!(
            matches!(ran.signals.last(), Some(Signal::Said(Log, text)) if text.contains("is cut"))
        );

        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        assert!(peak.parse::<u64>().unwrap() < 100 * 1024, "{peak} KiB for 400 MB of output");
        let raw = bench.user.read(&bench.job.raw_output);
        assert!(
            raw.len() <= RAW_OUTPUT_BYTES && raw.starts_with("first\n") && raw.ends_with("}}\n")
        );
        assert_eq!(bench.job.raw_output.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    });
}

#[test]
fn cancel_is_heard_while_nobody_reads_the_signals() {
    isolated(async {
        let bench = agent("yes").await;
        let ran = bench
            .run_with(async |_| {
                bench.cancel.cancel();
                while !bench.user.processes().is_empty() {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
                None
            })
            .await;
        assert_eq!(ran.end, RunEnd::Interrupted);
    });
}
