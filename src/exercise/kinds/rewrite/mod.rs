//! `rewrite`: edit the code to meet a goal, while it computes the same.

mod demand;
mod equivalence;

use std::sync::OnceLock;

use demand::Demand;
use equivalence::{Counterexample, INPUTS, Pair};
use serde::Deserialize;
use toml::{Spanned, de::DeValue};

use super::{Given, Table, Task};
use crate::{
    exercise::{
        grade::{Grade, Mark, Remark, partial},
        once,
        posed::{self, Posed, last_schedule},
    },
    experiment::{self, Claim, Figures, View, schedule::Request},
    fault::{Fault, Result},
    lab::{
        block::{Block, Input, Isa},
        check::{Checker, telling_inputs},
        isa,
        unroll::unroll,
    },
    plural::counted,
    strict_toml,
};

const MOST_INSTRUCTIONS: usize = 512;

#[derive(Deserialize)]
struct Own {
    outputs: Option<Vec<String>>,
    iterations: Option<usize>,
}

pub struct Rewrite {
    /// As written: neither renamed nor unrolled.
    posed: Posed,
    /// What is run on an answer.
    request: Request,
    /// What an answer must compute.
    original: Block,
    telling: OnceLock<Result<Vec<Input>>>,
    outputs: Option<Vec<String>>,
    iterations: usize,
    demands: Vec<Demand>,
}

impl Rewrite {
    pub(super) fn new(given: &Given, mut table: Table) -> Result<Self> {
        let text = given.text;
        let own = strict_toml::take(text, &mut table, &["outputs", "iterations"])?;
        let Own { outputs, iterations } = strict_toml::from_table(text, own)?;
        let mut request = Request::read(text, table)?;
        request.schedulers.get_or_insert_with(|| vec!["index".to_owned()]);
        let posed =
            given.pose_request(Request { rename: false, unroll: None, ..request.clone() })?;
        let iterations = iterations.unwrap_or(1);
        let original = unroll(&posed.block, iterations).map_err(given.lines.place("iterations"))?;
        let names = || original.names.iter().map(String::as_str);
        if let Some(name) = outputs.iter().flatten().find(|name| !names().any(|it| it == *name)) {
            return Err(given.lines.place("outputs")(Fault::unknown("name", name, names())));
        }
        let mut rewrite = Self {
            posed,
            request,
            original,
            telling: OnceLock::new(),
            outputs,
            iterations,
            demands: Vec::new(),
        };
        rewrite.demands = rewrite.read_demands(given)?;
        Ok(rewrite)
    }

    /// Each is tried on the original, so that a misspelt figure is the author's fault.
    fn read_demands(&self, given: &Given) -> Result<Vec<Demand>> {
        let goal =
            given.goal.clone().filter(|goal| !goal.get_ref().is_empty()).ok_or_else(|| {
                Fault::new(
                    "the exercise has no goal",
                    "add `[goal]`, and below it such as `cycles = 9`",
                )
            })?;
        let (block, report) = self.report_on(self.posed.block.clone())?;
        let figures = Figures::of(&report);
        let last = report.schedules.keys().last().map_or("", String::as_str);
        let goal = Spanned::new(goal.span(), DeValue::Table(goal.into_inner()));
        let read = |claim: Claim| {
            let (line, demand) = (claim.line, Demand::read(claim, last)?);
            demand.test(&block, &report, &figures).map_err(|fault| fault.at_line(line))?;
            Ok(demand)
        };
        Claim::all_in(given.text, &goal)?.into_iter().map(read).collect()
    }

    fn report_on(&self, block: Block) -> Result<(Block, experiment::schedule::Report)> {
        let subject = self.request.prepare(None, block, self.posed.machine.clone())?;
        let report = posed::run(&self.request, &subject, &[View::Chart])?;
        Ok((subject.block, report))
    }

    fn parse(&self, answer: &str) -> Result<Block> {
        let mut blocks = isa::read(answer, self.original.isa)?.blocks;
        blocks.retain(|block| !block.is_empty());
        let Ok([block]) = <[Block; 1]>::try_from(blocks) else {
            return Err(Fault::new("this is more than one block", "add no label or branch"));
        };
        if block.len() > MOST_INSTRUCTIONS {
            let message = format!("this has over {MOST_INSTRUCTIONS} instructions");
            return Err(Fault::new(message, "write a shorter program"));
        }
        Ok(block)
    }

    /// A `restrict` that the original does not make would assume the answer.
    fn new_promise<'a>(&self, block: &'a Block) -> Option<&'a str> {
        let made =
            |name: &str| self.original.restrict.iter().any(|&it| self.original.name(it) == name);
        block.restrict.iter().map(|&reg| block.name(reg)).find(|name| !made(name))
    }

    fn judge(&self, block: Block) -> Result<Grade> {
        // The lines of these faults are the exercise's, not the answer's.
        let (block, report) =
            self.report_on(block).map_err(|fault| Fault { line: None, ..fault })?;
        let figures = Figures::of(&report);
        let remark = |demand: &Demand| {
            let (is_met, yours) = demand
                .test(&block, &report, &figures)
                .unwrap_or_else(|fault| (false, fault.message));
            let mark = if is_met { Mark::Right } else { Mark::Wrong };
            Remark::new(mark, format!("Goal: {}; {yours}.", demand.wording()))
        };
        let feedback: Vec<Remark> = self.demands.iter().map(remark).collect();
        let met = feedback.iter().filter(|remark| remark.mark == Mark::Right).count();
        let same = format!("It computes the same on over {INPUTS} inputs");
        let grade = if last_schedule(&report)?.illegal > 0 {
            Grade::fail(0.0, format!("{same}, but its schedule is illegal."))
        } else if met == feedback.len() {
            Grade::pass(format!("{same}, and meets the goal."))
        } else {
            let summary = format!("{same}, but misses {}.", counted(feedback.len() - met, "goal"));
            Grade::fail(partial(met as f64 / feedback.len() as f64), summary)
        };
        let grade = grade.with("same", true).with_all(last_schedule(&report)?);
        Ok(Grade {
            feedback,
            report: Some(experiment::Report::Schedule(report.into()).into()),
            ..grade
        })
    }
}

fn different(Counterexample { input, difference }: Counterexample) -> Grade {
    let names = input.names.iter().map(|(name, value)| format!("{name} = {value}"));
    let memory = input.memory.iter().map(|(address, value)| format!("[{address}] = {value}"));
    let entries: Vec<String> = names.chain(memory).collect();
    let on = match &entries[..] {
        [] => "every input 0".to_owned(),
        _ => entries.join(", ") + ", all else 0",
    };
    let grade = Grade::fail(0.0, "It does not compute what the original does.").with("same", false);
    grade.remarking([Remark::wrong(format!("With {on}: {difference}."))])
}

impl Task for Rewrite {
    fn statement(&self) -> String {
        self.posed.statement(true)
    }

    fn goal(&self) -> String {
        let mut demands: Vec<String> = self.demands.iter().map(Demand::wording).collect();
        let last = demands.pop().unwrap_or_default();
        let all =
            if demands.is_empty() { last } else { format!("{} and {last}", demands.join(", ")) };
        let schedulers = self.request.schedulers.as_deref().unwrap_or_default().join("` and by `");
        let scheduled = match &*schedulers {
            "index" => "run in the order that you write".to_owned(),
            _ => format!("scheduled by `{schedulers}`"),
        };
        let unrolled = self.request.unroll.map(|times| format!("unrolled {times} times and "));
        let scheduled = unrolled.unwrap_or_default() + &scheduled;
        let kept = match &self.outputs {
            Some(names) if names.is_empty() => "The contents of memory".to_owned(),
            Some(names) => format!("`{}` and memory", names.join("`, `")),
            None => "Memory and each name that the original uses".to_owned(),
        };
        let after = match self.iterations {
            1 => "the original leaves them".to_owned(),
            times => format!("{times} runs of the original leave them"),
        };
        format!(
            "Rewrite the code so that {all}. It will be {scheduled}. \
             {kept} must end as {after}, on every input."
        )
    }

    fn how(&self) -> String {
        "Write the whole program.".to_owned()
    }

    fn starter(&self) -> String {
        if self.parse(&self.posed.code).is_ok() {
            return self.posed.code.trim_matches('\n').to_owned() + "\n";
        }
        // The exercise is one block of a longer file.
        self.posed.block.instructions.iter().map(|it| format!("{}\n", it.text)).collect()
    }

    fn solution(&self) -> Result<String> {
        let help = format!("add a program that passes, as solution.{}", self.file_type().0);
        Err(Fault::new("this exercise comes with no solution", help))
    }

    fn grade(&self, answer: &str) -> Result<Grade> {
        let block = self.parse(answer)?;
        if let Some(name) = self.new_promise(&block) {
            let summary =
                format!("It declares `restrict {name}`, which the original does not promise.");
            return Ok(Grade::fail(0.0, summary));
        }
        let telling = once(&self.telling, || {
            let checker = Checker::new(&self.original, &self.posed.machine, self.posed.options)?;
            Ok(telling_inputs(&self.original, &checker.problem))
        })?;
        let (original, outputs) = (&self.original, self.outputs.as_deref());
        let pair = Pair { original, rewritten: &block, outputs, telling };
        pair.counterexample().map_or_else(|| self.judge(block), |found| Ok(different(found)))
    }

    fn file_type(&self) -> (&'static str, &'static str) {
        let extension = match self.original.isa {
            Isa::Kernel => "ir",
            Isa::Riscv | Isa::Mips => "s",
            Isa::Iloc => "iloc",
        };
        (extension, posed::comment(self.original.isa))
    }
}
