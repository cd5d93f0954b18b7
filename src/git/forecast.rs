//! Trial merges in memory: no checkout, no fetch, and nothing written.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};

use git2::{Oid, Repository};

use super::edits::{self, Edits};
use super::objects::{found, local};
use super::{Mirror, shown};
use crate::model::{Branch, Repo};
use crate::{Machine, Result};

/// Past this many, the remembered merges are forgotten.
const REMEMBERED: usize = 50_000;

/// One branch against another, or else against the target. Each is given by its place.
pub struct Clash {
    pub branch: usize,
    /// Always an earlier one.
    pub with: Option<usize>,
    pub files: Vec<String>,
}

/// The target, a branch's head, and perhaps another's.
type Commits = (Oid, Oid, Option<Oid>);

#[derive(Default)]
struct Trial {
    conflicts: Vec<String>,
    /// What the branch changes once it is merged into the target. Empty for a pair.
    paths: BTreeSet<PathBuf>,
}

/// Commits fix the result, so one cache serves every repo and never goes stale.
static TRIALS: LazyLock<Mutex<HashMap<Commits, Arc<Trial>>>> = LazyLock::new(Mutex::default);

/// Which of the branches conflict with the target as last fetched, or with each other on top of it.
pub async fn clashes(
    machine: &Machine,
    repo: &Repo,
    target: &Branch,
    branches: Vec<Branch>,
) -> Result<Vec<Clash>> {
    let mirror = Mirror::new(machine, repo);
    let target = mirror.tracked(target);
    let look = move |repo: &Repository| {
        // What the merges write goes here, and is gone with this handle.
        repo.odb()?.add_new_mempack_backend(1000)?;
        let Some(target) = found(repo.refname_to_id(&target))? else { return Ok(Vec::new()) };
        let mut bench = Bench { repo, target, changes: HashMap::new() };
        let (mut clashes, mut earlier) = (Vec::new(), Vec::<(usize, Oid, Arc<Trial>)>::new());
        for (place, branch) in branches.iter().enumerate() {
            let Some(head) = found(repo.refname_to_id(&local(branch)))? else { continue };
            let alone = remembered((target, head, None), || bench.alone(head))?;
            clashes.push(Clash { branch: place, with: None, files: alone.conflicts.clone() });
            for (with, other, theirs) in &earlier {
                if overlap(&alone.paths, &theirs.paths) {
                    let pair =
                        remembered((target, head, Some(*other)), || bench.pair(*other, head))?;
                    let files = pair.conflicts.clone();
                    clashes.push(Clash { branch: place, with: Some(*with), files });
                }
            }
            earlier.push((place, head, alone));
        }
        clashes.retain(|it| !it.files.is_empty());
        Ok(clashes)
    };
    mirror.objects.with(look).await
}

fn remembered(commits: Commits, run: impl FnOnce() -> Result<Trial>) -> Result<Arc<Trial>> {
    let all = || TRIALS.lock().expect("no holder panics");
    if let Some(known) = all().get(&commits) {
        return Ok(known.clone());
    }
    let (trial, mut all) = (Arc::new(run()?), all());
    if all.len() >= REMEMBERED {
        all.clear();
    }
    all.insert(commits, trial.clone());
    Ok(trial)
}

/// Whether one has a path that the other has too, as a file or as a folder.
fn overlap(one: &BTreeSet<PathBuf>, other: &BTreeSet<PathBuf>) -> bool {
    let within = |inner: &BTreeSet<PathBuf>, outer: &BTreeSet<PathBuf>| {
        inner.iter().flat_map(|path| path.ancestors()).any(|path| outer.contains(path))
    };
    within(one, other) || within(other, one)
}

struct Bench<'a> {
    repo: &'a Repository,
    target: Oid,
    /// What each head adds to the target.
    changes: HashMap<Oid, Edits>,
}

impl Bench<'_> {
    fn alone(&mut self, head: Oid) -> Result<Trial> {
        let (repo, target) = (self.repo, self.target);
        let Some(base) = found(repo.merge_base(target, head))? else { return Ok(Trial::default()) };
        let (own, moved) = (edits::between(repo, base, head)?, edits::between(repo, base, target)?);
        let paths = |edits: &Edits| edits.keys().cloned().collect();
        let (change, conflicts) = match overlap(&paths(&own), &paths(&moved)) {
            true => edits::merge(repo, &moved, &own)?,
            false => (own, Vec::new()),
        };
        let trial = Trial { conflicts: shown(&conflicts), paths: paths(&change) };
        self.changes.insert(head, change);
        Ok(trial)
    }

    fn pair(&mut self, one: Oid, other: Oid) -> Result<Trial> {
        for head in [one, other] {
            if !self.changes.contains_key(&head) {
                self.alone(head)?;
            }
        }
        let (_, conflicts) = edits::merge(self.repo, &self.changes[&one], &self.changes[&other])?;
        Ok(Trial { conflicts: shown(&conflicts), ..Trial::default() })
    }
}
