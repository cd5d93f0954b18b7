//! The worktrees before and after an agent's run.

use super::site::{each, each_feature, integrated, prepared, refuse_dirt};
use super::test::has_moved;
use super::{Context, Scope, resolver, vacated};
use crate::git::{Position, Worktree};
use crate::model::*;
use crate::{Code, Error, Result};

/// How the worktrees stood when a read-only run began.
#[derive(Clone, Debug, Default)]
pub struct Scene(PerRepo<Position>);

#[derive(Clone, Debug, PartialEq)]
pub enum Aftermath {
    Untouched,
    /// A read-only run made changes. They are in these refs, and the worktrees are as before.
    SetAside {
        refs: Vec<String>,
    },
    /// A reviewer made commits. They are kept, so what it judged is no longer what is there.
    Moved,
}

/// `None` if the worktrees do not hold the commits that the job is to judge.
pub async fn before_run(context: &Context, scope: &Scope, kind: JobKind) -> Result<Option<Scene>> {
    vacated(context, scope).await?;
    let positions = match scope {
        Scope::Requirement(requirement) => {
            Box::pin(before_feature(context, requirement, kind)).await?
        }
        Scope::Release { release, .. } if kind == JobKind::ResolveConflict => {
            return Ok(resolver::adopt(context, release).await?.then(Scene::default));
        }
        Scope::Release { release, .. } => Box::pin(before_release(context, release)).await?,
    };
    let positions = positions.into_iter().map(|(repo, position)| Some((repo, position?)));
    let positions: Option<_> = positions.collect();
    Ok(if kind.writes() { Some(Scene::default()) } else { positions.map(Scene) })
}

async fn before_feature(
    context: &Context,
    requirement: &Requirement,
    kind: JobKind,
) -> Result<PerRepo<Option<Position>>> {
    each_feature(context, requirement, |site, feature| async move {
        let (branch, commit) = prepared(feature)?;
        let worktree = site.open(branch, commit).await?;
        if !matches!(kind, JobKind::Analysis | JobKind::AnalysisReview) {
            site.provision_if_bare(&worktree).await?;
        }
        if kind.writes() {
            // The agent may commit by itself, under the hooks and the name that hold by now.
            return site.mirror.configure().await.map(|()| None);
        }
        let position = worktree.bookmark().await?;
        let head = &position.head;
        let is_as_recorded =
            position.files.is_none() && !head.is_busy() && head.is_on(branch) && head.is_at(commit);
        Ok((is_as_recorded || !judges_code(kind)).then_some(position))
    })
    .await
}

async fn before_release(context: &Context, release: &Release) -> Result<PerRepo<Option<Position>>> {
    let repos = release.repos.iter().filter(|it| it.integration.is_some());
    let repos: Vec<_> = repos.map(|it| (&it.repo, it)).collect();
    each(context, &release.owner(), repos, |site, repo| async move {
        let (branch, Integration { release, .. }) = integrated(repo)?;
        let had_vanished = site.find().await?.is_none();
        let worktree = site.open(branch, &release.commit).await?;
        if had_vanished {
            site.provision(&worktree).await?;
        }
        let moved = has_moved(&worktree, &release.commit).await?;
        Ok((!moved).then_some(Position { head: worktree.head().await?, files: None }))
    })
    .await
}

fn judges_code(kind: JobKind) -> bool {
    matches!(kind, JobKind::StepReview | JobKind::FinalReview)
}

/// Also for a run that failed or was cancelled.
pub async fn after_run(
    context: &Context,
    scope: &Scope,
    kind: JobKind,
    scene: Scene,
) -> Result<Aftermath> {
    if let (Scope::Release { release, .. }, JobKind::ResolveConflict) = (scope, kind) {
        vacated(context, scope).await?;
        resolver::adopt(context, release).await?;
    }
    if kind.writes() {
        return Ok(Aftermath::Untouched);
    }
    vacated(context, scope).await?;
    let owner = scope.owner();
    let all = each(context, &owner, &scene.0, |site, before| async move {
        // It is made again before the next run, but this one judged nothing.
        let Some(worktree) = site.find().await? else { return Ok(Aftermath::Moved) };
        match scope {
            Scope::Requirement(_) => restore(&worktree, before, kind).await,
            Scope::Release { .. } => refuse_change(&worktree, before).await,
        }
    });
    let mut saved = Vec::new();
    for aftermath in all.await?.into_values() {
        match aftermath {
            Aftermath::Untouched => {}
            Aftermath::SetAside { refs } => saved.extend(refs),
            Aftermath::Moved => return Ok(Aftermath::Moved),
        }
    }
    Ok(if saved.is_empty() { Aftermath::Untouched } else { Aftermath::SetAside { refs: saved } })
}

async fn restore(worktree: &Worktree, before: &Position, kind: JobKind) -> Result<Aftermath> {
    let (mirror, now) = (&worktree.mirror, worktree.position().await?);
    if now == *before {
        return Ok(Aftermath::Untouched);
    }
    if judges_code(kind) && now.head != before.head {
        if now.files.is_some() && !now.head.is_busy() {
            worktree.save(&now).await?;
            worktree.go_back(&Position { head: now.head, files: None }).await?;
        }
        return Ok(Aftermath::Moved);
    }
    let mut refs = Vec::from_iter(worktree.save(&now).await?);
    // The run may have committed on our branch and then left it.
    if let Some(name) = &before.head.branch
        && now.head.branch != before.head.branch
        && let Some(tip) = mirror.objects.get(name).await?
        && !before.head.is_at(&tip)
    {
        refs.push(mirror.save(&worktree.label(), &tip).await?);
    }
    worktree.go_back(before).await?;
    Ok(Aftermath::SetAside { refs })
}

async fn refuse_change(worktree: &Worktree, before: &Position) -> Result<Aftermath> {
    refuse_dirt(worktree).await?;
    if worktree.head().await? == before.head {
        return Ok(Aftermath::Untouched);
    }
    let message = format!("A read-only run moved `HEAD` in {}.", worktree.path.display());
    let next = format!("See `{} reflog`. Then integrate the release again.", worktree.command());
    Err(Error::new(Code::Dirty, message).next(next))
}
