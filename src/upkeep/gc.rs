//! Removes what is no longer needed. It never removes work that is unsaved or in use.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{WORKTREE_GROUPS, listed};
use crate::disk::{blocking, entries, remove_all};
use crate::git::Mirror;
use crate::limits::MIB;
use crate::model::*;
use crate::provider::abandoned_scratch;
use crate::store::Store;
use crate::work::{self, Context};
use crate::{Code, Machine, Result};

/// The most raw output that is kept, of all runs together.
const RAW_OUTPUT_TOTAL: u64 = 2048 * MIB as u64;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Sweep {
    /// Nothing was removed: `removed` is what would be.
    pub dry_run: bool,
    pub removed: Vec<Freed>,
    pub kept: Vec<Kept>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Freed {
    /// A path, or a kind of record.
    pub what: String,
    pub bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Kept {
    pub path: String,
    pub reason: String,
}

impl Sweep {
    pub fn new(dry_run: bool) -> Self {
        Self { dry_run, ..Self::default() }
    }

    /// The temp folders that a crash left, and transcripts and raw output past their retention.
    /// This part also runs by itself.
    pub async fn records(&mut self, machine: &Machine, store: &Store) -> Result<()> {
        let home = machine.home.clone();
        for (folder, record) in blocking(move || Ok(abandoned_scratch(&home))).await? {
            let removal = async {
                remove_all(&folder).await?;
                remove_all(record).await
            };
            self.remove(&folder, removal).await?;
        }

        // Listed first: a run that starts later has no file among these.
        let folder = machine.home.raw_output(RunId(0)).with_file_name("");
        let files = blocking(move || Ok(raw_outputs(&folder))).await?;
        let before = Timestamp::now() - machine.config.retention;
        let (expired, running) = store
            .read(move |it| {
                let sized = |run| Ok((run, it.transcript_bytes(run)?));
                let expired = it.expired_runs(before)?.into_iter().map(sized);
                Ok((expired.collect::<Result<Vec<_>>>()?, it.running_runs()?))
            })
            .await?;

        let transcripts: Vec<_> = expired.iter().filter(|(_, bytes)| *bytes > 0).collect();
        for (run, _) in transcripts.iter().filter(|_| !self.dry_run) {
            store.drop_transcript(*run).await?;
        }
        self.tally("transcripts", transcripts.iter().map(|(_, bytes)| *bytes).collect());

        let (expired, mut total, mut sizes): (HashSet<_>, _, _) =
            (expired.iter().map(|(run, _)| *run).collect(), 0, Vec::new());
        for (run, bytes) in files.into_iter().filter(|(run, _)| !running.contains(run)) {
            if expired.contains(&run) || total + bytes > RAW_OUTPUT_TOTAL {
                sizes.push(bytes);
                if !self.dry_run {
                    remove_all(machine.home.raw_output(run)).await?;
                }
            } else {
                total += bytes;
            }
        }
        self.tally("raw output", sizes);
        if self.dry_run { Ok(()) } else { store.compact().await }
    }

    /// What closed requirements and releases left, and the caches of repos that nothing uses.
    pub async fn folders(&mut self, context: &Context, store: &Store) -> Result<()> {
        let work = context.machine.home.root().join("work");
        for group in WORKTREE_GROUPS.into_iter().chain(["attachments"]) {
            for folder in listed(work.join(group)).await? {
                let name = folder.file_name().unwrap_or_default().to_string_lossy();
                let key = name.split('+').next().unwrap_or_default().parse::<Key>();
                let found = store.read(move |it| {
                    Ok(if group == "releases" {
                        let it = it.release(&key?)?;
                        (it.is_closed() && it.standing.operation.is_none(), it.owner())
                    } else {
                        let it = it.requirement(&key?)?;
                        (it.is_closed() && it.standing.operation.is_none(), it.owner())
                    })
                });
                match found.await {
                    Ok((true, _)) if group == "attachments" => {
                        self.remove(&folder, remove_all(&folder)).await?;
                    }
                    Ok((true, owner)) => self.worktrees(context, &owner, &folder).await?,
                    Ok((false, owner)) => self.keep(&folder, format!("In use by {owner}.")),
                    Err(cause) if matches!(cause.code, Code::NotFound | Code::Invalid) => {
                        self.keep(&folder, "No requirement or release owns it.");
                    }
                    Err(cause) => return Err(cause),
                }
            }
        }
        let in_use = store.read(|it| it.repos_in_use()).await?;
        let is_unused = |repo: &&Repo| !in_use.iter().any(|it| it == repo.name.as_str());
        for repo in context.settings.repos.iter().filter(is_unused) {
            let path = context.machine.home.baseline(&repo.name);
            if path.exists() {
                self.remove(&path, work::sweep::baseline(context, repo)).await?;
            }
            let mirror = Mirror::new(&context.machine, repo);
            if mirror.spares().exists() {
                self.remove(&mirror.spares(), work::sweep::spares(context, &mirror)).await?;
            }
        }
        Ok(())
    }

    async fn worktrees(&mut self, context: &Context, owner: &Owner, folder: &Path) -> Result<()> {
        for path in listed(folder.into()).await? {
            match work::sweep::Leftover::at(context, owner, &path).await {
                Ok(leftover) => self.remove(&path, leftover.remove(owner)).await?,
                Err(cause) => self.keep(&path, cause.message),
            }
        }
        if !self.dry_run {
            // Only if it is empty.
            let _ = tokio::fs::remove_dir(folder).await;
        }
        Ok(())
    }

    async fn remove(
        &mut self,
        path: &Path,
        removal: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let top = path.to_owned();
        let bytes = blocking(move || Ok(size(&top))).await?;
        match if self.dry_run { Ok(()) } else { removal.await } {
            Ok(()) => self.removed.push(Freed { what: path.display().to_string(), bytes }),
            Err(cause) => self.keep(path, cause.message),
        }
        Ok(())
    }

    fn keep(&mut self, path: &Path, reason: impl Into<String>) {
        self.kept.push(Kept { path: path.display().to_string(), reason: reason.into() });
    }

    fn tally(&mut self, kind: &str, sizes: Vec<u64>) {
        if !sizes.is_empty() {
            let runs = if sizes.len() == 1 { "run" } else { "runs" };
            let what = format!("{kind} of {} {runs}", sizes.len());
            self.removed.push(Freed { what, bytes: sizes.iter().sum() });
        }
    }
}

/// With their sizes, newest first.
fn raw_outputs(folder: &Path) -> Vec<(RunId, u64)> {
    let run = |path: &Path| Some(RunId(path.file_stem()?.to_str()?.parse().ok()?));
    let mut files: Vec<_> = entries(folder).filter_map(|it| Some((run(&it)?, size(&it)))).collect();
    files.sort_by_key(|(run, _)| std::cmp::Reverse(run.0));
    files
}

fn size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => entries(path).map(|it| size(&it)).sum(),
        Ok(found) => found.len(),
        Err(_) => 0,
    }
}
