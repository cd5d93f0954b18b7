//! Lists folder names for the console's picker, only under the roots that the user has allowed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Code, Error, Result};

const MOST: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Listing {
    /// Null for the list of the roots.
    pub path: Option<String>,
    /// Null at a root.
    pub parent: Option<String>,
    /// By name, without hidden ones and links.
    pub folders: Vec<Folder>,
    /// There are more than the 1,000 given.
    pub truncated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Folder {
    pub name: String,
    pub path: String,
    pub is_repo: bool,
}

/// Blocks. The form in which a root is kept: absolute, with no link in it.
pub fn root(path: &str) -> Result<String> {
    let real =
        Some(Path::new(path)).filter(|it| it.is_absolute()).and_then(|it| it.canonicalize().ok());
    real.filter(|it| it.is_dir()).and_then(|it| it.into_os_string().into_string().ok()).ok_or_else(
        || {
            Error::invalid(format!("{path} is not a folder."))
                .next("Give the path of one that exists.")
        },
    )
}

/// Blocks. A path outside the roots gets the same answer as one that does not exist.
pub fn list(roots: &[String], path: Option<&str>) -> Result<Listing> {
    let Some(path) = path else {
        let folders = roots.iter().filter_map(|root| folder(root.into())).collect();
        return Ok(Listing { folders, ..Listing::default() });
    };
    let allowed = |path: &Path| roots.iter().any(|root| path.starts_with(root));
    let real = root(path).ok().filter(|it| allowed(it.as_ref())).ok_or_else(|| {
        Error::new(Code::NotFound, "That is not a folder under an allowed root.")
            .next("workspace web roots add PATH")
    })?;
    let entries =
        Path::new(&real).read_dir().map_err(|cause| Error::io(format!("list {real}"), cause))?;
    let mut paths: Vec<_> = entries
        .flatten()
        .filter(|it| it.file_type().is_ok_and(|it| it.is_dir()))
        .filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|it| it.path())
        .collect();
    paths.sort();
    Ok(Listing {
        parent: Path::new(&real)
            .parent()
            .filter(|it| allowed(it))
            .map(|it| it.display().to_string()),
        truncated: paths.len() > MOST,
        folders: paths.into_iter().take(MOST).filter_map(folder).collect(),
        path: Some(real),
    })
}

fn folder(path: PathBuf) -> Option<Folder> {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_str()?.into();
    Some(Folder { name, is_repo: path.join(".git").exists(), path: path.to_str()?.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_folder_names_under_a_root_are_listed() {
        let top = tempfile::tempdir().unwrap();
        for path in ["code/api/.git", "code/notes", "code/.hidden", "code-private/keys"] {
            std::fs::create_dir_all(top.path().join(path)).unwrap();
        }
        std::fs::write(top.path().join("code/file"), "").unwrap();
        std::os::unix::fs::symlink(top.path().join("code-private"), top.path().join("code/link"))
            .unwrap();
        let roots = [root(top.path().join("code").to_str().unwrap()).unwrap()];
        let at = |rest: &str| list(&roots, Some(&format!("{}{rest}", roots[0])));

        let listing = at("").unwrap();
        let seen: Vec<_> =
            listing.folders.iter().map(|it| (it.name.as_str(), it.is_repo)).collect();
        assert_eq!((seen, listing.parent), (vec![("api", true), ("notes", false)], None));
        assert_eq!(at("/notes").unwrap().parent.as_ref(), Some(&roots[0]));
        for outside in ["/..", "/link", "-private", "/missing", "/file"] {
            assert_eq!(at(outside).unwrap_err(), at("/missing").unwrap_err());
        }
    }
}
