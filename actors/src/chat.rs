//! The actor of one chat session.

use std::sync::Arc;

use ractor::{Actor, ActorProcessingErr, ActorRef};
use workspace_core::model::{Key, Owner};

use crate::entity::{Entity, EntityMsg};
use crate::supervisor::{Child, Directory};
use crate::tree::Tree;

#[derive(Default)]
pub(crate) struct ChatSession;

impl Child for ChatSession {
    type Id = Key;
    const NOUN: &str = "chat";

    fn directory(tree: &Tree) -> &Directory<Self> {
        &tree.chats
    }

    /// A chat has no operations, and its jobs are the pools' to pick up.
    fn wake() -> Option<EntityMsg> {
        Some(EntityMsg::Idle)
    }
}

impl Actor for ChatSession {
    type Msg = EntityMsg;
    type State = Entity;
    type Arguments = (Arc<Tree>, Key);

    async fn pre_start(
        &self,
        _: ActorRef<EntityMsg>,
        (tree, id): Self::Arguments,
    ) -> Result<Entity, ActorProcessingErr> {
        Ok(Entity::new(tree, Owner::Chat(id)))
    }

    async fn handle(
        &self,
        myself: ActorRef<EntityMsg>,
        message: EntityMsg,
        entity: &mut Entity,
    ) -> Result<(), ActorProcessingErr> {
        entity.handle(&myself, message).await?;
        entity.stop_when_idle(myself);
        Ok(())
    }
}
