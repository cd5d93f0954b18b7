//! The user's own checkout, whose files follow a published target. Its edits are never stashed,
//! reset or overwritten.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use git2::{ObjectType, Oid};

use super::command::{Git, path_of};
use super::edits::Edits;
use super::locks::released;
use super::mirror::Mirror;
use super::objects::{local, oid};
use super::status::{Status, listed};
use crate::disk::{self, blocking};
use crate::model::{Branch, Tip};
use crate::{Code, Error, Result};

/// One of the checkout's worktrees that has the target checked out.
pub struct Checkout {
    mirror: Mirror,
    top: PathBuf,
    data: PathBuf,
    git: Git,
}

impl Mirror {
    /// Where the user has a branch checked out. Refuses one that they are in the middle of moving.
    pub async fn checkouts_of(&self, branch: &Branch) -> Result<Vec<Checkout>> {
        let Some(main) = self.checkout() else { return Ok(Vec::new()) };
        let listing = self.git_in(main).run(&["worktree", "list", "--porcelain", "-z"]).await?;
        let (name, mut top, mut checkouts) = (local(branch), PathBuf::new(), Vec::new());
        let mut places = Vec::new();
        for field in listing.fields() {
            if let Some(path) = field.strip_prefix(b"worktree ") {
                top = path_of(path);
            } else if field == b"detached" || field == format!("branch {name}").as_bytes() {
                places.push((top.clone(), field != b"detached"));
            }
        }
        for (index, (listed, has_branch)) in places.into_iter().enumerate() {
            // For a submodule or a separate git folder, git lists that folder as the first one.
            let is_data = index == 0 && disk::exists(listed.join("objects")).await;
            let top = match disk::exists(listed.join(".git")).await {
                true => listed,
                false if is_data => main.to_owned(),
                false => continue,
            };
            let git = self.git_in(&top).onlooker();
            let data = PathBuf::from(git.run(&["rev-parse", "--absolute-git-dir"]).await?.text());
            let (folder, name) = (data.clone(), name.clone());
            if blocking(move || Ok(is_moving(&folder, &name, has_branch))).await? {
                let message =
                    format!("A merge or rebase of `{branch}` is under way in {}.", top.display());
                let next = "Finish or abort it, then try again.";
                return Err(Error::new(Code::Dirty, message).next(next));
            }
            if has_branch {
                checkouts.push(Checkout { mirror: self.clone(), top, data, git });
            }
        }
        Ok(checkouts)
    }
}

fn is_moving(data: &Path, name: &str, has_branch: bool) -> bool {
    let rebased = ["rebase-merge/head-name", "rebase-apply/head-name"]
        .iter()
        .any(|file| std::fs::read_to_string(data.join(file)).is_ok_and(|it| it.trim_end() == name));
    let stopped = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply"];
    rebased || has_branch && stopped.iter().any(|file| data.join(file).exists())
}

impl Checkout {
    /// Refuses unless the files can go from one tip to the other with every edit intact.
    pub async fn check(&self, from: &Tip, to: &Tip) -> Result<()> {
        let lock = self.data.join("index.lock");
        if !released(&lock).await {
            return Err(Error::new(Code::Git, format!("{} is locked.", self.top.display()))
                .next(format!("If no git command is running there, remove {}.", lock.display())));
        }
        let change = self.mirror.objects.changed(&from.tree, &to.tree).await?;
        let options = ["--untracked-files=no", "--ignore-submodules=dirty"];
        let (status, mut in_the_way) = tokio::try_join!(
            Status::read(&self.git, &options),
            self.untracked_in_the_way(&change)
        )?;
        let overlaps = |path: &PathBuf| {
            let below = change.range(path.clone()..).next();
            path.ancestors().any(|it| change.contains_key(it))
                || below.is_some_and(|(it, _)| it.starts_with(path))
        };
        in_the_way.extend(status.changed.into_iter().filter(overlaps).chain(status.unmerged));
        if in_the_way.is_empty() {
            return self.check_hidden_edits(&change).await;
        }
        Err(self.overlap(&Vec::from_iter(in_the_way)))
    }

    fn overlap(&self, paths: &[PathBuf]) -> Error {
        let message = format!(
            "The change would overwrite uncommitted files in {}: {}. They are untouched.",
            self.top.display(),
            listed(paths)
        );
        Error::new(Code::Dirty, message).next("Commit, stash or move those files, then try again.")
    }

    /// Git takes ignored files for expendable, so it is not left to find these.
    async fn untracked_in_the_way(&self, change: &Edits) -> Result<BTreeSet<PathBuf>> {
        let added = change.iter().filter(|(_, [old, _])| old.is_none());
        let (top, added): (_, Vec<_>) = (self.top.clone(), added.map(|it| it.0.clone()).collect());
        let taken: BTreeSet<PathBuf> = blocking(move || {
            let obstacle = |path: &PathBuf| {
                let blocks = |it: &&Path| {
                    let found = top.join(it).symlink_metadata();
                    !it.as_os_str().is_empty()
                        && found.is_ok_and(|found| it == path || !found.is_dir())
                };
                path.ancestors().filter(blocks).last().map(Path::to_owned)
            };
            Ok(added.iter().filter_map(obstacle).collect())
        })
        .await?;
        let found = self.list_files("--others", &Vec::from_iter(taken)).await?;
        Ok(found.iter().map(|path| path_of(path)).collect())
    }

    /// `git status` hides the edits of files marked `assume-unchanged` or `skip-worktree`.
    async fn check_hidden_edits(&self, change: &Edits) -> Result<()> {
        let paths: Vec<_> = change.keys().cloned().collect();
        let mut hidden = Vec::new();
        for line in self.list_files("-v", &paths).await? {
            if let [b'h' | b's' | b'S', b' ', path @ ..] = line.as_slice()
                && disk::exists(self.top.join(path_of(path))).await
            {
                hidden.push(path_of(path));
            }
        }
        if hidden.is_empty() {
            return Ok(());
        }
        let next = "Clear their marks with `git update-index --no-assume-unchanged` or \
            `--no-skip-worktree`, set any edits aside, then try again.";
        Err(self.overlap(&hidden).next(next))
    }

    async fn list_files(&self, option: &str, paths: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
        let (git, mut lines) = (self.git.clone().option("--literal-pathspecs"), Vec::new());
        for some in paths.chunks(500) {
            let mut words = Vec::from(["ls-files", "-z", option, "--"].map(Path::new));
            words.extend(some.iter().map(PathBuf::as_path));
            lines.extend(git.feed(&words, b"").await?.checked()?.fields().map(<[u8]>::to_vec));
        }
        Ok(lines)
    }

    /// Moves the index and the files after their branch has moved. It can be run again.
    pub async fn follow(&self, from: &Tip, to: &Tip) -> Result<()> {
        let words = ["read-tree", "-m", "-u", "--no-recurse-submodules"];
        let words = [&words[..], &[from.commit.as_str(), to.commit.as_str()]].concat();
        let attempt = async || {
            released(&self.data.join("index.lock")).await;
            self.git.attempt(&["update-index", "-q", "--refresh"]).await?;
            self.git.attempt(&words).await
        };
        if attempt().await?.succeeded() {
            return Ok(());
        }
        let arrived = self.arrived(from, to).await?;
        self.git
            .on_paths(&["update-index", "--add", "--remove", "-z", "--stdin"], &arrived)
            .await?;
        let ran = attempt().await?;
        if ran.succeeded() {
            return Ok(());
        }
        let message = format!(
            "The branch has moved, but the files in {} could not follow: {}",
            self.top.display(),
            ran.said()
        );
        Err(Error::new(Code::Dirty, message)
            .next("Set that file's edits aside without committing, then publish again."))
    }

    /// The files that an interrupted move has written without telling the index.
    async fn arrived(&self, from: &Tip, to: &Tip) -> Result<Vec<PathBuf>> {
        let change = self.mirror.objects.changed(&from.tree, &to.tree).await?;
        let (top, tree) = (self.top.clone(), oid(&to.tree));
        let look = move |repo: &git2::Repository| {
            let tree = repo.find_tree(tree)?;
            let has_arrived = |path: &PathBuf| {
                let file =
                    Oid::hash_file_ext(ObjectType::Blob, top.join(path), repo.object_format());
                file.is_ok_and(|file| tree.get_path(path).is_ok_and(|it| it.id() == file))
            };
            Ok(change.into_keys().filter(has_arrived).collect())
        };
        self.mirror.objects.with(look).await
    }
}
