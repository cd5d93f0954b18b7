//! Puts a home back to the state of a backup, and deletes nothing that it replaces.
//!
//! The database changes last, so a restore that was cut short can be run again.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::backup::{backup, scratch};
use crate::git::{Mirror, blocking, remove_all};
use crate::model::Repo;
use crate::store::{self, Archive, Refs, Store, backup_path};
use crate::{Code, Error, Machine, Result, process, work};

#[derive(Debug, Default, Serialize)]
pub struct Restored {
    /// The state that it replaced.
    pub saved: Option<String>,
    /// Where the files are of the worktrees that do not fit the backup.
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
    process::end_strays(machine.home.root().into()).await;
    let mut restored = Restored { saved: save_current(machine).await?, ..Restored::default() };
    let name = store::backup_name("restore");
    let aside = machine.home.root().join("kept").join(name.trim_end_matches(".db"));
    for repo in archive.repos()? {
        let (name, file) = (repo.name.clone(), scratch(machine)?);
        let (refs, pack);
        (archive, refs, pack) = blocking(move || {
            archive.copy_pack(&name, &file)?;
            let refs = archive.refs(&name)?;
            Ok((archive, refs, file))
        })
        .await?;
        if (!refs.is_empty() || Mirror::new(machine, &repo).exists().await)
            && let Err(problem) =
                put_back(machine, &repo, &refs, pack, &aside, &mut restored.set_aside).await
        {
            let message = format!("The branches of `{}` were not restored. {problem}", repo.name);
            let next = "Mend that, then restore the same backup again.";
            restored.problems.push(Error { message, ..problem }.next(next));
        }
    }
    let database = machine.home.database();
    blocking(move || archive.install(&database)).await?;
    Ok(restored)
}

/// As a backup. A database that this version cannot read is moved away as it is.
async fn save_current(machine: &Machine) -> Result<Option<String>> {
    let database = machine.home.database();
    if !database.exists() {
        return Ok(None);
    }
    let (path, file) = (backup_path(&database, "before-restore")?, database.clone());
    let saved = async {
        blocking(move || Store::open(&file, Default::default()).map(drop)).await?;
        backup(machine, Some(path.clone())).await
    };
    match saved.await {
        Ok(_) => {}
        Err(cause) if cause.code == Code::Database => {
            for (from, to) in store::files(&database).iter().zip(&store::files(&path)) {
                if from.exists() {
                    move_to(from, to)?;
                }
            }
        }
        Err(cause) => return Err(cause),
    }
    Ok(Some(path.display().to_string()))
}

async fn put_back(
    machine: &Machine,
    repo: &Repo,
    refs: &Refs,
    pack: fs::File,
    aside: &Path,
    set_aside: &mut Vec<String>,
) -> Result<()> {
    let mirror = Mirror::new(machine, repo);
    // A mirror that is there may hold all that the pack builds on, even if its source is away.
    if let Err(cause) = work::repo::sync(machine, repo).await
        && !mirror.exists().await
    {
        return Err(cause);
    }
    mirror.unpack(refs.values().cloned().collect(), pack).await?;

    let (now, root) = (mirror.own_refs().await?, machine.home.root().join("work"));
    for path in mirror.worktree_paths().await? {
        let Ok(place) = path.strip_prefix(&root) else { continue };
        if path == machine.home.baseline(&repo.name) {
            continue;
        }
        process::vacated(path.parent().unwrap_or(&path).into()).await?;
        let Some(worktree) = mirror.worktree(&path).await? else { continue };
        let head = worktree.head().await?;
        if head
            .branch
            .is_some_and(|it| refs.get(&it).is_some_and(|it| head.commit.as_ref() == Some(it)))
        {
            continue;
        }
        let to = aside.join(place);
        move_to(&path, &to)?;
        // It would soon name the git data of the worktree that takes this one's place.
        remove_all(to.join(".git")).await?;
        mirror.remove_worktree(&path).await?;
        set_aside.push(to.display().to_string());
    }
    // A step's branch goes by a number that the restored requirement will give out again.
    for (name, commit) in &now {
        if name.starts_with("refs/heads/step/") && !refs.contains_key(name) {
            mirror.save("restore", commit).await?;
            mirror.objects.delete(name).await?;
        }
    }
    for (name, commit) in refs.iter().filter(|(name, commit)| now.get(*name) != Some(commit)) {
        if let Some(newer) = now.get(name) {
            mirror.save("restore", newer).await?;
        }
        mirror.objects.set(name, commit).await?;
    }
    Ok(())
}

fn move_to(from: &Path, to: &Path) -> Result<()> {
    let moved = fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| fs::rename(from, to));
    moved.map_err(|cause| Error::io(format!("move {}", from.display()), cause))
}
