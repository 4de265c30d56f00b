//! The `layout` kind: an order for a function's blocks, with the proof that it is found.

mod assembly;
mod report;
mod request;

use indexmap::IndexMap;
pub use report::{
    Block, ByName, Checked, Cliques, Flagged, Long, Name, Region, Report, State, Step,
};
pub use request::Request;
use request::{Function, Input};

use super::{Setting, View};
use crate::{
    fault::Result,
    lab::flow::{
        Edge, EdgeKind, Loops,
        layout::{self, Flag, Layout, Lemma, Options, Proof, Scheduled},
    },
};

/// Steps, and the cliques of each loop, grow faster than the graph.
pub const MOST_TRACED_NODES: usize = 200;

impl Request {
    pub fn run(&self, setting: &Setting<'_>) -> Result<Report> {
        let function = match &self.input {
            Input::Graph(function) => function,
            Input::Assembly(assembly) => &assembly.load(setting)?,
        };
        let trace = function.names.len() <= MOST_TRACED_NODES;
        // Each traced step may name every node.
        let nodes = function.names.len();
        let named =
            8 * (nodes + function.graph.edges.len()) + if trace { nodes * nodes } else { 0 };
        let longest = function.names.iter().map(|name| name.len()).max().unwrap_or(0);
        setting.work.charge(&[named, 24 + longest])?;
        let options = Options { drop: self.drop, rotate: self.rotate, trace };
        Ok(function.report(options, setting.views))
    }
}

impl Function {
    fn report(&self, options: Options, views: &[View]) -> Report {
        let graph = &self.graph;
        let loops = Loops::find(graph);
        let Layout { order, flags, regions, proof } = layout::lay_out(graph, &loops, options);
        let falls = graph.falls_through(order.as_deref().unwrap_or_default());
        let count = |falls: &[bool]| falls.iter().filter(|&&falls| falls).count();
        let mut written: Vec<usize> = (0..graph.node_count()).collect();
        written.sort_unstable_by_key(|&node| graph.given[node]);
        let (blocks, last) = (self.blocks(&loops), regions.last());
        let stuck_at = order.as_ref().err().zip(last);
        let steps = regions.iter().flat_map(|region| self.steps(region));
        let steps = views.contains(&View::Steps).then(|| steps.collect());
        Report {
            layout: order.as_ref().ok().map(|order| self.named(order)),
            cliques: last.and_then(|root| root.cliques.as_deref()).map(|it| self.cliques(it)),
            nodes: graph.node_count(),
            edges: graph.edges.len(),
            fall_throughs: order.is_ok().then(|| count(&falls)),
            source_fall_throughs: count(&graph.falls_through(&written)),
            loops: count(&loops.is_header),
            loop_depth: blocks.values().map(|block| block.depth).max().unwrap_or(0),
            reducible: graph.edges.iter().all(|&edge| loops.kind(edge) != EdgeKind::Irreducible),
            step_count: regions.iter().map(|region| region.step_count).sum(),
            dropped: options.drop.map(|condition| condition as usize),
            stuck: order.is_err(),
            failed: proof.failures.iter().map(|failure| failure.lemma).collect(),
            lemmas: self.lemmas(&proof),
            stuck_at: stuck_at.map(|(state, region)| self.state(region.header, state)),
            blocks,
            flags: (graph.edges.iter().zip(flags).zip(falls))
                .map(|((&edge, flag), falls)| self.flagged(&loops, edge, flag, falls))
                .collect(),
            regions: (regions.into_iter())
                .map(|it| (self.name(it.header), self.region(&loops, &it)))
                .collect(),
            steps,
            views: views.to_vec(),
        }
    }

    fn name(&self, node: usize) -> Name {
        self.names[self.graph.given[node]].clone()
    }

    fn named(&self, nodes: &[usize]) -> Vec<Name> {
        nodes.iter().map(|&node| self.name(node)).collect()
    }

    fn cliques(&self, cliques: &[Vec<usize>]) -> Cliques {
        cliques.iter().map(|clique| self.named(clique)).collect()
    }

    fn ends(&self, edge: Edge) -> [Name; 2] {
        [self.name(edge.from), self.name(edge.to)]
    }

    fn blocks(&self, loops: &Loops) -> ByName<Block> {
        let block = |(number, depth): (usize, usize)| {
            let is_entered = self.graph.edges_into(number).next().is_some();
            let block = Block {
                number,
                dominator: is_entered.then(|| self.name(loops.dominators.parent[number])),
                r#loop: (depth > 0).then(|| self.name(loops.innermost(number))),
                depth,
                working: self.graph.working[number],
            };
            (self.name(number), block)
        };
        loops.depths().into_iter().enumerate().map(block).collect()
    }

    fn flagged(&self, loops: &Loops, edge: Edge, flag: Flag, falls_through: bool) -> Flagged {
        let [from, to] = self.ends(edge);
        let condition = match flag {
            Flag::Long(condition) => Some(condition as usize),
            Flag::Short | Flag::PassedOver => None,
        };
        Flagged {
            from,
            to,
            kind: loops.kind(edge),
            long: flag != Flag::Short,
            condition,
            falls_through,
        }
    }

    fn lemmas(&self, proof: &Proof) -> IndexMap<Lemma, Checked> {
        let checked = |lemma: Lemma| {
            let failure = proof.failures.iter().find(|failure| failure.lemma == lemma);
            Checked {
                checks: proof.checks[lemma as usize],
                holds: failure.is_none(),
                region: failure.map(|failure| self.name(failure.region)),
                edge: failure.and_then(|failure| failure.edge).map(|edge| self.ends(edge)),
            }
        };
        Lemma::ALL.into_iter().map(|lemma| (lemma, checked(lemma))).collect()
    }

    fn region(&self, loops: &Loops, region: &Scheduled) -> Region {
        let long = region.long.iter().map(|&(edge, condition)| {
            let [from, to] = self.ends(edge);
            Long { from, to, condition: condition as usize }
        });
        Region {
            parent: (region.header > 0).then(|| self.name(loops.nesting.parent[region.header])),
            size: loops.nesting.size[region.header],
            step_count: region.step_count,
            long: long.collect(),
            moved: self.named(&region.moved),
            cliques: region.cliques.as_deref().map(|cliques| self.cliques(cliques)),
        }
    }

    fn steps(&self, region: &Scheduled) -> impl Iterator<Item = Step> {
        region.steps.iter().map(|step| Step {
            alternative: step.alternative,
            placed: step.placed.map(|node| self.name(node)),
            after: self.state(region.header, &step.after),
        })
    }

    fn state(&self, header: usize, state: &layout::State) -> State {
        State {
            region: self.name(header),
            schedule: self.cliques(&state.schedule),
            w: self.named(&state.waiting),
            t: self.cliques(&state.stack),
            p: self.name(state.schedule.iter().flatten().last().copied().unwrap_or(header)),
            short: state.short.iter().map(|&edge| self.ends(edge)).collect(),
        }
    }
}
