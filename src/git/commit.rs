//! Commits and merges that can ship: with the user's identity, hooks and signer.

use std::collections::HashSet;
use std::path::PathBuf;

use super::command::{Ran, no_identity};
use super::objects::oid;
use super::status::Status;
use super::worktree::Worktree;
use super::{snapshot, tree};
use crate::disk;
use crate::model::Sha;
use crate::{Code, Error, Result};

#[must_use]
pub enum Attempt {
    Done,
    /// The files in conflict. The merge is left as it stopped.
    Conflict(Vec<PathBuf>),
    /// A hook said no, in these words.
    Refused(String),
}

impl Worktree {
    pub async fn stage(&self, status: &Status) -> Result<()> {
        snapshot::stage(&self.git, status).await
    }

    /// Commits what is staged, if anything is or a merge waits to be concluded.
    pub async fn commit(&self, message: &str) -> Result<Attempt> {
        self.commit_with(&["--cleanup=whitespace", "--file=-"], message).await
    }

    /// The same, with the message and the author of another commit.
    pub async fn commit_as(&self, original: &Sha) -> Result<Attempt> {
        self.commit_with(&["--allow-empty-message", "--reuse-message", original.as_str()], "").await
    }

    async fn commit_with(&self, options: &[&str], input: &str) -> Result<Attempt> {
        let is_merge = disk::exists(self.private.join("MERGE_HEAD")).await;
        if !is_merge && !self.has_staged().await? {
            return Ok(Attempt::Done);
        }
        let words = [&["commit", "--quiet"], options].concat();
        let ran = self.hooked().await?.feed(&words, input.replace('\0', "").as_bytes()).await?;
        if ran.succeeded() { Ok(Attempt::Done) } else { self.explain(&ran).await }
    }

    async fn has_staged(&self) -> Result<bool> {
        let words = ["diff-index", "--cached", "--quiet", "--ignore-submodules=none", "HEAD", "--"];
        let ran = self.git.attempt(&words).await?;
        if ran.exit == Some(1) { Ok(true) } else { ran.checked().map(|_| false) }
    }

    /// `options` are those of `git merge`.
    pub async fn merge(&self, commit: &Sha, options: &[&str], message: &str) -> Result<Attempt> {
        self.make_way(commit).await?;
        let message = format!("--message={}", message.replace('\0', ""));
        let words = ["merge", "--quiet", "--no-edit", "--no-autostash", "--no-log", &message];
        let ran =
            self.hooked().await?.attempt(&[&words, options, &[commit.as_str()]].concat()).await?;
        if ran.succeeded() {
            return Ok(Attempt::Done);
        }
        let unmerged = self.status().await?.unmerged;
        if !unmerged.is_empty() {
            return Ok(Attempt::Conflict(unmerged));
        }
        let cause = self.explain(&ran).await;
        self.abort_merge().await?;
        cause
    }

    /// Merges a commit with a result that is known beforehand.
    pub async fn merge_as(&self, commit: &Sha, result: &Sha, message: &str) -> Result<Attempt> {
        let words =
            ["merge", "--quiet", "--no-ff", "--no-commit", "--strategy=ours", commit.as_str()];
        self.git.run(&words).await?;
        self.load_tree(result).await?;
        self.commit(message).await
    }

    /// Undoes a merge that stopped, in a worktree that was clean before it.
    pub async fn abort_merge(&self) -> Result<()> {
        self.git.run(&["reset", "--quiet", "--merge"]).await.map(drop)
    }

    /// Applies what a commit changed from its first parent. A change that is there is skipped.
    pub async fn pick(&self, commit: &Sha) -> Result<Attempt> {
        self.make_way(commit).await?;
        let words = ["cherry-pick", "--mainline=1", "--allow-empty-message", commit.as_str()];
        let ran = self.hooked().await?.attempt(&words).await?;
        if ran.succeeded() {
            return Ok(Attempt::Done);
        }
        let unmerged = self.status().await?.unmerged;
        if !unmerged.is_empty() {
            return Ok(Attempt::Conflict(unmerged));
        }
        if ran.exit == Some(1) && !self.has_staged().await? {
            self.forget_operation().await?;
            return Ok(Attempt::Done);
        }
        self.explain(&ran).await
    }

    /// Makes a commit of a tree without touching any file or ref. `Err` inside is the refusal
    /// of the `commit-msg` hook.
    pub async fn commit_tree(
        &self,
        tree: &Sha,
        parents: &[&Sha],
        message: &str,
    ) -> Result<Result<Sha, String>> {
        let file = self.note("COMMIT_EDITMSG");
        disk::put(&file, format!("{}\n", message.replace('\0', "").trim())).await?;
        let file = file.to_string_lossy();
        let hook = ["hook", "run", "--ignore-missing", "commit-msg", "--", &file];
        let ran = self.hooked().await?.attempt(&hook).await?;
        match ran.exit {
            Some(0) => {}
            Some(_) => return Ok(Err(ran.said())),
            None => return Err(ran.error()),
        }
        // Unlike `git commit`, this command does not read `commit.gpgSign`.
        let sign = if self.signs().await? { "--gpg-sign" } else { "--no-gpg-sign" };
        let mut words = vec!["commit-tree", sign, "-F", &file, tree.as_str()];
        words.extend(parents.iter().flat_map(|parent| ["-p", parent.as_str()]));
        let ran = self.git.attempt(&words).await?;
        if ran.succeeded() {
            return ran.text().parse().map(Ok);
        }
        Err(self.commit_error(&ran).await?.unwrap_or_else(|| ran.error()))
    }

    async fn signs(&self) -> Result<bool> {
        Ok(self.git.attempt(&["config", "--type=bool", "commit.gpgsign"]).await?.text() == "true")
    }

    async fn explain(&self, ran: &Ran) -> Result<Attempt> {
        match self.commit_error(ran).await? {
            Some(error) => Err(error),
            // Git's own failures give 128, or 2 for a merge that cannot start.
            None if ran.exit == Some(1) => Ok(Attempt::Refused(ran.said())),
            None => Err(ran.error()),
        }
    }

    async fn commit_error(&self, ran: &Ran) -> Result<Option<Error>> {
        if ran.lacks_identity() {
            return Ok(Some(no_identity(self.mirror.checkout())));
        }
        let phrases = ["failed to write commit object", "failed to sign", "user.signingkey"];
        let unwritten = ran.mentions(&phrases) || ran.verb == "commit-tree";
        if (ran.exit.is_some() && !unwritten) || !self.signs().await? {
            return Ok(None);
        }
        let message = match ran.exit {
            Some(_) => format!("Commit signing failed: {}", ran.said()),
            None => "Commit signing is on, and the commit did not end in time. The signer, or \
                else a hook, may be waiting for input."
                .to_owned(),
        };
        let next = "Unlock your signing key so that `git commit` asks nothing, then try again.";
        Ok(Some(Error::new(Code::Signing, message).next(next)))
    }

    /// Those of the files that have a conflict marker which none of the commits in `sides` has.
    /// They are read from the commit `within`, or else from the worktree.
    pub async fn with_markers(
        &self,
        files: &[PathBuf],
        within: Option<&Sha>,
        sides: &[&Sha],
    ) -> Result<Vec<PathBuf>> {
        let (top, mut files, within) = (self.path.clone(), files.to_vec(), within.map(oid));
        let sides: Vec<_> = sides.iter().map(|side| oid(side)).collect();
        let look = move |repo: &git2::Repository| {
            let read = |commit, path: &PathBuf| {
                tree::read(repo, &repo.find_commit(commit).ok()?.tree().ok()?, path)
            };
            files.sort();
            files.dedup();
            files.retain(|path| {
                let content = match within {
                    Some(commit) => read(commit, path),
                    None => std::fs::read(top.join(path)).ok(),
                };
                let old = sides.iter().filter_map(|side| read(*side, path));
                let known: HashSet<_> = old.flat_map(|it| markers(&it)).collect();
                !markers(&content.unwrap_or_default()).is_subset(&known)
            });
            Ok(files)
        };
        self.mirror.objects.with(look).await
    }
}

/// A message with these lines at the end of its trailers.
pub fn with_trailers(message: &str, trailers: &[String]) -> Result<String> {
    let message = message.replace('\0', "");
    let message = message.trim();
    let gap = if git2::message_trailers_bytes(message)?.is_empty() { "\n\n" } else { "\n" };
    Ok(format!("{message}{gap}{}", trailers.join("\n")))
}

fn markers(content: &[u8]) -> HashSet<Vec<u8>> {
    let lines = content.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end);
    let starts: [&[u8]; 3] = [b"<<<<<<< ", b">>>>>>> ", b"||||||| "];
    let is_marker = |line: &&[u8]| starts.iter().any(|it| line.starts_with(it));
    lines.filter(is_marker).map(<[u8]>::to_vec).collect()
}
