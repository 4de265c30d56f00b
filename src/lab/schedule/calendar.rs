//! The instructions that wait for nothing but time, by the cycle in which each is due.

use crate::lab::machine::MOST_CYCLES;

/// Nothing is due further ahead than the longest delay, so the cycles share a ring.
const RING: usize = (MOST_CYCLES as usize + 1).next_power_of_two();
const END: u32 = u32::MAX;

/// A linked list for each cycle.
pub struct Calendar {
    firsts: [u32; RING],
    /// By node.
    next: Vec<u32>,
}

impl Calendar {
    pub fn new(nodes: usize) -> Self {
        Self { firsts: [END; RING], next: vec![END; nodes] }
    }

    pub fn add(&mut self, node: u32, cycle: u32) {
        self.next[node as usize] = std::mem::replace(&mut self.firsts[cycle as usize % RING], node);
    }

    pub fn take(&mut self, cycle: u32, mut each: impl FnMut(u32)) {
        let mut node = std::mem::replace(&mut self.firsts[cycle as usize % RING], END);
        while node != END {
            each(node);
            node = self.next[node as usize];
        }
    }

    /// The first cycle from this one on in which something is due.
    pub fn first_due(&self, cycle: u32) -> u32 {
        let mut ahead = cycle..=cycle + MOST_CYCLES;
        ahead.find(|&at| self.firsts[at as usize % RING] != END).unwrap_or(cycle)
    }
}
