//! Whether a file has changed, told without reading it.

use std::{
    fs::{self, Metadata},
    path::Path,
    time::{Duration, SystemTime},
};

/// The coarsest file system rounds times to this, so a second write within it may not show.
const TICK: Duration = Duration::from_secs(2);

/// A file's length and times.
pub type Stamp = (u64, [SystemTime; 2]);

/// Differs after any later write. `None` when the file system cannot vouch for that.
pub fn stamp(file: &Path, now: SystemTime) -> Option<Stamp> {
    let metadata = fs::metadata(file).ok()?;
    let times = [metadata.modified().ok()?, status_changed(&metadata)?];
    let is_recent = times.iter().any(|time| (now - TICK..now + TICK).contains(time));
    (!is_recent).then_some((metadata.len(), times))
}

/// Tools that put a file's modification time back cannot do so with this one.
#[cfg(unix)]
fn status_changed(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanos) = (metadata.ctime().try_into(), metadata.ctime_nsec().try_into());
    SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds.ok()?, nanos.ok()?))
}

/// Without such a time, only the text can tell.
#[cfg(not(unix))]
fn status_changed(_: &Metadata) -> Option<SystemTime> {
    None
}
