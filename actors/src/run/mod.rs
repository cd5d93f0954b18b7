//! The actor of one run. It owns the agent's process, and brings it a person's answers.

mod conduct;
mod converse;
mod listen;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use ractor::{Actor, ActorRef};
use serde_json::json;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::provider::Control;
use workspace_core::rules::{Command, JobCommand, Receipt};

use crate::supervisor::Handled;
use crate::tree::{Tree, errand};

pub(crate) struct RunActor;

type Controls = mpsc::UnboundedReceiver<Control>;

#[derive(Clone)]
pub(crate) struct Claim {
    pub tree: Arc<Tree>,
    pub owner: Owner,
    pub job: JobId,
    pub run: RunId,
    pub cancel: CancellationToken,
    /// How much of its job's steering has reached the agent.
    pub told: Arc<AtomicUsize>,
}

pub(crate) enum RunMsg {
    /// Its job, or one of its questions, has changed in the store.
    Changed,
    /// Nobody has answered this permission in time.
    Expired(ApprovalId),
}

pub(crate) struct RunState {
    claim: Claim,
    controls: mpsc::UnboundedSender<Control>,
    work: AbortOnDropHandle<()>,
    timed: HashSet<ApprovalId>,
    delivered: HashSet<ApprovalId>,
    /// How much of its job's steering has been put into `controls`.
    steered: usize,
}

impl Claim {
    async fn report(&self, command: JobCommand) -> Result<Receipt> {
        self.tree.report(&self.owner, Command::Job(self.job, command)).await
    }
}

impl Actor for RunActor {
    type Msg = RunMsg;
    type State = RunState;
    type Arguments = Claim;

    async fn pre_start(&self, myself: ActorRef<RunMsg>, claim: Claim) -> Handled<RunState> {
        let (controls, inbox) = mpsc::unbounded_channel();
        let conduct = conduct::conduct(claim.clone(), inbox);
        let work = errand(async move {
            conduct.await;
            myself.stop(None);
        });
        let (timed, delivered) = Default::default();
        Ok(RunState { claim, controls, work, timed, delivered, steered: 0 })
    }

    async fn handle(
        &self,
        myself: ActorRef<RunMsg>,
        message: RunMsg,
        state: &mut RunState,
    ) -> Handled {
        let Claim { tree, owner, job, run, .. } = state.claim.clone();
        tree.faults.reach(format_args!("actor run:{}", owner.key()))?;
        match message {
            RunMsg::Changed => {
                let (job, questions) = tree
                    .store
                    .read(move |it| Ok((it.get::<Job>(job.0)?, it.questions_of(&owner, run)?)))
                    .await?;
                if job.active_run() != Some(run) {
                    state.claim.cancel.cancel();
                }
                for text in job.steering.into_iter().skip(state.steered) {
                    state.steered += 1;
                    let _ = state.controls.send(Control::Steer { text });
                }
                questions.into_iter().for_each(|question| state.follow(&myself, question));
            }
            RunMsg::Expired(approval) => {
                let denial = json!({"decision": "deny", "reason": "Nobody answered in time."});
                // A person may have been first.
                let _ = tree.report(&owner, Command::Answer(approval, denial)).await;
            }
        }
        Ok(())
    }

    async fn post_stop(&self, _: ActorRef<RunMsg>, state: &mut RunState) -> Handled {
        state.claim.cancel.cancel();
        Ok((&mut state.work).await?)
    }
}

impl RunState {
    fn follow(&mut self, myself: &ActorRef<RunMsg>, question: Approval) {
        let Approval { id, subject, asker: Some(Asker { request, .. }), response, .. } = question
        else {
            return;
        };
        let permission = subject.kind() == ApprovalKind::ProviderPermission;
        let Some(response) = response else {
            if permission && self.timed.insert(id) {
                myself.send_after(self.claim.tree.machine.config.permission_timeout, move || {
                    RunMsg::Expired(id)
                });
            }
            return;
        };
        let control = if permission {
            serde_json::from_value(response).map(|PermissionResponse { decision, reason }| {
                Control::Permission { request, decision, reason }
            })
        } else {
            serde_json::from_value(response)
                .map(|it: ClarificationResponse| Control::Answer { request, text: it.message })
        };
        if let Ok(control) = control
            && self.delivered.insert(id)
        {
            let _ = self.controls.send(control);
        }
    }
}
