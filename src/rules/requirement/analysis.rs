//! From the first draft of the designs to a person's choice of finals.

use super::{attachments, cycle, intake, request_changes};
use crate::model::*;
use crate::rules::ledger::Draft;
use crate::rules::{Agreed, Ledger, Update, plan, text};
use crate::{Code, Error, Result};

const MOST_QUESTIONS: usize = 20;

pub(super) fn drafted(
    it: &mut Requirement,
    ledger: &mut Ledger,
    agent: &AgentName,
    output: AnalysisOutput,
) -> Result<()> {
    let AnalysisOutput { requirement_design, technical_design, questions, small } = output;
    if questions.len() > MOST_QUESTIONS {
        return Err(Error::invalid(format!("Ask at most {MOST_QUESTIONS} questions.")));
    }
    if !questions.is_empty() {
        for question in &questions {
            text::required("question", &question.text)?;
            text::optional("list of choices", &question.choices.concat())?;
        }
        it.design.work.phase = Phase::Ask(Subject::RequirementClarification { questions });
        return Ok(());
    }
    let designs = [requirement_design, technical_design].map(Option::unwrap_or_default);
    save(it, ledger, agent.as_str(), designs)?;
    (it.design.small, it.design.plan) = (small, Vec::new());
    it.design.work.await_review();
    Ok(())
}

pub(super) fn import(it: &mut Requirement, ledger: &mut Ledger, agreed: Agreed) -> Result<()> {
    save(it, ledger, "user", [agreed.requirement_design, agreed.technical_design])?;
    it.design.plan = plan::order(agreed.steps)?;
    it.design.work.phase = Phase::Passed;
    Ok(())
}

fn save(
    it: &mut Requirement,
    ledger: &mut Ledger,
    author: &str,
    [what, how]: [String; 2],
) -> Result<()> {
    let owner = it.owner();
    let mut write = |kind: ArtifactKind, design: String| {
        let design = text::required(&kind.to_string(), &design)?;
        Ok::<_, Error>(ledger.write(&owner, Draft::new(kind, author, design)))
    };
    it.design.latest = Some(Designs {
        requirement_design_id: write(ArtifactKind::RequirementDesign, what)?,
        technical_design_id: write(ArtifactKind::TechnicalDesign, how)?,
    });
    Ok(())
}

pub(in crate::rules) fn clarify(
    it: &mut Requirement,
    ledger: &mut Ledger,
    response: ClarificationResponse,
) -> Result<()> {
    attachments::attach(it, ledger, &response.attachments)?;
    let ClarificationResponse { description, acceptance_criteria, repos, priority, .. } = response;
    if description.is_some() || acceptance_criteria.is_some() || priority.is_some() {
        let update = Update { description, acceptance_criteria, priority, ..Update::default() };
        intake::update(it, ledger, update)?;
    }
    let between_runs = matches!(it.design.work.phase, Phase::Ask(_));
    if between_runs {
        it.design.work.phase = Phase::Write;
    }
    let Some(repos) = repos else { return Ok(()) };
    let mut features = intake::features(&ledger.settings, &repos, None)?;
    for feature in &mut features {
        if let Some(known) = it.feature(&feature.repo) {
            *feature = known.clone();
        }
    }
    if features != it.repos {
        let built = |known: &&Feature| known.change.as_ref().is_some_and(|it| !it.is_empty());
        if let Some(lost) = it.repos.iter().filter(built).find(|known| !repos.contains(&known.repo))
        {
            let message =
                format!("Work is already built in {}, so that repo must stay.", lost.repo);
            return Err(Error::new(Code::WrongState, message).next("Keep it in `repos`."));
        }
        if !between_runs {
            let message = "The repos cannot change while an agent is working in them.";
            return Err(Error::new(Code::WrongState, message).next("Answer without `repos`."));
        }
        it.repos = features;
        it.worktrees = Worktrees::Absent;
        // The agent's folder changes with its repos, and a session belongs to a folder.
        it.design.work.session = None;
    }
    Ok(())
}

/// Saves a person's own version of a design.
pub(super) fn revise(
    it: &mut Requirement,
    ledger: &mut Ledger,
    original: ArtifactId,
    content: &str,
) -> Result<ArtifactId> {
    let owner = it.owner();
    let kind = ledger.artifacts.iter().find(|it| it.id == original).map(|it| it.kind);
    let (
        Some(kind @ (ArtifactKind::RequirementDesign | ArtifactKind::TechnicalDesign)),
        Some(latest),
    ) = (kind, &mut it.design.latest)
    else {
        return Err(Error::invalid(format!(
            "Artifact {original} is not a design, so it is read-only."
        ))
        .next(format!("workspace artifact list --req {}", it.key)));
    };
    let id = ledger.write(&owner, Draft::new(kind, "user", text::required("design", content)?));
    match kind {
        ArtifactKind::RequirementDesign => latest.requirement_design_id = id,
        _ => latest.technical_design_id = id,
    }
    for approval in ledger.approvals.iter_mut().filter(|it| it.owner == owner) {
        if let Subject::ArtifactFinalization { latest: offered } = &mut approval.subject {
            *offered = *latest;
        }
    }

    // Before the gate, the new version is the one that gets reviewed.
    let work = &mut it.design.work;
    let out_of_rounds = it.block.as_ref().is_some_and(|it| it.reason == BlockReason::ReviewRounds);
    if it.stage == Some(Stage::Analyzing) && (out_of_rounds || work.phase == Phase::Review) {
        if let Some(job) = ledger.job_of(&owner) {
            ledger.cancel_job(job.id, "a person revised the design");
        }
        work.failed_reviews.grant(out_of_rounds.into());
        work.await_review();
        it.block = None;
    }
    Ok(id)
}

pub(in crate::rules) fn choose_finals(
    it: &mut Requirement,
    ledger: &mut Ledger,
    response: FinalsResponse,
) -> Result<()> {
    let owner = it.owner();
    match (response.requirement_design_id, response.technical_design_id, response.request_changes) {
        (Some(requirement_design_id), Some(technical_design_id), None) => {
            ledger.check_artifact(
                &owner,
                requirement_design_id,
                ArtifactKind::RequirementDesign,
            )?;
            ledger.check_artifact(&owner, technical_design_id, ArtifactKind::TechnicalDesign)?;
            it.quick = response.quick.unwrap_or(it.quick);
            // After a change to the requirement, that change is what the new cycle is for.
            let note = it.cycles.last().and(it.clarifications.last()).map(|it| it.answer.clone());
            cycle::begin(it, ledger, Designs { requirement_design_id, technical_design_id }, note);
            it.stage = Some(Stage::PendingDevelopment);
            it.goal = it.autopilot.then_some(DevelopmentGoal::Finish);
            ledger.record(&owner, "requirement.finalized", "The designs are final");
        }
        (None, None, Some(changes)) => {
            request_changes(it, None, text::required("request for changes", &changes)?);
            it.design.work.reset_rounds();
            it.stage = Some(Stage::Analyzing);
        }
        _ => {
            return Err(Error::invalid(
                "Give both `requirement_design_id` and `technical_design_id`, or `request_changes` alone.",
            ));
        }
    }
    Ok(())
}
