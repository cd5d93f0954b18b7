//! Runs one of a repo's commands, and judges it.

use std::path::Path;
use std::time::Instant;

use super::report::{self, Report, junit};
use super::{environment, output, writable};
use crate::disk::blocking;
use crate::limits::{MIB, excerpt};
use crate::model::{Repo, TestResult, Verdict};
use crate::process::Spec;
use crate::secret::Redactor;
use crate::{Machine, Result};

/// The most output that is read for counts.
const READ_BYTES: usize = 16 * MIB;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Setup,
    /// The command need not run any test.
    Check,
    Test,
}

/// A command that fails is a result, not an error. Dropping the future ends the command.
pub async fn run(
    machine: &Machine,
    repo: &Repo,
    worktree: &Path,
    command: &str,
    purpose: Purpose,
) -> Result<TestResult> {
    let owned = (machine.clone(), repo.clone(), worktree.to_owned());
    let (environment, places, redactor, reports) = blocking(move || {
        let (machine, repo, worktree) = &owned;
        let environment =
            environment(machine, repo, worktree)?.without_model_keys().with("CI", "true");
        let places = writable::places(machine, repo, worktree, &environment, purpose);
        let redactor = Redactor::for_repo(machine, repo);
        Ok((environment, places, redactor, junit::Watch::start(worktree)))
    })
    .await?;
    // One pipe for both streams keeps them in order.
    let words = ["/bin/sh", "-c", r#"exec /bin/sh -c -- "$0" sh 2>&1"#, command];
    let (words, confined) = (words.map(Into::into).into(), places.as_ref().map(|_| repo.clone()));
    let spec = Spec {
        words: match places {
            Some(places) => machine.launcher.confined(places, words),
            None => words,
        },
        folder: worktree.to_owned(),
        environment,
        exclusive: Some(worktree.to_owned()),
    };
    let started = Instant::now();
    let ran = machine.launcher.run(&spec, b"", machine.config.command_timeout, READ_BYTES).await?;
    let duration_ms = started.elapsed().as_millis() as u64;

    // A failure on a full disk says nothing about the code.
    if ran.exit != Some(0) {
        crate::space::check(machine)?;
    }
    let command = command.to_owned();
    let judge = move || {
        let whole = ran.stdout.len() <= READ_BYTES;
        let raw = [ran.stdout, ran.stderr].concat();
        let raw = String::from_utf8_lossy(&raw);
        // A flood gives no counts, so only its ends are worth reading.
        let plain = output::plain(&if whole { raw } else { excerpt(&raw, MIB / 4).into() });
        let text = redactor.redact(&plain);
        let mut report = report::read(&command, &text, reports.finish());
        if !whole {
            report.lose_counts();
        }
        let verdict = verdict(ran.exit, &report, purpose);
        let (counts, failing, all_named) = report.finish(verdict);
        let advice = confined.filter(|_| verdict != Verdict::Passed);
        let advice = advice.and_then(|repo| writable::advice(&repo, &text)).unwrap_or_default();
        TestResult {
            command: redactor.redact(&command).into(),
            verdict,
            exit_code: ran.exit,
            counts,
            failing: failing.iter().map(|name| redactor.redact(name).into_owned()).collect(),
            all_named,
            output: output::shorten(&text, verdict) + &advice,
            duration_ms,
        }
    };
    blocking(move || Ok(judge())).await
}

pub(super) fn verdict(exit: Option<i32>, report: &Report, purpose: Purpose) -> Verdict {
    match exit {
        None => Verdict::TimedOut,
        Some(126 | 127) => Verdict::CannotStart,
        Some(exit) if report.ran_nothing(exit) => match purpose {
            Purpose::Test => Verdict::NoTests,
            Purpose::Setup | Purpose::Check => Verdict::Passed,
        },
        Some(0) => Verdict::Passed,
        Some(_) => Verdict::Failed,
    }
}
