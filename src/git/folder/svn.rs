//! An SVN working copy, through the user's `svn`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use git2::FileMode::{Blob, BlobExecutable};
use sha2::{Digest, Sha256};

use super::files::{Edit, Edits, changes_type, folders_of, gains};
use crate::disk::{self, blocking, failed};
use crate::git::client::Client;
use crate::git::{Mirror, listed, quoted};
use crate::{Code, Error, Result};

pub struct Svn<'a> {
    mirror: &'a Mirror,
    client: Client<'a>,
}

/// Three columns of `svn status`.
#[derive(Clone, Copy)]
struct Status {
    item: char,
    properties: char,
    is_copy: bool,
}

impl Status {
    fn is_versioned(self) -> bool {
        !matches!(self.item, '?' | 'I')
    }
}

impl<'a> Svn<'a> {
    pub fn new(mirror: &'a Mirror, top: &'a Path) -> Self {
        let client = Client {
            machine: mirror.machine(),
            repo: mirror.repo(),
            folder: top,
            program: "svn",
            // English, and file names in any script.
            variables: &[("LC_ALL", "C.UTF-8"), ("LANGUAGE", "en")],
            remedy: "Install Subversion 1.9 or later.",
        };
        Self { mirror, client }
    }

    async fn run(&self, words: &[&str]) -> Result<String> {
        let ran = self.client.run(&[&["--non-interactive"], words].concat(), b"").await?;
        ran.map_err(|said| {
            let top = quoted(self.client.folder);
            let mentions = |codes: &[&str]| codes.iter().any(|code| said.contains(code));
            let (code, next) = if mentions(&["E170001", "E215004"]) {
                (
                    Code::SignIn,
                    format!(
                        "Run `svn status -u {top}` in a terminal, and let svn store your password."
                    ),
                )
            } else if mentions(&["E155004", "E155037"]) {
                (Code::Remote, format!("Run `svn cleanup {top}`, then try again."))
            } else if mentions(&["E165001"]) {
                (Code::PushRefused, "Satisfy the hook that refused it, then try again.".into())
            } else {
                (Code::Remote, "Mend what svn names, then try again.".into())
            };
            Error::new(code, format!("`svn {}` failed: {said}", words[0])).next(next)
        })
    }

    /// Runs a command on exactly these paths, unless there are none.
    async fn on_paths<'p>(
        &self,
        words: &[&str],
        paths: impl Iterator<Item = &'p Path>,
    ) -> Result<()> {
        // Without the last `@`, one in a name would be taken for a revision.
        let lines: String = paths.map(|it| format!("./{}@\n", it.display())).collect();
        if lines.is_empty() {
            return Ok(());
        }
        let file = self.mirror.cache("svn-targets");
        disk::put(&file, lines).await?;
        self.run(&[words, &["--targets", &file.to_string_lossy()]].concat()).await.map(drop)
    }

    /// Changes whenever an update, a switch or a commit changes a pristine file.
    pub async fn fingerprint(&self) -> Result<String> {
        let mut hash = Sha256::new();
        for item in ["last-changed-revision", "url"] {
            hash.update(self.run(&["info", "--recursive", "--show-item", item, "."]).await?);
        }
        Ok(hex::encode(hash.finalize()))
    }

    /// The files as SVN has them, without the user's uncommitted edits.
    pub async fn export(&self, to: &Path) -> Result<()> {
        disk::create_folder(to.parent().unwrap_or(to)).await?;
        // An export includes a file that is scheduled as a copy, and lacks one that is replaced.
        let is_scheduled = self.status().await?.values().any(|it| matches!(it.item, 'A' | 'R'));
        let reverted = self.mirror.cache("reverted");
        let from = if is_scheduled { self.revert_in(&reverted).await? } else { ".".into() };
        let words =
            ["export", "--quiet", "--revision", "BASE", "--ignore-externals", "--ignore-keywords"];
        let [from, to] = [&from, to].map(|it| format!("{}@", it.display()));
        self.run(&[&words[..], &[&from, &to]].concat()).await?;
        disk::remove_all(reverted).await
    }

    /// Makes a copy of the working copy that has no changes, and gives our folder in it.
    async fn revert_in(&self, copy: &Path) -> Result<PathBuf> {
        let root = self.run(&["info", "--show-item", "wc-root", "."]).await?;
        let root = Path::new(root.trim_end_matches('\n'));
        let (from, to) = (root.join(".svn"), copy.join(".svn"));
        disk::remove_all(copy).await?;
        blocking(move || copy_folder(&from, &to).map_err(failed("copy", &from))).await?;
        let ours = copy.join(self.client.folder.strip_prefix(root).map_err(Error::internal)?);
        let all = format!("{}@", copy.display());
        self.run(&["revert", "--quiet", "--depth", "infinity", &all]).await.map(|_| ours)
    }

    async fn status(&self) -> Result<BTreeMap<PathBuf, Status>> {
        let listing = self.run(&["status", "--no-ignore", "--ignore-externals"]).await?;
        let entry = |line: &str| {
            let (columns, path) = line.split_at_checked(8)?;
            let &[item, properties, _, copy, .., b' '] = columns.as_bytes() else { return None };
            Some((
                path.into(),
                Status { item: item.into(), properties: properties.into(), is_copy: copy == b'+' },
            ))
        };
        Ok(listing.lines().filter_map(entry).collect())
    }

    /// Gives the newest revision, unless the server has changes that the working copy lacks.
    async fn check_up_to_date(&self) -> Result<String> {
        let listing = self.run(&["status", "--show-updates", "--ignore-externals"]).await?;
        let behind = listing.lines().filter(|it| it.as_bytes().get(8) == Some(&b'*'));
        let behind: Vec<PathBuf> = behind.filter_map(|it| Some(it.get(21..)?.into())).collect();
        let top = self.client.folder;
        if !behind.is_empty() {
            let message =
                format!("The working copy {} is out of date: {}.", top.display(), listed(&behind));
            return Err(Error::new(Code::Remote, message).next(format!(
                "Run `svn update {}`, then try again. What that brings is tested first.",
                quoted(top)
            )));
        }
        let newest = listing.lines().find_map(|it| it.strip_prefix("Status against revision:"));
        newest
            .map(|it| it.trim().to_owned())
            .ok_or_else(|| Error::internal("svn named no revision"))
    }

    /// The paths that have uncommitted changes, and the folders above `edits` that are not ours to
    /// commit or revert, since that would take the user's changes along or reach another repo.
    pub async fn touched_if_up_to_date(
        &self,
        edits: &Edits,
    ) -> Result<(BTreeSet<PathBuf>, Vec<PathBuf>)> {
        self.check_up_to_date().await?;
        let mut all = self.status().await?;
        let ours = concerning(edits, &all);
        let holds_theirs = |folder: &Path| {
            let mut others = all.iter().filter(|(path, _)| !ours.contains_key(*path));
            others.any(|(path, it)| path.starts_with(folder) && it.is_versioned())
        };
        let is_theirs = |(path, it): &(&PathBuf, &Status)| match it.item {
            _ if it.is_copy => true,
            'D' | 'R' => edits.staying.contains(*path),
            'A' => holds_theirs(path),
            // An external.
            item => item == 'X',
        };
        let theirs = ours.iter().filter(is_theirs).map(|it| it.0.clone()).collect();
        all.retain(|_, it| (it.item, it.properties) != (' ', ' '));
        Ok((all.into_keys().collect(), theirs))
    }

    /// Writes the files and commits them, and nothing else. A commit that fails is undone.
    pub async fn commit(&self, edits: Edits, message: &str) -> Result<()> {
        // This changes no file. A folder can be deleted only at the revision of all that it holds.
        let newest = self.check_up_to_date().await?;
        self.run(&["update", "--quiet", "--ignore-externals", "--revision", &newest]).await?;
        let committed = async {
            let targets = self.stage(&edits).await?;
            let words =
                ["commit", "--depth", "empty", "--force-log", "--encoding", "UTF-8", "-m", message];
            self.on_paths(&words, targets.iter().map(PathBuf::as_path)).await
        };
        let Err(cause) = committed.await else { return Ok(()) };
        match self.undo(&edits).await {
            Ok(()) => Err(cause),
            Err(left) => {
                let message = format!("{cause}\nThe change is still in the working copy: {left}");
                Err(Error { message, ..cause })
            }
        }
    }

    /// Writes the files, tells svn of new and deleted ones, and gives what is to be committed.
    async fn stage(&self, edits: &Edits) -> Result<Vec<PathBuf>> {
        edits.apply(&self.mirror.objects).await?;
        let status = concerning(edits, &self.status().await?);
        // Missing, or of another type now.
        let gone = status.iter().filter(|(path, it)| {
            matches!(it.item, '!' | '~')
                || it.item == 'M' && edits.files.get(*path).is_some_and(changes_type)
        });
        self.on_paths(&["delete", "--force", "--keep-local"], outermost(gone.map(|it| &**it.0)))
            .await?;

        let having = |wanted: fn(&Edit) -> bool| {
            edits.files.iter().filter(move |(_, it)| wanted(it)).map(|(path, _)| &**path)
        };
        let is_new = |it: &Edit| it[0].is_none() || changes_type(it);
        let new = having(is_new).flat_map(|it| folders_of(it).chain([it]));
        // Outermost first, and those that are versioned already are passed over.
        let add = ["add", "--force", "--depth", "empty", "--no-ignore"];
        self.on_paths(&add, new.collect::<BTreeSet<_>>().into_iter()).await?;
        let gaining = having(|it| gains(it, BlobExecutable));
        self.on_paths(&["propset", "svn:executable", "*"], gaining).await?;
        for path in having(|it| gains(it, Blob) && !changes_type(it)) {
            self.run(&["propdel", "svn:executable", &format!("./{}@", path.display())]).await?;
        }
        Ok(concerning(edits, &self.status().await?).into_keys().collect())
    }

    /// Every one of these paths was as SVN has it before we wrote.
    async fn undo(&self, edits: &Edits) -> Result<()> {
        let status = concerning(edits, &self.status().await?);
        edits.reversed().apply(&self.mirror.objects).await?;
        let versioned = status.iter().filter(|(_, it)| it.is_versioned());
        self.on_paths(&["revert", "--depth", "infinity"], outermost(versioned.map(|it| &**it.0)))
            .await
    }
}

/// The entries of the changed files, and of the folders that they are in.
fn concerning(edits: &Edits, all: &BTreeMap<PathBuf, Status>) -> BTreeMap<PathBuf, Status> {
    let folders: BTreeSet<&Path> = edits.files.keys().flat_map(|it| folders_of(it)).collect();
    let mut ours = all.clone();
    // A folder that is merely there keeps the user's changes to its properties.
    ours.retain(|path, it| {
        edits.files.contains_key(path) || folders.contains(&**path) && it.item != ' '
    });
    ours
}

fn outermost<'a>(paths: impl Iterator<Item = &'a Path>) -> impl Iterator<Item = &'a Path> {
    let all: BTreeSet<&Path> = paths.collect();
    let outer = all.iter().filter(|path| !folders_of(path).any(|folder| all.contains(folder)));
    outer.copied().collect::<Vec<_>>().into_iter()
}

fn copy_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        match entry.file_type()?.is_dir() {
            true => copy_folder(&from, &to)?,
            false => drop(std::fs::copy(from, to)?),
        }
    }
    Ok(())
}
