//! Commits and changed files. A client names only a key: every branch and commit comes from the
//! store and every file from git's objects, so no path or link leads anywhere else.

use workspace_core::git;
use workspace_core::limits::DIFF_TOTAL_BYTES;
use workspace_core::secret::Redactor;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![requirement, release]
}

/// The commits to compare in one repo.
struct Range {
    repo: RepoName,
    branch: Option<Branch>,
    target: Branch,
    base: Sha,
    head: Sha,
}

/// Show what a requirement's branches add to their targets.
///
/// Work that is not committed yet is not in it.
#[utoipa::path(
    get, path = "/api/requirements/{key}/diff",
    responses((status = 200, body = List<RepoDiff>))
)]
pub(super) async fn requirement(
    State(app): State<App>,
    Path(key): Path<Key>,
) -> Reply<List<RepoDiff>> {
    let requirement = app.read(move |it, _| it.requirement(&key)).await?;
    let (settings, open) = (app.settings(), !requirement.is_closed());
    let mut ranges = Vec::new();
    for Feature { repo, target, branch, mut change, .. } in requirement.repos {
        // Once it is published the target holds the branch, and only the record shows the change.
        if let Some(branch) = branch.as_ref().filter(|_| open) {
            let now =
                git::current_change(app.engine.machine(), settings.repo(&repo)?, branch, &target);
            change = now.await?.filter(|it| !it.is_empty() || !requirement.locked).or(change);
        }
        let commits = change.map(|it| (it.base.commit, it.head.commit));
        ranges.extend(commits.map(|(base, head)| Range { repo, branch, target, base, head }));
    }
    compare(app, ranges).await
}

/// Show what a release's last integration adds to its targets.
#[utoipa::path(
    get, path = "/api/releases/{key}/diff",
    responses((status = 200, body = List<RepoDiff>))
)]
pub(super) async fn release(State(app): State<App>, Path(key): Path<Key>) -> Reply<List<RepoDiff>> {
    let release = app.read(move |it, _| it.release(&key)).await?;
    let range = |ReleaseRepo { repo, branch, target, integration, .. }| {
        let (base, head) = integration.map(|it| (it.target.commit, it.release.commit))?;
        Some(Range { repo, branch, target, base, head })
    };
    compare(app, release.repos.into_iter().filter_map(range).collect()).await
}

async fn compare(app: App, ranges: Vec<Range>) -> Reply<List<RepoDiff>> {
    let diffs = tokio::task::spawn_blocking(move || {
        let (machine, settings) = (app.engine.machine(), app.settings());
        let mut room = DIFF_TOTAL_BYTES;
        let one = |Range { repo, branch, target, base, head }| {
            let redactor = Redactor::for_repo(machine, settings.repo(&repo)?);
            let mut diff = git::diff(&machine.home.mirror(&repo), &base, &head)?;
            make_showable(&mut diff, &redactor, &mut room);
            Ok(RepoDiff { repo, branch, target, base, head, diff })
        };
        ranges.into_iter().map(one).collect::<Result<_>>()
    });
    Ok(Json(diffs.await??))
}

/// `room` is what is left of the response's limit, which all of its repos share.
fn make_showable(diff: &mut git::Diff, redactor: &Redactor, room: &mut usize) {
    let redact = |text: &mut String| *text = redactor.redact(text).into();
    diff.commits.iter_mut().for_each(|commit| redact(&mut commit.subject));
    for file in &mut diff.files {
        if file.patch.len() > *room {
            (file.patch, file.truncated) = (String::new(), true);
        }
        *room -= file.patch.len();
        [&mut file.patch, &mut file.path].into_iter().chain(&mut file.old_path).for_each(redact);
    }
}
