//! Taking in reviews that were made elsewhere.

use std::{
    panic,
    sync::mpsc::{self, Sender},
    thread,
};

use rustc_hash::FxHashMap;

use super::{
    Collection,
    decks::DeckFile,
    index::{Listing, Update},
};
use crate::{
    fault::Result,
    flash::{
        identity::card_id,
        progress::{ForeignReview, Progress, Review},
        scheduler::Scheduler,
        time::Time,
    },
    store::{Store, Writer, cards::CardKey, notes::NoteKey},
};

/// What another program knows of one card.
pub struct History {
    /// The id of a note in the store, or in a deck that comes with it.
    pub note: String,
    pub number: u16,
    /// In any order. One at the time of a review that the card has is that review.
    pub reviews: Vec<ForeignReview>,
    /// Suspends the card; `false` leaves it as it is.
    pub suspended: bool,
}

/// What becomes of one card.
struct Change {
    key: CardKey,
    /// Its whole log and its state, unless it gains none.
    merged: Option<(Vec<Review>, Progress)>,
    added: usize,
    suspended: bool,
}

type Logs = FxHashMap<CardKey, Vec<Review>>;

/// So many cards' reviews are stored while the next are worked out.
const BATCH: usize = 2048;

impl Collection {
    /// Takes in the decks, adds the reviews that the log lacks and counts them, and rebuilds their
    /// cards' states: all or nothing. Only then does `write_new` put the `new` decks in their files.
    pub fn merge(
        &self,
        (old, new): (&[DeckFile], &[DeckFile]),
        histories: impl FnOnce() -> Result<Vec<History>> + Send,
        write_new: impl FnOnce() -> Result<()> + Send,
        now: Time,
    ) -> Result<usize> {
        let listing = Listing::in_memory(&self.course.files, old, new);
        let take_in = |store: &Writer| take_in(store, &listing, histories, &self.scheduler);
        let added = self.store.write_then(now, take_in, write_new)?;
        // From now on, a note that is missing from one of these decks was taken out of it.
        let written = new.iter().map(|deck| (deck.name.path.as_str(), None));
        self.store.write(now, |store| store.vouch_for_decks(written))?;
        Ok(added)
    }
}

/// Another thread works out the `histories` while this one stores the notes.
fn take_in(
    store: &Writer,
    listing: &Listing,
    histories: impl FnOnce() -> Result<Vec<History>> + Send,
    scheduler: &Scheduler,
) -> Result<usize> {
    let update = Update::plan(store, listing)?;
    let (sender, batches) = mpsc::channel();
    let (ids, logs, mut changes) = (store.all_ids()?, logs(store)?, Vec::new());
    thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let histories = histories()?;
            let stored = ids.iter().map(|(key, id)| (id.as_str(), *key));
            work_out(histories, &stored.chain(update.ids()).collect(), &logs, scheduler, sender);
            Ok(())
        });
        update.write_notes(store)?;
        for batch in batches {
            store.put_reviews(batch.iter().flat_map(Change::reviews))?;
            changes.extend(batch);
        }
        write_cards(store, &update, &changes)?;
        worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })?;
    let added = changes.iter().map(|change| change.added).sum();
    // Another core frees these during the commit.
    rayon::spawn(move || drop((changes, ids, logs)));
    Ok(added)
}

fn logs(store: &Store) -> Result<Logs> {
    let mut logs = Logs::default();
    store.each_log(|key, log| drop(logs.insert(key, log.to_vec())))?;
    Ok(logs)
}

/// Sends the changes in the order of their keys, for as long as they are wanted.
fn work_out(
    histories: Vec<History>,
    keys: &FxHashMap<&str, NoteKey>,
    logs: &Logs,
    scheduler: &Scheduler,
    sender: Sender<Vec<Change>>,
) {
    let key = |it: &History| Some(CardKey { note: *keys.get(&*it.note)?, number: it.number });
    let mut cards: Vec<_> = histories.iter().filter_map(|it| Some((key(it)?, it))).collect();
    cards.sort_by_key(|&(key, _)| key);
    let mut changes = cards.chunk_by(|a, b| a.0 == b.0).map(|same| {
        let (key, History { note, number, .. }) = same[0];
        let foreign: Vec<_> = same.iter().flat_map(|(_, it)| &it.reviews).copied().collect();
        let log = logs.get(&key).map_or(&[][..], Vec::as_slice);
        let merged = scheduler.merge(&card_id(note, *number), log, &foreign);
        let added = merged.as_ref().map_or(0, |(merged, _)| merged.len() - log.len());
        Change { key, merged, added, suspended: same.iter().any(|(_, it)| it.suspended) }
    });
    loop {
        let batch: Vec<_> = changes.by_ref().take(BATCH).collect();
        if batch.is_empty() || sender.send(batch).is_err() {
            return;
        }
    }
}

/// Writes each card's row once, after its reviews.
fn write_cards(store: &Writer, update: &Update, changes: &[Change]) -> Result<()> {
    let mut unwritten: Vec<_> = changes.iter().map(|it| Some(it.merged.as_ref()?.1)).collect();
    update.write_cards(store, |key| {
        let at = changes.binary_search_by_key(&key, |change| change.key).ok();
        at.and_then(|at| unwritten[at].take()).unwrap_or_default()
    })?;
    let others = changes.iter().zip(unwritten);
    store.set_progress(others.filter_map(|(it, progress)| Some((it.key, progress?))))?;
    let mut suspended = changes.iter().filter(|change| change.suspended);
    suspended.try_for_each(|change| store.set_suspended(change.key, true).map(drop))
}

impl Change {
    fn reviews(&self) -> impl Iterator<Item = (CardKey, Review)> {
        self.merged.iter().flat_map(|(log, _)| log).map(|&review| (self.key, review))
    }
}
