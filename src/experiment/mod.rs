//! A request in, a report out: the one place where experiments are computed.

pub mod allocation;
mod claim;
mod key_lines;
pub mod layout;
mod names;
pub mod pipeline;
pub mod schedule;
mod setting;
pub mod survey;
mod view;
pub mod work;

pub use claim::{Claim, Figures, agrees};
pub use key_lines::KeyLines;
use serde::{Deserialize, Serialize};
pub use setting::{Beside, Setting};
use toml::{Spanned, de::DeTable};
pub use view::View;
use work::Ledger;

use crate::{fault::Result, strict_toml};

/// A request with what a chapter adds to it. Faults have lines within its text, and no file.
pub struct Experiment {
    pub name: Option<String>,
    pub show: Vec<View>,
    pub expect: Vec<Claim>,
    pub request: Request,
}

pub enum Request {
    Schedule(Box<schedule::Request>),
    Layout(layout::Request),
    Pipeline(pipeline::Request),
    Allocation(allocation::Request),
    Survey(Box<survey::Request>),
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Report {
    Schedule(Box<schedule::Report>),
    Blocks(schedule::Totals),
    Against(schedule::Against),
    Layout(layout::Report),
    Pipeline(pipeline::Report),
    Allocation(allocation::Report),
    Survey(survey::Report),
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Schedule,
    Layout,
    Pipeline,
    Allocation,
    Survey,
}

/// The keys that every kind has.
#[derive(Deserialize)]
struct Common {
    name: Option<String>,
    #[serde(default)]
    kind: Kind,
    #[serde(default)]
    show: Vec<View>,
}

impl Experiment {
    /// A scheduling request with no name, views or claims.
    pub fn of(request: schedule::Request) -> Self {
        let request = Request::Schedule(Box::new(request));
        Self { name: None, show: Vec::new(), expect: Vec::new(), request }
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::from_table(text, strict_toml::table(text)?)
    }

    /// `table` is all or part of `text`.
    pub fn from_table(text: &str, mut table: Spanned<DeTable<'_>>) -> Result<Self> {
        let common = strict_toml::take(text, &mut table, &["name", "kind", "show", "expect"])?;
        let expect = common.get_ref().get("expect").map(|claims| Claim::all_in(text, claims));
        let expect = expect.transpose()?.unwrap_or_default();
        let Common { name, kind, show } = strict_toml::from_table(text, common)?;
        let request = match kind {
            Kind::Schedule => Request::Schedule(Box::new(schedule::Request::read(text, table)?)),
            Kind::Survey => Request::Survey(Box::new(survey::Request::read(text, table)?)),
            Kind::Layout => Request::Layout(layout::Request::read(text, table)?),
            Kind::Pipeline => Request::Pipeline(pipeline::Request::read(text, table)?),
            Kind::Allocation => Request::Allocation(allocation::Request::read(text, table)?),
        };
        Ok(Self { name, show, expect, request })
    }

    /// The report holds the views of `setting`, those of `show`, and no others.
    pub fn run(&self, setting: &Setting<'_>) -> Result<Report> {
        let views = [setting.views, &self.show].concat();
        // Outside a chapter, it has the whole limit to itself.
        let alone = Ledger::new(1);
        let is_alone = !setting.may_be_long && !setting.work.has_limit();
        let work = if is_alone { alone.meter(0) } else { setting.work };
        let setting = &Setting { views: &views, work, ..*setting };
        let report = match &self.request {
            Request::Schedule(request) => request.run(setting)?,
            Request::Survey(request) => Report::Survey(request.run(setting)?),
            Request::Layout(request) => Report::Layout(request.run(setting)?),
            Request::Pipeline(request) => Report::Pipeline(request.run(setting)?),
            Request::Allocation(request) => Report::Allocation(request.run(setting)?),
        };
        // A search that was cut short would give other figures.
        setting.require_time().map(|()| report)
    }
}

impl Report {
    /// The code that the request asked to have written again, and how many edges its order inverts.
    pub fn emitted(&self) -> Option<(&str, usize)> {
        match self {
            Self::Schedule(report) => {
                let illegal = report.schedules.last().map_or(0, |(_, last)| last.illegal);
                Some((report.emitted.as_ref()?, illegal))
            }
            Self::Blocks(totals) => {
                let illegal = totals.schedules.last().map_or(0, |(_, last)| last.illegal);
                Some((totals.emitted.as_ref()?, illegal))
            }
            _ => None,
        }
    }

    /// What claims are checked against, and what a chapter quotes from.
    pub fn figures(&self) -> Figures {
        Figures::of(self)
    }
}
