//! The real Codex and Claude Code CLIs against a scripted model, and the `command` provider.
//!
//! Run `tests/agents/install` once, then `cargo test --features real-agents --test agents`.

/// Makes two tests of each named `async fn(Provider)`: one for Codex, one for Claude Code.
macro_rules! for_both_clis {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use workspace_core::model::Provider;

            #[test]
            fn codex() {
                crate::isolation::isolated(super::$test(Provider::Codex));
            }

            #[test]
            fn claude() {
                crate::isolation::isolated(super::$test(Provider::Claude));
            }
        }
    )+};
}

#[path = "../harness/mod.rs"]
mod harness;

mod acp;
mod bench;
mod chat;
mod command;
mod confinement;
mod coordinator;
mod desk;
mod failures;
mod isolation;
mod model;
mod ship;
mod unattended;
mod user;
mod working;

#[test]
fn every_file_is_a_module() {
    harness::assert_no_forgotten_modules("agents");
}
