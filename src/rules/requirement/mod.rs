//! A requirement's rules, from submission to a pushed feature branch.

mod actions;
mod advance;
mod analysis;
mod attachments;
mod change;
mod comments;
mod cycle;
mod development;
mod intake;
mod leaks;
mod lifecycle;
mod operations;
mod prerequisites;
mod spending;
mod steps;

use serde_json::Value;

pub(super) use actions::check;
pub use actions::{RequirementAction, actions, refusal};
pub(super) use advance::advance;
pub(super) use analysis::{choose_finals, clarify};
pub(super) use development::{moved, settle_blocker};
pub(super) use lifecycle::{send_back, take_in_target, unblock};
pub(super) use operations::performed;
pub(super) use spending::{over_budget, spend};

use super::job::parse;
use super::{Ledger, Receipt, RequirementCommand, State, agents, plan, release, text};
use crate::Result;
use crate::model::*;

pub(super) fn apply(
    state: &mut State,
    key: &Key,
    command: RequirementCommand,
    receipt: &mut Receipt,
) -> Result<()> {
    use RequirementCommand::*;
    if let Some(action) = actions::of(&command) {
        actions::check(state.requirement(key)?, action)?;
    }
    if let Submit(submit) = command {
        return intake::submit(state, key, *submit);
    }
    let (requirement, ledger) = state.requirement_mut(key)?;
    match command {
        Submit(_) => {}
        Accept(assigned) => intake::accept(requirement, ledger, assigned)?,
        Assign(assigned) => intake::assign(requirement, ledger, assigned)?,
        Update(update) => intake::update(requirement, ledger, update)?,
        AddRepo(add) => intake::add_repo(requirement, ledger, add)?,
        Comment(given) => comments::add(requirement, ledger, given)?,
        Revise { artifact, content } => {
            receipt.artifact = Some(analysis::revise(requirement, ledger, artifact, &content)?);
        }
        PrepareWorkspace => lifecycle::prepare(requirement, ledger),
        Develop(how) => steps::develop(requirement, ledger, how)?,
        WaiveStep(waiver) => steps::waive(requirement, ledger, waiver)?,
        Change { text } => change::request(requirement, ledger, text::required("change", &text)?),
        Finish { message } => {
            if let Some(message) = text::given("message", message)? {
                requirement.finish_message = Some(message);
            }
            lifecycle::aim(requirement, ledger, DevelopmentGoal::Finish);
        }
        Reopen => lifecycle::reopen(requirement, ledger),
        Pause => lifecycle::pause(requirement, ledger),
        Resume => lifecycle::resume(requirement, ledger),
        Unblock(how) => unblock(requirement, ledger, how)?,
        Cancel { reason } => {
            lifecycle::cancel(requirement, ledger, &text::required("reason", &reason)?);
            if state.release.is_some() {
                release::remove(&mut release::Desk::of(state)?, key)?;
            }
        }
        Archive | Unarchive => lifecycle::toggle_archived(requirement, ledger),
    }
    Ok(())
}

/// An error means that the output is not valid.
pub(super) fn take_output(
    requirement: &mut Requirement,
    ledger: &mut Ledger,
    job: &Job,
    agent: &AgentName,
    output: Value,
) -> Result<()> {
    if is_authors(job.kind) {
        let work = requirement.work_mut(job.part());
        work.author = Some(agent.clone());
        work.session = job.session.clone();
    }
    match job.kind {
        JobKind::Analysis => analysis::drafted(requirement, ledger, agent, parse(output)?),
        JobKind::Plan => {
            let steps = plan::order(parse::<PlanOutput>(output)?.steps)?;
            cycle::adopt_plan(requirement, ledger, agent.as_str(), steps);
            Ok(())
        }
        _ if job.kind.role() == Role::Coding => {
            development::coded(requirement, ledger, job, agent, parse(output)?)
        }
        _ => development::reviewed(requirement, ledger, job, agent, &parse(output)?),
    }
}

/// The policy for what the requirement is working on now.
fn policy(requirement: &Requirement, ledger: &Ledger) -> Result<Policy> {
    let kind =
        if requirement.cycle().is_none() { PolicyKind::Analysis } else { PolicyKind::Development };
    agents::policy_for(&ledger.settings, kind, [requirement]).cloned()
}

/// An author goes on in its own session. A reviewer always starts afresh.
fn is_authors(kind: JobKind) -> bool {
    matches!(kind, JobKind::Analysis | JobKind::Investigate) || kind.writes()
}

pub(super) fn block(it: &mut Requirement, ledger: &mut Ledger, block: Block) {
    if it.blocks().all(|known| *known != block) {
        ledger.record(&it.owner(), "requirement.blocked", &block.message);
        if it.block.is_none() { it.block = Some(block) } else { it.later_blocks.push(block) }
    }
}

/// Lifts the blocks whose cause has gone.
fn lift(it: &mut Requirement, gone: impl Fn(&Block) -> bool) {
    it.block.take_if(|block| gone(block));
    it.later_blocks.retain(|block| !gone(block));
}

/// What a person asks for stands for every later author, reviewer and tester.
fn request_changes(it: &mut Requirement, part: Part, text: String) {
    it.clarifications.push(Clarification { questions: Vec::new(), answer: text.clone() });
    it.work_mut(part).send_back(Feedback::Person(text));
}
