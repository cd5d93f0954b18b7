//! A backup: one SQLite file, which is a copy of the database with three more tables.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::Connection;
use rusqlite::backup::Backup;
use rusqlite::types::ValueRef;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::{open, settings, upkeep};
use crate::limits::MIB;
use crate::model::{Repo, RepoName, Sha};
use crate::{Code, Error, Result};

const TABLES: &str = "
    CREATE TABLE backup_refs (repo TEXT NOT NULL, name TEXT NOT NULL, sha TEXT NOT NULL) STRICT;
    CREATE TABLE backup_packs (id INTEGER PRIMARY KEY, repo TEXT NOT NULL, bytes BLOB NOT NULL) STRICT;
    CREATE TABLE backup_seal (sha256 TEXT NOT NULL) STRICT;";

/// By full name.
pub type Refs = BTreeMap<String, Sha>;

/// A private copy, for the owner alone, that goes when it is dropped. Every method blocks.
pub struct Archive {
    connection: Connection,
    file: NamedTempFile,
}

/// A new name in the folder `backups` beside a database.
pub fn backup_path(database: &Path, occasion: &str) -> Result<PathBuf> {
    let folder = database.with_file_name("backups");
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(unwritable(&folder))?;
    Ok(folder.join(backup_name(occasion)))
}

pub fn backup_name(occasion: &str) -> String {
    format!("{occasion}-{}.db", Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ"))
}

impl Archive {
    /// Copies one consistent state of a database that may be in use, into a draft beside `to`.
    pub fn of(database: &Path, to: &Path) -> Result<Self> {
        let (file, source) = (draft_beside(to)?, open::reader(database)?);
        let mut connection = Connection::open(file.path())?;
        // In one step: a copy in several starts again after each write to its source.
        Backup::new(&source, &mut connection)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
        connection.execute_batch(&format!("PRAGMA journal_mode = DELETE; {TABLES}"))?;
        Ok(Self { connection, file })
    }

    pub fn repos(&self) -> Result<Vec<Repo>> {
        Ok(settings::load(&self.connection)?.repos)
    }

    pub fn add(&mut self, repo: &RepoName, refs: &Refs, mut pack: impl Read) -> Result<()> {
        let transaction = self.connection.transaction()?;
        for (name, sha) in refs {
            let values = (repo.as_str(), name, sha.as_str());
            transaction.execute("INSERT INTO backup_refs VALUES (?, ?, ?)", values)?;
        }
        let (mut bytes, failed) = (Vec::new(), |cause| Error::io("read a pack", cause));
        while pack.by_ref().take(MIB as u64).read_to_end(&mut bytes).map_err(failed)? > 0 {
            let sql = "INSERT INTO backup_packs (repo, bytes) VALUES (?, ?)";
            transaction.execute(sql, (repo.as_str(), &bytes))?;
            bytes.clear();
        }
        Ok(transaction.commit()?)
    }

    /// The file appears whole or not at all, and replaces none.
    pub fn seal(self, to: &Path) -> Result<()> {
        upkeep::check_sound(&self.connection)?;
        self.connection.execute("INSERT INTO backup_seal VALUES (?)", [self.digest()?])?;
        self.file.persist_noclobber(to).map_err(|it| unwritable(to)(it.error))?;
        sync_folder(to)
    }

    /// Copies a backup to beside `database`, checks it, and brings it to the current format.
    pub fn read(backup: &Path, database: &Path) -> Result<Self> {
        let unreadable = |cause| Error::io(format!("read {}", backup.display()), cause);
        let (mut source, mut file) =
            (File::open(backup).map_err(unreadable)?, draft_beside(database)?);
        io::copy(&mut source, &mut file).map_err(unreadable)?;
        let check = || {
            if let Some(problem) = open::kind(file.path()).problem() {
                return Err(Error::invalid(format!("It {problem}.")));
            }
            let mut archive = Self { connection: Connection::open(file.path())?, file };
            let sql = "SELECT sha256 FROM backup_seal";
            let seal = archive.connection.query_row(sql, [], |row| row.get::<_, String>(0));
            let seal =
                seal.map_err(|_| Error::invalid("It was not made by `workspace backup`."))?;
            upkeep::check_sound(&archive.connection)?;
            if seal != archive.digest()? {
                return Err(Error::invalid("Its content has changed since it was made."));
            }
            open::migrate(&mut archive.connection, open::MIGRATIONS)?;
            upkeep::check_records(&archive.connection)?;
            Ok(archive)
        };
        check().map_err(|cause| {
            let message = format!("{} cannot be restored. {cause}", backup.display());
            Error::new(Code::Invalid, message).next("Nothing was changed. Choose another backup.")
        })
    }

    pub fn refs(&self, repo: &RepoName) -> Result<Refs> {
        let mut statement =
            self.connection.prepare("SELECT name, sha FROM backup_refs WHERE repo = ?")?;
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get::<_, String>(1)?.parse()?));
        statement.query_and_then([repo.as_str()], read)?.collect()
    }

    pub fn copy_pack(&self, repo: &RepoName, mut to: impl Write) -> Result<()> {
        let sql = "SELECT bytes FROM backup_packs WHERE repo = ? ORDER BY id";
        let mut statement = self.connection.prepare(sql)?;
        for bytes in statement.query_map([repo.as_str()], |row| row.get::<_, Vec<u8>>(0))? {
            to.write_all(&bytes?).map_err(|cause| Error::io("write a pack", cause))?;
        }
        Ok(())
    }

    /// Makes it the database, which nobody may have open. Devices have to pair again, since one
    /// may have been revoked after the backup.
    pub fn install(self, database: &Path) -> Result<()> {
        self.connection.execute_batch(
            "DROP TABLE backup_refs; DROP TABLE backup_packs; DROP TABLE backup_seal;
             DELETE FROM web_sessions; DELETE FROM web_listener; VACUUM;",
        )?;
        drop(self.connection);
        // SQLite would apply the old file's log to the new one.
        for log in open::files(database).iter().skip(1).filter(|it| it.exists()) {
            fs::remove_file(log).map_err(unwritable(log))?;
        }
        self.file.persist(database).map_err(|it| unwritable(database)(it.error))?;
        sync_folder(database)
    }

    /// Of every value. SQLite's own check sees only the structure around them.
    fn digest(&self) -> Result<String> {
        let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'backup_seal'";
        let (mut tables, mut digest) = (self.connection.prepare(sql)?, Sha256::new());
        for table in tables.query_map([], |row| row.get::<_, String>(0))? {
            let sql = format!("SELECT * FROM \"{}\"", table?.replace('"', "\"\""));
            let mut statement = self.connection.prepare(&sql)?;
            let (columns, mut rows) = (statement.column_count(), statement.query([])?);
            while let Some(row) = rows.next()? {
                for column in 0..columns {
                    match row.get_ref(column)? {
                        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => digest.update(bytes),
                        ValueRef::Integer(number) => digest.update(number.to_le_bytes()),
                        ValueRef::Real(number) => digest.update(number.to_le_bytes()),
                        ValueRef::Null => {}
                    }
                    digest.update([0]);
                }
            }
        }
        Ok(hex::encode(digest.finalize()))
    }
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    NamedTempFile::with_prefix_in(".workspace-draft-", folder).map_err(unwritable(folder))
}

fn sync_folder(file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    File::open(folder).and_then(|it| it.sync_all()).map_err(unwritable(folder))
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| {
        Error::io(format!("write to {}", path.display()), cause)
            .next("Check that the folder exists, can be written to, and has room.")
    }
}
