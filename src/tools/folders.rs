//! Finds files in a checkout without reading its dependencies.

use std::collections::HashSet;
use std::path::Path;

/// Folders that a package manager or a cache fills.
const DEPENDENCIES: &str = "node_modules bower_components vendor .venv venv site-packages .tox \
    .nox __pycache__ .mypy_cache .gradle .m2 .yarn .pnpm-store .next .nuxt .turbo .terraform Pods";

pub fn is_dependency(name: &str) -> bool {
    DEPENDENCIES.split(' ').any(|it| it == name)
}

/// Whether a tool made the folder. Cargo and others tag theirs, whatever it is called.
pub fn is_generated(root: &Path, folder: &str) -> bool {
    let tagged = |tag: &&str| root.join(folder).join(tag).exists();
    is_dependency(super::file_name(folder)) || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(tagged)
}

/// The paths, from `root`, of all but folders below `start`, in the folders that `enter` accepts.
/// It follows no link, and passes over git's data and what cannot be read.
pub fn walk(root: &Path, start: &str, enter: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut files, mut folders) = (Vec::new(), vec![start.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in root.join(&folder).read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name();
            let Some(name) = name.to_str().filter(|it| *it != ".git") else { continue };
            let path = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
            if !entry.file_type().is_ok_and(|it| it.is_dir()) {
                files.push(path);
            } else if enter(&path) {
                folders.push(path);
            }
        }
    }
    files.sort();
    files
}

/// The paths in a checkout's index.
pub fn tracked(checkout: &Path) -> Result<HashSet<String>, git2::Error> {
    let index = git2::Repository::open(checkout)?.index()?;
    Ok(index.iter().filter_map(|entry| String::from_utf8(entry.path).ok()).collect())
}
