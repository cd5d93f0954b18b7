//! Adding, changing and removing repos, each together with its mirror.

use std::path::Path;
use std::sync::Arc;

use workspace_core::model::*;
use workspace_core::rules::Origin;
use workspace_core::rules::settings::{RepoFields, SettingsChange};
use workspace_core::tools::{self, Scan};
use workspace_core::work::repo::{self as mirror, Located, ScanSource};
use workspace_core::work::{Lane, Turn};
use workspace_core::{Code, Error, Result};

use crate::repo;
use crate::tree::Tree;

#[derive(Clone)]
pub struct ReposHandle(pub(crate) Arc<Tree>);

/// What `ship` needs to know about a checkout before it registers anything.
pub struct Inspection {
    pub located: Located,
    /// The repo that is already registered for it.
    pub repo: Option<RepoName>,
    /// A name that no repo has.
    pub free_name: RepoName,
    pub scan: Scan,
}

impl ReposHandle {
    /// Fails for a folder that is no repo, has no commit, or has no git identity.
    pub async fn inspect(&self, path: &str, toolchain: &Toolchain) -> Result<Inspection> {
        let machine = &self.0.machine;
        let located = mirror::locate(machine, path, toolchain).await?;
        let top = Path::new(&located.url);
        let (scan, ()) = tokio::try_join!(
            mirror::scan(machine, ScanSource::Checkout(top, toolchain)),
            mirror::check_identity(machine, &located, toolchain),
        )?;
        let settings = self.0.store.settings();
        let repo = settings.repos.iter().find(|it| it.url == located.url).map(|it| it.name.clone());
        let wanted: Key =
            RepoName::from_folder(&top.file_name().unwrap_or_default().to_string_lossy())
                .as_str()
                .parse()?;
        let free = wanted.first_free(|name| {
            settings.repos.iter().any(|it| it.name.as_str().eq_ignore_ascii_case(name.as_str()))
        });
        Ok(Inspection { located, repo, free_name: free.as_str().parse()?, scan })
    }

    /// The repo exists only once its mirror does.
    pub async fn add(
        &self,
        name: RepoName,
        location: String,
        fields: RepoFields,
        origin: Origin,
    ) -> Result<()> {
        self.change(name.clone(), origin, async move |tree, origin| {
            let located = mirror::locate(
                &tree.machine,
                &location,
                &fields.toolchain.clone().unwrap_or_default(),
            )
            .await?;
            let base = fields.base.clone().or(located.branch.clone()).ok_or_else(|| {
                Error::new(
                    Code::NotARepo,
                    format!("The HEAD of {name} is not on a branch, so it has no default target."),
                )
                .next("Check out a branch, or name one with --base.")
            })?;
            let repo = configured(pointed(Repo::new(name, String::new(), base), located), fields)?;
            let add = SettingsChange::AddRepo(repo.clone());
            tree.store.check_configure(add.clone()).await?;
            mirror::sync(&tree.machine, &repo).await?;
            tree.store.configure(add, origin).await
        })
        .await
    }

    pub async fn update(
        &self,
        name: RepoName,
        location: Option<String>,
        fields: RepoFields,
        origin: Origin,
    ) -> Result<()> {
        self.change(name.clone(), origin, async move |tree, origin| {
            let old = tree.store.settings().repo(&name)?.clone();
            let mut repo = old.clone();
            if let Some(location) = location {
                let toolchain = fields.toolchain.as_ref().unwrap_or(&old.toolchain);
                repo = pointed(repo, mirror::locate(&tree.machine, &location, toolchain).await?);
            }
            let repo = configured(repo, fields)?;
            let update = SettingsChange::UpdateRepo(repo.clone());
            tree.store.check_configure(update.clone()).await?;
            if (&repo.url, &repo.remote, &repo.base) != (&old.url, &old.remote, &old.base) {
                mirror::sync(&tree.machine, &repo).await?;
            }
            tree.store.configure(update, origin).await
        })
        .await
    }

    pub async fn remove(&self, name: RepoName, origin: Origin) -> Result<()> {
        self.change(name.clone(), origin, async move |tree, origin| {
            let remove = SettingsChange::RemoveRepo(name.clone());
            tree.store.check_configure(remove.clone()).await?;
            mirror::remove(&tree.machine, tree.store.settings().repo(&name)?).await?;
            tree.store.configure(remove, origin).await
        })
        .await
    }

    /// Fetches the default target, and gives its tip.
    pub async fn sync(&self, name: &RepoName) -> Result<Tip> {
        let settings = self.0.store.settings();
        let repo = settings.repo(name)?;
        let _turn = repo::turn(&self.0, name, Lane::Git).await?;
        mirror::sync(&self.0.machine, repo).await
    }

    pub async fn scan(&self, name: &RepoName) -> Result<Scan> {
        self.sync(name).await?;
        mirror::scan(&self.0.machine, ScanSource::Registered(self.0.store.settings().repo(name)?))
            .await
    }

    /// Runs under the repo's turn, and to its end even if the caller goes away.
    async fn change<F: Future<Output = Result<()>> + Send>(
        &self,
        name: RepoName,
        origin: Origin,
        change: impl FnOnce(Arc<Tree>, Origin) -> F + Send + 'static,
    ) -> Result<()> {
        let tree = self.0.clone();
        tokio::spawn(async move {
            let _turn: Turn = repo::turn(&tree, &name, Lane::Git).await?;
            if tree.store.is_replay(origin.idempotency.clone()).await? {
                return Ok(());
            }
            change(tree, origin).await
        })
        .await?
    }
}

fn pointed(repo: Repo, located: Located) -> Repo {
    let copy_from = if located.checkout { Some(located.url.clone()) } else { repo.copy_from };
    Repo { url: located.url, checkout: located.checkout, copy_from, ..repo }
}

fn configured(repo: Repo, fields: RepoFields) -> Result<Repo> {
    let repo = fields.apply(repo)?;
    tools::check_globs(&repo.copy)?;
    if !repo.copy.is_empty()
        && !repo.copy_from.as_ref().is_some_and(|it| Path::new(it).is_absolute())
    {
        return Err(Error::invalid(format!("{} has no checkout to copy files from.", repo.name))
            .next("Name the folder, by its absolute path, with --copy-from."));
    }
    Ok(repo)
}
