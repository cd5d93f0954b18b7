//! A release's rules, from its first member to its last push.

mod actions;
mod advance;
mod bugs;
mod conflicts;
mod culprits;
mod handover;
mod integration;
mod lifecycle;
mod publish;
mod queue;
mod scope;
mod testing;

use serde_json::Value;

pub use actions::{ReleaseAction, actions, refusal};
pub(super) use advance::advance;
pub(super) use integration::go_stale;
pub(super) use lifecycle::{stopped, unblock};
pub(super) use publish::confirm;
pub use queue::share_a_target;
pub(super) use scope::remove;
pub(super) use testing::supply_command;

use super::job::parse;
use super::{Ledger, ReleaseCommand, State, requirement, review, text};
use crate::model::*;
use crate::{Error, Result};

/// A release together with everything that its rules may touch.
pub(super) struct Desk<'a> {
    release: &'a mut Release,
    /// Its members, and any requirement that the command names.
    requirements: &'a mut Vec<Requirement>,
    rivals: &'a mut Vec<Release>,
    ledger: &'a mut Ledger,
}

impl<'a> Desk<'a> {
    pub(super) fn of(state: &'a mut State) -> Result<Self> {
        let State { release, requirements, rivals, ledger, .. } = state;
        let release = release.as_mut().ok_or_else(|| Error::internal("no release is loaded"))?;
        Ok(Self { release, requirements, rivals, ledger })
    }

    fn members(&self) -> impl Iterator<Item = &Requirement> {
        members(self.release, self.requirements)
    }

    fn record(&mut self, name: &str, message: impl Into<String>) {
        self.ledger.record(&self.release.owner(), name, message);
    }

    fn record_about(&mut self, name: &str, id: i64, message: String) {
        self.ledger.record_about(&self.release.owner(), name, id, message);
    }

    fn waive(&mut self, what: String, reason: String) {
        self.release.waivers.push(review::waive(self.ledger, &self.release.owner(), what, reason));
    }

    /// Queues a job, which counts against the budget of every member. Blocks if one is spent.
    fn enqueue(&mut self, kind: JobKind) -> Option<&mut Job> {
        let owner = self.release.owner();
        if let Some(block) = self.over_budget() {
            self.block(block);
            return None;
        }
        for member in
            self.requirements.iter_mut().filter(|it| self.release.members.contains(&it.key))
        {
            requirement::spend(member, self.ledger);
        }
        Some(self.ledger.enqueue(&owner, kind, self.release.priority))
    }

    fn over_budget(&self) -> Option<Block> {
        self.members()
            .find_map(|it| requirement::over_budget(it, self.ledger, &self.release.owner()))
    }

    fn start(&mut self, task: Task) {
        self.ledger.start(&self.release.owner(), task);
    }

    fn block(&mut self, block: Block) {
        self.record("release.blocked", &block.message);
        self.release.block = Some(block);
    }

    fn command(&self, verb: &str) -> String {
        self.release.owner().command(verb)
    }

    fn set_stage(&mut self, stage: ReleaseStage) {
        self.release.stage = self.release.stage.map(|_| stage);
    }

    /// Lets the engine go as far as `goal`, and on autopilot all the way to the gate.
    fn aim(&mut self, goal: ReleaseGoal) {
        self.release.goal = Some(if self.release.autopilot { ReleaseGoal::Ask } else { goal });
    }

    fn test_run(&self) -> Option<&TestRun> {
        self.ledger.test_runs.iter().find(|it| Some(it.id) == self.release.test_run)
    }
}

/// In merge order.
fn members<'a>(
    release: &'a Release,
    loaded: &'a [Requirement],
) -> impl Iterator<Item = &'a Requirement> {
    release.members.iter().filter_map(|key| loaded.iter().find(|it| it.key == *key))
}

pub(super) fn apply(state: &mut State, key: &Key, command: ReleaseCommand) -> Result<()> {
    use ReleaseCommand::*;
    if let Create(create) = command {
        return scope::create(state, key, create);
    }
    state.standing(&Owner::Release(key.clone()))?;
    let desk = &mut Desk::of(state)?;
    if let Some(action) = actions::of(&command) {
        actions::check(desk.release, action)?;
    }
    match command {
        Create(_) => {}
        AddRequirement(member) => scope::add(desk, &member)?,
        RemoveRequirement(member) => scope::remove(desk, &member)?,
        DropCulprits => scope::drop_culprits(desk)?,
        Fold => queue::fold(desk)?,
        Integrate(how) => integration::request(desk, how)?,
        Test(tests) => testing::request(desk, tests)?,
        Publish(publish) => publish::request(desk, publish)?,
        Reconcile => publish::reconcile(desk),
        Unblock(how) => lifecycle::unblock(desk, how)?,
        DismissBug { bug, reason } => bugs::dismiss(desk, bug, text::required("reason", &reason)?)?,
        Cancel { reason } => lifecycle::cancel(desk, &text::required("reason", &reason)?)?,
        RequestChanged => handover::await_merge(desk, false),
        Observed { revision, drifts } => {
            let release = &desk.release;
            let current = revision == release.standing.revision && release.is_watchable();
            if current && !drifts.is_empty() {
                integration::drifted(desk, &drifts);
            }
        }
    }
    Ok(())
}

/// Gives the error to record on the operation, if it did not achieve its task.
pub(super) fn performed(
    state: &mut State,
    task: &Task,
    result: Result<Outcome>,
) -> Result<Option<Error>> {
    let desk = &mut Desk::of(state)?;
    match (task, result) {
        (Task::Retire, result) => return Ok(result.err()),
        // A dry run reports, and stops nothing.
        (Task::Verify, Err(error)) if !publish::is_at_the_gate(desk.release) => {
            return Ok(Some(error));
        }
        (_, Err(error)) => {
            lifecycle::stopped(desk, Block::failure(&desk.release.owner(), &error));
            return Ok(Some(error));
        }
        (Task::Integrate { how }, Ok(Outcome::Drifted(drifts))) => {
            return Ok(integration::interrupted(desk, *how, &drifts));
        }
        (_, Ok(Outcome::Drifted(drifts))) => return Ok(Some(integration::drifted(desk, &drifts))),
        (_, Ok(Outcome::Integrated(repos))) => return Ok(integration::integrated(desk, repos)),
        (_, Ok(Outcome::Tested(repos))) => testing::tested(desk, repos),
        (_, Ok(Outcome::Blamed { blame, on_target })) => culprits::found(desk, blame, on_target),
        (Task::Verify, Ok(Outcome::Done)) => publish::verified(desk),
        (Task::Publish, Ok(Outcome::AwaitsMerge)) => handover::await_merge(desk, true),
        (Task::Publish, Ok(Outcome::Done)) => publish::published(desk)?,
        (_, Ok(outcome)) => return Err(Error::internal(format!("{task:?} ended in {outcome:?}"))),
    }
    Ok(None)
}

pub(super) fn noted(state: &mut State, repo: &RepoName, note: Note) -> Result<()> {
    let desk = &mut Desk::of(state)?;
    let found = desk.release.repos.iter_mut().find(|it| it.repo == *repo);
    let entry = found.ok_or_else(|| Error::not_found("repo", repo))?;
    match note {
        Note::Progress(_) => {}
        Note::Branch(branch) => entry.branch = Some(branch),
        Note::Pushing(commit) => entry.pushing = Some(commit),
        Note::NotPushed => entry.pushing = None,
        Note::HandedOver(handover) => handover::noted(desk, repo, handover),
        Note::Published(commit) if entry.handover.is_some() => entry.published = Some(commit),
        Note::Published(commit) => {
            let message = format!("Published {repo}: {} is at {}", entry.target, commit.short());
            entry.pushing = None;
            entry.published = Some(commit);
            desk.record("release.pushed", message);
        }
    }
    Ok(())
}

/// An error means that the output is not valid.
pub(super) fn take_output(
    state: &mut State,
    job: &Job,
    agent: &AgentName,
    output: Value,
) -> Result<()> {
    let desk = &mut Desk::of(state)?;
    match job.kind {
        JobKind::InferTestCommand => testing::inferred(desk, job, parse(output)?),
        JobKind::ResolveConflict => conflicts::resolved(desk, job, parse(output)?),
        JobKind::Test => bugs::reported(desk, agent, parse(output)?),
        _ => integration::reviewed(desk, agent, &parse(output)?),
    }
}

pub(super) fn assigned_agent(state: &State, role: Role) -> Option<&AgentName> {
    agent_for(state.release.as_ref()?, &state.requirements, role)
}

/// The release's own testing agent, else the first that a member has for the role.
fn agent_for<'a>(
    release: &'a Release,
    loaded: &'a [Requirement],
    role: Role,
) -> Option<&'a AgentName> {
    let own = release.agent.as_ref().filter(|_| role == Role::Testing);
    own.or_else(|| members(release, loaded).find_map(|it| it.assigned.agent(role)))
}
