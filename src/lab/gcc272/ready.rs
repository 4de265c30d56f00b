//! The ready list, kept in GCC's order without going over it in each tick.
//!
//! GCC sorts the list when two or more arrive and only inserts a single arrival, so a class can
//! outlast the pick that gave it. But a class is only given to what feeds the latest pick late, and
//! that arrives after an empty tick, into an empty list. So each priority has just two runs, the
//! leading entries and then the trailing ones, both by falling index.

use std::collections::{BTreeSet, BinaryHeap};

use super::{dependences::Node, r3000::Kind};

/// The greater stands nearer the list's head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub priority: u32,
    leads: bool,
    pub node: usize,
}

#[derive(Default)]
pub struct Ready {
    /// The entries of one kind share their potential hazard, and are all blocked or none is.
    by_kind: [BinaryHeap<Entry>; Kind::COUNT],
    /// Each one's priority and node.
    trailing: BTreeSet<(u32, usize)>,
}

impl Ready {
    pub fn is_empty(&self) -> bool {
        self.by_kind.iter().all(BinaryHeap::is_empty)
    }

    /// The first entry of each kind.
    pub fn heads(&self) -> impl Iterator<Item = Entry> {
        self.by_kind.iter().filter_map(|heap| heap.peek().copied())
    }

    /// The whole list, from its head.
    pub fn nodes(&self) -> Vec<usize> {
        let mut entries: Vec<&Entry> = self.by_kind.iter().flatten().collect();
        entries.sort_unstable();
        entries.iter().rev().map(|entry| entry.node).collect()
    }

    /// `last` is the latest pick.
    pub fn admit(&mut self, nodes: &[Node], arrivals: &[usize], last: Option<usize>) {
        if arrivals.len() > 1 && !self.trailing.is_empty() {
            self.forget_classes();
        }
        for &node in arrivals {
            let Node { kind, priority, .. } = nodes[node];
            let trails = match arrivals {
                // It moves forward only as far as the first later instruction that it meets.
                [_] => self.trailing.range((priority, node)..(priority + 1, 0)).next().is_some(),
                _ => last.is_some_and(|last| nodes[last].waits_for(node)),
            };
            self.by_kind[kind as usize].push(Entry { priority, leads: !trails, node });
            self.trailing.extend(trails.then_some((priority, node)));
        }
    }

    /// Takes out the first entry of a kind, if it has this priority.
    pub fn take(&mut self, kind: Kind, priority: u32) -> Option<Entry> {
        let heap = &mut self.by_kind[kind as usize];
        heap.peek().filter(|entry| entry.priority == priority)?;
        let entry = heap.pop()?;
        self.trailing.remove(&(priority, entry.node));
        Some(entry)
    }

    fn forget_classes(&mut self) {
        self.trailing.clear();
        for heap in &mut self.by_kind {
            *heap = heap.drain().map(|entry| Entry { leads: true, ..entry }).collect();
        }
    }
}
