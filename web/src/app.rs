//! What every handler can reach.

use std::ops::Deref;
use std::sync::{Arc, OnceLock, RwLock};

use axum::Json;
use jiff::Timestamp;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use workspace_actors::Engine;
use workspace_core::Result;
use workspace_core::home::Home;
use workspace_core::model::Settings;
use workspace_core::secret::Redactor;
use workspace_core::store::{Page, Reader, Row};

use crate::dto::List;
use crate::failure::Reply;
use crate::network::Switch;
use crate::network::sessions::Sessions;

/// Which binary the daemon is.
#[derive(Clone, Debug)]
pub struct Build {
    pub version: String,
    /// Tells two builds of one version apart.
    pub id: String,
}

#[derive(Clone)]
pub(crate) struct App(Arc<Shared>);

pub(crate) struct Shared {
    pub engine: Engine,
    pub build: Build,
    pub started_at: Timestamp,
    pub shutdown: CancellationToken,
    pub sessions: Sessions,
    pub web: Mutex<Switch>,
    /// Apart from `web`, whose lock is held while requests drain.
    site: RwLock<Option<String>>,
    redactor: OnceLock<Redactor>,
}

impl App {
    pub async fn new(engine: Engine, build: Build, shutdown: CancellationToken) -> Result<Self> {
        let stored = engine.store().read(|it| it.sessions()).await?;
        Ok(Self(Arc::new(Shared {
            sessions: Sessions::new(&engine.machine().home, stored),
            web: Mutex::default(),
            site: RwLock::default(),
            engine,
            build,
            started_at: Timestamp::now(),
            shutdown,
            redactor: OnceLock::new(),
        })))
    }

    /// Reads one snapshot, and builds its DTO off the async threads.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Reader, &Home) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let home = self.engine.machine().home.clone();
        self.engine.store().read(move |reader| read(reader, &home)).await
    }

    pub async fn get<T: Row + Send + 'static>(&self, id: i64) -> Result<T> {
        self.engine.store().get(id).await
    }

    pub async fn list<R: Send + 'static, T: From<R>>(
        &self,
        read: impl FnOnce(&Reader) -> Result<Page<R>> + Send + 'static,
    ) -> Reply<List<T>> {
        Ok(Json(List::of(self.engine.store().read(read).await?, T::from)))
    }

    /// The console's address for links, while the web service is on.
    pub fn site(&self) -> Option<String> {
        self.site.read().expect("no holder panics").clone()
    }

    pub fn set_site(&self, url: Option<String>) {
        *self.site.write().expect("no holder panics") = url;
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.engine.store().settings()
    }

    /// Knows the daemon's own variables and the usual token forms, but no repo's files.
    pub fn redactor(&self) -> &Redactor {
        self.redactor.get_or_init(|| Redactor::for_repos(self.engine.machine(), []))
    }
}

impl Deref for App {
    type Target = Shared;
    fn deref(&self) -> &Shared {
        &self.0
    }
}
