//! What every command is given, and how it ends.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use workspace_core::home::Home;
use workspace_core::model::Toolchain;
use workspace_core::{Error, Result};

use crate::client::Client;
use crate::terminal::Output;

pub struct App {
    pub home: Home,
    pub client: Client,
    pub out: Output,
}

/// Scripts rely on these numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    /// The work is not done, and a person has to come back to it.
    Waiting = 3,
}

impl App {
    /// Touches nothing: the first request creates the home and starts its daemon.
    pub fn new(home: Home, out: Output) -> Self {
        Self { client: Client::new(home.clone()), home, out }
    }
}

/// The home under its one real name, since git and the agent CLIs compare paths as text.
pub fn find_home(flag: Option<PathBuf>) -> Result<Home> {
    let variable = || std::env::var_os("WORKSPACE_CLI_HOME").filter(|it| !it.is_empty());
    let default = || Some(std::env::home_dir()?.join(".workspace-cli"));
    let chosen =
        flag.or_else(|| variable().map(PathBuf::from)).or_else(default).ok_or_else(|| {
            Error::invalid("This user has no home folder.").next("Name a folder with --home.")
        })?;
    let mut root = PathBuf::new();
    // It may not exist yet.
    for part in Path::new(&absolute(&chosen)?).components() {
        root.push(part);
        root = root.canonicalize().unwrap_or(root);
    }
    Ok(Home::new(root))
}

/// A path as the daemon needs it, which does not share our working directory.
pub fn absolute(path: &Path) -> Result<String> {
    let full = std::path::absolute(path)
        .map_err(|cause| Error::io(format!("find {}", path.display()), cause))?;
    full.into_os_string().into_string().map_err(|full| {
        Error::invalid(format!("The path {} is not valid UTF-8.", full.display()))
            .next("Rename the folder, or use another.")
    })
}

/// The variables that decide which tools this terminal finds.
pub fn toolchain() -> Toolchain {
    let set = |name: &str| Some((name.to_owned(), std::env::var(name).ok()?));
    Toolchain::VARIABLES.split(' ').filter_map(set).collect::<BTreeMap<_, _>>().into()
}
