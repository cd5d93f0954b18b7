//! The actor of one role's pool. It keeps the running jobs and the run actors in step.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jiff::Timestamp;
use ractor::{Actor, ActorRef, SupervisionEvent};
use tokio_util::task::AbortOnDropHandle;
use workspace_core::model::*;
use workspace_core::rules::{Command, JobCommand, Origin};
use workspace_core::{Code, Error, Result};

use crate::run::{Claim, RunActor, RunMsg};
use crate::supervisor::{Child, Directory, Handled, STOP_LIMIT};
use crate::tree::{Tree, alarm, backoff};

#[derive(Default)]
pub(crate) struct WorkerPool;

pub(crate) enum PoolMsg {
    /// Look at the store again, and tell this job's run that something about it changed.
    Wake(Option<JobId>),
}

pub(crate) struct PoolState {
    tree: Arc<Tree>,
    role: Role,
    runs: HashMap<RunId, (JobId, ActorRef<RunMsg>)>,
    /// The runs whose actors failed. Any other run without an actor was merely interrupted.
    crashed: Vec<RunId>,
    alarm: Option<AbortOnDropHandle<()>>,
}

impl Child for WorkerPool {
    type Id = Role;
    const NOUN: &str = "pool";

    fn directory(tree: &Tree) -> &Directory<Self> {
        &tree.pools
    }

    fn wake() -> Option<PoolMsg> {
        Some(PoolMsg::Wake(None))
    }
}

impl Actor for WorkerPool {
    type Msg = PoolMsg;
    type State = PoolState;
    type Arguments = (Arc<Tree>, Role);

    async fn pre_start(
        &self,
        _: ActorRef<PoolMsg>,
        (tree, role): Self::Arguments,
    ) -> Handled<PoolState> {
        Ok(PoolState { tree, role, runs: HashMap::new(), crashed: Vec::new(), alarm: None })
    }

    async fn handle(
        &self,
        myself: ActorRef<PoolMsg>,
        PoolMsg::Wake(changed): PoolMsg,
        pool: &mut PoolState,
    ) -> Handled {
        pool.tree.faults.reach(format_args!("actor pool:{}", pool.role))?;
        for (_, run) in pool.runs.values().filter(|(job, _)| Some(*job) == changed) {
            let _ = run.cast(RunMsg::Changed);
        }
        // One entity's trouble must not restart the pool, which would interrupt every run in it.
        let again = pool.dispatch(&myself).await.unwrap_or_else(|error| {
            tracing::warn!(role = %pool.role, %error, "could not dispatch jobs; trying again");
            Some(backoff(5))
        });
        pool.alarm = again.map(|wait| alarm(myself, wait, PoolMsg::Wake(None)));
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<PoolMsg>,
        event: SupervisionEvent,
        pool: &mut PoolState,
    ) -> Handled {
        let (SupervisionEvent::ActorTerminated(child, ..)
        | SupervisionEvent::ActorFailed(child, _)) = &event
        else {
            return Ok(());
        };
        for (run, _) in pool.runs.extract_if(|_, (_, actor)| actor.get_id() == child.get_id()) {
            if let SupervisionEvent::ActorFailed(_, cause) = &event {
                tracing::error!(%run, %cause, "a run actor failed");
                pool.crashed.push(run);
            }
        }
        let _ = myself.cast(PoolMsg::Wake(None));
        Ok(())
    }

    async fn post_stop(&self, myself: ActorRef<PoolMsg>, _: &mut PoolState) -> Handled {
        myself.stop_children_and_wait(None, Some(STOP_LIMIT)).await;
        Ok(())
    }
}

impl PoolState {
    /// Gives how long until a job becomes ready with no event to say so.
    async fn dispatch(&mut self, myself: &ActorRef<PoolMsg>) -> Result<Option<Duration>> {
        let (role, now) = (self.role, Timestamp::now());
        let capacity = self.tree.store.settings().pool(role)?.capacity();
        let capacity = if self.tree.dispatch.load(Ordering::SeqCst) { capacity } else { 0 };
        let (active, ready, next) = self
            .tree
            .store
            .read(move |it| {
                let active = it.active_jobs(role)?;
                // A run that waits for a person takes no one's place.
                let working = active.iter().filter(|job| job.status == JobStatus::Running).count();
                let room = capacity.saturating_sub(working as u32);
                let ready = it.ready_jobs(role, now, room)?;
                let next = if ready.len() < room as usize { it.next_ready(role)? } else { None };
                Ok((active, ready, next))
            })
            .await?;

        let mut result = Ok(());
        for job in active {
            let Some(run) = job.active_run().filter(|run| !self.runs.contains_key(run)) else {
                continue;
            };
            let end = match self.crashed.contains(&run) {
                true => {
                    RunEnd::Failed(Error::internal("The run was stopped by a bug in workspace."))
                }
                false => RunEnd::Interrupted,
            };
            let end = Command::Job(job.id, JobCommand::End { run, end, told: 0 });
            result = result.and(self.tree.send(&job.owner, end, Origin::default()).await.map(drop));
        }
        self.crashed.clear();
        for job in ready {
            result = result.and(self.claim(myself, job).await);
        }
        // The monotonic clock stands still while a laptop sleeps, so a long wait is cut into minutes.
        let wait = |at: Timestamp| {
            let millis = at.duration_since(now).as_millis().clamp(0, 60_000) as u64;
            Duration::from_millis(millis + 3)
        };
        result.map(|()| next.map(wait))
    }

    async fn claim(&mut self, myself: &ActorRef<PoolMsg>, job: Job) -> Result<()> {
        let claim = Command::Job(job.id, JobCommand::Claim);
        let run = match self.tree.send(&job.owner, claim, Origin::default()).await {
            Ok(receipt) => receipt.run,
            // It was cancelled or paused meanwhile, and that commit wakes the pool again.
            Err(error) if error.code == Code::WrongState => None,
            Err(error) => return Err(error),
        };
        if let Some(run) = run {
            let (tree, cancel, told) = (self.tree.clone(), Default::default(), Arc::default());
            let claim = Claim { tree, owner: job.owner, job: job.id, run, cancel, told };
            let (actor, _) = Actor::spawn_linked(None, RunActor, claim, myself.get_cell())
                .await
                .map_err(Error::internal)?;
            if !job.steering.is_empty() {
                let _ = actor.cast(RunMsg::Changed);
            }
            self.runs.insert(run, (job.id, actor));
        }
        Ok(())
    }
}
