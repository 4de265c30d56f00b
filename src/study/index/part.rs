//! One deck's part in an update: which of its notes stay as the store has them.

use std::{
    hash::{Hash, Hasher},
    ops::Range,
};

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::listing::Listed;
use crate::{
    content::deck::{Deck, Note},
    fault::Result,
    store::decks::Entry,
};

/// Between the positions of neighbours, so that a new note seldom moves those below it.
const ROOM: i64 = 16;

pub struct Part<'a> {
    pub listed: &'a Listed<'a>,
    /// The deck as the store has it.
    old: Vec<Entry>,
    /// How many notes are kept at its start and at its end.
    head: usize,
    tail: usize,
    /// The deck as it is now, once that is needed.
    pub deck: Option<Deck<'a>>,
    /// Of that deck's notes.
    digests: Vec<u64>,
}

impl<'a> Part<'a> {
    pub fn kept_whole(listed: &'a Listed<'a>, old: Vec<Entry>) -> Self {
        Self { listed, head: old.len(), tail: 0, old, deck: None, digests: Vec::new() }
    }

    /// Keeps the notes that the deck starts and ends with as it did.
    pub fn keep_ends(&mut self) -> Result<()> {
        self.keep_nothing()?;
        let (old, new) = (&self.old, self.deck.as_ref().map_or(&[][..], |deck| &deck.notes));
        let shared = old.len().min(new.len());
        // How far a note has moved down the file, if it is the same note.
        let shift = |before: usize, now: usize| {
            let is_same = old[before].digest == self.digests[now];
            is_same.then(|| new[now].line as i64 - i64::from(old[before].line))
        };
        let from_end = |back: usize| shift(old.len() - back, new.len() - back);
        self.head = (0..shared).take_while(|&at| shift(at, at) == Some(0)).count();
        self.tail = (1..=shared - self.head)
            .take_while(|&back| from_end(back).is_some() && from_end(back) == from_end(1))
            .count();
        while self.spacing() == 0 {
            self.tail -= 1;
        }
        Ok(())
    }

    pub fn keep_nothing(&mut self) -> Result<()> {
        (self.head, self.tail) = (0, 0);
        if self.deck.is_none() {
            let deck = self.deck.insert(Deck::parse(self.listed.text()?));
            let digest = |note| digest(self.listed.rank, note);
            self.digests = deck.notes.par_iter().with_min_len(4096).map(digest).collect();
        }
        Ok(())
    }

    pub fn kept(&self) -> impl Iterator<Item = &Entry> {
        self.head().iter().chain(self.tail())
    }

    pub fn head(&self) -> &[Entry] {
        &self.old[..self.head]
    }

    pub fn tail(&self) -> &[Entry] {
        &self.old[self.old.len() - self.tail..]
    }

    /// The lines by which the notes of the tail have moved down the file.
    pub fn shift(&self) -> i32 {
        let last = self.tail().last().zip(self.notes().last());
        last.map_or(0, |(before, now)| now.line as i32 - before.line as i32)
    }

    /// The notes that are not kept, each with its position in the chapter and its digest.
    pub fn open(&self) -> impl ExactSizeIterator<Item = (&Note<'a>, i64, u64)> + Clone {
        let (open, spacing) = (self.open_range(), self.spacing());
        let (first, start) = (open.start, self.last_position_of_head() + spacing);
        open.map(move |at| {
            (&self.notes()[at], start + (at - first) as i64 * spacing, self.digests[at])
        })
    }

    pub fn notes(&self) -> &[Note<'a>] {
        self.deck.as_ref().map_or(&[], |deck| &deck.notes)
    }

    fn open_range(&self) -> Range<usize> {
        if self.deck.is_some() { self.head..self.digests.len() - self.tail } else { 0..0 }
    }

    fn last_position_of_head(&self) -> i64 {
        self.head().last().map_or(i64::from(self.listed.rank) << 32, |entry| entry.position)
    }

    /// Between the positions of the open notes; 0 if they do not fit between the head and the tail.
    fn spacing(&self) -> i64 {
        let Some(next) = self.tail().first() else { return ROOM };
        let gaps = self.open_range().len() as i64 + 1;
        ((next.position - self.last_position_of_head()) / gaps).min(ROOM)
    }
}

fn digest(rank: u32, note: &Note) -> u64 {
    let Note { kind, topic, label, question, answer, .. } = note;
    hash_of(rank.into(), (kind, topic, label.id, question, answer, note.numbers()))
}

/// A stored hash of an id.
pub fn id_tie(id: &str) -> u32 {
    xxh3_64(id.as_bytes()) as u32
}

/// Another build may give another hash, which only costs a second reading.
pub fn hash_of(seed: u64, value: impl Hash) -> u64 {
    /// For a few short pieces, this is far quicker to set up than the streaming hasher.
    struct Chained(u64);

    impl Hasher for Chained {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = xxh3_64_with_seed(bytes, self.0);
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }

    let mut hasher = Chained(seed);
    value.hash(&mut hasher);
    hasher.finish()
}
