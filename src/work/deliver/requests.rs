//! Opens a release's pull requests, and finds out what became of them.

use super::forge::{Forge, Found};
use crate::git::Worktree;
use crate::limits::{KIB, excerpt};
use crate::model::*;
use crate::work::Context;
use crate::work::finish::push_own;
use crate::work::site::{Site, each, integrated, unpublished};
use crate::{Code, Error, Result};

/// GitHub refuses a text of more than 65,536 characters.
const TEXT_BYTES: usize = 56 * KIB;

/// Asks the forge about the requests of earlier tries, and gives those that are merged or that
/// offer what is tested now. Fails for one that has been closed since.
pub async fn follow(context: &Context, release: &Release) -> Result<PerRepo<PullRequest>> {
    let repos = unpublished(release).into_iter();
    let asked: Vec<_> = repos.filter_map(|(name, it)| Some((name, (it, it.request()?)))).collect();
    let followed = each(context, &release.owner(), asked, |site, (repo, known)| async move {
        follow_one(&site, repo, known).await
    });
    Ok(followed.await?.into_iter().filter_map(|(name, it)| Some((name, it?))).collect())
}

async fn follow_one(
    site: &Site,
    repo: &ReleaseRepo,
    known: &PullRequest,
) -> Result<Option<PullRequest>> {
    // The person has chosen another way since it was closed.
    if super::way(site, repo) != Deliver::Pr {
        return site.note(Note::HandedOver(None)).await.map(|()| None);
    }
    let found = match known.number {
        Some(number) => Some(Forge::of(site).get(number).await?),
        None => find(site, repo).await?,
    };
    let Some(found) = found else { return site.note(Note::HandedOver(None)).await.map(|()| None) };
    let (tested, mut request) = (&integrated(repo)?.1.release, found.offering(&known.head));
    match found.state {
        RequestState::Closed if known.state == RequestState::Closed => Ok(None),
        RequestState::Closed => {
            record(site, &request).await?;
            let message = format!("{} was closed without a merge.", found.url);
            Err(Error::new(Code::RequestClosed, message).next(
                "Publishing again follows it if you have reopened it, and otherwise opens a new \
                 one. To give up, close the release's other requests too, and cancel it.",
            ))
        }
        RequestState::Merged => {
            let target = site.sync(&repo.target).await?;
            let objects = &site.mirror.objects;
            let commit = match found.merged {
                Some(commit) if objects.contains(&target.commit, &commit).await? => commit,
                _ => {
                    let message = format!(
                        "{} is merged, but `{}` does not hold the merge.",
                        found.url, repo.target
                    );
                    return Err(Error::new(Code::Remote, message).next("Try again in a moment."));
                }
            };
            request.differs = objects.tip(&commit).await?.tree != tested.tree;
            record(site, &request).await?;
            site.note(Note::Published(commit)).await.map(|()| Some(request))
        }
        _ => Ok((known.head == tested.commit).then_some(request)),
    }
}

/// The request that a try which was cut short may have opened.
async fn find(site: &Site, repo: &ReleaseRepo) -> Result<Option<Found>> {
    let (branch, integration) = integrated(repo)?;
    let ours = |it: &Found| match it.state {
        RequestState::Merged => it.head.as_ref() == Some(&integration.release.commit),
        state => state == RequestState::Open,
    };
    Ok(Forge::of(site).between(branch, &repo.target).await?.into_iter().find(ours))
}

/// Pushes the tested release branch, and opens its request unless there is one.
pub async fn open(
    site: &Site,
    worktree: &Worktree,
    release: &Release,
    repo: &ReleaseRepo,
) -> Result<PullRequest> {
    let (branch, Integration { release: Tip { commit: head, .. }, .. }) = integrated(repo)?;
    push_own(worktree, branch, head).await?;
    let state = RequestState::Opening;
    let intent = PullRequest { state, head: head.clone(), number: None, url: None, differs: false };
    record(site, &intent).await?;
    if let Some(found) = find(site, repo).await? {
        return Ok(found.offering(head));
    }
    let text = excerpt(&super::report(site, release).await?, TEXT_BYTES);
    let cause = match Forge::of(site).open(branch, &repo.target, &release.title, &text).await {
        Ok(found) => return Ok(found.offering(head)),
        Err(cause) => cause,
    };
    // The answer may have been lost, and not the request.
    match find(site, repo).await {
        Ok(Some(found)) => Ok(found.offering(head)),
        Ok(None) => site.note(Note::HandedOver(None)).await.and(Err(cause)),
        Err(_) => Err(cause),
    }
}

/// Makes each request that is new, or has a new neighbour, name the others. Only then does it
/// count as open. Gives how the publish ends.
pub async fn link(
    context: &Context,
    release: &Release,
    requests: &PerRepo<PullRequest>,
) -> Result<Outcome> {
    let open: Vec<_> = requests.iter().filter(|(_, it)| it.state != RequestState::Merged).collect();
    let known = |name: &RepoName| release.repo(name).and_then(ReleaseRepo::request);
    if open.iter().any(|(name, request)| known(name) != Some(request)) {
        let linked = each(context, &release.owner(), open.clone(), |site, request| async move {
            let others = release.repos.iter().map(|it| &it.repo).filter(|it| *it != site.name());
            let line = |name| {
                Some(format!("- {name}: {}\n", requests.get(name).or(known(name))?.url.as_ref()?))
            };
            let others: String = others.filter_map(line).collect();
            let is_updated = known(site.name()).is_some_and(|it| it.head != request.head);
            if let Some(number) = request.number.filter(|_| is_updated || !others.is_empty()) {
                let mut text = excerpt(&super::report(&site, release).await?, TEXT_BYTES);
                if !others.is_empty() {
                    text += &format!("\n## Tested together with\n\n{others}");
                }
                Forge::of(&site).describe(number, &text).await?;
            }
            Ok(())
        });
        linked.await?;
        for (name, request) in &open {
            record(&Site::new(context, &release.owner(), name)?, request).await?;
        }
    }
    Ok(if open.is_empty() { Outcome::Done } else { Outcome::AwaitsMerge })
}

/// Whether a request is no longer open, or a person must mend the client before we can tell.
pub async fn has_news(context: &Context, release: &Release) -> Result<bool> {
    for (name, repo) in unpublished(release) {
        let Some(number) = repo.request().and_then(|it| it.number) else { continue };
        match Forge::of(&Site::new(context, &release.owner(), name)?).get(number).await {
            Ok(found) if found.state == RequestState::Open => {}
            Err(error) if !matches!(error.code, Code::SignIn | Code::NoClient) => {
                return Err(error);
            }
            _ => return Ok(true),
        }
    }
    Ok(false)
}

async fn record(site: &Site, request: &PullRequest) -> Result<()> {
    site.note(Note::HandedOver(Some(Handover::Pr(request.clone())))).await
}

impl Found {
    fn offering(&self, head: &Sha) -> PullRequest {
        let (number, url) = (Some(self.number), Some(self.url.clone()));
        PullRequest { state: self.state, head: head.clone(), number, url, differs: false }
    }
}
