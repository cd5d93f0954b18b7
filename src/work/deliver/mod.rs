//! The ways of publishing other than a push to the target.

mod document;
mod forge;
pub mod requests;

use super::Lane;
use super::site::{Site, integrated, redacted};
use crate::model::*;
use crate::{Code, Result};

pub use document::write as write_documents;

/// A pull request that is open stays the way, whatever the repo's setting has become.
pub fn way(site: &Site, repo: &ReleaseRepo) -> Deliver {
    if repo.has_live_request() { Deliver::Pr } else { site.repo().deliver }
}

/// The target's tip, for comparing with what was tested. Edits in a plain folder do not move it:
/// like those in a checkout, they stay where they are, and matter only where they overlap.
pub async fn current_target(site: &Site, repo: &ReleaseRepo) -> Result<Tip> {
    match site.repo().kind {
        RepoKind::Plain => site.mirror.target(&repo.target).await,
        RepoKind::Git | RepoKind::Svn => site.sync(&repo.target).await,
    }
}

/// Refuses a repo that could not take the release now.
pub async fn check(site: Site, repo: &ReleaseRepo) -> Result<()> {
    let (_, Integration { target, release, .. }) = integrated(repo)?;
    match (way(&site, repo), site.mirror.folder()) {
        _ if release.tree == target.tree => {}
        (Deliver::Document, _) => {}
        (Deliver::Pr, _) => forge::Forge::of(&site).check_access().await?,
        (Deliver::Merge, Some(folder)) => folder.check(target, release).await?,
        (Deliver::Merge, None) => {
            for checkout in site.mirror.checkouts_of(&repo.target).await? {
                checkout.check(target, release).await?;
            }
        }
    }
    Ok(())
}

/// Publishes to a plain folder or an SVN working copy. Gives a drift if its target has just moved.
pub async fn write_back(
    site: &Site,
    repo: &ReleaseRepo,
    to: &Tip,
    message: &str,
) -> Result<Option<Drift>> {
    let (from, _turn) = (&integrated(repo)?.1.target, site.turn(Lane::Git).await?);
    let Some(folder) = site.mirror.folder() else { return Ok(None) };
    // After an `svn update` since the last look, the files would be written over what it brought.
    if site.repo().kind == RepoKind::Svn {
        site.mirror.fetch().await?;
    }
    if site.mirror.target(&repo.target).await?.commit != from.commit {
        return Ok(Some(Drift::Target { repo: repo.repo.clone() }));
    }
    site.note(Note::Pushing(to.commit.clone())).await?;
    if let Err(cause) = folder.write_back(from, to, message).await {
        // After any other failure, files may be written or the server may have the commit.
        if matches!(cause.code, Code::Dirty | Code::PushRefused | Code::SignIn) {
            site.note(Note::NotPushed).await?;
        }
        return Err(cause);
    }
    site.note(Note::Published(to.commit.clone())).await.map(|()| None)
}

/// The delivery report, as it stood when the publish began.
async fn report(site: &Site, release: &Release) -> Result<String> {
    let report = release.confirmation.as_ref().and_then(|it| it.report.as_deref());
    redacted(&site.mirror, report.unwrap_or(&release.title)).await
}

/// Whether an earlier try may have written some of a plain folder's files.
pub fn is_half_written(site: &Site, repo: &ReleaseRepo) -> bool {
    site.repo().kind == RepoKind::Plain && repo.pushing.is_some()
}

/// Writes the rest, even if the half has been recorded as the target. `false` if an edit is in the way.
pub async fn complete(site: &Site, repo: &ReleaseRepo, commit: &Sha) -> Result<bool> {
    let Some(folder) = site.mirror.folder() else { return Ok(false) };
    let (to, _turn) = (site.mirror.objects.tip(commit).await?, site.turn(Lane::Git).await?);
    match folder.write_back(&integrated(repo)?.1.target, &to, "").await {
        Err(cause) if cause.code == Code::Dirty => Ok(false),
        written => written.map(|()| true),
    }
}
