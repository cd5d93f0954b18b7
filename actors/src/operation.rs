//! Performs one operation, and sends its notes and its result back to its owner.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::OwnedMutexGuard;
use workspace_core::model::*;
use workspace_core::rules::Command;
use workspace_core::work::{self, Context, Host, Lane, Scope, Turn};
use workspace_core::{Code, Error, Result, space};

use crate::repo;
use crate::tree::{Tree, contained};

pub(crate) async fn perform(tree: Arc<Tree>, operation: Operation) {
    let result = contained(attempt(&tree, &operation)).await;
    report(&tree, &operation, result).await;
}

pub(crate) async fn attempt(tree: &Arc<Tree>, operation: &Operation) -> Result<Outcome> {
    let Operation { id, owner, task, .. } = operation;
    // These make room, or must not be left half done.
    if !matches!(task, Task::Cleanup | Task::Shelve | Task::Retire | Task::Publish) {
        space::check(&tree.machine)?;
    }
    let mut context = context(tree, Some((owner.clone(), *id)));
    let (scope, _floors) = match task {
        Task::Baseline => (scope(tree, owner).await?, Vec::new()),
        _ => enter(tree, &mut context, owner, task.place()).await?,
    };
    tracing::info!(%owner, %id, task = task.name(), "operation started");
    let work = work::perform(&context, &scope, task);
    let result = tree.faults.watching(format!("{}#{id}", task.name()), work).await;
    tree.faults.reach(format_args!("performed {}", task.name()))?;
    result.map_err(|error| space::blame(&tree.machine, error))
}

/// Takes the worktrees that a part works in, and narrows the context and the scope to them.
/// Work on the whole also takes the tracks that are spent, since it may remove them.
pub(crate) async fn enter(
    tree: &Tree,
    context: &mut Context,
    owner: &Owner,
    part: Part<'_>,
) -> Result<(Scope, Vec<OwnedMutexGuard<()>>)> {
    let home = &tree.machine.home;
    if part.is_some()
        && let Scope::Requirement(it) = scope(tree, owner).await?
    {
        context.machine.home = home.on_track(it.track(part));
    }
    let mut floors = vec![tree.floor(context.machine.home.folder(owner)).await];
    let mut scope = scope(tree, owner).await?;
    if let Scope::Requirement(it) = &mut scope {
        let spent = it.spent_tracks().filter(|_| part.is_none());
        for folder in spent.map(|it| home.on_track(Some(it)).folder(owner)).collect::<Vec<_>>() {
            floors.push(tree.floor(folder).await);
        }
        it.repos = it.features(part);
    }
    Ok((scope, floors))
}

pub(crate) async fn report(tree: &Tree, operation: &Operation, result: Result<Outcome>) {
    let Operation { id, owner, .. } = operation;
    match &result {
        Ok(_) => tracing::info!(%owner, %id, "operation ended"),
        Err(error) => tracing::warn!(%owner, %id, code = %error.code, "operation failed"),
    }
    // Any other refusal would leave the operation running with nobody at it.
    if let Err(error) = tree.report(owner, Command::Performed(*id, result)).await
        && error.code != Code::WrongState
    {
        tracing::error!(%owner, %id, %error, "an operation's result was refused");
        let _ = tree.report(owner, Command::Performed(*id, Err(error))).await;
    }
}

pub(crate) async fn scope(tree: &Tree, owner: &Owner) -> Result<Scope> {
    let owner = owner.clone();
    tree.store
        .read(move |reader| match &owner {
            Owner::Requirement(key) => Ok(Scope::Requirement(reader.requirement(key)?.into())),
            Owner::Chat(_) => Err(Error::internal("A chat has no worktrees of its own.")),
            Owner::Release(key) => {
                let release = reader.release(key)?;
                let test_run = release
                    .test_run
                    .map(|id| reader.get::<TestRun>(id.0).map(Box::new))
                    .transpose()?;
                Ok(Scope::Release {
                    members: reader.members(&release)?,
                    release: release.into(),
                    test_run,
                })
            }
        })
        .await
}

/// Work outside an operation has nowhere to put notes, and needs none.
pub(crate) fn context(tree: &Arc<Tree>, operation: Option<(Owner, OperationId)>) -> Context {
    Context {
        machine: tree.machine.clone(),
        settings: tree.store.settings(),
        host: Arc::new(Actors { tree: tree.clone(), operation }),
    }
}

struct Actors {
    tree: Arc<Tree>,
    operation: Option<(Owner, OperationId)>,
}

impl Host for Actors {
    fn turn(&self, repo: &RepoName, lane: Lane) -> BoxFuture<'static, Result<Turn>> {
        let (tree, repo) = (self.tree.clone(), repo.clone());
        Box::pin(async move { repo::turn(&tree, &repo, lane).await })
    }

    fn note(&self, repo: &RepoName, note: Note) -> BoxFuture<'static, Result<()>> {
        let (tree, operation, repo) = (self.tree.clone(), self.operation.clone(), repo.clone());
        Box::pin(async move {
            let Some((owner, id)) = operation else { return Ok(()) };
            tree.faults.reach(format_args!("note {repo} {note:?}"))?;
            tree.report(&owner, Command::Note(id, repo, note)).await.map(drop)
        })
    }
}
