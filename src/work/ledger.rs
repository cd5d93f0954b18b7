//! The refs that tell the engine's commits on a release branch from a person's.

use super::site::Site;
use crate::Result;
use crate::git::Commit;
use crate::model::{Branch, Mode, Release, Sha};

const BUILT: &str = "refs/workspace/built/";

#[derive(Clone, Copy)]
pub struct Ledger<'a> {
    pub site: &'a Site,
    pub release: &'a Release,
    pub branch: &'a Branch,
}

impl Ledger<'_> {
    fn built(&self) -> String {
        format!("{BUILT}{}/{}/", self.release.key, self.branch)
    }

    pub fn resolutions(&self) -> String {
        format!("refs/workspace/resolutions/{}/", self.release.key)
    }

    /// Whether a resolution has failed its review.
    pub fn is_rejected(&self, record: &Sha) -> bool {
        self.release.repo(self.site.name()).is_some_and(|it| it.judged.get(record) == Some(&false))
    }

    fn carried(&self) -> String {
        format!("refs/workspace/carried/{}/", self.release.key)
    }

    /// Keeps what a person committed on top of a resolution, until a rebuild has it on the branch.
    pub async fn carry(&self, resolved: &Sha, tip: &Sha) -> Result<()> {
        let (objects, prefix) = (&self.site.mirror.objects, self.carried());
        let number = objects.list(&prefix).await?.len();
        objects.set(&format!("{prefix}{number:04}-{resolved}"), tip).await
    }

    pub async fn drop_carried(&self) -> Result<()> {
        self.retire(&self.carried()).await
    }

    async fn retire(&self, prefix: &str) -> Result<()> {
        let mirror = &self.site.mirror;
        for (name, commit) in mirror.objects.list(prefix).await? {
            mirror.save(self.release.key.as_str(), &commit).await?;
            mirror.objects.delete(&format!("{prefix}{name}")).await?;
        }
        Ok(())
    }

    /// Records that no rebuild has to replay this commit or its ancestors.
    pub async fn mark(&self, commit: &Sha) -> Result<()> {
        self.site.mirror.objects.set(&format!("{}{commit}", self.built()), commit).await
    }

    pub async fn marks(&self) -> Result<Vec<Sha>> {
        Ok(self.site.mirror.objects.list(&self.built()).await?.into_values().collect())
    }

    /// What a person pushed to the source's copy of the branch, which only a manual release has.
    pub async fn foreign(&self) -> Result<Option<Sha>> {
        let mirror = &self.site.mirror;
        match mirror.ours(self.branch).await? {
            Some(tip) if self.release.mode == Mode::Manual => {
                mirror.foreign(self.branch, &tip).await
            }
            _ => Ok(None),
        }
    }

    async fn tips(&self) -> Result<Vec<Sha>> {
        let ours = self.site.mirror.ours(self.branch).await?;
        Ok(ours.into_iter().chain(self.foreign().await?).collect())
    }

    /// A person's commits, oldest first.
    pub async fn hand_commits(&self, target: &Sha) -> Result<Vec<Commit>> {
        let objects = &self.site.mirror.objects;
        let (mut hidden, mut commits) = (self.marks().await?, Vec::new());
        hidden.push(target.clone());
        for tip in self.tips().await? {
            commits.extend(objects.line(&tip, &hidden).await?);
            hidden.push(tip);
        }
        for (name, tip) in objects.list(&self.carried()).await? {
            hidden.extend(name.split_once('-').and_then(|(_, resolved)| resolved.parse().ok()));
            commits.extend(objects.line(&tip, &hidden).await?);
            hidden.push(tip);
        }
        Ok(commits)
    }

    pub async fn forget_hand_work(&self) -> Result<()> {
        for tip in self.tips().await? {
            self.mark(&tip).await?;
        }
        self.drop_carried().await?;
        self.retire(&self.resolutions()).await
    }
}

/// The branch that the release once had in this repo.
pub async fn earlier_branch(site: &Site, release: &Release) -> Result<Option<Branch>> {
    let marks = site.mirror.objects.list(&format!("{BUILT}{}/", release.key)).await?;
    Ok(marks.keys().find_map(|name| name.rsplit_once('/')?.0.parse().ok()))
}
