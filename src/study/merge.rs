//! Taking in reviews that were made elsewhere.

use rayon::prelude::*;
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
    store::{Store, cards::CardKey, notes::NoteKey},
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

/// A card that gains a review.
struct Change {
    key: CardKey,
    added: usize,
    log: Vec<Review>,
    progress: Progress,
}

type Logs = FxHashMap<CardKey, Vec<Review>>;

impl Collection {
    /// Adds the reviews that the log lacks and counts them, rebuilds their cards' states, and takes
    /// in the decks: all or nothing. The caller then writes the `new` ones, and says so with
    /// [`Self::note_written`].
    pub fn merge(
        &self,
        histories: &[History],
        (old, new): (&[DeckFile], &[DeckFile]),
        now: Time,
    ) -> Result<usize> {
        let listing = Listing::in_memory(&self.course.files, old, new);
        self.store.write(now, |store| {
            let update = Update::plan(store, &listing)?;
            let (ids, logs, scheduler) = (store.all_ids()?, logs(store)?, &self.scheduler);
            let (mut cards, mut changes) = (Vec::new(), Vec::new());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    let stored = ids.iter().map(|(key, id)| (id.as_str(), *key));
                    cards = keyed(histories, stored.chain(update.ids()));
                    changes = changes_to(&cards, &logs, scheduler);
                });
                update.write_notes(store)
            })?;
            store.put_reviews(
                changes.iter().flat_map(|it| it.log.iter().map(|&review| (it.key, review))),
            )?;
            let mut unwritten: Vec<_> = changes.iter().map(|it| Some(it.progress)).collect();
            update.write_cards(store, |key| {
                let at = changes.binary_search_by_key(&key, |change| change.key).ok();
                at.and_then(|at| unwritten[at].take()).unwrap_or_default()
            })?;
            let others = changes.iter().zip(unwritten);
            store.set_progress(others.filter_map(|(it, progress)| Some((it.key, progress?))))?;
            for &(key, _) in cards.iter().filter(|(_, history)| history.suspended) {
                store.set_suspended(key, true)?;
            }
            let added = changes.iter().map(|change| change.added).sum();
            // Another core frees these during the commit.
            rayon::spawn(move || drop((changes, ids, logs)));
            Ok(added)
        })
    }

    /// From now on, a note that is missing from one of these decks was taken out of it.
    pub fn note_written(&self, decks: &[DeckFile], now: Time) -> Result<()> {
        let decks = decks.iter().map(|deck| (deck.name.path.as_str(), None));
        self.store.write(now, |store| store.vouch_for_decks(decks))
    }
}

fn logs(store: &Store) -> Result<Logs> {
    let mut logs = Logs::default();
    store.each_log(|key, log| drop(logs.insert(key, log.to_vec())))?;
    Ok(logs)
}

/// In the order of their keys.
fn keyed<'a, 'b>(
    histories: &'a [History],
    ids: impl Iterator<Item = (&'b str, NoteKey)>,
) -> Vec<(CardKey, &'a History)> {
    let keys: FxHashMap<_, _> = ids.collect();
    let card =
        |it: &'a History| Some((CardKey { note: *keys.get(&*it.note)?, number: it.number }, it));
    let mut cards: Vec<_> = histories.iter().filter_map(card).collect();
    cards.sort_by_key(|&(key, _)| key);
    cards
}

fn changes_to(cards: &[(CardKey, &History)], logs: &Logs, scheduler: &Scheduler) -> Vec<Change> {
    let changes = cards.par_chunk_by(|a, b| a.0 == b.0).filter_map(|same| {
        let (key, History { note, number, .. }) = same[0];
        let foreign: Vec<_> = same.iter().flat_map(|(_, it)| &it.reviews).copied().collect();
        let log = logs.get(&key).map_or(&[][..], Vec::as_slice);
        let (merged, progress) = scheduler.merge(&card_id(note, *number), log, &foreign)?;
        Some(Change { key, added: merged.len() - log.len(), log: merged, progress })
    });
    changes.collect()
}
