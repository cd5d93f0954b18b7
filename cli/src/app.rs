//! What every command is given, and how it ends.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::task::Poll;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::signal::unix::{SignalKind, signal};
use workspace_core::home::Home;
use workspace_core::model::Toolchain;
use workspace_core::{Error, Result};
use workspace_web::dto::Removed;

use crate::client::{Client, Feed};
use crate::terminal::{Output, Page};
use crate::views;

/// Every way in which a person or a script ends a command that stays.
pub const ENDINGS: [SignalKind; 3] =
    [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];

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

impl Exit {
    pub fn of(passed: bool) -> Self {
        if passed { Self::Done } else { Self::Failed }
    }
}

impl App {
    /// Touches nothing: the first request creates the home and starts its daemon.
    pub fn new(home: Home, out: Output) -> Self {
        Self { client: Client::new(home.clone()), home, out }
    }

    /// Shows one page of a list as a table, or `empty` for none.
    pub async fn table<T: Serialize + DeserializeOwned, const N: usize>(
        &self,
        path: &str,
        query: &impl Serialize,
        empty: &str,
        header: [&str; N],
        row: impl Fn(&T) -> [String; N],
    ) -> Result<Exit> {
        self.out.show(&self.client.list(path, query).await?, |page, list| {
            if list.items.is_empty() {
                return page.line(empty);
            }
            page.table(header, list.items.iter().map(row));
            views::more(page, list);
        })
    }

    /// Shows one page of a list, item by item.
    pub async fn lines<T: Serialize + DeserializeOwned>(
        &self,
        path: &str,
        query: &impl Serialize,
        view: impl Fn(&mut Page, &T),
    ) -> Result<Exit> {
        self.out.show(&self.client.list(path, query).await?, |page, list| {
            list.items.iter().for_each(|it| view(page, it));
            views::more(page, list);
        })
    }

    /// Shows each item of a stream, until it ends or the reader goes away.
    pub async fn follow<T: Serialize + DeserializeOwned>(
        &self,
        mut feed: Feed<'_>,
        mut view: impl FnMut(&mut Page, &T),
    ) -> Result<Exit> {
        while let Some(item) = self.out.while_open(feed.next()).await? {
            self.out.show(&item, &mut view)?;
        }
        Ok(Exit::Done)
    }

    /// Removes a repo, an agent or a policy.
    pub async fn remove(&self, path: &str, noun: &str, name: impl Display) -> Result<Exit> {
        let removed: Removed = self.client.delete(&format!("{path}/{name}")).await?;
        self.out.say(&removed, format_args!("Removed the {noun} {name}."))
    }
}

/// The home under its one real name, since git and the agent CLIs compare paths as text.
pub fn find_home(flag: Option<PathBuf>) -> Result<Home> {
    let default = || Some(std::env::home_dir()?.join(".workspace-cli"));
    let chosen = flag.or(variable("WORKSPACE_CLI_HOME").map(PathBuf::from)).or_else(default);
    let chosen = chosen.ok_or_else(|| {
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

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|it| !it.is_empty())
}

/// Ends with the first of these signals. From this call on they no longer end the process.
pub fn signalled(kinds: &[SignalKind]) -> Result<impl Future<Output = ()> + use<>> {
    let signals: std::io::Result<Vec<_>> = kinds.iter().copied().map(signal).collect();
    let mut signals = signals.map_err(|cause| Error::io("watch for signals", cause))?;
    Ok(std::future::poll_fn(move |context| {
        let has_come = signals.iter_mut().any(|it| it.poll_recv(context).is_ready());
        if has_come { Poll::Ready(()) } else { Poll::Pending }
    }))
}
