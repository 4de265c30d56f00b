//! A chapter with its experiments run. Reading, checking and building all start here.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Chapter, check::Findings, quotes};
use crate::{
    content::{
        chapter::{Placed, Scan},
        files::Files,
    },
    experiment::{
        Experiment, Figures, Report, Setting, View,
        work::{Ledger, Meter},
    },
    fault::{Fault, Result},
    render::figure::{self, Figure},
};

const MOST_EXPERIMENTS: usize = 500;
/// Steps of work for each byte of a request.
const PER_BYTE: usize = 100;

/// An experiment block, and what came of it.
pub struct Trial {
    pub request: Placed,
    /// Known even when the request is at fault, so that its quotes add no faults of their own.
    pub name: Option<String>,
    pub outcome: Result<Outcome>,
}

pub struct Outcome {
    pub report: Report,
    /// With every view.
    pub figure: Figure,
    pub show: Vec<View>,
    figures: OnceLock<Figures>,
    false_claims: Vec<Fault>,
}

pub struct Lesson {
    pub trials: Vec<Trial>,
    /// The figure for each code span that quotes one.
    pub figures: FxHashMap<String, String>,
    pub findings: Findings,
}

impl Lesson {
    pub fn run(files: &Files, chapter: &Chapter) -> Self {
        let path = &chapter.name.path;
        let mut scan = Scan::of(&chapter.text);
        let (trials, mut faults) = run_all(files, path, std::mem::take(&mut scan.experiments));
        faults.extend(doubled_names(&trials));
        let figures = quotes::fill(&mut scan, &trials, &mut faults);
        let mut findings = Findings::of_prose(path, scan);
        findings.faults.extend(faults.into_iter().map(|fault| fault.in_file(path)));
        findings.faults.sort();
        findings.experiments = trials.len();
        findings.quotes = figures.len();
        Self { trials, figures, findings }
    }

    pub fn trial_at(&self, line: usize) -> Option<&Trial> {
        let index = self.trials.binary_search_by_key(&line, |trial| trial.request.line).ok()?;
        Some(&self.trials[index])
    }
}

/// With their faults. Past a limit there is one fault, which the experiments below it show too.
fn run_all(files: &Files, path: &str, mut requests: Vec<Placed>) -> (Vec<Trial>, Vec<Fault>) {
    let too_many = requests.get(MOST_EXPERIMENTS).map(|extra| {
        let message = format!("a chapter may have {MOST_EXPERIMENTS} experiments");
        Fault::new(message, "move this one and the rest to another").at_line(extra.line)
    });
    requests.truncate(MOST_EXPERIMENTS);
    let ledger = Ledger::new(requests.len());
    let run = |(index, request): (usize, Placed)| {
        let placed = |fault| place(fault, path, &request);
        let mut outcome = Outcome::of(files, &request.text, ledger.meter(index)).map_err(placed);
        for claim in outcome.iter_mut().flat_map(|it| &mut it.false_claims) {
            *claim = placed(claim.clone());
        }
        Trial { name: name_in(&request.text), outcome, request }
    };
    // From the top down, so that little is done in vain below one that is refused.
    let mut trials: Vec<_> = requests.into_iter().enumerate().par_bridge().map(run).collect();
    trials.sort_by_key(|trial| trial.request.line);
    if let Some(first) = ledger.first_refused() {
        let refusal = place(ledger.meter(first).refusal(), path, &trials[first].request);
        trials[first..].iter_mut().for_each(|trial| trial.outcome = Err(refusal.clone()));
    }
    let faults = trials.iter().flat_map(|trial| match &trial.outcome {
        Ok(outcome) => &outcome.false_claims[..],
        Err(fault) => std::slice::from_ref(fault),
    });
    let mut faults: Vec<_> = faults.cloned().chain(too_many).collect();
    faults.dedup();
    (trials, faults)
}

impl Outcome {
    fn of(files: &Files, request: &str, work: Meter<'_>) -> Result<Self> {
        work.charge(&[request.len(), PER_BYTE])?;
        let experiment = Experiment::parse(request)?;
        // A page has every view. So has each report here, or a claim could hold in only one place.
        let report = experiment.run(&Setting { views: &View::ALL, work, ..Setting::new(files) })?;
        let figure = figure::of(&report);
        work.charge(&[figure.steps()])?;
        let (figures, mut false_claims) = (OnceLock::new(), Vec::new());
        if !experiment.expect.is_empty() {
            false_claims = figures.get_or_init(|| report.figures()).refute(&experiment.expect);
        }
        Ok(Self { report, figure, show: experiment.show, figures, false_claims })
    }

    pub(super) fn figures(&self) -> &Figures {
        self.figures.get_or_init(|| self.report.figures())
    }
}

fn name_in(request: &str) -> Option<String> {
    let (table, _) = toml::de::DeTable::parse_recoverable(request);
    Some(table.get_ref().get("name")?.get_ref().as_str()?.to_owned())
}

/// Every fault names the block, also one that lies in a file that the block uses.
fn place(fault: Fault, path: &str, request: &Placed) -> Fault {
    let fault = match (&fault.file, fault.line) {
        (Some(file), line) => {
            let line = line.map_or(String::new(), |line| format!(":{line}"));
            Fault::new(format!("in {file}{line}: {}", fault.message), fault.help)
        }
        (None, Some(_)) => fault.within(request.line + 1),
        (None, None) => fault,
    };
    fault.at_line(request.line).in_file(path)
}

fn doubled_names(trials: &[Trial]) -> Vec<Fault> {
    let mut lines = FxHashMap::default();
    let doubled = trials.iter().filter_map(|trial| {
        let (name, line) = (trial.name.as_ref()?, trial.request.line);
        let first = *lines.entry(name).or_insert(line);
        let message = format!("the experiment at line {first} is also named `{name}`");
        (first != line).then(|| Fault::new(message, "rename one of them").at_line(line))
    });
    doubled.collect()
}
