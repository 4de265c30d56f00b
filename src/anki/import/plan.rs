//! What an import will add to the course, worked out before anything is written.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Remark, Report, Source,
    decks::NewDecks,
    fate::{self, Fate},
    history::{self, Claim},
    known::Known,
    media::MediaNames,
    note::{Converted, NoteConverter},
};
use crate::{
    anki::collection::Collection as Rows,
    content::{chapter, deck, files::Files, numbered},
    fault::{Fault, Result},
    flash::time::Time,
    study::{
        Collection,
        decks::{DeckFile, Shelf},
    },
};

#[derive(Default)]
pub struct Plan {
    pub decks: Vec<DeckFile>,
    /// From names in the course to names in the package.
    pub media: BTreeMap<String, String>,
    pub note_types: BTreeSet<i64>,
    pub claims: Vec<Claim>,
    pub report: Report,
}

impl Plan {
    pub fn of(
        source: &mut Source,
        collection: &Collection,
        shelf: &Shelf,
        now: Time,
    ) -> Result<Self> {
        let Source { path, rows, archive, remarks, .. } = source;
        let in_source = |fault: Fault| fault.in_file(path.display());
        let files = &collection.course.files;
        let media = MediaNames::of(archive.as_mut(), files).map_err(in_source)?;
        let (decks, identities) = (shelf.parse(files), collection.identify(shelf, now)?);
        let known = Known::of(collection, &decks, &identities)?;
        let converter = NoteConverter::new(&rows.note_types, &media);
        let fates = fate::fates(rows, &known, &converter, collection).map_err(in_source)?;

        let mut plan = Self::default();
        plan.report.remarks = std::mem::take(remarks);
        let (new_decks, claims) = rayon::join(
            || plan.sort(rows, &fates, archive.is_none()),
            || history::claims(rows, &fates),
        );
        if fates.iter().all(|fate| matches!(fate, Fate::LeftOut(_))) {
            return Err(in_source(nothing_to_import(
                plan.report.remarks.iter().find(|it| it.left_out),
            )));
        }
        (plan.decks, plan.claims) = (new_decks.files(last_chapter(files)?), claims);
        fates.into_par_iter().for_each(drop);
        Ok(plan)
    }

    /// Reports on each note, and puts the new ones in their decks.
    fn sort<'a>(&mut self, source: &'a Rows, fates: &'a [Fate], is_table: bool) -> NewDecks<'a> {
        let deck_names: FxHashMap<_, _> =
            source.decks.iter().map(|(id, name)| (id, &**name)).collect();
        let (mut decks, mut new_ids) = (NewDecks::default(), FxHashSet::default());
        new_ids.reserve(fates.len());
        for (note, fate) in source.notes.iter().zip(fates) {
            let mut remark = |left_out, cause: &str| {
                self.report.remarks.push(Remark::about(note, is_table, left_out, cause));
            };
            match fate {
                Fate::LeftOut(cause) => remark(true, cause),
                Fate::Removed(_) => remark(true, "it has left the course; its reviews are kept"),
                Fate::Known(_) => self.report.known += 1,
                Fate::Changed(_) => {
                    remark(false, "its text or tags are newer in Anki; the course's are kept");
                    self.report.known += 1;
                }
                Fate::New(new) if !new_ids.insert(&new.parts[0].id) => {
                    remark(true, "it repeats an earlier one");
                }
                Fate::New(new) => {
                    new.losses.iter().for_each(|loss| remark(false, loss));
                    let deck =
                        source.cards_of(note).first().and_then(|it| deck_names.get(&it.deck));
                    decks.add(deck.unwrap_or(&"Default"), new);
                    self.add(new);
                }
            }
        }
        decks
    }

    fn add(&mut self, note: &Converted) {
        self.media.extend(note.media.iter().map(|&(packed, name)| (name.into(), packed.into())));
        self.note_types.extend(note.note_type);
        self.report.notes += note.parts.len();
        self.report.cards += note.parts.iter().map(|part| part.cards).sum::<usize>();
    }
}

fn nothing_to_import(first: Option<&Remark>) -> Fault {
    let help = "a card needs a front and a back, or a deletion such as {{c1::text}}";
    let Some(Remark { line, note, cause, .. }) = first else {
        return Fault::new("it holds no cards", help);
    };
    Fault { line: *line, ..Fault::new(format!("no card can be imported; `{note}`: {cause}"), help) }
}

/// A new deck must not become the deck of a chapter that is there.
fn last_chapter(files: &Files) -> Result<u32> {
    let last = |folder| {
        numbered::list(files, folder).map(|(found, _)| found.last().map_or(0, |file| file.number))
    };
    Ok(last(deck::FOLDER)?.max(last(chapter::FOLDER)?))
}
