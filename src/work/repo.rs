//! Adding, refreshing and removing a repo.

use std::path::Path;

use super::site::blame;
pub use crate::git::Located;
use crate::git::{self, Git, Mirror, Objects, quoted};
use crate::model::{Deliver, Repo, RepoKind, Tip, Toolchain};
use crate::secret::Redactor;
use crate::{Code, Error, Machine, Result, disk, tools};

/// Finds the repo at a URL, or at or above an absolute path.
pub async fn locate(machine: &Machine, location: &str, toolchain: &Toolchain) -> Result<Located> {
    git::locate(machine, location, toolchain).await.map_err(|mut error| {
        error.message = Redactor::for_repos(machine, []).redact(&error.message).into_owned();
        error
    })
}

/// The same for a repo that is being added or moved, which may also be a folder. Pull requests go
/// to a checkout's remote, so for them that is the repo.
pub async fn point(machine: &Machine, repo: Repo, location: &str) -> Result<(Repo, Located)> {
    let mut located = match repo.kind {
        RepoKind::Plain => git::locate_folder(machine, location, RepoKind::Plain).await?,
        _ if git::is_svn(location).await => {
            git::locate_folder(machine, location, RepoKind::Svn).await?
        }
        _ => locate(machine, location, &repo.toolchain).await?,
    };
    let has_files = located.checkout || located.kind != RepoKind::Git;
    let copy_from = if has_files { Some(located.url.clone()) } else { repo.copy_from };
    if located.checkout && repo.deliver == Deliver::Pr {
        let git = Git::at_top(machine, &repo.toolchain, Path::new(&located.url));
        let url = git.attempt(&["config", "--get", &format!("remote.{}.url", repo.remote)]).await?;
        if !url.succeeded() {
            let message = format!(
                "{} has no remote `{}` to open pull requests on.",
                located.url, repo.remote
            );
            return Err(Error::invalid(message)
                .next("Name its remote with --remote, or give the repo's URL."));
        }
        located = locate(machine, &url.text(), &repo.toolchain).await?;
    }
    let Located { url, kind, checkout, .. } = located.clone();
    Ok((Repo { url, kind, checkout, copy_from, ..repo }, located))
}

/// Makes the mirror if it is missing, applies the repo's settings, and gives the fresh tip of its
/// base branch. The caller holds the git turn.
pub async fn sync(machine: &Machine, repo: &Repo) -> Result<Tip> {
    blame(machine, repo, Box::pin(Mirror::new(machine, repo).sync(&repo.base)).await).await
}

/// Checks out a new repo's files before anyone waits for them. The caller holds the git turn.
pub async fn stock(machine: &Machine, repo: &Repo) {
    if let Err(cause) = Mirror::new(machine, repo).stock_spare().await {
        tracing::debug!(repo = %repo.name, code = %cause.code, "made no spare");
    }
}

/// Removes the mirror and the baseline, unless that would lose work. The caller holds the git turn.
pub async fn remove(machine: &Machine, repo: &Repo) -> Result<()> {
    let (mirror, baseline) = (Mirror::new(machine, repo), machine.home.baseline(&repo.name));
    let removed = async {
        if mirror.exists().await {
            refuse_loss(&mirror, &baseline).await?;
            mirror.remove().await?;
        }
        disk::remove_all(&baseline).await
    };
    blame(machine, repo, Box::pin(removed).await).await
}

async fn refuse_loss(mirror: &Mirror, baseline: &Path) -> Result<()> {
    let baseline = tokio::fs::canonicalize(baseline).await.ok();
    let mut worktrees = mirror.worktree_paths().await?;
    worktrees.retain(|path| Some(path) != baseline.as_ref());
    if !worktrees.is_empty() {
        let message = format!("It still has worktrees: {}.", git::listed(&worktrees));
        return Err(
            Error::new(Code::InUse, message).next("Save what you need from them, and delete them.")
        );
    }
    // They may have been pushed since we last looked. A source that is gone changes nothing.
    if !mirror.sole_copies().await?.is_empty() {
        let _ = mirror.fetch().await;
    }
    let refs = mirror.sole_copies().await?;
    if refs.is_empty() {
        return Ok(());
    }
    // Not a push: the source may be no git repo, and a saved commit may hold a secret.
    let (git, names) =
        (format!("git --git-dir {}", quoted(mirror.path())), shell_words::join(&refs));
    let message = format!("Only its mirror has the commits of {}.", refs.join(", "));
    Err(Error::new(Code::InUse, message).next(format!(
        "To keep them, run `{git} bundle create {}.bundle {names}`.\nThen drop them with \
         `printf 'delete %s\\n' {names} | {git} update-ref --stdin`, and try again.",
        mirror.name()
    )))
}

pub async fn check_identity(
    machine: &Machine,
    located: &Located,
    toolchain: &Toolchain,
) -> Result<()> {
    let checkout = located.checkout.then(|| Path::new(&located.url));
    Git::at_top(machine, toolchain, checkout.unwrap_or(machine.home.root()))
        .check_identity(checkout)
        .await
}

pub enum ScanSource<'a> {
    /// The top of a checkout, at its `HEAD`.
    Checkout(&'a Path, &'a Toolchain),
    /// The base branch, as last fetched.
    Registered(&'a Repo),
}

pub async fn scan(machine: &Machine, source: ScanSource<'_>) -> Result<tools::Scan> {
    match source {
        ScanSource::Checkout(top, toolchain) => {
            let git = Git::at_top(machine, toolchain, top);
            let (head, ignored) = tokio::try_join!(git.run(&["rev-parse", "HEAD"]), git.ignored())?;
            Objects::new(top).files(&head.text().parse()?, ignored, |it| tools::scan(it)).await
        }
        ScanSource::Registered(repo) => {
            let mirror = Mirror::new(machine, repo);
            let scan = async {
                let ignored = match mirror.checkout() {
                    Some(top) => Git::at_top(machine, &repo.toolchain, top).ignored().await?,
                    None => Vec::new(),
                };
                let tip = mirror.target(&repo.base).await?;
                mirror.objects.files(&tip.commit, ignored, |it| tools::scan(it)).await
            };
            blame(machine, repo, scan.await).await
        }
    }
}
