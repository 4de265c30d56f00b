//! Checking and copying the store before it is written to.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rusqlite::{Connection, backup::Backup};

use super::{Store, failure};
use crate::{
    fault::{Fault, Result},
    flash::time::Time,
};

const KEPT: usize = 7;
const EXTENSION: &str = "bak";
/// Up to this size, a check of every page is too quick to notice, so each process makes one.
const ALWAYS_CHECKED_BYTES: u64 = 4 << 20;

pub fn folder(store: &Path) -> PathBuf {
    store.with_file_name("backups").join(store.file_stem().unwrap_or_default())
}

pub fn any(store: &Path) -> bool {
    fs::read_dir(folder(store)).is_ok_and(|mut entries| entries.next().is_some())
}

impl Store {
    /// Before the day's first write, checks the store and backs it up.
    pub(super) fn safeguard(&self, now: Time) -> Result<()> {
        let date = now.utc().with_timezone(&chrono::Local).date_naive();
        if self.safe_with.get() == Some(date) || self.is_in_memory() {
            return Ok(());
        }
        if !self.blank.replace(false) {
            if !self.backup_path(&date.to_string()).exists() {
                self.back_up(&date.to_string())?;
            } else if fs::metadata(&self.path).is_ok_and(|file| file.len() <= ALWAYS_CHECKED_BYTES)
                || !self.seal.is_intact()
            {
                self.verify()?;
            }
        }
        self.seal.renew_on_close();
        self.safe_with.set(Some(date));
        Ok(())
    }

    pub(super) fn back_up(&self, name: &str) -> Result<()> {
        // A damaged copy would push a good one out.
        self.verify()?;
        let (folder, target) = (folder(&self.path), self.backup_path(name));
        let unwritable = |error: io::Error| Fault::io("write", &target, &error);
        fs::create_dir_all(&folder).map_err(unwritable)?;
        let staged = tempfile::NamedTempFile::new_in(&folder).map_err(unwritable)?;
        self.checked(Connection::open(staged.path()).and_then(|copy| self.copied_to(copy)))?;
        staged.as_file().sync_all().map_err(unwritable)?;
        staged.persist(&target).map_err(|failure| unwritable(failure.error))?;
        prune(&folder).map_err(unwritable)
    }

    pub(super) fn copied_to(&self, mut copy: Connection) -> rusqlite::Result<Connection> {
        copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        Backup::new(&self.file, &mut copy)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
        Ok(copy)
    }

    pub(super) fn verify(&self) -> Result<()> {
        let verdict = self.row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
        let verdict = verdict.and_then(|verdict| match verdict.as_deref() {
            Some("ok") | None => Ok(()),
            Some(cause) => Err(failure::damaged(cause.lines().last().unwrap_or(cause), &self.path)),
        });
        verdict.inspect_err(|_| self.leave_untouched())
    }

    fn backup_path(&self, name: &str) -> PathBuf {
        folder(&self.path).join(name).with_extension(EXTENSION)
    }
}

/// Removes all but the newest backups, and the halves of copies that were interrupted.
fn prune(folder: &Path) -> io::Result<()> {
    const ABANDONED: Duration = Duration::from_secs(3600);
    let (mut backups, mut stale) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let Ok(modified) = entry.metadata().and_then(|file| file.modified()) else { continue };
        if entry.path().extension().is_some_and(|extension| extension == EXTENSION) {
            backups.push((modified, entry.path()));
        } else if entry.file_name().to_string_lossy().starts_with(".tmp")
            && modified + ABANDONED < SystemTime::now()
        {
            stale.push(entry.path());
        }
    }
    backups.sort_unstable();
    for path in backups.into_iter().rev().skip(KEPT).map(|(_, path)| path).chain(stale) {
        // Another process may be pruning too.
        let _ = fs::remove_file(path);
    }
    Ok(())
}
