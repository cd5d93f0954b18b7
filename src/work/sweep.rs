//! Removes the worktrees that nothing will use again.

use std::path::Path;

use super::site::{Site, refuse_unsaved};
use super::{Context, Lane};
use crate::git::Mirror;
use crate::model::{Mode, Owner, Repo};
use crate::{Code, Error, Result};

/// A worktree of a closed requirement or release, with no unsaved work.
pub struct Leftover(Site);

impl Leftover {
    /// An error says why it has to stay. Changes none of its files.
    pub async fn at(context: &Context, owner: &Owner, path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().parse();
        let site = name.and_then(|name| Site::new(context, owner, &name));
        let site =
            site.map_err(|_| Error::new(Code::Dirty, "It is no worktree of a known repo."))?;
        let site = Site { path: path.to_owned(), ..site };
        if !path.is_dir() {
            return Err(Error::new(Code::Dirty, "It is no worktree."));
        }
        if let Some(worktree) = site.mirror.worktree(path).await? {
            refuse_unsaved(&worktree.onlooker()).await?;
        }
        Ok(Self(site))
    }

    /// Its branch stays, and so do the ignored files that a person made in it.
    pub async fn remove(self, owner: &Owner) -> Result<()> {
        self.0.close(owner.key(), Mode::Manual).await
    }
}

/// It is made again when a target is next tested.
pub async fn baseline(context: &Context, repo: &Repo) -> Result<()> {
    let _baseline = context.host.turn(&repo.name, Lane::Baseline).await?;
    let _git = context.host.turn(&repo.name, Lane::Git).await?;
    let machine = &context.machine;
    Mirror::new(machine, repo).remove_worktree(&machine.home.baseline(&repo.name)).await
}

pub async fn spares(context: &Context, mirror: &Mirror) -> Result<()> {
    let _git = context.host.turn(mirror.name(), Lane::Git).await?;
    mirror.remove_spares().await
}
