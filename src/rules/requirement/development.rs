//! A cycle: its plan, its steps, and the checks and reviews that they pass.

use super::{block, policy, request_changes};
use crate::limits::{EXCERPT_BYTES, excerpt};
use crate::model::*;
use crate::rules::ledger::Draft;
use crate::rules::review::{self, Judged};
use crate::rules::{Ledger, State, plan, reports, text};
use crate::{Code, Error, Result};

pub(super) fn begin_cycle(it: &mut Requirement, designs: Designs, note: Option<String>) {
    it.design.finals = Some(designs);
    it.cycles.push(Cycle {
        number: it.cycles.len() as u32 + 1,
        designs,
        note,
        plan: None,
        steps: Vec::new(),
        closing: Work::new(Phase::Review),
    });
    for feature in &mut it.repos {
        feature.reviewed = None;
    }
}

/// An artifact that belongs to the current cycle and step.
fn draft<'a>(it: &Requirement, kind: ArtifactKind, author: &'a str, text: String) -> Draft<'a> {
    let cycle = it.cycles.last().map(|cycle| cycle.number);
    let step = it.step().map(|step| step.plan.id.clone());
    Draft { cycle, step, ..Draft::new(kind, author, text) }
}

pub(super) fn planned(
    it: &mut Requirement,
    ledger: &mut Ledger,
    agent: &AgentName,
    output: PlanOutput,
) -> Result<()> {
    let steps = plan::order(output.steps)?;
    let text = reports::plan(&steps);
    let id = ledger
        .write(&it.owner(), draft(it, ArtifactKind::ImplementationPlan, agent.as_str(), text));
    if let Some(cycle) = it.cycles.last_mut() {
        let step = |plan| Step { plan, from: PerRepo::new(), work: Work::new(Phase::Write) };
        cycle.steps = steps.into_iter().map(step).collect();
        cycle.plan = Some(id);
    }
    Ok(())
}

pub(super) fn coded(
    it: &mut Requirement,
    ledger: &mut Ledger,
    job: &Job,
    agent: &AgentName,
    output: CodingOutput,
) -> Result<()> {
    let owner = it.owner();
    let blocker = text::optional("blocker", &output.blocker.unwrap_or_default())?;
    if !blocker.is_empty() {
        let blocker =
            ledger.write(&owner, draft(it, ArtifactKind::Blocker, agent.as_str(), blocker));
        it.work_mut().phase = Phase::Ask(Subject::ImplementationBlocker { blocker });
        return Ok(());
    }
    let summary = text::optional("summary", &output.summary.unwrap_or_default())?;
    let work = it.work_mut();
    work.phase = Phase::Commit;
    work.summary = (!summary.is_empty()).then(|| excerpt(&summary, EXCERPT_BYTES));
    if job.kind == JobKind::Bugfix {
        ledger.write(&owner, draft(it, ArtifactKind::BugfixReport, agent.as_str(), summary));
    }
    Ok(())
}

/// Sends committed work to review, or straight back to the coder with no review spent.
pub(super) fn committed(
    it: &mut Requirement,
    ledger: &mut Ledger,
    repos: PerRepo<Committed>,
) -> Result<()> {
    for feature in &mut it.repos {
        if let Some(Committed { change, check }) = repos.get(&feature.repo) {
            feature.change = Some(change.clone());
            feature.check = check.clone();
        }
    }
    for feature in &it.repos {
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
            block(it, ledger, Block::failure(&it.owner(), &error));
            return Ok(());
        }
        let (repo, command, output) =
            (repo.name.clone(), check.command.clone(), check.output.clone());
        return bounce(it, ledger, Feedback::Check { repo, command, output });
    }

    let steps = it.cycles.last().into_iter().flat_map(|cycle| &cycle.steps);
    let steps_left = steps.filter(|step| step.work.phase != Phase::Passed).count();
    if steps_left <= 1 && it.is_unchanged() {
        return bounce(it, ledger, Feedback::NoChange);
    }
    if steps_left == 0 && it.work().feedback.is_none() && it.is_reviewed() {
        pass(it, ledger);
    } else {
        it.work_mut().failed_checks = Rounds::default();
        it.work_mut().await_review();
    }
    Ok(())
}

pub(super) fn bounce(it: &mut Requirement, ledger: &mut Ledger, feedback: Feedback) -> Result<()> {
    let problem = match &feedback {
        Feedback::Check { repo, command, output } => {
            format!("`{command}` fails in {repo}:\n{}", excerpt(output, EXCERPT_BYTES / 8))
        }
        _ => "The coder reported success, but changed nothing.".into(),
    };
    let (owner, bound) = (it.owner(), policy(it, ledger)?.max_rounds);
    ledger.record(&owner, "requirement.check_failed", &problem);
    let work = it.work_mut();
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
        block(it, ledger, Block::new(BlockReason::CheckRounds, message, next));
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
    let (owner, policy) = (it.owner(), policy(it, ledger)?);
    let draft = draft(it, kind, agent.as_str(), String::new());
    match review::judge(ledger, &owner, it.work_mut(), &policy, output, draft) {
        Judged::Passed => pass(it, ledger),
        Judged::Open => {}
        Judged::RoundsUsedUp(findings) => {
            let first = format!("workspace artifact show {findings}");
            out_of_rounds(it, ledger, "has not passed", first);
        }
    }
    Ok(())
}

fn out_of_rounds(it: &mut Requirement, ledger: &mut Ledger, problem: &str, first: String) {
    let unblock = it.owner().command("unblock");
    let mut next =
        vec![first, format!("{unblock} --rounds N"), format!("{unblock} --waive REASON")];
    if let Some(latest) = it.design.latest.filter(|_| it.cycles.is_empty()) {
        next.push(format!("workspace artifact revise {} --file F", latest.technical_design_id));
    }
    let rounds = it.work().failed_reviews.used;
    let message = format!("In {rounds} rounds, {} {problem}.", review_name(it));
    block(it, ledger, Block::new(BlockReason::ReviewRounds, message, next));
}

pub(super) fn review_name(it: &Requirement) -> String {
    match it.step() {
        Some(step) => format!("the review of step {}", step.plan.id),
        None if it.cycles.is_empty() => "the design review".into(),
        None => "the final review".into(),
    }
}

/// The current work is through. A final review vouches for exactly the trees it was given.
pub(super) fn pass(it: &mut Requirement, ledger: &mut Ledger) {
    let was_step = it.step().is_some();
    let work = it.work_mut();
    work.phase = Phase::Passed;
    work.feedback = None;
    work.findings = None;
    let (author, session) = (work.author.clone(), work.session.clone());
    match it.cycles.last() {
        Some(cycle) if was_step && it.step().is_none() => {
            let text = reports::implementation(cycle);
            ledger
                .write(&it.owner(), draft(it, ArtifactKind::ImplementationReport, "engine", text));
            let closing = it.work_mut();
            (closing.author, closing.session) = (author, session);
        }
        Some(_) if !was_step => {
            for feature in &mut it.repos {
                feature.reviewed = feature.change.as_ref().map(|change| change.head.tree.clone());
            }
        }
        _ => {}
    }
}

/// The code changed under a review, so it is committed and reviewed again. That costs a round,
/// which bounds a reviewer that keeps committing.
pub(in crate::rules) fn moved(state: &mut State, key: &Key) -> Result<()> {
    let (it, ledger) = state.requirement_mut(key)?;
    if it.cycles.last().is_none_or(|cycle| cycle.plan.is_none()) {
        return Ok(());
    }
    let bound = policy(it, ledger)?.max_rounds;
    let work = it.work_mut();
    work.phase = Phase::Commit;
    work.failed_reviews.used += 1;
    if work.failed_reviews.used_up(bound) {
        out_of_rounds(
            it,
            ledger,
            "has not passed, and the code changed under it",
            it.owner().command("diff"),
        );
    }
    Ok(())
}

pub(in crate::rules) fn settle_blocker(
    it: &mut Requirement,
    ledger: &mut Ledger,
    response: BlockerResponse,
) -> Result<()> {
    let owner = it.owner();
    match response {
        BlockerResponse::Continue { message } => {
            request_changes(it, text::required("message", &message)?)
        }
        BlockerResponse::Replan { technical_design_id, message } => {
            ledger.check_artifact(&owner, technical_design_id, ArtifactKind::TechnicalDesign)?;
            let finals =
                it.design.finals.ok_or_else(|| Error::internal("a blocker without finals"))?;
            begin_cycle(
                it,
                Designs { technical_design_id, ..finals },
                text::given("message", message)?,
            );
            ledger.record(
                &owner,
                "requirement.replanned",
                format!("Cycle {} begins", it.cycles.len()),
            );
        }
        BlockerResponse::Block { message } => {
            let why = text::given("message", message)?.unwrap_or_default();
            let message = format!("A person chose to stop at the coder's blocker. {why}");
            block(
                it,
                ledger,
                Block::new(BlockReason::Declined, message, [owner.command("unblock")]),
            );
        }
    }
    Ok(())
}
