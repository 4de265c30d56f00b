//! Runs one scheduler on a block, within the request's register limit.

use indexmap::IndexMap;

use super::{
    Judge, MOST_DETAILED, Subject, cost,
    report::{Bound, Method, Schedule, Step, Trade},
    ticks::{self, Trace},
};
use crate::{
    experiment::{Setting, View},
    fault::Result,
    lab::{
        cores::both,
        graph::Graph,
        optimal::Budget,
        problem::Problem,
        register_limit,
        schedule::{Algorithm, Key, Scheduled, Scheduler, Told},
        timing,
    },
};

pub const NO_RIVAL: &str = "only_one";
/// Register limits that the trade against cycles is worked out for.
const MOST_LIMITS: u32 = 32;

pub struct Runner<'a> {
    pub subject: &'a Subject,
    pub judge: &'a Judge<'a>,
    pub setting: &'a Setting<'a>,
    /// What the schedulers are told, unless that is the truth.
    untrue: Option<(Problem, Graph)>,
}

impl<'a> Runner<'a> {
    pub fn new(subject: &'a Subject, judge: &'a Judge<'a>, setting: &'a Setting<'a>) -> Self {
        let Subject { block, machine, options, .. } = subject;
        let untrue = (*options != judge.checker.options).then(|| {
            let graph = Graph::of(block, *options);
            (graph.on(block, machine), graph)
        });
        Self { subject, judge, setting, untrue }
    }

    pub fn told(&self) -> Told<'_> {
        let truth = Told::truth(&self.judge.checker);
        self.untrue.as_ref().map_or(truth, |(problem, graph)| Told { problem, graph, ..truth })
    }

    pub fn run_all(
        &self,
        schedulers: &[Scheduler],
        registers: Option<u32>,
    ) -> Result<Vec<Schedule>> {
        self.setting.require_time()?;
        if schedulers.is_empty() {
            return Ok(Vec::new());
        }
        if let [only] = schedulers {
            return Ok(vec![self.run(only, registers)?]);
        }
        let (some, others) = schedulers.split_at(schedulers.len() / 2);
        let half = |half| move || self.run_all(half, registers);
        let (some, others) = both(self.told().block.len(), half(some), half(others));
        let mut all = some?;
        all.extend(others?);
        Ok(all)
    }

    /// What the scheduler makes, not yet judged.
    pub fn scheduled(&self, scheduler: &Scheduler, registers: Option<u32>) -> Result<Scheduled> {
        let scheduled = self.within(scheduler, registers);
        if let Some(pass) = &scheduled.pass {
            self.setting.work.charge(&[pass.blockages.len(), cost::PER_BLOCKAGE])?;
            pass.require_finished()?;
        }
        Ok(scheduled)
    }

    fn run(&self, scheduler: &Scheduler, registers: Option<u32>) -> Result<Schedule> {
        let Scheduled { order, decisions, steps, lower_bound, pass } =
            self.scheduled(scheduler, registers)?;
        let schedule = self.judge.judge(order, self.setting);
        if let Some(pass) = &pass {
            let (method, gcc272) = (Some(ticks::method(pass)), Some(Trace::of(pass)));
            return Ok(Schedule { method, gcc272, ..schedule });
        }
        let keys = scheduler.key_names();
        let no_rival = (!keys.is_empty()).then_some((NO_RIVAL, decisions.only_one));
        let decided = keys.iter().copied().zip(decisions.by_key).chain(no_rival).collect();
        let steps = steps.into_iter().map(|step| Step {
            pick: step.ready[0],
            ready: step.ready,
            decided_by: step.decided_by.map_or(NO_RIVAL, Key::name),
            cycle: step.cycle,
        });
        // The order is timed on its own dependences, which a scheduler may not have been told.
        let bound = lower_bound.map(|floor| Bound {
            proved: schedule.cycles == floor,
            lower_bound: floor.min(schedule.cycles),
        });
        let method = Some(Method { algorithm: scheduler.algorithm.name(), keys, decided });
        Ok(Schedule { method, bound, steps: steps.collect(), ..schedule })
    }

    /// For each number of registers, the fewest cycles of a legal order that fits: one of the
    /// report's, or one that a heuristic makes under that limit.
    pub fn trade(
        &self,
        schedulers: &[Scheduler],
        reported: &IndexMap<String, Schedule>,
    ) -> Vec<Trade> {
        let checker = &self.judge.checker;
        let mut heuristics: Vec<_> =
            schedulers.iter().filter(|it| !it.keys.is_empty()).cloned().collect();
        if heuristics.is_empty() {
            heuristics.extend(Scheduler::heuristics());
        }
        let point = |order: &[u32]| {
            checker.graph.inverted_by(order).is_empty().then(|| Trade {
                registers: self.judge.peak(order),
                cycles: timing::time(&checker.problem, order).cycles,
            })
        };
        let unlimited = heuristics.iter().map(|it| self.schedule(it, self.told()).order);
        let orders = unlimited.chain([self.frugal_order(), self.told().block.source_order()]);
        let mut known: Vec<Trade> = orders.filter_map(|order| point(&order)).collect();
        known.extend(reported.values().filter_map(|schedule| point(&schedule.order)));
        let least = known.iter().map(|it| it.registers).min().unwrap_or(0);
        let most = known.iter().map(|it| it.registers).max().unwrap_or(0).min(least + MOST_LIMITS);
        for registers in (least..most).take_while(|_| self.setting.require_time().is_ok()) {
            known.extend(
                heuristics.iter().filter_map(|it| point(&self.within(it, Some(registers)).order)),
            );
        }
        let limits = (least..=most).filter_map(|registers| {
            let fitting = known.iter().filter(|it| it.registers <= registers);
            Some(Trade { registers, cycles: fitting.map(|it| it.cycles).min()? })
        });
        limits.collect()
    }

    fn within(&self, scheduler: &Scheduler, registers: Option<u32>) -> Scheduled {
        let free = self.schedule(scheduler, self.told());
        // GCC's second pass runs on registers as they are.
        let registers = registers.filter(|_| scheduler.algorithm != Algorithm::Gcc272);
        let Some(registers) = registers.filter(|&limit| self.judge.peak(&free.order) > limit)
        else {
            return free;
        };
        let Subject { block, machine, options, .. } = self.subject;
        let mut allocated = block.source_order();
        if self.judge.peak(&allocated) > registers {
            let orders = [allocated, self.frugal_order()];
            allocated =
                orders.into_iter().min_by_key(|order| self.judge.peak(order)).unwrap_or_default();
        }
        let needed = registers.max(self.judge.peak(&allocated));
        self.setting.work.note(&[cost::of_pass(self.told()), 4]);
        let graph = register_limit::graph(block, allocated, *options, needed);
        let problem = graph.on(block, machine);
        let mut limited =
            self.schedule(scheduler, Told { block, graph: &graph, problem: &problem });
        if let Some(floor) = free.lower_bound {
            self.setting
                .work
                .note(&[register_limit::tries(block.len()), cost::of_pass(self.told()) / 4]);
            limited.order =
                register_limit::search(block, self.told().problem, limited.order, registers, floor);
        }
        // Neither one allocation nor a random walk proves anything, so the unlimited bound stands.
        Scheduled { lower_bound: free.lower_bound, ..limited }
    }

    /// A legal order with few values alive: it finishes one expression before it starts the next.
    fn frugal_order(&self) -> Vec<u32> {
        let checker = &self.judge.checker;
        let truth = Told::truth(checker);
        let keyed = [
            Scheduler::new(Algorithm::List, &[Key::Pressure, Key::Index]),
            Scheduler::new(Algorithm::List, &[Key::Pressure, Key::Height, Key::Index]),
        ];
        let orders = keyed.iter().map(|scheduler| self.schedule(scheduler, truth).order);
        let orders = orders.chain([register_limit::on_demand(&checker.problem)]);
        orders.min_by_key(|order| self.judge.peak(order)).unwrap_or_default()
    }

    fn schedule(&self, scheduler: &Scheduler, told: Told<'_>) -> Scheduled {
        self.setting.work.note(&[cost::of_scheduling(scheduler, told)]);
        let record_steps = self.setting.shows(View::Steps) && told.block.len() <= MOST_DETAILED;
        let schedule = |budget: Budget<'_>| scheduler.schedule(told, record_steps, budget);
        self.setting.with_budget(Budget::DEFAULT_STEPS, schedule)
    }
}
