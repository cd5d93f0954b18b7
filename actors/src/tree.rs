//! What every actor can reach: the store, the machine, and the other actors by their ids.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};
use std::time::Duration;

use dashmap::DashMap;
use ractor::{ActorRef, Message};
use tokio::sync::{Mutex, Notify, OwnedMutexGuard, oneshot};
use tokio_util::task::AbortOnDropHandle;
use workspace_core::faults::Faults;
use workspace_core::model::Owner;
use workspace_core::rules::{Command, Origin, Receipt, Request};
use workspace_core::store::Store;
use workspace_core::{Code, Error, Machine, Result, space};

use crate::chats::Turns;
use crate::entity::{EntityActor, EntityMsg};
use crate::pool::WorkerPool;
use crate::repo::RepoActor;
use crate::supervisor::Directory;
use crate::upkeep;

/// Far above any transition. Past it, the outcome is unknown.
const CALL_LIMIT: Duration = Duration::from_secs(60);

pub(crate) struct Tree {
    pub machine: Machine,
    pub store: Store,
    pub faults: Faults,
    /// While it is off, no pool takes a job.
    pub dispatch: AtomicBool,
    pub entities: Directory<EntityActor>,
    pub turns: Turns,
    pub pools: Directory<WorkerPool>,
    pub repos: Directory<RepoActor>,
    /// A full disk has just blocked something.
    pub disk_full: Notify,
    /// Held by the one clean-up that is under way.
    pub sweeping: Mutex<()>,
    floors: DashMap<PathBuf, Weak<Mutex<()>>>,
}

impl Tree {
    pub fn new(machine: Machine, store: Store, faults: Faults) -> Self {
        Self {
            machine,
            store,
            faults,
            dispatch: AtomicBool::new(true),
            entities: Directory::default(),
            turns: Turns::default(),
            pools: Directory::default(),
            repos: Directory::default(),
            disk_full: Notify::new(),
            sweeping: Mutex::new(()),
            floors: DashMap::new(),
        }
    }

    /// Has the entity's actor apply a command, and returns once that is committed.
    pub async fn send(&self, owner: &Owner, command: Command, origin: Origin) -> Result<Receipt> {
        let (reply, receipt) = oneshot::channel();
        let request = Request { owner: owner.clone(), command, origin };
        self.entities.tell(owner, EntityMsg::Transition(Box::new(request), reply));
        let receipt = tokio::time::timeout(CALL_LIMIT, receipt).await;
        receipt
            .ok()
            .and_then(Result::ok)
            .unwrap_or_else(|| Err(unavailable(owner.noun(), owner.key())))
    }

    /// Sends one of the engine's own commands, which must not be lost to a passing fault.
    /// Sending one twice is safe: each names the run or operation that it belongs to.
    pub async fn report(&self, owner: &Owner, command: Command) -> Result<Receipt> {
        let mut failures = 0;
        loop {
            match self.send(owner, command.clone(), Origin::default()).await {
                Err(error) if is_passing(&error, failures) => {
                    tracing::warn!(%owner, %error, "could not record a result; trying again");
                    space::tend_reserve(&self.machine);
                    failures += 1;
                    tokio::time::sleep(backoff(failures)).await;
                }
                result => {
                    if upkeep::reports_full_disk(&command) {
                        space::tend_reserve(&self.machine);
                        self.disk_full.notify_one();
                    }
                    return result;
                }
            }
        }
    }

    /// The right to work in a folder of worktrees. A cancelled run or operation keeps it until it
    /// has wound down, so that its successor never overlaps it.
    pub async fn floor(&self, folder: PathBuf) -> OwnedMutexGuard<()> {
        self.floors.retain(|_, floor| floor.strong_count() > 0);
        let floor = {
            let mut entry = self.floors.entry(folder).or_default();
            let floor = entry.upgrade().unwrap_or_default();
            *entry = Arc::downgrade(&floor);
            floor
        };
        floor.lock_owned().await
    }
}

/// A task that stops when its handle is dropped.
pub(crate) fn errand(work: impl Future<Output = ()> + Send + 'static) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(work))
}

pub(crate) fn alarm<M: Message>(
    actor: ActorRef<M>,
    wait: Duration,
    message: M,
) -> AbortOnDropHandle<()> {
    errand(async move {
        tokio::time::sleep(wait).await;
        let _ = actor.cast(message);
    })
}

/// A bug may strike every time, so it gets few tries.
fn is_passing(error: &Error, failures: u32) -> bool {
    matches!(error.code, Code::Unavailable | Code::Database)
        || error.code == Code::Internal && failures < 2
}

/// From 50 ms, doubling up to about half a minute.
pub(crate) fn backoff(failures: u32) -> Duration {
    Duration::from_millis(25 << failures.min(10))
}

pub(crate) fn unavailable(noun: &str, name: impl std::fmt::Display) -> Error {
    let message =
        format!("The {noun} `{name}` did not answer, so it is not known if that took effect.");
    Error::new(Code::Unavailable, message)
        .entity(noun, name)
        .next("Look at its state and try again. `workspace daemon log` has the cause.")
}

/// Turns a panic in slow work into an error that its owner can record.
pub(crate) async fn contained<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    use futures_util::FutureExt;
    let caught = std::panic::AssertUnwindSafe(work).catch_unwind().await;
    caught.unwrap_or_else(|_| Err(Error::internal("The work was stopped by a bug in workspace.")))
}
