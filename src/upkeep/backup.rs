//! Makes a backup while work goes on.

use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::disk::{blocking, failed};
use crate::git::Mirror;
use crate::store::{Archive, backup_name, backup_path};
use crate::{Code, Error, Machine, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Backup {
    pub path: String,
    pub bytes: u64,
    /// The feature, step and release branches in it, as `repo:branch`.
    pub branches: Vec<String>,
}

/// `to` is an absolute path of a new file, or of a folder to put one in.
pub async fn backup(machine: &Machine, to: Option<PathBuf>) -> Result<Backup> {
    let database = machine.home.database();
    let (mut archive, repos, path) = blocking(move || {
        let path = match to {
            None => backup_path(&database, "workspace")?,
            Some(path) if !path.is_absolute() => {
                return Err(Error::invalid(format!("{} is not an absolute path.", path.display())));
            }
            Some(folder) if folder.is_dir() => folder.join(backup_name("workspace")),
            Some(path) if path.symlink_metadata().is_ok() => {
                let message = format!("{} exists, and was left as it is.", path.display());
                return Err(
                    Error::new(Code::Duplicate, message).next("Name a new file, or a folder.")
                );
            }
            Some(path) => path,
        };
        let archive = Archive::of(&database, &path)?;
        let repos = archive.repos()?;
        Ok((archive, repos, path))
    })
    .await?;

    // After the database, so that every commit which that names is among them.
    let mut branches = Vec::new();
    for repo in repos {
        let mirror = Mirror::new(machine, &repo);
        if !mirror.exists().await {
            continue;
        }
        let blame = |cause: Error| {
            let message = format!("Repo `{}`: {cause}", repo.name);
            Error { message, ..cause }.entity("repo", &repo.name)
        };
        let refs = mirror.own_refs().await.map_err(blame)?;
        let names = refs.keys().filter_map(|name| name.strip_prefix("refs/heads/"));
        branches.extend(names.map(|branch| format!("{}:{branch}", repo.name)));
        let pack = mirror.pack(refs.values().cloned().collect(), scratch(machine)?).await;
        let pack = pack.map_err(blame)?;
        archive = blocking(move || archive.add(&repo.name, &refs, pack).map(|()| archive)).await?;
    }
    blocking(move || {
        archive.seal(&path)?;
        let bytes = path.metadata().map_or(0, |it| it.len());
        Ok(Backup { path: path.display().to_string(), bytes, branches })
    })
    .await
}

/// A file with no name, on the home's disk.
pub(super) fn scratch(machine: &Machine) -> Result<File> {
    let folder = machine.home.runtime();
    tempfile::tempfile_in(&folder).map_err(failed("write to", &folder))
}
