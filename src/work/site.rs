//! One repo's part of an operation.

use std::path::PathBuf;

use futures_util::future::{BoxFuture, join_all};

use super::{Context, Lane, Turn};
use crate::git::{Mirror, Start, Worktree, listed, local, quoted};
use crate::model::*;
use crate::secret::Redactor;
use crate::{Code, Error, Machine, Result, disk, tools};

/// Marks a worktree in which `setup` has yet to succeed.
const BARE: &str = "bare";

#[derive(Clone)]
pub struct Site {
    pub context: Context,
    pub mirror: Mirror,
    /// Where its worktree belongs.
    pub path: PathBuf,
}

/// Works on all the repos at once. Each runs to its end even if another fails, so that none is
/// left half way. The first error is the result.
pub fn each<'a, 'f, I, T, F>(
    context: &Context,
    owner: &Owner,
    items: impl IntoIterator<Item = (&'a RepoName, I)>,
    work: impl Fn(Site, I) -> F,
) -> BoxFuture<'f, Result<PerRepo<T>>>
where
    F: Future<Output = Result<T>> + Send + 'f,
    T: Send + 'f,
{
    let mut parts = Vec::new();
    for (name, item) in items {
        let part = Site::new(context, owner, name).map(|it| (Box::pin(work(it.clone(), item)), it));
        parts.push(async move {
            let (part, site) = part?;
            Ok((site.name().clone(), site.blame(part.await).await?))
        });
    }
    Box::pin(async move { join_all(parts).await.into_iter().collect() })
}

/// [`each`] for all of a requirement's repos.
pub fn each_feature<'a, 'f, T, F>(
    context: &Context,
    requirement: &'a Requirement,
    work: impl Fn(Site, &'a Feature) -> F,
) -> BoxFuture<'f, Result<PerRepo<T>>>
where
    F: Future<Output = Result<T>> + Send + 'f,
    T: Send + 'f,
{
    each(context, &requirement.owner(), features(requirement), work)
}

/// Makes an error name its repo, and takes the secrets out of it.
pub async fn blame<T>(machine: &Machine, repo: &Repo, result: Result<T>) -> Result<T> {
    let mut error = match result {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    if error.entity.is_none() {
        error.message = format!("Repo `{}`: {}", repo.name, error.message);
        error = error.entity("repo", &repo.name);
    }
    let redactor = redactor(machine, repo).await?;
    error.message = redactor.redact(&error.message).into_owned();
    error.next = error.next.map(|next| redactor.redact(&next).into());
    Err(error)
}

pub async fn redacted(mirror: &Mirror, text: &str) -> Result<String> {
    Ok(redactor(mirror.machine(), mirror.repo()).await?.redact(text).into_owned())
}

async fn redactor(machine: &Machine, repo: &Repo) -> Result<Redactor> {
    let (machine, repo) = (machine.clone(), repo.clone());
    disk::blocking(move || Ok(Redactor::for_repo(&machine, &repo))).await
}

impl Site {
    pub fn new(context: &Context, owner: &Owner, repo: &RepoName) -> Result<Self> {
        let mirror = Mirror::new(&context.machine, context.settings.repo(repo)?);
        let path = context.machine.home.worktree(owner, repo);
        Ok(Self { context: context.clone(), mirror, path })
    }

    pub fn name(&self) -> &RepoName {
        self.mirror.name()
    }

    pub fn repo(&self) -> &Repo {
        self.mirror.repo()
    }

    pub fn machine(&self) -> &Machine {
        &self.context.machine
    }

    pub async fn blame<T>(&self, result: Result<T>) -> Result<T> {
        blame(self.machine(), self.repo(), result).await
    }

    pub async fn turn(&self, lane: Lane) -> Result<Turn> {
        self.context.host.turn(self.name(), lane).await
    }

    pub async fn note(&self, note: Note) -> Result<()> {
        self.context.host.note(self.name(), note).await
    }

    pub async fn progress(&self, words: impl Into<String>) -> Result<()> {
        self.note(Note::Progress(words.into())).await
    }

    /// Fetches, and gives the target's fresh tip.
    pub async fn sync(&self, target: &Branch) -> Result<Tip> {
        let _turn = self.turn(Lane::Git).await?;
        self.mirror.sync(target).await
    }

    /// The worktree, unless it has vanished.
    pub async fn find(&self) -> Result<Option<Worktree>> {
        let worktree = self.mirror.worktree(&self.path).await?;
        if let Some(worktree) = &worktree {
            worktree.recover().await?;
        }
        Ok(worktree)
    }

    pub async fn add(&self, start: Start<'_>) -> Result<Worktree> {
        let _turn = self.turn(Lane::Git).await?;
        let worktree = self.mirror.add_worktree(&self.path, start).await?;
        worktree.mark(BARE).await?;
        Ok(worktree)
    }

    pub async fn remove(&self) -> Result<()> {
        let _turn = self.turn(Lane::Git).await?;
        self.mirror.remove_worktree(&self.path).await
    }

    /// Removes the worktree, unless that would lose work. In a manual one a person works and
    /// tests, so the ignored files that they made are kept.
    pub async fn close(&self, key: &Key, mode: Mode) -> Result<()> {
        if let Some(worktree) = self.find().await? {
            refuse_unsaved(&worktree).await?;
            if mode == Mode::Manual {
                worktree.keep_aside(self.machine().home.kept(key, self.name())).await?;
            }
        }
        self.remove().await
    }

    /// The worktree, made again from its branch if it has vanished. A branch that has vanished
    /// too is put back at `last`.
    pub async fn open(&self, branch: &Branch, last: &Sha) -> Result<Worktree> {
        if let Some(worktree) = self.find().await? {
            return Ok(worktree);
        }
        if self.mirror.ours(branch).await?.is_none() {
            self.mirror.objects.set(&local(branch), last).await?;
        }
        self.add(Start::Branch(branch)).await
    }

    /// Copies the repo's `copy` files, and runs its `setup` if that is due.
    pub async fn provision(&self, worktree: &Worktree) -> Result<()> {
        let (repo, state) = (self.repo(), worktree.note("provision"));
        if repo.setup.is_some() || !repo.copy.is_empty() {
            let setup = tools::provision(self.machine(), repo, &worktree.path, &state);
            let (result, changed) = worktree.watching(setup).await?;
            let copied = disk::blocking(move || Ok(tools::copied(&state))).await?;
            worktree.claim(copied.into_iter().map(PathBuf::from).collect()).await?;
            result?;
            if !changed.is_empty() {
                let message = format!("Its setup changed tracked files: {}.", listed(&changed));
                return Err(Error::new(Code::Dirty, message).next(format!(
                    "Commit the up-to-date files on the target, or give a setup that leaves them \
                     alone (such as `npm ci` or `--locked`) with `workspace repo update {} --setup \
                     CMD`. Then undo what is left of the change in {} and try again.",
                    repo.name,
                    quoted(&worktree.path)
                )));
            }
        }
        worktree.unmark(BARE).await
    }

    /// The same, as a step that the operation's progress shows.
    pub async fn provision_aloud(&self, worktree: &Worktree) -> Result<()> {
        if self.repo().setup.is_some() {
            self.progress("running setup").await?;
        }
        self.provision(worktree).await
    }

    pub async fn provision_if_bare(&self, worktree: &Worktree) -> Result<()> {
        if worktree.is_marked(BARE).await { self.provision(worktree).await } else { Ok(()) }
    }

    /// A hook may need what `setup` installs, or be installed by it.
    pub async fn provision_for_hook(&self, worktree: &Worktree, hook: &str) -> Result<()> {
        if self.repo().setup.is_some() && worktree.may_have_hook(hook).await? {
            self.provision(worktree).await?;
        }
        Ok(())
    }

    /// Runs a check or the tests. One that changes the files it was to judge is void.
    pub async fn judge(
        &self,
        worktree: &Worktree,
        command: &str,
        purpose: tools::Purpose,
    ) -> Result<TestResult> {
        let machine = match purpose {
            tools::Purpose::Test => {
                self.machine().of_pool(self.context.settings.pool(Role::Testing)?)?
            }
            tools::Purpose::Setup | tools::Purpose::Check => self.machine().clone(),
        };
        let run = tools::run(&machine, self.repo(), &worktree.path, command, purpose);
        let (result, changed) = worktree.watching(run).await?;
        if changed.is_empty() {
            return result;
        }
        let message = format!("`{command}` changed tracked files: {}.", listed(&changed));
        Err(Error::new(Code::Dirty, message).next(format!(
            "Make the command leave them alone. Look with `{0} diff`, undo with `{0} restore .`, \
             then try again.",
            worktree.command()
        )))
    }
}

pub async fn refuse_dirt(worktree: &Worktree) -> Result<()> {
    let (status, head) = tokio::try_join!(worktree.status(), worktree.head())?;
    let (path, git) = (worktree.path.display(), worktree.command());
    let message = match (status.is_clean(), head.is_busy()) {
        (true, false) => return Ok(()),
        (true, true) => format!("A merge or rebase is under way in {path}."),
        (false, _) => format!("{path} has uncommitted changes: {}.", listed(&status.dirt())),
    };
    let next = format!("See `{git} status`. Commit, move or undo them, then try again.");
    Err(Error::new(Code::Dirty, message).next(next))
}

/// Refuses a worktree whose removal would lose work.
pub async fn refuse_unsaved(worktree: &Worktree) -> Result<()> {
    refuse_dirt(worktree).await?;
    let unpushed = worktree.unpushed_submodules().await?;
    if unpushed.is_empty() {
        return Ok(());
    }
    let (path, inside) = (worktree.path.display(), listed(&unpushed));
    Err(Error::new(Code::Dirty, format!("A submodule of {path} has unpushed work: {inside}."))
        .next("Push its commits and drop its stashes, then try again."))
}

/// Removes an owner's folder once nothing is left in it.
pub async fn remove_folder(context: &Context, owner: &Owner) {
    let _ = tokio::fs::remove_dir(context.machine.home.folder(owner)).await;
}

pub fn hook_refusal(what: &str, output: &str) -> Error {
    Error::new(Code::Git, format!("A git hook refused {what}:\n{output}"))
        .next("Mend what the hook names, then try again.")
}

pub fn features(requirement: &Requirement) -> Vec<(&RepoName, &Feature)> {
    requirement.repos.iter().map(|feature| (&feature.repo, feature)).collect()
}

pub fn unpublished(release: &Release) -> Vec<(&RepoName, &ReleaseRepo)> {
    release.repos.iter().filter(|it| it.published.is_none()).map(|it| (&it.repo, it)).collect()
}

/// A feature's branch and its last known commit.
pub fn prepared(feature: &Feature) -> Result<(&Branch, &Sha)> {
    let head = feature.change.as_ref().map(|change| &change.head.commit);
    feature.branch.as_ref().zip(head).ok_or_else(|| Error::internal("It was never prepared."))
}

pub fn integrated(repo: &ReleaseRepo) -> Result<(&Branch, &Integration)> {
    let found = repo.branch.as_ref().zip(repo.integration.as_ref());
    found.ok_or_else(|| Error::internal("It was never integrated."))
}
