//! GCC 2.7.2's second scheduling pass on the MIPS R3000, pick for pick.
//!
//! It has its own dependences and its own figures: it is told neither a graph nor a machine.

mod dependences;
mod dump;
mod ghosts;
mod obstacle;
mod r3000;
mod ready;
mod sources;
mod ticks;

use dependences::Node;
pub use dump::blocking;
pub use ghosts::{Ghost, helpful_ghosts, most_ghost_orders};
pub use obstacle::{Obstacle, Rule};
pub use r3000::Kind;
pub use sources::{Census, Example, Wanted, census, legal_orders};
use ticks::Ticks;
pub use ticks::{KEYS, Tick};

use super::block::Block;
use crate::fault::{Fault, Result};

/// Each pick of a multiply blocks all the others that are ready, and each blockage is a line of the
/// trace. Nothing else in the pass can grow with the square of the block.
const MOST_BLOCKAGES: usize = 2_000_000;
const MORE_BLOCKAGES_AN_INSTRUCTION: usize = 20;

/// One run of the pass. Instructions are places in the source order that it was given.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    pub nodes: Vec<Node>,
    /// From the top, ghosts included.
    pub order: Vec<usize>,
    /// The tick in which each was picked.
    pub picked_at: Vec<u32>,
    /// Each instruction that its unit kept out, with the ticks for which it did.
    pub blockages: Vec<(usize, std::ops::Range<u32>)>,
    /// How many picks each of [`KEYS`] decided, and then how many had no rival.
    pub decided: [u32; KEYS.len() + 1],
    /// Empty unless they were asked for.
    pub steps: Vec<Step>,
}

/// A tick, with the ready list before it and after it.
#[derive(Clone, Debug)]
pub struct Step {
    pub tick: Tick,
    pub before: Vec<usize>,
    pub after: Vec<usize>,
}

impl Pass {
    /// It stops short at the limit on blockages, which a block of 500 instructions cannot reach.
    pub fn run(block: &Block, source: &[u32], record_steps: bool) -> Self {
        let nodes = dependences::nodes(block, source);
        let (order, picked_at) = (Vec::with_capacity(nodes.len()), vec![0; nodes.len()]);
        let mut pass = Self { order, picked_at, ..Self::default() };
        let mut ticks = Ticks::new(&nodes);
        while pass.blockages.len() <= most_blockages(nodes.len()) {
            let before = record_steps.then(|| ticks.ready.nodes());
            if !ticks.advance() {
                break;
            }
            pass.note(&ticks.tick);
            let step =
                |before| Step { tick: ticks.tick.clone(), before, after: ticks.ready.nodes() };
            pass.steps.extend(before.map(step));
        }
        pass.order.reverse();
        Self { nodes, ..pass }
    }

    fn note(&mut self, tick: &Tick) {
        let time = tick.time;
        self.blockages.extend(tick.blocked.iter().map(|&(node, ticks)| (node, time..time + ticks)));
        if let Some(pick) = tick.pick {
            self.order.push(pick);
            self.picked_at[pick] = time;
            self.decided[tick.decided_by.unwrap_or(KEYS.len())] += 1;
        }
    }

    pub fn require_finished(&self) -> Result<()> {
        if self.order.len() == self.nodes.len() {
            return Ok(());
        }
        let most = most_blockages(self.nodes.len());
        Err(Fault::new(
            format!(
                "`gcc272` would block instructions over {most} times, since so many multiplies or divides are ready at once"
            ),
            "split the block, or use `backward`",
        ))
    }

    /// The order without its ghosts.
    pub fn emitted(&self) -> Vec<usize> {
        self.order.iter().copied().filter(|&node| self.nodes[node].kind != Kind::Ghost).collect()
    }

    /// The `;;` lines of the steps, if they were recorded.
    pub fn dump(&self) -> Vec<String> {
        if self.steps.is_empty() { Vec::new() } else { dump::lines(&self.nodes, &self.steps) }
    }
}

fn most_blockages(instructions: usize) -> usize {
    MOST_BLOCKAGES + MORE_BLOCKAGES_AN_INSTRUCTION * instructions
}
