//! The files of a course. Every read goes through here, and none leaves the course's folder.
//!
//! A path is relative to the course's root and uses `/` on every platform.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    built_in,
    readings::{Log, Question},
};
use crate::{
    fault::{Fault, Result},
    text_file,
};

/// Text that stands in for files, by path.
pub type Drafts = BTreeMap<String, String>;

#[derive(Clone, Debug, Default)]
pub struct Files {
    /// Canonical; `None` is the built-in course.
    root: Option<PathBuf>,
    log: Option<Log>,
    drafts: Option<Arc<Drafts>>,
}

impl Files {
    pub fn built_in() -> Self {
        Self::default()
    }

    pub fn in_folder(folder: &Path) -> Result<Self> {
        let root = fs::read_dir(folder).and_then(|_| fs::canonicalize(folder));
        let root = root.map_err(|error| Fault::io("open", folder, &error))?;
        Ok(Self { root: Some(root), ..Self::default() })
    }

    /// The same files, and a log of all that is read through them.
    pub fn logged(&self) -> (Self, Log) {
        let log = Log::default();
        (Self { log: Some(log.clone()), ..self.clone() }, log)
    }

    /// The same files as they would be with these edits. Nothing is written.
    pub fn with_drafts(&self, drafts: Drafts) -> Self {
        Self { drafts: Some(Arc::new(drafts)), ..self.clone() }
    }

    fn draft(&self, path: &str) -> Option<&String> {
        self.drafts.as_ref()?.get(path)
    }

    fn note(&self, question: Question, path: &str, answer: &impl std::hash::Hash) {
        self.log.iter().for_each(|log| log.note(question, path, answer));
    }

    /// The folder on disk; the built-in course has none.
    pub fn root(&self) -> Option<&Path> {
        // Windows' canonical form is not one that people or other programs take.
        self.root.as_deref().map(dunce::simplified)
    }

    /// The course's own name for a path from the current folder, if it leads into the course.
    /// Links are followed as far as they stay inside, so one that leads out has a name, and is refused by it.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let (root, whole) = (self.root.as_ref()?, std::path::absolute(path).ok()?);
        let inner = whole.ancestors().find_map(|above| {
            let real = fs::canonicalize(above).ok()?;
            Some(real.strip_prefix(root).ok()?.join(whole.strip_prefix(above).ok()?))
        })?;
        normalize("", &inner.to_string_lossy()).ok()
    }

    pub fn exists(&self, path: &str) -> bool {
        let exists = normalize("", path).is_ok_and(|path| match &self.root {
            Some(root) => root.join(path).is_file(),
            None => built_in::read(&path).is_some(),
        }) || self.draft(path).is_some();
        self.note(Question::Exists, path, &exists);
        exists
    }

    pub fn read_bytes(&self, path: &str) -> Result<Vec<u8>> {
        let bytes = self.bytes_at(path);
        self.note(Question::Content, path, &bytes.as_ref().ok());
        bytes
    }

    fn bytes_at(&self, path: &str) -> Result<Vec<u8>> {
        if let Some(draft) = self.draft(path) {
            return Ok(draft.clone().into_bytes());
        }
        if self.root.is_none() {
            let file = built_in::read(&normalize("", path)?).ok_or_else(|| self.missing(path))?;
            return Ok(file.into_owned());
        }
        text_file::read_bytes(&self.on_disk(path)?, text_file::MOST_BYTES)
            .map_err(|fault| Fault { file: Some(path.to_owned()), ..fault })
    }

    /// The text with `\n` line ends and no byte-order mark.
    pub fn read(&self, path: &str) -> Result<String> {
        text_file::decode(self.read_bytes(path)?).map_err(|fault| fault.in_file(path))
    }

    /// Where an existing file is, for a caller that rewrites it or opens an editor on it.
    pub fn on_disk(&self, path: &str) -> Result<PathBuf> {
        let root = self.writable_root()?;
        let real = match fs::canonicalize(root.join(normalize("", path)?)) {
            Ok(real) => real,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(self.missing(path)),
            Err(error) => return Err(Fault::io("read", Path::new(path), &error)),
        };
        let inner = real.strip_prefix(root).map_err(|_| outside(path))?;
        // A site and a package carry copies, and `.env` and `.git/` must not be among them.
        if inner.iter().any(|name| name.as_encoded_bytes().starts_with(b".")) {
            return Err(Fault::new(
                format!("`{path}` is hidden, or a link to what is, and is never read or published"),
                "use a copy with a plain name",
            ));
        }
        if !real.is_file() {
            return Err(Fault::new(format!("`{path}` is not a file"), "name a regular file"));
        }
        Ok(dunce::simplified(&real).to_owned())
    }

    /// Adds a file to the course, never over an existing one.
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.stage(path, bytes)?.create()
    }

    /// The slow half of [`Self::create`].
    pub fn stage(&self, path: &str, bytes: &[u8]) -> Result<text_file::Staged> {
        let root = self.writable_root()?;
        let target = root.join(normalize("", path)?);
        let nearest_existing = target.ancestors().find_map(|folder| fs::canonicalize(folder).ok());
        if !nearest_existing.is_some_and(|real| real.starts_with(root)) {
            return Err(outside(path));
        }
        text_file::Staged::new(&target, bytes)
    }

    /// The sorted names in `folder`, without hidden files and editors' backups.
    /// A course needs only the folders that it uses, so a missing one is empty.
    pub fn list(&self, folder: &str) -> Result<Vec<String>> {
        let names = self.names_in(folder);
        self.note(Question::Listing, folder, &names.as_ref().ok());
        names
    }

    fn names_in(&self, folder: &str) -> Result<Vec<String>> {
        let inner = normalize("", folder)?;
        let mut names: Vec<String> = match &self.root {
            Some(root) => list_on_disk(root, &inner)?,
            None => built_in::paths()
                .filter_map(|path| {
                    let below = path.strip_prefix(&inner)?.strip_prefix('/')?;
                    below.split('/').next().map(str::to_owned)
                })
                .collect(),
        };
        names.retain(|name| !is_litter(name));
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    pub fn writable_root(&self) -> Result<&Path> {
        self.root.as_deref().ok_or_else(|| {
            Fault::new(
                "the built-in course cannot be changed",
                "work in a course folder: pass `--course DIR`, or make one with `course init DIR`",
            )
        })
    }

    fn missing(&self, path: &str) -> Fault {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let siblings = self.list(folder).unwrap_or_default();
        let mut fault = Fault::unknown("file", name, siblings.iter().map(String::as_str));
        fault.message = format!("the course has no file `{path}`");
        if siblings.is_empty() {
            fault.help = "add the file, or mend the path".to_owned();
        }
        fault
    }
}

fn list_on_disk(root: &Path, folder: &str) -> Result<Vec<String>> {
    let unreadable = |error: io::Error| Fault::io("list", Path::new(folder), &error);
    let real = match fs::canonicalize(root.join(folder)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        real => real.map_err(unreadable)?,
    };
    if !real.starts_with(root) {
        return Err(outside(folder));
    }
    fs::read_dir(real)
        .and_then(|entries| {
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        })
        .map_err(unreadable)
}

/// Whether an editor or the system left this file, not its author.
pub fn is_litter(name: &str) -> bool {
    const ENDINGS: [&str; 7] = ["~", ".bak", ".orig", ".rej", ".swp", ".tmp", "Thumbs.db"];
    name.starts_with(['.', '#', '~']) || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The path from the root of `path`, which is written relative to `folder`.
pub fn normalize(folder: &str, path: &str) -> Result<String> {
    if path.starts_with(['/', '\\']) || path.get(1..2) == Some(":") {
        return Err(outside(path));
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(|| outside(path))?),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// The same for a link, in which a leading `/` is the course's root, as it is on GitHub.
pub fn linked(folder: &str, address: &str) -> Result<String> {
    address.strip_prefix('/').map_or_else(|| normalize(folder, address), |path| normalize("", path))
}

/// The folder that holds `path`; the root is "".
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn outside(path: &str) -> Fault {
    Fault::new(
        format!("`{path}` leads outside the course's folder"),
        "copy the file into the course and use a relative path",
    )
}
