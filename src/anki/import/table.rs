//! CSV and TSV, from a spreadsheet or from Anki, as a collection.

use csv::StringRecord;
use indexmap::IndexSet;

use super::{
    Remark,
    rows::{self, DELIMITERS, SAMPLE_ROWS, filled},
};
use crate::{
    anki::{
        collection::{CardRow, Collection, NoteRow, SEPARATOR},
        note_type::{self, NoteType},
    },
    fault::{Fault, Result, excerpt, line_at},
};

const MOST_COLUMNS_LISTED: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Front,
    Back,
    Topic,
    Tags,
    Deck,
    Guid,
    NoteType,
    Other,
}

impl Column {
    fn named(name: &str) -> Self {
        match &*name.trim().to_lowercase().replace([' ', '_', '-'], "") {
            "front" | "question" | "q" | "term" | "prompt" | "text" => Self::Front,
            "back" | "answer" | "a" | "definition" | "backextra" => Self::Back,
            "topic" => Self::Topic,
            "tags" | "tag" => Self::Tags,
            "deck" => Self::Deck,
            "guid" => Self::Guid,
            "notetype" => Self::NoteType,
            _ => Self::Other,
        }
    }
}

/// The lines such as `#separator:tab` that Anki writes at the top, and Excel's `sep=;`.
#[derive(Default)]
struct Preamble<'a> {
    bytes: usize,
    delimiter: Option<u8>,
    html: Option<bool>,
    deck: Option<&'a str>,
    tags: &'a str,
    note_type: &'a str,
    columns: Vec<(usize, Column)>,
}

impl<'a> Preamble<'a> {
    fn of(text: &'a str) -> Self {
        let mut preamble = Self::default();
        for line in text.split_inclusive('\n') {
            let setting = (line.strip_prefix("sep=").map(|sign| ("separator", sign)))
                .or_else(|| line.strip_prefix('#')?.split_once(':'));
            if !line.trim().is_empty() && !setting.is_some_and(|(key, it)| preamble.set(key, it)) {
                break;
            }
            preamble.bytes += line.len();
        }
        preamble
    }

    fn set(&mut self, key: &str, written: &'a str) -> bool {
        // A spreadsheet pads these lines with empty cells.
        let value = written.trim_end_matches([',', ';', '\t', '\n', ' ']).trim();
        match &*key.trim().to_lowercase() {
            "separator" => {
                let is_it = |(name, sign): &(&str, u8)| match value {
                    "" => written.starts_with(char::from(*sign)),
                    _ => value.eq_ignore_ascii_case(name) || value.as_bytes() == [*sign],
                };
                self.delimiter = DELIMITERS.into_iter().find(is_it).map(|(_, sign)| sign);
            }
            "html" => self.html = Some(value.eq_ignore_ascii_case("true")),
            "deck" => self.deck = Some(value),
            "tags" => self.tags = value,
            "notetype" => self.note_type = value,
            "columns" | "if matches" | "match scope" => {}
            key => match (key.strip_suffix(" column"), value.parse::<u8>()) {
                (Some(name), Ok(number @ 1..)) => {
                    self.columns.push((usize::from(number) - 1, Column::named(name)));
                }
                _ => return false,
            },
        }
        true
    }
}

/// A note's id is its line. `name` is the deck of rows that name none, and `delimiter` the one
/// that the file's extension promises.
pub fn read(
    text: &str,
    name: &str,
    delimiter: Option<u8>,
    remarks: &mut Vec<Remark>,
) -> Result<Collection> {
    let preamble = Preamble::of(text);
    let mut rows = rows::read(
        &text[preamble.bytes..],
        line_at(text, preamble.bytes),
        preamble.delimiter.or(delimiter),
    )?;
    let widest = rows.iter().map(|(_, row)| row.len()).max().unwrap_or(0);
    if widest == 1 && !text.contains("{{c") {
        let help = "put a tab between front and back, or a comma or a semicolon in a .csv file";
        let fault = Fault::new("no row has a second column, so every back is empty", help);
        return Err(fault.at_line(rows[0].0));
    }
    let (columns, header) = match take_header(&mut rows, remarks)? {
        Some(header) => (header.iter().map(Column::named).collect(), header),
        None => (by_position(&preamble, widest), StringRecord::new()),
    };
    // Beside a note type, they are that type's further fields.
    if !columns.contains(&Column::NoteType) && preamble.note_type.is_empty() {
        remarks.extend(
            (0..widest.min(MOST_COLUMNS_LISTED))
                .filter_map(|at| extra_column(at, &columns, &header, &rows)),
        );
    }
    let mut decks = IndexSet::new();
    let note_types = vec![NoteType::basic(), NoteType::cloze()];
    let mut collection = Collection { note_types, ..Collection::default() };
    for (line, row) in &rows {
        let (note, deck) = note(*line as i64, row, &columns, &preamble);
        let deck = decks.insert_full(deck.or(preamble.deck).unwrap_or(name)).0 as i64;
        let cards = if note.fields.ends_with("\u{1f}y") { 0..2 } else { 0..1 };
        let card = |ordinal| CardRow { note: note.id, deck, ordinal, ..CardRow::default() };
        collection.cards.extend(cards.map(card));
        collection.notes.push(note);
    }
    collection.decks = (0..).zip(decks.into_iter().map(str::to_owned)).collect();
    Ok(collection)
}

/// A column that means nothing here may be a spreadsheet's own, and its text is about to be asked.
fn extra_column(
    at: usize,
    columns: &[Column],
    header: &StringRecord,
    rows: &[(usize, StringRecord)],
) -> Option<Remark> {
    if columns.get(at).is_some_and(|&column| column != Column::Other) {
        return None;
    }
    let filled =
        |row: &StringRecord| row.get(at).map(str::trim).filter(|it| !it.is_empty()).map(excerpt);
    let (line, cell) = rows.iter().find_map(|(line, row)| Some((*line, filled(row)?)))?;
    let name = filled(header).map_or_else(|| (at + 1).to_string(), |name| format!("`{name}`"));
    let cause = format!("column {name} has no meaning here, so its cells are under the answers");
    Some(Remark { line: Some(line), note: cell, left_out: false, cause })
}

/// Removes the header, if there is one, and any title above it.
fn take_header(
    rows: &mut Vec<(usize, StringRecord)>,
    remarks: &mut Vec<Remark>,
) -> Result<Option<StringRecord>> {
    let columns = |row: &StringRecord| row.iter().map(Column::named).collect::<Vec<_>>();
    let has_sides = |row| [Column::Front, Column::Back].iter().all(|it| columns(row).contains(it));
    let at = rows.iter().take(SAMPLE_ROWS).position(|(_, row)| has_sides(row));
    let is_below_titles =
        |&at: &usize| rows[..at].iter().all(|(_, row)| filled(row) < filled(&rows[at].1));
    let Some(at) = at.filter(is_below_titles) else {
        let is_name = |cell: &str| cell.len() > 1 && Column::named(cell) != Column::Other;
        return match rows.first() {
            Some((line, row)) if row.len() > 1 && row.iter().all(is_name) => Err(Fault::new(
                "this header lacks a column for the front or the back",
                "name two columns `front` and `back`; for a cloze, the back may be empty",
            )
            .at_line(*line)),
            _ => Ok(None),
        };
    };
    let header = rows[at].1.clone();
    remarks.extend(rows.drain(..=at).take(at).map(|(line, row)| Remark {
        line: Some(line),
        note: excerpt(row.as_slice()),
        left_out: true,
        cause: "it is above the header".to_owned(),
    }));
    Ok(Some(header))
}

/// Front, back and tags, in the columns that the preamble leaves.
fn by_position(preamble: &Preamble, count: usize) -> Vec<Column> {
    let third = if preamble.columns.is_empty() { Column::Tags } else { Column::Other };
    let mut free = [Column::Front, Column::Back, third].into_iter();
    let named = |index| preamble.columns.iter().find(|(at, _)| *at == index).map(|&(_, it)| it);
    (0..count).map(|index| named(index).or_else(|| free.next()).unwrap_or(Column::Other)).collect()
}

fn note<'a>(
    id: i64,
    row: &'a StringRecord,
    columns: &[Column],
    preamble: &Preamble,
) -> (NoteRow, Option<&'a str>) {
    let column = |index: usize| columns.get(index).copied().unwrap_or(Column::Other);
    let cells = |wanted| {
        let cells = row.iter().enumerate().filter(move |&(index, _)| column(index) == wanted);
        cells.map(|(_, cell)| cell.trim()).filter(|cell| !cell.is_empty())
    };
    let html = |cells: &mut dyn Iterator<Item = &'a str>| {
        cells.map(|cell| html(cell, preamble.html)).collect::<Vec<_>>().join("<br><br>")
    };
    let type_name = cells(Column::NoteType)
        .next()
        .map_or_else(|| preamble.note_type.to_lowercase(), str::to_lowercase);
    let is_optional = type_name.contains("optional reversed");
    let is_reversed = match is_optional {
        true => cells(Column::Other).next().is_some(),
        false => type_name.contains("reversed"),
    };
    let front = html(&mut cells(Column::Front));
    let back = html(&mut cells(Column::Back).chain(cells(Column::Other).filter(|_| !is_optional)));
    let is_cloze = (type_name.is_empty() || !type_name.starts_with("basic"))
        && super::deletions::mark(&front).contains(super::deletions::OPEN);
    let switch = if is_reversed && !is_cloze { "\u{1f}y" } else { "" };
    let topic = cells(Column::Topic).flat_map(str::split_whitespace).collect::<Vec<_>>().join("_");
    let note = NoteRow {
        id,
        guid: cells(Column::Guid).next().unwrap_or_default().to_owned(),
        note_type: if is_cloze { note_type::CLOZE } else { note_type::BASIC },
        modified: 0,
        tags: cells(Column::Tags).fold(topic, |tags, more| tags + " " + more) + " " + preamble.tags,
        fields: format!("{front}{SEPARATOR}{back}{switch}"),
    };
    (note, cells(Column::Deck).next())
}

/// Unless the file says, a cell is HTML only if it shows so: `vector<int>` is text.
fn html(cell: &str, is_html: Option<bool>) -> String {
    const SIGNS: [&str; 11] = [
        "<br>", "<br/>", "<br />", "<img src", "</b>", "</i>", "</u>", "</div>", "</p>", "</span>",
        "&nbsp;",
    ];
    let cell = cell.replace(SEPARATOR, "");
    match is_html.unwrap_or_else(|| SIGNS.iter().any(|sign| cell.contains(sign))) {
        true => cell,
        false => html_escape::encode_text(&cell).replace('\n', "<br>"),
    }
}
