//! Puts a home back to the state of a backup, and deletes nothing that it replaces.
//!
//! The database changes last, so a restore that was cut short can be run again.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::backup::{backup, scratch};
use super::{WORKTREE_GROUPS, listed};
use crate::disk::{blocking, failed, remove_all};
use crate::git::Mirror;
use crate::store::{self, Archive, Refs, Store, backup_path};
use crate::{Code, Error, Machine, Result, process, work};

#[derive(Debug, Default, Serialize)]
pub struct Restored {
    /// The state that it replaced.
    pub saved: Option<String>,
    /// Where the worktrees and mirrors are that do not fit the backup.
    pub set_aside: Vec<String>,
    /// The repos whose branches could not be put back.
    pub problems: Vec<Error>,
}

/// A backup that has passed its checks.
pub struct Checked(Archive);

/// Changes nothing, so the daemon may still run.
pub async fn check(machine: &Machine, backup: PathBuf) -> Result<Checked> {
    let database = machine.home.database();
    blocking(move || {
        store::refuse_foreign(&database)?;
        Archive::read(&backup, &database).map(Checked)
    })
    .await
}

/// The caller holds the home's lock.
pub async fn restore(machine: &Machine, Checked(mut archive): Checked) -> Result<Restored> {
    let home = &machine.home;
    process::end_strays(home.root().into()).await;
    let work = home.root().join("work");
    let kept = home.root().join("kept").join(store::backup_name("restore").trim_end_matches(".db"));
    let mut aside = Aside { work: work.clone(), kept, paths: Vec::new() };
    let saved = save_current(machine, &mut aside).await?;

    let mut repos = Vec::new();
    for repo in archive.repos()? {
        repos.push((Mirror::new(machine, &repo), archive.refs(&repo.name)?));
    }
    // A repo that was added since the backup could be added again, and find its old branches.
    for path in listed(home.mirrors()).await? {
        if repos.iter().all(|(mirror, _)| mirror.path() != path) {
            aside.take(&path)?;
        }
    }
    for group in WORKTREE_GROUPS {
        for folder in listed(work.join(group)).await? {
            clear(&folder, &repos, &mut aside).await?;
        }
    }
    // They hold nobody's work, and may belong to a mirror that has gone.
    remove_all(work.join("baselines")).await?;

    let mut problems = Vec::new();
    for (mirror, refs) in &repos {
        let (name, file) = (mirror.name().clone(), scratch(machine)?);
        let copy = move || archive.copy_pack(&name, &file).map(|()| (archive, file));
        let pack;
        (archive, pack) = blocking(copy).await?;
        if let Err(problem) = put_back(mirror, refs, pack).await {
            let message =
                format!("The branches of `{}` were not restored. {problem}", mirror.name());
            let next = "Mend that, then restore the same backup again.";
            problems.push(Error { message, ..problem }.next(next));
        }
    }
    let database = home.database();
    blocking(move || archive.install(&database)).await?;
    Ok(Restored { saved, set_aside: aside.paths, problems })
}

/// As a backup. A database or a mirror that cannot be read is moved away as it is.
async fn save_current(machine: &Machine, aside: &mut Aside) -> Result<Option<String>> {
    let database = machine.home.database();
    if !database.exists() {
        return Ok(None);
    }
    let path = backup_path(&database, "before-restore")?;
    loop {
        let saved = async {
            let file = database.clone();
            blocking(move || Store::open(&file, Default::default()).map(drop)).await?;
            backup(machine, Some(path.clone())).await
        };
        let Err(cause) = saved.await else { break };
        match (cause.code, cause.entity.as_deref().and_then(|it| it.strip_prefix("repo:"))) {
            (Code::Git, Some(repo)) => {
                aside.take(&machine.home.mirror(&repo.parse()?)).map(drop)?
            }
            (Code::Database, _) => {
                let files = store::files(&database).into_iter().zip(store::files(&path));
                files.filter(|it| it.0.exists()).try_for_each(|(from, to)| move_to(&from, &to))?;
                break;
            }
            _ => return Err(cause),
        }
    }
    Ok(Some(path.display().to_string()))
}

/// Leaves in an owner's folder only the worktrees that stand where the backup has their branch.
async fn clear(folder: &Path, repos: &[(Mirror, Refs)], aside: &mut Aside) -> Result<()> {
    process::vacated(folder.into()).await?;
    for path in listed(folder.into()).await? {
        let repo = repos.iter().find(|(mirror, _)| path.ends_with(mirror.name().as_str()));
        let worktree = async { repo?.0.worktree(&path).await.ok()? }.await;
        let fits = async {
            let head = worktree.as_ref()?.head().await.ok()?;
            Some(*repo?.1.get(&head.branch?)? == head.commit?)
        };
        if fits.await != Some(true) {
            let kept = aside.take(&path)?;
            // This link would soon name the git data of the worktree that takes its place.
            let _ = fs::remove_file(kept.join(".git"));
            if let Some(modules) = worktree.map(|it| it.modules()).filter(|it| it.exists()) {
                move_to(&modules, &kept.join(".git-modules"))?;
            }
            if let Some((mirror, _)) = repo {
                mirror.remove_worktree(&path).await?;
            }
        }
    }
    // Only if it is empty.
    let _ = fs::remove_dir(folder);
    Ok(())
}

async fn put_back(mirror: &Mirror, refs: &Refs, pack: fs::File) -> Result<()> {
    if refs.is_empty() && !mirror.exists().await {
        return Ok(());
    }
    // A mirror that is there may hold all that the pack builds on, even if its source is away.
    if let Err(cause) = work::repo::sync(mirror.machine(), mirror.repo()).await
        && !mirror.exists().await
    {
        return Err(cause);
    }
    mirror.unpack(refs.values().cloned().collect(), pack).await?;

    // Keys and step numbers are given out again, so no later ref may keep its name. Nor may a later
    // push count as ours to overwrite: it can hold a person's commits.
    let now = mirror.own_refs().await?;
    for (name, commit) in now.iter().filter(|(name, commit)| refs.get(*name) != Some(commit)) {
        if !name.starts_with("refs/workspace/saved/") {
            mirror.save(&name.replacen("refs", "restore", 1), commit).await?;
            if !refs.contains_key(name) && !name.starts_with("refs/remotes/") {
                mirror.objects.delete(name).await?;
            }
        }
    }
    for (name, commit) in refs.iter().filter(|(name, commit)| now.get(*name) != Some(commit)) {
        mirror.objects.set(name, commit).await?;
    }
    Ok(())
}

/// Moves things from the home's `work` to the same place below `kept`.
struct Aside {
    work: PathBuf,
    kept: PathBuf,
    paths: Vec<String>,
}

impl Aside {
    fn take(&mut self, path: &Path) -> Result<PathBuf> {
        let to = self.kept.join(path.strip_prefix(&self.work).map_err(Error::internal)?);
        move_to(path, &to)?;
        self.paths.push(to.display().to_string());
        Ok(to)
    }
}

fn move_to(from: &Path, to: &Path) -> Result<()> {
    let moved = fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| fs::rename(from, to));
    moved.map_err(failed("move", from))
}
