//! Opening a store, and bringing its schema up to date.

use std::{
    cell::{Cell, OnceCell},
    fs,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use rusqlite::{Connection, ErrorCode, TransactionBehavior, config::DbConfig};

use super::{Store, backup, failure, seal::Seal};
use crate::fault::{Fault, Result};

/// Entry N takes a store from version N to N + 1. A released entry never changes.
const MIGRATIONS: &[&str] = &[include_str!("schema_1.sql"), include_str!("schema_2.sql")];
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"cour");
/// Long enough to wait out another process's import of a large deck.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Where there is no store yet, or the disk takes no more, one in memory stands in.
    Read,
    Write,
}

impl Store {
    pub fn open(data_folder: &Path, course_id: &str, access: Access) -> Result<Self> {
        Self::open_with(data_folder.join(format!("{course_id}.sqlite")), access, MIGRATIONS)
    }

    fn open_with(path: PathBuf, access: Access, migrations: &[&str]) -> Result<Self> {
        let existed = path.try_exists().map_err(|error| Fault::io("open", &path, &error))?;
        let on_disk = existed || access == Access::Write;
        let store = Self::connect(path.clone(), on_disk, access)?;
        let Err(fault) = store.prepare(existed, migrations) else { return Ok(store) };
        store.leave_untouched();
        drop(store);
        if !existed || access == Access::Write {
            return Err(fault);
        }
        let copy = Self::connect(path, on_disk, access)?.into_stand_in(&fault);
        copy.and_then(|copy| copy.prepare(existed, migrations).map(|()| copy)).map_err(|_| fault)
    }

    fn connect(path: PathBuf, on_disk: bool, access: Access) -> Result<Self> {
        let file = if on_disk {
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder).map_err(|error| Fault::io("create", folder, &error))?;
            // An absolute path cannot be taken for a `file:` URI.
            Connection::open(std::path::absolute(&path).as_ref().unwrap_or(&path))
        } else {
            Connection::open_in_memory()
        };
        let file = file.map_err(|error| failure::explain(&error, &path))?;
        let (seal, safe_with, blank) = (Seal::of(&path), Cell::new(None), Cell::new(false));
        Ok(Self { file, stand_in: OnceCell::new(), access, seal, path, safe_with, blank })
    }

    fn prepare(&self, existed: bool, migrations: &[&str]) -> Result<()> {
        let connection = self.connection();
        self.checked(connection.busy_timeout(PATIENCE))?;
        connection.set_prepared_statement_cache_capacity(64);
        // Otherwise SQLite plans a query again for each new set of values.
        self.checked(connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true))?;
        // The journal that can undo one batch of rows would otherwise go through a file.
        let settings =
            "PRAGMA synchronous = FULL; PRAGMA cache_size = -65536; PRAGMA temp_store = MEMORY";
        self.checked(connection.execute_batch(settings))?;
        match self.snapshot(|| self.version(migrations))? {
            version if version == migrations.len() => return Ok(()),
            0 if existed && backup::any(&self.path) => {
                return Err(failure::damaged("it is empty", &self.path));
            }
            0 => self.blank.set(true),
            _ if self.is_in_memory() => {}
            version => self.back_up(&format!("version-{version}"))?,
        }
        self.use_write_ahead_log()?;
        self.transaction(TransactionBehavior::Immediate, || {
            // Another process may have got here first.
            let steps = migrations[self.version(migrations)?..].join(";");
            self.checked(self.connection().execute_batch(&format!(
                "{steps}; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {}",
                migrations.len()
            )))
        })
    }

    fn version(&self, migrations: &[&str]) -> Result<usize> {
        let pragma = |name| {
            self.checked(
                self.connection().pragma_query_value(None, name, |row| row.get::<_, i32>(0)),
            )
        };
        let (application, version) = (pragma("application_id")?, pragma("user_version")?);
        match usize::try_from(version) {
            Ok(version) if version > migrations.len() => Err(Fault::new(
                format!(
                    "a newer version of `course` wrote this progress file (schema {version}; this \
                     one knows {})",
                    migrations.len()
                ),
                "update `course`; the file was left as it is",
            )
            .in_file(self.path.display())),
            Ok(0) if pragma("schema_version")? == 0 => Ok(0),
            Ok(version @ 1..) if application == APPLICATION_ID => Ok(version),
            _ => Err(failure::damaged("it is another program's database", &self.path)),
        }
    }

    /// SQLite does not wait for this lock by itself. A store never leaves this mode: switching
    /// back and forth while other processes come and go can corrupt its indexes.
    fn use_write_ahead_log(&self) -> Result<()> {
        const PAUSE: Duration = Duration::from_millis(5);
        let switch = || self.connection().pragma_update(None, "journal_mode", "WAL");
        for _ in 0..PATIENCE.as_millis() / PAUSE.as_millis() {
            match switch() {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    thread::sleep(PAUSE);
                }
                done => return self.checked(done),
            }
        }
        self.checked(switch())
    }

    /// Closing would otherwise fold a log that someone left behind into the file.
    pub(super) fn leave_untouched(&self) {
        if fs::metadata(self.path.with_extension("sqlite-wal")).is_ok_and(|log| log.len() > 0) {
            // The fault that led here is the one to report.
            let _ = self.file.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE t (a); INSERT INTO t VALUES (7)";

    fn open(folder: &Path, migrations: &[&str]) -> Result<Store> {
        Store::open_with(folder.join("c.sqlite"), Access::Write, migrations)
    }

    fn value(connection: &Connection, sql: &str) -> i32 {
        connection.query_row(sql, [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_migration_keeps_the_rows_and_a_backup_of_the_old_version() {
        let folder = tempfile::tempdir().unwrap();
        open(folder.path(), &[FIRST]).unwrap();
        let store = open(folder.path(), &[FIRST, "ALTER TABLE t ADD b DEFAULT 1"]).unwrap();
        assert_eq!(value(&store.file, "SELECT a + b FROM t"), 8);
        let backup = Connection::open(folder.path().join("backups/c/version-1.bak")).unwrap();
        assert_eq!(value(&backup, "PRAGMA user_version"), 1);
        assert_eq!(value(&backup, "SELECT a FROM t"), 7);
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        open(folder.path(), &[FIRST]).unwrap();
        assert!(open(folder.path(), &[FIRST, "DELETE FROM t; NOT SQL"]).is_err());
        assert_eq!(value(&open(folder.path(), &[FIRST]).unwrap().file, "SELECT a FROM t"), 7);
    }
}
