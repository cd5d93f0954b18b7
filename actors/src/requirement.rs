//! The actor of one requirement.

use std::sync::Arc;

use ractor::{Actor, ActorProcessingErr, ActorRef};
use workspace_core::model::{Key, Owner};

use crate::entity::{Entity, EntityMsg};
use crate::supervisor::{Child, Directory};
use crate::tree::Tree;

#[derive(Default)]
pub(crate) struct RequirementActor;

impl Child for RequirementActor {
    type Id = Key;
    const NOUN: &str = "requirement";

    fn directory(tree: &Tree) -> &Directory<Self> {
        &tree.requirements
    }

    fn wake() -> Option<EntityMsg> {
        Some(EntityMsg::Wake)
    }
}

impl Actor for RequirementActor {
    type Msg = EntityMsg;
    type State = Entity;
    type Arguments = (Arc<Tree>, Key);

    async fn pre_start(
        &self,
        _: ActorRef<EntityMsg>,
        (tree, key): Self::Arguments,
    ) -> Result<Entity, ActorProcessingErr> {
        Ok(Entity::new(tree, Owner::Requirement(key)))
    }

    async fn handle(
        &self,
        myself: ActorRef<EntityMsg>,
        message: EntityMsg,
        entity: &mut Entity,
    ) -> Result<(), ActorProcessingErr> {
        for operation in entity.handle(&myself, message).await?.into_iter().flatten() {
            entity.spawn(operation);
        }
        entity.stop_when_idle(myself);
        Ok(())
    }
}
