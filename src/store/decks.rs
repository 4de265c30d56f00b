//! What is known of each deck's file from its last reading.

use prost::Message;
use rusqlite::{Row, types::Type};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Store, Writer, notes::NoteKey};
use crate::fault::{Fault, Result};

pub struct Reading {
    /// A hash of the file's length and times, if they vouch for its text.
    pub stamp: Option<u64>,
    /// Of its text.
    pub digest: Option<u64>,
    /// An import stores its decks before it writes their files.
    pub written: bool,
    /// It has an id that stands twice in the course.
    pub shares_ids: bool,
    /// Each address, and whether its file was found.
    pub images: Vec<(String, bool)>,
}

/// A deck's notes in their order, with just enough to tell which of them an edit concerns.
#[derive(Message)]
pub struct Outline {
    #[prost(message, repeated, tag = "1")]
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, Message)]
pub struct Entry {
    #[prost(int64, tag = "1")]
    key: i64,
    #[prost(uint32, tag = "2")]
    pub line: u32,
    #[prost(int64, tag = "3")]
    pub position: i64,
    /// Of all that the store keeps of the note, but its id and place.
    #[prost(fixed64, tag = "4")]
    pub digest: u64,
    /// Hashes of its question and its id, by which a note elsewhere can be taken for it.
    #[prost(fixed32, tag = "5")]
    pub question: u32,
    #[prost(fixed32, tag = "6")]
    pub id: u32,
}

impl Entry {
    pub fn new(key: NoteKey, line: u32, position: i64, digest: u64, ties: [u32; 2]) -> Self {
        Self { key: key.0, line, position, digest, question: ties[0], id: ties[1] }
    }

    pub fn key(&self) -> NoteKey {
        NoteKey(self.key)
    }
}

impl Store {
    /// By path.
    pub fn readings(&self) -> Result<FxHashMap<String, Reading>> {
        let sql = "SELECT path, stamp, digest, written, shares_ids, images FROM decks";
        let readings = self.rows(sql, [], |row| {
            let hash = |at| row.get::<_, Option<i64>>(at).map(|it| it.map(i64::cast_unsigned));
            let (stamp, digest, images) = (hash(1)?, hash(2)?, from_json(row, 5)?);
            let (written, shares_ids) = (row.get(3)?, row.get(4)?);
            Ok((row.get(0)?, Reading { stamp, digest, written, shares_ids, images }))
        })?;
        Ok(readings.into_iter().collect())
    }

    /// By path.
    pub fn outlines(&self) -> Result<FxHashMap<String, Outline>> {
        let outlines = self.rows("SELECT path, outline FROM decks", [], |row| {
            let outline = Outline::decode(row.get_ref(1)?.as_blob()?);
            Ok((row.get(0)?, outline.map_err(|error| malformed(1, error))?))
        })?;
        Ok(outlines.into_iter().collect())
    }

    pub fn deck_faults(&self) -> Result<Vec<Fault>> {
        let sql = "SELECT faults FROM decks WHERE faults != '[]'";
        Ok(self.rows(sql, [], |row| from_json::<Vec<Fault>>(row, 0))?.concat())
    }
}

impl Writer<'_> {
    pub fn put_deck(
        &self,
        path: &str,
        reading: &Reading,
        faults: &[Fault],
        outline: &Outline,
    ) -> Result<()> {
        let Reading { stamp, digest, written, shares_ids, images } = reading;
        let [stamp, digest] = [stamp, digest].map(|hash| hash.map(u64::cast_signed));
        let [images, faults] = [json!(images), json!(faults)].map(|json| json.to_string());
        let outline = outline.encode_to_vec();
        let row = (path, stamp, digest, written, shares_ids, images, faults, outline);
        self.execute("REPLACE INTO decks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    /// Records that each deck's file holds the text that was read, and has this stamp.
    pub fn vouch_for_decks<'a>(
        &self,
        decks: impl IntoIterator<Item = (&'a str, Option<u64>)>,
    ) -> Result<()> {
        let rows = decks.into_iter().map(|(path, stamp)| (stamp.map(u64::cast_signed), path));
        self.execute_each("UPDATE decks SET written = 1, stamp = ? WHERE path = ?", rows)
    }

    pub fn remove_deck(&self, path: &str) -> Result<()> {
        self.execute("DELETE FROM decks WHERE path = ?", [path]).map(drop)
    }
}

fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| malformed(column, error))
}

fn malformed(
    column: usize,
    error: impl std::error::Error + Send + Sync + 'static,
) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Blob, error.into())
}
