//! Saves what a worktree holds, and puts it back to an earlier state.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use git2::RepositoryState::{
    ApplyMailbox, ApplyMailboxOrRebase, Bisect, Clean, Merge, Rebase, RebaseInteractive,
    RebaseMerge,
};

use super::command::Git;
use super::objects::local;
use super::status::Status;
use super::worktree::{Head, Worktree};
use crate::Result;
use crate::disk::{self, blocking, failed};
use crate::model::{Branch, Sha};

/// The index of the last [`Position`] that had uncommitted work.
const EARLIER_INDEX: &str = "earlier-index";
/// Holds the branch and the commit that the worktree is on its way to.
const MOVING: &str = "moving";

/// A worktree's state, to compare with a later one or to go back to.
#[derive(Clone, Debug, PartialEq)]
pub struct Position {
    pub head: Head,
    /// Its files as a tree, if they differ from `HEAD`.
    pub files: Option<Sha>,
}

impl Worktree {
    pub async fn position(&self) -> Result<Position> {
        let (head, is_pristine) = tokio::join!(self.head(), self.is_pristine());
        let status = if is_pristine { Status::default() } else { self.status().await? };
        let files = if status.is_clean() { None } else { Some(self.files_tree(&status).await?) };
        Ok(Position { head: head?, files })
    }

    /// A position that [`Self::go_back`] can return to, with what is staged.
    pub async fn bookmark(&self) -> Result<Position> {
        let position = self.position().await?;
        if position.files.is_some() {
            copy_index(self.private.join("index"), self.note(EARLIER_INDEX)).await?;
        }
        Ok(position)
    }

    /// The files as they are, less leftovers and ignored ones. The index is not touched.
    pub async fn files_tree(&self, status: &Status) -> Result<Sha> {
        let index = self.note(&format!("index-{}", uuid::Uuid::new_v4()));
        copy_index(self.private.join("index"), index.clone()).await?;
        let git = self.git.clone().with("GIT_INDEX_FILE", &index);
        let tree = async {
            stage(&git, status).await?;
            git.run(&["write-tree"]).await?.text().parse()
        };
        let tree = tree.await;
        disk::remove_all(index).await?;
        tree
    }

    /// Keeps the commits and the files of a position for good, and gives the ref that does.
    pub async fn save(&self, position: &Position) -> Result<Option<String>> {
        let mut commit = position.head.commit.clone();
        if let Some(tree) = &position.files {
            let message = "Uncommitted changes that were set aside";
            commit = Some(self.mirror.objects.record(tree, commit.as_slice(), message).await?);
        }
        match commit {
            Some(commit) => self.mirror.save(&self.label(), &commit).await.map(Some),
            None => Ok(None),
        }
    }

    /// Returns to the last bookmark. What is there now is lost unless it was saved.
    pub async fn go_back(&self, to: &Position) -> Result<()> {
        let Some(commit) = &to.head.commit else { return Ok(()) };
        if !to.head.is_busy() {
            self.forget_operation().await?;
        }
        self.replace_files(to.files.as_ref().unwrap_or(commit)).await?;
        self.put_head(to.head.branch.as_deref(), commit).await?;
        if to.files.is_some() {
            copy_index(self.note(EARLIER_INDEX), self.private.join("index")).await?;
        }
        Ok(())
    }

    /// Discards everything but leftovers and ignored files, and detaches at `commit`.
    pub async fn reset_to(&self, commit: &Sha) -> Result<()> {
        self.forget_operation().await?;
        self.make_way(commit).await?;
        self.replace_files(commit).await?;
        self.detach(commit).await?;
        self.update_submodules().await
    }

    /// Moves the branch that a clean worktree is on.
    pub async fn move_branch(&self, branch: &Branch, commit: &Sha) -> Result<()> {
        disk::write_json(self.note(MOVING), &(branch, commit)).await?;
        self.arrive(branch, commit).await
    }

    /// Completes a move that was cut short, whose half-written files would pass for work.
    pub(super) async fn finish_move(&self) -> Result<()> {
        let Some((branch, commit)) = disk::read_json(self.note(MOVING)).await? else {
            return Ok(());
        };
        self.save(&self.position().await?).await?;
        self.reset_to(&commit).await?;
        self.arrive(&branch, &commit).await
    }

    async fn arrive(&self, branch: &Branch, commit: &Sha) -> Result<()> {
        self.make_way(commit).await?;
        self.load_tree(commit).await?;
        self.attach(&local(branch), commit).await?;
        self.update_submodules().await?;
        self.claim_leftovers().await?;
        self.unmark(MOVING).await
    }

    async fn replace_files(&self, tree: &Sha) -> Result<()> {
        // Only what is in the index gets removed, and a leftover must not be.
        self.unstage_leftovers().await?;
        let (top, untracked) = (self.path.clone(), self.status().await?.untracked);
        blocking(move || untracked.iter().try_for_each(|path| discard(&top, path))).await?;
        self.load_tree(tree).await
    }

    /// Makes the index and the tracked files those of a tree.
    pub async fn load_tree(&self, tree: &Sha) -> Result<()> {
        self.git.run(&["read-tree", "--reset", "-u", tree.as_str()]).await.map(drop)
    }

    /// Ends a merge, rebase or the like where it stands. No file and no commit changes.
    pub async fn forget_operation(&self) -> Result<()> {
        // One may be going on inside another, as a cherry-pick does inside a bisection.
        for _ in 0..3 {
            let words: &[&str] = match self.head().await?.state {
                Clean => break,
                // Git moves an autostash to the stash list.
                Rebase | RebaseInteractive | RebaseMerge => &["rebase", "--quit"],
                ApplyMailbox | ApplyMailboxOrRebase => &["am", "--quit"],
                Merge => &["merge", "--quit"],
                Bisect => &["bisect", "reset", "HEAD"],
                _ => &["cherry-pick", "--quit"],
            };
            self.git.run(words).await?;
        }
        Ok(())
    }

    /// Calls off a merge, rebase or the like that stopped at a conflict. The edits that were no
    /// part of it stay, and all that was there is saved.
    pub async fn call_off(&self, status: &Status) -> Result<()> {
        let (head, files) = (self.head().await?, self.files_tree(status).await?);
        let abort: &[&str] = match head.state {
            Rebase | RebaseInteractive | RebaseMerge => &["rebase", "--abort"],
            _ => &["reset", "--quiet", "--hard"],
        };
        self.save(&Position { head, files: Some(files.clone()) }).await?;
        self.git.run(abort).await?;
        self.forget_operation().await?;
        let (top, mut edits) = (self.path.clone(), status.unstaged.clone());
        edits.extend(status.untracked.iter().cloned());
        let kept = self.mirror.objects.record(&files, &[], "").await?;
        let present = self.mirror.objects.tracked(&kept, edits).await?;
        let source = format!("--source={files}");
        let words = ["restore", &source, "--pathspec-from-file=-", "--pathspec-file-nul"];
        self.git.on_paths(&words, &present).await?;
        let mut deleted = status.unstaged.clone();
        deleted.retain(|path| !present.contains(path));
        blocking(move || deleted.iter().try_for_each(|path| discard(&top, path))).await
    }
}

/// Stages all that a status shows.
pub(super) async fn stage(git: &Git, status: &Status) -> Result<()> {
    if !status.unstaged.is_empty() || !status.unmerged.is_empty() {
        git.run(&["add", "--update"]).await?;
    }
    git.on_paths(&["update-index", "--add", "--replace", "-z", "--stdin"], &status.untracked).await
}

/// Removes a file, and the folders that this empties. A folder here is a repo, which no tree
/// can have saved, so it stays.
fn discard(top: &Path, path: &Path) -> Result<()> {
    let file = top.join(path);
    if !file.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        disk::remove(&file)?;
        let _ = file.ancestors().skip(1).try_for_each(fs::remove_dir);
    }
    Ok(())
}

/// Git compares an index's own time with its files' to notice edits in the same instant.
async fn copy_index(from: PathBuf, to: PathBuf) -> Result<()> {
    blocking(move || {
        let copy = || {
            fs::copy(&from, &to)?;
            File::options().write(true).open(&to)?.set_modified(from.metadata()?.modified()?)
        };
        copy().map_err(failed("copy", &from))
    })
    .await
}
