//! What becomes of each incoming note.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::smallvec;

use super::{
    known::{Known, Owners},
    note::{Converted, NoteConverter},
};
use crate::{
    anki::collection::{CardRow, Collection as Rows, NoteRow},
    fault::{Fault, Result},
    study::Collection,
};

/// Templates can make far more text than a package holds.
const MOST_MARKDOWN_BYTES: usize = 512 << 20;

pub enum Fate<'a> {
    Known(Owners<'a>),
    /// Known, and changed in Anki since.
    Changed(Owners<'a>),
    /// A note of ours that has left its deck. It keeps its history, out of sight.
    Removed(&'a str),
    New(Converted<'a>),
    LeftOut(String),
}

pub fn fates<'a>(
    source: &'a Rows,
    known: &Known<'a>,
    converter: &NoteConverter<'a>,
    collection: &Collection,
) -> Result<Vec<Fate<'a>>> {
    let own_ids = source.notes.iter().filter_map(|note| known.guids.note_id(&note.guid));
    let mut removed = FxHashSet::default();
    for id in own_ids.filter(|id| known.by_id(id).is_none()) {
        if known.was_removed(id, collection)? {
            removed.insert(id);
        }
    }
    let bytes = AtomicUsize::new(0);
    let has_room = || bytes.load(Ordering::Relaxed) <= MOST_MARKDOWN_BYTES;
    let fate = |note: &'a NoteRow| {
        let fate = match known.guids.note_id(&note.guid) {
            _ if !has_room() => Fate::LeftOut(String::new()),
            Some(id) if removed.contains(id) => Fate::Removed(id),
            _ => fate(note, source.cards_of(note), known, converter),
        };
        if let Fate::New(converted) = &fate {
            let length = converted.parts.iter().map(|part| part.text.len()).sum();
            bytes.fetch_add(length, Ordering::Relaxed);
        }
        fate
    };
    let fates = source.notes.par_iter().map(fate).collect();
    if has_room() {
        return Ok(fates);
    }
    Err(Fault::new("its cards expand past the limit of 512 MiB", "export fewer decks at a time"))
}

fn fate<'a>(
    note: &'a NoteRow,
    cards: &[CardRow],
    known: &Known<'a>,
    converter: &NoteConverter<'a>,
) -> Fate<'a> {
    if let Some(owners) = known.by_guid(&note.guid) {
        let is_newer = known.is_newer(&owners, note.modified);
        return if is_newer { Fate::Changed(owners) } else { Fate::Known(owners) };
    }
    let own_id = known.guids.note_id(&note.guid);
    let converted = match converter.convert(note, cards, own_id) {
        Ok(converted) => converted,
        Err(cause) => return Fate::LeftOut(cause),
    };
    // A row has no GUID, and a note with no stamp may have had another id on another machine.
    let part = &converted.parts[0];
    let may_be_here = note.guid.is_empty() || own_id.is_some();
    let twin = known.by_wording(part.wording).filter(|_| may_be_here);
    match known.by_id(&part.id).or(twin) {
        Some(id) => Fate::Known(smallvec![(id, part.card)]),
        None => Fate::New(converted),
    }
}

impl Fate<'_> {
    /// Our notes that its cards' histories go to.
    pub fn owners(&self) -> Owners<'_> {
        match self {
            Self::Known(owners) | Self::Changed(owners) => owners.iter().copied().collect(),
            Self::Removed(id) => smallvec![(*id, None)],
            Self::New(new) => new.parts.iter().map(|part| (&*part.id, part.card)).collect(),
            Self::LeftOut(_) => Owners::new(),
        }
    }
}
