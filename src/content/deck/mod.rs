//! A deck: the notes of one Markdown file, and the cards that they give.

pub mod cloze;
mod images;
mod label;
mod marker;
mod notes;
mod outline;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, ops::Range};

use cloze::{Cloze, Numbers};
pub use images::Image;
pub use label::{Label, stamp};
pub use marker::escape_marker;
use smallvec::smallvec;

use crate::fault::Fault;

pub const FOLDER: &str = "cards";

#[derive(Debug, Default)]
pub struct Deck<'a> {
    /// A top-level heading that comes before every other heading and card.
    pub title: Option<&'a str>,
    pub notes: Vec<Note<'a>>,
    /// One for each malformed card, in line order. The caller names the file.
    pub faults: Vec<Fault>,
}

impl<'a> Deck<'a> {
    /// `text` has `\n` line ends, as `Files::read` gives it.
    pub fn parse(text: &'a str) -> Self {
        notes::collect(text, outline::WINDOW)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Basic,
    /// A basic note that is also asked from answer to question.
    Reversed,
    Cloze,
}

#[derive(Clone, Debug)]
pub struct Note<'a> {
    pub kind: Kind,
    /// The heading above it, or "".
    pub topic: &'a str,
    pub label: Label<'a>,
    /// The line of its `Q:` or `C:`, from 1. An id is stamped on a new line above it.
    pub line: usize,
    /// From the start of that line to the end of its text.
    pub span: Range<usize>,
    /// For a cloze note, the text with its deletions.
    pub question: &'a str,
    /// For a cloze note, an optional remark shown under every card's back.
    pub answer: &'a str,
    numbers: Numbers,
}

/// One card, as Markdown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides<'a> {
    pub front: Cow<'a, str>,
    pub back: Cow<'a, str>,
}

impl<'a> Note<'a> {
    /// The ascending numbers of its cards: 1, or 1 and 2 when reversed, or its cloze numbers.
    pub fn numbers(&self) -> &[u16] {
        &self.numbers
    }

    pub fn card(&self, number: u16) -> Sides<'a> {
        self.kind.card(self.question, self.answer, number)
    }
}

impl Kind {
    /// Card `number` of a note of this kind with these texts.
    pub fn card<'a>(self, question: &'a str, answer: &'a str, number: u16) -> Sides<'a> {
        match (self, number) {
            (Self::Cloze, _) => {
                let cloze = Cloze::parse(question).unwrap_or_else(|_| Cloze::plain(question));
                let mut back = cloze.back(number);
                if !answer.is_empty() {
                    back = format!("{back}\n\n{answer}");
                }
                Sides { front: cloze.front(number).into(), back: back.into() }
            }
            (Self::Reversed, 2) => Sides { front: answer.into(), back: question.into() },
            _ => Sides { front: question.into(), back: answer.into() },
        }
    }

    fn numbers(self, question: &str) -> crate::fault::Result<Numbers> {
        Ok(match self {
            Self::Basic => smallvec![1],
            Self::Reversed => smallvec![1, 2],
            Self::Cloze => Cloze::parse(question)?.numbers(),
        })
    }
}
