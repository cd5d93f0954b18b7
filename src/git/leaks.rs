//! Finds the secrets that a push would give away.

use std::collections::HashSet;
use std::path::Path;

use git2::{Commit, DiffFindOptions, FileMode, Repository, Sort};

use super::mirror::Mirror;
use super::objects::{oid, sha};
use super::tree;
use crate::Result;
use crate::limits::MIB;
use crate::model::{Leak, Sha};
use crate::secret::Redactor;
use crate::tools::decode;

/// A larger file is not read.
const LARGEST: usize = 32 * MIB;

impl Mirror {
    /// What the commits up to `tip` that the source lacks add, oldest first. A secret that a later
    /// commit removes counts too, because the history is pushed.
    pub async fn leaks(&self, tip: &Sha) -> Result<Vec<Leak>> {
        let (mirror, tip) = (self.clone(), oid(tip));
        let scan = move |repo: &Repository| {
            let redactor = Redactor::for_repo(mirror.machine(), mirror.repo());
            let mut walk = repo.revwalk()?;
            walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
            walk.push(tip)?;
            walk.hide_glob("refs/remotes/*")?;
            walk.hide_glob("refs/workspace/pushed/*")?;
            let mut leaks = Vec::new();
            for id in walk {
                let commit = repo.find_commit(id?)?;
                leaks.extend(places(repo, &commit, &redactor)?.into_iter().map(|place| Leak {
                    repo: mirror.name().clone(),
                    commit: sha(commit.id()),
                    place: redactor.redact(&place).into_owned(),
                }));
            }
            Ok(leaks)
        };
        self.objects.with(scan).await
    }
}

/// Where each secret first stands in a file in which no parent has it.
fn places(repo: &Repository, commit: &Commit, redactor: &Redactor) -> Result<Vec<String>> {
    let parents: Vec<_> = commit.parents().map(|it| it.tree()).collect::<Result<_, _>>()?;
    let mut diff = repo.diff_tree_to_tree(parents.first(), Some(&commit.tree()?), None)?;
    diff.find_similar(Some(DiffFindOptions::new().renames(true)))?;
    let message = String::from_utf8_lossy(commit.message_bytes());
    let mut places = Vec::from_iter(redactor.find(&message).next().map(|_| "its message".into()));
    for delta in diff.deltas() {
        let file = delta.new_file();
        if file.id().is_zero()
            || file.mode() == FileMode::Commit
            || repo.odb()?.read_header(file.id())?.0 > LARGEST
        {
            continue;
        }
        let text = decode(repo.find_blob(file.id())?.content());
        let mut found: Vec<_> = redactor.find(&text).collect();
        if found.is_empty() {
            continue;
        }
        let paths: Vec<&Path> =
            [delta.old_file().path(), file.path()].into_iter().flatten().collect();
        let mut known = HashSet::new();
        for (parent, path) in parents.iter().flat_map(|it| paths.iter().map(move |path| (it, path)))
        {
            let old = decode(&tree::read(repo, parent, path).unwrap_or_default());
            known.extend(redactor.find(&old).map(|it| old[it].to_owned()));
        }
        found.sort_by_key(|it| it.start);
        found.retain(|it| known.insert(text[it.clone()].to_owned()));
        let (Some(path), mut line, mut counted) = (paths.last(), 1, 0) else { continue };
        for secret in found {
            line += text[counted..secret.start].matches('\n').count();
            counted = secret.start;
            places.push(format!("{}:{line}", path.display()));
        }
    }
    places.dedup();
    Ok(places)
}
