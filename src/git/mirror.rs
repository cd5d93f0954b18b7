//! Our bare clone of a repo.
//!
//! | Refs | What they hold |
//! | --- | --- |
//! | `refs/remotes/<remote>/` | The source's branches, as last seen |
//! | `refs/heads/` | Our feature and release branches |
//! | `refs/workspace/pushed/` | What we last gave the source, so anything else there is a person's |
//! | `refs/workspace/saved/` | Work that no branch leads to |
//! | `refs/workspace/built/`, `resolutions/`, `carried/` | What a release branch is rebuilt from |

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command::Git;
use super::locks::break_lock;
use super::objects::{Objects, local};
use super::{settings, source};
use crate::disk::{self, blocking, failed, remove_all};
use crate::model::{Branch, Change, Repo, RepoName, Sha, Tip};
use crate::secret::redact_url;
use crate::{Code, Error, Machine, Result};

#[derive(Clone)]
pub struct Mirror {
    machine: Machine,
    repo: Arc<Repo>,
    path: Arc<Path>,
    pub objects: Objects,
}

impl Mirror {
    pub fn new(machine: &Machine, repo: &Repo) -> Self {
        Self::at(machine, repo, &machine.home.mirror(&repo.name))
    }

    fn at(machine: &Machine, repo: &Repo, path: &Path) -> Self {
        let (machine, repo) = (machine.clone(), Arc::new(repo.clone()));
        Self { machine, repo, path: path.into(), objects: Objects::new(path) }
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    pub fn name(&self) -> &RepoName {
        &self.repo.name
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The user's checkout, if that is the source.
    pub fn checkout(&self) -> Option<&Path> {
        self.repo.checkout.then(|| Path::new(&self.repo.url))
    }

    pub(super) fn is_local(&self) -> bool {
        Path::new(&self.repo.url).is_absolute()
    }

    pub(super) fn git(&self) -> Git {
        // Named, because `safe.bareRepository` may forbid finding it.
        self.git_in(&self.path).with("GIT_DIR", &*self.path).exclusive()
    }

    pub(super) fn git_in(&self, folder: &Path) -> Git {
        Git::at_top(&self.machine, &self.repo.toolchain, folder)
    }

    /// Git for files that are no worktree of ours, with an index of their own.
    pub(super) fn git_over(&self, files: &Path, index: &Path) -> Git {
        let git = self.git_in(files).exclusive().config("core.bare=false");
        git.with("GIT_DIR", self.path()).with("GIT_WORK_TREE", files).with("GIT_INDEX_FILE", index)
    }

    pub(super) fn tracking(&self) -> String {
        format!("refs/remotes/{}/", self.repo.remote)
    }

    /// The ref that follows a branch of the source.
    pub(super) fn tracked(&self, branch: &Branch) -> String {
        format!("{}{branch}", self.tracking())
    }

    pub async fn exists(&self) -> bool {
        disk::exists(&self.path).await
    }

    pub async fn check_identity(&self) -> Result<()> {
        self.git().check_identity(self.checkout()).await
    }

    /// Catches up with the source, and gives the tip of `branch` there. Needs the git turn.
    pub async fn sync(&self, branch: &Branch) -> Result<Tip> {
        if self.exists().await {
            self.fetch().await?;
        } else {
            let draft = Self::at(&self.machine, &self.repo, &self.path.with_extension("git.new"));
            let made = async {
                draft.create(branch).await?;
                let (from, to) = (draft.path.clone(), self.path.clone());
                blocking(move || disk::rename(&from, &to).map_err(failed("create", &to))).await
            };
            if let Err(cause) = made.await {
                remove_all(draft.path()).await?;
                return Err(cause);
            }
        }
        self.target(branch).await
    }

    async fn create(&self, branch: &Branch) -> Result<()> {
        let format = self.object_format(branch).await?;
        crate::process::vacated(self.path.to_path_buf()).await?;
        remove_all(self.path()).await?;
        disk::create_folder(&self.path).await?;
        let git = self.git().with("GIT_DEFAULT_REF_FORMAT", "files");
        git.run(&["init", "--quiet", "--bare", "--template=", "--object-format", format]).await?;
        let config = self.path.join("config");
        blocking(move || {
            let include = format!("[include]\n\tpath = {}\n", settings::FILE).into_bytes();
            disk::write(&config, &[include, disk::read(&config)?.unwrap_or_default()].concat())
        })
        .await?;
        self.fetch().await
    }

    async fn object_format(&self, branch: &Branch) -> Result<&'static str> {
        if self.folder().is_some() {
            return Ok("sha1");
        }
        let listed =
            source::advertised(&self.machine, &self.repo.url, &self.repo.toolchain).await?;
        let Some((_, tip)) = listed.branches.iter().find(|(name, _)| name == branch) else {
            return Err(self.no_branch(branch));
        };
        Ok(if tip.as_str().len() == 40 { "sha1" } else { "sha256" })
    }

    /// Needs the git turn.
    pub async fn fetch(&self) -> Result<()> {
        self.configure().await?;
        if let Some(folder) = self.folder() {
            return Box::pin(folder.record()).await;
        }
        if self.is_current().await {
            return Ok(());
        }
        let flags = ["--quiet", "--prune", "--update-shallow", "--no-recurse-submodules"];
        let words =
            [&["fetch"][..], &flags, &["--no-write-fetch-head", &self.repo.remote]].concat();
        let mut ran = self.git().attempt(&words).await?;
        // A push, which takes no turn, moved one of these refs meanwhile or was killed at it.
        if !ran.succeeded() && ran.mentions(&["cannot lock ref", "incorrect old value", ".lock'"]) {
            let data =
                tokio::fs::canonicalize(&self.path).await.map_err(failed("read", &self.path))?;
            for lock in ran.locks() {
                if lock.starts_with(&data) || lock.starts_with(&self.path) {
                    break_lock(lock).await?;
                }
            }
            ran = self.git().attempt(&words).await?;
        }
        if ran.succeeded() { Ok(()) } else { Err(ran.remote_error(&self.repo.url)) }
    }

    /// Whether a fetch is known to bring nothing, as it can be for a git repo on this machine.
    pub async fn is_current(&self) -> bool {
        if !self.is_local() || self.folder().is_some() {
            return false;
        }
        let (source, tracking) = (Objects::new(Path::new(&self.repo.url)), self.tracking());
        let (theirs, ours) = tokio::join!(source.list("refs/heads/"), self.objects.list(&tracking));
        theirs.is_ok() && theirs == ours
    }

    /// Where a branch of ours stands.
    pub async fn ours(&self, branch: &Branch) -> Result<Option<Sha>> {
        self.objects.get(&local(branch)).await
    }

    /// Where a branch stood at the source when we last looked.
    pub async fn at_source(&self, branch: &Branch) -> Result<Option<Sha>> {
        self.objects.get(&self.tracked(branch)).await
    }

    pub async fn target(&self, branch: &Branch) -> Result<Tip> {
        let commit = self.at_source(branch).await?.ok_or_else(|| self.no_branch(branch))?;
        self.objects.tip(&commit).await
    }

    fn no_branch(&self, branch: &Branch) -> Error {
        let message = format!("There is no branch `{branch}` in {}.", redact_url(&self.repo.url));
        Error::new(Code::NotFound, message)
            .next("Create that branch, or name one that exists with --base.")
    }

    /// The tip of our branch at the source, if someone else moved it to something `ours` lacks.
    pub async fn foreign(&self, branch: &Branch, ours: &Sha) -> Result<Option<Sha>> {
        let Some(theirs) = self.at_source(branch).await? else { return Ok(None) };
        let known = self.objects.get(&pushed(branch)).await?.as_ref() == Some(&theirs)
            || self.objects.contains(ours, &theirs).await?;
        Ok((!known).then_some(theirs))
    }

    /// Records that a commit on the source's copy of our branch is accounted for.
    pub async fn acknowledge(&self, branch: &Branch, commit: &Sha) -> Result<()> {
        self.objects.set(&pushed(branch), commit).await
    }

    /// The names of all branches, here and at the source.
    pub async fn branch_names(&self) -> Result<Vec<String>> {
        let tracking = self.tracking();
        let (ours, theirs) =
            tokio::try_join!(self.objects.list("refs/heads/"), self.objects.list(&tracking))?;
        Ok(ours.into_keys().chain(theirs.into_keys()).collect())
    }

    /// Keeps a commit for good, and gives the ref that does.
    pub async fn save(&self, label: &str, commit: &Sha) -> Result<String> {
        let name = format!("refs/workspace/saved/{label}/{}", commit.short());
        self.objects.set(&name, commit).await?;
        Ok(name)
    }

    /// Saves a commit unless a branch or an earlier save leads to it.
    pub async fn save_if_loose(&self, label: &str, commit: &Sha) -> Result<()> {
        let kept = &["refs/heads/", "refs/remotes/", "refs/workspace/"];
        if !self.objects.reaches(kept, commit).await? {
            self.save(label, commit).await?;
        }
        Ok(())
    }

    /// The refs that hold somebody's work which the source never had, by full name.
    pub async fn sole_copies(&self) -> Result<Vec<String>> {
        // The older stashes are only in that ref's log, which no bundle takes along.
        let stashes = self.objects.with(|repo| {
            Ok(repo.reflog("refs/stash")?.iter().skip(1).map(|it| it.id_new()).collect::<Vec<_>>())
        });
        for stash in stashes.await? {
            self.save("stash", &stash.to_string().parse()?).await?;
        }
        let work = ["heads/", "stash", "workspace/saved/", "workspace/carried/"];
        let mut names = Vec::new();
        for (name, tip) in self.objects.list("refs/").await? {
            // A release branch can be built again, which says nothing of the branches that it merged.
            let elsewhere: &[_] = match name.starts_with("heads/release") {
                true => &["refs/remotes/", "refs/workspace/pushed/", "refs/workspace/built/"],
                false => &["refs/remotes/", "refs/workspace/pushed/"],
            };
            if work.iter().any(|it| name.starts_with(it))
                && !self.objects.reaches(elsewhere, &tip).await?
            {
                names.push(format!("refs/{name}"));
            }
        }
        Ok(names)
    }

    /// Packs loose objects when there are many. Needs the git turn.
    pub async fn tidy(&self) -> Result<()> {
        self.git().run(&["gc", "--auto", "--quiet"]).await.map(drop)
    }

    /// Where something that the engine computed for this repo is cached.
    pub fn cache(&self, name: &str) -> PathBuf {
        self.path.join("workspace").join(name)
    }

    pub async fn remove(&self) -> Result<()> {
        disk::remove_at_once(self.path.to_path_buf(), self.path.with_extension("git.new")).await
    }
}

/// What `branch` adds to `target` as last fetched. `None` if either does not exist.
pub async fn current_change(
    machine: &Machine,
    repo: &Repo,
    branch: &Branch,
    target: &Branch,
) -> Result<Option<Change>> {
    let mirror = Mirror::new(machine, repo);
    let head = mirror.ours(branch).await?;
    let Some((target, head)) = mirror.at_source(target).await?.zip(head) else { return Ok(None) };
    mirror.objects.change(&target, &head).await.map(Some)
}

fn pushed(branch: &Branch) -> String {
    format!("refs/workspace/pushed/{branch}")
}
