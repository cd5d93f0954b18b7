//! Delivery as a report and a patch series.

use crate::model::*;
use crate::work::site::{Site, integrated};
use crate::{Error, Result, disk};

/// Applied in order to the tested target, the patches give the tested tree.
pub async fn write(
    site: &Site,
    release: &Release,
    repo: &ReleaseRepo,
    members: &[Requirement],
) -> Result<()> {
    let (_, Integration { target, release: tested, features, .. }) = integrated(repo)?;
    let objects = &site.mirror.objects;
    // A patch cannot hold a merge, so each merge becomes one plain commit.
    let mut last = target.clone();
    for commit in objects.line(&tested.commit, std::slice::from_ref(&target.commit)).await? {
        if commit.tree == last.tree {
            continue;
        }
        let merged = features.iter().find(|it| commit.parents.get(1) == Some(&it.commit));
        let member =
            merged.and_then(|merged| members.iter().find(|it| it.key == merged.requirement));
        let title = member.map(|it| it.title.clone());
        let plain = objects.reparent(&commit.id, &last.commit, title).await?;
        last = Tip { commit: plain, tree: commit.tree };
    }
    if last.tree != tested.tree {
        return Err(Error::internal("A patch series does not end in the tested tree."));
    }
    let folder = site.machine().home.delivery(&release.key);
    let patches = folder.join(repo.repo.as_str());
    site.mirror.write_patches(&target.commit, &last.commit, &patches).await?;
    disk::put(folder.join("REPORT.md"), super::report(site, release).await?).await?;
    let path = patches.display().to_string();
    site.note(Note::HandedOver(Some(Handover::Document { path }))).await?;
    site.note(Note::Published(tested.commit.clone())).await
}
