//! An Anki package or a table, as decks in the course and history in the store.
//!
//! Decks are written last, so a card is never in the files without its images and its history.
//! If it is cut short, the store retires the notes whose decks are missing, and running it again
//! finishes it.

mod additions;
mod decks;
mod deletions;
mod elements;
mod fate;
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
use plan::Plan;
use serde::Serialize;
use serde_json::json;

use super::{
    collection::{Collection as Rows, NoteRow, SEPARATOR},
    note_type::NoteType,
    package::{Archive, Log},
};
use crate::{
    content::files::Files,
    fault::{Fault, Result, excerpt},
    flash::time::Time,
    study::{Collection, decks::Shelf},
    text_file,
};

const PACKAGES: [&str; 3] = ["apkg", "colpkg", "zip"];
const TABLES: [&str; 4] = ["csv", "tsv", "txt", "tab"];
/// They are in memory together.
const MEDIA_AT_ONCE: usize = 16;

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

/// Something that was not carried over as it was.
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

    pub fn import(mut self, collection: &Collection, now: Time) -> Result<Report> {
        let (files, calendar) = (&collection.course.files, collection.scheduler.calendar);
        let shelf = Shelf::read(files)?;
        let plan = Plan::of(&mut self, collection, &shelf, now)?;
        let mut additions = Additions::to(files);
        let media = self.add_media(&plan, files, &mut additions)?;
        self.add_note_types(&plan, files, &mut additions)?;
        let Plan { decks, claims, mut report, .. } = plan;
        if !decks.is_empty() {
            files.writable_root()?;
        }
        let Self { path, rows, log, .. } = self;
        let histories = || {
            let log = log.map_or(Ok(Vec::new()), Log::read);
            let log = log.map_err(|fault| fault.in_file(path.display()))?;
            Ok(history::of_cards(rows, &log, claims, calendar, &mut report.remarks))
        };
        let texts: Vec<_> = decks.iter().map(|deck| (&deck.name.path, &deck.text)).collect();
        let write_decks = || additions.create(&texts);
        let reviews = collection.merge((&shelf.files, &decks), histories, write_decks, now)?;
        additions.keep();
        let files = decks.into_iter().map(|deck| deck.name.path).collect();
        Ok(Report { files, reviews, media, ..report })
    }

    /// Counts the files that it adds.
    fn add_media(
        &mut self,
        plan: &Plan,
        files: &Files,
        additions: &mut Additions,
    ) -> Result<usize> {
        let Some(archive) = &mut self.archive else { return Ok(0) };
        let wanted = plan.media.iter().map(|(name, packed)| (media::path(name), packed));
        let missing: Vec<_> = wanted.filter(|(path, _)| !files.exists(path)).collect();
        for batch in missing.chunks(MEDIA_AT_ONCE) {
            let unpacked = batch.iter().map(|(path, packed)| Ok((path, archive.media(packed)?)));
            let unpacked: Result<Vec<_>> = unpacked.collect();
            additions.create(&unpacked.map_err(|fault| fault.in_file(self.path.display()))?)?;
        }
        Ok(missing.len())
    }

    fn add_note_types(&self, plan: &Plan, files: &Files, additions: &mut Additions) -> Result<()> {
        let used = self.rows.note_types.iter().filter(|it| plan.note_types.contains(&it.id));
        let texts = used.map(|it| (NoteType::path(it.id), format!("{:#}\n", json!(it))));
        additions.create(&texts.filter(|(path, _)| !files.exists(path)).collect::<Vec<_>>())
    }
}
