//! The actor of one requirement, release or chat. It applies commands one at a time, and keeps a
//! worker at each operation that they start.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ractor::{Actor, ActorRef, SupervisionEvent};
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;
use workspace_core::Result;
use workspace_core::model::{OperationId, Owner, Task};
use workspace_core::rules::{Receipt, Request};

use crate::supervisor::{Child, Directory, Handled};
use crate::tree::{Tree, alarm, errand};
use crate::{operation, publish, watch};

/// An actor with nothing to do stops after this long, so idle entities cost no memory.
const IDLE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct EntityActor;

pub(crate) enum EntityMsg {
    Transition(Box<Request>, oneshot::Sender<Result<Receipt>>),
    /// Start the operations that the store says are running, and stop those that are not.
    Wake,
    /// Nothing has arrived for a while.
    Idle,
}

pub(crate) struct Entity {
    tree: Arc<Tree>,
    owner: Owner,
    /// They work outside the mailbox, so that `cancel` is always answered. Dropping one stops it.
    workers: HashMap<OperationId, Box<dyn Send>>,
    watch: Option<AbortOnDropHandle<()>>,
    idle: Option<AbortOnDropHandle<()>>,
    stopping: bool,
}

impl Child for EntityActor {
    type Id = Owner;
    const NOUN: &str = "entity";

    fn directory(tree: &Tree) -> &Directory<Self> {
        &tree.entities
    }

    fn wake() -> Option<EntityMsg> {
        Some(EntityMsg::Wake)
    }
}

impl Actor for EntityActor {
    type Msg = EntityMsg;
    type State = Entity;
    type Arguments = (Arc<Tree>, Owner);

    async fn pre_start(
        &self,
        _: ActorRef<EntityMsg>,
        (tree, owner): Self::Arguments,
    ) -> Handled<Entity> {
        let workers = HashMap::new();
        Ok(Entity { tree, owner, workers, watch: None, idle: None, stopping: false })
    }

    async fn handle(
        &self,
        myself: ActorRef<EntityMsg>,
        message: EntityMsg,
        entity: &mut Entity,
    ) -> Handled {
        let Entity { tree, owner, .. } = entity;
        tree.faults.reach(format_args!("actor {owner}"))?;
        match message {
            // A refusal travels in the reply. An error from here would mean "restart me".
            EntityMsg::Transition(request, reply) => {
                drop(reply.send(tree.store.transition(*request).await))
            }
            // Work begun now would die with this actor, so its successor gets the message.
            EntityMsg::Wake if entity.stopping => tree.entities.tell(owner, EntityMsg::Wake),
            EntityMsg::Wake => entity.wake(&myself).await?,
            EntityMsg::Idle if entity.idle.is_some() => {
                entity.stopping = true;
                let _ = myself.drain();
            }
            EntityMsg::Idle => {}
        }
        let rests = entity.workers.is_empty() && entity.watch.is_none();
        entity.idle = rests.then(|| alarm(myself, IDLE, EntityMsg::Idle));
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<EntityMsg>,
        event: SupervisionEvent,
        _: &mut Entity,
    ) -> Handled {
        match event {
            // A release restarts with its publish, under the same backoff, and drives it again.
            SupervisionEvent::ActorFailed(_, cause) => Err(cause),
            _ => Ok(()),
        }
    }
}

impl Entity {
    async fn wake(&mut self, myself: &ActorRef<EntityMsg>) -> Handled {
        let owner = self.owner.clone();
        let running = self.tree.store.read(move |it| it.running_operations(Some(&owner))).await?;
        self.workers.retain(|id, _| running.iter().any(|it| it.id == *id));
        for operation in running {
            let (id, tree) = (operation.id, self.tree.clone());
            let worker: Box<dyn Send> = match operation.task {
                _ if self.workers.contains_key(&id) => continue,
                Task::Publish => {
                    Box::new(publish::start(tree, operation, myself.get_cell()).await?)
                }
                _ => Box::new(errand(operation::perform(tree, operation))),
            };
            self.workers.insert(id, worker);
        }
        let watches = watch::is_needed(&self.tree, &self.owner).await?;
        let start = || errand(watch::keep(self.tree.clone(), self.owner.clone()));
        self.watch = self.watch.take().filter(|_| watches).or_else(|| watches.then(start));
        Ok(())
    }
}
