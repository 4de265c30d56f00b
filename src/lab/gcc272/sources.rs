//! Can any source order give this output? Runs the pass on each legal order to see.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::{Obstacle, Pass, Rule};
use crate::lab::{
    block::Block,
    graph::{Graph, Options, positions},
    random::Random,
};

/// Instructions are indices into the block, and none is a ghost.
#[derive(Clone, Debug)]
pub enum Wanted {
    /// One of `first` directly before one of `second`. They hold two different instructions.
    Adjacent { first: Vec<u32>, second: Vec<u32> },
    /// Exactly this order.
    Output(Vec<u32>),
}

/// A source order, and what the pass emits for it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Example {
    pub source: Vec<u32>,
    pub output: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Census {
    pub orders: u32,
    /// Whether those are all the legal orders, and not a sample.
    pub complete: bool,
    /// The orders that give what is wanted.
    pub hits: u32,
    pub first_hit: Option<Example>,
    /// Each different output, as a checksum.
    pub outputs: FxHashSet<u64>,
    /// For each rule, the orders that it spoils, and the first of them.
    pub misses: BTreeMap<Rule, (u32, Obstacle, Example)>,
}

/// Tries every legal reordering of `written` or, past `limit`, that many seeded random ones.
pub fn census(block: &Block, written: Vec<u32>, wanted: &Wanted, limit: u32) -> Census {
    let mut orders = Orders::new(Graph::of_order(block, written.clone(), Options::default()));
    let complete = orders.count(limit + 1) <= limit;
    let mut census = Census { complete, ..Census::default() };
    if complete {
        orders.each(&mut |source| {
            census.add(block, source, wanted);
            true
        });
    } else {
        let mut random = Random::with_seed(0);
        census.add(block, &written, wanted);
        (1..limit).for_each(|_| census.add(block, &orders.random(&mut random), wanted));
    }
    census
}

/// How many orders the block may be written in, up to `most`.
pub fn legal_orders(block: &Block, most: u32) -> u32 {
    Orders::new(Graph::of(block, Options::default())).count(most)
}

impl Census {
    fn add(&mut self, block: &Block, source: &[u32], wanted: &Wanted) {
        let pass = Pass::run(block, source, false);
        let output: Vec<u32> = pass.emitted().into_iter().map(|place| source[place]).collect();
        let bytes: Vec<u8> = output.iter().flat_map(|index| index.to_le_bytes()).collect();
        self.outputs.insert(xxh3_64(&bytes));
        self.orders += 1;
        let example = || Example { source: source.to_vec(), output: output.clone() };
        let Some((loser, winner)) = wanted.miss(&output, block.len()) else {
            self.hits += 1;
            self.first_hit.get_or_insert_with(example);
            return;
        };
        let places = positions(source);
        let place = |index: u32| places[index as usize] as usize;
        let obstacle = Obstacle::between(&pass, place(loser), place(winner));
        let obstacle = Obstacle { loser: loser as usize, winner: winner as usize, ..obstacle };
        self.misses.entry(obstacle.rule).or_insert_with(|| (0, obstacle, example())).0 += 1;
    }
}

impl Wanted {
    /// The instruction that `output` should have had at some place, and the one that it has there.
    fn miss(&self, output: &[u32], instructions: usize) -> Option<(u32, u32)> {
        let (first, second) = match self {
            Self::Output(order) => {
                let pairs = order.iter().copied().zip(output.iter().copied());
                return pairs.rev().find(|(wanted, found)| wanted != found);
            }
            Self::Adjacent { first, second } => (first, second),
        };
        let mut places = vec![0; instructions];
        output.iter().enumerate().for_each(|(place, &index)| places[index as usize] = place);
        let place = |index: &u32| places[*index as usize];
        let pairs = first.iter().flat_map(|x| second.iter().map(move |y| (x, y)));
        let nearest = (pairs.map(|(x, y)| (place(x), place(y))).filter(|(x, y)| x != y))
            .min_by_key(|&(x, y)| (x > y, x.abs_diff(y)));
        match nearest? {
            (x, y) if x > y => Some((output[y], output[x])),
            (x, y) if x + 1 < y => Some((output[x], output[y - 1])),
            _ => None,
        }
    }
}

/// The orders that keep every edge of a graph.
struct Orders {
    written: Vec<u32>,
    successors: Vec<Vec<usize>>,
    /// The predecessors that each node still waits for; a placed node waits for itself.
    waiting: Vec<u32>,
    placed: Vec<u32>,
}

impl Orders {
    fn new(graph: Graph) -> Self {
        let mut successors = vec![Vec::new(); graph.order.len()];
        let mut waiting = vec![0; graph.order.len()];
        for edge in &graph.edges {
            successors[edge.from as usize].push(edge.to as usize);
            waiting[edge.to as usize] += 1;
        }
        Self { written: graph.order, successors, waiting, placed: Vec::new() }
    }

    fn count(&mut self, most: u32) -> u32 {
        let mut count = 0;
        self.each(&mut |_| {
            count += 1;
            count < most
        });
        count
    }

    /// Goes on while `visit` says so, and says whether it got to the end.
    fn each(&mut self, visit: &mut impl FnMut(&[u32]) -> bool) -> bool {
        if self.placed.len() == self.written.len() {
            return visit(&self.placed);
        }
        (0..self.written.len()).all(|node| {
            if self.waiting[node] > 0 {
                return true;
            }
            self.placed.push(self.written[node]);
            self.waiting[node] = 1;
            self.successors[node].iter().for_each(|&next| self.waiting[next] -= 1);
            let goes_on = self.each(visit);
            self.successors[node].iter().for_each(|&next| self.waiting[next] += 1);
            self.waiting[node] = 0;
            self.placed.pop();
            goes_on
        })
    }

    fn random(&self, random: &mut Random) -> Vec<u32> {
        let mut waiting = self.waiting.clone();
        let mut ready: Vec<usize> = (0..waiting.len()).filter(|&node| waiting[node] == 0).collect();
        let mut order = Vec::with_capacity(waiting.len());
        while !ready.is_empty() {
            let node = ready.swap_remove(random.u32(0..ready.len() as u32) as usize);
            order.push(self.written[node]);
            for &next in &self.successors[node] {
                waiting[next] -= 1;
                ready.extend((waiting[next] == 0).then_some(next));
            }
        }
        order
    }
}
