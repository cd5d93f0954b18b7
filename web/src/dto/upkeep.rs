//! Backups, clean-up and checks.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBackup {
    /// An absolute path of a new file or of a folder. By default the home's `backups` folder.
    pub path: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Collect {
    /// Only say what would be removed.
    #[serde(default)]
    pub dry_run: bool,
}

/// What `workspace mcp health` found.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct McpHealth {
    pub ok: bool,
    /// The server's name in an agent's configuration.
    pub name: String,
    pub transport: String,
    pub tool_count: usize,
    pub tools: Vec<String>,
    /// The program and the arguments that start it.
    pub command: Vec<String>,
}
