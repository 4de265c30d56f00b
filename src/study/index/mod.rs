//! Keeping the store's copy of the notes in line with the files, at the cost of what changed.
//!
//! A deck is read only if its file's times differ, and parsed only if its text does. The notes that
//! it starts and ends with as before are kept as they are, and those between are matched with all
//! the store's notes that no deck keeps. A first indexing is the case in which nothing is kept.

mod listing;
mod matching;
mod part;
#[cfg(test)]
mod tests;
mod update;

pub(super) use listing::Listing;
pub(super) use update::Update;

use super::{
    Collection,
    decks::{self, Shelf},
};
use crate::{
    fault::{Fault, Result},
    flash::{progress::Progress, time::Time},
    store::{Store, notes::NoteKey},
};

impl Collection {
    /// Takes in any change to the decks, and returns their faults. Cheap when there was none.
    pub fn refresh(&self, now: Time) -> Result<Vec<Fault>> {
        let (names, mut faults) = decks::list(&self.course.files)?;
        let listing = Listing::on_disk(&self.course.files, &names);
        faults.extend(self.caught_up(&listing, now, Store::deck_faults)?);
        faults.extend(listing.unreadable().cloned());
        faults.sort();
        Ok(faults)
    }

    /// Takes in decks that the caller has read, and gives the key and id of each of their notes.
    pub fn identify(&self, shelf: &Shelf, now: Time) -> Result<Vec<(NoteKey, String)>> {
        let listing = Listing::in_memory(&self.course.files, &shelf.files, &[]);
        self.caught_up(&listing, now, Store::note_ids)
    }

    /// Reads from a store that holds just these decks, whatever other processes do.
    fn caught_up<T>(
        &self,
        listing: &Listing,
        now: Time,
        read: impl Fn(&Store) -> Result<T>,
    ) -> Result<T> {
        let store = &self.store;
        let current = store
            .snapshot(|| listing.is_current(&store.readings()?).then(|| read(store)).transpose())?;
        let catch_up = || {
            store.write_index(now, |store| {
                let update = Update::plan(store, listing)?;
                update.write_notes(store)?;
                update.write_cards(store, |_| Progress::default())?;
                read(store)
            })
        };
        current.map_or_else(catch_up, Ok)
    }
}
