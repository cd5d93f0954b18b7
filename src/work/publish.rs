//! Puts exactly the tested trees on their targets.

use super::deliver::{self, requests};
use super::site::{Site, each, hook_refusal, integrated, unpublished};
use super::test::has_moved;
use super::{Context, Lane, drift};
use crate::git::{Push, Worktree, with_trailers};
use crate::model::*;
use crate::{Code, Error, Result};

pub async fn verify(
    context: &Context,
    release: &Release,
    members: &[Requirement],
) -> Result<Outcome> {
    let drifts = drift::look(context, release, members).await?;
    if !drifts.is_empty() {
        return Ok(Outcome::Drifted(drifts));
    }
    let mut repos = unpublished(release);
    let landed = each(context, &release.owner(), repos.clone(), |site, repo| async move {
        drift::has_landed(&site, repo, &site.mirror.target(&repo.target).await?).await
    });
    let landed = landed.await?;
    repos.retain(|(name, _)| !landed[*name]);
    if let Err(drifts) = worktrees(context, release, &repos).await? {
        return Ok(Outcome::Drifted(drifts));
    }
    // Edits in a checkout are no reason not to ask: the person can put them away meanwhile.
    if release.mode == Mode::Manual || release.stage != Some(ReleaseStage::TestingCompleted) {
        each(context, &release.owner(), repos, deliver::check).await?;
    }
    Ok(Outcome::Done)
}

pub async fn publish(
    context: &Context,
    release: &Release,
    members: &[Requirement],
) -> Result<Outcome> {
    let (owner, mut repos) = (release.owner(), unpublished(release));
    let mut requests = requests::follow(context, release).await?;
    repos.retain(|(name, _)| !requests.contains_key(*name));
    let looked = each(context, &owner, repos.clone(), |site, repo| async move {
        let target = deliver::current_target(&site, repo).await?;
        if settle(&site, repo, &target).await? {
            return Ok(None);
        }
        drift::compare(&site, release, repo, members, &target).await.map(Some)
    });
    let looked = looked.await?;
    repos.retain(|(name, _)| looked[*name].is_some());
    let drifts: Vec<_> = looked.into_values().flatten().flatten().collect();
    if !drifts.is_empty() {
        return Ok(Outcome::Drifted(drifts));
    }
    let worktrees = &match worktrees(context, release, &repos).await? {
        Ok(worktrees) => worktrees,
        Err(drifts) => return Ok(Outcome::Drifted(drifts)),
    };

    // Every commit is made first, so that a signer or a hook cannot stop the release half way.
    let commits = each(context, &owner, repos.clone(), |site, repo| async move {
        let (_, integration) = integrated(repo)?;
        if integration.release.tree == integration.target.tree {
            return Ok(None);
        }
        deliver::check(site.clone(), repo).await?;
        let worktree = &worktrees[&repo.repo];
        for hook in ["commit-msg", "pre-push"] {
            site.provision_for_hook(worktree, hook).await?;
        }
        match deliver::way(&site, repo) {
            Deliver::Merge => make_commit(worktree, release, repo, members).await.map(Some),
            Deliver::Document | Deliver::Pr => Ok(Some(integration.release.clone())),
        }
    });
    let commits = commits.await?;
    for (name, repo) in &repos {
        let (Some(commit), site) = (&commits[*name], Site::new(context, &owner, name)?) else {
            continue;
        };
        let worktree = &worktrees[*name];
        let sent = match deliver::way(&site, repo) {
            Deliver::Merge if site.mirror.folder().is_some() => {
                let message = message(release, repo, members, "");
                Box::pin(deliver::write_back(&site, repo, commit, &message)).await
            }
            Deliver::Merge => push(&site, worktree, repo, commit).await,
            Deliver::Document => {
                deliver::write_documents(&site, release, repo, members).await.map(|()| None)
            }
            Deliver::Pr => {
                Box::pin(requests::open(&site, worktree, release, repo)).await.map(|request| {
                    requests.insert(repo.repo.clone(), request);
                    None
                })
            }
        };
        if let Some(drift) = site.blame(sent).await? {
            return Ok(Outcome::Drifted(vec![drift]));
        }
    }
    // Last, because a repo that counts as published locks the release.
    for (name, repo) in repos.iter().filter(|(name, _)| commits[*name].is_none()) {
        context.host.note(name, Note::Published(integrated(repo)?.1.target.commit.clone())).await?;
    }
    requests::link(context, release, &requests).await
}

/// Finds out what became of an earlier try's push, and says whether it landed.
async fn settle(site: &Site, repo: &ReleaseRepo, target: &Tip) -> Result<bool> {
    let Some(commit) = &repo.pushing else { return Ok(false) };
    if !drift::has_landed(site, repo, target).await? {
        let done =
            deliver::is_half_written(site, repo) && deliver::complete(site, repo, commit).await?;
        let note = if done { Note::Published(commit.clone()) } else { Note::NotPushed };
        return site.note(note).await.map(|()| done);
    }
    if target.commit == *commit {
        let _turn = site.turn(Lane::Git).await?;
        for checkout in site.mirror.checkouts_of(&repo.target).await? {
            checkout.follow(&integrated(repo)?.1.target, target).await?;
        }
    }
    // A folder's files may have been recorded anew, in a commit of their own.
    let is_ours = site.mirror.objects.contains(&target.commit, commit).await?;
    let published = if is_ours { commit } else { &target.commit };
    site.note(Note::Published(published.clone())).await.map(|()| true)
}

/// The release's worktrees, if each is clean and where it was tested.
async fn worktrees(
    context: &Context,
    release: &Release,
    repos: &[(&RepoName, &ReleaseRepo)],
) -> Result<Result<PerRepo<Worktree>, Vec<Drift>>> {
    let found = each(context, &release.owner(), repos.to_vec(), |site, repo| async move {
        let (branch, Integration { release, .. }) = integrated(repo)?;
        let worktree = site.open(branch, &release.commit).await?;
        Ok((has_moved(&worktree, &release.commit).await?, worktree))
    });
    let (mut worktrees, mut drifts) = (PerRepo::new(), Vec::new());
    for (repo, (moved, worktree)) in found.await? {
        drifts.extend(moved.then(|| Drift::ReleaseBranch { repo: repo.clone() }));
        worktrees.insert(repo, worktree);
    }
    Ok(if drifts.is_empty() { Ok(worktrees) } else { Err(drifts) })
}

fn message(release: &Release, repo: &ReleaseRepo, members: &[Requirement], lead: &str) -> String {
    release.message.clone().filter(|it| !it.trim().is_empty()).unwrap_or_else(|| {
        let here = members.iter().filter(|it| it.feature(&repo.repo).is_some());
        let titles: Vec<_> = here.map(|it| it.title.as_str()).collect();
        let (subject, body) = match titles.as_slice() {
            [only] => (*only, String::new()),
            _ => (&*release.title, titles.iter().map(|title| format!("\n- {title}")).collect()),
        };
        format!("{lead}{subject}\n{body}")
    })
}

async fn make_commit(
    worktree: &Worktree,
    release: &Release,
    repo: &ReleaseRepo,
    members: &[Requirement],
) -> Result<Tip> {
    let (branch, integration) = integrated(repo)?;
    let (squash, tree) = (worktree.mirror.repo().squash, &integration.release.tree);
    let parents = [&integration.target.commit, &integration.release.commit];
    // Message linters let a subject pass that begins as git's own does.
    let lead = if squash { String::new() } else { format!("Merge branch '{branch}': ") };
    let message = message(release, repo, members, &lead);
    let message = with_trailers(&message, &trailers(release, repo, integration))?;
    let made = worktree.commit_tree(tree, &parents[..if squash { 1 } else { 2 }], &message).await?;
    let commit = made.map_err(|output| {
        let next =
            format!("Give another with `{} -m MESSAGE`.", release.owner().command("publish"));
        hook_refusal("the commit message", &output).next(next)
    })?;
    Ok(Tip { commit, tree: tree.clone() })
}

/// They tie the commit to its evidence, for anyone who has only the repo.
fn trailers(release: &Release, repo: &ReleaseRepo, integration: &Integration) -> Vec<String> {
    let confirmation = release.confirmation.as_ref();
    let mut all = vec![("Release", release.key.to_string())];
    all.extend(integration.features.iter().map(|it| ("Requirement", it.requirement.to_string())));
    all.push(("Tree", integration.release.tree.to_string()));
    all.extend(release.test_run.map(|id| ("Test-Run", id.to_string())));
    all.extend(repo.untested.as_ref().map(|_| ("Tests", "waived".into())));
    all.extend(confirmation.and_then(|it| it.by.as_ref()).map(|by| ("Confirmed-By", by.name())));
    all.into_iter().map(|(name, value)| format!("Workspace-{name}: {value}")).collect()
}

/// Gives a drift if the target moved in the last moment.
async fn push(
    site: &Site,
    worktree: &Worktree,
    repo: &ReleaseRepo,
    to: &Tip,
) -> Result<Option<Drift>> {
    let (mirror, branch, from) = (&site.mirror, &repo.target, &integrated(repo)?.1.target);
    let _turn = site.turn(Lane::Git).await?;
    let checkouts = mirror.checkouts_of(branch).await?;
    // The pushes before this one took time, and so may another release's.
    for checkout in &checkouts {
        checkout.check(from, to).await?;
    }
    site.note(Note::Pushing(to.commit.clone())).await?;
    match worktree.push(branch, Some(&from.commit), &to.commit, &checkouts).await? {
        Push::Landed => {}
        Push::Refused(cause) => {
            site.note(Note::NotPushed).await?;
            return match mirror.sync(branch).await {
                Ok(now) if now.commit != from.commit => {
                    Ok(Some(Drift::Target { repo: repo.repo.clone() }))
                }
                _ => Err(suggest_requests(site, cause)),
            };
        }
        Push::Unknown(cause) => match mirror.sync(branch).await {
            Ok(now) if mirror.objects.contains(&now.commit, &to.commit).await? => {}
            _ => return Err(cause),
        },
    }
    for checkout in &checkouts {
        checkout.follow(from, to).await?;
    }
    site.note(Note::Published(to.commit.clone())).await.map(|()| None)
}

/// A server that refuses the target is most often protecting it.
fn suggest_requests(site: &Site, cause: Error) -> Error {
    if cause.code != Code::PushRefused
        || !cause.message.contains("remote rejected")
        || site.repo().checkout
    {
        return cause;
    }
    let next = format!(
        "{}\nIf the branch is protected, open a pull request instead: workspace repo update {} --deliver pr",
        cause.next.as_deref().unwrap_or_default(),
        site.name()
    );
    cause.next(next)
}
