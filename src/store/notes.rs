//! The notes of the files, as they were last read.

use rusqlite::{Row, types::ValueRef};

use super::{Store, Writer};
use crate::{
    content::deck::{Kind, Sides},
    fault::Result,
};

const KINDS: [Kind; 3] = [Kind::Basic, Kind::Reversed, Kind::Cloze];
const COLUMNS: &str =
    "key, id, stamped, present, path, line, chapter, position, topic, kind, question, answer";
const REVISE_NOTE: &str = "
    ON CONFLICT (key) DO UPDATE SET stamped = excluded.stamped, present = excluded.present,
        path = excluded.path, line = excluded.line, chapter = excluded.chapter,
        position = excluded.position, topic = excluded.topic, kind = excluded.kind,
        question = excluded.question, answer = excluded.answer";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NoteKey(pub(super) i64);

/// Its text is borrowed on the way in and owned on the way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note<Text = String> {
    pub id: Text,
    /// Whether the file names the id.
    pub stamped: bool,
    pub present: bool,
    pub path: Text,
    /// 0 if it is not in the files, and was not taken out of a deck that went on without it.
    pub line: u32,
    pub chapter: u32,
    /// Within the chapter.
    pub position: i64,
    pub topic: Text,
    pub kind: Kind,
    pub question: Text,
    pub answer: Text,
}

impl Note {
    pub fn sides(&self, number: u16) -> Sides<'_> {
        self.kind.card(&self.question, &self.answer, number)
    }

    pub fn borrowed(&self) -> Note<&str> {
        Note {
            id: &self.id,
            stamped: self.stamped,
            present: self.present,
            path: &self.path,
            line: self.line,
            chapter: self.chapter,
            position: self.position,
            topic: &self.topic,
            kind: self.kind,
            question: &self.question,
            answer: &self.answer,
        }
    }
}

/// A note as the files have it now.
#[derive(Clone, Copy)]
pub struct Revision<'a> {
    pub key: NoteKey,
    pub is_new: bool,
    pub note: Note<&'a str>,
    /// Of its cards.
    pub numbers: &'a [u16],
}

impl Store {
    pub fn note(&self, key: NoteKey) -> Result<Option<Note>> {
        self.row(&format!("SELECT {COLUMNS} FROM notes WHERE key = ?"), [key.0], note_from)
    }

    /// Also finds a note that has left the files.
    pub fn note_key(&self, id: &str) -> Result<Option<NoteKey>> {
        self.row("SELECT key FROM notes WHERE id = ?", [id], |row| row.get(0).map(NoteKey))
    }

    /// Every note ever seen, in the order of the files.
    pub fn notes(&self) -> Result<Vec<(NoteKey, Note)>> {
        self.notes_except(&[])
    }

    /// The same, but for those with these ascending keys.
    pub fn notes_except(&self, keys: &[NoteKey]) -> Result<Vec<(NoteKey, Note)>> {
        let sql = format!("SELECT {COLUMNS} FROM notes WHERE key BETWEEN ? AND ?");
        let keyed = |row: &Row| Ok((NoteKey(row.get(0)?), note_from(row)?));
        let mut notes = self.rows_for_each(&sql, gaps(keys), keyed)?;
        notes.sort_by_cached_key(|(_, note)| (note.chapter, note.position));
        Ok(notes)
    }

    /// The notes that are in the files, in their order.
    pub fn note_ids(&self) -> Result<Vec<(NoteKey, String)>> {
        self.ids("WHERE present ORDER BY chapter, position")
    }

    /// Of every note ever seen.
    pub fn all_ids(&self) -> Result<Vec<(NoteKey, String)>> {
        self.ids("")
    }

    fn ids(&self, choice: &str) -> Result<Vec<(NoteKey, String)>> {
        let sql = format!("SELECT key, id FROM notes {choice}");
        self.rows(&sql, [], |row| Ok((NoteKey(row.get(0)?), row.get(1)?)))
    }
}

impl Writer<'_> {
    /// These keys, with a free one for each that is missing.
    pub fn keys_for(&self, notes: impl Iterator<Item = Option<NoteKey>>) -> Result<Vec<NoteKey>> {
        let last = self.row("SELECT coalesce(max(key), 0) FROM notes", [], |row| row.get(0))?;
        let mut free = (last.unwrap_or(0) + 1..).map(NoteKey);
        Ok(notes.filter_map(|key| key.or_else(|| free.next())).collect())
    }

    /// Adds notes, or revises all but their ids. Their cards are left to [`Self::put_cards`].
    pub fn put_notes<'a>(&self, notes: impl Iterator<Item = Revision<'a>> + Clone) -> Result<()> {
        let sql = "INSERT OR FAIL INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        for (notes, if_stored) in stored_and_new(notes, REVISE_NOTE) {
            let rows = notes.map(|it| note_columns(it.key.0, &it.note));
            self.insert(&format!("{sql} {if_stored}"), rows)?;
        }
        Ok(())
    }

    /// Moves notes down their file.
    pub fn shift_lines(&self, notes: impl Iterator<Item = NoteKey>, lines: i32) -> Result<()> {
        let keys: Vec<_> = notes.take_while(|_| lines != 0).map(|key| key.0).collect();
        let runs = keys.chunk_by(|a, b| a + 1 == *b).map(|run| (lines, run[0], run[run.len() - 1]));
        self.execute_each("UPDATE notes SET line = line + ? WHERE key BETWEEN ? AND ?", runs)
    }

    pub fn set_note_id(&self, key: NoteKey, id: &str) -> Result<()> {
        self.execute("UPDATE notes SET id = ? WHERE key = ?", (id, key.0)).map(drop)
    }

    /// Marks a note as gone from the files. Nothing of it is lost. It is `taken_out` if its deck
    /// goes on without it.
    pub fn retire_note(&self, key: NoteKey, taken_out: bool) -> Result<()> {
        let sql = "UPDATE notes SET present = 0, line = iif(?, line, 0) WHERE key = ?";
        self.execute(sql, (taken_out, key.0))?;
        self.retire_cards(key)
    }

    /// They keep their history, out of sight.
    pub fn retire_cards(&self, key: NoteKey) -> Result<()> {
        self.execute("UPDATE cards SET present = 0 WHERE note = ?", [key.0]).map(drop)
    }
}

/// The first and last of each run of keys that these ascending ones leave out.
pub(super) fn gaps(keys: &[NoteKey]) -> impl Iterator<Item = (i64, i64)> {
    let firsts = [i64::MIN].into_iter().chain(keys.iter().map(|key| key.0 + 1));
    let lasts = keys.iter().map(|key| key.0 - 1).chain([i64::MAX]);
    firsts.zip(lasts).filter(|(first, last)| first <= last)
}

/// The notes that the store has, with the clause that revises them, and then the new ones.
///
/// With FAIL and no such clause, SQLite keeps no journal to undo each batch, which would copy a
/// page for every row. The transaction still undoes all.
pub(super) fn stored_and_new<'a>(
    notes: impl Iterator<Item = Revision<'a>> + Clone,
    if_stored: &'static str,
) -> [(impl Iterator<Item = Revision<'a>>, &'static str); 2] {
    [(false, if_stored), (true, "")]
        .map(|(is_new, clause)| (notes.clone().filter(move |note| note.is_new == is_new), clause))
}

fn whole(number: impl Into<i64>) -> ValueRef<'static> {
    ValueRef::Integer(number.into())
}

fn note_columns<'a>(key: i64, note: &Note<&'a str>) -> [ValueRef<'a>; 12] {
    let kind = KINDS.iter().take_while(|&&kind| kind != note.kind).count();
    [
        whole(key),
        note.id.into(),
        whole(note.stamped),
        whole(note.present),
        note.path.into(),
        whole(note.line),
        whole(note.chapter),
        whole(note.position),
        note.topic.into(),
        whole(kind as u8),
        note.question.into(),
        note.answer.into(),
    ]
}

fn note_from(row: &Row) -> rusqlite::Result<Note> {
    let kind: u8 = row.get(9)?;
    let unknown_kind = rusqlite::Error::IntegralValueOutOfRange(9, kind.into());
    Ok(Note {
        id: row.get(1)?,
        stamped: row.get(2)?,
        present: row.get(3)?,
        path: row.get(4)?,
        line: row.get(5)?,
        chapter: row.get(6)?,
        position: row.get(7)?,
        topic: row.get(8)?,
        kind: *KINDS.get(usize::from(kind)).ok_or(unknown_kind)?,
        question: row.get(10)?,
        answer: row.get(11)?,
    })
}
