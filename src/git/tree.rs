//! Reads a commit's files without a checkout.

use std::path::{Path, PathBuf};

use git2::{Blob, FileMode, Index, Oid, Repository, Tree};

use super::command::path_of;
use super::objects::{Objects, oid};
use crate::limits::{KIB, MIB, excerpt};
use crate::model::Sha;
use crate::{Result, tools};

const INSTRUCTION_BYTES: usize = 64 * KIB;
/// No manifest or instruction file is larger.
const LARGEST_READ: usize = 16 * MIB;

/// The agent instructions at the root of a commit, as name and text. Blocks.
pub fn instructions(mirror: &Path, commit: &Sha) -> Result<Vec<(String, String)>> {
    let repo = Repository::open(mirror)?;
    let tree = repo.find_commit(oid(commit))?.tree()?;
    let mut files: Vec<(String, String)> = Vec::new();
    for name in ["AGENTS.md", "CLAUDE.md"] {
        let Some(bytes) = read(&repo, &tree, Path::new(name)) else { continue };
        let text = tools::decode(&bytes).replace("\r\n", "\n");
        let text = excerpt(&text, INSTRUCTION_BYTES);
        if !text.trim().is_empty() && files.iter().all(|(_, known)| *known != text) {
            files.push((name.to_owned(), text));
        }
    }
    Ok(files)
}

/// A file's content. A symlink is followed one step, and only inside the tree.
pub(super) fn read(repo: &Repository, tree: &Tree, path: &Path) -> Option<Vec<u8>> {
    let load = |path: &Path| {
        let entry = tree.get_path(path).ok()?;
        let is_link = entry.filemode() == i32::from(FileMode::Link);
        Some((small_blob(repo, entry.id())?.content().to_vec(), is_link))
    };
    let (content, is_link) = load(path)?;
    if !is_link {
        return Some(content);
    }
    let link = path_of(content.strip_prefix(b"./").unwrap_or(&content));
    load(&path.parent()?.join(link)).filter(|(_, is_link)| !is_link).map(|(content, _)| content)
}

pub(super) fn small_blob(repo: &Repository, id: Oid) -> Option<Blob<'_>> {
    let (size, _) = repo.odb().ok()?.read_header(id).ok()?;
    (size <= LARGEST_READ).then(|| repo.find_blob(id).ok())?
}

/// Every entry of a tree, at any depth.
pub(super) fn flatten(repo: &Repository, tree: &Tree) -> Result<Index> {
    let mut index = Index::new_ext(repo.object_format())?;
    index.read_tree(tree)?;
    Ok(index)
}

/// What a checkout of a commit needs besides git itself.
#[derive(Default)]
pub(super) struct Needs {
    pub files: usize,
    /// The path and the hash of each `.gitattributes`.
    pub attributes: Vec<u8>,
    pub lfs: bool,
    /// Submodules, and repos that were committed as if they were.
    pub gitlinks: Vec<PathBuf>,
}

pub struct TreeFiles<'a> {
    repo: &'a Repository,
    tree: Tree<'a>,
    paths: Vec<String>,
    ignored: Vec<String>,
}

impl tools::Files for TreeFiles<'_> {
    fn paths(&self) -> Vec<String> {
        self.paths.clone()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        read(self.repo, &self.tree, Path::new(path))
    }

    fn ignored(&self) -> Vec<String> {
        self.ignored.clone()
    }
}

impl Objects {
    /// Looks at a commit's files, together with the ignored ones that a checkout has beside them.
    pub async fn files<T: Send + 'static>(
        &self,
        commit: &Sha,
        ignored: Vec<String>,
        look: fn(&TreeFiles) -> T,
    ) -> Result<T> {
        let commit = oid(commit);
        self.with(move |repo| {
            let tree = repo.find_commit(commit)?.tree()?;
            let index = flatten(repo, &tree)?;
            let paths = index.iter().filter_map(|it| String::from_utf8(it.path).ok()).collect();
            Ok(look(&TreeFiles { repo, tree, paths, ignored }))
        })
        .await
    }

    pub(super) async fn needs(&self, commit: &Sha) -> Result<Needs> {
        let commit = oid(commit);
        self.with(move |repo| {
            let mut needs = Needs::default();
            for entry in flatten(repo, &repo.find_commit(commit)?.tree()?)?.iter() {
                needs.files += 1;
                if entry.mode == u32::from(FileMode::Commit) {
                    needs.gitlinks.push(path_of(&entry.path));
                } else if entry.path.ends_with(b".gitattributes") {
                    needs.attributes.extend(entry.path.iter().chain(entry.id.as_bytes()));
                    let rules = repo.find_blob(entry.id)?;
                    needs.lfs |= String::from_utf8_lossy(rules.content())
                        .lines()
                        .any(|rule| !rule.starts_with('#') && rule.contains("filter=lfs"));
                }
            }
            Ok(needs)
        })
        .await
    }

    /// Those of the paths that a commit has a file at, or at a folder above.
    pub(super) async fn tracked(&self, commit: &Sha, paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        let commit = oid(commit);
        self.with(move |repo| {
            let tree = repo.find_commit(commit)?.tree()?;
            let is_file = |path: &Path| {
                tree.get_path(path).is_ok_and(|it| it.kind() == Some(git2::ObjectType::Blob))
            };
            let taken = |path: &PathBuf| {
                tree.get_path(path).is_ok_and(|it| it.kind() != Some(git2::ObjectType::Commit))
                    || path.ancestors().skip(1).any(is_file)
            };
            Ok(paths.into_iter().filter(taken).collect())
        })
        .await
    }
}
