//! The main loop, which fills the block from its end, one tick at a time.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    dependences::Node,
    r3000::{Kind, UNITS},
    ready::{Entry, Ready},
};

/// What chooses among the instructions that are ready and not blocked, first to last.
pub const KEYS: [&str; 4] = ["priority", "potential_hazard", "class", "index_hi"];

/// What happened in one tick. Instructions are places in the source.
#[derive(Clone, Debug, Default)]
pub struct Tick {
    pub time: u32,
    /// The ticks skipped to get here.
    pub stalls: u32,
    /// In the order in which they join the ready list.
    pub arrivals: Vec<usize>,
    /// The arrivals after a blockage or a wait of more than one tick.
    pub launched: Vec<usize>,
    /// The latest pick before this tick.
    pub last: Option<usize>,
    /// Each with the ticks for which its unit keeps it out.
    pub blocked: Vec<(usize, u32)>,
    /// Whether potential hazard put the pick ahead of the list's head.
    pub by_hazard: bool,
    pub pick: Option<usize>,
    /// The place in [`KEYS`] of the key that put the pick ahead of its nearest rival, if it had one.
    pub decided_by: Option<usize>,
}

/// The ticks of one block, computed as they are asked for.
pub struct Ticks<'a> {
    nodes: &'a [Node],
    pub tick: Tick,
    pub ready: Ready,
    /// Due time, whether it had to wait, and the instruction.
    waiting: BinaryHeap<Reverse<(u32, bool, usize)>>,
    due: Vec<u32>,
    unpicked_successors: Vec<u32>,
    /// Each unit's latest user, and its tick.
    taken: [Option<(Kind, u32)>; UNITS],
}

impl<'a> Ticks<'a> {
    pub fn new(nodes: &'a [Node]) -> Self {
        let sinks: Vec<_> = (0..nodes.len()).filter(|&node| nodes[node].successors == 0).collect();
        let mut ready = Ready::default();
        ready.admit(nodes, &sinks, None);
        Self {
            nodes,
            tick: Tick::default(),
            ready,
            waiting: BinaryHeap::new(),
            due: vec![0; nodes.len()],
            unpicked_successors: nodes.iter().map(|node| node.successors).collect(),
            taken: [None; UNITS],
        }
    }

    /// Works out the next tick, and says whether there is one.
    pub fn advance(&mut self) -> bool {
        self.tick.last = self.tick.pick.or(self.tick.last);
        self.tick.stalls = 0;
        if self.ready.is_empty() {
            let Some(Reverse((due, ..))) = self.waiting.peek() else { return false };
            self.tick.stalls = due - self.tick.time - 1;
        }
        self.tick.time += 1 + self.tick.stalls;
        self.admit();
        let head = self.ready.heads().max();
        self.tick.blocked.clear();
        let pick = head.and_then(|head| self.select(head.priority));
        self.tick.pick = pick.map(|entry| entry.node);
        self.tick.decided_by = self.tick.pick.and_then(|pick| self.deciding_key(pick));
        self.tick.by_hazard = self.tick.decided_by > Some(0) && pick != head;
        if let Some(pick) = self.tick.pick {
            self.release_predecessors(pick);
        }
        true
    }

    fn admit(&mut self) {
        let Tick { time, arrivals, launched, last, .. } = &mut self.tick;
        arrivals.clear();
        launched.clear();
        while let Some(&Reverse((due, waited, node))) = self.waiting.peek()
            && due == *time
        {
            self.waiting.pop();
            arrivals.push(node);
            launched.extend(waited.then_some(node));
        }
        self.ready.admit(self.nodes, arrivals, *last);
    }

    /// Goes down the priorities until an instruction is not blocked, and takes the best there.
    fn select(&mut self, mut priority: u32) -> Option<Entry> {
        loop {
            self.block(priority);
            let survivors = self.ready.heads().filter(|entry| entry.priority == priority);
            let hazard = |entry: &Entry| self.nodes[entry.node].potential_hazard;
            if let Some(best) = survivors.max_by_key(|entry| (hazard(entry), *entry)) {
                return self.ready.take(self.nodes[best.node].kind, priority);
            }
            priority = self.ready.heads().max()?.priority;
        }
    }

    /// Sends to wait each instruction of this priority whose unit's latest user is too near.
    fn block(&mut self, priority: u32) {
        let mut blocked = Vec::new();
        for kind in Kind::WITH_A_UNIT {
            let Some((user, time)) = kind.unit().and_then(|unit| self.taken[unit]) else {
                continue;
            };
            let due = time + kind.blockage(user);
            while due > self.tick.time
                && let Some(entry) = self.ready.take(kind, priority)
            {
                blocked.push((entry, due));
            }
        }
        blocked.sort_by_key(|&(entry, _)| Reverse(entry));
        for (Entry { node, .. }, due) in blocked {
            self.tick.blocked.push((node, due - self.tick.time));
            self.waiting.push(Reverse((due, true, node)));
        }
    }

    fn deciding_key(&self, pick: usize) -> Option<usize> {
        let is_late = |node| self.tick.last.is_some_and(|last| self.nodes[last].waits_for(node));
        let key = |Entry { node: rival, .. }| {
            let (won, lost) = (&self.nodes[pick], &self.nodes[rival]);
            let differs = [
                won.priority != lost.priority,
                won.potential_hazard != lost.potential_hazard,
                rival > pick || is_late(rival) && !is_late(pick),
            ];
            differs.into_iter().take_while(|differs| !differs).count()
        };
        self.ready.heads().map(key).max()
    }

    fn release_predecessors(&mut self, pick: usize) {
        let (time, kind) = (self.tick.time, self.nodes[pick].kind);
        if let Some(unit) = kind.unit() {
            self.taken[unit] = Some((kind, time));
        }
        for edge in &self.nodes[pick].edges {
            let due = self.due[edge.from].max(time + edge.cost);
            self.due[edge.from] = due;
            self.unpicked_successors[edge.from] -= 1;
            if self.unpicked_successors[edge.from] == 0 {
                self.waiting.push(Reverse((due, due > time + 1, edge.from)));
            }
        }
    }
}
