//! Notices what happens to a release in git and on the forge while it waits for a person.

use std::sync::Arc;

use workspace_core::model::*;
use workspace_core::rules::{Command, ReleaseCommand};
use workspace_core::work::{self, Scope};
use workspace_core::{Code, Result};

use crate::operation;
use crate::tree::Tree;

pub(crate) async fn is_needed(tree: &Tree, owner: &Owner) -> Result<bool> {
    let Some(key) = owner.release().cloned() else { return Ok(false) };
    let it = match tree.store.read(move |it| it.release(&key)).await {
        // The actor of a release that could not be created has been restarted.
        Err(error) if error.code == Code::NotFound => return Ok(false),
        found => found?,
    };
    let asking = it.stage == Some(ReleaseStage::PendingRelease) && it.standing.approval.is_some();
    Ok(asking || it.awaits_merge())
}

pub(crate) async fn keep(tree: Arc<Tree>, release: Owner) {
    loop {
        tokio::time::sleep(tree.machine.config.watch_interval).await;
        glance(&tree, &release).await;
    }
}

/// A look that nobody waits for. The checks of the publish find whatever it misses.
pub(crate) async fn glance(tree: &Arc<Tree>, release: &Owner) {
    if let Err(error) = look(tree, release).await {
        tracing::debug!(%release, %error, "could not look at a release's targets");
    }
}

/// Compares an integrated release with git, and makes it stale if they differ.
pub(crate) async fn look(tree: &Arc<Tree>, owner: &Owner) -> Result<()> {
    let (context, scope) = (operation::context(tree, None), operation::scope(tree, owner).await?);
    let Scope::Release { release, .. } = &scope else { return Ok(()) };
    if release.awaits_merge() && work::has_news(&context, release).await? {
        tree.report(owner, Command::Release(ReleaseCommand::RequestChanged)).await?;
    }
    if !release.is_watchable() {
        return Ok(());
    }
    let drifts = work::observe(&context, &scope).await?;
    if !drifts.is_empty() {
        let observed = ReleaseCommand::Observed { revision: release.standing.revision, drifts };
        tree.report(owner, Command::Release(observed)).await?;
    }
    Ok(())
}
