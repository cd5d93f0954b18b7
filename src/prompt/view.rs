//! The values that the prompt templates are filled with.

use serde_json::{Value, json};

use super::{Briefing, is_resumed, rejection, requirements, scrutiny};
use crate::limits::KIB;
use crate::model::*;
use crate::provider::AssignedRepo;
use crate::work::Scope;
use crate::{Result, git, rules};

/// The most diff text in one prompt. The agent reads the rest with git.
const DIFF_BYTES: usize = 160 * KIB;
const LISTED_FILES: usize = 500;

pub(super) fn designs(requirement: &Requirement) -> Option<Designs> {
    requirement.design.finals.or(requirement.design.latest)
}

pub(super) fn of(
    briefing: &Briefing,
    settings: &Settings,
    repos: &[AssignedRepo],
) -> Result<Value> {
    let Briefing { scope, job, run, bugs, .. } = briefing;
    let mut room = DIFF_BYTES;
    let repos = repos.iter().map(|it| repo(briefing, settings.repo(&it.name)?, it, &mut room));
    let all = requirements(scope);
    let policy = if job.kind == JobKind::AnalysisReview {
        PolicyKind::Analysis
    } else {
        PolicyKind::Development
    };
    let mut view = json!({
        "kind": job.kind,
        "resumed": is_resumed(job, run),
        "interrupted": job.runs.len() > 1 && job.kind.writes(),
        "rejected": rejection(job),
        "max_severity": rules::policy_for(settings, policy, all)?.max_severity,
        "repos": repos.collect::<Result<Vec<_>>>()?,
        "requirements": all.iter().map(|it| requirement(briefing, it)).collect::<Vec<_>>(),
        "bugs": bugs,
    });
    match scope {
        Scope::Requirement(it) => {
            let (work, step) = (it.work(job.part()), it.step(job.part()));
            view["feedback"] = json!(work.feedback);
            view["merging"] = json!(work.merging);
            view["findings"] = json!(work.findings.and_then(|id| briefing.texts.get(&id)));
            view["step"] = json!(step.map(|step| &step.plan));
            view["beside_others"] = json!(step.is_some_and(|step| step.track.is_some()));
            view["note"] = json!(it.cycle().and_then(|cycle| cycle.note.as_ref()));
            view["steps"] = it.steps().iter().map(planned).collect();
            // The last plan that was given up or overtaken by a change.
            let mut earlier = it.cycles.iter().rev().skip(usize::from(it.cycle().is_some()));
            let earlier = earlier.find(|cycle| cycle.plan.is_some());
            view["earlier_steps"] = earlier.iter().flat_map(|it| &it.steps).map(planned).collect();
        }
        Scope::Release { release, test_run, .. } => {
            view["green"] = json!(test_run.as_ref().is_some_and(|run| release.is_green(run)));
            view["blame"] = json!(test_run.as_ref().and_then(|run| run.blame.as_ref()));
            view["tested"] =
                test_run.iter().flat_map(|run| &run.repos).map(|it| json!(it.repo)).collect();
            view["findings"] =
                json!(release.resolving.findings.and_then(|id| briefing.texts.get(&id)));
            let conflicts = release.repos.iter().filter_map(|it| it.conflict.as_ref());
            let involved = conflicts.flat_map(|it| it.with.iter().chain(&it.requirement));
            view["involved"] = json!(involved.collect::<Vec<_>>());
        }
    }
    Ok(view)
}

fn planned(step: &Step) -> Value {
    let state = match step.skipped {
        Some(Skip::Waived) => "waived by the user",
        _ if step.is_done() => "done",
        _ => "",
    };
    let found = step.work.summary.as_ref().filter(|_| step.plan.read_only);
    json!({"plan": step.plan, "state": state, "found": found})
}

fn requirement(briefing: &Briefing, it: &Requirement) -> Value {
    let text = |id: fn(Designs) -> ArtifactId| {
        designs(it).and_then(|designs| briefing.texts.get(&id(designs)))
    };
    json!({
        "key": it.key,
        "title": it.title,
        "description": it.description,
        "criteria": it.criteria,
        "attachments": briefing.attached.iter().filter(|file| file.of == it.key).collect::<Vec<_>>(),
        "clarifications": it.clarifications,
        "repos": it.repos.iter().map(|it| &it.repo).collect::<Vec<_>>(),
        "requirement_design": text(|it| it.requirement_design_id),
        "technical_design": text(|it| it.technical_design_id),
    })
}

fn repo(
    briefing: &Briefing,
    repo: &Repo,
    assigned: &AssignedRepo,
    room: &mut usize,
) -> Result<Value> {
    let mut view = json!({
        "name": repo.name,
        "path": assigned.path.to_string_lossy(),
        "check": repo.check,
        "test": repo.test,
    });
    // The target's commit, and the span that is under review.
    let (target, span) = match &briefing.scope {
        Scope::Requirement(requirement) => {
            let feature = requirement.feature(&repo.name);
            let change = feature.and_then(|it| it.change.as_ref());
            view["result"] = result(feature.and_then(|it| it.check.as_ref()));
            view["baseline"] = result(feature.and_then(|it| it.baseline.as_ref()?.result.as_ref()));
            let from =
                requirement.step(briefing.job.part()).and_then(|step| step.from.get(&repo.name));
            (
                change.map(|it| &it.base.commit),
                change.map(|it| (from.unwrap_or(&it.base.commit), &it.head.commit)),
            )
        }
        Scope::Release { release, test_run, .. } => {
            let integration = release.repo(&repo.name).and_then(|it| it.integration.as_ref());
            let tested = test_run.iter().flat_map(|it| &it.repos).find(|it| it.repo == repo.name);
            view["result"] = result(tested.and_then(|it| it.result.as_ref()));
            view["untested"] = json!(tested.and_then(|it| it.untested.as_ref()));
            view["failing_on_target"] = json!(tested.map_or(&[][..], |it| &it.failing_on_target));
            view["flaky"] = result(tested.and_then(|it| it.flaky.as_ref()));
            view["conflict"] = json!(release.repo(&repo.name).and_then(|it| it.conflict.as_ref()));
            view["by_hand"] = json!(integration.is_some_and(|it| it.by_hand));
            (
                integration.map(|it| &it.target.commit),
                integration.map(|it| (&it.target.commit, &it.release.commit)),
            )
        }
    };
    // From the target, so that a coder cannot write its own or its reviewer's instructions.
    let instructions =
        target.map(|commit| git::instructions(&assigned.mirror, commit)).transpose()?;
    view["instructions"] = json!(instructions.unwrap_or_default());
    view["span"] = json!(span);
    let judges =
        matches!(briefing.job.kind, JobKind::StepReview | JobKind::FinalReview | JobKind::Test);
    view["diff"] = Value::Null;
    if let Some(span) = span.filter(|_| judges) {
        scrutiny::add(&mut view, &briefing.scope, &briefing.job, repo, &assigned.mirror, span)?;
        view["diff"] = diff(git::diff(&assigned.mirror, span.0, span.1)?, room);
    }
    Ok(view)
}

fn result(result: Option<&TestResult>) -> Value {
    let view = |it: &TestResult| {
        let passed = it.verdict == Verdict::Passed;
        json!({"command": it.command, "words": it.words(), "passed": passed, "output": it.output})
    };
    result.map(view).into()
}

/// The smallest patches are shown first, so that a lock file does not crowd out the code.
fn diff(mut diff: git::Diff, room: &mut usize) -> Value {
    diff.files.sort_by_key(|file| (file.truncated, file.patch.len()));
    let fits = |file: &&git::FileDiff| {
        let left = room.checked_sub(file.patch.len()).filter(|_| !file.truncated);
        left.map(|left| *room = left).is_some()
    };
    let count = diff.files.iter().take_while(fits).count();
    let (shown, left_out) = diff.files.split_at_mut(count);
    shown.sort_by(|a, b| a.path.cmp(&b.path));
    let line = |file: &git::FileDiff| {
        format!("{} ({}, +{} -{})", file.path, file.status, file.added, file.removed)
    };
    json!({
        "patch": shown.iter().map(|file| file.patch.as_str()).collect::<String>(),
        "left_out": left_out.iter().take(LISTED_FILES).map(line).collect::<Vec<_>>(),
        "left_out_count": left_out.len(),
    })
}
