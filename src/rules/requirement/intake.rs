//! Submitting a requirement, accepting it, and changing what it says.

use strum::VariantArray;

use super::{analysis, attachments, prerequisites, spending};
use crate::limits::NAME_BYTES;
use crate::model::*;
use crate::rules::ledger::next;
use crate::rules::{AddRepo, Ledger, State, Submit, Update, agents, text};
use crate::{Code, Error, Result};

const MOST_LABELS: usize = 20;

pub(super) fn submit(state: &mut State, key: &Key, submit: Submit) -> Result<()> {
    let owner = Owner::Requirement(key.clone());
    let title = text::title(&submit.title)?;
    state.check_free(&owner)?;
    let mode = submit.mode.unwrap_or(Mode::AiNative);
    let manual = mode == Mode::Manual;
    if manual && (submit.ship || submit.quick || submit.accept.is_some()) {
        return Err(Error::invalid(
            "A manual requirement has no agents, so it is not accepted, quick or shipped by itself.",
        ));
    }
    let ledger = &mut state.ledger;
    let id = RequirementId(next(&mut ledger.last.requirement));
    let requirement = state.requirements.push_mut(Requirement {
        repos: features(&ledger.settings, &submit.repos, submit.target.as_ref())?,
        autopilot: !manual && submit.autopilot.unwrap_or(true),
        ship: submit.ship,
        quick: submit.quick,
        adopt: submit.adopt,
        ..Requirement::new(id, key.clone(), title, mode, ledger.now)
    });
    let Submit { description, acceptance_criteria, priority, labels, due, after, budget, .. } =
        submit;
    let content = Update {
        description,
        acceptance_criteria,
        priority,
        labels,
        due,
        after,
        budget,
        attachments: submit.attachments,
        ..Update::default()
    };
    set_content(requirement, ledger, content)?;
    ledger.record(&owner, "requirement.submitted", format!("Submitted: {}", requirement.title));
    if manual {
        ledger.start(&owner, Task::Prepare { purpose: Purpose::Create });
    }
    if let Some(agreed) = submit.agreed {
        analysis::import(requirement, ledger, agreed)?;
    }
    submit.accept.map_or(Ok(()), |assigned| accept(requirement, ledger, assigned))
}

pub(super) fn features(
    settings: &Settings,
    repos: &[RepoName],
    target: Option<&Branch>,
) -> Result<Vec<Feature>> {
    let mut features: Vec<Feature> = Vec::new();
    for name in repos {
        let repo = settings.repo(name)?;
        if features.iter().all(|it| it.repo != *name) {
            features.push(Feature::new(name.clone(), target.unwrap_or(&repo.base).clone()));
        }
    }
    if features.is_empty() {
        return Err(
            Error::invalid("A requirement needs at least one repo.").next("workspace repo list")
        );
    }
    Ok(features)
}

pub(super) fn accept(it: &mut Requirement, ledger: &mut Ledger, assigned: Assigned) -> Result<()> {
    assign(it, ledger, assigned)?;
    for role in [Role::Analysis, Role::Coding, Role::Review, Role::Testing] {
        agents::choose(&ledger.settings, role, it.assigned.agent(role), None)?;
    }
    it.stage = Some(Stage::Analyzing);
    ledger.record(&it.owner(), "requirement.accepted", "Accepted; the analysis starts");
    Ok(())
}

pub(super) fn assign(it: &mut Requirement, ledger: &mut Ledger, new: Assigned) -> Result<()> {
    if new == Assigned::default() {
        return Ok(());
    }
    for role in Role::VARIANTS {
        new.agent(*role).map(|name| agents::able(&ledger.settings, name, *role)).transpose()?;
    }
    for kind in PolicyKind::VARIANTS {
        agents::policy(&ledger.settings, *kind, new.policy(*kind))?;
    }
    let old = std::mem::take(&mut it.assigned);
    it.assigned = Assigned {
        analysis_agent: new.analysis_agent.or(old.analysis_agent),
        coding_agent: new.coding_agent.or(old.coding_agent),
        review_agent: new.review_agent.or(old.review_agent),
        testing_agent: new.testing_agent.or(old.testing_agent),
        analysis_policy: new.analysis_policy.or(old.analysis_policy),
        development_policy: new.development_policy.or(old.development_policy),
    };
    // The usage limit that a job waits out may be that of the agent before.
    ledger.open_jobs_mut(it.owner()).for_each(|job| job.not_before = None);
    ledger.record(&it.owner(), "requirement.assigned", "Assigned agents and policies");
    Ok(())
}

pub(super) fn update(it: &mut Requirement, ledger: &mut Ledger, update: Update) -> Result<()> {
    if it.design.finals.is_some()
        && (update.description.is_some() || update.acceptance_criteria.is_some())
    {
        let message = "The designs are final, so the description and the criteria are too.";
        return Err(
            Error::new(Code::WrongState, message).next(it.owner().command("change") + " TEXT")
        );
    }
    set_content(it, ledger, update)?;
    ledger.record(&it.owner(), "requirement.updated", "Updated");
    Ok(())
}

fn set_content(it: &mut Requirement, ledger: &mut Ledger, update: Update) -> Result<()> {
    if let Some(title) = update.title {
        it.title = text::title(&title)?;
    }
    if let Some(description) = update.description {
        it.description = text::optional("description", &description)?;
    }
    if let Some(criteria) = update.acceptance_criteria {
        it.criteria = text::criteria(&criteria)?;
    }
    if let Some(priority) = update.priority {
        it.priority = text::positive("priority", priority)?;
        ledger.open_jobs_mut(it.owner()).for_each(|job| job.priority = priority);
    }
    if let Some(given) = update.labels {
        it.labels = labels(&given)?;
    }
    if let Some(due) = update.due {
        let date = Some(due.trim()).filter(|it| !it.is_empty()).map(str::parse).transpose();
        it.due = date.map_err(|_| {
            Error::invalid("The due date is not a date.").next("Write it as YYYY-MM-DD.")
        })?;
    }
    if let Some(after) = update.after {
        prerequisites::set(it, ledger, after)?;
    }
    attachments::detach(it, ledger, &update.detach)?;
    attachments::attach(it, ledger, &update.attachments)?;
    update.budget.map_or(Ok(()), |budget| spending::set_budget(it, budget))
}

/// In lower case, so that `Bug` and `bug` are one label.
fn labels(given: &[String]) -> Result<Vec<String>> {
    let mut labels: Vec<_> =
        given.iter().map(|it| text::one_line(it).trim().to_lowercase()).collect();
    labels.retain(|it| !it.is_empty());
    labels.sort();
    labels.dedup();
    if labels.len() > MOST_LABELS || labels.iter().any(|it| it.chars().count() > NAME_BYTES) {
        let message = format!("The limit is {MOST_LABELS} labels of {NAME_BYTES} characters.");
        return Err(Error::new(Code::TooLarge, message).next("Give fewer or shorter labels."));
    }
    Ok(labels)
}

pub(super) fn add_repo(it: &mut Requirement, ledger: &mut Ledger, add: AddRepo) -> Result<()> {
    let AddRepo { repo, target } = add;
    if it.feature(&repo).is_some() {
        let message = format!("`{}` already has the repo `{repo}`.", it.key);
        return Err(Error::new(Code::Duplicate, message).next(it.owner().command("show")));
    }
    it.repos.extend(features(&ledger.settings, std::slice::from_ref(&repo), target.as_ref())?);
    ledger.record(&it.owner(), "requirement.repo_added", format!("Added the repo {repo}"));
    if it.worktrees != Worktrees::Absent {
        ledger.start(&it.owner(), Task::Prepare { purpose: Purpose::AddRepo(repo) });
    }
    Ok(())
}
