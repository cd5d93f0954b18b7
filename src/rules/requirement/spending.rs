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
    let capped = it.runs.used_up(RUN_CAP).then(|| {
        let message = format!("It has used its {} agent runs.", it.runs.used);
        Block::new(BlockReason::RunCap, message, [owner.command("unblock") + " --rounds N"])
    });
    if let Some(stop) = capped.or_else(|| over_budget(it, ledger, &owner)) {
        block(it, ledger, stop);
        return false;
    }
    spend(it, ledger);
    it.runs.used += 1;
    true
}

/// The block for `payer`, which is the requirement or its release, if no more job is allowed.
pub(in crate::rules) fn over_budget(
    it: &Requirement,
    ledger: &Ledger,
    payer: &Owner,
) -> Option<Block> {
    let (message, flag) = overspent(it, ledger).filter(|_| it.runs_over_budget == 0)?;
    let raise = format!("{} {flag}", it.owner().command("update"));
    let next = [raise, payer.command("unblock") + " --rounds N"];
    Some(Block::new(BlockReason::Budget, format!("`{}` {message}", it.key), next))
}

/// Takes one of the jobs that a person has allowed over the budget, if it needs one.
pub(in crate::rules) fn spend(it: &mut Requirement, ledger: &Ledger) {
    if overspent(it, ledger).is_some() {
        it.runs_over_budget = it.runs_over_budget.saturating_sub(1);
    }
}

fn overspent(it: &Requirement, ledger: &Ledger) -> Option<(String, &'static str)> {
    let (_, used) = ledger.used.iter().find(|(key, _)| *key == it.key)?;
    if let Some(bound) = it.budget.tokens.filter(|bound| used.tokens() >= *bound) {
        let message = format!("has used {} tokens, and its budget is {bound}.", used.tokens());
        return Some((message, "--budget-tokens N"));
    }
    let (cost, bound) =
        used.cost_usd.zip(it.budget.cost_usd).filter(|(cost, most)| cost >= most)?;
    Some((format!("has cost ${cost:.2}, and its budget is ${bound:.2}."), "--budget-usd AMOUNT"))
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
