//! uv, Poetry, PDM, and Python with the caller's own packages.
//!
//! Nothing here installs into the caller's environment, which would point it at a worktree.

use serde_json::Value;

use super::Folder;
use super::stacks::{Commands, STACKS};
use crate::tools::file_name;

const MANIFESTS: [&str; 7] =
    ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "Pipfile", "manage.py"];

/// Poetry prefers an active environment to the project's own.
pub const POETRY: &str = "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true \
    POETRY_VIRTUALENVS_IN_PROJECT=true poetry";

pub fn detect(folder: &Folder) -> Option<Commands> {
    let is_manifest = |it: &&str| {
        MANIFESTS.contains(it) || it.starts_with("requirements") && it.ends_with(".txt")
    };
    let manifests: Vec<_> = folder.paths().filter(is_manifest).collect();
    let mut tests: Vec<_> = folder.paths().filter(|it| is_test_file(it)).collect();
    if manifests.is_empty() {
        // Deeper down they belong to an inner project, and beside another stack they are helpers.
        let near = |it: &str| matches!(it.rsplit_once('/'), None | Some(("test" | "tests", _)));
        tests.retain(|it| folder.prefix.is_empty() && near(it));
        tests.first()?;
        let mut others = STACKS.iter().filter(|(name, _)| *name != "python");
        if others.any(|(_, detect)| detect(folder).is_some_and(|it| it.test.is_some())) {
            return None;
        }
    }
    let project = folder.toml("pyproject.toml").unwrap_or_default();
    let choose = |flag: &str, path: &str| {
        let mut sets = project.pointer(path)?.as_object()?.iter();
        let (name, _) = sets.find(|(_, it)| mentions_pytest(it))?;
        Some(format!(" {flag} {}", shell_words::quote(name)))
    };
    let (groups, extras) = ("/dependency-groups", "/project/optional-dependencies");

    let (setup, python) = if folder.has("uv.lock") {
        let with = choose("--group", groups).or_else(|| choose("--extra", extras));
        let options = format!("--frozen{}", with.unwrap_or_default());
        (Some(format!("uv sync {options}")), format!("uv run {options} python"))
    } else if folder.has("poetry.lock") || project["tool"]["poetry"].is_object() {
        let with = choose("--with", "/tool/poetry/group").or_else(|| choose("--extras", extras));
        let setup = format!("{POETRY} install -n{}", with.unwrap_or_default());
        (Some(setup), format!("{POETRY} run python"))
    } else if folder.has("pdm.lock") {
        let with = choose("-G", extras).unwrap_or_default();
        let pdm = "PDM_IGNORE_ACTIVE_VENV=1 pdm";
        (Some(format!("{pdm} sync{with}")), format!("{pdm} run python"))
    } else if folder.has_folder("src") && !folder.has("src/__init__.py") {
        (None, "PYTHONPATH=src${PYTHONPATH:+:$PYTHONPATH} python3".into())
    } else {
        (None, "python3".into())
    };
    let test = runner(folder, &manifests, &tests).map(|it| format!("{python} {it}"));
    Some(Commands { setup, test })
}

fn runner(folder: &Folder, manifests: &[&str], tests: &[&str]) -> Option<String> {
    /// Enough test files to see their style.
    const SAMPLE: usize = 20;
    let first = tests.first()?;
    let declared = folder.has("pytest.ini")
        || folder.paths().any(|it| file_name(it) == "conftest.py")
        || manifests.iter().filter_map(|it| folder.text(it)).any(|it| it.contains("pytest"));
    if !declared && folder.has("manage.py") {
        return Some("manage.py test".into());
    }
    let mut sources = tests.iter().take(SAMPLE).filter_map(|it| folder.text(it));
    if declared || sources.any(|it| needs_pytest(&it)) {
        return Some("-m pytest".into());
    }

    let start = discovery_start(folder, first);
    if tests.iter().any(|it| discovery_start(folder, it) != start) {
        // unittest would quietly leave some out.
        return Some("-m pytest".into());
    }
    let mut command = "-m unittest discover".to_owned();
    if let Some(start) = start {
        command += &format!(" -s {}", shell_words::quote(start));
    }
    if tests.iter().any(|it| !file_name(it).starts_with("test")) {
        command += " -p '*test*.py'";
    }
    Some(command)
}

/// Discovery enters packages only, so it must start in the nearest folder that is not one.
fn discovery_start<'a>(folder: &Folder, test: &'a str) -> Option<&'a str> {
    let mut parents = test.rmatch_indices('/').map(|(end, _)| &test[..end]);
    parents.find(|parent| !folder.has(&format!("{parent}/__init__.py")))
}

fn needs_pytest(source: &str) -> bool {
    let starts = |start: &str| source.lines().any(|line| line.starts_with(start));
    let bare_class = starts("class Test") && !source.contains("TestCase");
    source.contains("pytest") || starts("def test") || starts("async def test") || bare_class
}

fn is_test_file(path: &str) -> bool {
    file_name(path).strip_suffix(".py").is_some_and(|name| {
        name.starts_with("test_") || name.ends_with("_test") || ["test", "tests"].contains(&name)
    })
}

fn mentions_pytest(dependencies: &Value) -> bool {
    dependencies.to_string().contains("pytest")
}
