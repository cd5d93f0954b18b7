//! Works out from a repo's files how to install it and how to test it.

mod node;
mod python;
mod stacks;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(super) use stacks::decides_dependencies;
use stacks::{Commands, STACKS};

use super::{decode, file_name, folders};

/// One commit of a repo. Paths are from its root.
pub trait Files {
    /// The tracked files.
    fn paths(&self) -> Vec<String>;
    fn read(&self, path: &str) -> Option<Vec<u8>>;
    /// The ignored files in the checkout. A remote has none.
    fn ignored(&self) -> Vec<String>;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Scan {
    pub stacks: Vec<String>,
    pub setup: Option<String>,
    pub test: Option<String>,
    /// Files that instruct coding agents, such as `AGENTS.md`.
    pub instruction_files: Vec<String>,
    /// Ignored files that the tests may need, such as `.env`.
    pub env_files: Vec<String>,
}

pub fn scan(files: &impl Files) -> Scan {
    let paths: BTreeSet<_> = files.paths().into_iter().collect();
    let own = |path: &String| !path.split('/').any(folders::is_dependency);
    let instructions = paths.iter().filter(|it| is_instruction_file(it) && own(it));
    let env_files = files.ignored().into_iter().filter(|it| is_env_file(it) && own(it));
    Scan {
        instruction_files: instructions.cloned().collect(),
        env_files: env_files.collect::<BTreeSet<_>>().into_iter().collect(),
        ..infer(files, &paths)
    }
}

pub fn infer_test(files: &impl Files) -> Option<String> {
    infer(files, &files.paths().into_iter().collect()).test
}

pub(crate) fn is_env_file(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with(".env.") || name.ends_with(".env") || [".envrc", ".dev.vars"].contains(&name)
}

fn is_instruction_file(path: &str) -> bool {
    ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].contains(&file_name(path))
        || [".cursorrules", ".github/copilot-instructions.md", "CONTRIBUTING.md"].contains(&path)
}

/// Folders whose manifests are not the project's own.
const ASIDE: &str = "doc docs example examples sample samples demo bench benches benchmarks fuzz \
    test tests e2e testdata fixtures templates scripts tools third_party website";

fn infer(files: &dyn Files, paths: &BTreeSet<String>) -> Scan {
    let root = Folder { files, paths, prefix: String::new() };
    let mut found = root.stacks();
    // The root's own tests are taken to cover what lies below it.
    if found.iter().all(|(_, commands)| commands.test.is_none()) {
        let mut inner: Vec<_> = paths.iter().filter_map(|it| Some(it.split_once('/')?.0)).collect();
        inner.dedup();
        inner.retain(|name| {
            let aside = ASIDE.split(' ').any(|it| it == *name) || folders::is_dependency(name);
            !aside && !name.starts_with('.')
        });
        for name in inner {
            let enter = |it| format!("(cd {} && {it})", shell_words::quote(&format!("./{name}")));
            let stacks = Folder { files, paths, prefix: format!("{name}/") }.stacks();
            found.extend(stacks.into_iter().map(|(stack, Commands { setup, test })| {
                (stack, Commands { setup: setup.map(enter), test: test.map(enter) })
            }));
        }
    }

    let chain = |pick: fn(&Commands) -> Option<&str>| {
        let commands: Vec<_> = found.iter().filter_map(|(_, it)| pick(it)).collect();
        (!commands.is_empty()).then(|| commands.join(" && "))
    };
    let mut seen = BTreeSet::new();
    Scan {
        stacks: found.iter().filter(|it| seen.insert(it.0)).map(|it| it.0.to_owned()).collect(),
        setup: chain(|it| it.setup.as_deref()),
        test: chain(|it| it.test.as_deref()),
        ..Scan::default()
    }
}

/// The root of a repo, or a folder directly in it.
struct Folder<'a> {
    files: &'a dyn Files,
    paths: &'a BTreeSet<String>,
    prefix: String,
}

impl Folder<'_> {
    fn stacks(&self) -> Vec<(&'static str, Commands)> {
        let mut found: Vec<_> =
            STACKS.iter().filter_map(|(name, detect)| Some((*name, detect(self)?))).collect();
        // A Makefile mostly wraps the runner, whose own output says more.
        if found.iter().all(|(_, commands)| commands.test.is_none()) {
            found.extend(stacks::make(self).map(|commands| ("make", commands)));
        }
        found
    }

    /// Every path below the folder.
    fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.range(self.prefix.clone()..).map_while(|it| it.strip_prefix(&self.prefix))
    }

    fn has(&self, path: &str) -> bool {
        self.paths.contains(&format!("{}{path}", self.prefix))
    }

    fn has_folder(&self, name: &str) -> bool {
        self.paths().any(|it| it.split_once('/').is_some_and(|(first, _)| first == name))
    }

    fn text(&self, path: &str) -> Option<String> {
        let bytes = self.has(path).then(|| self.files.read(&format!("{}{path}", self.prefix)))?;
        Some(decode(&bytes.unwrap_or_default()).replace("\r\n", "\n"))
    }

    /// A manifest that does not parse still shows the stack, whose tool will say what is wrong.
    fn json(&self, path: &str) -> Option<serde_json::Value> {
        Some(serde_json::from_str(&self.text(path)?).unwrap_or_default())
    }

    fn toml(&self, path: &str) -> Option<serde_json::Value> {
        Some(toml::from_str(&self.text(path)?).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests;
