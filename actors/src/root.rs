//! The top of the tree. It passes each commit on to whoever has new work, and recovers.

use std::collections::HashMap;
use std::sync::Arc;

use ractor::{Actor, ActorCell, ActorId, ActorRef, SpawnErr, SupervisionEvent};
use strum::VariantArray;
use tokio_util::task::AbortOnDropHandle;
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::Command;
use workspace_core::rules::release::share_a_target;
use workspace_core::store::Change;

use crate::entity::{EntityActor, EntityMsg};
use crate::pool::{PoolMsg, WorkerPool};
use crate::repo::RepoActor;
use crate::supervisor::{Child, Handled, STOP_LIMIT, Supervisor};
use crate::tree::{Tree, errand};
use crate::{upkeep, watch};

pub(crate) struct Root;

pub(crate) struct RootState {
    tree: Arc<Tree>,
    branches: HashMap<ActorId, Branch>,
    errands: Vec<AbortOnDropHandle<()>>,
}

#[derive(Clone, Copy, Debug, VariantArray)]
enum Branch {
    Repos,
    Entities,
    Pools,
}

impl Actor for Root {
    type Msg = Change;
    type State = RootState;
    type Arguments = Arc<Tree>;

    async fn pre_start(&self, myself: ActorRef<Change>, tree: Arc<Tree>) -> Handled<RootState> {
        let mut state = RootState { tree, branches: HashMap::new(), errands: Vec::new() };
        for branch in Branch::VARIANTS {
            state.grow(*branch, myself.get_cell()).await?;
        }
        state.recover();
        state.errand(upkeep::expire_records(state.tree.clone()));
        state.errand(upkeep::resume_when_there_is_room(state.tree.clone()));
        Ok(state)
    }

    async fn handle(&self, _: ActorRef<Change>, change: Change, state: &mut RootState) -> Handled {
        let tree = state.tree.clone();
        match change {
            Change::Entity(owner) => tree.entities.tell(&owner, EntityMsg::Wake),
            Change::Job(role, job) => tree.pools.tell(&role, PoolMsg::Wake(Some(job))),
            Change::Queue(key) => state.errand(async move { advance(&tree, key).await }),
            Change::Published(key) => state.errand(look_at_rivals(tree, key)),
            Change::Closed(key) => state.errand(wake_waiting(tree, Some(key))),
            Change::Settings => state.errand(wake_all(tree)),
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Change>,
        event: SupervisionEvent,
        state: &mut RootState,
    ) -> Handled {
        if let SupervisionEvent::ActorFailed(child, cause) = event
            && let Some(branch) = state.branches.remove(&child.get_id())
        {
            tracing::error!(%cause, "the supervisor of {branch:?} failed; restarting it");
            state.grow(branch, myself.get_cell()).await?;
            state.recover();
        }
        Ok(())
    }

    async fn post_stop(&self, myself: ActorRef<Change>, state: &mut RootState) -> Handled {
        // Runs go first, while their entities can still record how they ended.
        if let Some(pools) = state.tree.pools.supervisor() {
            let _ = pools.stop_and_wait(None, Some(STOP_LIMIT)).await;
        }
        myself.stop_children_and_wait(None, Some(STOP_LIMIT)).await;
        Ok(())
    }
}

impl RootState {
    async fn grow(&mut self, branch: Branch, root: ActorCell) -> Result<(), SpawnErr> {
        async fn spawn<A: Child>(tree: Arc<Tree>, root: ActorCell) -> Result<ActorId, SpawnErr> {
            Ok(Actor::spawn_linked(None, Supervisor::<A>::default(), tree, root).await?.0.get_id())
        }
        let tree = self.tree.clone();
        let id = match branch {
            Branch::Repos => spawn::<RepoActor>(tree, root).await?,
            Branch::Entities => spawn::<EntityActor>(tree, root).await?,
            Branch::Pools => spawn::<WorkerPool>(tree, root).await?,
        };
        self.branches.insert(id, branch);
        Ok(())
    }

    /// Recovery is the normal path: every unfinished row is driven again.
    fn recover(&mut self) {
        let tree = self.tree.clone();
        self.errand(async move {
            for operation in tree.store.read(|it| it.running_operations(None)).await? {
                tree.entities.tell(&operation.owner, EntityMsg::Wake);
            }
            wake_all(tree.clone()).await?;
            wake_waiting(tree, None).await
        });
    }

    fn errand(&mut self, work: impl Future<Output = Result<()>> + Send + 'static) {
        self.errands.retain(|it| !it.is_finished());
        self.errands.push(errand(async {
            if let Err(error) = work.await {
                tracing::warn!(%error, "could not pass on a change");
            }
        }));
    }
}

async fn advance(tree: &Tree, release: Key) -> Result<()> {
    tree.report(&Owner::Release(release), Command::Advance).await.map(drop)
}

async fn wake_all(tree: Arc<Tree>) -> Result<()> {
    for role in Role::VARIANTS {
        tree.pools.tell(role, PoolMsg::Wake(None));
    }
    for release in tree.store.read(|it| it.live_releases()).await? {
        if release.queue == QueuePlace::Head || release.awaits_merge() {
            tree.entities.tell(&release.owner(), EntityMsg::Wake);
        }
        advance(&tree, release.key).await?;
    }
    Ok(())
}

/// Those that wait for one requirement, or for any.
async fn wake_waiting(tree: Arc<Tree>, closed: Option<Key>) -> Result<()> {
    for it in tree.store.read(|it| it.waiting_requirements()).await? {
        if closed.as_ref().is_none_or(|key| it.waiting_for.contains(key)) {
            tree.report(&it.owner(), Command::Advance).await?;
        }
    }
    Ok(())
}

/// A publish moves the target under every other release that was integrated on it.
async fn look_at_rivals(tree: Arc<Tree>, key: Key) -> Result<()> {
    let (published, live) =
        tree.store.read(move |it| Ok((it.release(&key)?, it.live_releases()?))).await?;
    for rival in live.iter().filter(|it| it.is_watchable() && share_a_target(&published, it)) {
        watch::glance(&tree, &rival.owner()).await;
    }
    Ok(())
}
