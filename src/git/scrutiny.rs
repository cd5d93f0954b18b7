//! What a reviewer could miss in a diff: weakened tests, and lines that a merge lost.

use std::collections::HashMap;
use std::path::Path;

use git2::{Oid, Repository};
use serde::Serialize;

use super::edits::{self, Entry};
use super::objects::oid;
use crate::Result;
use crate::limits::{TITLE_CHARS, excerpt};
use crate::model::{Sha, Weakening};
use crate::tools::Weakenings;

const LISTED_LINES: usize = 200;

/// `command` runs the tests. Blocks.
pub fn weakened(mirror: &Path, from: &Sha, to: &Sha, command: &str) -> Result<Vec<Weakening>> {
    let repo = Repository::open(mirror)?;
    let mut found = Weakenings::new(command);
    for (path, sides) in edits::between(&repo, oid(from), oid(to))? {
        let [old, new] =
            sides.map(|side| side.map(|it| edits::text(&repo, it).unwrap_or_default()));
        found.compare(&path.to_string_lossy(), old.as_deref(), new.as_deref());
    }
    Ok(found.finish())
}

/// Lines that one side of a merge wrote in a file, and that the result lacks.
#[derive(Debug, Serialize)]
pub struct Dropped {
    pub path: String,
    /// The side that was merged in, rather than the one that it was merged into.
    pub theirs: bool,
    /// Empty for a file that is not text.
    pub lines: Vec<String>,
    /// How many lines are not listed.
    pub more: usize,
}

/// `result` is a merge of `theirs`, or follows one. Blocks.
pub fn dropped(mirror: &Path, result: &Sha, theirs: Option<&Sha>) -> Result<Vec<Dropped>> {
    let (repo, result) = (&Repository::open(mirror)?, oid(result));
    let mut ours = repo.find_commit(result)?;
    let theirs = theirs.map_or_else(|| ours.parent_id(1), |it| Ok(oid(it)))?;
    while ours.id() != theirs && repo.graph_descendant_of(ours.id(), theirs)? {
        ours = ours.parent(0)?;
    }
    let base = repo.merge_base(ours.id(), theirs)?;
    let (mut dropped, mut room) = (Vec::new(), LISTED_LINES);
    for side in [ours.id(), theirs] {
        for (path, mut lines) in lost(repo, base, side, result)? {
            let more = lines.split_off(lines.len().min(room)).len();
            room -= lines.len();
            dropped.push(Dropped { path, theirs: side == theirs, lines, more });
        }
    }
    Ok(dropped)
}

fn lost(
    repo: &Repository,
    base: Oid,
    side: Oid,
    result: Oid,
) -> Result<Vec<(String, Vec<String>)>> {
    let (own, since) = (edits::between(repo, base, side)?, edits::between(repo, side, result)?);
    let text = |entry: Option<Entry>| entry.and_then(|it| edits::text(repo, it));
    let mut lost = Vec::new();
    for (path, [old, new]) in own {
        let Some([Some(_), merged]) = since.get(&path) else { continue };
        let path = path.to_string_lossy().into_owned();
        let Some(new) = text(new) else {
            lost.push((path, Vec::new()));
            continue;
        };
        // The other side may have renamed the file.
        let added = since.values().filter(|[old, _]| old.is_none()).filter_map(|[_, it]| text(*it));
        let merged = text(*merged).unwrap_or_else(|| added.collect::<Vec<_>>().join("\n"));
        let lines = missing(&text(old).unwrap_or_default(), &new, &merged);
        if !lines.is_empty() {
            lost.push((path, lines));
        }
    }
    Ok(lost)
}

/// The lines that `new` has more often than both `old` and `merged`. Indentation does not count.
fn missing(old: &str, new: &str, merged: &str) -> Vec<String> {
    fn tally(text: &str) -> HashMap<&str, usize> {
        let mut counts = HashMap::new();
        text.lines().for_each(|line| *counts.entry(line.trim()).or_default() += 1);
        counts
    }
    let (old, merged, mut seen) = (tally(old), tally(merged), HashMap::<_, usize>::new());
    let is_missing = |line: &&str| {
        let (line, times) = (line.trim(), seen.entry(line.trim().to_owned()).or_default());
        *times += 1;
        !line.is_empty() && Some(&*times) > old.get(line).max(merged.get(line))
    };
    new.lines().filter(is_missing).map(|line| excerpt(line, TITLE_CHARS)).collect()
}
