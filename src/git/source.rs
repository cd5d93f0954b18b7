//! The place that a repo comes from: a checkout, a bare repo or a URL.

use std::path::Path;

use super::command::Git;
use crate::disk;
use crate::model::{Branch, RepoKind, Sha, Toolchain};
use crate::secret::redact_url;
use crate::{Code, Error, Machine, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Located {
    /// The absolute path of a checkout's top or of a bare repo, or else the URL.
    pub url: String,
    pub kind: RepoKind,
    pub checkout: bool,
    /// What is checked out now, or the remote's `HEAD`. `None` when that is detached.
    pub branch: Option<Branch>,
}

/// Finds the repo at a URL, or at or above an absolute path.
pub async fn locate(machine: &Machine, location: &str, toolchain: &Toolchain) -> Result<Located> {
    // As git tells them apart: a URL has a colon before its first slash.
    if location.split('/').next().is_some_and(|it| it.contains(':')) && !location.starts_with('-') {
        return locate_remote(machine, location, toolchain).await;
    }
    let not_a_repo = |why: &str| {
        Error::new(Code::NotARepo, format!("{location} {why}"))
            .next("Give the path of a git checkout or a repo's URL, or run `git init` there. For a folder \
            with no version control: workspace repo add NAME PATH --plain")
    };
    let folder = Path::new(location);
    if !folder.is_absolute() || !disk::is_folder(folder).await {
        return Err(not_a_repo("is neither a folder nor a URL."));
    }
    let git = Git::new(machine, toolchain, folder);
    let top = git.attempt(&["rev-parse", "--show-toplevel"]).await?;
    if top.succeeded() {
        let (commit, branch) = tokio::try_join!(
            git.attempt(&["rev-parse", "--quiet", "--verify", "HEAD"]),
            git.attempt(&["branch", "--show-current"])
        )?;
        if !commit.succeeded() {
            return Err(no_commit(location));
        }
        return Ok(Located {
            url: top.text(),
            kind: RepoKind::Git,
            checkout: true,
            branch: branch.text().parse().ok(),
        });
    }
    let data = git.attempt(&["rev-parse", "--is-bare-repository", "--absolute-git-dir"]).await?;
    match data.text().split_once('\n') {
        Some(("true", bare)) => locate_remote(machine, bare, toolchain).await,
        Some((_, data)) if let Some(top) = data.strip_suffix("/.git") => {
            Box::pin(locate(machine, top, toolchain)).await
        }
        _ if data.mentions(&["not a git repository"]) => Err(not_a_repo("is not in a git repo.")),
        _ if top.mentions(&["dubious ownership"]) => {
            Err(not_a_repo(&format!("belongs to another user: {}", top.said()))
                .next("Make the folder yours, or tell git that you trust it."))
        }
        _ => Err(not_a_repo(&format!("cannot be used as a git repo: {}", top.said()))),
    }
}

async fn locate_remote(machine: &Machine, url: &str, toolchain: &Toolchain) -> Result<Located> {
    let Advertised { head, branches } = advertised(machine, url, toolchain).await?;
    let branch = match branches.as_slice() {
        [] => return Err(no_commit(&redact_url(url))),
        // A server's `HEAD` often names a default branch that nobody ever pushed.
        [(only, _)] => Some(only.clone()),
        _ => head.filter(|head| branches.iter().any(|(branch, _)| branch == head)),
    };
    Ok(Located { url: url.to_owned(), kind: RepoKind::Git, checkout: false, branch })
}

fn no_commit(location: &str) -> Error {
    Error::new(Code::NotARepo, format!("{location} has no commit yet."))
        .next("Make a first commit there.")
}

pub(super) struct Advertised {
    head: Option<Branch>,
    pub branches: Vec<(Branch, Sha)>,
}

pub(super) async fn advertised(
    machine: &Machine,
    url: &str,
    toolchain: &Toolchain,
) -> Result<Advertised> {
    let git = Git::at_top(machine, toolchain, machine.home.root());
    let ran = git.attempt(&["ls-remote", "--symref", "--", url, "HEAD", "refs/heads/*"]).await?;
    if !ran.succeeded() {
        return Err(ran.remote_error(url));
    }
    let branch = |name: &str| name.strip_prefix("refs/heads/")?.parse::<Branch>().ok();
    let text = ran.text();
    let lines = text.lines().filter_map(|line| line.split_once('\t'));
    Ok(Advertised {
        head: lines
            .clone()
            .find(|(_, name)| *name == "HEAD")
            .and_then(|(value, _)| branch(value.strip_prefix("ref: ")?)),
        branches: lines.filter_map(|(id, name)| Some((branch(name)?, id.parse().ok()?))).collect(),
    })
}
