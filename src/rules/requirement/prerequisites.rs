//! Requirements that start their development only once others are released.

use super::{block, lift};
use crate::model::*;
use crate::rules::Ledger;
use crate::{Code, Error, Result};

const MOST: usize = 100;

pub(super) fn set(it: &mut Requirement, ledger: &Ledger, mut after: Vec<Key>) -> Result<()> {
    after.sort();
    after.dedup();
    if after.len() > MOST {
        let message =
            format!("It would wait for {} requirements; the limit is {MOST}.", after.len());
        return Err(Error::new(Code::TooLarge, message).next("Name only the last of each chain."));
    }
    let has_begun =
        it.stage.is_none_or(|stage| stage > Stage::PendingDevelopment) || !it.is_unchanged();
    for key in after.iter().filter(|key| !it.after.contains(key)) {
        if leads_to(ledger, key, &it.key) {
            let message = format!("`{}` cannot come after `{key}`: that would be a cycle.", it.key);
            return Err(Error::invalid(message).next(format!("workspace req show {key}")));
        }
        let found = find(ledger, key).ok_or_else(|| Error::not_found("requirement", key))?;
        let problem = match found.status {
            RequirementStatus::Cancelled => format!("`{key}` was cancelled."),
            _ if has_begun => format!("The development of `{}` does not wait any more.", it.key),
            _ => continue,
        };
        return Err(Error::new(Code::WrongState, problem).next(format!("Leave out `{key}`.")));
    }
    it.after = after;
    Ok(())
}

fn find<'a>(ledger: &'a Ledger, key: &Key) -> Option<&'a Requirement> {
    ledger.prerequisites.iter().find(|it| it.key == *key)
}

fn leads_to(ledger: &Ledger, from: &Key, to: &Key) -> bool {
    let (mut reached, mut next) = (vec![from], 0);
    while let Some(key) = reached.get(next) {
        let further = find(ledger, key).into_iter().flat_map(|it| &it.after);
        let new: Vec<_> = further.filter(|key| !reached.contains(key)).collect();
        reached.extend(new);
        next += 1;
    }
    reached.contains(&to)
}

/// Brings `waiting_for` up to date, and blocks while one of them can never be released.
pub(super) fn watch(it: &mut Requirement, ledger: &mut Ledger) {
    let status = |key: &Key| find(ledger, key).map(|it| it.status);
    let mut open = if it.is_closed() { Vec::new() } else { it.after.clone() };
    open.retain(|key| status(key) != Some(RequirementStatus::Completed));
    let lost = |key: &&Key| status(key).is_none_or(|it| it == RequirementStatus::Cancelled);
    let lost = open.iter().find(lost).cloned();
    if open.is_empty() && !it.waiting_for.is_empty() && !it.is_closed() {
        // Its branches have to start from what the others published.
        it.worktrees = it.worktrees.min(Worktrees::CheckedOut);
        ledger.cancel_operations(|operation| {
            operation.owner == it.owner()
                && operation.task == Task::Prepare { purpose: Purpose::Development }
        });
        ledger.record(&it.owner(), "requirement.ready", "It waits for no other requirement now");
    }
    it.waiting_for = open;

    let wanted = lost.filter(|_| it.cycle().is_some()).map(|key| {
        let update = it.owner().command("update");
        let next = [format!("{update} --no-after"), format!("{update} --after KEY")];
        let message = format!("It was to start after `{key}`, which will not be released.");
        Block::new(BlockReason::Prerequisite, message, next)
    });
    lift(it, |block| block.reason == BlockReason::Prerequisite && Some(block) != wanted.as_ref());
    if let Some(wanted) = wanted {
        block(it, ledger, wanted);
    }
}
