//! What the requirement and release actors have in common: commands one at a time, and the
//! operations that those commands start.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ractor::ActorRef;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;
use workspace_core::Result;
use workspace_core::model::{Operation, OperationId, Owner};
use workspace_core::rules::{Receipt, Request};

use crate::operation;
use crate::tree::Tree;

/// An actor with nothing to do stops after this long, so idle entities cost no memory.
const IDLE: Duration = Duration::from_secs(2);

pub(crate) enum EntityMsg {
    Transition(Box<Request>, oneshot::Sender<Result<Receipt>>),
    /// Start the operations that the store says are running, and stop those that are not.
    Wake,
    /// Nothing has arrived for a while.
    Idle,
}

pub(crate) struct Entity {
    pub tree: Arc<Tree>,
    pub owner: Owner,
    /// Dropping a worker stops its work.
    pub workers: HashMap<OperationId, Box<dyn Send>>,
    idle: Option<AbortOnDropHandle<()>>,
    stopping: bool,
}

impl Entity {
    pub fn new(tree: Arc<Tree>, owner: Owner) -> Self {
        Self { tree, owner, workers: HashMap::new(), idle: None, stopping: false }
    }

    /// After a `Wake`, gives the operations that need a worker.
    pub async fn handle(
        &mut self,
        myself: &ActorRef<EntityMsg>,
        message: EntityMsg,
    ) -> Result<Option<Vec<Operation>>> {
        self.tree.faults.reach(format_args!("actor {}", self.owner))?;
        match message {
            EntityMsg::Transition(request, reply) => {
                // A refusal travels in the reply. An error from here would mean "restart me".
                let _ = reply.send(self.tree.store.transition(*request).await);
            }
            // Work begun now would die with this actor, so its successor gets the message.
            EntityMsg::Wake if self.stopping => self.tree.tell(&self.owner, EntityMsg::Wake),
            EntityMsg::Wake => {
                let owner = self.owner.clone();
                let mut running =
                    self.tree.store.read(move |it| it.running_operations(Some(&owner))).await?;
                self.workers.retain(|id, _| running.iter().any(|it| it.id == *id));
                running.retain(|it| !self.workers.contains_key(&it.id));
                return Ok(Some(running));
            }
            EntityMsg::Idle if self.idle.is_some() => {
                self.stopping = true;
                let _ = myself.drain();
            }
            EntityMsg::Idle => {}
        }
        Ok(None)
    }

    /// Performs an operation outside the mailbox, so that `cancel` is always answered.
    pub fn spawn(&mut self, operation: Operation) {
        let (id, task) =
            (operation.id, tokio::spawn(operation::perform(self.tree.clone(), operation)));
        self.workers.insert(id, Box::new(AbortOnDropHandle::new(task)));
    }

    pub fn stay(&mut self) {
        self.idle = None;
    }

    pub fn stop_when_idle(&mut self, myself: ActorRef<EntityMsg>) {
        self.idle = self.workers.is_empty().then(|| {
            AbortOnDropHandle::new(tokio::spawn(async move {
                tokio::time::sleep(IDLE).await;
                let _ = myself.cast(EntityMsg::Idle);
            }))
        });
    }
}
