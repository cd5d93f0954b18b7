//! On autopilot a coder resolves a conflict, a bounded number of times. Otherwise a person does.
//!
//! One with the target is resolved on the member's own branch. One between members is resolved in
//! the release's worktree and kept with the release, so no feature branch gets another's code.

use super::{Desk, integration};
use crate::model::*;
use crate::rules::{requirement, text};
use crate::{Code, Error, Result};

/// Tries at one conflict before a person is asked.
const TRIES: u32 = 3;

/// An integration has stopped. Gives the error to record on it.
pub(super) fn found(desk: &mut Desk) -> Error {
    let conflicts = || desk.release.repos.iter().filter_map(|it| Some((it, it.conflict.as_ref()?)));
    let said = conflicts().map(|(repo, it)| describe(repo, it)).collect::<Vec<_>>().join("\n");
    let tries: Option<Vec<_>> = conflicts().map(|(repo, it)| for_a_coder(desk, repo, it)).collect();
    desk.release.build = ReleaseStatus::Failed;
    let Some(tries) = tries.filter(|it| desk.release.autopilot && !it.is_empty()) else {
        return hand_over(desk, BlockReason::Conflict, said);
    };
    let resolving = &desk.release.resolving;
    let used = |one: &Try| resolving.tries.iter().filter(|it| *it == one).count() as u32;
    let used = tries.iter().map(used).max().unwrap_or(0);
    if used >= TRIES.saturating_add(resolving.granted) {
        let message = format!("{said}\nThe coder has not resolved that in {used} tries.");
        return hand_over(desk, BlockReason::ConflictRounds, message);
    }

    desk.record("release.conflict", &said);
    let (with_target, between): (Vec<_>, _) = tries.into_iter().partition(|it| it.with_target);
    if with_target.is_empty() {
        desk.release.resolving.next = Some(ResolvingStep::Write);
        desk.release.resolving.tries.extend(between);
    } else {
        // What the others conflict with may change, so they wait for the next integration.
        take_in_targets(desk, &with_target);
        desk.release.resolving.tries.extend(with_target);
    }
    let error = Error::new(Code::Conflict, format!("{said}\nThe coder is resolving that."));
    error.entity("release", &desk.release.key).next(desk.command("show"))
}

fn for_a_coder(desk: &Desk, repo: &ReleaseRepo, conflict: &Conflict) -> Option<Try> {
    let member = desk.members().find(|it| Some(&it.key) == conflict.requirement.as_ref())?;
    // Once a repo is published no member may change, so the release resolves this kind too.
    let with_target = conflict.target.is_some() && !desk.release.has_pushed();
    let (repo, requirement) = (repo.repo.clone(), member.key.clone());
    (member.autopilot || !with_target).then_some(Try { repo, requirement, with_target })
}

fn take_in_targets(desk: &mut Desk, tries: &[Try]) {
    let mut keys = Vec::new();
    for member in desk.requirements.iter_mut() {
        let target = |it: &Try| {
            Some((it.repo.clone(), desk.release.repo(&it.repo)?.conflict.as_ref()?.target.clone()?))
        };
        let own = tries.iter().filter(|it| it.requirement == member.key);
        let commits: PerRepo<Sha> = own.filter_map(target).collect();
        if !commits.is_empty() {
            requirement::take_in_target(member, desk.ledger, commits);
            keys.push(member.key.clone());
        }
    }
    let reason = format!("the conflict of {} with the target is being resolved", text::list(keys));
    integration::go_stale(desk, &reason);
}

fn hand_over(desk: &mut Desk, reason: BlockReason, message: String) -> Error {
    let (show, integrate) = (desk.command("show"), desk.command("integrate"));
    let mut next = vec![
        format!("Its worktree is named by: {show}"),
        format!("Resolve it there, `git add` the files, then: {integrate} --continue"),
    ];
    if reason == BlockReason::ConflictRounds {
        let findings = desk.release.resolving.findings;
        next.extend(findings.map(|id| format!("workspace artifact show {id}")));
        next.push(desk.command("unblock") + " --rounds N");
    }
    let member =
        desk.release.repos.iter().find_map(|it| it.conflict.as_ref()?.requirement.as_ref());
    next.push(match member {
        _ if desk.release.has_pushed() => desk.command("cancel") + " --reason TEXT",
        Some(member) => format!("{} {member}", desk.command("remove-req")),
        // It is a commit made by hand that conflicts.
        None => format!("To discard that commit: {integrate} --force"),
    });
    let error = Error::new(Code::Conflict, &message).next(next.join("\n"));
    desk.block(Block { code: Some(Code::Conflict), ..Block::new(reason, message, next) });
    error.entity("release", &desk.release.key).state(ReleaseStatus::Failed)
}

fn describe(repo: &ReleaseRepo, conflict: &Conflict) -> String {
    let ours = conflict.requirement.as_ref().map_or("a commit made by hand".into(), Key::to_string);
    let theirs = match conflict.with.as_slice() {
        members if conflict.target.is_none() && !members.is_empty() => text::list(members),
        _ => format!("the target `{}`", repo.target),
    };
    let refusal = conflict.refusal.as_ref().map(|it| format!("\n{it}")).unwrap_or_default();
    let files = text::list(&conflict.files);
    format!("In {}, {ours} conflicts with {theirs}: {files}{refusal}", repo.repo)
}

/// Starts the next thing that a release which is not integrated needs.
pub(super) fn go_on(desk: &mut Desk) {
    match desk.release.resolving.next {
        None => integration::start(desk, Rebuild::Clean),
        Some(ResolvingStep::Take) => integration::start(desk, Rebuild::Resolved),
        Some(ResolvingStep::Write) => {
            let session = desk.release.resolving.session.clone();
            if let Some(job) = desk.enqueue(JobKind::ResolveConflict) {
                job.session = session;
            }
        }
    }
}

pub(super) fn resolved(desk: &mut Desk, job: &Job, output: CodingOutput) -> Result<()> {
    let blocker = text::optional("blocker", &output.blocker.unwrap_or_default())?;
    // A session stays behind with its folder, which depends on the repos that conflict.
    desk.release.resolving.session = job.session.clone().filter(|_| desk.release.repos.len() == 1);
    desk.release.resolving.next = blocker.is_empty().then_some(ResolvingStep::Take);
    if !blocker.is_empty() {
        let blocker = crate::limits::excerpt(&blocker, crate::limits::EXCERPT_BYTES);
        let message = format!("The coder cannot resolve the conflict.\n{blocker}");
        hand_over(desk, BlockReason::Conflict, message);
    }
    Ok(())
}

/// A review has failed. Has the coder redo its resolutions that no review has passed, if there
/// are any, and says whether there were.
pub(super) fn redo(desk: &mut Desk, findings: ArtifactId) -> bool {
    let mut any = false;
    for repo in desk.release.repos.iter_mut().filter(|it| it.published.is_none()) {
        for it in repo.integration.iter().flat_map(|it| &it.resolutions).filter(|it| it.by_agent) {
            any |= !*repo.judged.entry(it.record.clone()).or_insert(false);
        }
    }
    if any {
        desk.release.resolving.findings = Some(findings);
        integration::go_stale(desk, "the resolution of a conflict failed its review");
    }
    any
}
