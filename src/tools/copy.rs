//! Brings a checkout's untracked files, such as `.env`, into a worktree.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::folders;
use crate::disk::failed;
use crate::limits::KIB;
use crate::model::Repo;
use crate::{Code, Error, Result};

/// The hash of each file as it was copied, by path.
type Record = BTreeMap<String, String>;
const RECORD: &str = "copied.json";

pub fn check_globs(globs: &[String]) -> Result<()> {
    globs.iter().try_for_each(|glob| Pattern::new(glob).map(drop))
}

/// The paths that `provision` has copied into the worktree of this `state_dir`.
pub fn copied(state_dir: &Path) -> Vec<String> {
    read_record(state_dir).into_keys().collect()
}

pub(super) fn copy(
    repo: &Repo,
    worktree: &Path,
    tracked: &HashSet<String>,
    state_dir: &Path,
) -> Result<()> {
    let Some(from) = source(repo) else { return Ok(()) };
    if let Err(cause) = from.read_dir() {
        let message = format!("Could not copy files from {}: {cause}", from.display());
        return Err(Error::new(Code::Setup, message)
            .next("Restore that folder, or change the repo's `--copy` globs."));
    }
    let mut record = read_record(state_dir);
    let before = record.clone();
    let paths = untracked_matches(from, &repo.copy)?;
    let result = paths.iter().filter(|it| !tracked.contains(*it)).try_for_each(|path| {
        copy_file(from, worktree, path, &mut record).map_err(|cause| {
            let message = format!("Could not copy {path} from {}: {cause}", from.display());
            Error::new(Code::Setup, message)
                .next("Make the file readable, or change the repo's `--copy` globs.")
        })
    });
    if record != before {
        write_record(state_dir, &record).map_err(failed("write to", state_dir))?;
    }
    result
}

/// The path and text of each copied file that is small enough to be settings.
pub(crate) fn copied_settings(repo: &Repo) -> impl Iterator<Item = (String, String)> {
    const FILES: usize = 500;
    const BYTES: u64 = 256 * KIB as u64;
    source(repo).into_iter().flat_map(|from| {
        let paths = untracked_matches(from, &repo.copy).unwrap_or_default().into_iter();
        let mut paths: Vec<_> =
            paths.filter(|path| !path.split('/').any(folders::is_dependency)).collect();
        paths.sort_by_key(|path| !super::is_env_file(path));
        paths.into_iter().take(FILES).filter_map(move |path| {
            let file = from.join(&path);
            file.metadata().ok().filter(|it| it.len() <= BYTES)?;
            Some((path, super::decode(&fs::read(file).ok()?)))
        })
    })
}

fn source(repo: &Repo) -> Option<&Path> {
    repo.copy_from.as_deref().filter(|_| !repo.copy.is_empty()).map(Path::new)
}

fn untracked_matches(from: &Path, globs: &[String]) -> Result<BTreeSet<String>> {
    let mut paths = BTreeSet::new();
    for glob in globs {
        paths.extend(Pattern::new(glob)?.find(from));
    }
    // The folder need not be a checkout.
    let tracked = folders::tracked(from).unwrap_or_default();
    paths.retain(|path| !tracked.contains(path) && from.join(path).is_file());
    Ok(paths)
}

fn copy_file(from: &Path, worktree: &Path, path: &str, record: &mut Record) -> io::Result<()> {
    // A link could lead out of the worktree.
    if ancestors(path).any(|it| worktree.join(it).is_symlink()) {
        return Ok(());
    }
    let (source, target) = (from.join(path), worktree.join(path));
    let hash = hash_file(&source)?;
    if target.exists() {
        let outdated = record.get(path).filter(|old| **old != hash);
        if !outdated.is_some_and(|old| hash_file(&target).is_ok_and(|it| it == *old)) {
            return Ok(());
        }
    }
    let folder = target.parent().unwrap_or(worktree);
    fs::create_dir_all(folder)?;
    // Half a copy would pass for a file that the worktree changed.
    let draft = NamedTempFile::new_in(folder)?;
    fs::copy(&source, draft.path())?;
    draft.persist(&target)?;
    record.insert(path.to_owned(), hash);
    Ok(())
}

pub(super) fn hash_file(path: &Path) -> io::Result<String> {
    // Opening a pipe would wait for ever, and a device has no end.
    if !path.metadata()?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let (mut file, mut hash) = (BufReader::new(File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hash.update(chunk);
        let count = chunk.len();
        file.consume(count);
    }
    Ok(hex::encode(hash.finalize()))
}

fn read_record(state_dir: &Path) -> Record {
    let bytes = fs::read(state_dir.join(RECORD)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

fn write_record(state_dir: &Path, record: &Record) -> io::Result<()> {
    let draft = NamedTempFile::new_in(state_dir)?;
    fs::write(&draft, serde_json::to_vec(record)?)?;
    draft.persist(state_dir.join(RECORD))?;
    Ok(())
}

/// `a`, `a/b` and `a/b/c` for `a/b/c`.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

/// A glob from the checkout's root. One that matches a folder takes all that is in it.
struct Pattern<'a> {
    parts: Vec<&'a str>,
    matcher: GlobMatcher,
}

impl<'a> Pattern<'a> {
    fn new(glob: &'a str) -> Result<Self> {
        let refuse = |why: &dyn std::fmt::Display| {
            Error::invalid(format!("{glob:?} is not a valid copy glob: {why}."))
                .next("Give a path from the checkout's root, such as `.env` or `config/*.key`.")
        };
        let parts: Vec<_> = glob.split('/').filter(|it| !["", "."].contains(it)).collect();
        if glob.starts_with('/') || glob.starts_with("~/") {
            return Err(refuse(&"it is absolute"));
        } else if glob.split(['/', '{', ',', '}']).any(|it| it == "..") {
            return Err(refuse(&"it leaves the checkout"));
        } else if parts.iter().any(|it| it.eq_ignore_ascii_case(".git")) {
            return Err(refuse(&"it names git's own data"));
        } else if parts.is_empty() || glob.contains('\0') {
            return Err(refuse(&"it names no file"));
        }
        let built = GlobBuilder::new(&parts.join("/")).literal_separator(true).build();
        let matcher = built.map_err(|cause| refuse(cause.kind()))?.compile_matcher();
        Ok(Self { parts, matcher })
    }

    fn find(&self, root: &Path) -> Vec<String> {
        // Such as `app/[id]/.env`, which `scan` may have suggested.
        let whole = self.parts.join("/");
        if root.join(&whole).is_file() {
            return vec![whole];
        }
        let fixed = self.parts.iter().take_while(|it| !it.contains(['*', '?', '[', '{', '\\']));
        let start = fixed.copied().collect::<Vec<_>>().join("/");
        let matches = |path: &str| ancestors(path).any(|it| self.matcher.is_match(it));
        let mut paths = folders::walk(root, &start, |folder| {
            let near = self.parts.contains(&"**") || ancestors(folder).count() < self.parts.len();
            let named = self.parts.iter().any(|it| folders::is_dependency(it));
            (near || matches(folder)) && (named || !folders::is_generated(root, folder))
        });
        paths.retain(|path| matches(path));
        paths
    }
}
