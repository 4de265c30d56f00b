//! What a report looks like, apart from where it is shown.
//!
//! Each kind of report is laid out once, as a [`Figure`]. Each kind of [`Part`] is drawn once for the
//! terminal and once for the page.

mod against;
mod allocation;
mod blocks;
pub mod columns;
pub mod grade;
pub mod html;
mod layout;
mod markup;
pub mod phrases;
mod pipeline;
pub mod schedule;
mod survey;
pub mod svg;
pub mod terminal;
#[cfg(test)]
mod tests;
mod weight;

use super::text::{Line, Tone};
use crate::experiment::{Report, View};

pub fn of(report: &Report) -> Figure {
    match report {
        Report::Schedule(report) => schedule::figure(report),
        Report::Survey(report) => survey::figure(report),
        Report::Blocks(report) => blocks::figure(report),
        Report::Against(report) => against::figure(report),
        Report::Layout(report) => layout::figure(report),
        Report::Pipeline(report) => pipeline::figure(report),
        Report::Allocation(report) => allocation::figure(report),
    }
}

#[derive(Clone, Debug, Default)]
pub struct Figure {
    pub sections: Vec<Section>,
}

impl Figure {
    /// The summary and these views.
    pub fn only(mut self, views: &[View]) -> Self {
        self.sections.retain(|section| section.view.is_none_or(|view| views.contains(&view)));
        self
    }
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// The view that asks for this section; the summary has none and always shows.
    pub view: Option<View>,
    /// May be empty.
    pub title: String,
    pub parts: Vec<Part>,
}

impl Section {
    pub fn new(view: Option<View>, title: impl Into<String>, parts: Vec<Part>) -> Self {
        Self { view, title: title.into(), parts }
    }
}

#[derive(Clone, Debug)]
pub enum Part {
    /// Prose, wrapped to fit.
    Text(Vec<Cell>),
    /// Fixed-width lines, kept as they are.
    Listing(Vec<Cell>),
    Table(Table),
    Graph(Graph),
    Timeline(Timeline),
    Plot(Plot),
    /// One row a decision: a table in the terminal, stepped through on the page.
    Steps(Table),
}

/// Users' text with a meaning; escaped wherever it is drawn.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub text: String,
    pub tone: Tone,
}

impl Cell {
    pub fn new(text: impl ToString, tone: Tone) -> Self {
        Self { text: text.to_string(), tone }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::new(text, Tone::Plain)
    }

    fn line(&self) -> Line {
        Line::new(&*self.text, self.tone)
    }
}

/// Columns of numbers are aligned right.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self {
            header: header.iter().map(|&title| title.to_owned()).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    fn aligns(&self) -> Vec<columns::Align> {
        let is_number = |text: &str| {
            text.trim_end_matches(['%', 'x', '×']).parse::<f64>().is_ok_and(f64::is_finite)
        };
        let count = self.rows.iter().map(Vec::len).fold(self.header.len(), usize::max);
        let align = |column: usize| {
            let texts = self.rows.iter().filter_map(|row| row.get(column)).map(|cell| &*cell.text);
            let mut filled = texts.filter(|text| !matches!(*text, "" | "-" | "–")).peekable();
            let numbers = filled.peek().is_some() && filled.all(is_number);
            if numbers { columns::Align::Right } else { columns::Align::Left }
        };
        (0..count).map(align).collect()
    }
}

/// A directed graph, drawn from the top down. It may have cycles.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// What the picture shows, for a reader who cannot see it.
    pub description: String,
    pub nodes: Vec<Cell>,
    pub edges: Vec<Arrow>,
    /// What each tone in the picture means.
    pub legend: Vec<Cell>,
    /// Its arrows lead to later nodes and only demand an order, so a path implies one beside it.
    pub is_precedence: bool,
}

#[derive(Clone, Debug)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    /// Its tone colours the arrow.
    pub label: Cell,
    pub dashed: bool,
}

/// Bars over cycles, in lanes: a schedule on its units.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub description: String,
    pub cycles: u32,
    pub lanes: Vec<String>,
    pub bars: Vec<Bar>,
    /// Cycles in which nothing starts, each with its cause.
    pub stalls: Vec<(u32, String)>,
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub lane: usize,
    pub start: u32,
    /// Cycles for which it holds its lane.
    pub busy: u32,
    /// Cycles until its result is there.
    pub latency: u32,
    pub label: Cell,
}

/// Series of values over the same labelled positions.
#[derive(Clone, Debug, Default)]
pub struct Plot {
    pub description: String,
    pub x_title: String,
    pub y_title: String,
    pub positions: Vec<String>,
    pub series: Vec<(String, Vec<f64>)>,
}

impl Plot {
    /// The largest value; 1 when none is positive, so that it can divide.
    fn peak(&self) -> f64 {
        let values = self.series.iter().flat_map(|(_, values)| values).copied();
        values.filter(|value| value.is_finite() && *value > 0.0).reduce(f64::max).unwrap_or(1.0)
    }
}

/// To two decimals at most.
fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
