//! The `survey` kind: schedulers over many generated blocks, against each block's optimum.

mod report;
mod request;

use std::sync::Arc;

use rayon::prelude::*;
pub use report::{Optimum, Report, Standing, Worst};
pub use request::{Request, SHAPE_KEYS};

use super::{
    Setting,
    schedule::{Judge, Runner, cost},
};
use crate::{
    fault::Result,
    lab::{
        check::{Checker, Verdict},
        generate, kernel,
        machine::Machine,
        optimal::{self, MOST_SEARCHED},
        schedule::{Scheduler, Told, best_heuristic_starts},
        timing::Timing,
    },
};

/// The budget for each block's optimum, without a time limit.
const STEPS_FOR_A_BLOCK: u64 = 5_000_000;

/// What became of one block.
struct Trial {
    seed: u64,
    forced: bool,
    critical_path: u32,
    /// The fewest cycles of any legal order that is known.
    shortest: u32,
    lower_bound: u32,
    /// For each scheduler, the cycles of its order if that is legal, and otherwise the verdict.
    outcomes: Vec<Result<u32, Verdict>>,
}

impl Request {
    pub fn run(&self, setting: &Setting<'_>) -> Result<Report> {
        let machine = Arc::new(self.each.machine(setting, "dual")?);
        let schedulers = self.each.schedulers().map_err(self.each.lines.place("schedulers"))?;
        let instructions = self.blocks * self.shape.size as usize * self.each.unroll.unwrap_or(1);
        (setting.afford(self.blocks, instructions, &schedulers))
            .map_err(self.each.lines.place("blocks"))?;
        let setting = &Setting { views: &[], ..*setting };
        let trial = |block: usize| {
            self.trial(u64::from(self.seed) + block as u64, &machine, &schedulers, setting)
        };
        // Collected in order, so that the first fault is the one reported.
        let trials: Vec<Result<Trial>> = (0..self.blocks).into_par_iter().map(trial).collect();
        let trials = trials.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Report::of(self, &machine, &schedulers, &trials))
    }

    fn trial(
        &self,
        seed: u64,
        machine: &Arc<Machine>,
        schedulers: &[Scheduler],
        setting: &Setting<'_>,
    ) -> Result<Trial> {
        setting.require_time()?;
        let block = kernel::parse(&generate::kernel(&self.shape, seed))?;
        let subject = self.each.prepare(None, block, machine.clone())?;
        let judge = Judge::new(&subject)?;
        let (checker, runner) = (&judge.checker, Runner::new(&subject, &judge, setting));
        let run = |scheduler| {
            setting.require_time()?;
            Ok(time(checker, &runner.scheduled(scheduler, self.each.registers)?.order, setting))
        };
        let timings = schedulers.iter().map(run).collect::<Result<Vec<_>>>();
        let timings = timings.map_err(self.each.lines.place("schedulers"))?;
        let critical_path = checker.problem.critical_path();
        let (shortest, lower_bound) = match timings.iter().flatten().min_by_key(|it| it.cycles) {
            Some(best) if best.cycles == critical_path => (critical_path, critical_path),
            best => optimum(checker, best, setting),
        };
        let outcomes = timings.into_iter().map(|timing| timing.map(|it| it.cycles)).collect();
        let forced = checker.graph.is_forced();
        Ok(Trial { seed, forced, critical_path, shortest, lower_bound, outcomes })
    }
}

/// An illegal order has only its verdict.
fn time(checker: &Checker, order: &[u32], setting: &Setting<'_>) -> Result<Timing, Verdict> {
    checker.time_if_legal(order).ok_or_else(|| {
        let checked = checker.check(order);
        setting.work.note(&[cost::of_check(&checked)]);
        checked.verdict
    })
}

/// The shortest length that is found, and a lower bound. A search goes on from `best`; a block that
/// is too long for one takes the best of every heuristic as well.
fn optimum(checker: &Checker, best: Option<&Timing>, setting: &Setting<'_>) -> (u32, u32) {
    let problem = &checker.problem;
    let first = match best.filter(|_| problem.tasks.len() <= MOST_SEARCHED) {
        Some(best) => &best.starts,
        None => &best_heuristic_starts(Told::truth(checker)),
    };
    let found =
        setting.with_budget(STEPS_FOR_A_BLOCK, |budget| optimal::solve(problem, first, budget));
    let cycles = problem.length(&found.starts);
    (best.map_or(cycles, |best| best.cycles.min(cycles)), found.lower_bound)
}
