//! Refs and objects, read and written in process.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use git2::{ErrorCode, Oid, Repository, Signature, Sort};

use super::edits::{self, Edits};
use crate::disk::blocking;
use crate::faults::effect;
use crate::model::{Branch, Change, Sha, Tip};
use crate::{Code, Error, Result};

/// The repo at a path. Each call opens it afresh, off the async threads.
#[derive(Clone)]
pub struct Objects(Arc<Path>);

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: Sha,
    pub tree: Sha,
    pub parents: Vec<Sha>,
    pub subject: String,
}

/// The full name of a branch.
pub fn local(branch: &Branch) -> String {
    format!("refs/heads/{branch}")
}

impl Objects {
    pub fn new(path: &Path) -> Self {
        Self(path.into())
    }

    pub(super) async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Repository) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let path = self.0.clone();
        blocking(move || work(&Repository::open(path)?)).await
    }

    /// For work that moves a ref.
    pub(super) async fn update(
        &self,
        what: String,
        work: impl FnOnce(&Repository) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.with(move |repo| effect(format_args!("{what} in {:?}", repo.path()), || work(repo)))
            .await
    }

    /// The commit that a ref points to.
    pub async fn get(&self, name: &str) -> Result<Option<Sha>> {
        let name = name.to_owned();
        self.with(move |repo| Ok(found(repo.refname_to_id(&name))?.map(sha))).await
    }

    pub async fn set(&self, name: &str, commit: &Sha) -> Result<()> {
        let (name, commit) = (name.to_owned(), oid(commit));
        self.update(format!("set {name}"), move |repo| {
            Ok(repo.reference(&name, commit, true, "workspace").map(drop)?)
        })
        .await
    }

    pub async fn delete(&self, name: &str) -> Result<()> {
        let name = name.to_owned();
        self.update(format!("delete {name}"), move |repo| {
            match found(repo.find_reference(&name))? {
                Some(mut reference) => Ok(reference.delete()?),
                None => Ok(()),
            }
        })
        .await
    }

    /// The refs below a prefix that ends in `/`, by the rest of their names.
    pub async fn list(&self, prefix: &str) -> Result<BTreeMap<String, Sha>> {
        let prefix = prefix.to_owned();
        self.with(move |repo| {
            let mut refs = BTreeMap::new();
            for reference in repo.references_glob(&format!("{prefix}*"))? {
                let reference = reference?;
                let name = String::from_utf8_lossy(&reference.name_bytes()[prefix.len()..]);
                refs.extend(reference.target().map(|id| (name.into_owned(), sha(id))));
            }
            Ok(refs)
        })
        .await
    }

    pub async fn commit(&self, id: &Sha) -> Result<Commit> {
        let id = oid(id);
        self.with(move |repo| describe(repo, id)).await
    }

    pub async fn tip(&self, commit: &Sha) -> Result<Tip> {
        let Commit { id, tree, .. } = self.commit(commit).await?;
        Ok(Tip { commit: id, tree })
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub async fn contains(&self, tip: &Sha, commit: &Sha) -> Result<bool> {
        if tip == commit {
            return Ok(true);
        }
        let (tip, commit) = (oid(tip), oid(commit));
        self.with(move |repo| Ok(found(repo.graph_descendant_of(tip, commit))?.unwrap_or(false)))
            .await
    }

    /// What `head` adds to `target`.
    pub async fn change(&self, target: &Sha, head: &Sha) -> Result<Change> {
        let (one, two) = (oid(target), oid(head));
        let base = self.with(move |repo| found(repo.merge_base(one, two))).await?;
        let base = base.ok_or_else(|| {
            let message = format!("Commit {} shares no history with its target.", head.short());
            Error::new(Code::Git, message)
                .next("Rebase the branch onto the target. If the clone is shallow, deepen it.")
        })?;
        Ok(Change { base: self.tip(&sha(base)).await?, head: self.tip(head).await? })
    }

    /// The first-parent line up to `tip`, oldest first, without what `hidden` reaches.
    pub async fn line(&self, tip: &Sha, hidden: &[Sha]) -> Result<Vec<Commit>> {
        let (tip, hidden): (_, Vec<_>) = (oid(tip), hidden.iter().map(oid).collect());
        self.with(move |repo| {
            let mut walk = repo.revwalk()?;
            walk.set_sorting(Sort::TOPOLOGICAL)?;
            walk.push(tip)?;
            hidden.into_iter().try_for_each(|id| walk.hide(id))?;
            let new: BTreeSet<Oid> = walk.collect::<Result<_, _>>()?;
            let (mut line, mut next) = (Vec::new(), Some(tip));
            while let Some(id) = next.filter(|id| new.contains(id)) {
                let commit = describe(repo, id)?;
                next = commit.parents.first().map(oid);
                line.push(commit);
            }
            line.reverse();
            Ok(line)
        })
        .await
    }

    /// Whether a ref below one of the prefixes leads to the commit.
    pub async fn reaches(&self, prefixes: &'static [&str], commit: &Sha) -> Result<bool> {
        let commit = oid(commit);
        self.with(move |repo| {
            let mut walk = repo.revwalk()?;
            walk.push(commit)?;
            prefixes.iter().try_for_each(|prefix| walk.hide_glob(&format!("{prefix}*")))?;
            Ok(walk.next().transpose()?.is_none())
        })
        .await
    }

    /// The files that differ between two trees.
    pub async fn changed(&self, from: &Sha, to: &Sha) -> Result<Edits> {
        let (from, to) = (oid(from), oid(to));
        self.with(move |repo| edits::of_trees(repo, from, to)).await
    }

    /// The tree `onto` with the difference from `from` to `to` applied, unless that conflicts.
    pub async fn transplant(&self, from: &Sha, to: &Sha, onto: &Sha) -> Result<Option<Sha>> {
        let [from, to, onto] = [from, to, onto].map(oid);
        self.with(move |repo| {
            let [from, to, onto] = [from, to, onto].map(|id| repo.find_tree(id));
            let mut index = repo.merge_trees(&from?, &onto?, &to?, None)?;
            if index.has_conflicts() {
                return Ok(None);
            }
            Ok(Some(sha(index.write_tree_to(repo)?)))
        })
        .await
    }

    /// A copy of a commit with one other parent, and with another message if one is given.
    pub async fn reparent(
        &self,
        commit: &Sha,
        parent: &Sha,
        message: Option<String>,
    ) -> Result<Sha> {
        let (commit, parent) = (oid(commit), oid(parent));
        self.with(move |repo| {
            let (it, parent) = (repo.find_commit(commit)?, repo.find_commit(parent)?);
            let message =
                message.unwrap_or_else(|| String::from_utf8_lossy(it.message_bytes()).into());
            let (author, committer) = (it.author(), it.committer());
            Ok(sha(repo.commit(None, &author, &committer, &message, &it.tree()?, &[&parent])?))
        })
        .await
    }

    /// Makes a commit for our own records. It needs no identity, and sees no hook or signer.
    pub async fn record(&self, tree: &Sha, parents: &[Sha], message: &str) -> Result<Sha> {
        let (tree, message) = (oid(tree), message.to_owned());
        let parents: Vec<_> = parents.iter().map(oid).collect();
        self.with(move |repo| {
            let parents: Vec<_> =
                parents.into_iter().map(|id| repo.find_commit(id)).collect::<Result<_, _>>()?;
            let (by, tree) =
                (Signature::now("workspace", "workspace@localhost")?, repo.find_tree(tree)?);
            let parents: Vec<_> = parents.iter().collect();
            Ok(sha(repo.commit(None, &by, &by, &message, &tree, &parents)?))
        })
        .await
    }
}

fn describe(repo: &Repository, id: Oid) -> Result<Commit> {
    let commit = repo.find_commit(id)?;
    Ok(Commit {
        id: sha(id),
        tree: sha(commit.tree_id()),
        parents: commit.parent_ids().map(sha).collect(),
        subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned(),
    })
}

pub(super) fn found<T>(result: Result<T, git2::Error>) -> Result<Option<T>> {
    match result {
        Err(cause) if cause.code() == ErrorCode::NotFound => Ok(None),
        other => Ok(Some(other?)),
    }
}

pub(super) fn sha(id: Oid) -> Sha {
    id.to_string().parse().expect("an object id prints as a full hash")
}

pub(super) fn oid(sha: &Sha) -> Oid {
    let bytes = hex::decode(sha.as_str()).expect("a hash is hexadecimal");
    Oid::from_bytes(&bytes).expect("a hash has the length of an object id")
}

impl From<git2::Error> for Error {
    fn from(cause: git2::Error) -> Self {
        Self::new(Code::Git, format!("Could not use the repo's git data: {}", cause.message()))
            .next("Mend what is named, then try again. `git fsck` finds damage.")
    }
}
