//! Performs the engine's operations. The rules decide which task runs and what its outcome means.
//!
//! An operation may be dropped at any await and run again from its start, so each step looks at
//! what is there before it acts, and records its intent first.

mod baseline;
mod blame;
mod commit;
mod deliver;
mod drift;
mod finish;
mod gather;
mod integrate;
mod ledger;
mod naming;
mod prepare;
mod publish;
mod rebuild;
pub mod repo;
mod resolution;
mod resolver;
mod retire;
mod scene;
mod site;
pub mod sweep;
mod take_in;
mod test;
mod track;
mod verification;

use std::sync::Arc;

use futures_util::future::BoxFuture;

pub use deliver::requests::has_news;
pub use integrate::losses;
pub use scene::{Aftermath, Scene, after_run, before_run};
pub use verification::{Verification, VerifiedRepo, verification};

use crate::model::*;
use crate::{Error, Machine, Result, process};

#[derive(Clone)]
pub struct Context {
    pub machine: Machine,
    pub settings: Arc<Settings>,
    pub host: Arc<dyn Host>,
}

/// What the operations on one repo take turns at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// Fetches, ref updates, and making or removing worktrees: one at a time.
    Git,
    /// As many at a time as the repo's `parallel_tests`.
    Tests,
    /// The one baseline worktree. It is taken before the other two, never while holding them.
    Baseline,
}

/// Held until it is dropped. It cannot be taken twice.
pub type Turn = Box<dyn Send + Sync>;

/// What an operation needs from whoever runs it.
pub trait Host: Send + Sync {
    fn turn(&self, repo: &RepoName, lane: Lane) -> BoxFuture<'static, Result<Turn>>;

    /// Durable when it returns. An error means that the operation was superseded.
    fn note(&self, repo: &RepoName, note: Note) -> BoxFuture<'static, Result<()>>;
}

/// Loaded afresh each time an operation starts, so that it shows the notes of an earlier try.
#[derive(Clone, Debug)]
pub enum Scope {
    Requirement(Box<Requirement>),
    Release {
        release: Box<Release>,
        /// In merge order.
        members: Vec<Requirement>,
        test_run: Option<Box<TestRun>>,
    },
}

impl Scope {
    pub fn owner(&self) -> Owner {
        match self {
            Self::Requirement(requirement) => requirement.owner(),
            Self::Release { release, .. } => release.owner(),
        }
    }
}

pub async fn perform(context: &Context, scope: &Scope, task: &Task) -> Result<Outcome> {
    if *task != Task::Baseline {
        vacated(context, scope).await?;
    }
    if let (Scope::Requirement(it), Task::Prepare { .. } | Task::Finish { .. } | Task::Shelve) =
        (scope, task)
    {
        for spent in it.spent_tracks() {
            Box::pin(track::remove(context, it, spent)).await?;
        }
    }
    let misplaced = || Error::internal(format!("{} cannot {}.", scope.owner(), task.name()));
    // Boxed, because these futures are too large for a thread's stack.
    let work: BoxFuture<'_, _> = match scope {
        Scope::Requirement(it) => match task {
            Task::Prepare { purpose } => Box::pin(prepare::prepare(context, it, purpose)),
            Task::Baseline => Box::pin(baseline::baselines(context, it)),
            Task::Commit { message, .. } => {
                let merging = it.work(task.part()).merging.as_ref();
                Box::pin(commit::commit(context, it, message, merging))
            }
            Task::TakeIn { .. } => {
                let merging = it.work(task.part()).merging.as_ref().ok_or_else(misplaced)?;
                Box::pin(take_in::begin(context, it, merging))
            }
            Task::Merge { .. } => {
                Box::pin(track::merge(context, it, it.step(task.part()).ok_or_else(misplaced)?))
            }
            Task::Finish { message } => Box::pin(finish::finish(context, it, message)),
            Task::Cleanup => Box::pin(finish::cleanup(context, it)),
            Task::Shelve => Box::pin(finish::shelve(context, it)),
            _ => return Err(misplaced()),
        },
        Scope::Release { release, members, test_run } => match task {
            Task::Integrate { how } => {
                Box::pin(integrate::integrate(context, release, members, *how))
            }
            Task::Test { test_run: id } => {
                let run = test_run.as_deref().filter(|it| it.id == *id).ok_or_else(misplaced)?;
                Box::pin(test::test(context, release, run))
            }
            Task::Blame { test_run: id } => {
                let run = test_run.as_deref().filter(|it| it.id == *id).ok_or_else(misplaced)?;
                Box::pin(blame::blame(context, release, run))
            }
            Task::Verify => Box::pin(publish::verify(context, release, members)),
            Task::Publish => Box::pin(publish::publish(context, release, members)),
            Task::Retire => Box::pin(retire::retire(context, release)),
            _ => return Err(misplaced()),
        },
    };
    work.await
}

/// The light background look of a release that waits. It touches no worktree.
pub async fn observe(context: &Context, scope: &Scope) -> Result<Vec<Drift>> {
    match scope {
        Scope::Requirement(_) => Ok(Vec::new()),
        Scope::Release { release, members, .. } => {
            Box::pin(drift::look(context, release, members)).await
        }
    }
}

/// Waits for the processes that a cancel or a crash left in the owner's folder.
async fn vacated(context: &Context, scope: &Scope) -> Result<()> {
    process::vacated(context.machine.home.folder(&scope.owner())).await
}
