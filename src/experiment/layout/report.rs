//! What a layout experiment found. Nodes go by their names.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use smol_str::SmolStr;

use crate::{
    experiment::View,
    lab::flow::{EdgeKind, layout::Lemma},
};

pub type Cliques = Vec<Vec<Name>>;
pub type ByName<T> = IndexMap<Name, T, FxBuildHasher>;

/// A node's name, of which a report has a dozen copies.
pub type Name = SmolStr;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// None when the algorithm is stuck.
    pub layout: Option<Vec<Name>>,
    pub cliques: Option<Cliques>,
    pub nodes: usize,
    pub edges: usize,
    pub fall_throughs: Option<usize>,
    /// With the nodes in the order in which they were written.
    pub source_fall_throughs: usize,
    pub loops: usize,
    pub loop_depth: usize,
    pub reducible: bool,
    pub step_count: usize,
    pub dropped: Option<usize>,
    pub stuck: bool,
    /// The lemmas that failed, the earliest first.
    pub failed: Vec<Lemma>,
    pub lemmas: IndexMap<Lemma, Checked>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stuck_at: Option<State>,
    /// By their numbers.
    pub blocks: ByName<Block>,
    pub flags: Vec<Flagged>,
    /// By header, inner ones first.
    pub regions: ByName<Region>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Vec<Step>>,
    /// Those that were asked for.
    #[serde(skip)]
    pub views: Vec<View>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    pub checks: u64,
    pub holds: bool,
    /// Where it first failed.
    pub region: Option<Name>,
    pub edge: Option<[Name; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Block {
    pub number: usize,
    pub dominator: Option<Name>,
    /// The header of the innermost loop that holds it.
    pub r#loop: Option<Name>,
    pub depth: usize,
    pub working: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Flagged {
    pub from: Name,
    pub to: Name,
    pub kind: EdgeKind,
    pub long: bool,
    /// None for a long edge that started short and was passed over.
    pub condition: Option<usize>,
    pub falls_through: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Region {
    pub parent: Option<Name>,
    pub size: usize,
    pub step_count: usize,
    pub long: Vec<Long>,
    pub moved: Vec<Name>,
    pub cliques: Option<Cliques>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Long {
    pub from: Name,
    pub to: Name,
    pub condition: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub alternative: u8,
    pub placed: Option<Name>,
    #[serde(flatten)]
    pub after: State,
}

#[derive(Clone, Debug, Serialize)]
pub struct State {
    pub region: Name,
    pub schedule: Cliques,
    pub w: Vec<Name>,
    pub t: Cliques,
    pub p: Name,
    /// The short edges into W.
    pub short: Vec<[Name; 2]>,
}
