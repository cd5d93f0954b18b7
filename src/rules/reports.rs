//! The Markdown of the artifacts that the engine writes.

use super::text::{list, one_line};
use crate::model::*;

pub(super) fn review(review: &ReviewOutput, passed: bool) -> String {
    let verdict = match (passed, review.passed) {
        (true, _) => "Passed",
        (false, false) => "Failed",
        (false, true) => "Failed: a finding is worse than the policy allows",
    };
    let mut text = format!("# {verdict}\n\n{}\n", review.summary);
    for issue in &review.issues {
        text += &format!(
            "\n## [{}] {}\n\n{}\n",
            issue.severity,
            one_line(&issue.title),
            issue.evidence
        );
        if !issue.suggestion.is_empty() {
            text += &format!("\nSuggestion: {}\n", issue.suggestion);
        }
    }
    text
}

pub(super) fn plan(steps: &[PlannedStep]) -> String {
    let mut text = String::from("# Plan\n");
    let mut above: &[String] = &[];
    for step in steps {
        let shared = above.iter().zip(&step.headings).take_while(|(a, b)| a == b).count();
        let marks = |depth: usize| "#".repeat(depth + 2);
        for (depth, heading) in step.headings.iter().enumerate().skip(shared) {
            text += &format!("\n{} {heading}\n", marks(depth));
        }
        above = &step.headings;
        text += &format!("\n{} {}: {}\n\n", marks(above.len()), step.id, step.title);
        if step.read_only {
            text += "Read-only.\n\n";
        }
        if !step.depends_on.is_empty() {
            text += &format!("After {}.\n\n", list(&step.depends_on));
        }
        text += &format!("{}\n", step.instructions);
    }
    text
}

pub(super) fn implementation(cycle: &Cycle) -> String {
    let steps = cycle.steps.iter().map(|step| {
        let summary = match step.skipped {
            Some(Skip::Waived) => "Waived.",
            _ => step.work.summary.as_deref().unwrap_or_default(),
        };
        format!("\n## {}: {}\n\n{summary}\n", step.plan.id, step.plan.title)
    });
    format!("# What the coder says it did\n{}", steps.collect::<String>())
}

/// The engine's own results come first, since the agent's account is not evidence.
pub(super) fn test_run(run: &TestRun, account: &str) -> String {
    format!("# Test run {}: {}\n\n{}\n{account}\n", run.id, run.status, test_results(run))
}

pub(super) fn test_results(run: &TestRun) -> String {
    let line = |repo: &TestedRepo| {
        let result = match (&repo.untested, &repo.result) {
            (Some(reason), _) => format!("**untested** ({})", one_line(reason)),
            (None, Some(result)) => format!("`{}` {}", one_line(&result.command), result.words()),
            (None, None) => "not run".into(),
        };
        let flaky =
            repo.flaky.as_ref().map(|it| format!("; **flaky**, as the first run {}", it.words()));
        let result = result + &flaky.unwrap_or_default();
        format!("- {} at {}: {result}\n", repo.repo, repo.integration.release.commit.short())
    };
    run.repos.iter().map(line).collect()
}
