//! A file of code: reading it, picking blocks from it, and running a request on each.

use std::sync::Arc;

use super::{Number, Report, Request, Subject, totals::Totals};
use crate::{
    experiment::{self, Setting},
    fault::{Fault, Result},
    lab::{
        block::{Block, Isa},
        cores,
        isa::{self, Listing, emit::Scheduled},
        machine::Machine,
    },
};

/// The most blocks for which a report holds views.
pub const MOST_VIEWED: usize = 8;

pub struct Code {
    /// Its file, unless it was written in the request.
    pub file: Option<String>,
    pub text: String,
    pub isa: Isa,
    pub listing: Listing,
}

impl Request {
    pub fn run(&self, setting: &Setting<'_>) -> Result<experiment::Report> {
        let mut code = self.read_code(setting)?;
        if self.against.is_some() || self.against_source.is_some() {
            return self.compare(&code, setting).map(experiment::Report::Against);
        }
        let picked = self.pick(&code.listing)?;
        if let Some(key) = self.key_for_one_block() {
            self.require_one(&picked, &code.listing, key)?;
        }
        self.afford(&picked, &code.listing, setting)?;
        let machine = Arc::new(self.machine(setting, isa::default_machine(code.isa))?);
        let views = if picked.len() <= MOST_VIEWED { setting.views } else { &[] };
        let (names, lines) = (code.listing.block_names(), code.listing.first_lines());
        let blocks = self.take_blocks(&mut code, &picked);
        let schedulers = self.schedulers().map_err(self.lines.place("schedulers"))?;
        let run = |block| {
            let subject = self.prepare(code.file.clone(), block, machine.clone())?;
            let report =
                Box::new(self.run_with(&schedulers, &subject, &Setting { views, ..*setting })?);
            if self.emit {
                return Ok((report, Some(Box::new(subject.block))));
            }
            cores::discard(subject.block.len(), subject);
            Ok((report, None))
        };
        // Collected in order, so that the first fault is the one reported.
        let results: Vec<Result<_>> = cores::each(blocks, run);
        let mut results = results.into_iter().collect::<Result<Vec<_>>>()?;
        let emitted = self.emit.then(|| emit(&code, &picked, &results, &machine)).transpose()?;
        if results.len() == 1 {
            return Ok(experiment::Report::Schedule(Box::new(Report {
                emitted,
                ..*results.remove(0).0
            })));
        }
        let reports = picked.iter().zip(results).map(|(&index, (report, _))| (index, report));
        let totals = Totals::of(&code, &names, &lines, reports);
        let views_left_out = views.len() < setting.views.len();
        Ok(experiment::Report::Blocks(Totals { emitted, views_left_out, ..totals }))
    }

    /// The one block that the request is about.
    pub fn load(&self, setting: &Setting<'_>) -> Result<Subject> {
        let mut code = self.read_code(setting)?;
        let picked = self.pick(&code.listing)?;
        self.require_one(&picked, &code.listing, "kernel")?;
        self.afford(&picked, &code.listing, setting)?;
        let machine = self.machine(setting, isa::default_machine(code.isa))?;
        self.prepare(code.file, code.listing.blocks.swap_remove(picked[0]), machine)
    }

    fn afford(&self, picked: &[usize], listing: &Listing, setting: &Setting<'_>) -> Result<()> {
        let schedulers = self.schedulers().map_err(self.lines.place("schedulers"))?;
        let written: usize = picked.iter().map(|&index| listing.blocks[index].len()).sum();
        setting.afford(picked.len(), written.saturating_mul(self.unroll.unwrap_or(1)), &schedulers)
    }

    fn read_code(&self, setting: &Setting<'_>) -> Result<Code> {
        if self.kernel.is_some() == self.source.is_some() {
            let help = "give either `kernel = \"kernels/FILE.ir\"` or `source = \"\"\"...\"\"\"`";
            return Err(Fault::new("the request needs exactly one kernel", help).at_line(1));
        }
        self.read_either(("kernel", &self.kernel), ("source", &self.source), setting)
    }

    /// Code from a file or else from the request itself; each comes with its key.
    pub(super) fn read_either(
        &self,
        (path_key, path): (&str, &Option<String>),
        (source_key, source): (&str, &Option<String>),
        setting: &Setting<'_>,
    ) -> Result<Code> {
        let (file, text) = match path {
            Some(path) => {
                let (file, text) = setting.read(path).map_err(self.lines.place(path_key))?;
                (Some(file), text)
            }
            None => (None, source.clone().unwrap_or_default()),
        };
        let isa = self.isa.unwrap_or_else(|| isa::detect(file.as_deref().unwrap_or(""), &text));
        let listing = isa::read(&text, isa).map_err(|fault| match &file {
            Some(file) if isa::needs_compiling(file) => Fault::new(
                "this is a compiler's input, and an experiment takes its output",
                "make assembly of it first, as with `riscv64-linux-gnu-gcc -O2 -S FILE`",
            )
            .in_file(file),
            Some(file) => fault.in_file(file),
            None => self.lines.place(source_key)(fault),
        })?;
        Ok(Code { file, text, isa, listing })
    }

    fn pick(&self, listing: &Listing) -> Result<Vec<usize>> {
        let within = match &self.function {
            Some(name) => listing.function(name).map_err(self.lines.place("function"))?.blocks,
            None => 0..listing.blocks.len(),
        };
        let wanted = match &self.block {
            None => return Ok(within.collect()),
            Some(Number::Plain(index)) => index.to_string(),
            Some(Number::Text(name)) => name.clone(),
        };
        let names = listing.block_names();
        let found =
            within.clone().find(|&index| names[index] == wanted || wanted.parse() == Ok(index));
        let unknown = || Fault::unknown("block", &wanted, names[within].iter().map(String::as_str));
        Ok(vec![found.ok_or_else(unknown).map_err(self.lines.place("block"))?])
    }

    /// A key whose value would mean something else in each block.
    fn key_for_one_block(&self) -> Option<&'static str> {
        let keys = [
            ("order", self.order.is_some()),
            ("orders", !self.orders.is_empty()),
            ("adjacent", self.adjacent.is_some()),
            ("output", self.output.is_some()),
            ("unroll", self.unroll.is_some()),
            ("input", !self.input.is_empty()),
            ("restrict", !self.restrict.is_empty()),
        ];
        keys.into_iter().find_map(|(key, is_set)| is_set.then_some(key))
    }

    fn require_one(&self, picked: &[usize], listing: &Listing, key: &str) -> Result<()> {
        if picked.len() == 1 {
            return Ok(());
        }
        let largest = picked.iter().max_by_key(|&&index| listing.blocks[index].len());
        let name = &listing.block_names()[largest.copied().unwrap_or(0)];
        Err(self.lines.place(key)(Fault::new(
            format!("`{key}` is about one block, and there are {}", picked.len()),
            format!("pick one, such as the largest: `--block {name}`, or `block = \"{name}\"`"),
        )))
    }

    /// Unless the file is to be written again, each block is freed as soon as it is done.
    fn take_blocks(&self, code: &mut Code, picked: &[usize]) -> Vec<Block> {
        if self.emit {
            return picked.iter().map(|&index| code.listing.blocks[index].clone()).collect();
        }
        code.text = String::new();
        let mut blocks = code.listing.take_blocks();
        blocks.truncate(picked[picked.len() - 1] + 1);
        blocks.drain(..picked[0]);
        blocks
    }
}

fn emit(
    code: &Code,
    picked: &[usize],
    results: &[(Box<Report>, Option<Box<Block>>)],
    machine: &Machine,
) -> Result<String> {
    let schedules = picked.iter().zip(results).filter_map(|(&index, (report, block))| {
        let (block, (_, last)) = (block.as_ref()?, report.schedules.last()?);
        Some(Scheduled {
            index,
            block,
            order: &last.order,
            starts: &last.starts,
            cycles: last.cycles,
        })
    });
    isa::emit::emit(&code.text, &code.listing, &schedules.collect::<Vec<_>>(), machine.width)
}
