//! The actor of one repo. It hands out turns, so that work on one clone never collides.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use ractor::{Actor, ActorRef};
use tokio::sync::oneshot;
use workspace_core::Result;
use workspace_core::model::RepoName;
use workspace_core::work::{Lane, Turn};

use crate::supervisor::{Child, Directory, Handled};
use crate::tree::{Tree, backoff};

/// Waits for a turn, first come first served. It lasts until it is dropped.
pub(crate) async fn turn(tree: &Tree, repo: &RepoName, lane: Lane) -> Result<Turn> {
    // A restart of the actor forgets its queue, so those who were in it join it again.
    for failures in 1..=3 {
        let (grant, granted) = oneshot::channel();
        tree.repos.tell(repo, RepoMsg::Want(lane, grant));
        match granted.await {
            Ok(turn) => return Ok(Box::new(turn)),
            Err(_) => tokio::time::sleep(backoff(failures)).await,
        }
    }
    Err(crate::tree::unavailable("repo", repo))
}

#[derive(Default)]
pub(crate) struct RepoActor;

pub(crate) enum RepoMsg {
    Want(Lane, oneshot::Sender<Granted>),
    Done(Lane),
}

pub(crate) struct Granted(Lane, ActorRef<RepoMsg>);

impl Drop for Granted {
    fn drop(&mut self) {
        let _ = self.1.cast(RepoMsg::Done(self.0));
    }
}

pub(crate) struct RepoState {
    tree: Arc<Tree>,
    name: RepoName,
    lanes: HashMap<Lane, Queue>,
}

#[derive(Default)]
struct Queue {
    taken: u32,
    waiting: VecDeque<oneshot::Sender<Granted>>,
}

impl Child for RepoActor {
    type Id = RepoName;
    const NOUN: &str = "repo";

    fn directory(tree: &Tree) -> &Directory<Self> {
        &tree.repos
    }

    fn wake() -> Option<RepoMsg> {
        None
    }
}

impl Actor for RepoActor {
    type Msg = RepoMsg;
    type State = RepoState;
    type Arguments = (Arc<Tree>, RepoName);

    async fn pre_start(
        &self,
        _: ActorRef<RepoMsg>,
        (tree, name): Self::Arguments,
    ) -> Handled<RepoState> {
        Ok(RepoState { tree, name, lanes: HashMap::new() })
    }

    async fn handle(
        &self,
        myself: ActorRef<RepoMsg>,
        message: RepoMsg,
        state: &mut RepoState,
    ) -> Handled {
        state.tree.faults.reach(format_args!("actor repo:{}", state.name))?;
        let (RepoMsg::Want(lane, _) | RepoMsg::Done(lane)) = message;
        let queue = state.lanes.entry(lane).or_default();
        match message {
            RepoMsg::Want(_, grant) => queue.waiting.push_back(grant),
            RepoMsg::Done(_) => queue.taken -= 1,
        }
        let room = match lane {
            Lane::Tests => {
                state.tree.store.settings().repo(&state.name).map_or(1, |it| it.parallel_tests)
            }
            Lane::Git | Lane::Baseline => 1,
        };
        while queue.taken < room
            && let Some(grant) = queue.waiting.pop_front()
        {
            queue.taken += 1;
            // If the asker has gone, the turn is dropped here and comes straight back.
            let _ = grant.send(Granted(lane, myself.clone()));
        }
        Ok(())
    }
}
