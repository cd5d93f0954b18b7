//! What a run does when all goes well.

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use workspace_core::model::Permission::{Deny, Grant, GrantSession};
use workspace_core::model::*;
use workspace_core::provider::{self, Control, Signal};

use crate::bench::{Bench, coded, shell};
use crate::isolation::isolated;
use crate::model::{INPUT_TOKENS, OUTPUT_TOKENS, Reply};

for_both_clis!(
    a_coder_edits_files_and_resumes_for_a_fix,
    a_person_decides_what_leaves_the_sandbox,
    a_question_is_answered_in_mid_run,
    a_prompt_is_only_text,
    an_image_reaches_the_model,
    steering_reaches_the_model_however_late,
    a_cancelled_run_leaves_nothing_and_can_resume,
    health_spends_no_token,
);

async fn a_coder_edits_files_and_resumes_for_a_fix(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.agent.system_prompt = Some("Mind the gap.".into());
    let edits = [
        Reply::Write(bench.file("a.txt"), "one\n".into()),
        shell("for word in two; do echo $word > b.txt; done; cat a.txt"),
    ];
    let first = bench.play(edits, &[]).await;
    assert_eq!(bench.git_status(), "?? a.txt\n?? b.txt\n");
    assert!(first.said(RunEventKind::Tool).contains(" a.txt\n$ for word in two;"));
    assert!(first.said(RunEventKind::ToolResult).contains("one"));
    assert!(bench.user.model.last_request().mentions("Mind the gap."));
    assert!(bench.user.model.last_request().mentions("Null when you report a blocker."));
    let usage = first.usage();
    assert_eq!((usage.input_tokens, usage.output_tokens), (3 * INPUT_TOKENS, 3 * OUTPUT_TOKENS));
    assert_eq!(usage.cost_usd.is_some(), provider == Provider::Claude);

    bench.job.kind = JobKind::Fix;
    bench.job.session = first.session();
    bench.job.prompt = "Fix the finding.".into();
    let second = bench.play([shell("echo three > b.txt")], &[]).await;
    assert_eq!(bench.user.read(bench.file("b.txt")), "three\n");
    assert_eq!(second.session(), first.session());
    let request = bench.user.model.last_request();
    assert!(
        ["Do the job.", "Fix the finding.", "Mind the gap."].iter().all(|it| request.mentions(it))
    );
    assert_eq!(second.usage().input_tokens, 2 * INPUT_TOKENS);
    assert!(second.usage().cost_usd <= usage.cost_usd);
    assert!(!bench.user.sh("tmp", "ls").contains("workspace-"), "a run's temp folder is left");
}

async fn a_person_decides_what_leaves_the_sandbox(provider: Provider) {
    let bench = Bench::new(provider).await;
    let note =
        |word: &str| Reply::Escalate(format!("echo {word} >> {:?}", bench.user.path("notes")));
    let replies = ["once", "once", "always", "always"].map(note);
    let ran = bench.play(replies, &[Grant, Deny, GrantSession]).await;
    assert_eq!(bench.user.read("notes"), "once\nalways\nalways\n");
    assert!(
        matches!(ran.asked()[0], Subject::ProviderPermission { summary, .. } if summary.contains("echo once"))
    );
    assert!(bench.user.model.last_request().mentions("Not on a Friday."));
    assert_eq!(bench.git_status(), "");
    assert_eq!(
        bench.user.sh("", "grep -rl 'echo always' home | grep -e settings -e rules -e toml || :"),
        ""
    );
}

async fn a_question_is_answered_in_mid_run(provider: Provider) {
    let bench = Bench::new(provider).await;
    let mut asked = false;
    bench.user.model.script(move |request| match std::mem::replace(&mut asked, true) {
        false => Reply::Ask("Which colour?".into()),
        true if request.mentions("Mauve, please") => Reply::Output(coded()),
        // Keeps the turn going until the answer is there.
        true => shell("sleep 0.2"),
    });
    let ran = bench
        .run_with(async |signal| {
            let Signal::Ask { request, .. } = signal else { return None };
            Some(Control::Answer { request: request.clone(), text: "Mauve, please".into() })
        })
        .await;
    let question =
        Question { text: "Which colour?".into(), choices: vec!["Red".into(), "Blue".into()] };
    assert_eq!(ran.asked(), [&Subject::RequirementClarification { questions: vec![question] }]);
    assert_eq!(ran.end, RunEnd::Output(coded()));
}

#[test]
fn a_codex_result_waits_for_the_answer_to_its_question() {
    isolated(async {
        let bench = Bench::new(Provider::Codex).await;
        let guess = serde_json::json!({"summary": "I guessed.", "blocker": null});
        let replies =
            [Reply::Ask("Which colour?".into()), Reply::Output(guess), Reply::Output(coded())];
        bench.user.model.queue(replies);
        let ran = bench
            .run_with(async |signal| {
                let Signal::Ask { request, .. } = signal else { return None };
                while !bench.user.read(&bench.job.raw_output).contains("turn/completed") {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
                Some(Control::Answer { request: request.clone(), text: "Mauve, please".into() })
            })
            .await;
        assert_eq!(ran.end, RunEnd::Output(coded()));
        assert!(bench.user.model.last_request().mentions("Mauve, please"));
    });
}

async fn a_prompt_is_only_text(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.user.write("home/diary", "Dear diary");
    let filler = "支付 ".repeat(40_000);
    bench.job.prompt = format!("/clear @{} {filler}", bench.user.path("home/diary").display());
    bench.play([], &[]).await;
    let request = bench.user.model.last_request();
    assert!(request.mentions(bench.job.prompt.trim_end()) && !request.mentions("Dear diary"));
}

/// One red pixel.
pub const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";

async fn an_image_reaches_the_model(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.user.sh("", &format!("echo {PNG} | base64 -d > mock-up.jpg"));
    bench.job.extras.images = vec![bench.user.path("mock-up.jpg")];
    bench.play([], &[]).await;
    let request = bench.user.model.last_request();
    assert!(request.mentions(PNG) && request.mentions("image/png"));

    bench.user.write("mock-up.jpg", "<svg/>");
    assert!(bench.run().await.error().message.contains("mock-up.jpg is not a PNG"));
}

/// It comes while the model is writing its result, so that result is not the job's.
async fn steering_reaches_the_model_however_late(provider: Provider) {
    let bench = Bench::new(provider).await;
    let told = CancellationToken::new();
    let early = Reply::Output(serde_json::json!({"summary": "Too early.", "blocker": null}));
    let early = Reply::Held(told.clone(), Box::new(early));
    bench.user.model.script(move |request| match request.mentions("Use tabs") {
        true => Reply::Output(coded()),
        false => early.clone(),
    });
    let ran = bench
        .run_with(async |signal| {
            if matches!(signal, Signal::Said(RunEventKind::Steer, _)) {
                told.cancel();
            }
            let Signal::Session(_) = signal else { return None };
            while bench.user.model.requests().is_empty() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            Some(Control::Steer { text: "Use tabs".into() })
        })
        .await;
    assert_eq!(ran.end, RunEnd::Output(coded()));
    assert_eq!(ran.said(RunEventKind::Steer), "Use tabs");
}

async fn a_cancelled_run_leaves_nothing_and_can_resume(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    for sandbox in [Sandbox::WorkspaceWrite, Sandbox::FullAccess] {
        bench.agent.sandbox = sandbox;
        bench.user.model.queue([shell("setsid sleep 600 & sleep 600")]);
        let cancel = async {
            let is_sleep = |command: &&String| command.starts_with("sleep");
            while bench.user.processes().iter().filter(is_sleep).count() < 2 {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            bench.cancel.cancel();
        };
        let (ran, ()) = tokio::join!(bench.run(), cancel);
        assert_eq!(ran.end, RunEnd::Interrupted);
        assert_eq!(bench.user.sh(bench.file(""), "ls -A"), ".git\nREADME.md\n");
        bench.cancel = Default::default();
        bench.job.session = ran.session();
    }
    bench.job.prompt = "Go on.".into();
    bench.play([], &[]).await;
    assert!(bench.user.model.last_request().mentions("Do the job."));
}

async fn health_spends_no_token(provider: Provider) {
    let bench = Bench::new(provider).await;
    let health = bench.health().await;
    assert_eq!(health.problem, None);
    assert!(health.installed && health.sandboxed && health.signed_in == Some(true));
    let pinned = format!("\"{}\"", health.version.unwrap());
    assert!(include_str!("package.json").contains(&pinned), "Run `tests/agents/install`.");
    assert!(bench.user.model.requests().is_empty());
    let found = provider::locate(provider, &bench.machine().environment);
    assert_eq!(found, Some(bench.user.path(format!("bin/{provider}"))));
}
