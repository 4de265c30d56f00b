//! The decks as they are now, each read only when it has to be.
//!
//! What the store has of a deck depends on its name and text, on which of its images exist, and on
//! the parser.

use std::{env, fs, hash::Hash, sync::OnceLock, time::SystemTime};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::part::hash_of;
use crate::{
    content::{deck::Image, files::Files, numbered::Numbered},
    fault::{Fault, Result},
    store::decks::Reading,
    study::{decks::DeckFile, freshness},
};

/// Fewer files are not worth a second thread.
const FILES_A_TASK: usize = 32;

pub struct Listing<'a> {
    /// In chapter order.
    pub(super) decks: Vec<Listed<'a>>,
}

pub struct Listed<'a> {
    pub files: &'a Files,
    pub name: &'a Numbered,
    /// How many decks of its chapter come before it.
    pub rank: u32,
    /// A hash of its file's length and times, taken before the text is read.
    pub stamp: Option<u64>,
    /// False for a deck that an import is about to write.
    pub written: bool,
    /// Of all that its notes depend on, beside its file.
    seed: u64,
    given: Option<&'a str>,
    read: OnceLock<Result<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Same,
    /// The same, and there is now a file that vouches for that.
    Vouched,
    Changed,
    Unreadable,
}

impl<'a> Listing<'a> {
    pub fn on_disk(files: &'a Files, names: &'a [Numbered]) -> Self {
        let (mut listing, now) = (Self::of(files, names.iter()), SystemTime::now());
        listing.decks.par_iter_mut().with_min_len(8 * FILES_A_TASK).for_each(|deck| {
            let file = files.root().map(|root| root.join(&deck.name.path));
            deck.stamp = file
                .and_then(|file| Some(hash_of(deck.seed, (freshness::stamp(&file, now)?, file))));
        });
        listing
    }

    pub fn in_memory(files: &'a Files, written: &'a [DeckFile], unwritten: &'a [DeckFile]) -> Self {
        let all = written.iter().chain(unwritten);
        let mut listing = Self::of(files, all.clone().map(|file| &file.name));
        for (at, (deck, file)) in listing.decks.iter_mut().zip(all).enumerate() {
            (deck.given, deck.written) = (Some(&*file.text), at < written.len());
        }
        listing
    }

    fn of(files: &'a Files, names: impl Iterator<Item = &'a Numbered>) -> Self {
        let (parser, mut decks) = (hash_of(0, parser()), Vec::<Listed>::new());
        for name in names {
            let previous = decks.last().filter(|last| last.name.number == name.number);
            let rank = previous.map_or(0, |previous| previous.rank + 1);
            let (seed, read) = (hash_of(parser, rank), OnceLock::new());
            let (stamp, written, given) = (None, true, None);
            decks.push(Listed { files, name, rank, stamp, written, seed, given, read });
        }
        Self { decks }
    }

    /// Each deck's, against the store's `readings`.
    pub(super) fn states(&self, readings: &FxHashMap<String, Reading>) -> Vec<State> {
        let decks = self.decks.par_iter().with_min_len(FILES_A_TASK);
        decks.map(|deck| deck.state(readings.get(&deck.name.path))).collect()
    }

    /// Whether the store has nothing to take in.
    pub(super) fn is_current(&self, readings: &FxHashMap<String, Reading>) -> bool {
        let mut states = self.states(readings);
        states.retain(|&state| state != State::Unreadable);
        states.len() == readings.len() && states.iter().all(|&state| state == State::Same)
    }

    /// Of the decks that had to be read.
    pub(super) fn unreadable(&self) -> impl Iterator<Item = &Fault> {
        self.decks.iter().filter_map(|deck| deck.read.get()?.as_ref().err())
    }
}

impl Listed<'_> {
    pub fn text(&self) -> Result<&str> {
        let path = &self.name.path;
        let read = || self.files.read(path).map_err(|fault| fault.in_file(path));
        self.given.map_or_else(|| self.read.get_or_init(read).as_deref().map_err(Fault::clone), Ok)
    }

    pub fn digest(&self) -> Result<u64> {
        Ok(hash_of(self.seed, self.text()?))
    }

    pub fn has_image(&self, address: &str) -> bool {
        Image { address: address.to_owned() }.path(self.files).is_ok()
    }

    fn state(&self, last: Option<&Reading>) -> State {
        let is_as_it_was = |(address, found): &(String, bool)| self.has_image(address) == *found;
        let last = last.filter(|last| last.images.iter().all(is_as_it_was));
        if self.stamp.is_some() && last.is_some_and(|last| last.stamp == self.stamp) {
            return State::Same;
        }
        let Ok(digest) = self.digest() else { return State::Unreadable };
        match last.filter(|last| last.digest == Some(digest)) {
            Some(last) if self.stamp.is_some() || (self.written && !last.written) => State::Vouched,
            Some(_) => State::Same,
            None => State::Changed,
        }
    }
}

/// Any other build of the program may parse differently.
fn parser() -> impl Hash {
    let program = env::current_exe().and_then(fs::metadata).ok();
    (env!("CARGO_PKG_VERSION"), program.map(|program| (program.len(), program.modified().ok())))
}
