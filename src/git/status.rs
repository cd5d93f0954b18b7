//! What a worktree holds beyond its commit, and which of that is somebody's work.
//!
//! A leftover is an untracked file that appeared while the engine ran a command. It is recorded,
//! never committed, and not dirt.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::command::{Git, path_of};
use super::worktree::Worktree;
use crate::Result;
use crate::disk::{self, blocking, failed};
use crate::model::Sha;

const LEFTOVERS: &str = "leftovers";
/// The untracked files from before a command whose leftovers are not recorded yet.
const WATCHING: &str = "watching";
/// An agent's sandbox guards these names with empty files, and leaves them if it is killed.
/// Each folder comes after what it holds.
pub const PLACEHOLDERS: &str = ".bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile \
    .ripgreprc .vscode .zprofile .zshrc .claude/.cc-writes .claude/agents .claude/commands \
    .claude/hooks .claude/launch.json .claude/loop.md .claude/output-styles .claude/routines \
    .claude/scheduled_tasks.json .claude/settings.json .claude/settings.local.json .claude/skills \
    .claude/workflows .claude .codex .agents .aws .git";

#[derive(Clone, Debug, Default)]
pub struct Status {
    /// Tracked files that differ from `HEAD` in any way.
    pub changed: Vec<PathBuf>,
    /// Those of them that differ from the index.
    pub unstaged: Vec<PathBuf>,
    /// Those of them that are in conflict.
    pub unmerged: Vec<PathBuf>,
    pub untracked: Vec<PathBuf>,
    /// Untracked files inside submodules, which no commit here can hold.
    pub nested: Vec<PathBuf>,
    /// The submodules that have such files.
    untidy: Vec<PathBuf>,
    /// A folder that is ignored as a whole is one entry.
    pub ignored: Vec<PathBuf>,
}

impl Status {
    pub(super) async fn read(git: &Git, options: &[&str]) -> Result<Self> {
        let words = ["status", "--porcelain=v2", "-z", "--no-renames"];
        let mut status = Self::default();
        for line in git.run(&[&words, options].concat()).await?.fields() {
            let after = |count: usize| {
                let path = line.splitn(count + 1, |it| *it == b' ').last().unwrap_or_default();
                path_of(path.strip_suffix(b"/").unwrap_or(path))
            };
            match line {
                [b'?', ..] => status.untracked.push(after(1)),
                [b'!', ..] => status.ignored.push(after(1)),
                [b'1', _, in_index, in_files, _, submodule @ ..] => {
                    if let [b'S', _, _, b'U', ..] = submodule {
                        status.untidy.push(after(8));
                    }
                    if *in_index != b'.' || !submodule.starts_with(b"S..U") {
                        status.changed.push(after(8));
                        status.unstaged.extend((*in_files != b'.').then(|| after(8)));
                    }
                }
                [b'u', ..] => {
                    status.changed.push(after(10));
                    status.unmerged.push(after(10));
                }
                _ => {}
            }
        }
        Ok(status)
    }

    pub fn is_clean(&self) -> bool {
        self.changed.is_empty() && self.untracked.is_empty() && self.nested.is_empty()
    }

    pub fn dirt(&self) -> Vec<PathBuf> {
        [&self.changed[..], &self.untracked, &self.nested].concat()
    }

    fn loose(&self) -> impl Iterator<Item = &PathBuf> {
        self.untracked.iter().chain(&self.nested).chain(&self.ignored)
    }
}

/// Paths, each with its time of modification when it was recorded.
type Record = BTreeMap<PathBuf, i64>;

impl Worktree {
    /// The status without the leftovers.
    pub async fn status(&self) -> Result<Status> {
        let (mut status, leftovers) = tokio::try_join!(self.whole_status(), self.load(LEFTOVERS))?;
        status.untracked.retain(|path| !leftovers.contains_key(path));
        status.nested.retain(|path| !leftovers.contains_key(path));
        for name in PLACEHOLDERS.split(' ').map(Path::new) {
            if let Some(index) = status.untracked.iter().position(|path| path == name)
                && let Ok(found) = tokio::fs::symlink_metadata(self.path.join(name)).await
                && found.len() == 0
            {
                status.untracked.remove(index);
            }
        }
        Ok(status)
    }

    async fn whole_status(&self) -> Result<Status> {
        let options = ["--untracked-files=all", "--ignored=matching", "--ignore-submodules=none"];
        let mut status = Status::read(&self.git, &options).await?;
        while let Some(submodule) = status.untidy.pop() {
            let git = self.mirror.git_in(&self.path.join(&submodule)).onlooker();
            let inner = Status::read(&git, &options).await?;
            status.nested.extend(inner.untracked.iter().map(|path| submodule.join(path)));
            status.untidy.extend(inner.untidy.iter().map(|path| submodule.join(path)));
        }
        Ok(status)
    }

    /// Runs a command, and records what it leaves even if it fails or we crash.
    /// Also gives the tracked files that it was the first to change.
    pub async fn watching<T>(&self, command: impl Future<Output = T>) -> Result<(T, Vec<PathBuf>)> {
        let before = self.whole_status().await?;
        self.store(WATCHING, before.loose().map(|path| (path.clone(), 0)).collect()).await?;
        let result = command.await;
        let mut changed = self.claim_new().await?.changed;
        let earlier: BTreeSet<_> = before.changed.into_iter().collect();
        changed.retain(|path| !earlier.contains(path));
        Ok((result, changed))
    }

    pub(super) async fn settle_leftovers(&self) -> Result<()> {
        if self.is_marked(WATCHING).await {
            self.claim_new().await?;
        }
        Ok(())
    }

    async fn claim_new(&self) -> Result<Status> {
        let (status, before) = tokio::try_join!(self.whole_status(), self.load(WATCHING))?;
        self.claim(status.loose().filter(|it| !before.contains_key(*it)).cloned().collect())
            .await?;
        self.unmark(WATCHING).await?;
        Ok(status)
    }

    /// Takes every untracked file for a leftover, and gives the status that remains.
    /// For right after git and its hooks have worked on a worktree that had no others.
    pub async fn claim_leftovers(&self) -> Result<Status> {
        let mut status = self.status().await?;
        self.claim(std::mem::take(&mut status.untracked)).await?;
        Ok(status)
    }

    /// Adds paths to the record, and drops those that are gone: a new file there is new work.
    pub async fn claim(&self, paths: Vec<PathBuf>) -> Result<()> {
        let (mut record, top) = (self.load(LEFTOVERS).await?, self.path.clone());
        if record.is_empty() && paths.is_empty() {
            return Ok(());
        }
        let record = blocking(move || {
            record.retain(|path, _| modified(&top.join(path)).is_some());
            for path in paths {
                if let Some(time) = modified(&top.join(&path)) {
                    record.entry(path).or_insert(time);
                }
            }
            Ok(record)
        });
        self.store(LEFTOVERS, record.await?).await
    }

    /// Takes leftovers out of the index, where an agent's `git add --all` put them.
    pub async fn unstage_leftovers(&self) -> Result<()> {
        let files = self.leftover_files().await?;
        self.git.on_paths(&["update-index", "--force-remove", "-z", "--stdin"], &files).await
    }

    async fn leftover_files(&self) -> Result<Vec<PathBuf>> {
        let (paths, top) = (self.load(LEFTOVERS).await?.into_keys(), self.path.clone());
        blocking(move || Ok(paths.filter(|path| !top.join(path).is_dir()).collect())).await
    }

    /// The leftovers that stand where a commit has files.
    pub async fn leftovers_in(&self, commit: &Sha) -> Result<Vec<PathBuf>> {
        let files = self.leftover_files().await?;
        if files.is_empty() {
            return Ok(files);
        }
        self.mirror.objects.tracked(commit, files).await
    }

    /// Makes ordinary files of some leftovers.
    pub async fn disown(&self, paths: &[PathBuf]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let mut record = self.load(LEFTOVERS).await?;
        for path in paths {
            record.remove(path);
        }
        self.store(LEFTOVERS, record).await
    }

    /// Deletes the leftovers that would keep a commit from being checked out or merged.
    pub(super) async fn make_way(&self, commit: &Sha) -> Result<()> {
        let paths = self.leftovers_in(commit).await?;
        if paths.is_empty() {
            return Ok(());
        }
        let committed = match self.head().await?.commit {
            Some(head) => self.leftovers_in(&head).await?,
            None => Vec::new(),
        };
        let loose = paths.iter().filter(|path| !committed.contains(path));
        let files: Vec<_> = loose.map(|path| self.path.join(path)).collect();
        blocking(move || files.iter().try_for_each(|file| disk::remove(file))).await?;
        self.disown(&paths).await
    }

    /// Moves the untracked and ignored files that a person made or edited into `folder`.
    pub async fn keep_aside(&self, folder: PathBuf) -> Result<()> {
        let (status, record) = tokio::try_join!(self.whole_status(), self.load(LEFTOVERS))?;
        let top = self.path.clone();
        blocking(move || {
            for path in status.loose() {
                let from = top.join(path);
                if record.get(path).is_some_and(|it| from.is_dir() || modified(&from) == Some(*it))
                {
                    continue;
                }
                let mut to = folder.join(path);
                while to.symlink_metadata().is_ok() {
                    to.as_mut_os_string().push("~");
                }
                fs::create_dir_all(to.parent().unwrap_or(&folder))
                    .and_then(|()| disk::rename(&from, &to))
                    .map_err(failed("keep", &from))?;
            }
            Ok(())
        })
        .await
    }

    async fn load(&self, name: &str) -> Result<Record> {
        let file = self.note(name);
        blocking(move || {
            let bytes = disk::read(&file)?.unwrap_or_default();
            let entries = bytes.split(|byte| *byte == 0).filter_map(|entry| {
                let (time, path) = entry.split_at(entry.iter().position(|it| *it == b' ')?);
                Some((path_of(&path[1..]), str::from_utf8(time).ok()?.parse().ok()?))
            });
            Ok(entries.collect())
        })
        .await
    }

    async fn store(&self, name: &str, record: Record) -> Result<()> {
        let file = self.note(name);
        blocking(move || {
            let mut bytes = Vec::new();
            for (path, time) in record {
                bytes.extend(format!("{time} ").bytes());
                bytes.extend(path.as_os_str().as_encoded_bytes());
                bytes.push(0);
            }
            disk::write(&file, &bytes)
        })
        .await
    }
}

fn modified(path: &Path) -> Option<i64> {
    let found = path.symlink_metadata().ok()?;
    Some(found.mtime().wrapping_mul(1_000_000_000).wrapping_add(found.mtime_nsec()))
}

pub fn shown(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}

/// Paths for a message.
pub fn listed(paths: &[PathBuf]) -> String {
    const MOST: usize = 20;
    let first = shown(&paths[..paths.len().min(MOST)]).join(", ");
    match paths.len().saturating_sub(MOST) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
