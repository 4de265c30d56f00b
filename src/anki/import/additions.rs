//! Files added to a course, which are taken back unless the whole import succeeds.

use std::{collections::BTreeSet, fs, panic, path::PathBuf, thread};

use crate::{
    content::files::{Files, folder_of},
    fault::Result,
    text_file::Staged,
};

/// A disk takes many syncs at once in little more than the time of one.
const WRITERS: usize = 8;
/// Each file is open until it has its name, and some systems allow a process only 256.
const AT_ONCE: usize = 128;

pub struct Additions<'a> {
    files: &'a Files,
    /// Each folder comes before what is in it.
    made: Vec<PathBuf>,
}

impl<'a> Additions<'a> {
    pub fn to(files: &'a Files) -> Self {
        Self { files, made: Vec::new() }
    }

    /// Adds files by their paths. They appear in this order, each whole.
    pub fn create(&mut self, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Result<()> {
        let files: Vec<_> = files.iter().map(|(path, it)| (path.as_ref(), it.as_ref())).collect();
        for batch in files.chunks(AT_ONCE) {
            let root = self.files.writable_root()?;
            for folder in batch.iter().map(|(path, _)| folder_of(path)).collect::<BTreeSet<_>>() {
                let folder = root.join(folder);
                let missing: Vec<_> = folder.ancestors().take_while(|it| !it.exists()).collect();
                self.made.extend(missing.into_iter().rev().map(PathBuf::from));
            }
            for (staged, (path, _)) in self.stage(batch).into_iter().zip(batch) {
                staged?.create()?;
                self.made.push(root.join(path));
            }
        }
        Ok(())
    }

    fn stage(&self, batch: &[(&str, &[u8])]) -> Vec<Result<Staged>> {
        let stage = |share: &[(&str, &[u8])]| -> Vec<_> {
            share.iter().map(|(path, bytes)| self.files.stage(path, bytes)).collect()
        };
        thread::scope(|scope| {
            let shares = batch.chunks(batch.len().div_ceil(WRITERS));
            let writers: Vec<_> = shares.map(|share| scope.spawn(move || stage(share))).collect();
            let joined = writers.into_iter().map(|writer| writer.join());
            joined.flat_map(|staged| staged.unwrap_or_else(|it| panic::resume_unwind(it))).collect()
        })
    }

    pub fn keep(mut self) {
        self.made.clear();
    }
}

impl Drop for Additions<'_> {
    fn drop(&mut self) {
        for path in self.made.iter().rev() {
            // The fault that brought us here is the one to report.
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
}
