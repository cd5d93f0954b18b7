//! The testing agent's account of a run, and the bug loop that it can start.

use super::{Desk, testing};
use crate::model::*;
use crate::rules::ledger::next;
use crate::rules::{requirement, text};
use crate::{Code, Error, Result};

/// Rounds of fixing and retesting before a person is asked.
const ROUNDS: u32 = 3;
const MOST_BUGS: usize = 100;

/// The agent can fail a green run. It can never pass a red one.
pub(super) fn reported(desk: &mut Desk, agent: &AgentName, output: TestOutput) -> Result<()> {
    let run =
        desk.test_run().cloned().ok_or_else(|| Error::internal("a report without a test run"))?;
    let green = desk.release.is_green(&run);
    if green && output.tests_ran == Some(false) && doubt_that_tests_ran(desk) {
        return Ok(());
    }

    let (reported, mut dismissed) = (output.bugs.len(), 0);
    let mut filed = Vec::new();
    for bug in output.bugs.into_iter().take(MOST_BUGS) {
        let requirement = run.members.iter().find(|it| it.as_str() == bug.requirement);
        let repo = run.repos.iter().find(|it| it.repo.as_str() == bug.repo);
        let (Some(requirement), Some(repo), Ok(title)) =
            (requirement, repo, text::title(&bug.title))
        else {
            continue;
        };
        let same = |it: &Bug| it.requirement == *requirement && it.title == title;
        if green && desk.ledger.bugs.iter().any(|it| it.status == BugStatus::Dismissed && same(it))
        {
            dismissed += 1;
            continue;
        }
        filed.push(Bug {
            id: BugId(next(&mut desk.ledger.last.bug)),
            release: run.release.clone(),
            test_run: run.id,
            requirement: requirement.clone(),
            repo: repo.repo.clone(),
            title,
            severity: bug.severity.unwrap_or(Severity::Medium),
            file: bug.file.as_deref().map(text::one_line),
            steps: text::optional("bug", &bug.steps)?,
            status: BugStatus::Open,
            sent: false,
            dismissal: None,
            created_at: desk.ledger.now,
        });
    }

    let passed = green && reported == dismissed && (output.passed || dismissed > 0);
    if !passed && filed.is_empty() {
        return Err(Error::invalid(format!(
            "{}, so report at least one bug, with a title, `requirement` one of [{}] and `repo` one of [{}].",
            if green { "The run did not pass" } else { "The tests failed" },
            text::list(&run.members),
            text::list(run.repos.iter().map(|it| &it.repo)),
        )));
    }
    let status = if passed { TestRunStatus::Passed } else { TestRunStatus::Failed };
    testing::conclude(desk, status, agent.as_str(), &output.report);
    for bug in filed {
        let message = format!("Bug in {} ({}): {}", bug.requirement, bug.repo, bug.title);
        desk.record_about("bug.opened", bug.id.0, message);
        desk.ledger.bugs.push(bug);
    }
    Ok(())
}

/// Where the engine could not count the tests itself, the agent's "none ran" goes to a person,
/// unless a person chose that very command.
fn doubt_that_tests_ran(desk: &mut Desk) -> bool {
    let run = desk.ledger.test_run(desk.release.test_run);
    let mut doubted = false;
    for repo in run.into_iter().flat_map(|it| &mut it.repos) {
        let chosen =
            repo.command.as_ref().is_some_and(|it| it.source == CommandSource::UserSupplied);
        if let Some(result) = repo.result.as_mut().filter(|it| it.counts.is_none() && !chosen) {
            result.verdict = Verdict::NoTests;
            doubted = true;
        }
    }
    doubted
}

pub(super) fn send_to_coders(desk: &mut Desk) {
    let members = &desk.release.members;
    let waits = |bug: &Bug| {
        bug.status == BugStatus::Open && !bug.sent && members.contains(&bug.requirement)
    };
    let waiting: Vec<_> = desk.ledger.bugs.iter().filter(|it| waits(it)).cloned().collect();
    let all_ready = desk.members().all(|it| it.status == RequirementStatus::Ready);
    if waiting.is_empty() || !all_ready || desk.release.block.is_some() {
        return;
    }
    let titles =
        waiting.iter().map(|it| format!("\nBug {}: {}", it.id, it.title)).collect::<String>();
    let dismiss = "workspace bug dismiss ID --reason TEXT".to_owned();
    if desk.release.has_pushed() {
        let message = format!("The tests fail, and some repos are already published.{titles}");
        let next = [dismiss, desk.command("cancel") + " --reason TEXT"];
        return desk.block(Block::new(BlockReason::PartlyPublished, message, next));
    }
    if desk.release.bug_rounds.used_up(ROUNDS) {
        let message = format!(
            "There are still bugs after {} rounds of fixes.{titles}",
            desk.release.bug_rounds.used
        );
        let next = [desk.command("unblock") + " --rounds N", dismiss];
        return desk.block(Block::new(BlockReason::BugRounds, message, next));
    }

    desk.release.bug_rounds.used += 1;
    for bug in desk.ledger.bugs.iter_mut().filter(|it| waits(it)) {
        bug.sent = true;
    }
    for member in desk.requirements.iter_mut() {
        let bugs: Vec<_> =
            waiting.iter().filter(|it| it.requirement == member.key).map(|it| it.id).collect();
        if !bugs.is_empty() {
            requirement::send_back(member, desk.ledger, Some(Feedback::Bugs(bugs)));
        }
    }
}

/// The tests run again afterwards, and must still pass.
pub(super) fn dismiss(desk: &mut Desk, id: BugId, reason: String) -> Result<()> {
    let found = desk.ledger.bugs.iter_mut().find(|it| it.id == id);
    let bug = found.ok_or_else(|| Error::not_found("bug", id))?;
    if bug.status != BugStatus::Open {
        return Err(Error::new(Code::WrongState, format!("Bug {id} is already {}.", bug.status))
            .entity("bug", id)
            .state(bug.status)
            .next("workspace bug list"));
    }
    bug.status = BugStatus::Dismissed;
    bug.dismissal = Some(reason.clone());
    let (key, what) = (bug.requirement.clone(), format!("bug {id} ({})", bug.title));
    desk.record_about("bug.dismissed", id.0, format!("Dismissed {what}"));
    desk.waive(what, reason);
    let unconfirmed = desk.release.confirmation.is_none();
    desk.release.block.take_if(|it| {
        unconfirmed && matches!(it.reason, BlockReason::BugRounds | BlockReason::PartlyPublished)
    });

    // With nothing left to fix, the coder stops. What it has already changed is still reviewed.
    let others =
        desk.ledger.bugs.iter().any(|it| it.requirement == key && it.status == BugStatus::Open);
    let fixing = |it: &&mut Requirement| {
        it.key == key && matches!(it.work(None).feedback, Some(Feedback::Bugs(_)))
    };
    let Some(member) = desk.requirements.iter_mut().find(fixing).filter(|_| !others) else {
        return Ok(());
    };
    if matches!(member.work(None).phase, Phase::Write | Phase::Ask(_)) {
        let owner = member.owner();
        if let Some(job) = desk.ledger.job_of(&owner) {
            desk.ledger.cancel_job(job.id, "its bugs were dismissed");
        }
        desk.ledger.cancel_approvals(|it| it.owner == owner);
        member.block = None;
        member.work_mut(None).feedback = None;
        member.work_mut(None).phase = Phase::Commit;
    }
    Ok(())
}
