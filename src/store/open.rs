//! Opening the database, and bringing it to the current format.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

use crate::{Code, Error, Result};

/// "WKSP": marks the file as ours.
const APPLICATION_ID: i32 = 0x574b_5350;

/// Forward only. The format version is the number of migrations applied.
const MIGRATIONS: &[M] = &[M::up(include_str!("../../migrations/0001_initial.sql"))];

pub(super) fn writer(path: &Path) -> Result<Connection> {
    let ours = path.exists() && check_ours(path)?;
    let mut connection = Connection::open(path)?;
    connection.set_prepared_statement_cache_capacity(96);
    // In WAL mode only FULL syncs on every commit. `fullfsync` is what macOS needs to mean it.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         PRAGMA foreign_keys = ON;",
    )?;
    if !ours {
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    }
    Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(|cause| {
        Error::new(Code::Database, format!("Could not migrate {}: {cause}", path.display()))
    })?;
    super::settings::seed(&mut connection)?;
    Ok(connection)
}

pub(super) fn reader(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.set_prepared_statement_cache_capacity(48);
    Ok(connection)
}

/// Refuses, without writing to it, a file that is not ours or is of a newer format.
/// `false` means that it is empty.
fn check_ours(path: &Path) -> Result<bool> {
    let refuse = |problem: String, next: &str| {
        Error::new(Code::Database, format!("{} {problem}. It was left as it is.", path.display()))
            .next(next)
    };
    let other_home = "Choose another home with --home or WORKSPACE_CLI_HOME.";
    let header = reader(path)?.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| <(i32, u32, u32)>::try_from(row),
    );
    match header.map_err(|cause| refuse(format!("cannot be read: {cause}"), other_home))? {
        (0, 0, 0) => Ok(false),
        (APPLICATION_ID, version, _) if version as usize <= MIGRATIONS.len() => Ok(true),
        (APPLICATION_ID, version, _) => Err(refuse(
            format!("has format {version}, and this version reads up to {}", MIGRATIONS.len()),
            "Install a newer version of workspace.",
        )),
        _ => Err(refuse("belongs to another program".into(), other_home)),
    }
}
