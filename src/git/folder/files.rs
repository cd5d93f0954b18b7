//! Takes a user's folder from one tree to another, file by file.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use git2::FileMode::{self, BlobExecutable, Link};
use git2::{ObjectType, Oid};

use crate::disk::{self, failed};
use crate::faults::effect;
use crate::git::command::path_of;
use crate::git::edits::{self, Entry};
use crate::git::objects::{Objects, oid};
use crate::model::Tip;
use crate::{Code, Error, Result};

/// A file is written under this name first. A retry finds one that a crash left.
const DRAFT: &str = ".workspace-draft";

#[derive(Clone)]
pub struct Edits {
    top: PathBuf,
    pub files: Arc<edits::Edits>,
    /// The folders above those files that both trees have.
    pub staying: Arc<BTreeSet<PathBuf>>,
}

/// What a path held before, and what it holds after.
pub type Edit = [Option<Entry>; 2];

/// Whether a file is there before and after, and only afterwards has this mode.
pub fn gains(&[old, new]: &Edit, mode: FileMode) -> bool {
    old.zip(new).is_some_and(|(old, new)| !old.is(mode) && new.is(mode))
}

/// A file becomes a link, or a link a file.
pub fn changes_type(&[old, new]: &Edit) -> bool {
    gains(&[old, new], Link) || gains(&[new, old], Link)
}

impl Edits {
    pub async fn between(objects: &Objects, top: &Path, from: &Tip, to: &Tip) -> Result<Self> {
        let (top, trees) = (top.to_owned(), [from, to].map(|it| oid(&it.tree)));
        let read = move |repo: &git2::Repository| {
            let files = edits::of_trees(repo, trees[0], trees[1])?;
            files.iter().try_for_each(|(path, edit)| check_writable(path, edit))?;
            let (old, new) = (repo.find_tree(trees[0])?, repo.find_tree(trees[1])?);
            let is_folder = |tree: &git2::Tree, path| {
                tree.get_path(path).is_ok_and(|it| it.kind() == Some(ObjectType::Tree))
            };
            let above: BTreeSet<_> = files.keys().flat_map(|it| folders_of(it)).collect();
            let staying = above.into_iter().filter(|it| is_folder(&old, it) && is_folder(&new, it));
            let staying = Arc::new(staying.map(PathBuf::from).collect());
            Ok(Self { top, files: Arc::new(files), staying })
        };
        objects.with(read).await
    }

    /// The paths at which the user has something that the change would overwrite. `touched` is
    /// what their version control calls changed; without one, content decides.
    pub fn in_the_way(&self, touched: Option<&BTreeSet<PathBuf>>) -> Result<Vec<PathBuf>> {
        let mut found = BTreeSet::new();
        for (path, &[old, new]) in self.files.iter() {
            if let Some(obstacle) = self.file_above(path) {
                found.extend((!self.files.contains_key(obstacle)).then(|| obstacle.to_owned()));
                continue;
            }
            let is_as_tested = match (touched, old) {
                (Some(touched), Some(_)) => !touched.contains(path),
                (_, old) => self.holds(path, old)?,
            };
            // An earlier try may have written it.
            if !(is_as_tested || self.holds(path, new)?) {
                found.insert(path.clone());
            } else if new.is_some() {
                found.extend(self.strangers_in(path));
            }
        }
        Ok(found.into_iter().collect())
    }

    /// A file or link that stands where `path` needs a folder. Nothing is reached through a link.
    fn file_above<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let blocks = |it: &&Path| self.top.join(it).symlink_metadata().is_ok_and(|it| !it.is_dir());
        folders_of(path).filter(blocks).last()
    }

    /// What a folder holds besides the files that the change deletes.
    fn strangers_in(&self, folder: &Path) -> Vec<PathBuf> {
        let is_folder =
            |path: &Path| self.top.join(path).symlink_metadata().is_ok_and(|it| it.is_dir());
        let inside = disk::entries(&self.top.join(folder)).filter(|_| is_folder(folder));
        let inside = inside.filter_map(|it| Some(folder.join(it.file_name()?)));
        let strangers = |path: PathBuf| match is_folder(&path) {
            true => self.strangers_in(&path),
            false => Vec::from_iter((!self.files.contains_key(&path)).then_some(path)),
        };
        inside.flat_map(strangers).collect()
    }

    /// Permissions do not count: some file systems have none.
    fn holds(&self, path: &Path, version: Option<Entry>) -> Result<bool> {
        let file = self.top.join(path);
        let found = file.symlink_metadata().ok().filter(|it| !it.is_dir());
        let (found, version) = match (found, version) {
            (Some(found), Some(version)) => (found, version),
            (found, version) => return Ok(found.is_none() && version.is_none()),
        };
        if found.is_symlink() && version.is(Link) {
            let target = file.read_link().map_err(failed("read", &file))?;
            let id = Oid::hash_object(ObjectType::Blob, target.as_os_str().as_bytes())?;
            return Ok(id == version.id);
        }
        Ok(found.is_file()
            && !version.is(Link)
            && Oid::hash_file(ObjectType::Blob, &file)? == version.id)
    }

    /// The way back.
    pub fn reversed(&self) -> Self {
        let files = self.files.iter().map(|(path, &[old, new])| (path.clone(), [new, old]));
        Self { files: Arc::new(files.collect()), ..self.clone() }
    }

    /// Deletions go first, since a folder may take a file's place or a file a folder's.
    pub async fn apply(&self, objects: &Objects) -> Result<()> {
        let edits = self.clone();
        let apply = move |repo: &git2::Repository| {
            for (path, _) in edits.files.iter().filter(|(_, [_, new])| new.is_none()) {
                edits.delete(path)?;
            }
            for (path, [old, new]) in edits.files.iter() {
                let Some(new) = new else { continue };
                let (file, blob) = (edits.top.join(path), repo.find_blob(new.id)?);
                let mode_changes =
                    old.is_none_or(|old| old.is(BlobExecutable) != new.is(BlobExecutable));
                let write = || write(&file, blob.content(), *new, mode_changes);
                effect(format_args!("write back {file:?}"), write)
                    .map_err(failed("write", &file))?;
            }
            Ok(())
        };
        objects.with(apply).await
    }

    fn delete(&self, path: &Path) -> Result<()> {
        if self.file_above(path).is_some() {
            return Ok(());
        }
        let file = self.top.join(path);
        if file.symlink_metadata().is_ok_and(|it| !it.is_dir()) {
            disk::remove(&file)?;
        }
        // Removing a folder fails unless it is empty.
        folders_of(path).for_each(|folder| drop(fs::remove_dir(self.top.join(folder))));
        Ok(())
    }
}

/// The folders that a relative path is in, innermost first.
pub fn folders_of(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty())
}

fn check_writable(path: &Path, edit: &Edit) -> Result<()> {
    let is_private = path
        .iter()
        .any(|it| [".svn", ".git", "..", DRAFT].iter().any(|name| it.eq_ignore_ascii_case(name)));
    if is_private || edit.iter().flatten().any(|it| it.is(FileMode::Commit)) {
        let message = format!(
            "{} is a submodule or version control's own data, which cannot be written back.",
            path.display()
        );
        return Err(Error::new(Code::Conflict, message)
            .next("Reopen the requirement, and take it out of the change."));
    }
    Ok(())
}

/// A crash leaves the old file or the new. The old one's permissions are kept.
fn write(file: &Path, content: &[u8], version: Entry, mode_changes: bool) -> io::Result<()> {
    let draft = file.with_file_name(DRAFT);
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    let _ = fs::remove_file(&draft);
    let before = file.symlink_metadata().ok();
    let replace = || {
        if version.is(Link) {
            symlink(path_of(content), &draft)?;
        } else {
            let fresh = if version.is(BlobExecutable) { 0o777 } else { 0o666 };
            let mut new = File::options().write(true).create_new(true).mode(fresh).open(&draft)?;
            if let Some(old) = before.as_ref().filter(|it| it.is_file()) {
                let mode = old.permissions().mode();
                let mode = match (mode_changes, version.is(BlobExecutable)) {
                    (false, _) => mode,
                    (true, true) => mode | (mode & 0o444) >> 2,
                    (true, false) => mode & !0o111,
                };
                new.set_permissions(Permissions::from_mode(mode))?;
            }
            new.write_all(content)?;
            new.sync_data()?;
        }
        if before.as_ref().is_some_and(|it| it.is_dir()) {
            remove_empty_folders(file)?;
        }
        fs::rename(&draft, file)
    };
    replace().inspect_err(|_| drop(fs::remove_file(&draft)))
}

fn remove_empty_folders(folder: &Path) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_folders(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}
