//! `kernels/` and `machines/` must be sound even where no chapter uses them.

use rayon::prelude::*;

use crate::{
    content::files::{Files, folder_of},
    experiment::{Beside, Experiment, Setting, schedule},
    fault::{Fault, Result},
    lab::machine::Machine,
};

const CODE_EXTENSIONS: [&str; 5] = ["ir", "s", "asm", "iloc", "i"];

pub fn faults(files: &Files) -> Vec<Fault> {
    let in_folder = |folder: &str| match files.list(folder) {
        Err(fault) => vec![fault.in_file(folder)],
        Ok(names) => (names.par_iter().map(|name| format!("{folder}/{name}")))
            .flat_map_iter(|path| {
                let faults = check(files, &path).unwrap_or_else(|fault| vec![fault]);
                faults.into_iter().map(move |fault| fault.in_file(&path))
            })
            .collect(),
    };
    [in_folder("kernels"), in_folder("machines")].concat()
}

/// The false claims of a request. Other files, such as a kernel's C source, are left alone.
fn check(files: &Files, path: &str) -> Result<Vec<Fault>> {
    let (stem, extension) = path.rsplit_once('.').unwrap_or_default();
    let mut setting = Setting { beside: Beside::Course(folder_of(path)), ..Setting::new(files) };
    let experiment = match (folder_of(path), extension.to_lowercase().as_str()) {
        ("machines", "toml") => {
            return Machine::parse(stem, &files.read(path)?).map(|_| Vec::new());
        }
        ("kernels", "toml") => Experiment::parse(&files.read(path)?)?,
        ("kernels", extension) if CODE_EXTENSIONS.contains(&extension) => {
            // One pass over a file takes no longer than its size warrants.
            setting.may_be_long = true;
            let (kernel, schedulers) = (Some(path.to_owned()), Some(vec!["index".to_owned()]));
            Experiment::of(schedule::Request { kernel, schedulers, ..Default::default() })
        }
        _ => return Ok(Vec::new()),
    };
    Ok(experiment.run(&setting)?.figures().refute(&experiment.expect))
}
