//! What the daemon does for the home by itself, and what a person can ask of it.

use std::sync::Arc;
use std::time::Duration;

use workspace_core::model::{Owner, RunEnd};
use workspace_core::rules::{Command, JobCommand, Origin, ReleaseCommand, RequirementCommand};
use workspace_core::upkeep::gc::Sweep;
use workspace_core::{Code, Result, space};

use crate::operation;
use crate::tree::Tree;

const SWEEP_INTERVAL: Duration = Duration::from_hours(6);
/// How often the disk is looked at while it is full.
const ROOM_INTERVAL: Duration = Duration::from_secs(2);

/// Runs to its end even if the caller goes away.
pub(crate) async fn collect(tree: Arc<Tree>, dry_run: bool) -> Result<Sweep> {
    let collect = async move {
        let (_alone, mut sweep) = (tree.sweeping.lock().await, Sweep::new(dry_run));
        space::tend_reserve(&tree.machine);
        // Folders go first, because the database needs room to drop anything.
        Box::pin(sweep.folders(&operation::context(&tree, None), &tree.store)).await?;
        sweep.records(&tree.machine, &tree.store).await?;
        Ok(sweep)
    };
    tokio::spawn(collect).await?
}

pub(crate) async fn expire_records(tree: Arc<Tree>) -> Result<()> {
    // Recovery comes first.
    tokio::time::sleep(tree.machine.config.watch_interval).await;
    loop {
        let alone = tree.sweeping.lock().await;
        if let Err(error) = Sweep::new(false).records(&tree.machine, &tree.store).await {
            tracing::warn!(%error, "could not remove expired records");
        }
        drop(alone);
        tokio::time::sleep(SWEEP_INTERVAL).await;
    }
}

pub(crate) fn reports_full_disk(command: &Command) -> bool {
    match command {
        Command::Performed(_, Err(error))
        | Command::Job(_, JobCommand::End { end: RunEnd::Failed(error), .. }) => {
            error.code == Code::DiskFull
        }
        _ => false,
    }
}

/// Lifts the blocks of a full disk once there is room. It sleeps while there are none.
pub(crate) async fn resume_when_there_is_room(tree: Arc<Tree>) -> Result<()> {
    loop {
        let waiting = tree.store.read(|it| it.short_of_room()).await;
        if waiting.as_ref().is_ok_and(Vec::is_empty) {
            tree.disk_full.notified().await;
            continue;
        }
        tokio::time::sleep(ROOM_INTERVAL).await;
        if space::check(&tree.machine).is_err() {
            continue;
        }
        space::tend_reserve(&tree.machine);
        for (owner, revision) in waiting.unwrap_or_default() {
            let unblock = match owner {
                Owner::Release(_) => Command::Release(ReleaseCommand::Unblock(Default::default())),
                _ => Command::Requirement(RequirementCommand::Unblock(Default::default())),
            };
            // By now it may have another block, which only a person may lift.
            let origin = Origin { revision: Some(revision), ..Origin::default() };
            if let Err(error) = tree.send(&owner, unblock, origin).await {
                tracing::debug!(%owner, %error, "could not lift the block of a full disk");
            }
        }
    }
}
