//! One run from start to end: ready the worktrees, brief the agent, record what it says and does.

use std::sync::atomic::Ordering;

use workspace_core::model::*;
use workspace_core::prompt::Briefing;
use workspace_core::rules::JobCommand;
use workspace_core::rules::chat::check_workable;
use workspace_core::secret::Redactor;
use workspace_core::work::{self, Aftermath, Scope};
use workspace_core::{Code, Error, Result, space};

use super::listen::{run_agent, transcribe};
use super::{Claim, Controls};
use crate::operation;
use crate::tree::contained;

pub(super) async fn conduct(claim: Claim, controls: Controls) {
    let Claim { owner, job, run, .. } = &claim;
    tracing::info!(%owner, %job, %run, "run started");
    let work = claim.tree.faults.watching(format!("job#{job}"), attempt(&claim, controls));
    let machine = &claim.tree.machine;
    let ended = async {
        space::check(machine)?;
        contained(work).await
    };
    let end = match ended.await.unwrap_or_else(RunEnd::Failed) {
        RunEnd::Failed(error) => RunEnd::Failed(space::blame(machine, error)),
        end => end,
    };
    tracing::info!(%owner, %job, %run, "run ended");
    let told = claim.told.load(Ordering::SeqCst);
    let report = |end| claim.report(JobCommand::End { run: *run, end, told });
    if let Err(error) = report(end).await {
        tracing::error!(%owner, %run, %error, "a run's end was refused");
        let _ = report(RunEnd::Failed(error)).await;
    }
}

async fn attempt(claim: &Claim, controls: Controls) -> Result<RunEnd> {
    let Claim { tree, owner, job, run, cancel, .. } = claim.clone();
    let owner = match owner.chat() {
        None => owner,
        Some(id) => match tree.store.get::<Chat>(id.0).await?.requirement {
            Some(key) => Owner::Requirement(key),
            None => return Box::pin(super::converse::attempt(claim, controls)).await,
        },
    };
    let mut context = operation::context(&tree, None);
    let ready = async {
        let Job { step, .. } = tree.store.get(job.0).await?;
        let (scope, floor) = operation::enter(&tree, &mut context, &owner, step.as_deref()).await?;
        // A work chat's requirement may have been resumed while the message waited.
        if let (Some(_), Scope::Requirement(it)) = (claim.owner.chat(), &scope) {
            check_workable(it)?;
        }
        let home = tree.machine.home.clone();
        let briefing =
            tree.store.read(move |it| Briefing::load(it, &home, scope, job, run)).await?;
        let scene = work::before_run(&context, &briefing.scope, briefing.job.kind).await?;
        Ok::<_, Error>((floor, briefing, scene))
    };
    let Some(ready) = cancel.run_until_cancelled(ready).await else {
        return Ok(RunEnd::Interrupted);
    };
    let (_floor, briefing, Some(scene)) = ready? else { return Ok(RunEnd::Moved) };

    let (machine, settings) = (context.machine.clone(), context.settings.clone());
    let (briefing, assignment, redactor) = tokio::task::spawn_blocking(move || {
        let assignment = briefing.assignment(&machine, &settings)?;
        let repos = assignment.repos.iter().filter_map(|it| settings.repo(&it.name).ok());
        let redactor = Redactor::for_repos(&machine, repos);
        Ok::<_, Error>((briefing, assignment, redactor))
    })
    .await??;

    let agent = &briefing.run.agent;
    let end = run_agent(claim, &context.machine, agent, assignment, &redactor, controls).await?;
    let kind = briefing.job.kind;
    Ok(match (work::after_run(&context, &briefing.scope, kind, scene).await?, end) {
        (Aftermath::Moved, RunEnd::Output(_)) => RunEnd::Moved,
        (Aftermath::SetAside { refs }, end) => {
            let saved = format!(
                "Files changed during a read-only run. They are saved at {}.",
                refs.join(", ")
            );
            transcribe(claim, vec![(RunEventKind::Log, saved.clone())]).await;
            match end {
                RunEnd::Output(_) if kind.role() == Role::Review => RunEnd::SessionLost(
                    Error::new(Code::AgentFailed, format!("The review is void. {saved}")),
                ),
                end => end,
            }
        }
        (_, end) => end,
    })
}
