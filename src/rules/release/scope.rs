//! Which requirements, and so which repos, a release holds.

use super::{Desk, integration, queue};
use crate::model::*;
use crate::rules::ledger::next;
use crate::rules::requirement::{self, RequirementAction};
use crate::rules::{CreateRelease, State, agents, text};
use crate::{Code, Error, Result};

pub(super) fn create(state: &mut State, key: &Key, create: CreateRelease) -> Result<()> {
    let title = text::title(&create.title)?;
    state.check_free(&Owner::Release(key.clone()))?;
    let first = create.requirements.first().ok_or_else(|| {
        Error::invalid("A release needs at least one requirement.").next("workspace req list")
    })?;
    let mode = state.requirement(first)?.mode;
    let ai_native = mode == Mode::AiNative;
    let autopilot = ai_native && create.autopilot.unwrap_or(true);
    if let Some(agent) = &create.agent {
        agents::able(&state.ledger.settings, agent, Role::Testing)?;
    }
    state.release = Some(Release {
        id: ReleaseId(next(&mut state.ledger.last.release)),
        key: key.clone(),
        title: title.clone(),
        mode,
        status: ReleaseStatus::Draft,
        build: ReleaseStatus::Draft,
        stage: ai_native.then_some(ReleaseStage::PendingTest),
        members: Vec::new(),
        members_ready: false,
        priority: 0,
        repos: Vec::new(),
        autopilot,
        goal: autopilot.then_some(ReleaseGoal::Ask),
        queue: QueuePlace::Out,
        behind: None,
        test: text::given("test command", create.test)?,
        agent: create.agent,
        test_run: None,
        accepted: Vec::new(),
        review: Work::new(Phase::Review),
        bug_rounds: Rounds::default(),
        resolving: Resolving::default(),
        blamed: Vec::new(),
        culprits: Vec::new(),
        confirmation: None,
        message: None,
        stale_reason: None,
        waivers: Vec::new(),
        block: None,
        standing: Standing::new(state.ledger.now),
    });
    let desk = &mut Desk::of(state)?;
    desk.record("release.created", format!("Created the release {key}: {title}"));
    create.requirements.iter().try_for_each(|member| add(desk, member))
}

/// Gives a finished `--ship` requirement a release of its own.
pub(super) fn ship(state: &mut State) -> Result<()> {
    let [it] = state.requirements.as_slice() else { return Ok(()) };
    if !it.ship || it.status != RequirementStatus::Ready || state.release.is_some() {
        return Ok(());
    }
    let own = CreateRelease {
        title: it.title.clone(),
        requirements: vec![it.key.clone()],
        autopilot: Some(it.autopilot),
        ..Default::default()
    };
    let key = it.key.first_free(|key| state.is_taken(&Owner::Release(key.clone())));
    create(state, &key, own)
}

pub(super) fn add(desk: &mut Desk, key: &Key) -> Result<()> {
    let found = desk.requirements.iter_mut().find(|it| it.key == *key);
    let member = found.ok_or_else(|| Error::not_found("requirement", key))?;
    requirement::check(member, RequirementAction::AddToRelease)?;
    if member.mode != desk.release.mode {
        let message =
            format!("`{key}` is {}, and the release is {}.", member.mode, desk.release.mode);
        return Err(Error::invalid(message).next("Put each mode in a release of its own."));
    }
    member.release = Some(desk.release.key.clone());
    let message = format!("{key} joined the release {}", desk.release.key);
    desk.ledger.record(&member.owner(), "requirement.joined", message);
    desk.release.members.push(key.clone());
    integration::go_stale(desk, &format!("{key} was added"));
    sync(desk)?;
    queue::yield_to_heads(desk);
    Ok(())
}

pub(in crate::rules) fn remove(desk: &mut Desk, key: &Key) -> Result<()> {
    if !desk.release.members.contains(key) {
        let message = format!("`{key}` is not in the release `{}`.", desk.release.key);
        return Err(Error::new(Code::NotFound, message).next(desk.command("show")));
    }
    desk.release.members.retain(|it| it != key);
    if desk.release.blamed.contains(key) {
        // The others of them fail only together with this one.
        desk.release.blamed.clear();
    }
    for repo in &mut desk.release.repos {
        repo.conflict.take_if(|it| it.with.contains(key));
    }
    let_go(desk, key);
    integration::go_stale(desk, &format!("{key} was removed"));
    if desk.release.members.is_empty() {
        desk.release.build = ReleaseStatus::Draft;
    }
    Ok(())
}

pub(super) fn drop_culprits(desk: &mut Desk) -> Result<()> {
    desk.release.culprits.clone().iter().try_for_each(|key| remove(desk, key))?;
    desk.release.bug_rounds = Rounds::default();
    if desk.release.mode == Mode::AiNative {
        desk.aim(ReleaseGoal::Ask);
    }
    Ok(())
}

/// A requirement that leaves a release waits for a person to give it another.
pub(super) fn let_go(desk: &mut Desk, key: &Key) {
    for member in desk.requirements.iter_mut().filter(|it| it.key == *key) {
        member.release = None;
        member.ship = false;
        let message = format!("{key} left the release {}", desk.release.key);
        desk.ledger.record(&member.owner(), "requirement.left", message);
    }
}

/// Derives the repos, the priority, the readiness and the culprits from the members.
pub(super) fn sync(desk: &mut Desk) -> Result<()> {
    let mut repos: Vec<ReleaseRepo> = Vec::new();
    for (member, feature) in
        desk.members().flat_map(|it| it.repos.iter().map(move |repo| (it, repo)))
    {
        let Feature { repo, target, .. } = feature;
        match repos.iter().find(|it| it.repo == *repo) {
            Some(known) if known.target == *target => {}
            Some(known) => {
                return Err(Error::invalid(format!(
                    "`{}` targets `{target}` in {repo}, and the release targets `{}`.",
                    member.key, known.target
                ))
                .next("Put each target in a release of its own."));
            }
            None => {
                let known = desk.release.repo(repo).cloned();
                let entry = known.unwrap_or_else(|| ReleaseRepo::new(repo.clone(), target.clone()));
                repos.push(ReleaseRepo { target: target.clone(), ..entry });
            }
        }
    }
    let ready = desk.members().all(|it| it.status == RequirementStatus::Ready);
    let priority = desk.members().map(|it| it.priority).min();
    desk.release.repos = repos;
    desk.release.culprits = culprits(desk);
    desk.release.members_ready = ready && priority.is_some();
    desk.release.priority = priority.unwrap_or(desk.release.priority);
    Ok(())
}

fn culprits(desk: &Desk) -> Vec<Key> {
    let release = &desk.release;
    if !release.blamed.is_empty() {
        return release.blamed.clone();
    }
    let conflicts =
        release.repos.iter().filter_map(|it| it.conflict.as_ref()?.requirement.as_ref());
    let bugs = desk.ledger.bugs.iter().filter(|it| it.status == BugStatus::Open);
    let suspects: Vec<_> = conflicts.chain(bugs.map(|it| &it.requirement)).collect();
    release.members.iter().filter(|key| suspects.contains(key)).cloned().collect()
}
