//! A course's decks as an Anki package or a text file.

mod draft;
mod entry;
mod field;
mod history;
mod media;
mod tsv;

use std::collections::BTreeMap;

use draft::Draft;
use entry::Entry;
use history::History;
use rayon::prelude::*;

use super::{collection::NoteRow, dates, names, package};
use crate::{
    content::{Course, numbered::Selection},
    fault::{Fault, Result},
    flash::time::Time,
    store::{Store, cards::CardKey, notes::NoteKey},
    study::{Collection, decks::Decks},
};

/// When a package that no clock dates says that its notes were added: 1 January 2026.
const UNDATED: Time = Time(1_767_225_600_000);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Package { history: bool },
    Tsv,
}

pub struct Export {
    pub bytes: Vec<u8>,
    pub notes: usize,
    pub cards: usize,
    pub reviews: usize,
    /// By name. A package holds them; beside a text file they are the caller's to write.
    pub media: BTreeMap<String, Vec<u8>>,
}

/// A package for anyone: its bytes follow from the files alone. `ids` are `decks.fresh_ids()`.
pub fn published(
    course: &Course,
    decks: &Decks,
    ids: &[String],
    selection: &Selection,
) -> Result<Vec<u8>> {
    let draft = Draft::of(course, decks, selection)?;
    let mut rows = draft.collection(draft.render(), ids, UNDATED.0);
    for (note, entry) in rows.notes.iter_mut().zip(&draft.entries) {
        note.modified = if entry.is_as_it_came() { dates::AS_IT_CAME } else { dates::PUBLISHED };
    }
    package::write(rows, &draft.media.files, course.manifest.review.day_starts_at)
}

/// A learner's own export. It records each note's content, to date the next change.
pub fn personal(
    collection: &Collection,
    decks: &Decks,
    selection: &Selection,
    format: Format,
    now: Time,
) -> Result<Export> {
    let Collection { course, store, scheduler } = collection;
    let draft = Draft::of(course, decks, selection)?;
    if draft.entries.is_empty() {
        let help = "`course flash list` shows the cards and their chapters";
        return Err(Fault::new("there are no cards to export in these chapters", help));
    }
    let mut notes = Vec::new();
    let (identities, history) = rayon::in_place_scope(|scope| -> Result<_> {
        scope.spawn(|_| notes = draft.render());
        let identities = collection.identify(decks.shelf, now)?;
        let wanted = format == Format::Package { history: true };
        Ok((identities, wanted.then(|| History::read(store)).transpose()?))
    })?;
    let (keys, ids): (Vec<_>, Vec<_>) = identities.into_iter().unzip();
    let mut rows = draft.collection(notes, &ids, now.0);
    let (notes, cards, mut reviews) = (rows.notes.len(), rows.cards.len(), 0);
    let bytes = if format == Format::Tsv {
        tsv::write(&rows)
    } else {
        date(&mut rows.notes, &draft.entries, &keys, store, now)?;
        if let Some(history) = history {
            let cards = draft.entries.iter().flat_map(Entry::cards);
            let keys = cards.map(|(index, number, _)| CardKey { note: keys[index], number });
            rows.reviews = history.apply(&mut rows.cards, keys, scheduler);
            reviews = rows.reviews.len();
        }
        package::write(rows, &draft.media.files, scheduler.settings.day_starts_at)?
    };
    Ok(Export { bytes, notes, cards, reviews, media: draft.media.files })
}

/// Dates each entry's note by the last change to its content. `keys` are those of all notes.
fn date(
    notes: &mut [NoteRow],
    entries: &[Entry],
    keys: &[NoteKey],
    store: &Store,
    now: Time,
) -> Result<()> {
    let reworded = store.former_wordings()?;
    let content = |(entry, note): (&Entry, &NoteRow)| {
        let key = keys[entry.members[0].0];
        let first = match entry.guid {
            Some(_) if entry.is_as_it_came() => dates::AS_IT_CAME,
            None if !reworded.contains_key(&key) => dates::of_a_first_export(now),
            _ => dates::of_a_change(now),
        };
        (key, names::digest(&[&note.guid, &note.tags, &note.fields]) ^ entry.images, first)
    };
    let contents: Vec<_> = entries.par_iter().zip(&*notes).map(content).collect();
    let times = store.write(now, |store| store.changed_at(&contents, dates::of_a_change(now)))?;
    notes.iter_mut().zip(times).for_each(|(note, time)| note.modified = time);
    Ok(())
}
