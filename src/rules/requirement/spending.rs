//! The bounds on what a requirement's agents may use: a number of runs, and a budget.

use super::{block, lift};
use crate::model::*;
use crate::rules::Ledger;
use crate::{Error, Result};

/// Agent jobs per requirement before a person is asked. Retries and resumes do not count.
const RUN_CAP: u32 = 60;

/// Counts one more job, or blocks. A run under way is not cut short, which would waste it.
pub(super) fn take_run(it: &mut Requirement, ledger: &mut Ledger) -> bool {
    let owner = it.owner();
    let more = owner.command("unblock") + " --rounds N";
    if it.runs.used_up(RUN_CAP) {
        let message = format!("It has used its {} agent runs.", it.runs.used);
        block(it, ledger, Block::new(BlockReason::RunCap, message, [more]));
        return false;
    }
    if let Some((message, flag)) = overspent(it, ledger) {
        let Some(left) = it.runs_over_budget.checked_sub(1) else {
            let next = [format!("{} {flag}", owner.command("update")), more];
            block(it, ledger, Block::new(BlockReason::Budget, message, next));
            return false;
        };
        it.runs_over_budget = left;
    }
    it.runs.used += 1;
    true
}

fn overspent(it: &Requirement, ledger: &Ledger) -> Option<(String, &'static str)> {
    let (_, used) = ledger.used.iter().find(|(key, _)| *key == it.key)?;
    if let Some(bound) = it.budget.tokens.filter(|bound| used.tokens() >= *bound) {
        let message = format!("It has used {} tokens, and its budget is {bound}.", used.tokens());
        return Some((message, "--budget-tokens N"));
    }
    let (cost, bound) =
        used.cost_usd.zip(it.budget.cost_usd).filter(|(cost, most)| cost >= most)?;
    Some((format!("It has cost ${cost:.2}, and its budget is ${bound:.2}."), "--budget-usd AMOUNT"))
}

pub(super) fn set_budget(it: &mut Requirement, new: Budget) -> Result<()> {
    if let Some(cost) = new.cost_usd.filter(|cost| !cost.is_finite() || *cost < 0.0) {
        return Err(Error::invalid(format!("{cost} is not an amount to spend."))
            .next("Give an amount in US dollars, or 0 for no bound."));
    }
    it.budget = Budget {
        tokens: new.tokens.or(it.budget.tokens).filter(|it| *it > 0),
        cost_usd: new.cost_usd.or(it.budget.cost_usd).filter(|it| *it > 0.0),
    };
    lift(it, |block| block.reason == BlockReason::Budget);
    Ok(())
}
