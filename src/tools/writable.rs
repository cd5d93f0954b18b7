//! Where a repo's commands may write.

use std::fs;
use std::path::{Path, PathBuf};

use super::Purpose;
use crate::Machine;
use crate::model::Repo;
use crate::process::{Environment, sandbox};

/// A tool, the variable that moves its folder, that folder below `$HOME`, and the caches in it.
/// Where a tool keeps its programs or settings beside its caches, only the caches are named.
const CACHES: [(&str, &str, &str, &[&str]); 26] = [
    ("sh", "XDG_CACHE_HOME", ".cache", &[""]),
    ("", "", "Library/Caches", &[""]),
    ("cargo", "CARGO_HOME", ".cargo", &["registry", "git"]),
    ("", "CARGO_HOME", ".cargo", &[".package-cache", ".package-cache-mutate"]),
    ("go", "GOPATH", "go", &["pkg"]),
    ("npm", "npm_config_cache", ".npm", &[""]),
    ("yarn", "YARN_GLOBAL_FOLDER", ".yarn/berry", &[""]),
    ("pnpm", "PNPM_HOME", ".local/share/pnpm", &["store", ".tools"]),
    ("", "", "Library/pnpm", &["store", ".tools"]),
    ("bun", "BUN_INSTALL", ".bun", &["install/cache"]),
    ("uv", "UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", &[""]),
    ("pdm", "PDM_LOG_DIR", ".local/state/pdm", &[""]),
    ("", "", ".local/share/virtualenv", &[""]),
    ("java", "", ".m2", &["repository", "wrapper"]),
    ("java", "GRADLE_USER_HOME", ".gradle", &[""]),
    ("sbt", "", ".ivy2", &[""]),
    ("sbt", "", ".sbt", &[""]),
    ("dotnet", "", ".nuget", &[""]),
    ("dotnet", "", ".dotnet", &[""]),
    ("dotnet", "", ".local/share/NuGet", &[""]),
    ("bundle", "GEM_HOME", ".gem", &[""]),
    ("bundle", "BUNDLE_USER_HOME", ".bundle", &["cache"]),
    ("composer", "COMPOSER_HOME", ".composer", &["cache"]),
    ("dart", "PUB_CACHE", ".pub-cache", &[""]),
    ("mix", "HEX_HOME", ".hex", &[""]),
    ("", "CCACHE_DIR", ".ccache", &[""]),
];

/// Variables that name a folder to write to outright.
const NAMED: &str = "TMPDIR GOCACHE GOMODCACHE NPM_CONFIG_CACHE YARN_CACHE_FOLDER PIP_CACHE_DIR \
    UV_CACHE_DIR POETRY_CACHE_DIR SCCACHE_DIR NUGET_PACKAGES BUNDLE_PATH COREPACK_HOME \
    PLAYWRIGHT_BROWSERS_PATH";

pub fn is_confined(repo: &Repo) -> bool {
    repo.sandbox && sandbox::is_available()
}

/// `None` if the command is not confined. Blocks briefly.
pub(super) fn places(
    machine: &Machine,
    repo: &Repo,
    worktree: &Path,
    environment: &Environment,
    purpose: Purpose,
) -> Option<Vec<PathBuf>> {
    if !is_confined(repo) {
        return None;
    }
    let named = |name: &str| environment.get(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let mut places = vec![worktree.to_owned(), "/tmp".into()];
    // A setup installs hooks and fetches submodules.
    places.extend((purpose == Purpose::Setup).then(|| machine.home.mirror(&repo.name)));

    let mut wanted: Vec<_> = NAMED.split(' ').filter_map(named).collect();
    wanted.extend(repo.writable.iter().map(PathBuf::from));
    for (tool, variable, usual, caches) in CACHES {
        let Some(folder) = named(variable).or_else(|| Some(named("HOME")?.join(usual))) else {
            continue;
        };
        for cache in caches.iter().map(|it| folder.join(it).components().collect::<PathBuf>()) {
            let is_installed = || which::which_in(tool, environment.get("PATH"), "/").is_ok();
            if cache.exists() || !tool.is_empty() && is_installed() {
                wanted.push(cache);
            }
        }
    }
    // Only what exists can be granted, and the command could not make it.
    places.extend(wanted.into_iter().filter(|it| it.exists() || fs::create_dir_all(it).is_ok()));
    Some(places)
}

/// What to add to the output of a confined command that failed, if the sandbox may be why.
pub(super) fn advice(repo: &Repo, output: &str) -> Option<String> {
    let signs = ["Permission denied", "permission denied", "EACCES", "not permitted", "EPERM"];
    signs.iter().any(|it| output.contains(it)).then(|| {
        format!(
            "\n[This command can write only to its worktree, the temp folder and package caches. \
             To allow more: `workspace repo update {} --writable DIR`, or `--sandbox=false`.]\n",
            repo.name
        )
    })
}
