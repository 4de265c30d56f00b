//! The notes that no deck keeps, in the files and in the store, and which is which.

use std::{cell::LazyCell, ops::Range};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::part::{Part, id_tie};
use crate::{
    fault::Result,
    flash::identity::{self, Identity, Known, Text, id_of},
    store::{
        Store,
        cards::{self, Card},
        decks::Entry,
        notes::{Note, NoteKey},
    },
    study::decks::{seen, text_of},
};

pub struct Matching {
    /// With those that have left the files, in the order that they had.
    pub stored: Vec<(NoteKey, Note)>,
    cards: Vec<Card>,
    /// For each open note, in the order of the files.
    pub identities: Vec<Identity>,
    /// Each part's, among those.
    pub shares: Vec<Range<usize>>,
}

impl Matching {
    /// Gives what matching all the course's notes would. A note's identity can depend on one with
    /// the same question or id, so a deck that keeps such a note is opened too.
    pub fn of(store: &Store, parts: &mut [Part]) -> Result<Self> {
        let wordings = store.former_wordings()?;
        loop {
            let matching = Self::of_open_notes(store, parts, &wordings)?;
            let tied = matching.tied(parts);
            if !tied.contains(&true) {
                return Ok(matching);
            }
            let tied = parts.par_iter_mut().zip(tied).filter(|&(_, is_tied)| is_tied);
            tied.try_for_each(|(part, _)| part.keep_nothing())?;
        }
    }

    fn of_open_notes(
        store: &Store,
        parts: &[Part],
        wordings: &FxHashMap<NoteKey, Vec<u64>>,
    ) -> Result<Self> {
        let mut kept: Vec<_> = parts.iter().flat_map(Part::kept).map(Entry::key).collect();
        kept.sort();
        let (stored, cards) = (store.notes_except(&kept)?, store.cards_except(&kept)?);
        let known = stored.iter().map(|(key, note)| Known {
            id: &note.id,
            stamped: note.stamped,
            present: note.present,
            former: wordings.get(key).map_or(&[], Vec::as_slice),
            text: text(note),
        });
        let (mut open, mut shares) = (Vec::new(), Vec::new());
        for part in parts {
            shares.push(open.len()..open.len() + part.open().len());
            open.extend(part.open().map(|(note, ..)| seen(part.listed.name, note)));
        }
        let identities = identity::identify(&known.collect::<Vec<_>>(), &open);
        Ok(Self { stored, cards, identities, shares })
    }

    /// For each part, whether it keeps a note with the question or the id of one that has changed.
    fn tied(&self, parts: &[Part]) -> Vec<bool> {
        let ties = LazyCell::new(|| self.ties(parts));
        let is_tied = |entry: &Entry| ties.contains(&entry.question) || ties.contains(&entry.id);
        parts.iter().map(|part| part.kept().any(is_tied)).collect()
    }

    fn ties(&self, parts: &[Part]) -> FxHashSet<u32> {
        let (mut ties, mut is_same) = (FxHashSet::default(), vec![false; self.stored.len()]);
        let open = parts.iter().flat_map(|part| part.open().map(|it| seen(part.listed.name, it.0)));
        for (note, Identity { id, known, question }) in open.zip(&self.identities) {
            let same = known.filter(|&old| {
                let old = &self.stored[old].1;
                let now = (true, id, note.stamp.is_some(), note.text);
                (old.present, &old.id, old.stamped, text(old)) == now
            });
            match same {
                Some(old) => is_same[old] = true,
                None => ties.extend([*question as u32, id_tie(id), id_tie(&id_of(*question))]),
            }
        }
        let changed = self.stored.iter().zip(is_same).filter(|((_, it), same)| it.present && !same);
        ties.extend(changed.map(|((_, note), _)| text(note).question_hash() as u32));
        ties
    }

    /// The numbers of a stored note's cards that were in the files.
    pub fn shown(&self, note: NoteKey) -> impl Iterator<Item = &u16> + Clone {
        let cards = cards::of_note(&self.cards, note).iter();
        cards.filter(|card| card.present).map(|card| &card.key.number)
    }
}

pub fn text(note: &Note) -> Text<'_> {
    text_of(note.kind, &note.question, &note.answer, &note.path, &note.topic)
}
