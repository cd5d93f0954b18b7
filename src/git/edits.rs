//! What a commit changes, as entries of its tree. The cost follows the change, not the repo.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use git2::{FileMode, Index, IndexEntry, IndexTime, Oid, Repository, Tree};

use super::command::path_of;
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub(super) id: Oid,
    mode: i32,
}

impl Entry {
    pub(super) fn is(self, mode: FileMode) -> bool {
        self.mode == i32::from(mode)
    }
}

/// What each path held before, and what it holds after.
pub type Edits = BTreeMap<PathBuf, [Option<Entry>; 2]>;

pub(super) fn between(repo: &Repository, from: Oid, to: Oid) -> Result<Edits> {
    let [from, to] = [from, to].map(|commit| repo.find_commit(commit).map(|it| it.tree_id()));
    of_trees(repo, from?, to?)
}

pub(super) fn of_trees(repo: &Repository, from: Oid, to: Oid) -> Result<Edits> {
    let (mut edits, mut folders) = (Edits::new(), vec![(PathBuf::new(), [Some(from), Some(to)])]);
    while let Some((folder, trees)) = folders.pop() {
        let mut names = Edits::new();
        for (side, tree) in trees.into_iter().enumerate() {
            for entry in tree.map(|id| repo.find_tree(id)).transpose()?.iter().flatten() {
                let found = Entry { id: entry.id(), mode: entry.filemode() };
                names.entry(path_of(entry.name_bytes())).or_default()[side] = Some(found);
            }
        }
        for (name, sides) in names.into_iter().filter(|(_, [old, new])| old != new) {
            let is_folder = |it: &Entry| it.is(FileMode::Tree);
            let inner = sides.map(|side| side.filter(is_folder).map(|it| it.id));
            if inner != [None, None] {
                folders.push((folder.join(&name), inner));
            }
            let files = sides.map(|side| side.filter(|it| !is_folder(it)));
            if files != [None, None] {
                edits.insert(folder.join(name), files);
            }
        }
    }
    Ok(edits)
}

/// A file's text. `None` for one that is binary or very large, and for a submodule.
pub(super) fn text(repo: &Repository, entry: Entry) -> Option<String> {
    let blob = super::tree::small_blob(repo, entry.id)?;
    let text = encoding_rs::UTF_8.decode(blob.content()).0;
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n"))
}

/// Merges two changes of one base, on trees that hold only the paths that they touch. Gives what
/// `theirs` then adds to `ours`, and the files that conflict, which it leaves as `ours` has them.
pub(super) fn merge(
    repo: &Repository,
    ours: &Edits,
    theirs: &Edits,
) -> Result<(Edits, Vec<PathBuf>)> {
    let ((ours, _), (theirs, apart)) = (split(ours, theirs), split(theirs, ours));
    let (ours, theirs) = (&ours, &theirs);
    let side = |edits: Option<&Edits>| {
        let old = ours.iter().chain(theirs).map(|(path, [old, _])| (path.as_path(), *old));
        let new = edits.into_iter().flatten().map(|(path, [_, new])| (path.as_path(), *new));
        tree_of(repo, old.chain(new).collect())
    };
    let onto = side(Some(ours))?;
    let mut index = repo.merge_trees(&side(None)?, &onto, &side(Some(theirs))?, None)?;
    let mut conflicts = Vec::new();
    for conflict in index.conflicts()? {
        let conflict = conflict?;
        let entries = [conflict.our, conflict.their].into_iter().flatten();
        conflicts.extend(entries.map(|it| path_of(&it.path)));
    }
    conflicts.sort();
    conflicts.dedup();
    if index.has_conflicts() {
        let merged: Vec<_> = index.iter().filter(|it| it.flags & STAGE == 0).collect();
        index = Index::new_ext(repo.object_format())?;
        merged.iter().try_for_each(|entry| index.add(entry))?;
    }
    let mut added = of_trees(repo, onto.id(), index.write_tree_to(repo)?)?;
    added.retain(|path, _| conflicts.binary_search(path).is_err());
    added.extend(apart);
    Ok((added, conflicts))
}

/// The edits that could meet one of `others`, and the rest. A new or deleted file always could,
/// as part of a rename or in the place of a folder.
fn split(edits: &Edits, others: &Edits) -> (Edits, Edits) {
    let all = edits.iter().map(|(path, sides)| (path.clone(), *sides));
    all.partition(|(path, sides)| sides.contains(&None) || others.contains_key(path))
}

/// The bits of an index entry's flags that say which side of a conflict it is.
const STAGE: u16 = 0x3000;

fn tree_of<'a>(repo: &'a Repository, files: BTreeMap<&Path, Option<Entry>>) -> Result<Tree<'a>> {
    let (mut index, never) = (Index::new_ext(repo.object_format())?, IndexTime::new(0, 0));
    for (path, entry) in files {
        let Some(Entry { id, mode }) = entry else { continue };
        index.add(&IndexEntry {
            ctime: never,
            mtime: never,
            dev: 0,
            ino: 0,
            mode: mode as u32,
            uid: 0,
            gid: 0,
            file_size: 0,
            id,
            flags: 0,
            flags_extended: 0,
            path: path.as_os_str().as_bytes().to_vec(),
        })?;
    }
    Ok(repo.find_tree(index.write_tree_to(repo)?)?)
}
