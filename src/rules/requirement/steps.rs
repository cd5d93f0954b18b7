//! Which steps of a plan begin, where they work, and how they come to an end.

use std::collections::BTreeSet;

use super::{development, lifecycle, lift};
use crate::model::*;
use crate::rules::{Develop, Ledger, WaiveStep, reports, review, text};
use crate::{Code, Error, Result};

/// A step in review leaves its coder free, so twice as many are begun as can be coded at once.
const BEGUN_PER_CODER: usize = 2;

pub(super) fn begin_those_ready(it: &mut Requirement, ledger: &Ledger) {
    let coders = ledger.settings.pool(Role::Coding).map_or(1, Pool::capacity) as usize;
    loop {
        let steps = it.steps();
        let busy: Vec<_> = steps.iter().filter(|step| step.is_under_way()).collect();
        let is_done = |id: &String| it.step(Some(id)).is_some_and(Step::is_done);
        let is_ready = |step: &&Step| {
            (step.wanted || it.goal >= Some(DevelopmentGoal::Develop))
                && !step.is_under_way()
                && !step.is_done()
                && step.plan.depends_on.iter().all(is_done)
        };
        let has_room = busy.iter().all(|step| step.track.is_some())
            && busy.len() < BEGUN_PER_CODER * coders.max(1);
        let mut ready = steps.iter().filter(is_ready);
        let Some(next) = ready.next().filter(|_| has_room) else { return };
        // With nothing to run beside it, a step needs no checkout and no `setup` of its own.
        let alone = busy.is_empty() && (coders <= 1 || ready.next().is_none());
        let id = next.plan.id.clone();
        begin(it, &id, if alone { None } else { Some(new_track(it)) });
    }
}

fn new_track(it: &Requirement) -> Track {
    let steps = it.cycles.iter().flat_map(|cycle| &cycle.steps);
    let start = |feature: &Feature| {
        Some((feature.repo.clone(), Committed { change: feature.change.clone()?, check: None }))
    };
    Track {
        number: steps.filter(|step| step.track.is_some()).count() as u32 + 1,
        repos: it.repos.iter().filter_map(start).collect(),
    }
}

fn begin(it: &mut Requirement, id: &str, track: Option<Track>) {
    let from = heads(it);
    if let Some(step) = it.step_mut(Some(id)) {
        (step.from, step.track) = (from, track);
    }
}

fn heads(it: &Requirement) -> PerRepo<Sha> {
    let head = |it: &Feature| Some((it.repo.clone(), it.change.as_ref()?.head.commit.clone()));
    it.repos.iter().filter_map(head).collect()
}

/// A reviewed step conflicts with those that were merged while it ran, so it takes them in.
pub(super) fn clashed(it: &mut Requirement, ledger: &mut Ledger, part: Part) {
    let (owner, from) = (it.owner(), heads(it));
    let Some(step) = it.step_mut(part) else { return };
    step.from = from.clone();
    step.work.take_in("the other steps".into(), from);
    let message = format!("Step {} conflicts with the steps that passed before it", step.plan.id);
    ledger.record(&owner, "requirement.clashed", message);
}

/// The step is on the feature branches, or never will be. After the last comes the final review.
pub(super) fn done(it: &mut Requirement, ledger: &mut Ledger, part: Part) {
    let Some(step) = it.step_mut(part) else { return };
    step.work.phase = Phase::Passed;
    step.track.iter_mut().for_each(|track| track.repos.clear());
    let step = step.clone();
    let Some(cycle) = it.cycle().filter(|_| it.steps_left() == 0) else { return };
    let report = reports::implementation(cycle);
    let draft = development::draft(it, None, ArtifactKind::ImplementationReport, "engine", report);
    ledger.write(&it.owner(), draft);
    let closing = it.work_mut(None);
    closing.author = step.work.author;
    if step.track.is_none() && step.skipped.is_none() && !step.plan.read_only {
        closing.session = step.work.session;
    } else {
        // No check has seen the steps together. A session stays behind with its folder.
        closing.phase = Phase::Commit;
    }
}

pub(super) fn develop(it: &mut Requirement, ledger: &mut Ledger, how: Develop) -> Result<()> {
    if how.step.is_none() && !how.plan_only {
        lifecycle::aim(it, ledger, DevelopmentGoal::Develop);
        return Ok(());
    }
    let mut needed = BTreeSet::from_iter(how.step.clone());
    how.step.as_deref().map(|id| open_step(it, id)).transpose()?;
    // Each step stands after those that it depends on, so one pass from the end finds them all.
    for step in it.cycle_mut().into_iter().flat_map(|cycle| &mut cycle.steps).rev() {
        if needed.contains(&step.plan.id) {
            step.wanted = true;
            needed.extend(step.plan.depends_on.clone());
        }
    }
    it.goal = None;
    lifecycle::aim(it, ledger, DevelopmentGoal::Plan);
    Ok(())
}

/// What the step has written in the requirement's own worktrees stays, for the final review.
pub(super) fn waive(it: &mut Requirement, ledger: &mut Ledger, waiver: WaiveStep) -> Result<()> {
    let (owner, part) = (it.owner(), Some(waiver.step.as_str()));
    let reason = text::required("reason", &waiver.reason)?;
    let Step { plan, work, .. } = open_step(it, &waiver.step)?.clone();
    if work.phase == Phase::Merge && ledger.busy_parts(&owner).contains(&part) {
        let message = format!("Step {} has passed, and is being merged.", plan.id);
        return Err(Error::new(Code::WrongState, message).next(owner.command("show")));
    }
    for job in ledger.open_jobs(&owner).iter().filter(|job| job.part() == part) {
        ledger.cancel_job(job.id, "its step was waived");
    }
    ledger.cancel_operations(|it| it.owner == owner && it.task.part() == part);
    ledger.cancel_approvals(|it| it.owner == owner && work.phase == Phase::Ask(it.subject.clone()));
    lift(it, |block| block.step.as_deref() == part);
    let what = format!("step {} of {} ({})", plan.id, it.key, plan.title);
    it.waivers.push(review::waive(ledger, &owner, what, reason));
    it.step_mut(part).into_iter().for_each(|step| step.skipped = Some(Skip::Waived));
    done(it, ledger, part);
    Ok(())
}

fn open_step<'a>(it: &'a Requirement, id: &str) -> Result<&'a Step> {
    let (code, message, next) = match it.step(Some(id)) {
        Some(step) if !step.is_done() => return Ok(step),
        Some(_) => (Code::WrongState, format!("Step {id} is already done."), "show"),
        None if it.steps().is_empty() => {
            (Code::WrongState, format!("`{}` has no plan yet.", it.key), "develop --plan-only")
        }
        None => {
            let known = text::list(it.steps().iter().map(|it| &it.plan.id));
            (Code::NotFound, format!("There is no step {id:?}; the plan has {known}."), "show")
        }
    };
    Err(Error::new(code, message).entity("requirement", &it.key).next(it.owner().command(next)))
}
