//! The folder that a site is written to. Only files that a build made are ever replaced or removed.
//!
//! Changed files are first staged, and then renamed into place, so each is the old one or the new one.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    content::files,
    fault::{Fault, Result},
    text_file,
};

/// The build's own notes, inside the site.
const NOTES: &str = ".course-build";
const MADE: &str = "made.json";
const CACHE: &str = "cache.json";
const LOCK: &str = "lock";
const STAGE: &str = "stage";

/// The digest of each file, by its path in the site.
pub type Made = BTreeMap<String, u64>;

/// The files that builds have made, each with the digests that it may have.
type Record = BTreeMap<String, BTreeSet<u64>>;

pub struct Folder {
    /// Canonical.
    root: PathBuf,
    is_new: bool,
    notes: PathBuf,
    made: Record,
    staged: Mutex<BTreeSet<String>>,
    lock: Option<File>,
}

impl Folder {
    /// Waits for any other build of the same folder.
    pub fn open(out: &Path) -> Result<Self> {
        let is_new = !out.exists();
        let open = || {
            fs::create_dir_all(out.join(NOTES))?;
            let root = fs::canonicalize(out)?;
            let notes = root.join(NOTES);
            let is_special =
                |path: &Path| path.symlink_metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
            if is_special(&notes)
                || [MADE, CACHE, LOCK, STAGE].iter().any(|name| is_special(&notes.join(name)))
            {
                let cause = format!("{NOTES} in it is or holds a symbolic link or a pipe");
                return Err(io::Error::other(cause));
            }
            let lock = File::create(notes.join(LOCK))?;
            lock.lock()?;
            // What a killed build left.
            let _ = fs::remove_dir_all(notes.join(STAGE));
            fs::create_dir_all(notes.join(STAGE))?;
            let made = read_note(&notes.join(MADE));
            Ok(Self { root, is_new, notes, made, staged: Mutex::default(), lock: Some(lock) })
        };
        open().map_err(|error| Fault::io("write to", out, &error))
    }

    pub fn cache<T: DeserializeOwned + Default>(&self) -> T {
        read_note(&self.notes.join(CACHE))
    }

    pub fn holds(&self, path: &str, digest: u64) -> bool {
        let target = self.root.join(path);
        target.is_file() && fs::read(target).is_ok_and(|bytes| xxh3_64(&bytes) == digest)
    }

    /// Readies a file to be published, unless it is there already.
    pub fn stage(&self, path: String, bytes: &[u8]) -> Result<(String, u64)> {
        let digest = xxh3_64(bytes);
        if !self.holds(&path, digest) {
            fs::write(self.staging(&path), bytes)
                .map_err(|error| self.unwritable(&path, &error))?;
            self.staged.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        }
        Ok((path, digest))
    }

    /// Makes the site consist of `made`, and returns how many files that changed.
    pub fn publish(mut self, mut made: Made, cache: &impl Serialize) -> Result<usize> {
        let staged = std::mem::take(self.staged.get_mut().unwrap_or_else(PoisonError::into_inner));
        // Someone else's file may happen to be what the site needs. It stays theirs.
        made.retain(|path, _| staged.contains(path) || self.made.contains_key(path));
        self.prepare(&staged)?;
        if !staged.is_empty() {
            // Durably, and first: if this build is killed, the next must know old and new for its own.
            for (path, &digest) in &made {
                self.made.entry(path.clone()).or_default().insert(digest);
            }
            self.write_note(MADE, &self.made, File::sync_all)?;
        }
        for path in &staged {
            fs::rename(self.staging(path), self.root.join(path))
                .map_err(|error| self.unwritable(path, &error))?;
        }
        for (path, digests) in self.made.iter().filter(|(path, _)| !made.contains_key(*path)) {
            self.remove(path, digests)
                .map_err(|error| Fault::io("remove", &self.root.join(path), &error))?;
        }
        let record: Record =
            made.into_iter().map(|(path, digest)| (path, [digest].into())).collect();
        self.write_note(MADE, &record, File::sync_all)?;
        self.write_note(CACHE, cache, |_| Ok(()))?;
        Ok(staged.len())
    }

    /// Refuses before anything has changed, then makes the folders.
    fn prepare(&self, staged: &BTreeSet<String>) -> Result<()> {
        let folders: BTreeSet<_> = staged.iter().map(|path| files::folder_of(path)).collect();
        let is_foreign = |path: &&str| {
            !self.made.contains_key(*path) && self.root.join(path).symlink_metadata().is_ok()
        };
        let foreign = staged.iter().map(String::as_str).find(is_foreign);
        if let Some(path) =
            foreign.or(folders.iter().copied().find(|folder| !self.is_inside(folder)))
        {
            let fault = Fault::new(
                "the site needs this name, but `course build` did not make what is there",
                "move it away, or build into another folder with `-o DIR`",
            );
            return Err(fault.in_file(self.root.join(path).display()));
        }
        folders.into_iter().try_for_each(|folder| {
            fs::create_dir_all(self.root.join(folder))
                .map_err(|error| self.unwritable(folder, &error))
        })
    }

    /// Whether no link or `..` leads from this folder, which need not exist yet, out of the site.
    fn is_inside(&self, folder: &str) -> bool {
        let real =
            self.root.join(folder).ancestors().find_map(|above| fs::canonicalize(above).ok());
        real.is_some_and(|real| real.starts_with(&self.root) && real.is_dir())
    }

    /// A file that has been edited since is no longer only ours, and stays.
    fn remove(&self, path: &str, digests: &BTreeSet<u64>) -> io::Result<()> {
        if files::normalize("", path).is_ok_and(|normal| normal == path)
            && self.is_inside(files::folder_of(path))
            && digests.iter().any(|&digest| self.holds(path, digest))
        {
            let target = self.root.join(path);
            fs::remove_file(&target)?;
            // Only an empty folder can be removed.
            let _ = target.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// By way of the stage, so that a killed build leaves no stray file.
    fn write_note(
        &self,
        name: &str,
        note: &impl Serialize,
        settle: fn(&File) -> io::Result<()>,
    ) -> Result<()> {
        let staging = self.notes.join(STAGE).join(name);
        File::create(&staging)
            .and_then(|mut file| {
                file.write_all(&serde_json::to_vec(note)?).and_then(|()| settle(&file))
            })
            .and_then(|()| fs::rename(&staging, self.notes.join(name)))
            .map_err(|error| self.unwritable(NOTES, &error))
    }

    fn staging(&self, path: &str) -> PathBuf {
        self.notes.join(STAGE).join(xxh3_64(path.as_bytes()).to_string())
    }

    fn unwritable(&self, path: &str, error: &io::Error) -> Fault {
        Fault::io("write", &self.root.join(path), error)
    }
}

/// A missing or damaged note only means that nothing is known.
fn read_note<T: DeserializeOwned + Default>(path: &Path) -> T {
    let bytes = text_file::read_bytes(path, text_file::MOST_BYTES).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

impl Drop for Folder {
    /// A first build that fails leaves nothing behind.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.notes.join(STAGE));
        if !self.notes.join(MADE).exists() {
            let _ = fs::remove_file(self.notes.join(LOCK));
            // Windows may keep a removed file in its folder until it is closed.
            self.lock = None;
            let _ = fs::remove_dir(&self.notes);
            if self.is_new {
                let _ = fs::remove_dir(&self.root);
            }
        }
    }
}
