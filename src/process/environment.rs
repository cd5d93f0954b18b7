//! The variables that a child process gets.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

use crate::model::Toolchain;

#[derive(Clone, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

/// These tie git to the caller's repo, and would misdirect every command in ours.
/// The list is that of `git rev-parse --local-env-vars`, less the user's `GIT_CONFIG_*` settings.
const REPO_VARIABLES: &str = "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG GIT_OBJECT_DIRECTORY \
    GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_GRAFT_FILE GIT_INDEX_FILE \
    GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE GIT_PREFIX GIT_SHALLOW_FILE GIT_COMMON_DIR";

impl Environment {
    /// The daemon's own variables, as a base for its children.
    pub fn new(variables: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        Self(variables.into_iter().collect())
            .without(|name| REPO_VARIABLES.split(' ').any(|it| it == name))
    }

    pub fn with(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.0.insert(name.into(), value.into());
        self
    }

    pub fn without(mut self, unwanted: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|name, _| !name.to_str().is_some_and(&unwanted));
        self
    }

    /// A recorded toolchain replaces the daemon's whole, so that the virtual environment of the
    /// shell that happened to start the daemon does not reach another repo.
    pub fn with_toolchain(self, toolchain: &Toolchain) -> Self {
        if toolchain.variables().is_empty() {
            return self;
        }
        let bare = self.without(|name| Toolchain::VARIABLES.split(' ').any(|it| it == name));
        toolchain.variables().iter().fold(bare, |it, (name, value)| it.with(name, value))
    }

    /// For commands that run what an agent wrote.
    pub fn without_model_keys(self) -> Self {
        self.without(Self::is_model_key)
    }

    pub fn is_model_key(name: &str) -> bool {
        const VENDORS: [&str; 6] =
            ["ANTHROPIC_", "CLAUDE_", "OPENAI_", "CODEX_", "AZURE_OPENAI_", "OPENROUTER_"];
        let secret = ["KEY", "TOKEN", "HEADERS"].iter().any(|it| name.contains(it));
        secret && VENDORS.iter().any(|it| name.starts_with(it))
            || name == "AWS_BEARER_TOKEN_BEDROCK"
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    pub fn variables(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }
}

/// Shows no values: some are credentials.
impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
