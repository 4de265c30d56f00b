//! After any edits, the index is the one that reading every deck would give.

use std::{collections::BTreeMap, fs};

use proptest::{collection::vec, option, prelude::*, sample::select};
use tempfile::TempDir;

use super::{Listing, Update};
use crate::{
    content::{Course, files::Files},
    flash::{progress::Grade, time::Time},
    store::{Access, decks::Outline},
    study::{Allowance, CardView, Collection, Scope, decks},
};

const NOW: Time = Time(1_900_000_000_000);
/// Two share a chapter.
const PATHS: [&str; 4] = ["cards/1-a.md", "cards/1-b.md", "cards/2-c.md", "cards/3-d.md"];

struct Learner {
    collection: Collection,
    folder: TempDir,
}

impl Learner {
    fn with(decks: &BTreeMap<&str, Vec<String>>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("cards")).unwrap();
        fs::write(folder.path().join("course.toml"), "id = \"test\"").unwrap();
        let course = Course::open(Files::in_folder(folder.path()).unwrap()).unwrap();
        let collection = Collection::open(course, folder.path(), Access::Read).unwrap();
        let learner = Self { collection, folder };
        learner.save(decks);
        learner
    }

    fn save(&self, decks: &BTreeMap<&str, Vec<String>>) {
        for path in PATHS {
            let file = self.folder.path().join(path);
            match decks.get(path) {
                Some(blocks) => fs::write(file, blocks.concat()).unwrap(),
                None => drop(fs::remove_file(file)),
            }
        }
    }

    /// As a store of schema 1 is after its migration.
    fn forget_outlines(&self) {
        let forget = self.collection.store.write(NOW, |store| {
            store.readings()?.into_iter().try_for_each(|(path, mut reading)| {
                (reading.stamp, reading.digest) = (None, None);
                store.put_deck(&path, &reading, &[], &Outline::default())
            })
        });
        forget.unwrap();
    }

    fn cards(&self) -> Vec<CardView> {
        self.collection.list(&Scope::all()).unwrap()
    }

    /// All that follows from the files alone.
    fn content(&self) -> Vec<String> {
        let faults = self.collection.refresh(NOW).unwrap();
        let card = |CardView { file, line, chapter, topic, front, back, .. }| {
            format!("{file}:{line} {chapter} {topic} {front} {back}")
        };
        let topics = self.collection.store.topics().unwrap();
        self.cards().into_iter().map(card).chain([format!("{faults:?} {topics:?}")]).collect()
    }

    fn histories(&self) -> Vec<(String, u32)> {
        let all = Allowance { new: Some(usize::MAX), ..Allowance::default() };
        let due = self.collection.due(&Scope::all(), all, NOW).unwrap();
        self.cards().into_iter().chain(due).map(|card| (card.id, card.reviews)).collect()
    }

    /// How many notes the next refresh would match.
    fn open_notes(&self) -> usize {
        let Collection { course, store, .. } = &self.collection;
        let (names, _) = decks::list(&course.files).unwrap();
        let listing = Listing::on_disk(&course.files, &names);
        store.write(NOW, |store| Ok(Update::plan(store, &listing)?.ids().count())).unwrap()
    }
}

#[derive(Clone, Debug)]
enum Edit {
    Insert(Place, Vec<String>),
    Replace(Place, String),
    Remove(Place),
    Move(Place, Place),
    Delete(&'static str),
    Rename(&'static str, &'static str),
}

/// A deck, and a block of it.
type Place = (&'static str, usize);

impl Edit {
    fn apply(self, decks: &mut BTreeMap<&str, Vec<String>>) {
        let mut splice = |(path, at): Place, removed: usize, added: Vec<String>| -> Vec<String> {
            let deck = decks.entry(path).or_default();
            let at = at % (deck.len() + 1);
            deck.splice(at..deck.len().min(at + removed), added).collect()
        };
        match self {
            Self::Insert(place, blocks) => drop(splice(place, 0, blocks)),
            Self::Replace(place, block) => drop(splice(place, 1, vec![block])),
            Self::Remove(place) => drop(splice(place, 1, Vec::new())),
            Self::Move(from, to) => {
                let moved = splice(from, 1, Vec::new());
                splice(to, 0, moved);
            }
            Self::Delete(path) => drop(decks.remove(path)),
            Self::Rename(from, to) => {
                let moved = decks.remove(from).unwrap_or_default();
                decks.insert(to, moved);
            }
        }
    }
}

/// Few enough texts that twins, rewordings and doubled ids all happen.
fn block() -> impl Strategy<Value = String> {
    let text =
        (0..40, select(&["", " now"]), 0..3, 0..8).prop_map(|(n, more, answer, kind)| match kind {
            0 => format!(
                "C: Item {n} is {{{{c1::here}}}}{more} and {{{{c{}::there}}}}.\n",
                answer + 1
            ),
            1 => format!("<!-- reversed -->\nQ: What is item {n}{more}?\nA: It is {n} {answer}.\n"),
            _ => format!("Q: What is item {n}{more}?\nA: It is {n} {answer}.\n"),
        });
    let note = (option::weighted(0.2, 0..12), text).prop_map(|(id, text)| {
        id.map_or(String::new(), |id| format!("<!-- id: k{id} -->\n")) + &text
    });
    let other = select(&["\n", "## one\n", "## two\n", "Q: Unanswered\n", "![a](lost.png)\n"]);
    prop_oneof![5 => note, 1 => other.prop_map(str::to_owned)]
}

fn edit() -> impl Strategy<Value = Edit> {
    let (path, place) = (|| select(&PATHS), || (select(&PATHS), 0..100_usize));
    prop_oneof![
        5 => (place(), vec(block(), 1..5)).prop_map(|(at, blocks)| Edit::Insert(at, blocks)),
        4 => (place(), block()).prop_map(|(at, block)| Edit::Replace(at, block)),
        2 => place().prop_map(Edit::Remove),
        3 => (place(), place()).prop_map(|(from, to)| Edit::Move(from, to)),
        1 => path().prop_map(Edit::Delete),
        1 => (path(), path()).prop_map(|(from, to)| Edit::Rename(from, to)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn edits_give_the_index_that_reading_everything_would(saves in vec(vec(edit(), 1..4), 1..16)) {
        let mut decks = BTreeMap::new();
        let (by_edits, whole) = (Learner::with(&decks), Learner::with(&decks));
        for (turn, edits) in saves.into_iter().enumerate() {
            edits.into_iter().for_each(|edit| edit.apply(&mut decks));
            whole.forget_outlines();
            let from_scratch = Learner::with(&decks).content();
            for learner in [&by_edits, &whole] {
                learner.save(&decks);
                prop_assert_eq!(&learner.content(), &from_scratch);
                for card in learner.cards().iter().skip(turn % 3).step_by(3) {
                    learner.collection.answer(card.key, Grade::Easy, 0, NOW).unwrap();
                }
            }
            prop_assert_eq!(by_edits.histories(), whole.histories());
        }
    }
}

fn numbered(numbers: std::ops::Range<usize>) -> Vec<String> {
    numbers.map(|n| format!("Q: Question {n}?\nA: Answer {n}.\n")).collect()
}

#[test]
fn an_edit_opens_only_the_notes_that_it_touches() {
    let mut decks = BTreeMap::from([(PATHS[0], numbered(0..50)), (PATHS[2], numbered(50..100))]);
    let learner = Learner::with(&decks);
    assert_eq!(learner.open_notes(), 100);
    for (edit, open) in [
        (Edit::Insert((PATHS[0], 0), numbered(100..102)), 2),
        (Edit::Replace((PATHS[0], 22), "Q: Question 20?\nA: On\ntwo lines.\n".into()), 1),
        (Edit::Move((PATHS[0], 30), (PATHS[2], 10)), 1),
        (Edit::Remove((PATHS[2], 40)), 0),
    ] {
        learner.content();
        edit.apply(&mut decks);
        learner.save(&decks);
        assert_eq!(learner.open_notes(), open);
    }
}

#[test]
fn more_notes_than_fit_between_two_neighbours_keep_their_order() {
    let mut decks = BTreeMap::from([(PATHS[0], numbered(0..20))]);
    let learner = Learner::with(&decks);
    for first in [100, 200, 300] {
        learner.content();
        Edit::Insert((PATHS[0], 5), numbered(first..first + 40)).apply(&mut decks);
        learner.save(&decks);
        let from_scratch = Learner::with(&decks);
        assert_eq!(learner.content(), from_scratch.content());
        assert_eq!(learner.histories(), from_scratch.histories());
    }
}
