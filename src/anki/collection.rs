//! What a package holds, in Anki's own terms.

use super::note_type::NoteType;
use crate::{flash::time::Day, store::run_of};

/// Between a note's fields.
pub const SEPARATOR: char = '\u{1f}';
/// In thousandths. FSRS does not read it, but Anki takes 0 for a reset.
pub const FIRST_EASE: i64 = 2500;

#[derive(Default)]
pub struct Collection {
    /// The day from which review cards count their `due`.
    pub created: Option<Day>,
    pub note_types: Vec<NoteType>,
    /// Ids and names, with `::` between a deck and its subdeck.
    pub decks: Vec<(i64, String)>,
    pub notes: Vec<NoteRow>,
    /// When read, by note and then by ordinal.
    pub cards: Vec<CardRow>,
    /// When read, there are none: a package's [`Log`](super::package::Log) has them.
    pub reviews: Vec<ReviewRow>,
}

impl Collection {
    pub fn cards_of(&self, note: &NoteRow) -> &[CardRow] {
        run_of(&self.cards, note.id, |card| card.note)
    }
}

#[derive(Default)]
pub struct NoteRow {
    pub id: i64,
    pub guid: String,
    pub note_type: i64,
    /// In seconds. Anki takes a note's text only if this is newer than its own.
    pub modified: i64,
    /// With spaces between them.
    pub tags: String,
    /// HTML.
    pub fields: String,
}

#[derive(Default)]
pub struct CardRow {
    pub id: i64,
    pub note: i64,
    pub deck: i64,
    /// Its template, or its cloze number, from 0.
    pub ordinal: u16,
    pub phase: Phase,
    pub suspended: bool,
    /// A position when new, a day in review, else a time in seconds.
    pub due: i64,
    pub interval_days: i64,
    pub reviews: u32,
    pub lapses: u32,
    pub steps_left: u32,
    /// The FSRS memory state, as JSON.
    pub memory: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    New = 0,
    Learning = 1,
    Review = 2,
    Relearning = 3,
}

#[derive(Clone, Copy)]
pub struct ReviewRow {
    /// In milliseconds. It is also the row's id, so no two rows share one.
    pub time: i64,
    pub card: i64,
    /// 1 to 4, or 0 for a change made by hand.
    pub grade: i64,
    /// Days, or seconds when negative.
    pub interval: i64,
    pub last_interval: i64,
    /// 0 where the entry reset the card or left its schedule alone.
    pub factor: i64,
    pub millis: i64,
    pub kind: i64,
}

impl ReviewRow {
    pub const LEARNING: i64 = 0;
    pub const REVIEW: i64 = 1;
    pub const RELEARNING: i64 = 2;
    pub const FILTERED: i64 = 3;
    pub const MANUAL: i64 = 4;
    /// No real factor is this high. What is above it is how far an export moved the time.
    const MOVED: i64 = 1_000_000;

    /// Moves the row to a free id, in a way that `true_time` undoes.
    pub fn delay_to(&mut self, time: i64) {
        (self.factor, self.time) = (Self::MOVED + time - self.time, time);
    }

    pub fn true_time(&self) -> i64 {
        self.time.saturating_sub(self.factor.max(Self::MOVED) - Self::MOVED)
    }
}
