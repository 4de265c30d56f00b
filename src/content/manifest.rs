//! `course.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    chapter, deck,
    files::Files,
    numbered::{self, Numbered, Rename},
    review,
};
use crate::{
    fault::{Fault, Result, line_at},
    strict_toml,
};

pub const FILE: &str = "course.toml";
const MOST_ID_BYTES: usize = 100;

#[derive(Clone, Debug)]
pub struct Manifest {
    /// Keys the progress, and is safe as a file name.
    pub id: String,
    pub title: String,
    /// May be empty.
    pub description: String,
    /// A tag such as `en`, for browsers and screen readers.
    pub language: String,
    /// The title of each part of the course, by its first chapter.
    pub parts: BTreeMap<u32, String>,
    pub review: review::Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    id: toml::Spanned<String>,
    title: Option<String>,
    #[serde(default)]
    description: String,
    language: Option<String>,
    #[serde(default)]
    parts: BTreeMap<u32, String>,
    #[serde(default)]
    review: review::Written,
}

impl Manifest {
    pub fn read(files: &Files) -> Result<Self> {
        if !files.exists(FILE) {
            return Err(missing(files));
        }
        Self::parse(&files.read(FILE)?).map_err(|fault| fault.in_file(FILE))
    }

    fn parse(text: &str) -> Result<Self> {
        let written: Written = strict_toml::parse(text)?;
        let id_line = line_at(text, written.id.span().start);
        let id = written.id.into_inner();
        let is_name = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
        if !id.starts_with(char::is_alphanumeric)
            || !id.chars().all(is_name)
            || id.len() > MOST_ID_BYTES
        {
            return Err(Fault::new(
                "the id names the progress file, and this one cannot",
                format!(
                    "use up to {MOST_ID_BYTES} letters, digits, `-` and `_`, such as \"my-course\""
                ),
            )
            .at_line(id_line));
        }
        let review = review::Settings::default().with(written.review, text)?;
        Ok(Self {
            title: written.title.unwrap_or_else(|| id.clone()),
            description: written.description,
            language: written.language.unwrap_or_else(|| "en".to_owned()),
            parts: written.parts,
            id,
            review,
        })
    }
}

/// Whether a folder holds chapters or decks, named rightly or not.
pub fn is_needed(files: &Files) -> bool {
    prose_in(files).any(|(numbered, renames)| !numbered.is_empty() || !renames.is_empty())
}

/// With all that it takes to make the folder a course.
pub fn missing(files: &Files) -> Fault {
    const MOST_NAMED: usize = 3;
    let renames: Vec<_> = prose_in(files).flat_map(|(_, renames)| renames).collect();
    let named: Vec<_> = renames
        .iter()
        .take(MOST_NAMED)
        .map(|it| format!("{} to {}", it.path, it.numbered))
        .collect();
    let mut help = "in that folder, run `course init .`".to_owned();
    if !named.is_empty() {
        let more = if renames.len() > MOST_NAMED { ", and so on" } else { "" };
        help += &format!(
            " and start each file's name with a chapter's number: rename {}{more}",
            named.join(", ")
        );
    }
    let fault = Fault::new(format!("this folder has no {FILE}, so it is not a course"), help);
    Fault { file: files.root().map(|root| root.display().to_string()), ..fault }
}

fn prose_in(files: &Files) -> impl Iterator<Item = (Vec<Numbered>, Vec<Rename>)> {
    [chapter::FOLDER, deck::FOLDER]
        .into_iter()
        .flat_map(|folder| numbered::with_renames(files, folder))
}
