//! A person's comments on the diff, and when they reach the coder.

use super::{lifecycle, request_changes};
use crate::model::*;
use crate::rules::{Comments, Ledger, LineComment, Side, text};
use crate::{Error, Result};

pub(super) fn add(it: &mut Requirement, ledger: &mut Ledger, comments: Comments) -> Result<()> {
    let mut parts = vec![text::optional("message", &comments.message.unwrap_or_default())?];
    for comment in &comments.comments {
        parts.push(describe(it, comment)?);
    }
    it.requested.push(text::required("comment", &parts.join("\n\n"))?);
    let message = format!("Comments for the coder: {}", it.requested[it.requested.len() - 1]);
    ledger.record(&it.owner(), "requirement.commented", message);

    let in_place = it.block.as_ref().is_some_and(|block| it.track(block.step.as_deref()).is_none());
    let out_of_rounds = |block: &mut Block| {
        in_place && matches!(block.reason, BlockReason::ReviewRounds | BlockReason::CheckRounds)
    };
    if let Some(block) = it.block.take_if(out_of_rounds) {
        hand_over(it, block.step.as_deref());
    }
    if it.status == RequirementStatus::Ready {
        reopen(it, ledger);
    } else if it.autopilot {
        it.goal = Some(DevelopmentGoal::Finish);
    }
    Ok(())
}

fn describe(it: &Requirement, comment: &LineComment) -> Result<String> {
    let repo = match (&comment.repo, it.repos.as_slice()) {
        (None, [only]) => &only.repo,
        (Some(repo), _) if it.feature(repo).is_some() => repo,
        _ => {
            let repos = text::list(it.repos.iter().map(|it| &it.repo));
            return Err(Error::invalid(format!(
                "Each comment must name its repo, one of {repos}."
            )));
        }
    };
    let path = text::one_line(&text::required("path", &comment.path)?);
    let line = text::positive("line number", comment.line)?;
    let side = if comment.side == Some(Side::Old) { " as it was before the change" } else { "" };
    let code = comment.code.as_ref().map(|code| format!("\n> {}", text::one_line(code)));
    let (code, said) = (code.unwrap_or_default(), text::required("comment", &comment.text)?);
    Ok(format!("In {repo}, {path}, line {line}{side}:{code}\n{said}"))
}

/// Makes the waiting comments the coder's next task, with a fresh set of rounds.
pub(super) fn hand_over(it: &mut Requirement, part: Part) {
    let text = std::mem::take(&mut it.requested).join("\n\n");
    it.work_mut(part).reset_rounds();
    request_changes(it, part, text);
}

/// For a finished requirement. Its release goes stale in the same transition.
pub(super) fn reopen(it: &mut Requirement, ledger: &mut Ledger) {
    if !it.requested.is_empty() {
        let text = std::mem::take(&mut it.requested).join("\n\n");
        lifecycle::send_back(it, ledger, Some(Feedback::Person(text)));
    }
}
