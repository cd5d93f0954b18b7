//! What the engine found out about a release by itself.

use workspace_core::model::*;
use workspace_core::work::Verification;
use workspace_web::dto::*;

use crate::terminal::Page;
use crate::terminal::text::{self, maybe};

pub fn forecast(page: &mut Page, it: &Forecast) {
    if it.conflicts.is_empty() {
        page.good("No conflict is in sight.");
    }
    for ForecastConflict { repo, requirement, with, files } in &it.conflicts {
        let other = with.as_ref().map_or("the target", Key::as_str);
        page.warn(format_args!("In {repo}, {requirement} conflicts with {other}:"));
        files.iter().for_each(|file| page.quote(file));
    }
    if it.truncated {
        page.dim("Only the oldest 200 requirements were compared. Name others with --req.");
    }
}

pub fn verification(page: &mut Page, it: &Verification) {
    for repo in &it.repos {
        match &repo.problem {
            Some(problem) => page.warn(format_args!("{}: {problem}", repo.repo)),
            None => page.good(format_args!(
                "{}: `{}` holds {}, which has the tested tree {}.",
                repo.repo,
                repo.target,
                maybe(repo.published_sha.as_ref().map(Sha::short)),
                repo.tested_tree.short()
            )),
        }
    }
}

/// What a person should know about one repo before they say yes.
pub fn doubts(page: &mut Page, it: &ReleaseDetail, repo: &RepoName) {
    let repos = it.repos.iter().filter(|it| it.name == *repo);
    for resolution in repos.flat_map(|it| &it.integration).flat_map(|it| &it.resolutions) {
        page.field("Conflict", resolution.words());
    }
    let tested = it.test_run.iter().flat_map(|it| &it.repos).filter(|it| it.repo == *repo);
    for first in tested.flat_map(|it| &it.flaky) {
        let names = text::list(first.failing.iter().take(super::release::NAMED_TESTS));
        let first =
            format!("  Flaky: the first run {}, and a rerun did not. {names}", first.words());
        page.warn(first.trim_end());
    }
    for found in it.weakened.iter().filter(|it| it.repo == *repo) {
        page.warn(format_args!("  Weakened tests: {}", found.weakening.message));
    }
}
