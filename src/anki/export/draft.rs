//! The chosen notes, arranged and rendered as Anki's notes and cards.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{entry::Entry, media::Media};
use crate::{
    anki::{
        collection::{CardRow, Collection, NoteRow},
        names::Guids,
        note_type::NoteType,
    },
    content::{
        Course,
        deck::Deck,
        numbered::{Numbered, Selection},
    },
    fault::Result,
    study::decks::Decks,
};

/// Anki's default deck is 1.
const FIRST_DECK: i64 = 2;

pub struct Draft<'a> {
    pub entries: Vec<Entry<'a>>,
    pub media: Media,
    decks: Vec<(i64, String)>,
    note_types: BTreeMap<i64, NoteType>,
    guids: Guids,
}

impl<'a> Draft<'a> {
    pub fn of(course: &Course, decks: &'a Decks, selection: &Selection) -> Result<Self> {
        let (mut entries, mut media, mut names) = (Vec::new(), Media::default(), IndexSet::new());
        // The entry of each imported GUID, or `None` when it belongs to a chapter not chosen.
        let mut holders = FxHashMap::default();
        let is_ours = |guid| {
            selection.ranges().is_empty()
                || decks.first_chapter_with(guid).is_some_and(|it| selection.contains(it))
        };
        for (file, deck, first) in decks.chosen(selection).filter(|it| !it.1.notes.is_empty()) {
            // Files that came from one of Anki's decks go back into one.
            let (place, _) = names.insert_full(deck_name(course, file, deck));
            let deck_id = FIRST_DECK + place as i64;
            holders.reserve(deck.notes.iter().filter(|note| note.label.guid.is_some()).count());
            for (note, index) in deck.notes.iter().zip(first..) {
                let (guid, own) = (note.label.guid.as_deref(), Some(entries.len()));
                let holder = guid
                    .and_then(|guid| *holders.entry(guid).or_insert(own.filter(|_| is_ours(guid))));
                let images = (media.add(note, &course.files))
                    .map_err(|fault| fault.at_line(note.line).in_file(&file.path))?;
                let sibling: Option<&mut Entry> = holder.and_then(|at| entries.get_mut(at));
                if !sibling.is_some_and(|entry| entry.adopt(index, note, images)) {
                    let guid = guid.filter(|_| holder == own);
                    entries.push(Entry::new(index, note, images, guid, deck_id));
                }
            }
        }
        let mut note_types = BTreeMap::new();
        for entry in &mut entries {
            entry.note_type = entry.choose_type(&course.files, &mut note_types)?;
        }
        let guids = Guids::of_course(&course.manifest.id);
        Ok(Self { entries, media, decks: (FIRST_DECK..).zip(names).collect(), note_types, guids })
    }

    /// Each entry's note, as yet with no id, GUID or time.
    pub fn render(&self) -> Vec<NoteRow> {
        let row = |entry: &Entry| NoteRow {
            note_type: entry.note_type,
            tags: entry.tags(),
            fields: entry.fields(&self.note_types[&entry.note_type], &self.media),
            ..NoteRow::default()
        };
        self.entries.par_iter().map(row).collect()
    }

    /// `ids` are those of all the course's notes. Anki reads a row's id as the time that it was
    /// added, so they end at `last_id`.
    pub fn collection(&self, mut notes: Vec<NoteRow>, ids: &[String], last_id: i64) -> Collection {
        let count = self.entries.iter().flat_map(Entry::cards).count();
        let mut cards = Vec::with_capacity(count);
        for ((entry, row), due) in self.entries.iter().zip(&mut notes).zip(1..) {
            let (index, first) = entry.members[0];
            row.id = last_id - (count - cards.len()) as i64;
            row.guid =
                entry.guid.map_or_else(|| self.guids.of(&ids[index], first.kind), str::to_owned);
            for ((.., ordinal), id) in entry.cards().zip(row.id..) {
                let (note, deck) = (row.id, entry.deck);
                cards.push(CardRow { id, note, deck, ordinal, due, ..CardRow::default() });
            }
        }
        let (note_types, decks) = (self.note_types.values().cloned().collect(), self.decks.clone());
        Collection { note_types, decks, notes, cards, ..Collection::default() }
    }
}

/// An imported deck goes back under the name that it had.
fn deck_name(course: &Course, file: &Numbered, deck: &Deck) -> String {
    let title = deck.title.unwrap_or(&file.slug);
    if deck.notes.iter().any(|note| note.label.guid.is_some()) {
        return title.to_owned();
    }
    // In Anki, `::` starts a subdeck.
    let flat = |name: &str| name.replace("::", "∷");
    format!("{}::{:02} {}", flat(&course.manifest.title), file.number, flat(title))
        .trim()
        .to_owned()
}
