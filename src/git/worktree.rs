//! Makes, finds and removes the worktrees of a mirror.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use git2::RepositoryState;

use super::command::{Git, path_of};
use super::locks::{break_lock, is_lock};
use super::mirror::Mirror;
use super::objects::{Objects, found, local, oid, sha};
use super::{quoted, spare};
use crate::disk::{self, blocking, failed, remove_all};
use crate::model::{Branch, Sha, Tip};
use crate::{Code, Error, Result};

/// A worktree without this mark was never handed to anyone, and can be made again.
const COMPLETE: &str = "complete";

/// A worktree that was whole when it was found.
#[derive(Clone)]
pub struct Worktree {
    pub mirror: Mirror,
    pub path: PathBuf,
    pub(super) git: Git,
    /// The git data that belongs to this worktree alone.
    pub(super) private: PathBuf,
}

pub enum Start<'a> {
    Branch(&'a Branch),
    Detached(&'a Sha),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// `None` on a branch that has no commit.
    pub commit: Option<Sha>,
    /// The full name of the branch that is checked out.
    pub branch: Option<String>,
    /// The merge, rebase or the like that is under way.
    pub state: RepositoryState,
}

impl Head {
    pub fn is_busy(&self) -> bool {
        self.state != RepositoryState::Clean
    }

    pub fn is_merging(&self) -> bool {
        self.state == RepositoryState::Merge
    }

    pub fn is_on(&self, branch: &Branch) -> bool {
        self.branch == Some(local(branch))
    }

    pub fn is_at(&self, commit: &Sha) -> bool {
        self.commit.as_ref() == Some(commit)
    }
}

impl Mirror {
    /// The worktree at a path. `None` if it has vanished or was only half made.
    pub async fn worktree(&self, path: &Path) -> Result<Option<Worktree>> {
        let (mirror, folder) = (self.path().to_owned(), path.to_owned());
        let private = blocking(move || find(&mirror, &folder)).await?;
        Ok(private.map(|private| self.handle(path, private)))
    }

    fn handle(&self, path: &Path, private: PathBuf) -> Worktree {
        let git = self.git_in(path).exclusive();
        Worktree { mirror: self.clone(), path: path.to_owned(), git, private }
    }

    /// Makes a worktree where [`Self::worktree`] found none, or leaves nothing. Needs the git turn.
    pub async fn add_worktree(&self, path: &Path, start: Start<'_>) -> Result<Worktree> {
        self.remove_worktree(path).await?;
        let made = self.check_out(path, start).await;
        if made.is_err() {
            self.remove_worktree(path).await?;
        }
        made
    }

    async fn check_out(&self, path: &Path, start: Start<'_>) -> Result<Worktree> {
        let (how, name, commit) = match start {
            Start::Detached(commit) => ("--detach", commit.as_str(), Some(commit.clone())),
            Start::Branch(it) => ("--no-detach", it.as_str(), self.ours(it).await?),
        };
        let commit = commit.ok_or_else(|| Error::internal(format!("`{name}` does not exist.")))?;
        let needs = self.objects.needs(&commit).await?;
        if needs.lfs {
            self.enable_lfs().await?;
        }
        let words = ["worktree", "add", "--quiet", "--no-checkout", how, "--"].map(Path::new);
        self.git().feed(&[&words[..], &[path, Path::new(name)]].concat(), b"").await?.checked()?;
        let folder = path.to_owned();
        let private = blocking(move || Ok(linked(&folder))).await?;
        let worktree = self.handle(path, private.ok_or_else(|| damaged(path))?);
        let has_submodules = !needs.gitlinks.is_empty();
        worktree.fill(needs).await?;
        if has_submodules {
            worktree.update_submodules().await?;
        }
        if worktree.may_have_hook("post-checkout").await? {
            // With the arguments that `git worktree add` gives it.
            let none = "0".repeat(commit.as_str().len());
            let hook = ["hook", "run", "--ignore-missing", "post-checkout", "--"];
            worktree.git.run(&[&hook[..], &[&none, commit.as_str(), "1"]].concat()).await?;
            worktree.claim_leftovers().await?;
        }
        worktree.mark(COMPLETE).await?;
        Ok(worktree)
    }

    /// Without its filter, git would check out LFS pointers as if they were the files.
    async fn enable_lfs(&self) -> Result<()> {
        let ran = self.git().attempt(&["lfs", "install", "--local", "--skip-repo"]).await?;
        if ran.mentions(&["'lfs' is not a git command", "able to execute it"]) {
            let message =
                "It keeps files in Git LFS, and the program `git-lfs` is not on the PATH.";
            return Err(Error::new(Code::Git, message).next("Install git-lfs, then try again."));
        }
        ran.checked().map(drop)
    }

    /// Removes whatever is at `path`, with all that it holds. Needs the git turn.
    pub async fn remove_worktree(&self, path: &Path) -> Result<()> {
        let (mirror, folder) = (self.path().to_owned(), path.to_owned());
        let private = blocking(move || Ok(registered(&mirror, &folder))).await?;
        let Some(private) = private else { return remove_all(path).await };
        let detached = tokio::fs::read_to_string(private.join("HEAD")).await.unwrap_or_default();
        // The baseline worktree only ever stands at the engine's trial merges.
        if let Ok(commit) = detached.trim().parse::<Sha>()
            && path != self.machine().home.baseline(self.name())
            && self.objects.commit(&commit).await.is_ok()
        {
            self.save_if_loose(&label(path), &commit).await?;
        }
        let (mirror, folder) = (self.path().to_owned(), path.to_owned());
        blocking(move || {
            // In one step, so that a crash cannot leave something that looks like deleted files.
            let doomed = private.join("removed");
            disk::remove(&doomed)?;
            if folder.exists() {
                disk::rename(&folder, &doomed).map_err(failed("remove", &folder))?;
            }
            if private.join("workspace").join(COMPLETE).exists() {
                spare::keep(&mirror, &private, &doomed);
            }
            disk::remove(&doomed)?;
            disk::remove(&private)
        })
        .await
    }

    /// The folders of the worktrees that are still there.
    pub async fn worktree_paths(&self) -> Result<Vec<PathBuf>> {
        let all = self.path().join("worktrees");
        let folders = move || disk::entries(&all).filter_map(|it| folder_of(&it));
        blocking(move || Ok(folders().filter(|it| it.exists()).collect())).await
    }
}

impl Worktree {
    /// The repo as this worktree sees it, with its own `HEAD` and index.
    pub(super) fn own(&self) -> Objects {
        Objects::new(&self.path)
    }

    pub async fn head(&self) -> Result<Head> {
        let read = |repo: &git2::Repository| {
            let head = repo.find_reference("HEAD")?;
            let branch = head.symbolic_target_bytes().map(|it| String::from_utf8_lossy(it).into());
            Ok(Head {
                commit: found(repo.refname_to_id("HEAD"))?.map(sha),
                branch,
                state: repo.state(),
            })
        };
        self.own().with(read).await
    }

    pub async fn commit_at_head(&self) -> Result<Sha> {
        self.head().await?.commit.ok_or_else(|| damaged(&self.path))
    }

    pub async fn tip(&self) -> Result<Tip> {
        self.mirror.objects.tip(&self.commit_at_head().await?).await
    }

    /// Hooks that are kept inside the worktree may be missing only until `setup` has run.
    pub async fn may_have_hook(&self, name: &str) -> Result<bool> {
        let ran = self.git.run(&["rev-parse", "--git-path", &format!("hooks/{name}")]).await?;
        let hook = PathBuf::from(ran.text());
        Ok(hook.is_relative() || disk::exists(hook).await)
    }

    /// Puts a branch at `commit` and makes it the current one. No file changes.
    pub async fn attach(&self, name: &str, commit: &Sha) -> Result<()> {
        self.mirror.objects.set(name, commit).await?;
        let name = name.to_owned();
        self.own().update("attach".into(), move |repo| Ok(repo.set_head(&name)?)).await
    }

    /// No file changes.
    pub async fn detach(&self, commit: &Sha) -> Result<()> {
        let commit = oid(commit);
        self.own().update("detach".into(), move |repo| Ok(repo.set_head_detached(commit)?)).await
    }

    /// [`Self::attach`] to the branch of this full name, or [`Self::detach`] if there is none.
    pub async fn put_head(&self, branch: Option<&str>, commit: &Sha) -> Result<()> {
        match branch {
            Some(name) => self.attach(name, commit).await,
            None => self.detach(commit).await,
        }
    }

    /// A place for our own notes, which goes when the worktree does and is never committed.
    pub fn note(&self, name: &str) -> PathBuf {
        self.private.join("workspace").join(name)
    }

    pub async fn mark(&self, name: &str) -> Result<()> {
        disk::put(self.note(name), "").await
    }

    pub async fn is_marked(&self, name: &str) -> bool {
        disk::exists(self.note(name)).await
    }

    pub async fn unmark(&self, name: &str) -> Result<()> {
        remove_all(self.note(name)).await
    }

    /// Clears up after a command that was killed. None of our processes may be at work here.
    pub async fn recover(&self) -> Result<()> {
        let (private, mirror) = (self.private.clone(), self.mirror.path().to_owned());
        let locks = blocking(move || {
            let head = fs::read_to_string(private.join("HEAD")).unwrap_or_default();
            let branch = head.strip_prefix("ref: ").map(|it| format!("{}.lock", it.trim_end()));
            let own = disk::entries(&private).filter(|it| is_lock(it));
            let shared = branch.into_iter().map(|name| mirror.join(name));
            Ok(own.chain(shared).collect::<Vec<_>>())
        });
        for lock in locks.await? {
            break_lock(lock).await?;
        }
        self.settle_leftovers().await?;
        self.finish_move().await
    }

    /// The same worktree, for looking at while others may be at work in it.
    pub fn onlooker(mut self) -> Self {
        self.git = self.git.onlooker();
        self
    }

    pub fn within(mut self, limit: Duration) -> Self {
        self.git = self.git.within(limit);
        self
    }

    /// Names the worktree in the refs that save its work.
    pub fn label(&self) -> String {
        label(&self.path)
    }

    /// The start of a git command for a person to run here.
    pub fn command(&self) -> String {
        format!("git -C {}", quoted(&self.path))
    }
}

fn label(worktree: &Path) -> String {
    worktree.parent().and_then(Path::file_name).unwrap_or_default().display().to_string()
}

fn find(mirror: &Path, folder: &Path) -> Result<Option<PathBuf>> {
    // What counts as vanished is deleted, so a folder that cannot be read must not.
    match folder.read_dir().map(|mut entries| entries.next()) {
        Ok(Some(_)) => {}
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            return Err(failed("read", folder)(cause));
        }
        _ => return Ok(None),
    }
    let is_ours = |private: &PathBuf| {
        mirror.canonicalize().is_ok_and(|mirror| private.starts_with(mirror)) && private.is_dir()
    };
    let link = folder.join(".git");
    let private = match linked(folder).filter(is_ours) {
        Some(private) => private,
        None => {
            let private = registered(mirror, folder).filter(|_| !link.is_dir());
            let private = private.ok_or_else(|| damaged(folder))?;
            let line = [b"gitdir: ", private.as_os_str().as_encoded_bytes(), b"\n"].concat();
            disk::write(&link, &line)?;
            private
        }
    };
    Ok(private.join("workspace").join(COMPLETE).exists().then_some(private))
}

fn damaged(folder: &Path) -> Error {
    Error::new(Code::Dirty, format!("The worktree {} has lost its git data.", folder.display()))
        .next("Move the folder away, with whatever you need from it. It is made again from its branch.")
}

/// The private git data that a worktree's `.git` file names.
fn linked(folder: &Path) -> Option<PathBuf> {
    let link = fs::read(folder.join(".git")).ok()?;
    folder.join(path_of(link.strip_prefix(b"gitdir: ")?.trim_ascii_end())).canonicalize().ok()
}

/// The private git data that the mirror has for a folder, whether or not that still exists.
fn registered(mirror: &Path, folder: &Path) -> Option<PathBuf> {
    // Git records real paths.
    let real = folder.ancestors().find_map(|existing| {
        Some(existing.canonicalize().ok()?.join(folder.strip_prefix(existing).ok()?))
    })?;
    disk::entries(&mirror.join("worktrees")).find(|it| folder_of(it).is_some_and(|it| it == real))
}

fn folder_of(private: &Path) -> Option<PathBuf> {
    let link = fs::read(private.join("gitdir")).ok()?;
    Some(path_of(link.trim_ascii_end()).parent()?.to_owned())
}
