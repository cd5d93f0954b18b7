//! The actor of one release. It supervises its publish, and watches its targets at the gate.

use std::sync::Arc;

use ractor::{Actor, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio_util::task::AbortOnDropHandle;
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::{Command, ReleaseCommand};
use workspace_core::work::{self, Scope};

use crate::entity::{Entity, EntityMsg};
use crate::supervisor::{Child, Directory};
use crate::tree::Tree;
use crate::{operation, publish};

#[derive(Default)]
pub(crate) struct ReleaseActor;

pub(crate) struct ReleaseState {
    entity: Entity,
    watch: Option<AbortOnDropHandle<()>>,
}

impl Child for ReleaseActor {
    type Id = Key;
    const NOUN: &str = "release";

    fn directory(tree: &Tree) -> &Directory<Self> {
        &tree.releases
    }

    fn wake() -> Option<EntityMsg> {
        Some(EntityMsg::Wake)
    }
}

impl Actor for ReleaseActor {
    type Msg = EntityMsg;
    type State = ReleaseState;
    type Arguments = (Arc<Tree>, Key);

    async fn pre_start(
        &self,
        _: ActorRef<EntityMsg>,
        (tree, key): Self::Arguments,
    ) -> Result<ReleaseState, ActorProcessingErr> {
        Ok(ReleaseState { entity: Entity::new(tree, Owner::Release(key)), watch: None })
    }

    async fn handle(
        &self,
        myself: ActorRef<EntityMsg>,
        message: EntityMsg,
        state: &mut ReleaseState,
    ) -> Result<(), ActorProcessingErr> {
        let ReleaseState { entity, watch } = state;
        if let Some(operations) = entity.handle(&myself, message).await? {
            for operation in operations {
                if operation.task == Task::Publish {
                    let (id, tree) = (operation.id, entity.tree.clone());
                    entity.workers.insert(
                        id,
                        Box::new(publish::start(tree, operation, myself.get_cell()).await?),
                    );
                } else {
                    entity.spawn(operation);
                }
            }
            let (tree, key) = (entity.tree.clone(), entity.owner.key().clone());
            let release = entity.tree.store.read(move |it| it.release(&key)).await?;
            let asking = release.stage == Some(ReleaseStage::PendingRelease)
                && release.standing.approval.is_some();
            let watches = asking || release.awaits_merge();
            let start = || AbortOnDropHandle::new(tokio::spawn(keep_watch(tree, release.key)));
            *watch = watches.then(|| watch.take().unwrap_or_else(start));
        }
        if watch.is_some() {
            entity.stay()
        } else {
            entity.stop_when_idle(myself)
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<EntityMsg>,
        event: SupervisionEvent,
        _: &mut ReleaseState,
    ) -> Result<(), ActorProcessingErr> {
        match event {
            // The release restarts with it, under the same backoff, and drives the publish again.
            SupervisionEvent::ActorFailed(_, cause) => Err(cause),
            _ => Ok(()),
        }
    }
}

async fn keep_watch(tree: Arc<Tree>, key: Key) {
    loop {
        tokio::time::sleep(tree.machine.config.watch_interval).await;
        if let Err(error) = look(&tree, &key).await {
            tracing::debug!(%key, %error, "could not look at a release's targets");
        }
    }
}

/// Compares an integrated release with git, and makes it stale if they differ.
pub(crate) async fn look(tree: &Arc<Tree>, key: &Key) -> Result<()> {
    let owner = Owner::Release(key.clone());
    let scope = operation::scope(tree, &owner).await?;
    let Scope::Release { release, .. } = &scope else { return Ok(()) };
    if release.awaits_merge() && work::has_news(&operation::context(tree, None), release).await? {
        tree.report(&owner, Command::Release(ReleaseCommand::RequestChanged)).await?;
    }
    if !release.is_watchable() {
        return Ok(());
    }
    let drifts = work::observe(&operation::context(tree, None), &scope).await?;
    if !drifts.is_empty() {
        let observed = ReleaseCommand::Observed { revision: release.standing.revision, drifts };
        tree.report(&owner, Command::Release(observed)).await?;
    }
    Ok(())
}
