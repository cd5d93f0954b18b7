//! The beginning of a cycle, and its plan.

use super::{development, lift};
use crate::model::*;
use crate::rules::{Ledger, reports};

pub(super) fn begin(
    it: &mut Requirement,
    ledger: &mut Ledger,
    designs: Designs,
    note: Option<String>,
) {
    lift(it, |block| block.step.is_some());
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
    // The target may have moved while the person read, and earlier tracks have to go.
    it.worktrees = it.worktrees.min(Worktrees::CheckedOut);

    let imported = std::mem::take(&mut it.design.plan);
    if !imported.is_empty() {
        it.quick &= imported.len() == 1;
        adopt_plan(it, ledger, "user", imported);
    } else if it.quick {
        // No planner reads what the person said, so the coder does.
        let said = it.cycle().and_then(|it| it.note.as_ref());
        let said = said.map(|it| format!("\n\nThe user says: {it}")).unwrap_or_default();
        let whole = PlannedStep {
            id: format!("s{}", it.cycles.len()),
            title: it.title.clone(),
            instructions: format!("Build all of the designs that is not built yet.{said}"),
            ..PlannedStep::default()
        };
        adopt_plan(it, ledger, "engine", vec![whole]);
    }
}

/// A step that passed before, and that the new plan repeats word for word, is not built again.
pub(super) fn adopt_plan(
    it: &mut Requirement,
    ledger: &mut Ledger,
    author: &str,
    plan: Vec<PlannedStep>,
) {
    let text = reports::plan(&plan);
    let draft = development::draft(it, None, ArtifactKind::ImplementationPlan, author, text);
    let id = ledger.write(&it.owner(), draft);
    let Some((cycle, earlier)) = it.cycles.split_last_mut() else { return };
    let earlier = earlier.iter().rfind(|it| it.plan.is_some()).map_or(&[][..], |it| &it.steps);
    for planned in plan {
        let is_kept = |id: &String| cycle.steps.iter().any(|it| it.is(Some(id)) && it.is_done());
        let built = earlier
            .iter()
            .find(|it| it.plan == planned && it.is_done() && it.skipped != Some(Skip::Waived));
        let built = built.filter(|_| planned.depends_on.iter().all(is_kept));
        cycle.steps.push(match built {
            Some(built) => Step { skipped: Some(Skip::Kept), track: None, ..built.clone() },
            None => Step::new(planned),
        });
    }
    cycle.plan = Some(id);
    if cycle.steps.iter().all(Step::is_done) {
        // The plan has nothing for what a person asked, so the coder gets that as it was said.
        let said = it.clarifications.last().map(|it| it.answer.clone());
        let said = cycle.note.clone().or(said).unwrap_or_default();
        cycle.closing.send_back(Feedback::Person(said));
    }
}
