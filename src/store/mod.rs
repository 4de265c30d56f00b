//! Progress in SQLite: one file a course. All SQL about it is in this folder.
//!
//! Reads are methods of [`Store`]. Writes are methods of [`Writer`], which exists only inside a
//! transaction.

mod attempts;
mod backup;
pub mod bulk;
pub mod cards;
pub mod decks;
mod exports;
mod failure;
pub mod notes;
mod open;
mod parameters;
mod reviews;
mod seal;
mod stand_in;
pub mod topics;
pub mod waiting;
mod wordings;

use std::{
    cell::{Cell, OnceCell},
    ops::Deref,
    path::{Path, PathBuf},
};

pub use attempts::Standing;
pub use open::Access;
pub use reviews::{Action, ActionKey};
use rusqlite::{
    Connection, OptionalExtension, Params, Row, Transaction, TransactionBehavior, types::ValueRef,
};

use crate::{
    fault::{Fault, Result},
    flash::time::Time,
};

pub struct Store {
    file: Connection,
    stand_in: OnceCell<stand_in::StandIn>,
    access: Access,
    /// After the connection, so that it is dropped once the log has been folded into the file.
    seal: seal::Seal,
    path: PathBuf,
    /// The backup that this process has made or found, after checking the store.
    safe_with: Cell<Option<chrono::NaiveDate>>,
    /// It has nothing to lose: it was created a moment ago.
    blank: Cell<bool>,
}

pub struct Writer<'a>(&'a Store);

impl Deref for Writer<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.0
    }
}

impl Store {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_in_memory(&self) -> bool {
        self.connection().path() == Some("")
    }

    /// Does all of `work` durably, with one sync, or none of it. No other process writes meanwhile,
    /// so what `work` reads is current. `now` dates the day's backup.
    pub fn write<T>(&self, now: Time, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        if let Some(stand_in) = self.stand_in.get() {
            return Err(stand_in.cause.clone());
        }
        self.safeguard(now)?;
        self.transaction(TransactionBehavior::Immediate, || work(&Writer(self)))
    }

    /// As [`Self::write`], for a great deal of work. Once that is durable, `next` runs while the
    /// log is folded into the file.
    pub fn write_then<T>(
        &self,
        now: Time,
        work: impl FnOnce(&Writer) -> Result<T>,
        next: impl FnOnce() -> Result<()> + Send,
    ) -> Result<T> {
        const USUAL_PAGES: u32 = 1000;
        let fold_at = |pages| {
            self.checked(self.connection().pragma_update(None, "wal_autocheckpoint", pages))
        };
        let written = fold_at(0).and_then(|()| self.write(now, work));
        let done = fold_at(USUAL_PAGES).and(written)?;
        let mut outcome = Ok(());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| outcome = next());
            // What is not folded in now stays in the log, which is as safe.
            let _ = self.row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()));
        });
        outcome.map(|()| done)
    }

    /// Runs several reads on one state of the store.
    pub fn snapshot<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.connection().is_autocommit() {
            self.transaction(TransactionBehavior::Deferred, work)
        } else {
            work()
        }
    }

    fn connection(&self) -> &Connection {
        self.stand_in.get().map_or(&self.file, |stand_in| &stand_in.copy)
    }

    fn transaction<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let transaction = self.checked(Transaction::new_unchecked(self.connection(), behavior))?;
        let done = work()?;
        self.checked(transaction.commit())?;
        Ok(done)
    }

    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let statement = self.connection().prepare_cached(sql);
        self.checked(statement.and_then(|mut query| query.query_row(params, read).optional()))
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let statement = self.connection().prepare_cached(sql);
        self.checked(statement.and_then(|mut query| query.query_map(params, read)?.collect()))
    }

    /// The rows of one query for each of these parameters.
    fn rows_for_each<T>(
        &self,
        sql: &str,
        params: impl IntoIterator<Item: Params>,
        mut read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        for params in params {
            self.scan(sql, params, |row| read(row).map(|it| rows.push(it)).map(|()| true))?;
        }
        Ok(rows)
    }

    /// Visits rows until `visit` returns false.
    fn scan(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row) -> rusqlite::Result<bool>,
    ) -> Result<()> {
        self.checked(self.connection().prepare_cached(sql).and_then(|mut query| {
            let mut rows = query.query(params)?;
            while rows.next()?.map_or(Ok(false), &mut visit)? {}
            Ok(())
        }))
    }

    fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|error| self.fault(&error))
    }

    fn fault(&self, error: &rusqlite::Error) -> Fault {
        failure::explain(error, &self.path)
    }
}

impl Writer<'_> {
    /// The number of rows changed.
    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        let statement = self.connection().prepare_cached(sql);
        self.checked(statement.and_then(|mut statement| statement.execute(params)))
    }

    fn insert<'a, const N: usize>(
        &self,
        sql: &str,
        rows: impl IntoIterator<Item = [ValueRef<'a>; N]>,
    ) -> Result<()> {
        self.checked(bulk::insert(self.connection(), sql, rows))
    }

    /// Runs one statement for many rows.
    fn execute_each(&self, sql: &str, rows: impl IntoIterator<Item: Params>) -> Result<()> {
        self.checked(self.connection().prepare_cached(sql).and_then(|mut statement| {
            rows.into_iter().try_for_each(|row| statement.execute(row).map(drop))
        }))
    }
}

/// The rows that have this key, among rows in the order of their keys.
pub fn run_of<T, Key: Ord>(rows: &[T], key: Key, key_of: impl Fn(&T) -> Key) -> &[T] {
    let from = &rows[rows.partition_point(|row| key_of(row) < key)..];
    &from[..from.iter().take_while(|row| key_of(row) == key).count()]
}
