//! The actor of one publish.
//!
//! Other operations turn a panic into a failure for a person to look at. A publish may be half
//! done, so it is driven again instead: its recorded intent tells it which pushes have landed.

use std::sync::Arc;

use ractor::{Actor, ActorCell, ActorRef, SpawnErr};
use workspace_core::model::Operation;

use crate::operation;
use crate::supervisor::Handled;
use crate::tree::Tree;

struct PublishOperation;

/// The publish stops when this is dropped.
pub(crate) struct Publishing(ActorRef<Operation>);

pub(crate) async fn start(
    tree: Arc<Tree>,
    operation: Operation,
    release: ActorCell,
) -> Result<Publishing, SpawnErr> {
    let (actor, _) = Actor::spawn_linked(None, PublishOperation, tree, release).await?;
    let _ = actor.cast(operation);
    Ok(Publishing(actor))
}

impl Drop for Publishing {
    fn drop(&mut self) {
        self.0.kill();
    }
}

impl Actor for PublishOperation {
    type Msg = Operation;
    type State = Arc<Tree>;
    type Arguments = Arc<Tree>;

    async fn pre_start(&self, _: ActorRef<Operation>, tree: Arc<Tree>) -> Handled<Arc<Tree>> {
        Ok(tree)
    }

    async fn handle(
        &self,
        _: ActorRef<Operation>,
        operation: Operation,
        tree: &mut Arc<Tree>,
    ) -> Handled {
        tree.faults.reach(format_args!("actor publish:{}", operation.owner.key()))?;
        let result = operation::attempt(tree, &operation).await;
        operation::report(tree, &operation, result).await;
        Ok(())
    }
}
