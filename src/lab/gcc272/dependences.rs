//! The graph that GCC builds for itself, which is coarser than the true one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::r3000::{Kind, UNITS};
use crate::lab::block::{Access, Block, Instruction, Op, Reg};

/// A store that finds more accesses than this pending becomes a barrier for memory.
const MOST_PENDING: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: usize,
    pub cost: u32,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    /// Each predecessor once, in source order.
    pub edges: SmallVec<[Edge; 4]>,
    pub successors: u32,
    pub priority: u32,
    pub potential_hazard: u64,
}

impl Node {
    /// The cost of the edge from `earlier`, or 0.
    pub fn cost_from(&self, earlier: usize) -> u32 {
        let found = self.edges.binary_search_by_key(&earlier, |edge| edge.from);
        found.map_or(0, |index| self.edges[index].cost)
    }

    /// Whether it needs a result of `earlier` that takes over one tick.
    pub fn waits_for(&self, earlier: usize) -> bool {
        self.cost_from(earlier) > 1
    }
}

/// A node for each place in `source`, an order of the block's instructions.
pub fn nodes(block: &Block, source: &[u32]) -> Vec<Node> {
    let mut scan = Scan { nodes: Vec::with_capacity(source.len()), ..Scan::default() };
    for &index in source {
        scan.add(block.at(index), block.mask());
    }
    let mut users = [0; UNITS];
    scan.nodes.iter().filter_map(|node| node.kind.unit()).for_each(|unit| users[unit] += 1);
    for node in &mut scan.nodes {
        node.potential_hazard = node.kind.potential_hazard(&users);
    }
    scan.nodes
}

#[derive(Default)]
struct Uses {
    writer: Option<usize>,
    readers: SmallVec<[usize; 4]>,
}

#[derive(Default)]
struct Scan {
    nodes: Vec<Node>,
    registers: FxHashMap<Reg, Uses>,
    pending_loads: Vec<(usize, Access)>,
    pending_stores: Vec<(usize, Access)>,
    memory_barrier: Option<usize>,
    /// The latest branch, call or other instruction that nothing crosses.
    barrier: Option<usize>,
    /// Those of the instruction in hand.
    edges: SmallVec<[Edge; 4]>,
}

impl Scan {
    fn add(&mut self, instruction: &Instruction, mask: u64) {
        let kind = Kind::of(instruction);
        self.edges.extend(self.barrier.map(ordering));
        self.scan_registers(instruction, kind);
        match instruction.op {
            Op::Load(access, _) => self.scan_memory(access, false, mask),
            Op::Store(access) => self.scan_memory(access, true, mask),
            Op::Barrier | Op::Exit | Op::Output(_) => self.become_barrier(),
            _ => {}
        }
        let mut edges = std::mem::take(&mut self.edges);
        edges.sort_unstable_by_key(|edge| (edge.from, u32::MAX - edge.cost));
        edges.dedup_by_key(|edge| edge.from);
        let mut priority = 1;
        for edge in &edges {
            self.nodes[edge.from].successors += 1;
            priority = priority.max(self.nodes[edge.from].priority + edge.cost - 1);
        }
        self.nodes.push(Node { kind, edges, successors: 0, priority, potential_hazard: 0 });
    }

    fn scan_registers(&mut self, instruction: &Instruction, kind: Kind) {
        let here = self.nodes.len();
        for reg in instruction.reads() {
            let uses = self.registers.entry(reg).or_default();
            uses.readers.push(here);
            self.edges.extend(uses.writer.map(|from| Edge {
                from,
                cost: if kind == Kind::Ghost { 1 } else { self.nodes[from].kind.latency() },
            }));
        }
        for &reg in &instruction.defs {
            let uses = self.registers.entry(reg).or_default();
            let earlier = uses.readers.drain(..).chain(uses.writer.replace(here));
            self.edges.extend(earlier.filter(|&from| from != here).map(ordering));
        }
    }

    fn scan_memory(&mut self, access: Access, is_store: bool, mask: u64) {
        let here = self.nodes.len();
        self.edges.extend(self.memory_barrier.map(ordering));
        if is_store && self.pending_loads.len() + self.pending_stores.len() > MOST_PENDING {
            let pending = self.pending_loads.drain(..).chain(self.pending_stores.drain(..));
            self.edges.extend(pending.map(|(from, _)| ordering(from)));
            self.memory_barrier = Some(here);
            return;
        }
        let loads = if is_store { &self.pending_loads[..] } else { &[] };
        let rivals = self.pending_stores.iter().chain(loads);
        let conflicts = rivals.filter(|(_, other)| conflict(access, *other, mask));
        self.edges.extend(conflicts.map(|&(from, _)| ordering(from)));
        let pending = if is_store { &mut self.pending_stores } else { &mut self.pending_loads };
        pending.push((here, access));
    }

    fn become_barrier(&mut self) {
        let since = self.barrier.replace(self.nodes.len()).unwrap_or(0)..self.nodes.len();
        self.edges.extend(since.filter(|&from| self.nodes[from].successors == 0).map(ordering));
    }
}

/// An edge that only keeps two instructions in order.
fn ordering(from: usize) -> Edge {
    Edge { from, cost: 1 }
}

fn conflict(one: Access, other: Access, mask: u64) -> bool {
    let reaches = |low: Access, high: Access| {
        high.offset.wrapping_sub(low.offset) & mask < u64::from(low.size)
    };
    one.base != other.base || reaches(one, other) || reaches(other, one)
}
