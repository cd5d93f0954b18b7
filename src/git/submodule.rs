//! Repos inside a worktree.

use std::path::PathBuf;

use super::objects::{Objects, found};
use super::settings::SUPERPROJECT;
use super::worktree::Worktree;
use crate::Result;
use crate::disk;

impl Worktree {
    /// Checks out the commits that the index names.
    pub async fn update_submodules(&self) -> Result<()> {
        if !disk::exists(self.path.join(".gitmodules")).await {
            return Ok(());
        }
        let mirror = &self.mirror;
        let upstream =
            mirror.objects.with(|repo| found(repo.config()?.get_string(SUPERPROJECT))).await?;
        let base = upstream.unwrap_or_else(|| mirror.repo().url.clone());
        let git = self.git.clone().config(&format!("remote.origin.url={base}"));
        git.run(&["submodule", "--quiet", "init"]).await?;
        let mut git = self.git.clone();
        if mirror.is_local() {
            // Git forbids this to keep a stranger's repo from reading local ones.
            git = git.config("protocol.file.allow=always");
        }
        let words = ["submodule", "--quiet", "update", "--init", "--recursive", "--checkout"];
        git.run(&words).await.map(drop)
    }

    /// Where git keeps the repos of its submodules.
    pub fn modules(&self) -> PathBuf {
        self.private.join("modules")
    }

    /// The repos inside with commits or stashes that would go with the worktree.
    pub async fn unpushed_submodules(&self) -> Result<Vec<PathBuf>> {
        let (mut unpushed, mut folders) = (Vec::new(), vec![self.path.clone()]);
        while let Some(folder) = folders.pop() {
            let objects = Objects::new(&folder);
            let Some(head) = objects.get("HEAD").await? else { continue };
            for link in objects.needs(&head).await?.gitlinks {
                let inner = folder.join(link);
                if !disk::exists(inner.join(".git")).await {
                    continue;
                }
                // A commit that was fetched by its hash is in `FETCH_HEAD` alone.
                let words = "rev-list -n1 --ignore-missing HEAD --branches refs/stash \
                    --not --remotes --tags FETCH_HEAD --";
                let words: Vec<_> = words.split(' ').collect();
                if !self.mirror.git_in(&inner).run(&words).await?.stdout.is_empty() {
                    unpushed.push(inner.strip_prefix(&self.path).unwrap_or(&inner).to_owned());
                }
                folders.push(inner);
            }
        }
        Ok(unpushed)
    }
}
