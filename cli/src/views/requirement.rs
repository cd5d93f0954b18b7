use workspace_core::model::*;
use workspace_core::rules::requirement::RequirementAction;
use workspace_web::dto::*;

use crate::terminal::Page;
use crate::terminal::text::{self, maybe, time, words};

pub const HEADER: [&str; 4] = ["key", "state", "repos", "title"];

pub fn row(it: &RequirementSummary) -> [String; 4] {
    let repos = text::list(it.repos.iter().map(|it| &it.name));
    [it.key.to_string(), state(it), repos, it.title.clone()]
}

/// How it stands after a command.
pub fn brief(page: &mut Page, it: &RequirementDetail) {
    page.line(format_args!("Requirement {}: {}", it.key, state(it)));
    for repo in &it.repos {
        page.field(repo.name.as_str(), maybe(repo.path.as_ref()));
    }
    ways_on(page, it);
}

pub fn show(page: &mut Page, it: &RequirementDetail) {
    page.heading(format_args!("{}: {}", it.key, it.title));
    page.field("State", state(it));
    page.field("Mode", mode(it.mode, it.autopilot));
    page.field("Priority", it.priority);
    page.field("Labels", text::list(&it.labels));
    page.field("Due", maybe(it.due));
    page.field("After", text::list(&it.after));
    for file in &it.attachments {
        page.field("Attachment", format_args!("{}: {}", file.id, file.name));
    }
    page.field("Release", maybe(it.release.as_ref()));
    page.field("Job", maybe(it.job));
    page.field("Usage", super::usage(&it.usage));
    let tokens = it.budget.tokens.map(|it| format!("{it} tokens"));
    page.field(
        "Budget",
        text::list(tokens.into_iter().chain(it.budget.cost_usd.map(|it| format!("${it:.2}")))),
    );
    page.field("Updated", time(it.updated_at));
    super::waivers(page, &it.waivers);
    if !it.description.is_empty() {
        page.heading("Description");
        page.quote(&it.description);
    }
    if !it.acceptance_criteria.is_empty() {
        page.heading("Acceptance criteria");
        it.acceptance_criteria.iter().for_each(|it| page.quote(format_args!("- {it}")));
    }
    for (repo, evidence) in it.repos.iter().zip(&it.evidence) {
        page.heading(format_args!("{} → {}", repo.name, repo.target));
        page.field("Branch", maybe(repo.branch.as_ref()));
        page.field("Commit", maybe(repo.head_sha.as_ref().map(Sha::short)));
        page.field("Worktree", maybe(repo.path.as_ref()));
        page.field("Target alone", maybe(evidence.baseline.as_ref().map(baseline)));
        page.field("Last check", maybe(evidence.check.as_ref().map(result)));
    }
    if let Some(cycle) = it.cycles.last().filter(|it| !it.steps.is_empty()) {
        page.heading("Plan");
        for step in &cycle.steps {
            let state = match step.skipped {
                Some(why) => why.into(),
                None if step.started => phase(step.work.phase),
                None => "to do",
            };
            let under: String = step.headings.iter().map(|it| format!("{it} › ")).collect();
            page.field(state, format_args!("{}: {under}{}", step.id, step.title));
            page.field("", maybe(step.folder.as_ref()));
        }
        if cycle.steps.iter().all(|it| it.work.phase == WorkPhase::Passed) {
            page.field(phase(cycle.final_review.phase), "The whole change");
        }
    }
    if !is_closed(it) {
        page.gap();
        ways_on(page, it);
    }
}

fn is_closed(it: &RequirementSummary) -> bool {
    [RequirementStatus::Completed, RequirementStatus::Cancelled].contains(&it.status)
}

pub fn state(it: &RequirementSummary) -> String {
    let stage = match (it.status, it.workflow_status) {
        (RequirementStatus::Cancelled | RequirementStatus::CleanupPending, _) | (_, None) => {
            words(it.status)
        }
        (_, Some(stage)) => words(stage),
    };
    if it.health == Health::Queued && it.job.is_none() && !it.waiting_for.is_empty() {
        return format!("{stage}, after {}", text::list(&it.waiting_for));
    }
    // All that can still run then is the cleanup.
    let health = if is_closed(it) && it.block.is_none() { Health::Idle } else { it.health };
    super::state(stage, health) + if it.archived { ", archived" } else { "" }
}

pub fn mode(mode: Mode, autopilot: bool) -> &'static str {
    match mode {
        Mode::Manual => "manual",
        Mode::AiNative if autopilot => "AI-native",
        Mode::AiNative => "AI-native, without autopilot",
    }
}

/// Whether the target builds and passes without the change.
pub fn baseline(it: &Baseline) -> String {
    match (&it.error, &it.result) {
        (Some(error), _) => format!("could not be tested: {error}"),
        (None, Some(tests)) => result(tests),
        (None, None) => "no test command is known".into(),
    }
}

fn result(it: &TestResult) -> String {
    format!("`{}` {}", it.command, it.words())
}

fn phase(phase: WorkPhase) -> &'static str {
    match phase {
        WorkPhase::Write => "coding",
        WorkPhase::Ask => "needs you",
        WorkPhase::Commit => "checking",
        WorkPhase::Review => "in review",
        WorkPhase::Merge => "merging",
        WorkPhase::Passed => "passed",
    }
}

pub fn ways_on(page: &mut Page, it: &RequirementSummary) {
    // No way on from a block leads anywhere before it is resumed.
    let block = it.block.as_ref().filter(|_| it.health != Health::Paused);
    super::ways_on(page, &Owner::Requirement(it.key.clone()), block, it.approval, next(it));
}

/// What moves it on while it rests.
pub fn step(it: &RequirementSummary) -> Option<RequirementAction> {
    use RequirementAction::*;
    [Accept, Resume, Finish, Develop, AddToRelease]
        .into_iter()
        .find(|step| it.actions.contains(step))
}

pub fn next(it: &RequirementSummary) -> Option<String> {
    let (key, owner) = (&it.key, Owner::Requirement(it.key.clone()));
    if matches!(it.health, Health::Running | Health::Queued) {
        return Some(format!("workspace ship --resume {key}"))
            .filter(|_| it.mode == Mode::AiNative && !is_closed(it));
    }
    if let Some(release) = it.release.as_ref().filter(|_| it.status == RequirementStatus::Ready) {
        return Some(format!("workspace release show {release}"));
    }
    Some(match step(it)? {
        RequirementAction::AddToRelease => format!("workspace release create TITLE --req {key}"),
        finish @ RequirementAction::Finish if it.mode == Mode::Manual => {
            format!("When the change is made: {}", owner.command(finish))
        }
        action => owner.command(action),
    })
}
