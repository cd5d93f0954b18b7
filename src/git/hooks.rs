//! Hooks that are kept in the tree run in the target's version, so that a change cannot switch
//! off what guards it.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use git2::{FileMode, Repository};

use super::command::{Git, path_of};
use super::objects::found;
use super::tree::flatten;
use super::worktree::Worktree;
use crate::Result;
use crate::disk::{self, failed};

/// The files below the hooks' folder, with their modes and content.
type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

impl Worktree {
    /// Git for a command that runs hooks.
    pub(super) async fn hooked(&self) -> Result<Git> {
        let target = self.mirror.tracked(&self.mirror.repo().base);
        let (top, copy) = (self.path.clone(), self.note("hooks"));
        Ok(match self.own().with(move |repo| stand_in(repo, &target, &top, &copy)).await? {
            Some(hooks) => self.git.clone().config(&format!("core.hooksPath={}", hooks.display())),
            None => self.git.clone(),
        })
    }
}

/// The hooks to use in place of the worktree's, if those differ from the target's.
fn stand_in(repo: &Repository, target: &str, top: &Path, copy: &Path) -> Result<Option<PathBuf>> {
    let Some(hooks) = found(repo.config()?.get_path("core.hooksPath"))? else { return Ok(None) };
    let hooks: PathBuf = hooks.components().filter(|it| *it != Component::CurDir).collect();
    let is_inside = hooks.components().all(|it| matches!(it, Component::Normal(_)));
    // Husky generates the folder `_`, whose scripts run those beside it.
    let folder = if hooks.ends_with("_") { hooks.parent().unwrap_or(&hooks) } else { &hooks };
    let target = found(repo.refname_to_id(target))?;
    let Some(target) = target.filter(|_| is_inside && folder.file_name().is_some()) else {
        return Ok(None);
    };

    let mut theirs = Files::new();
    for entry in flatten(repo, &repo.find_commit(target)?.tree()?)?.iter() {
        let path = path_of(&entry.path);
        if path.starts_with(folder) && entry.mode != u32::from(FileMode::Commit) {
            theirs.insert(path, (entry.mode, repo.find_blob(entry.id)?.content().to_vec()));
        }
    }
    let mut ours = Files::new();
    read_all(top, folder, &mut ours);
    // What git does not track is the work of `setup`.
    let (index, mut wanted) = (repo.index()?, ours.clone());
    wanted.retain(|path, _| index.get_path(path, 0).is_none());
    wanted.extend(theirs);
    if wanted == ours {
        return Ok(None);
    }
    disk::remove(copy)?;
    lay_out(top, folder, &wanted, copy).map_err(failed("write", copy))?;
    Ok(Some(copy.join(hooks)))
}

fn read_all(top: &Path, folder: &Path, files: &mut Files) {
    for entry in disk::entries(&top.join(folder)) {
        let path = folder.join(entry.file_name().unwrap_or_default());
        if let Ok(to) = entry.read_link() {
            files.insert(path, (FileMode::Link.into(), to.into_os_string().into_encoded_bytes()));
        } else if entry.is_dir() {
            read_all(top, &path, files);
        } else if let Some(found) = entry.metadata().ok().filter(|it| it.is_file()) {
            let runs = found.permissions().mode() & 0o100 != 0;
            let mode = if runs { FileMode::BlobExecutable } else { FileMode::Blob };
            files.insert(path, (mode.into(), fs::read(entry).unwrap_or_default()));
        }
    }
}

/// Everything around the folder is a link into the worktree, for hooks that use relative paths.
fn lay_out(top: &Path, folder: &Path, files: &Files, copy: &Path) -> io::Result<()> {
    fs::create_dir_all(copy.join(folder))?;
    for above in folder.ancestors().skip(1) {
        for entry in disk::entries(&top.join(above)) {
            let path = above.join(entry.file_name().unwrap_or_default());
            if !folder.starts_with(&path) {
                symlink(entry, copy.join(path))?;
            }
        }
    }
    for (path, (mode, content)) in files.iter().filter(|(path, _)| *path != folder) {
        let file = copy.join(path);
        fs::create_dir_all(file.parent().unwrap_or(copy))?;
        if *mode == u32::from(FileMode::Link) {
            symlink(path_of(content), file)?;
        } else {
            fs::write(&file, content)?;
            fs::set_permissions(file, Permissions::from_mode(mode & 0o777))?;
        }
    }
    Ok(())
}
