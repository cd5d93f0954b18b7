//! A test run: its snapshot, its commands, and what the engine's own results decide.

use super::{Desk, agent_for, culprits, integration};
use crate::model::*;
use crate::rules::ledger::{Draft, next};
use crate::rules::{RunTests, agents, reports, text};
use crate::{Error, Result};

pub(super) fn request(desk: &mut Desk, tests: RunTests) -> Result<()> {
    let command = text::given("test command", tests.command)?;
    if let Some(repo) = &tests.repo
        && (command.is_none() || desk.release.repo(repo).is_none())
    {
        let message =
            format!("`--repo {repo}` must name a repo of the release, and go with a command.");
        return Err(Error::invalid(message).next(desk.command("show")));
    }
    let running = desk.release.stage == Some(ReleaseStage::Testing) && desk.release.block.is_none();
    if !running || command.is_some() || tests.agent.is_some() {
        integration::drop_proof(desk, "a person asked for a new test run");
    }
    if let Some(agent) = tests.agent {
        agents::able(&desk.ledger.settings, &agent, Role::Testing)?;
        desk.release.agent = Some(agent);
        desk.release.accepted.clear();
    }
    let repos = desk.release.repos.iter_mut();
    for repo in repos
        .filter(|it| command.is_some() && tests.repo.as_ref().is_none_or(|name| *name == it.repo))
    {
        repo.command =
            command.clone().map(|command| TestCommand { command, source: CommandSource::Explicit });
        repo.untested = None;
    }
    desk.aim(ReleaseGoal::Test);
    Ok(())
}

/// The command that a repo would be tested with now.
fn command_for(desk: &Desk, repo: &RepoName) -> Option<TestCommand> {
    use CommandSource::*;
    let (release, settings) = (&*desk.release, &desk.ledger.settings);
    let entry = release.repo(repo).filter(|it| it.untested.is_none())?;
    let assigned = agent_for(release, desk.requirements, Role::Testing);
    let agent = agents::choose(settings, Role::Testing, assigned, None).ok();
    let by_agent = match &entry.inference {
        Inference::Command(command) => Some(command),
        Inference::NotAsked | Inference::NoTests => None,
    };
    let defaults = [
        (ReleaseDefault, release.test.as_ref()),
        (RepoDefault, settings.repo(repo).ok().and_then(|it| it.test.as_ref())),
        (AgentDefault, agent.and_then(|it| it.test.as_ref())),
        (Inferred, entry.integration.as_ref().and_then(|it| it.inferred_test.as_ref())),
        (Inferred, by_agent),
    ];
    let found = |(source, command): (_, Option<&String>)| {
        Some(TestCommand { command: command?.clone(), source })
    };
    entry.command.clone().or_else(|| defaults.into_iter().find_map(found))
}

/// Whether the result shows that tests ran. From then on the command is part of the snapshot.
fn has_run(repo: &TestedRepo) -> bool {
    repo.result
        .as_ref()
        .is_some_and(|it| !matches!(it.verdict, Verdict::CannotStart | Verdict::NoTests))
}

/// Only the command's text counts: where it came from is recorded, and changes nothing.
fn differs(desk: &Desk, repo: &TestedRepo) -> bool {
    command_for(desk, &repo.repo).map(|it| it.command).as_ref()
        != repo.command.as_ref().map(|it| &it.command)
}

pub(super) fn changed_command(desk: &Desk) -> Option<RepoName> {
    let changed = desk.test_run()?.repos.iter().find(|it| has_run(it) && differs(desk, it));
    changed.map(|it| it.repo.clone())
}

/// Gives the repos whose tests have not run yet the commands and waivers that hold now.
pub(super) fn sync_commands(desk: &mut Desk) {
    let Some(mut run) = desk.test_run().filter(|it| it.finished_at.is_none()).cloned() else {
        return;
    };
    for repo in run.repos.iter_mut().filter(|it| !has_run(it)) {
        repo.untested = desk.release.repo(&repo.repo).and_then(|it| it.untested.clone());
        if differs(desk, repo) {
            repo.command = command_for(desk, &repo.repo);
            repo.result = None;
            desk.ledger.withdraw(&desk.release.owner(), "the test command changed");
        }
    }
    if let Some(stored) = desk.ledger.test_run(Some(run.id)) {
        *stored = run;
    }
}

pub(super) fn begin(desk: &mut Desk) {
    let snapshot = |repo: &ReleaseRepo| {
        Some(TestedRepo {
            repo: repo.repo.clone(),
            target: repo.target.clone(),
            integration: repo.integration.clone()?,
            command: command_for(desk, &repo.repo),
            untested: repo.untested.clone(),
            result: None,
            failing_on_target: Vec::new(),
            flaky: None,
            counts_on_target: None,
        })
    };
    let unpublished = desk.release.repos.iter().filter(|it| it.published.is_none());
    let repos = unpublished.filter_map(snapshot).collect();
    let id = TestRunId(next(&mut desk.ledger.last.test_run));
    desk.ledger.test_runs.push(TestRun {
        id,
        release: desk.release.key.clone(),
        status: TestRunStatus::Running,
        members: desk.release.members.clone(),
        repos,
        blame: None,
        report: None,
        started_at: desk.ledger.now,
        finished_at: None,
    });
    desk.release.test_run = Some(id);
    desk.release.blamed.clear();
    desk.release.resolving = Resolving::default();
    desk.set_stage(ReleaseStage::Testing);
    desk.record_about("test_run.started", id.0, format!("Test run {id} started"));
}

pub(super) fn go_on(desk: &mut Desk) {
    let Some(run) = desk.test_run().cloned() else { return };
    let owner = desk.release.owner();
    let open: Vec<_> =
        run.repos.iter().filter(|it| it.untested.is_none() && !has_run(it)).collect();
    let not_asked = |it: &TestedRepo| {
        desk.release.repo(&it.repo).is_some_and(|it| it.inference == Inference::NotAsked)
    };
    if let Some(repo) = open.iter().find(|it| it.command.is_none() && not_asked(it)) {
        if let Some(job) = desk.enqueue(JobKind::InferTestCommand) {
            job.repo = Some(repo.repo.clone());
        }
        return;
    }
    let missing: Vec<_> = open.iter().filter_map(|it| missing(it)).collect();
    if !missing.is_empty() {
        desk.ledger
            .ask_once(&owner, Subject::TestCommandMissing { test_run: run.id, repos: missing });
    } else if !open.is_empty() {
        desk.start(Task::Test { test_run: run.id });
    } else {
        judge(desk, &run);
    }
}

fn missing(repo: &TestedRepo) -> Option<MissingCommand> {
    let why = match (&repo.command, &repo.result) {
        (None, _) => "No test command is set, and none could be inferred.".into(),
        (_, Some(result)) => format!("`{}` {}.\n{}", result.command, result.words(), result.output),
        (Some(_), None) => return None,
    };
    Some(MissingCommand { repo: repo.repo.clone(), why })
}

fn judge(desk: &mut Desk, run: &TestRun) {
    let red: Vec<_> = run.repos.iter().filter(|it| !desk.release.accepts(it, &[])).collect();
    let is_quick = |key: &Key| desk.requirements.iter().any(|it| it.key == *key && it.quick);
    let needs_no_agent = if desk.release.accepted == features(desk) {
        Some("The requirements are unchanged since their criteria were checked.")
    } else {
        let quick = desk.release.members.iter().all(is_quick);
        quick.then_some("On the quick way, only the final review checks the criteria.")
    };
    if let Some(why) = needs_no_agent.filter(|_| red.is_empty()) {
        conclude(desk, TestRunStatus::Passed, "engine", why);
    } else if !red.is_empty() && run.blame.is_none() {
        desk.start(Task::Blame { test_run: run.id });
    } else if let Some(block) = culprits::red_target(desk, run, &red) {
        desk.block(block);
    } else {
        desk.enqueue(JobKind::Test);
    }
}

fn features(desk: &Desk) -> Vec<Merged> {
    desk.release.repos.iter().flat_map(|it| integration::expected(desk, &it.repo)).collect()
}

pub(super) fn conclude(desk: &mut Desk, status: TestRunStatus, author: &str, account: &str) {
    let (owner, now, id) = (desk.release.owner(), desk.ledger.now, desk.release.test_run);
    let Some(run) = desk.ledger.test_run(id) else { return };
    run.status = status;
    run.finished_at = Some(now);
    let (run_id, text) = (run.id, reports::test_run(run, account));
    let passed = status == TestRunStatus::Passed;
    let draft =
        Draft { passed: Some(passed), ..Draft::new(ArtifactKind::TestReport, author, text) };
    let report = desk.ledger.write(&owner, draft);
    desk.ledger.test_run(id).into_iter().for_each(|run| run.report = Some(report));
    desk.record_about(
        &format!("test_run.{status}"),
        run_id.0,
        format!("Test run {run_id} {status}"),
    );
    if passed {
        desk.release.accepted = features(desk);
        desk.set_stage(ReleaseStage::TestingCompleted);
    } else {
        desk.set_stage(ReleaseStage::PendingTest);
    }
}

/// Takes away the release's test proof. A run that has ended stays in the history as it ended.
pub(super) fn void(desk: &mut Desk) {
    let now = desk.ledger.now;
    if let Some(run) =
        desk.ledger.test_run(desk.release.test_run.take()).filter(|it| it.finished_at.is_none())
    {
        run.status = TestRunStatus::Void;
        run.finished_at = Some(now);
        let id = run.id;
        desk.record_about("test_run.void", id.0, format!("Test run {id} is void"));
    }
    desk.set_stage(ReleaseStage::PendingTest);
}

pub(super) fn tested(desk: &mut Desk, mut results: PerRepo<Tested>) {
    let Some(run) = desk.ledger.test_run(desk.release.test_run) else { return };
    let (id, mut lines) = (run.id, Vec::new());
    for repo in &mut run.repos {
        if let Some(Tested { result, flaky, counts_on_target }) = results.remove(&repo.repo) {
            let rerun = if flaky.is_some() { ", on a rerun: it is flaky" } else { "" };
            lines.push(format!("{}: `{}` {}{rerun}", repo.repo, result.command, result.words()));
            repo.result = Some(result);
            (repo.flaky, repo.counts_on_target) = (flaky, counts_on_target);
        }
    }
    for line in lines {
        desk.record_about("test_run.result", id.0, line);
    }
}

pub(super) fn inferred(desk: &mut Desk, job: &Job, output: InferOutput) -> Result<()> {
    let command = text::optional("command", &output.command.unwrap_or_default())?;
    for repo in desk.release.repos.iter_mut().filter(|it| Some(&it.repo) == job.repo.as_ref()) {
        repo.inference = if command.is_empty() {
            Inference::NoTests
        } else {
            Inference::Command(command.clone())
        };
    }
    Ok(())
}

pub(in crate::rules) fn supply_command(
    desk: &mut Desk,
    missing: &[MissingCommand],
    response: TestCommandResponse,
) -> Result<()> {
    let (named, command, reason) = match response {
        TestCommandResponse::Provide { command, repo } => {
            (repo, Some(text::required("command", &command)?), None)
        }
        TestCommandResponse::Waive { reason, repo } => {
            (repo, None, Some(text::required("reason", &reason)?))
        }
        TestCommandResponse::Block { reason } => {
            let why = text::given("reason", reason)?.unwrap_or_default();
            let next = [desk.command("test") + " --command CMD", desk.command("unblock")];
            let message = format!("A person gave no test command. {why}");
            desk.block(Block::new(BlockReason::Declined, message, next));
            return Ok(());
        }
    };
    let mut chosen: Vec<_> = missing.iter().map(|it| &it.repo).collect();
    if let Some(name) = &named {
        if !chosen.contains(&name) {
            return Err(Error::invalid(format!(
                "The question is about {}, not {name}.",
                text::list(chosen)
            )));
        }
        chosen = vec![name];
    }
    for repo in desk.release.repos.iter_mut().filter(|it| chosen.contains(&&it.repo)) {
        repo.command = command
            .clone()
            .map(|command| TestCommand { command, source: CommandSource::UserSupplied });
        repo.untested = reason.clone();
    }
    if let Some(reason) = reason {
        for repo in &chosen {
            desk.waive(format!("the tests of {repo}, which is untested"), reason.clone());
        }
    }
    // The same command may be given again, once what it needs has been installed.
    let run = desk.ledger.test_run(desk.release.test_run);
    for repo in run.into_iter().flat_map(|it| &mut it.repos).filter(|it| chosen.contains(&&it.repo))
    {
        repo.command = None;
        repo.result = None;
    }
    Ok(())
}
