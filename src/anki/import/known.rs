//! Which of the course's notes an incoming note already is.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::{
    anki::{
        dates,
        names::{self, Guids},
    },
    fault::Result,
    store::notes::NoteKey,
    study::{Collection, decks::Decks},
};

/// The ids of our notes for one of Anki's. Each has all its cards, or the one that is named.
pub type Owners<'a> = SmallVec<[(&'a str, Option<u8>); 1]>;

pub struct Known<'a> {
    pub guids: Guids,
    imported: FxHashMap<&'a str, Owners<'a>>,
    ids: FxHashSet<&'a str>,
    wordings: FxHashMap<u64, &'a str>,
    chapters: FxHashSet<u32>,
    exported_at: FxHashMap<&'a str, i64>,
}

impl<'a> Known<'a> {
    pub fn of(
        collection: &Collection,
        decks: &'a Decks,
        identities: &'a [(NoteKey, String)],
    ) -> Result<Self> {
        let times = collection.store.exported_at()?;
        let exported = |(key, id): &'a (NoteKey, String)| Some((id.as_str(), *times.get(key)?));
        let mut known = Self {
            guids: Guids::of_course(&collection.course.manifest.id),
            exported_at: identities.iter().filter_map(exported).collect(),
            imported: FxHashMap::default(),
            ids: identities.iter().map(|(_, id)| id.as_str()).collect(),
            wordings: FxHashMap::default(),
            chapters: decks.shelf.files.iter().map(|file| file.name.number).collect(),
        };
        for ((_, note), (_, id)) in decks.notes().zip(identities) {
            known.wordings.entry(names::digest(&[note.question, note.answer])).or_insert(id);
            if let Some(guid) = &note.label.guid {
                known.imported.entry(guid).or_default().push((id, note.label.card));
            }
        }
        Ok(known)
    }

    /// Whether Anki's copy, of this time, has changed since it was exported from here.
    pub fn is_newer(&self, owners: &Owners, modified: i64) -> bool {
        let mut ours = owners.iter().filter_map(|(id, _)| self.exported_at.get(id));
        !dates::is_backdated(modified) && ours.any(|&ours| modified > ours)
    }

    pub fn by_guid(&self, guid: &str) -> Option<Owners<'a>> {
        let own = || self.by_id(self.guids.note_id(guid)?).map(|id| smallvec![(id, None)]);
        self.imported.get(guid).cloned().or_else(own)
    }

    pub fn by_id(&self, id: &str) -> Option<&'a str> {
        self.ids.get(id).copied()
    }

    pub fn by_wording(&self, digest: u64) -> Option<&'a str> {
        self.wordings.get(&digest).copied()
    }

    /// Whether the author has taken this note out of a deck that is still there.
    pub fn was_removed(&self, id: &str, Collection { store, .. }: &Collection) -> Result<bool> {
        let note = store.note_key(id)?.map(|key| store.note(key)).transpose()?.flatten();
        Ok(note.is_some_and(|note| note.line > 0 && self.chapters.contains(&note.chapter)))
    }
}
