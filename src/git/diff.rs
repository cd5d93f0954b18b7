//! What changed between two commits, within the limits of one response.

use std::path::Path;

use git2::{Delta, DiffFindOptions, DiffOptions, Patch, Repository, Sort};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::objects::{oid, sha};
use crate::Result;
use crate::limits::{DIFF_FILE_BYTES, DIFF_TOTAL_BYTES, MIB, PAGE_ITEMS, cut_mark};
use crate::model::Sha;

/// A larger file counts as binary, so it is never loaded to be compared.
const LARGEST_TEXT: usize = 32 * MIB;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    /// Newest first, and at most 200.
    pub commits: Vec<CommitInfo>,
    pub files: Vec<FileDiff>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CommitInfo {
    pub sha: Sha,
    pub subject: String,
    pub author: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileDiff {
    pub path: String,
    /// Where a renamed file was.
    pub old_path: Option<String>,
    pub status: FileStatus,
    pub added: u64,
    pub removed: u64,
    pub binary: bool,
    /// The patch is cut or left out for its size. The line counts are still whole.
    pub truncated: bool,
    /// Git's unified text, with its header.
    pub patch: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// Blocks.
pub fn diff(mirror: &Path, from: &Sha, to: &Sha) -> Result<Diff> {
    let repo = Repository::open(mirror)?;
    let [old, new] = [from, to].map(|id| repo.find_commit(oid(id))?.tree());
    let mut options = DiffOptions::new();
    options.max_size(LARGEST_TEXT as i64).indent_heuristic(true);
    options.old_prefix("a/")?.new_prefix("b/")?;
    let mut changes = repo.diff_tree_to_tree(Some(&old?), Some(&new?), Some(&mut options))?;
    changes.find_similar(Some(DiffFindOptions::new().renames(true)))?;

    let mut room = DIFF_TOTAL_BYTES;
    let mut files = Vec::new();
    for index in 0..changes.deltas().len() {
        if let Some(patch) = Patch::from_diff(&changes, index)? {
            let file = file(patch, room.min(DIFF_FILE_BYTES))?;
            room = room.saturating_sub(file.patch.len());
            files.push(file);
        }
    }
    Ok(Diff { commits: commits(&repo, from, to)?, files })
}

fn file(mut patch: Patch, room: usize) -> Result<FileDiff> {
    let mut text = String::from_utf8_lossy(&patch.to_buf()?).into_owned();
    let truncated = text.len() > room;
    if truncated {
        let end = text[..text.floor_char_boundary(room)].rfind('\n').unwrap_or(0);
        let mark = if end == 0 { String::new() } else { cut_mark(text.len() - end) };
        text = format!("{}{mark}", &text[..end]);
    }
    let (_, added, removed) = patch.line_stats()?;
    let delta = patch.delta();
    let name = |file: git2::DiffFile| {
        String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned()
    };
    let status = match delta.status() {
        Delta::Added => FileStatus::Added,
        Delta::Deleted => FileStatus::Deleted,
        Delta::Renamed => FileStatus::Renamed,
        _ => FileStatus::Modified,
    };
    Ok(FileDiff {
        path: name(delta.new_file()),
        old_path: (status == FileStatus::Renamed).then(|| name(delta.old_file())),
        status,
        added: added as u64,
        removed: removed as u64,
        binary: delta.flags().is_binary(),
        truncated,
        patch: text,
    })
}

fn commits(repo: &Repository, from: &Sha, to: &Sha) -> Result<Vec<CommitInfo>> {
    let mut walk = repo.revwalk()?;
    walk.set_sorting(Sort::TOPOLOGICAL | Sort::TIME)?;
    walk.push(oid(to))?;
    walk.hide(oid(from))?;
    let describe = |id: Result<git2::Oid, git2::Error>| {
        let commit = repo.find_commit(id?)?;
        Ok(CommitInfo {
            sha: sha(commit.id()),
            subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into(),
            author: String::from_utf8_lossy(commit.author().name_bytes()).into(),
            at: Timestamp::from_second(commit.time().seconds()).unwrap_or_default(),
        })
    };
    walk.take(PAGE_ITEMS).map(describe).collect()
}
