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

mod bench;
mod command;
mod confinement;
mod failures;
mod isolation;
mod model;
mod user;
mod working;
