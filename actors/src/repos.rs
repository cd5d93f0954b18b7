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
        if let Some(found) = self.inspect_folder(path).await? {
            return Ok(found);
        }
        let located = mirror::locate(machine, path, toolchain).await?;
        let top = Path::new(&located.url);
        let (scan, ()) = tokio::try_join!(
            mirror::scan(machine, ScanSource::Checkout(top, toolchain)),
            mirror::check_identity(machine, &located, toolchain),
        )?;
        let settings = self.0.store.settings();
        let stands_for =
            |it: &&Repo| it.deliver == Deliver::Pr && it.copy_from.as_ref() == Some(&located.url);
        let repo = settings.repos.iter().find(|it| it.url == located.url);
        let repo = repo.or(settings.repos.iter().find(stands_for)).map(|it| it.name.clone());
        let wanted: Key =
            RepoName::from_folder(&top.file_name().unwrap_or_default().to_string_lossy())
                .as_str()
                .parse()?;
        let free = wanted.first_free(|name| {
            settings.repos.iter().any(|it| it.name.as_str().eq_ignore_ascii_case(name.as_str()))
        });
        Ok(Inspection { located, repo, free_name: free.as_str().parse()?, scan })
    }

    /// A plain folder or an SVN working copy is known only once it has been added.
    async fn inspect_folder(&self, path: &str) -> Result<Option<Inspection>> {
        let (settings, path) = (self.0.store.settings(), Path::new(path));
        let holding = settings
            .repos
            .iter()
            .filter(|it| it.kind != RepoKind::Git && path.starts_with(&it.url));
        let Some(repo) = holding.max_by_key(|it| it.url.len()) else { return Ok(None) };
        let mut between = path.ancestors().take_while(|it| *it != Path::new(&repo.url));
        if between.any(|it| it.join(".git").exists()) {
            return Ok(None);
        }
        let Repo { name, url, kind, base, .. } = repo.clone();
        let located = Located { url, kind, checkout: false, branch: Some(base) };
        Ok(Some(Inspection {
            located,
            scan: self.scan(&name).await?,
            repo: Some(name.clone()),
            free_name: name,
        }))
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
            let kind = if fields.plain == Some(true) { RepoKind::Plain } else { RepoKind::Git };
            let new = Repo { kind, ..Repo::new(name.clone(), String::new(), "main".parse()?) };
            let (repo, located) =
                mirror::point(&tree.machine, fields.clone().apply(new)?, &location).await?;
            let base = fields.base.clone().or(located.branch.clone()).ok_or_else(|| {
                Error::new(
                    Code::NotARepo,
                    format!("The HEAD of {name} is not on a branch, so it has no default target."),
                )
                .next("Check out a branch, or name one with --base.")
            })?;
            let repo = configured(Repo { base, ..repo }, fields)?;
            let add = SettingsChange::AddRepo(repo.clone());
            tree.store.check_configure(add.clone()).await?;
            mirror::sync(&tree.machine, &repo).await?;
            tree.store.configure(add, origin).await?;
            tokio::spawn(async move {
                if let Ok(_turn) = repo::turn(&tree, &name, Lane::Git).await {
                    mirror::stock(&tree.machine, &repo).await;
                }
            });
            Ok(())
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
            let mut repo = fields.clone().apply(old.clone())?;
            let to_remote = repo.checkout && repo.deliver == Deliver::Pr;
            if let Some(location) = location.or(to_remote.then(|| old.url.clone())) {
                repo = mirror::point(&tree.machine, repo, &location).await?.0;
            }
            if repo.kind != old.kind {
                let message =
                    format!("{name} is a {} repo, and that is a {} one.", old.kind, repo.kind);
                return Err(Error::invalid(message).next("Add it as a repo of its own."));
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
