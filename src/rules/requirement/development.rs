//! The code of a step or of the whole change, and the checks and reviews that it passes.

use super::{block, cycle, policy, request_changes, steps};
use crate::limits::{EXCERPT_BYTES, excerpt};
use crate::model::*;
use crate::rules::ledger::Draft;
use crate::rules::review::{self, Judged};
use crate::rules::{Ledger, State, text};
use crate::{Code, Error, Result};

/// An artifact that belongs to a part of the current cycle.
pub(super) fn draft<'a>(
    it: &Requirement,
    part: Part,
    kind: ArtifactKind,
    author: &'a str,
    text: String,
) -> Draft<'a> {
    let (cycle, step) = (it.cycle().map(|cycle| cycle.number), part.map(Into::into));
    Draft { cycle, step, ..Draft::new(kind, author, text) }
}

pub(super) fn coded(
    it: &mut Requirement,
    ledger: &mut Ledger,
    job: &Job,
    agent: &AgentName,
    output: CodingOutput,
) -> Result<()> {
    let (owner, part, agent) = (it.owner(), job.part(), agent.as_str());
    let blocker = text::optional("blocker", &output.blocker.unwrap_or_default())?;
    if !blocker.is_empty() {
        let blocker = ledger.write(&owner, draft(it, part, ArtifactKind::Blocker, agent, blocker));
        it.work_mut(part).phase = Phase::Ask(Subject::ImplementationBlocker { blocker });
        return Ok(());
    }
    let summary = text::optional("summary", &output.summary.unwrap_or_default())?;
    let work = it.work_mut(part);
    work.phase = Phase::Commit;
    work.summary = (!summary.is_empty()).then(|| excerpt(&summary, EXCERPT_BYTES));
    match job.kind {
        JobKind::Bugfix => {
            ledger.write(&owner, draft(it, part, ArtifactKind::BugfixReport, agent, summary));
        }
        JobKind::Investigate => steps::done(it, ledger, part),
        _ => {}
    }
    Ok(())
}

/// Sends committed work to review, or straight back to the coder with no review spent.
pub(super) fn committed(
    it: &mut Requirement,
    ledger: &mut Ledger,
    part: Part,
    repos: PerRepo<Committed>,
) -> Result<()> {
    let unchanged = repos.values().all(|it| it.change.is_empty());
    if let Some(track) = it.step_mut(part).and_then(|step| step.track.as_mut()) {
        track.repos = repos;
    } else {
        for feature in &mut it.repos {
            if let Some(Committed { change, check }) = repos.get(&feature.repo).cloned() {
                (feature.change, feature.check) = (Some(change), check);
            }
        }
    }
    for feature in &it.features(part) {
        let Some(check) = feature.check.as_ref().filter(|it| it.verdict != Verdict::Passed) else {
            continue;
        };
        let repo = ledger.settings.repo(&feature.repo)?;
        let baseline = feature.baseline.as_ref().and_then(|it| it.result.as_ref());
        let baseline = baseline.filter(|it| it.command == check.command);
        if baseline.is_some_and(|before| check.fails_only(|name| before.failing.contains(name))) {
            // The target fails the same tests. The release's test run puts that to a person.
            continue;
        }
        if check.verdict == Verdict::CannotStart
            && baseline.is_none_or(|before| before.verdict == Verdict::CannotStart)
        {
            if repo.test == repo.check {
                // The release's test run asks for a command that works.
                continue;
            }
            let message = format!("The check of {} cannot start:\n{}", repo.name, check.output);
            let error = Error::new(Code::Setup, message)
                .next(format!("workspace repo update {} --check CMD", repo.name));
            block(it, ledger, Block::failure(&it.owner(), &error).of(part));
            return Ok(());
        }
        let (repo, command, output) =
            (repo.name.clone(), check.command.clone(), check.output.clone());
        return bounce(it, ledger, part, Feedback::Check { repo, command, output });
    }

    if it.steps_left() <= 1 && unchanged && it.is_unchanged() {
        return bounce(it, ledger, part, Feedback::NoChange);
    }
    let work = it.work_mut(part);
    let untouched = work.feedback.is_none();
    work.failed_checks = Rounds::default();
    work.await_review();
    // On the quick way the final review is the only one.
    let needs_no_review = if part.is_some() { it.quick } else { untouched && it.is_reviewed() };
    if needs_no_review {
        pass(it, ledger, part);
    }
    Ok(())
}

pub(super) fn bounce(
    it: &mut Requirement,
    ledger: &mut Ledger,
    part: Part,
    feedback: Feedback,
) -> Result<()> {
    let problem = match &feedback {
        Feedback::Check { repo, command, output } => {
            format!("`{command}` fails in {repo}:\n{}", excerpt(output, EXCERPT_BYTES / 8))
        }
        _ => "The coder reported success, but changed nothing.".into(),
    };
    let (owner, bound) = (it.owner(), policy(it, ledger)?.max_rounds);
    ledger.record(&owner, "requirement.check_failed", &problem);
    let work = it.work_mut(part);
    work.send_back(feedback);
    work.failed_checks.used += 1;
    if work.failed_checks.used_up(bound) {
        let message = format!(
            "The work is still not fit for review after {} tries. {problem}",
            work.failed_checks.used
        );
        let next = [
            owner.command("unblock") + " --rounds N",
            format!("Mend it in the worktree, then: {}", owner.command("unblock")),
        ];
        block(it, ledger, Block::new(BlockReason::CheckRounds, message, next).of(part));
    }
    Ok(())
}

pub(super) fn reviewed(
    it: &mut Requirement,
    ledger: &mut Ledger,
    job: &Job,
    agent: &AgentName,
    output: &ReviewOutput,
) -> Result<()> {
    let kind = match job.kind {
        JobKind::AnalysisReview => ArtifactKind::AnalysisReview,
        JobKind::StepReview => ArtifactKind::StepReview,
        _ => ArtifactKind::ImplementationReview,
    };
    let (owner, policy, part) = (it.owner(), policy(it, ledger)?, job.part());
    let draft = draft(it, part, kind, agent.as_str(), String::new());
    match review::judge(ledger, &owner, it.work_mut(part), &policy, output, draft) {
        Judged::Passed => pass(it, ledger, part),
        Judged::Open => {}
        Judged::RoundsUsedUp(findings) => {
            let first = format!("workspace artifact show {findings}");
            out_of_rounds(it, ledger, part, "has not passed", first);
        }
    }
    Ok(())
}

fn out_of_rounds(
    it: &mut Requirement,
    ledger: &mut Ledger,
    part: Part,
    problem: &str,
    first: String,
) {
    let unblock = it.owner().command("unblock");
    let mut next =
        vec![first, format!("{unblock} --rounds N"), format!("{unblock} --waive REASON")];
    if let Some(latest) = it.design.latest.filter(|_| it.cycle().is_none()) {
        next.push(format!("workspace artifact revise {} --file F", latest.technical_design_id));
    }
    let rounds = it.work(part).failed_reviews.used;
    let message = format!("In {rounds} rounds, {} {problem}.", review_name(it, part));
    block(it, ledger, Block::new(BlockReason::ReviewRounds, message, next).of(part));
}

pub(super) fn review_name(it: &Requirement, part: Part) -> String {
    match part {
        Some(step) => format!("the review of step {step}"),
        None if it.cycle().is_none() => "the design review".into(),
        None => "the final review".into(),
    }
}

/// The work is through its reviews. A final review vouches for exactly the trees it was given.
pub(super) fn pass(it: &mut Requirement, ledger: &mut Ledger, part: Part) {
    let on_track = it.track(part).is_some();
    let work = it.work_mut(part);
    work.phase = if on_track { Phase::Merge } else { Phase::Passed };
    (work.feedback, work.findings, work.merging) = (None, None, None);
    match part {
        Some(_) if on_track => {}
        Some(_) => steps::done(it, ledger, part),
        None if it.cycle().is_none() => {}
        None => {
            for feature in &mut it.repos {
                feature.reviewed = feature.change.as_ref().map(|change| change.head.tree.clone());
            }
        }
    }
}

/// The code changed under a review, so it is committed and reviewed again. That costs a round,
/// which bounds a reviewer that keeps committing.
pub(in crate::rules) fn moved(state: &mut State, key: &Key, part: Part) -> Result<()> {
    let (it, ledger) = state.requirement_mut(key)?;
    if it.steps().is_empty() || it.work(part).phase != Phase::Review {
        return Ok(());
    }
    let bound = policy(it, ledger)?.max_rounds;
    let work = it.work_mut(part);
    work.phase = Phase::Commit;
    work.failed_reviews.used += 1;
    if work.failed_reviews.used_up(bound) {
        let first = it.owner().command("diff");
        out_of_rounds(it, ledger, part, "has not passed, and the code changed under it", first);
    }
    Ok(())
}

pub(in crate::rules) fn settle_blocker(
    it: &mut Requirement,
    ledger: &mut Ledger,
    subject: &Subject,
    response: BlockerResponse,
) -> Result<()> {
    let (owner, asking) = (it.owner(), Phase::Ask(subject.clone()));
    let step = it.steps().iter().find(|step| step.work.phase == asking);
    let step = step.map(|step| step.plan.id.clone());
    let part = step.as_deref();
    match response {
        BlockerResponse::Continue { message } => {
            request_changes(it, part, text::required("message", &message)?)
        }
        BlockerResponse::Replan { technical_design_id, message } => {
            ledger.check_artifact(&owner, technical_design_id, ArtifactKind::TechnicalDesign)?;
            let finals =
                it.design.finals.ok_or_else(|| Error::internal("a blocker without finals"))?;
            let note = text::given("message", message)?;
            ledger.withdraw(&owner, "the work is planned again");
            cycle::begin(it, ledger, Designs { technical_design_id, ..finals }, note);
            let message = format!("Cycle {} begins", it.cycles.len());
            ledger.record(&owner, "requirement.replanned", message);
        }
        BlockerResponse::Block { message } => {
            let why = text::given("message", message)?.unwrap_or_default();
            let message = format!("A person chose to stop at the coder's blocker. {why}");
            let declined = Block::new(BlockReason::Declined, message, [owner.command("unblock")]);
            block(it, ledger, declined.of(part));
        }
    }
    Ok(())
}
