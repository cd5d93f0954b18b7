use workspace_core::model::*;
use workspace_core::rules::release::ReleaseAction;
use workspace_web::dto::*;

use crate::terminal::Page;
use crate::terminal::text::{self, maybe, time, words};

pub(super) const NAMED_TESTS: usize = 20;

pub fn row(it: &ReleaseSummary) -> [String; 4] {
    [it.key.to_string(), state(it), it.requirements.len().to_string(), it.title.clone()]
}

/// How it stands after a command.
pub fn brief(page: &mut Page, it: &ReleaseDetail) {
    page.line(format_args!("Release {}: {}", it.key, state(it)));
    page.field("Stale", maybe(it.stale_reason.as_ref()));
    for repo in &it.repos {
        page.field(repo.name.as_str(), published(repo).or(repo.path.clone()).unwrap_or_default());
        page.field("Conflict in", maybe(repo.conflict.as_ref().map(|it| it.files.join("\n"))));
    }
    ways_on(page, it);
}

pub fn show(page: &mut Page, it: &ReleaseDetail) {
    page.heading(format_args!("{}: {}", it.key, it.title));
    page.field("State", state(it));
    page.field("Stale", maybe(it.stale_reason.as_ref()));
    page.field("Mode", super::requirement::mode(it.mode, it.autopilot));
    page.field("Requirements", text::list(&it.requirements));
    page.field("Culprits", text::list(&it.culprits));
    page.field(
        "Test run",
        maybe(it.test_run.as_ref().map(|run| format!("{}, {}", run.id, words(run.status)))),
    );
    page.field("Usage", super::usage(&it.usage));
    page.field("Updated", time(it.updated_at));
    super::waivers(page, &it.waivers);
    for repo in &it.repos {
        page.heading(format_args!("{} → {}", repo.name, repo.target));
        page.field("Branch", maybe(repo.branch.as_ref()));
        page.field("Commit", maybe(repo.release_sha.as_ref().map(Sha::short)));
        page.field("Worktree", maybe(repo.path.as_ref()));
        page.field("Conflict in", maybe(repo.conflict.as_ref().map(|it| it.files.join("\n"))));
        page.field("Published", maybe(repo.published_sha.as_ref()));
        page.field("Delivery", maybe(repo.handover.as_ref().map(Handover::words)));
        tests(page, it, &repo.name);
    }
    if !it.open_bugs.is_empty() {
        page.heading("Open bugs");
        for bug in &it.open_bugs {
            page.field(
                &bug.id.to_string(),
                format_args!("{} in {}: {}", bug.requirement, bug.repo, bug.title),
            );
        }
    }
    if ![ReleaseStatus::Published, ReleaseStatus::Cancelled].contains(&it.status) {
        page.gap();
        ways_on(page, it);
    }
}

/// What the current test run says of one repo, and what casts doubt on that.
pub fn tests(page: &mut Page, it: &ReleaseDetail, repo: &RepoName) {
    result(page, it, repo);
    super::evidence::doubts(page, it, repo);
}

fn result(page: &mut Page, it: &ReleaseDetail, repo: &RepoName) {
    let mut tested = it.test_run.iter().flat_map(|run| &run.repos);
    let Some(tested) = tested.find(|it| it.repo == *repo) else { return };
    if let Some(reason) = &tested.untested {
        return page.warn(format_args!("  Untested: {reason}"));
    }
    let command = |it: &TestCommand| format!("{} ({})", it.command, words(it.source));
    page.field("Test command", maybe(tested.command.as_ref().map(command)));
    let Some(result) = &tested.result else { return };
    page.field(
        "Tests",
        result.words() + if result.counts.is_none() { ", with no count in the output" } else { "" },
    );
    let mut failing: Vec<_> = result.failing.iter().take(NAMED_TESTS).cloned().collect();
    if result.failing.len() > NAMED_TESTS {
        failing.push(format!("and {} more", result.failing.len() - NAMED_TESTS));
    }
    page.field("Failing", failing.join("\n"));
}

/// What a publish makes of a change to this repo.
pub fn delivery(repo: &RepoView) -> &'static str {
    match (repo.deliver, repo.kind) {
        (Deliver::Pr, _) => "a pull request",
        (Deliver::Document, _) => "a report and a patch series; the target stays as it is",
        (Deliver::Merge, RepoKind::Plain) => "the changed files, written to the folder",
        (Deliver::Merge, RepoKind::Svn) => "an SVN commit of the changed files",
        (Deliver::Merge, RepoKind::Git) if repo.squash => "one plain commit",
        (Deliver::Merge, RepoKind::Git) => "a merge commit",
    }
}

pub fn published(repo: &ReleaseRepoView) -> Option<String> {
    if let Some(handover) = &repo.handover {
        return Some(handover.words());
    }
    Some(format!("published to {} as {}", repo.target, repo.published_sha.as_ref()?.short()))
}

pub fn state(it: &ReleaseSummary) -> String {
    let stage = match (it.status, it.workflow_status) {
        (ReleaseStatus::Integrated, Some(stage)) => words(stage),
        (status, _) => words(status),
    };
    super::state(stage, it.health) + &maybe(it.behind.as_ref().map(|key| format!(" behind {key}")))
}

pub fn ways_on(page: &mut Page, it: &ReleaseSummary) {
    super::ways_on(page, &Owner::Release(it.key.clone()), it.block.as_ref(), it.approval, next(it));
    if it.actions.contains(&ReleaseAction::DropCulprits) {
        let culprits = text::list(&it.culprits);
        page.next([format!(
            "To ship the rest without {culprits}: workspace release drop-culprits {}",
            it.key
        )]);
    }
}

/// What moves it on while it rests.
pub fn step(it: &ReleaseSummary) -> Option<ReleaseAction> {
    use ReleaseAction::*;
    [Publish, Test, Integrate].into_iter().find(|step| it.actions.contains(step))
}

pub fn awaits_merge(it: &ReleaseSummary) -> bool {
    let mut requests = it.repos.iter().filter_map(|it| it.handover.as_ref()?.request());
    requests.any(|it| it.state == RequestState::Open)
}

fn next(it: &ReleaseSummary) -> Option<String> {
    use ReleaseAction::*;
    let owner = Owner::Release(it.key.clone());
    if let Some(head) = &it.behind {
        return Some(format!("workspace release show {head}\nworkspace release fold {head}"));
    }
    if matches!(it.health, Health::Running | Health::Queued) {
        return Some("workspace status --watch".into());
    }
    if it.actions.contains(&Publish) && awaits_merge(it) {
        return Some(format!("Merge on the forge. To look at once: {}", owner.command(Publish)));
    }
    Some(match step(it) {
        Some(Publish) if it.mode == Mode::Manual => {
            format!("When you have tested it: {} --tested", owner.command(Publish))
        }
        Some(action) => owner.command(action),
        None if !it.actions.contains(&AddRequirement) => return None,
        None if it.requirements.is_empty() => owner.command("add-req") + " REQUIREMENT",
        None => "Its requirements have to be finished first: workspace req list".into(),
    })
}
