//! Files and folders: writes that a crash cannot leave half done, and errors that name the path.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::faults::{carried, effect};
use crate::{Error, Result};

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(carried(work)).await?
}

/// For `map_err`: "Could not {verb} {path}: {cause}".
pub fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
    let doing = format!("{verb} {}", path.display());
    |cause| Error::io(doing, cause)
}

pub async fn exists(path: impl AsRef<Path>) -> bool {
    tokio::fs::symlink_metadata(path).await.is_ok()
}

pub async fn is_folder(path: &Path) -> bool {
    tokio::fs::metadata(path).await.is_ok_and(|it| it.is_dir())
}

pub async fn create_folder(path: &Path) -> Result<()> {
    tokio::fs::create_dir_all(path).await.map_err(failed("create", path))
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(failed("read", path)),
    }
}

/// Gives a file this content. A crash leaves the old content or the new.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    if read(path)?.is_some_and(|old| old == content) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    let replace = || {
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        if !content.is_empty() {
            file.as_file().sync_data()?;
        }
        file.persist(path)?;
        Ok(())
    };
    effect(format_args!("write {path:?}"), replace).map_err(failed("write", path))
}

/// [`write()`], off the async threads.
pub async fn put(path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) -> Result<()> {
    let (path, content) = (path.into(), content.into());
    blocking(move || write(&path, &content)).await
}

/// `None` also for a file in a format that is no longer ours.
pub async fn read_json<T: DeserializeOwned>(path: PathBuf) -> Result<Option<T>> {
    let bytes = blocking(move || read(&path)).await?;
    Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}

pub async fn write_json(path: PathBuf, value: &impl Serialize) -> Result<()> {
    put(path, serde_json::to_vec(value).map_err(Error::internal)?).await
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    effect(format_args!("rename {from:?}"), || fs::rename(from, to))
}

/// Removes a file or a whole folder, if it is there.
pub async fn remove_all(path: impl Into<PathBuf>) -> Result<()> {
    let path = path.into();
    blocking(move || remove(&path)).await
}

/// Removes a folder by way of the name `doomed`, so that a crash leaves no half of it.
pub async fn remove_at_once(path: PathBuf, doomed: PathBuf) -> Result<()> {
    blocking(move || {
        remove(&doomed)?;
        rename(&path, &doomed).map_err(failed("remove", &path))?;
        remove(&doomed)
    })
    .await
}

pub fn remove(path: &Path) -> Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    let removed = effect(format_args!("remove {path:?}"), || {
        if !found.is_dir() {
            return fs::remove_file(path);
        }
        // Some tools, Go for one, make their cache folders read-only.
        fs::remove_dir_all(path).or_else(|_| {
            make_writable(path)?;
            fs::remove_dir_all(path)
        })
    });
    removed.map_err(failed("remove", path))
}

fn make_writable(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            make_writable(&entry.path())?;
        }
    }
    Ok(())
}

/// The paths in a folder. A missing folder has none.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
