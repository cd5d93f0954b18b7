//! Where everything lives inside a home.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::{Key, Owner, RepoName, RunId, Track};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Home(Arc<Path>, Option<u32>);

impl Home {
    /// `root` must be absolute: these paths are handed to processes in other folders.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self(root.into().into(), None)
    }

    /// The same home for a step on this track, in which a requirement's folder is the track's.
    pub fn on_track(&self, track: Option<&Track>) -> Self {
        Self(self.0.clone(), track.map(|it| it.number))
    }

    /// Makes the folders that are missing, for the owner alone.
    pub fn create(&self) -> Result<()> {
        for folder in [self.runtime(), self.0.join("logs/runs"), self.mirrors()] {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(&folder)
                .map_err(|cause| Error::io(format!("create {}", folder.display()), cause))?;
        }
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("workspace.db")
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// Holds the daemon's lock and socket.
    pub fn runtime(&self) -> PathBuf {
        self.0.join("run")
    }

    pub fn daemon_log(&self) -> PathBuf {
        self.0.join("logs/daemon.log")
    }

    /// A run's unredacted output.
    pub fn raw_output(&self, run: RunId) -> PathBuf {
        self.0.join(format!("logs/runs/{run}.log"))
    }

    pub fn mirrors(&self) -> PathBuf {
        self.0.join("work/repos")
    }

    pub fn mirror(&self, repo: &RepoName) -> PathBuf {
        self.mirrors().join(format!("{repo}.git"))
    }

    /// The folder that holds one worktree per repo of a requirement or a release.
    pub fn folder(&self, owner: &Owner) -> PathBuf {
        if let Some(number) = self.1 {
            return self.0.join("work/steps").join(Track::name(owner.key(), number));
        }
        let (group, key): (_, &Key) = match owner {
            Owner::Requirement(key) => ("work/requirements", key),
            Owner::Release(key) => ("work/releases", key),
            Owner::Chat(key) => ("work/chats", key),
        };
        self.0.join(group).join(key.as_str())
    }

    pub fn worktree(&self, owner: &Owner, repo: &RepoName) -> PathBuf {
        self.folder(owner).join(repo.as_str())
    }

    /// The worktree in which a repo's target is tested by itself.
    pub fn baseline(&self, repo: &RepoName) -> PathBuf {
        self.0.join("work/baselines").join(repo.as_str())
    }

    /// Copies of a requirement's attachments, made for each run of its agents.
    pub fn attachments(&self, key: &Key) -> PathBuf {
        self.0.join("work/attachments").join(key.as_str())
    }

    /// A release that was delivered as documents.
    pub fn delivery(&self, release: &Key) -> PathBuf {
        self.0.join("deliveries").join(release.as_str())
    }

    /// Holds the temp folders of runs that may be on another machine.
    pub fn shared_temp(&self) -> PathBuf {
        self.0.join("work/tmp")
    }

    /// Where a person's ignored files go when their worktree is removed.
    pub fn kept(&self, key: &Key, repo: &RepoName) -> PathBuf {
        self.0.join("kept").join(key.as_str()).join(repo.as_str())
    }
}
