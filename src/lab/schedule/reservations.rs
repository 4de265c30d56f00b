//! The reservation table: how much of the width and of each unit every cycle has used.

use rustc_hash::FxHashMap;

use crate::lab::problem::{Problem, Task};

pub struct Reservations<'a> {
    problem: &'a Problem,
    backward: bool,
    started: Vec<u16>,
    /// By unit, then by cycle.
    held: Vec<Vec<u16>>,
    /// By unit and busy time: for each cycle that had no room, a later one to try.
    skips: FxHashMap<(u32, u32), Vec<u32>>,
    /// Going backward, a unit may be held past the block's end, so the table starts this far out.
    margin: u32,
}

impl<'a> Reservations<'a> {
    pub fn new(problem: &'a Problem, backward: bool) -> Self {
        let margin = problem.tasks.iter().map(|task| task.busy).max().unwrap_or(0);
        let held = vec![Vec::new(); problem.units.len()];
        Self { problem, backward, started: Vec::new(), held, skips: FxHashMap::default(), margin }
    }

    /// Whether the cycle's width is used up.
    pub fn is_full(&self, cycle: u32) -> bool {
        used(&self.started, cycle) == self.problem.width
    }

    pub fn has_unit(&self, task: Task, cycle: u32) -> bool {
        let (held, count) =
            (&self.held[task.unit as usize], self.problem.units[task.unit as usize]);
        self.span(task, cycle).all(|at| used(held, at) < count)
    }

    pub fn reserve(&mut self, task: Task, cycle: u32) {
        *grown(&mut self.started, cycle) += 1;
        for at in self.span(task, cycle) {
            *grown(&mut self.held[task.unit as usize], at) += 1;
        }
    }

    pub fn first_free(&mut self, task: Task, earliest: u32) -> u32 {
        let mut skips = self.skips.remove(&(task.unit, task.busy)).unwrap_or_default();
        let next = |skips: &mut Vec<u32>, cycle: u32| (cycle + 1).max(*grown(skips, cycle));
        let mut free = earliest;
        while self.is_full(free) || !self.has_unit(task, free) {
            free = next(&mut skips, free);
        }
        // A cycle never regains room, so no later search walks this way again.
        let mut full = earliest;
        while full < free {
            let after = next(&mut skips, full);
            skips[full as usize] = free;
            full = after;
        }
        self.skips.insert((task.unit, task.busy), skips);
        free
    }

    fn span(&self, task: Task, cycle: u32) -> std::ops::Range<u32> {
        let first = if self.backward { cycle + self.margin - task.busy } else { cycle };
        first..first + task.busy
    }
}

fn used(table: &[u16], at: u32) -> u32 {
    table.get(at as usize).map_or(0, |&count| count.into())
}

fn grown<T: Clone + Default>(table: &mut Vec<T>, at: u32) -> &mut T {
    if table.len() <= at as usize {
        table.resize(at as usize + 1, T::default());
    }
    &mut table[at as usize]
}
