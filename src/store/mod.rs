//! SQLite, the only truth: one writer, a few readers, and all of the product's SQL.

mod archive;
mod attachments;
mod chats;
mod diagnosis;
mod lists;
mod load;
mod notifications;
mod open;
mod overview;
mod page;
#[cfg(test)]
mod plans;
mod reads;
mod rows;
mod save;
mod scope;
mod search;
mod sessions;
mod settings;
mod transition;
mod upkeep;
mod usage;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};

use rusqlite::Connection;
use tokio::sync::{Semaphore, mpsc, watch};

pub use archive::{Archive, Refs, backup_name, backup_path};
pub use chats::ChatFilter;
pub use diagnosis::{Diagnosis, LogTail};
pub use lists::*;
pub use open::{files, refuse_foreign, skip_memory_statistics};
pub use overview::{Heading, Load, Tally};
pub use page::{Page, Paging};
pub use reads::Reader;
pub use rows::Row;
pub use sessions::{Revocation, WebSession};
pub use transition::Change;
pub use usage::{UsageFilter, UsageRow};

use crate::faults::Faults;
use crate::model::{RunEvent, RunId, Settings};
use crate::{Code, Error, Result};

const READERS: usize = 4;
const RUN_BELLS: usize = 64;

/// Cheap to clone.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    path: PathBuf,
    /// These close first. Only the last connection folds the log into the file, and a reader cannot.
    readers: Mutex<Vec<Connection>>,
    writer: Arc<tokio::sync::Mutex<Connection>>,
    reading: Arc<Semaphore>,
    /// Replaced only by the writer, after the commit that changed it.
    settings: RwLock<Arc<Settings>>,
    changes: mpsc::UnboundedSender<Change>,
    events: watch::Sender<()>,
    run_events: watch::Sender<()>,
    /// By a run's id, so that its lines wake few streams but its own.
    by_run: [watch::Sender<()>; RUN_BELLS],
    notifications: watch::Sender<()>,
    faults: Faults,
}

impl Store {
    /// Creates or migrates the database. The receiver hears of each commit that someone must act on.
    pub fn open(path: &Path, faults: Faults) -> Result<(Self, mpsc::UnboundedReceiver<Change>)> {
        let writer = open::writer(path)?;
        let settings = settings::load(&writer)?;
        let (changes, listener) = mpsc::unbounded_channel();
        let shared = Shared {
            path: path.into(),
            writer: Arc::new(writer.into()),
            readers: Mutex::default(),
            reading: Arc::new(Semaphore::new(READERS)),
            settings: Arc::new(settings).into(),
            changes,
            events: watch::Sender::new(()),
            run_events: watch::Sender::new(()),
            by_run: std::array::from_fn(|_| watch::Sender::new(())),
            notifications: watch::Sender::new(()),
            faults,
        };
        Ok((Self(Arc::new(shared)), listener))
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.0.settings()
    }

    /// Changes after each commit that adds events. Readers then catch up from the table.
    pub fn watch_events(&self) -> watch::Receiver<()> {
        self.0.events.subscribe()
    }

    /// Changes after each batch of transcript lines, of any run.
    pub fn watch_run_events(&self) -> watch::Receiver<()> {
        self.0.run_events.subscribe()
    }

    /// Changes after each batch of this run's transcript lines.
    pub fn watch_run(&self, run: RunId) -> watch::Receiver<()> {
        self.0.by_run[run.0 as usize % RUN_BELLS].subscribe()
    }

    /// Changes after each commit that may have added a notification.
    pub fn watch_notifications(&self) -> watch::Receiver<()> {
        self.0.notifications.subscribe()
    }

    /// Runs `read` on one consistent snapshot, off the async threads.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Reader) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.0.reading.clone().acquire_owned().await.map_err(Error::internal)?;
        let shared = self.0.clone();
        tokio::task::spawn_blocking(move || {
            let idle = shared.readers.lock().expect("no holder panics").pop();
            let mut connection = idle.map_or_else(|| open::reader(&shared.path), Ok)?;
            let result = read(&Reader(&*connection.transaction()?));
            shared.readers.lock().expect("no holder panics").push(connection);
            drop(permit);
            result
        })
        .await?
    }

    pub async fn get<T: Row + Send + 'static>(&self, id: i64) -> Result<T> {
        self.read(move |it| it.get(id)).await
    }

    /// Once begun, `write` runs to its end, even if the caller goes away.
    async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&mut Connection, &Shared) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut writer = self.0.writer.clone().lock_owned().await;
        let shared = self.0.clone();
        tokio::task::spawn_blocking(move || write(&mut writer, &shared)).await?
    }

    pub async fn append_run_events(&self, events: Vec<RunEvent>) -> Result<()> {
        self.write(move |connection, shared| {
            let transaction = connection.transaction()?;
            events.iter().try_for_each(|event| rows::append(&transaction, event))?;
            shared.faults.reach(format_args!("transcript"))?;
            transaction.commit()?;
            let _ = shared.faults.reach(format_args!("after transcript"));
            shared.run_events.send_replace(());
            for lines in events.chunk_by(|a, b| a.run == b.run) {
                shared.by_run[lines[0].run.0 as usize % RUN_BELLS].send_replace(());
            }
            Ok(())
        })
        .await
    }
}

impl Shared {
    fn settings(&self) -> Arc<Settings> {
        self.settings.read().expect("no holder panics").clone()
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::new(Code::Database, format!("The database failed: {cause}"))
            .next("Check that the home's disk has room and can be written to, then try again.")
    }
}
