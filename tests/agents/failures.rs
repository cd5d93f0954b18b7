//! How each way that a CLI or its model fails ends the run.

use jiff::Timestamp;
use workspace_core::Code;
use workspace_core::model::*;

use crate::bench::{Bench, Ran};
use crate::model::Reply;

for_both_clis!(
    a_refused_key_blocks_at_once,
    no_credential_says_how_to_sign_in,
    a_usage_limit_gives_its_reset_time,
    a_long_rate_limit_is_not_waited_out,
    what_no_retry_mends_blocks_and_an_overload_waits,
    prose_is_no_result,
    a_lost_or_overgrown_session_is_given_up,
    a_dead_network_ends_the_run,
    a_missing_cli_says_how_to_install_it,
);

async fn always(bench: &Bench, reply: Reply) -> Ran {
    bench.user.model.script(move |_| reply.clone());
    bench.run().await
}

async fn a_refused_key_blocks_at_once(provider: Provider) {
    let bench = Bench::new(provider).await;
    let ran = always(&bench, Reply::Error(401, "authentication_error", "Invalid key")).await;
    assert_eq!(ran.error().code, Code::SignIn);
    assert!(ran.error().next.as_ref().unwrap().contains("login`"));
    assert!(bench.user.model.requests().len() <= 3);
}

async fn no_credential_says_how_to_sign_in(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.user.unset("SCRIPTED_ACCESS");
    bench.user.unset("ANTHROPIC_API_KEY");
    assert_eq!(bench.run().await.error().code, Code::SignIn);
    let health = bench.health().await;
    assert!(health.installed && !health.usable() && health.signed_in == Some(false));
    assert_eq!(health.problem.unwrap().code, Code::SignIn);
}

async fn a_usage_limit_gives_its_reset_time(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    // Only a subscription has such limits.
    bench.user.unset("ANTHROPIC_API_KEY");
    bench.user.set("CLAUDE_CODE_OAUTH_TOKEN", crate::user::KEY);
    let resets = Timestamp::now().as_second() + 7200;
    let ran = always(&bench, Reply::UsageLimit(resets)).await;
    assert_eq!(ran.end, RunEnd::RateLimited(Timestamp::from_second(resets).ok()));

    bench.job.session = Some(ran.session().unwrap());
    bench.play([], &[]).await;
}

async fn a_long_rate_limit_is_not_waited_out(provider: Provider) {
    let bench = Bench::new(provider).await;
    assert_eq!(always(&bench, Reply::RetryAfter(7200)).await.end, RunEnd::RateLimited(None));
}

async fn what_no_retry_mends_blocks_and_an_overload_waits(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    bench.user.set("CLAUDE_CODE_MAX_RETRIES", "0");
    let [unpaid, capped, unknown, overloaded] = match provider {
        Provider::Codex => [
            Reply::Error(429, "insufficient_quota", "No credit"),
            Reply::Error(429, "project_spend_limit_exceeded", "Over the limit"),
            Reply::Error(400, "model_not_found", "No such model"),
            Reply::Error(503, "server_is_overloaded", "Overloaded"),
        ],
        _ => [
            Reply::Error(400, "invalid_request_error", "Your credit balance is too low"),
            Reply::Error(
                403,
                "permission_error",
                "OAuth authentication is currently not allowed for this organization.",
            ),
            Reply::Error(404, "not_found_error", "model: gone"),
            Reply::Error(529, "overloaded_error", "Overloaded"),
        ],
    };
    for reply in [unpaid, capped] {
        let ran = always(&bench, reply).await;
        assert_eq!(ran.error().code, Code::SignIn);
        assert!(ran.error().message.contains("cannot be billed"));
    }
    let ran = always(&bench, unknown).await;
    assert_eq!(ran.error().code, Code::NoAgent);
    assert!(ran.error().next.as_ref().unwrap().contains("--model"));
    assert_eq!(always(&bench, overloaded).await.end, RunEnd::RateLimited(None));
}

async fn prose_is_no_result(provider: Provider) {
    let bench = Bench::new(provider).await;
    let ran = always(&bench, Reply::Say(r#"I would say {"summary": "done"}."#.into())).await;
    assert_eq!(ran.error().code, Code::InvalidOutput);
    assert!(ran.said(RunEventKind::Message).contains("I would say") && ran.session().is_some());
}

async fn a_lost_or_overgrown_session_is_given_up(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    assert!(matches!(always(&bench, Reply::ContextOverflow).await.end, RunEnd::SessionLost(_)));
    bench.job.session = Some("d0ace03e-dea8-4bee-9f62-45d96e697c4a".into());
    assert!(matches!(bench.run().await.end, RunEnd::SessionLost(_)));
}

async fn a_dead_network_ends_the_run(provider: Provider) {
    let mut bench = Bench::new(provider).await;
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let closed = format!("http://{closed}");
    bench.user.set("ANTHROPIC_BASE_URL", &closed);
    if provider == Provider::Codex {
        let config = bench.user.read("home/.codex/config.toml");
        bench.user.write("home/.codex/config.toml", config.replace(&bench.user.model.url, &closed));
    }
    assert_eq!(bench.run().await.error().code, Code::AgentFailed);
}

async fn a_missing_cli_says_how_to_install_it(provider: Provider) {
    let bench = Bench::new(provider).await;
    // The first is an npm wrapper whose `node` is not on the PATH.
    let wrapper =
        format!("rm {provider}; echo '#!/usr/bin/env no-node' > {provider}; chmod +x {provider}");
    for script in [wrapper, format!("rm {provider}")] {
        bench.user.sh("bin", &script);
        let ran = bench.run().await;
        assert_eq!(ran.error().code, Code::NoAgent);
        assert!(ran.error().next.as_ref().unwrap().contains("npm install -g"));
        assert_eq!(bench.health().await.problem.unwrap().code, Code::NoAgent);
    }
}
