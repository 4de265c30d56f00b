//! What the store must write to hold the decks as they are now.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    listing::{Listed, Listing, State},
    matching::{self, Matching},
    part::{Part, id_tie},
};
use crate::{
    fault::{Fault, Result},
    flash::progress::Progress,
    store::{
        Writer,
        cards::CardKey,
        decks::{Entry, Outline, Reading},
        notes::{Note, NoteKey, Revision},
    },
    study::decks::{self, Double},
};

pub struct Update<'a> {
    /// One for each deck that can be read.
    parts: Vec<Part<'a>>,
    states: Vec<State>,
    readings: FxHashMap<String, Reading>,
    /// The paths of the decks that the store has and the files do not.
    gone: Vec<String>,
    matching: Matching,
    /// Of the open notes.
    keys: Vec<NoteKey>,
}

/// What the store keeps of a deck that was parsed.
struct Record<'a> {
    part: &'a Part<'a>,
    reading: Reading,
    faults: Vec<Fault>,
    outline: Outline,
}

impl<'a> Update<'a> {
    pub fn plan(store: &Writer, listing: &'a Listing) -> Result<Self> {
        let (readings, mut outlines) = (store.readings()?, store.outlines()?);
        let listed = listing.decks.iter().zip(listing.states(&readings));
        let part = |(deck, state): (&'a Listed, State)| {
            let old = outlines.remove(&deck.name.path).unwrap_or_default();
            (Part::kept_whole(deck, old.entries), state)
        };
        let (mut parts, states): (Vec<_>, Vec<_>) =
            listed.filter(|&(_, state)| state != State::Unreadable).map(part).unzip();
        let gone: Vec<_> = outlines.into_keys().collect();
        let has_edits = !gone.is_empty() || states.contains(&State::Changed);
        // Any edit may settle which note has a doubled id, or move the line that its fault names.
        let shares_ids = |path| has_edits && readings.get(path).is_some_and(|it| it.shares_ids);
        parts.par_iter_mut().zip(&states).try_for_each(|(part, state)| match state {
            _ if shares_ids(&part.listed.name.path) => part.keep_nothing(),
            State::Changed => part.keep_ends(),
            _ => Ok(()),
        })?;
        let matching = Matching::of(store, &mut parts)?;
        let known = matching.identities.iter().map(|it| Some(matching.stored[it.known?].0));
        let keys = store.keys_for(known)?;
        Ok(Self { parts, states, readings, gone, matching, keys })
    }

    /// The id and the key of each note that is not kept as it was.
    pub fn ids(&self) -> impl Iterator<Item = (&str, NoteKey)> {
        self.matching.identities.iter().map(|it| it.id.as_str()).zip(self.keys.iter().copied())
    }

    /// The first half of the update.
    pub fn write_notes(&self, store: &Writer) -> Result<()> {
        let Matching { stored, identities, .. } = &self.matching;
        let mut is_seen = vec![false; stored.len()];
        identities.iter().filter_map(|it| it.known).for_each(|old| is_seen[old] = true);
        let chapters: FxHashSet<_> = self.parts.iter().map(|it| it.listed.name.number).collect();
        for ((key, note), _) in
            stored.iter().zip(is_seen).filter(|(it, seen)| it.1.present && !seen)
        {
            let was_written = self.readings.get(&note.path).is_some_and(|deck| deck.written);
            store.retire_note(*key, was_written && chapters.contains(&note.chapter))?;
        }
        for (old, revision) in self.revisions() {
            old.map_or(Ok(()), |old| self.make_way(store, old, &revision))?;
        }
        store.put_notes(self.revisions().map(|(_, revision)| revision))
    }

    /// The second half. The cards of a new note start with what `progress` gives.
    pub fn write_cards(
        &self,
        store: &Writer,
        progress: impl FnMut(CardKey) -> Progress,
    ) -> Result<()> {
        let (mut gains, mut records) = (FxHashMap::default(), Ok(Vec::new()));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| (gains, records) = (self.gains(), self.records()));
            store.put_cards(self.revisions().map(|(_, revision)| revision), progress)
        })?;
        store.recount_topics(gains)?;
        self.write_decks(store, records?)
    }

    /// The open notes that differ from the store's, each after what it has.
    fn revisions(&self) -> impl Iterator<Item = (Option<&Note>, Revision<'_>)> + Clone {
        let open = self.parts.iter().flat_map(|part| part.open().map(|it| (part.listed.name, it)));
        let all = open.zip(&self.matching.identities).zip(&self.keys);
        all.filter_map(|(((file, (seen, position, _)), identity), &key)| {
            let note = Note {
                id: identity.id.as_str(),
                stamped: seen.label.id.is_some(),
                present: true,
                path: &file.path,
                line: seen.line as u32,
                chapter: file.number,
                position,
                topic: seen.topic,
                kind: seen.kind,
                question: seen.question,
                answer: seen.answer,
            };
            let old = identity.known.map(|old| &self.matching.stored[old].1);
            let numbers = seen.numbers();
            let is_same = old
                .is_some_and(|old| old.borrowed() == note && self.matching.shown(key).eq(numbers));
            (!is_same).then_some((old, Revision { key, is_new: old.is_none(), note, numbers }))
        })
    }

    /// Sets aside what `new` replaces of a stored note.
    fn make_way(&self, store: &Writer, old: &Note, new: &Revision) -> Result<()> {
        let &Revision { key, ref note, numbers, .. } = new;
        if (old.question.as_str(), old.answer.as_str()) != (note.question, note.answer) {
            store.add_former_wording(key, matching::text(old).fingerprint())?;
        }
        if old.id != note.id {
            store.set_note_id(key, note.id)?;
        }
        if self.matching.shown(key).any(|number| !numbers.contains(number)) {
            store.retire_cards(key)?;
        }
        Ok(())
    }

    /// The cards that each chapter and topic has more than it had.
    fn gains(&self) -> FxHashMap<(u32, &str), i64> {
        let mut gains = FxHashMap::default();
        for (key, note) in &self.matching.stored {
            let lost = self.matching.shown(*key).count();
            *gains.entry((note.chapter, &*note.topic)).or_default() -= lost as i64;
        }
        for part in &self.parts {
            for (note, ..) in part.open() {
                let place = (part.listed.name.number, note.topic);
                *gains.entry(place).or_default() += note.numbers().len() as i64;
            }
        }
        gains
    }

    fn write_decks(&self, store: &Writer, records: Vec<Record>) -> Result<()> {
        self.gone.iter().try_for_each(|path| store.remove_deck(path))?;
        let vouched = self.parts.iter().zip(&self.states).filter(|it| *it.1 == State::Vouched);
        store.vouch_for_decks(vouched.map(|(it, _)| (&*it.listed.name.path, it.listed.stamp)))?;
        for Record { part, reading, faults, outline } in records {
            store.put_deck(&part.listed.name.path, &reading, &faults, &outline)?;
            store.shift_lines(part.tail().iter().map(Entry::key), part.shift())?;
        }
        Ok(())
    }

    fn records(&self) -> Result<Vec<Record<'_>>> {
        let mut records = Vec::new();
        let parsed = (self.parts.iter())
            .flat_map(|part| part.notes().iter().map(|note| (part.listed.name, note)));
        let (mut sharing, mut doubled) = (FxHashSet::default(), FxHashMap::<_, Vec<_>>::default());
        for Double { paths, fault } in decks::doubled_ids(parsed) {
            sharing.extend(paths);
            doubled.entry(paths[1]).or_default().push(fault);
        }
        for (at, part) in self.parts.iter().enumerate() {
            let (Some(deck), listed) = (&part.deck, part.listed) else { continue };
            let path = listed.name.path.as_str();
            let mut faults: Vec<Fault> = decks::faults(listed.name, deck, listed.files).collect();
            faults.extend(doubled.remove(path).unwrap_or_default());
            let reading = reading(part, sharing.contains(path))?;
            records.push(Record { part, reading, faults, outline: self.outline(at) });
        }
        Ok(records)
    }

    fn outline(&self, at: usize) -> Outline {
        let (part, share) = (&self.parts[at], self.matching.shares[at].clone());
        let identities = self.matching.identities[share.clone()].iter().zip(&self.keys[share]);
        let open = part.open().zip(identities).map(|((note, position, digest), (it, &key))| {
            let ties = [it.question as u32, id_tie(&it.id)];
            Entry::new(key, note.line as u32, position, digest, ties)
        });
        let mut entries: Vec<_> = part.head().iter().copied().chain(open).collect();
        let (tail, shift) = (entries.len(), part.shift());
        entries.extend(part.tail());
        entries[tail..].iter_mut().for_each(|it| it.line = it.line.wrapping_add_signed(shift));
        Outline { entries }
    }
}

fn reading(part: &Part, shares_ids: bool) -> Result<Reading> {
    let listed = part.listed;
    let images = part.notes().iter().flat_map(|note| note.images());
    let addresses: BTreeSet<_> = images.map(|image| image.address).collect();
    let images = addresses.into_iter().map(|address| {
        let found = listed.has_image(&address);
        (address, found)
    });
    let (stamp, digest) = (listed.stamp, Some(listed.digest()?));
    Ok(Reading { stamp, digest, written: listed.written, shares_ids, images: images.collect() })
}
