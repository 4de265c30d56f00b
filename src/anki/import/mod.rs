//! An Anki package or a table, as decks in the course and history in the store.
//!
//! Decks are written last, so a card is never in the files without its images and its history.
//! If it is cut short, the store retires the notes whose decks are missing, and running it again
//! finishes it.

mod additions;
mod decks;
mod deletions;
mod elements;
mod field;
mod history;
mod known;
mod media;
mod note;
mod plan;
mod rows;
mod table;
mod template;
#[cfg(test)]
mod tests;

use std::path::Path;

use additions::Additions;
use known::Known;
use media::MediaNames;
use note::NoteConverter;
use plan::Plan;
use rayon::prelude::*;
use serde::Serialize;

use super::{
    collection::{Collection as Rows, NoteRow, SEPARATOR},
    note_type::NoteType,
    package::{Archive, Log},
};
use crate::{
    content::{files::Files, numbered},
    fault::{Fault, Result, excerpt},
    flash::time::Time,
    study::{Collection, decks::Shelf},
    text_file,
};

const PACKAGES: [&str; 3] = ["apkg", "colpkg", "zip"];
const TABLES: [&str; 4] = ["csv", "tsv", "txt", "tab"];

#[derive(Default, Serialize)]
pub struct Report {
    /// The new decks.
    pub files: Vec<String>,
    pub notes: usize,
    pub cards: usize,
    /// Notes that the course had already.
    pub known: usize,
    pub reviews: usize,
    pub media: usize,
    pub remarks: Vec<Remark>,
}

/// Something that was not carried over.
#[derive(Serialize)]
pub struct Remark {
    /// In a table.
    pub line: Option<usize>,
    /// The start of its first field.
    pub note: String,
    /// The whole note, not just a part.
    pub left_out: bool,
    pub cause: String,
}

impl Remark {
    fn about(note: &NoteRow, is_table: bool, left_out: bool, cause: &str) -> Self {
        let first =
            note.fields.split(SEPARATOR).find(|field| !field.is_empty()).unwrap_or_default();
        let line = is_table.then_some(note.id as usize);
        Self { line, note: excerpt(first), left_out, cause: cause.to_owned() }
    }
}

/// A file that has been read, and has changed nothing yet.
pub struct Source<'a> {
    path: &'a Path,
    rows: Rows,
    archive: Option<Archive>,
    log: Option<Log>,
    remarks: Vec<Remark>,
}

impl<'a> Source<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let read = || {
            let (mut archive, mut log, mut remarks) = (None, None, Vec::new());
            let rows = if PACKAGES.contains(&&*extension) {
                let (rows, reviews) = archive.insert(Archive::open(path)?).collection()?;
                log = Some(reviews);
                rows
            } else if TABLES.contains(&&*extension) {
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                let delimiter = matches!(&*extension, "tsv" | "tab").then_some(b'\t');
                table::read(&text_file::read(path)?, &name, delimiter, &mut remarks)?
            } else {
                let help = "name a file that ends in .apkg, .csv, .tsv or .txt";
                return Err(Fault::new("this is neither an Anki package nor a table", help));
            };
            Ok(Self { path, rows, archive, log, remarks })
        };
        read().map_err(|fault: Fault| fault.in_file(path.display()))
    }

    pub fn import(self, collection: &Collection, now: Time) -> Result<Report> {
        let Self { path, rows, mut archive, log, remarks } = self;
        let in_source = |fault: Fault| fault.in_file(path.display());
        let files = &collection.course.files;
        let media = MediaNames::of(archive.as_mut(), files).map_err(in_source)?;
        let shelf = Shelf::read(files)?;
        let decks = shelf.parse(files);
        let identities = collection.identify(&shelf, now)?;
        let known = Known::of(collection, &decks, &identities)?;
        let converter = NoteConverter::new(&rows.note_types, &media);
        let mut reviews = Ok(Vec::new());
        let fates = rayon::in_place_scope(|scope| {
            scope.spawn(|_| reviews = log.map_or(Ok(Vec::new()), Log::read));
            plan::fates(&rows, &known, &converter, collection)
        });
        let (fates, reviews) = (fates.map_err(in_source)?, reviews.map_err(in_source)?);
        let calendar = collection.scheduler.calendar;
        let (mut plan, histories) = rayon::join(
            || Plan::of(&rows, &reviews, &fates, archive.is_none()),
            || plan::histories(&rows, &reviews, &fates, calendar),
        );
        plan.report.remarks.splice(..0, remarks);
        if plan.report.notes + plan.report.known + histories.len() == 0 {
            return Err(in_source(nothing_to_import(plan.report.remarks.first())));
        }

        let mut additions = Additions::to(files);
        if let Some(archive) = &mut archive {
            for (name, packed) in
                plan.media.iter().filter(|(it, _)| !files.exists(&media::path(it)))
            {
                additions
                    .create(&[(&media::path(name), &archive.media(packed).map_err(in_source)?)])?;
                plan.report.media += 1;
            }
        }
        let is_used = |note_type: &&NoteType| plan.note_types.contains(&note_type.id);
        for note_type in rows.note_types.iter().filter(is_used) {
            let path = NoteType::path(note_type.id);
            if !files.exists(&path) {
                additions.create(&[(
                    &path,
                    format!("{:#}\n", serde_json::json!(note_type)).as_bytes(),
                )])?;
            }
        }
        let new_decks = plan.decks.files(last_chapter(files)?);
        if !new_decks.is_empty() {
            files.writable_root()?;
        }
        let Plan { mut report, .. } = { plan };
        fates.into_par_iter().for_each(drop);
        drop((known, converter));
        drop(decks);
        // Freeing this many rows takes long enough to give to another core.
        rayon::spawn(move || drop((rows, reviews)));
        report.reviews = collection.merge(&histories, (&shelf.files, &new_decks), now)?;
        rayon::spawn(move || drop(histories));
        let texts: Vec<_> =
            new_decks.iter().map(|it| (&*it.name.path, it.text.as_bytes())).collect();
        additions.create(&texts)?;
        report.files = new_decks.iter().map(|deck| deck.name.path.clone()).collect();
        collection.note_written(&new_decks, now)?;
        additions.keep();
        Ok(report)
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
    Ok(last("cards")?.max(last("chapters")?))
}
