//! How SQLite makes a write all or nothing.
//!
//! A write-ahead log costs an answer one sync and blocks no reader, but writes each page twice. A
//! rollback journal writes a new page once, which suits an import.

use std::{thread, time::Duration};

use rusqlite::ErrorCode;

use super::{Store, Writer, open::PATIENCE};
use crate::{fault::Result, flash::time::Time};

impl Store {
    /// As [`Self::write`], for work that may add a great many rows.
    pub fn write_much<T>(&self, now: Time, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.safeguard(now)?;
        // This is refused while another process has the store open, and the log then serves.
        let _ = self.set_journal("DELETE");
        let done = self.write(now, work);
        // If this fails, or is never reached, the next writer does it.
        let _ = self.use_write_ahead_log();
        done
    }

    /// SQLite does not wait for this lock by itself.
    pub(super) fn use_write_ahead_log(&self) -> Result<()> {
        const PAUSE: Duration = Duration::from_millis(5);
        for _ in 0..PATIENCE.as_millis() / PAUSE.as_millis() {
            match self.set_journal("WAL") {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    thread::sleep(PAUSE);
                }
                done => return self.checked(done),
            }
        }
        self.checked(self.set_journal("WAL"))
    }

    fn set_journal(&self, mode: &str) -> rusqlite::Result<()> {
        self.connection().pragma_update(None, "journal_mode", mode)
    }
}
