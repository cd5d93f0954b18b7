//! Opening the database, and bringing it to the current format.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

use super::archive::{Archive, backup_path};
use crate::{Code, Error, Result};

/// "WKSP": marks the file as ours.
const APPLICATION_ID: i32 = 0x574b_5350;

/// Forward only. The format version is the number of migrations applied.
pub(super) const MIGRATIONS: &[M] = &[M::up(include_str!("../../migrations/0001_initial.sql"))];

pub(super) fn writer(path: &Path) -> Result<Connection> {
    let kind = kind(path);
    kind.check(path)?;
    // SQLite gives the files beside it the same mode.
    let _ = File::options().write(true).create_new(true).mode(0o600).open(path);
    let mut connection = Connection::open(path)?;
    keep_statements(&connection)?;
    if kind == Kind::Empty {
        // There is nothing to lose yet, and a journal that a crash left would stop `kind`.
        connection.pragma_update(None, "journal_mode", "MEMORY")?;
        // This lets `gc` give pages back, and can be set only before anything is written.
        connection.pragma_update(None, "auto_vacuum", "INCREMENTAL")?;
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    }
    let mode: String = connection.query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))?;
    if mode != "wal" {
        let message = format!("SQLite cannot keep a log beside {}.", path.display());
        return Err(Error::new(Code::Database, message).next("Choose a home on a local disk."));
    }
    // In WAL mode only FULL syncs on every commit. `fullfsync` is what macOS needs to mean it.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 8388608;",
    )?;
    upgrade(&mut connection, path, MIGRATIONS)?;
    super::settings::seed(&mut connection)?;
    Ok(connection)
}

/// Backs an older format up, and changes nothing if that fails.
fn upgrade(connection: &mut Connection, path: &Path, migrations: &[M]) -> Result<()> {
    let format: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if (1..migrations.len()).contains(&(format as usize)) {
        let backup = backup_path(path, &format!("format-{format}"))?;
        Archive::of(path, &backup)?.seal(&backup)?;
        tracing::info!(backup = %backup.display(), "backed up the database before migrating it");
    }
    migrate(connection, migrations)
}

/// All the steps are one transaction.
pub(super) fn migrate(connection: &mut Connection, migrations: &[M]) -> Result<()> {
    // A step that rebuilds a table would otherwise delete the rows that refer to it.
    connection.pragma_update(None, "foreign_keys", false)?;
    Migrations::from_slice(migrations).to_latest(connection).map_err(|cause| {
        Error::new(Code::Database, format!("Could not migrate the database: {cause}"))
            .next("It is as it was, so the version of workspace that wrote it still reads it.")
    })?;
    Ok(connection.pragma_update(None, "foreign_keys", true)?)
}

/// A database, and the two files that SQLite keeps beside it.
pub fn files(database: &Path) -> [PathBuf; 3] {
    ["", "-wal", "-shm"].map(|ending| {
        let mut path = database.to_owned();
        path.as_mut_os_string().push(ending);
        path
    })
}

pub(super) fn reader(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    keep_statements(&connection)?;
    super::search::teach(&connection)?;
    Ok(connection)
}

fn keep_statements(connection: &Connection) -> Result<()> {
    connection.set_prepared_statement_cache_capacity(96);
    // Otherwise a value that might suit a better plan, such as a `LIMIT`, compiles it anew each time.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(())
}

/// SQLite counts its memory under one lock, for which all connections then wait in turn.
///
/// # Safety
/// No other thread may be using SQLite.
#[expect(unsafe_code)]
pub unsafe fn skip_memory_statistics() {
    // SAFETY: this option takes one `int`. Once SQLite is in use, the call only returns an error.
    unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0) };
}

#[derive(PartialEq)]
pub(super) enum Kind {
    Empty,
    Ours,
    Newer(u32),
    Foreign,
    Unreadable(String),
}

/// Never writes to the file.
pub(super) fn kind(path: &Path) -> Kind {
    if !path.exists() {
        return Kind::Empty;
    }
    let header = || {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        // These are in the file's header, so the schema is not parsed.
        let field = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        Ok::<_, rusqlite::Error>((
            field("application_id")?,
            field("user_version")? as u32,
            field("schema_version")?,
        ))
    };
    match header() {
        Ok((0, 0, 0)) => Kind::Empty,
        Ok((APPLICATION_ID, format, _)) if format as usize <= MIGRATIONS.len() => Kind::Ours,
        Ok((APPLICATION_ID, format, _)) => Kind::Newer(format),
        Ok(_) => Kind::Foreign,
        Err(cause) => Kind::Unreadable(cause.to_string()),
    }
}

pub fn refuse_foreign(path: &Path) -> Result<()> {
    if kind(path) == Kind::Foreign { Kind::Foreign.check(path) } else { Ok(()) }
}

impl Kind {
    /// In words that follow the file's name.
    pub fn problem(&self) -> Option<String> {
        Some(match self {
            Self::Empty | Self::Ours => return None,
            Self::Newer(format) => {
                format!("has format {format}, and this version reads up to {}", MIGRATIONS.len())
            }
            Self::Foreign => "belongs to another program".into(),
            Self::Unreadable(cause) => format!("cannot be read: {cause}"),
        })
    }

    fn check(&self, path: &Path) -> Result<()> {
        let Some(problem) = self.problem() else { return Ok(()) };
        let message = format!("{} {problem}. It was left as it is.", path.display());
        Err(Error::new(Code::Database, message).next(match self {
            Self::Newer(_) => {
                "Install a newer version of workspace, or `workspace restore` a backup."
            }
            Self::Foreign => "Choose another home with --home or WORKSPACE_CLI_HOME.",
            _ => "Choose another home with --home, or `workspace restore` a backup.",
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Upgrades a new database with one more step. Gives its format, and that of each backup.
    fn upgrade_with(step: &str) -> (bool, usize, Vec<usize>) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("workspace.db");
        let format = |path: &Path| {
            let connection = reader(path).unwrap();
            let format = connection.pragma_query_value(None, "user_version", |it| it.get(0));
            format.map(|it: u32| it as usize).unwrap()
        };
        drop(writer(&path).unwrap());
        let mut connection = writer(&path).unwrap();
        let result = upgrade(&mut connection, &path, &[MIGRATIONS, &[M::up(step)]].concat());
        let backups = crate::disk::entries(&folder.path().join("backups"));
        let backups = backups.inspect(|it| drop(Archive::read(it, &path).unwrap()));
        (result.is_ok(), format(&path), backups.map(|it| format(&it)).collect())
    }

    #[test]
    fn a_migration_that_rebuilds_a_table_keeps_the_rows_that_refer_to_it() {
        let folder = tempfile::tempdir().unwrap();
        let mut connection = writer(&folder.path().join("workspace.db")).unwrap();
        let rows = "INSERT INTO attachments VALUES (1, 0, '{}');
                    INSERT INTO attachment_bytes VALUES (1, x'', x'')";
        connection.execute_batch(rows).unwrap();
        let rebuild = "CREATE TABLE new (id INTEGER PRIMARY KEY); INSERT INTO new VALUES (1);
                       DROP TABLE attachments; ALTER TABLE new RENAME TO attachments";
        migrate(&mut connection, &[MIGRATIONS, &[M::up(rebuild)]].concat()).unwrap();
        let kept = || connection.prepare("SELECT * FROM attachment_bytes").unwrap().exists([]);
        assert_eq!(kept(), Ok(true));
        connection.execute("DELETE FROM attachments", []).unwrap();
        assert_eq!(kept(), Ok(false));
    }

    #[test]
    fn a_migration_leaves_a_backup_that_can_be_restored() {
        let now = MIGRATIONS.len();
        assert_eq!(upgrade_with("DROP TABLE bugs"), (true, now + 1, vec![now]));
        assert_eq!(upgrade_with("DROP TABLE bugs; DROP TABLE nothing"), (false, now, vec![now]));
    }
}
