//! When an exported note says that it was modified, in seconds.
//!
//! Anki takes a note's text and tags only if this is later than its own copy's, which any edit
//! there sets to the present. So only a change that was seen here is dated now. Every other date
//! is far in the past, where it overwrites older exports and no one's work.

use crate::flash::time::Time;

/// Of an imported note that nobody has edited.
pub const AS_IT_CAME: i64 = 0;
pub const PUBLISHED: i64 = 1;
/// Fifty years.
const BACKDATING: i64 = 1_577_880_000;

/// Anki keeps its own text on a tie, and may have written the note in this very second.
pub fn of_a_change(now: Time) -> i64 {
    now.seconds_since(Time(0)) + 1
}

/// Of a note that this machine exports for the first time, and has never seen otherwise.
pub fn of_a_first_export(now: Time) -> i64 {
    (of_a_change(now) - BACKDATING).max(PUBLISHED + 1)
}

pub fn is_backdated(date: i64) -> bool {
    date < BACKDATING
}
