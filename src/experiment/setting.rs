//! What a request needs from its surroundings.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use super::{View, work::Meter};
use crate::{
    content::files::{self, Files},
    fault::{Fault, Result},
    lab::{
        optimal::Budget,
        schedule::{Algorithm, Scheduler},
    },
    text_file,
};

/// The limits on a request that runs because a course was opened. Each counts all of its blocks.
const MOST_INSTRUCTIONS: usize = 200_000;
const MOST_SCHEDULED: usize = 2_000_000;
const MOST_SEARCHES: usize = 1000;

/// Steps of work for a byte of code that is read, and for an instruction in each schedule.
const PER_BYTE: usize = 20;
const PER_INSTRUCTION: usize = 40;

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub files: &'a Files,
    pub beside: Beside<'a>,
    pub views: &'a [View],
    /// For `optimal`. Without one it has a budget of steps, and no result depends on the clock.
    pub time_limit: Option<Duration>,
    /// Past it the whole run is given up, and there is no report.
    pub deadline: Option<Instant>,
    /// The user asked for this very request, so its size has no limit but `deadline`.
    pub may_be_long: bool,
    pub work: Meter<'a>,
}

/// Where a file that a request names is looked for, before the course's root.
#[derive(Clone, Copy)]
pub enum Beside<'a> {
    /// A folder of the course; the root is "".
    Course(&'a str),
    /// Only for a request that the user named and that is no part of the course.
    Disk(&'a Path),
}

impl<'a> Setting<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            files,
            beside: Beside::Course(""),
            views: &[],
            time_limit: None,
            deadline: None,
            may_be_long: false,
            work: Meter::default(),
        }
    }

    fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether to go on: neither the deadline nor the limit on work is passed.
    pub fn require_time(&self) -> Result<()> {
        if self.is_overdue() {
            let help = "make it smaller, or run it in a terminal with `course run`";
            return Err(Fault::new("this experiment takes too long for a page", help));
        }
        self.work.require_room()
    }

    pub fn shows(&self, view: View) -> bool {
        self.views.contains(&view)
    }

    /// Refuses more work than a reader should wait for. `instructions` counts them after unrolling.
    pub fn afford(&self, blocks: usize, instructions: usize, by: &[Scheduler]) -> Result<()> {
        let exact = by.iter().filter(|it| it.algorithm == Algorithm::Optimal).count();
        let costs = [
            (instructions, MOST_INSTRUCTIONS, "instructions"),
            (instructions.saturating_mul(by.len()), MOST_SCHEDULED, "instructions to schedule"),
            (blocks * exact, MOST_SEARCHES, "searches by `optimal`"),
        ];
        match costs.into_iter().find(|(cost, most, _)| cost > most && !self.may_be_long) {
            // The graph and the evaluator cost as much as two more schedules.
            None => self.work.charge(&[instructions + 16 * blocks, by.len() + 2, PER_INSTRUCTION]),
            Some((cost, most, what)) => Err(Fault::new(
                format!("this makes {cost} {what}, and a course's experiment may have {most}"),
                "make it smaller, or run it by itself with `course run`",
            )),
        }
    }

    /// Gives `work` the time limit from now on or, without one, this many steps.
    pub fn with_budget<T>(&self, steps: u64, work: impl FnOnce(Budget<'_>) -> T) -> T {
        let started = Instant::now();
        match self.time_limit {
            Some(limit) => work(Budget::until(&|_| started.elapsed() >= limit)),
            None => {
                let stop =
                    |steps: u64| self.work.charge(&[steps as usize]).is_err() || self.is_overdue();
                work(Budget::until(&stop).at_most(steps))
            }
        }
    }

    /// The file's name for messages, and its text.
    pub fn read(&self, path: &str) -> Result<(String, String)> {
        let (name, text) = self.find(path)?;
        self.work.charge(&[text.len(), PER_BYTE]).map(|()| (name, text))
    }

    fn find(&self, path: &str) -> Result<(String, String)> {
        let in_course = match self.beside {
            Beside::Disk(folder) if folder.join(path).exists() || !self.files.exists(path) => {
                let path = folder.join(path);
                // Whoever names it, a file of the course may be a link out of it, or a pipe.
                if let Some(name) = self.files.name_of(&path).filter(|_| path.exists()) {
                    self.files.on_disk(&name)?;
                }
                return Ok((path.display().to_string(), text_file::read(&path)?));
            }
            Beside::Disk(_) => None,
            Beside::Course(folder) => files::normalize(folder, path).ok(),
        };
        let path =
            in_course.filter(|path| self.files.exists(path)).unwrap_or_else(|| path.to_owned());
        let text = self.files.read(&path)?;
        Ok((path, text))
    }
}
