//! Starts one kind of actor on demand, and restarts each one that fails without touching the rest.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::marker::PhantomData;
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use dashmap::DashMap;
use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, MessagingErr, SupervisionEvent};

use crate::tree::{Tree, backoff};

/// An actor that fails this often, each time within `CALM` of the last, stays down until it is
/// next asked for something.
const RESTART_LIMIT: u32 = 8;
const CALM: Duration = Duration::from_secs(60);
/// Longer than a keeper takes to end a tree that ignores TERM.
pub(crate) const STOP_LIMIT: Duration = Duration::from_secs(10);

/// An error fails the actor, and so has it restarted.
pub(crate) type Handled<T = ()> = Result<T, ActorProcessingErr>;

/// An actor that there is one of for each id.
pub(crate) trait Child: Actor<Arguments = (Arc<Tree>, Self::Id)> + Default {
    type Id: Clone + Eq + Hash + Display + Send + Sync + 'static;
    const NOUN: &str;

    fn directory(tree: &Tree) -> &Directory<Self>;

    /// The message that makes a restarted actor pick up its work from the store.
    fn wake() -> Option<Self::Msg>;
}

/// Finds the live actor for an id. It is looked up on every send, since a restart makes a new one.
pub(crate) struct Directory<A: Child> {
    live: DashMap<A::Id, ActorRef<A::Msg>>,
    supervisor: RwLock<Option<ActorRef<SupervisorMsg<A>>>>,
}

impl<A: Child> Default for Directory<A> {
    fn default() -> Self {
        Self { live: DashMap::new(), supervisor: RwLock::new(None) }
    }
}

impl<A: Child> Directory<A> {
    /// A message that cannot be delivered is dropped, and with it the port that a caller waits on.
    pub fn tell(&self, id: &A::Id, message: A::Msg) {
        if let Some(message) = self.try_live(id, message)
            && let Some(supervisor) = self.supervisor()
        {
            let _ = supervisor.cast(SupervisorMsg::Deliver(id.clone(), message));
        }
    }

    pub fn supervisor(&self) -> Option<ActorRef<SupervisorMsg<A>>> {
        self.supervisor.read().expect("no holder panics").clone()
    }

    /// Gives the message back if no live actor takes it.
    fn try_live(&self, id: &A::Id, message: A::Msg) -> Option<A::Msg> {
        let Some(actor) = self.live.get(id).map(|it| it.clone()) else { return Some(message) };
        match actor.cast(message) {
            Err(MessagingErr::SendErr(message)) => Some(message),
            _ => None,
        }
    }
}

pub(crate) enum SupervisorMsg<A: Child> {
    Deliver(A::Id, A::Msg),
    Restart(A::Id),
}

#[derive(Default)]
pub(crate) struct Supervisor<A>(PhantomData<A>);

pub(crate) struct Supervision<A: Child> {
    tree: Arc<Tree>,
    children: HashMap<ActorId, A::Id>,
    /// Messages for an actor that is stopping, or waiting to be restarted.
    held: HashMap<A::Id, Vec<A::Msg>>,
    failures: HashMap<A::Id, (u32, Instant)>,
}

impl<A: Child> Actor for Supervisor<A> {
    type Msg = SupervisorMsg<A>;
    type State = Supervision<A>;
    type Arguments = Arc<Tree>;

    async fn pre_start(
        &self,
        myself: ActorRef<Self::Msg>,
        tree: Arc<Tree>,
    ) -> Handled<Self::State> {
        let directory = A::directory(&tree);
        directory.live.clear();
        *directory.supervisor.write().expect("no holder panics") = Some(myself);
        Ok(Supervision {
            tree,
            children: HashMap::new(),
            held: HashMap::new(),
            failures: HashMap::new(),
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<Self::Msg>,
        message: Self::Msg,
        state: &mut Self::State,
    ) -> Handled {
        match message {
            SupervisorMsg::Deliver(id, message) => {
                let directory = A::directory(&state.tree);
                let Some(message) = directory.try_live(&id, message) else { return Ok(()) };
                let on_its_way = directory.live.contains_key(&id) || state.held.contains_key(&id);
                state.held.entry(id.clone()).or_default().push(message);
                if !on_its_way {
                    state.start(&myself, id).await;
                }
            }
            SupervisorMsg::Restart(id) => state.start(&myself, id).await,
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Self::Msg>,
        event: SupervisionEvent,
        state: &mut Self::State,
    ) -> Handled {
        let (child, failure) = match event {
            SupervisionEvent::ActorTerminated(child, ..) => (child, None),
            SupervisionEvent::ActorFailed(child, cause) => (child, Some(cause)),
            _ => return Ok(()),
        };
        let Some(id) = state.children.remove(&child.get_id()) else { return Ok(()) };
        A::directory(&state.tree).live.remove(&id);
        match failure {
            Some(cause) => state.failed(&myself, id, &cause),
            None if state.held.contains_key(&id) => state.start(&myself, id).await,
            None => {}
        }
        Ok(())
    }

    async fn post_stop(&self, myself: ActorRef<Self::Msg>, _: &mut Self::State) -> Handled {
        myself.stop_children_and_wait(None, Some(STOP_LIMIT)).await;
        Ok(())
    }
}

impl<A: Child> Supervision<A> {
    async fn start(&mut self, myself: &ActorRef<SupervisorMsg<A>>, id: A::Id) {
        let arguments = (self.tree.clone(), id.clone());
        match Actor::spawn_linked(None, A::default(), arguments, myself.get_cell()).await {
            Ok((actor, _)) => {
                for message in self.held.remove(&id).into_iter().flatten() {
                    let _ = actor.cast(message);
                }
                self.children.insert(actor.get_id(), id.clone());
                A::directory(&self.tree).live.insert(id, actor);
            }
            Err(cause) => self.failed(myself, id, &cause),
        }
    }

    fn failed(&mut self, myself: &ActorRef<SupervisorMsg<A>>, id: A::Id, cause: &dyn Display) {
        self.failures.retain(|_, (_, last)| last.elapsed() < CALM);
        let count = self.failures.get(&id).map_or(0, |(count, _)| *count) + 1;
        self.failures.insert(id.clone(), (count, Instant::now()));
        if count > RESTART_LIMIT {
            tracing::error!(%cause, "the {} actor `{id}` keeps failing; it stays down until it is asked again", A::NOUN);
            self.held.remove(&id);
            return;
        }
        tracing::error!(%cause, "the {} actor `{id}` failed; restarting it", A::NOUN);
        self.held.entry(id.clone()).or_default().extend(A::wake());
        myself.send_after(backoff(count), move || SupervisorMsg::Restart(id));
    }
}
