//! Checks a plan, and puts its steps in an order that can be run.

use std::collections::HashSet;

use super::text;
use crate::limits::{NAME_BYTES, PLAN_STEPS};
use crate::model::PlannedStep;
use crate::{Error, Result};

const HEADING_DEPTH: usize = 4;

/// Keeps the planner's order wherever the dependencies allow it.
pub(super) fn order(mut steps: Vec<PlannedStep>) -> Result<Vec<PlannedStep>> {
    if !(1..=PLAN_STEPS).contains(&steps.len()) {
        let count = steps.len();
        return Err(Error::invalid(format!("The plan has {count} steps; give 1 to {PLAN_STEPS}.")));
    }
    let mut ids = HashSet::new();
    for step in &mut steps {
        step.title = text::title(&step.title)?;
        step.instructions = text::optional("step", &step.instructions)?;
        step.headings.truncate(HEADING_DEPTH);
        step.headings = step.headings.iter().map(|it| text::title(it)).collect::<Result<_>>()?;
        if !(1..=NAME_BYTES).contains(&step.id.len()) || !ids.insert(step.id.clone()) {
            return Err(Error::invalid(format!(
                "The step id {:?} is not short and unique.",
                step.id
            )));
        }
    }
    if let Some(id) = steps.iter().flat_map(|it| &it.depends_on).find(|id| !ids.contains(*id)) {
        return Err(Error::invalid(format!("A step depends on {id:?}, which is not in the plan.")));
    }

    if steps.iter().all(|it| it.read_only) {
        return Err(Error::invalid("Every step is read-only, so the plan changes nothing."));
    }

    let mut ordered = Vec::new();
    while !steps.is_empty() {
        let free = steps.iter().position(|it| it.depends_on.iter().all(|id| !ids.contains(id)));
        let Some(free) = free else {
            let stuck = text::list(steps.iter().map(|it| &it.id));
            return Err(Error::invalid(format!("The dependencies of {stuck} form a cycle.")));
        };
        ids.remove(&steps[free].id);
        ordered.push(steps.remove(free));
    }
    Ok(ordered)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A plan is written as `id:dependency,dependency`, one step per word.
    fn check(plan: &str, expected: &str) {
        let steps = plan.split_whitespace().map(|word| {
            let (id, depends_on) = word.split_once(':').unwrap_or((word, ""));
            let depends_on = depends_on.split_terminator(',').map(Into::into).collect();
            PlannedStep { id: id.into(), title: "T".into(), depends_on, ..Default::default() }
        });
        let result = order(steps.collect()).map(|steps| text::list(steps.iter().map(|it| &it.id)));
        assert_eq!(result.unwrap_or_else(|error| error.message), expected);
    }

    #[test]
    fn steps_follow_their_dependencies() {
        check("a b c", "a, b, c");
        check("a:c b c:b d", "b, c, a, d");
    }

    #[test]
    fn a_plan_that_cannot_be_run_is_refused() {
        check("", "The plan has 0 steps; give 1 to 200.");
        check("a a", "The step id \"a\" is not short and unique.");
        check("a:x", "A step depends on \"x\", which is not in the plan.");
        check("a b:c c:b", "The dependencies of b, c form a cycle.");
        check("a:a", "The dependencies of a form a cycle.");
    }
}
