//! The `pipeline` kind: passes run in stages, round after round.

mod request;

use std::collections::BTreeSet;

use indexmap::IndexMap;
pub use request::Request;
use request::{Order, Stage};
use serde::Serialize;

use super::{Setting, View};
use crate::{
    fault::Result,
    lab::pipeline::{Enabling, Ending, Facts, Outcome, Pass, run_rounds},
};

/// Later turns are run and counted, but not listed.
pub const MOST_STEPS: usize = 2000;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub passes: usize,
    pub edges: usize,
    #[serde(flatten)]
    pub shape: Shape,
    pub enables: Vec<Enables>,
    pub start: Facts,
    pub rounds: usize,
    #[serde(flatten)]
    pub left: Left,
    pub fired: IndexMap<String, usize>,
    pub never_fired: Vec<String>,
    pub stages: IndexMap<String, StageReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Vec<Step>>,
}

/// What an enabling graph says before anything runs.
#[derive(Clone, Debug, Serialize)]
pub struct Shape {
    pub order: Vec<String>,
    pub depth: Option<usize>,
    pub bound: Option<usize>,
    pub cycle: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Enables {
    pub from: String,
    pub to: String,
    pub unblocks: Facts,
    pub feeds: Facts,
}

/// The facts at an end, and the passes that have work there.
#[derive(Clone, Debug, Serialize)]
pub struct Left {
    pub facts: Facts,
    pub ready: Vec<String>,
    pub blocked: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StageReport {
    #[serde(flatten)]
    pub shape: Shape,
    pub gates: Vec<String>,
    pub gates_fired: Vec<String>,
    pub start: Facts,
    pub limit: usize,
    pub rounds: usize,
    pub ended: Ending,
    pub after: Vec<Round>,
    #[serde(flatten)]
    pub left: Left,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Round {
    pub fired: Vec<String>,
    pub blocked: Vec<String>,
    pub facts: Facts,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub stage: String,
    /// 0 for a gate.
    pub round: usize,
    pub pass: String,
    pub outcome: Outcome,
    pub blockers: Facts,
    pub facts: Facts,
}

impl Request {
    pub fn run(&self, setting: &Setting<'_>) -> Result<Report> {
        self.afford(setting)?;
        let passes: Vec<&Pass> = self.passes.iter().collect();
        let graph = Enabling::of(&passes);
        let enables = enables(&graph, &passes);
        let mut facts = self.facts.clone();
        let mut steps = setting.shows(View::Steps).then(Vec::new);
        let stages: IndexMap<String, StageReport> = (self.stages.iter())
            .map(|stage| (stage.name.clone(), self.run_stage(stage, &mut facts, &mut steps)))
            .collect();
        let mut fired: IndexMap<String, usize> =
            names(&passes).into_iter().map(|it| (it, 0)).collect();
        for stage in stages.values() {
            let in_rounds = stage.after.iter().flat_map(|round| &round.fired);
            in_rounds.chain(&stage.gates_fired).for_each(|pass| fired[pass] += 1);
        }
        Ok(Report {
            passes: passes.len(),
            edges: enables.len(),
            shape: Shape::of(&graph, &passes, &graph.order()),
            enables,
            start: self.facts.clone(),
            rounds: stages.values().map(|stage| stage.rounds).sum(),
            left: Left::of(&passes, &facts),
            never_fired: fired.iter().filter(|it| *it.1 == 0).map(|it| it.0.clone()).collect(),
            fired,
            stages,
            steps,
        })
    }

    /// Each turn of a pass, and each pair of passes, may go through every fact.
    fn afford(&self, setting: &Setting<'_>) -> Result<()> {
        let sets =
            self.passes.iter().flat_map(|pass| [&pass.needs_absent, &pass.removes, &pass.adds]);
        let facts: BTreeSet<_> = sets.flatten().chain(&self.facts).collect();
        let each: usize = facts.iter().map(|fact| 4 + fact.len() / 2).sum();
        let name = self.passes.iter().map(|pass| pass.name.len()).max().unwrap_or(0);
        let stage = self.stages.iter().map(|stage| stage.name.len()).max().unwrap_or(0);
        let turns: usize =
            self.stages.iter().map(|it| it.passes.len() * it.limit + it.gates.len()).sum();
        let pairs = self.passes.len().pow(2);
        setting.work.charge(&[turns + 4 * pairs, 20 + name + stage + each])
    }

    fn run_stage(
        &self,
        stage: &Stage,
        facts: &mut Facts,
        steps: &mut Option<Vec<Step>>,
    ) -> StageReport {
        let pick = |list: &[usize]| list.iter().map(|&pass| &self.passes[pass]).collect::<Vec<_>>();
        let (listed, gates) = (pick(&stage.passes), pick(&stage.gates));
        let graph = Enabling::of(&listed);
        let order = match stage.order {
            Order::Topological => graph.order(),
            Order::Reverse => graph.order().into_iter().rev().collect(),
            Order::Listed => (0..listed.len()).collect(),
        };
        // Round 0 is the gates'.
        let mut rounds = vec![Round::default(); stage.limit + 1];
        let mut watch = |round: usize, pass: &Pass, outcome, facts: &Facts| {
            let mut blockers = Facts::new();
            match outcome {
                Outcome::Fired => rounds[round].fired.push(pass.name.clone()),
                Outcome::Blocked => {
                    rounds[round].blocked.push(pass.name.clone());
                    blockers = &pass.needs_absent & facts;
                }
                Outcome::Idle => {}
            }
            if let Some(steps) = steps.as_mut().filter(|steps| steps.len() < MOST_STEPS) {
                let (stage, pass, facts) = (stage.name.clone(), pass.name.clone(), facts.clone());
                steps.push(Step { stage, round, pass, outcome, blockers, facts });
            }
        };
        for gate in &gates {
            watch(0, gate, gate.run(facts), facts);
        }
        let start = facts.clone();
        let ordered: Vec<&Pass> = order.iter().map(|&pass| listed[pass]).collect();
        let (after, ended) = run_rounds(&ordered, stage.limit, facts, watch);
        let gates_fired = rounds.remove(0).fired;
        StageReport {
            shape: Shape::of(&graph, &listed, &order),
            gates: names(&gates),
            gates_fired,
            start,
            limit: stage.limit,
            rounds: after.len(),
            ended,
            after: rounds.into_iter().zip(after).map(|(it, facts)| Round { facts, ..it }).collect(),
            left: Left::of(&ordered, facts),
        }
    }
}

impl Shape {
    fn of(graph: &Enabling, passes: &[&Pass], order: &[usize]) -> Self {
        let named = |list: &[usize]| list.iter().map(|&pass| passes[pass].name.clone()).collect();
        let depth = graph.depth();
        Self {
            order: named(order),
            depth,
            bound: depth.map(|d| d + 2),
            cycle: named(&graph.cycle()),
        }
    }
}

impl Left {
    fn of(passes: &[&Pass], facts: &Facts) -> Self {
        let with = |outcome| {
            let passes = passes.iter().filter(|pass| pass.outcome_on(facts) == outcome);
            passes.map(|pass| pass.name.clone()).collect()
        };
        Self { facts: facts.clone(), ready: with(Outcome::Fired), blocked: with(Outcome::Blocked) }
    }
}

fn names(passes: &[&Pass]) -> Vec<String> {
    passes.iter().map(|pass| pass.name.clone()).collect()
}

fn enables(graph: &Enabling, passes: &[&Pass]) -> Vec<Enables> {
    let pairs = passes.iter().zip(&graph.successors);
    pairs
        .flat_map(|(from, successors)| successors.iter().map(move |&to| (from, passes[to])))
        .map(|(from, to)| Enables {
            from: from.name.clone(),
            to: to.name.clone(),
            unblocks: &from.removes & &to.needs_absent,
            feeds: &from.adds & &to.removes,
        })
        .collect()
}
