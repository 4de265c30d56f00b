//! One of Anki's notes as the text of one or more of ours.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    field::Converter,
    media::{self, Found, MediaNames},
    template::{CardLayout, Side},
};
use crate::{
    anki::{
        collection::{CardRow, NoteRow, SEPARATOR},
        names,
        note_type::NoteType,
    },
    content::deck::{Deck, Label},
};

/// Anki sets these itself, so they name no topic.
const STATUS_TAGS: [&str; 2] = ["leech", "marked"];

pub struct NoteConverter<'a> {
    types: FxHashMap<i64, (&'a NoteType, Vec<CardLayout>)>,
    html: Converter,
    media: &'a MediaNames<'a>,
}

#[derive(Default)]
pub struct Converted<'a> {
    pub topic: &'a str,
    pub parts: SmallVec<[Part; 1]>,
    /// The type to keep, when an export can write the note in it again.
    pub note_type: Option<i64>,
    /// Names in the package and in the course.
    pub media: Vec<(&'a str, &'a str)>,
    /// What was not carried over.
    pub losses: Vec<String>,
}

/// One of our notes.
pub struct Part {
    pub id: String,
    pub card: Option<u8>,
    pub cards: usize,
    /// A digest of its question and answer.
    pub wording: u64,
    /// With its label.
    pub text: String,
}

struct Sides {
    ordinal: u16,
    front: Side,
    back: Side,
}

impl<'a> NoteConverter<'a> {
    pub fn new(types: &'a [NoteType], media: &'a MediaNames) -> Self {
        let laid_out = |note_type: &'a NoteType| {
            let layouts = note_type.templates.iter().map(|it| CardLayout::of(note_type, it));
            (note_type.id, (note_type, layouts.collect()))
        };
        Self { types: types.iter().map(laid_out).collect(), html: Converter::new(), media }
    }

    /// `own_id` is the id of a note that this course once exported. The error says why not.
    pub fn convert(
        &self,
        note: &'a NoteRow,
        cards: &[CardRow],
        own_id: Option<&str>,
    ) -> Result<Converted<'a>, String> {
        let (note_type, layouts) =
            self.types.get(&note.note_type).ok_or("its note type is missing")?;
        if note_type.is_cloze() && note.fields.contains("::image-occlusion:") {
            return Err("image occlusion has no form in Markdown".into());
        }
        let fields: SmallVec<[&str; 4]> = note.fields.split(SEPARATOR).collect();
        let mut sides = sides(note_type, layouts, cards, &fields);
        let reversed = is_reversed(&sides, note_type);
        sides.truncate(if reversed { 1 } else { usize::from(u8::MAX) });
        let is_split =
            sides.len() > 1 || sides.first().ok_or("it has no card with a question")?.ordinal > 0;
        let is_exact = add_unshown(&mut sides, note_type, &fields, reversed) == 0
            && !is_split
            && fields.len() >= 2
            && sides[0].front.is_just(0)
            && sides[0].back.is_just(1);

        let (topic, tags) = topic_and_tags(&note.tags);
        let note_type_id = Some(note_type.id).filter(|&id| is_exact && !NoteType::is_ours(id));
        let mut converted = Converted { topic, note_type: note_type_id, ..Converted::default() };
        let guid = Some(&*note.guid).filter(|guid| !guid.is_empty() && own_id.is_none());
        for side in &sides {
            let label = Label {
                id: own_id,
                reversed,
                tags: tags.as_deref().map(Into::into),
                guid: guid.map(Into::into),
                note_type: note_type_id,
                card: is_split.then_some(side.ordinal as u8 + 1),
            };
            match self.part(side, label, note_type.is_cloze(), &mut converted) {
                Ok(part) => converted.parts.push(part),
                Err(cause) if is_split => {
                    converted
                        .losses
                        .push(format!("card {} is left out: {cause}", side.ordinal + 1));
                }
                Err(cause) => return Err(cause),
            }
        }
        if converted.parts.is_empty() {
            return Err(converted.losses.join("; "));
        }
        Ok(converted)
    }

    fn part(
        &self,
        sides: &Sides,
        label: Label,
        is_cloze: bool,
        note: &mut Converted<'a>,
    ) -> Result<Part, String> {
        let mut address = |source: &str| self.address(source, note);
        let question = self.html.markdown(&sides.front.html, is_cloze, &mut address)?;
        let answer = self.html.markdown(&sides.back.html, false, &mut address)?;
        if [&sides.front, &sides.back].iter().any(|side| side.html.contains("[latex]")) {
            note.losses.push("its `[latex]` block is kept as text".into());
        }
        if !is_cloze && (question.is_empty() || answer.is_empty()) {
            return Err(format!(
                "its {} is empty",
                if question.is_empty() { "front" } else { "back" }
            ));
        }
        let guid = label.guid.as_deref().unwrap_or_default();
        let derived = || names::imported_id(guid, &label, note.topic, [&question, &answer]);
        let id = label.id.map_or_else(derived, str::to_owned);
        let mut text = Label { id: Some(&id), ..label.clone() }.to_string();
        for (marker, side) in
            [(if is_cloze { "\nC:" } else { "\nQ:" }, &question), ("\nA:", &answer)]
        {
            if !side.is_empty() {
                let is_block = side.starts_with(['|', '>'])
                    || (side.contains('\n') && !side.starts_with(char::is_alphabetic));
                text.extend([marker, if is_block { "\n" } else { " " }, side]);
            }
        }
        // A derived id is valid, and one line that starts with a word opens no block.
        let is_one_line = |side: &str| {
            side.starts_with(|c: char| c.is_alphanumeric() || c == '*') && !side.contains('\n')
        };
        let is_sure =
            !is_cloze && label.id.is_none() && is_one_line(&question) && is_one_line(&answer);
        let cards = match is_sure {
            true => 1 + usize::from(label.reversed),
            false => read_back(&text, &question, &answer)?,
        };
        Ok(Part {
            id,
            card: label.card,
            cards,
            wording: names::digest(&[&question, &answer]),
            text,
        })
    }

    fn address(&self, source: &str, note: &mut Converted<'a>) -> String {
        match self.media.find(source) {
            Found::Packed(packed, name) => {
                note.media.push((packed, name));
                media::address(name)
            }
            Found::InCourse(name) => media::address(&name),
            Found::OnTheWeb => media::destination(source),
            Found::Nowhere => {
                let name = names::portable(source);
                note.losses.push(format!("its file is missing: add {}", media::path(&name)));
                media::address(&name)
            }
        }
    }
}

/// Counts a note's cards. Whatever the HTML held, it must not spill into the cards around it.
fn read_back(text: &str, question: &str, answer: &str) -> Result<usize, String> {
    let Deck { notes, faults, .. } = Deck::parse(text);
    match (&notes[..], faults.first()) {
        ([read], None) if (read.question, read.answer) == (question, answer) => {
            Ok(read.numbers().len())
        }
        (_, Some(fault)) => Err(format!("as Markdown, {}", fault.message)),
        _ => Err("as Markdown, it would not read as one card".into()),
    }
}

/// Of each card that asks something. A cloze note's cards all have the same.
fn sides(
    note_type: &NoteType,
    layouts: &[CardLayout],
    cards: &[CardRow],
    fields: &[&str],
) -> SmallVec<[Sides; 1]> {
    let ordinals = cards.iter().map(|card| if note_type.is_cloze() { 0 } else { card.ordinal });
    let mut ordinals: SmallVec<[u16; 4]> = ordinals.filter(|&it| it < u16::from(u8::MAX)).collect();
    ordinals.dedup();
    let of_card = |ordinal: u16| {
        let layout = layouts.get(usize::from(ordinal))?;
        let front = layout.front.fill(fields, &[]);
        let back = layout.back.fill(fields, &front.fields);
        (!front.fields.is_empty()).then_some(Sides { ordinal, front, back })
    };
    ordinals.into_iter().filter_map(of_card).collect()
}

fn is_reversed(sides: &[Sides], note_type: &NoteType) -> bool {
    let [forth, back] = sides else { return false };
    !note_type.is_cloze()
        && (forth.ordinal, back.ordinal) == (0, 1)
        && forth.front.html == back.back.html
        && forth.back.html == back.front.html
}

/// Puts the fields that no card shows under the first card's answer, and counts them.
fn add_unshown(
    sides: &mut [Sides],
    note_type: &NoteType,
    fields: &[&str],
    reversed: bool,
) -> usize {
    let switch = (reversed && note_type.has_reverse_switch()).then_some(2);
    let mut count = 0;
    for (index, (text, field)) in fields.iter().zip(&note_type.fields).enumerate() {
        let shows =
            |card: &Sides| card.front.fields.contains(&index) || card.back.fields.contains(&index);
        if !text.trim().is_empty() && switch != Some(index) && !sides.iter().any(shows) {
            let name = html_escape::encode_text(&field.name);
            sides[0].back.html += &format!("<div><b>{name}:</b> {text}</div>");
            count += 1;
        }
    }
    count
}

/// The first tag that can be a heading, and the others.
fn topic_and_tags(tags: &str) -> (&str, Option<String>) {
    let is_topic = |tag: &&str| {
        !STATUS_TAGS.contains(tag)
            && tag.contains(char::is_alphanumeric)
            && !tag.contains(char::is_control)
    };
    let topic = tags.split_whitespace().find(is_topic).unwrap_or_default();
    let others: Vec<_> = tags.split_whitespace().filter(|&tag| tag != topic).collect();
    (topic, (!others.is_empty()).then(|| others.join(",")))
}
