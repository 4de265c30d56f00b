//! Which of someone's files is the answer to an exercise.

use unicode_normalization::UnicodeNormalization;

use crate::{
    content::files::is_litter,
    fault::{Fault, Result, nearest},
};

/// What a compiler makes of an answer, and what a report comes as.
const NO_ANSWERS: [&str; 9] =
    [".exe", ".pdb", ".o", ".class", ".pyc", ".pdf", ".docx", ".png", ".zip"];

/// The one answer among `names`, if there is any.
pub fn pick<'a>(names: &'a [String], exercise: &str) -> Result<Option<&'a String>> {
    let mut found = candidates(names, String::as_str, exercise);
    found.sort();
    match found[..] {
        [first, second, ..] => Err(ambiguous(first, second)),
        _ => Ok(found.pop()),
    }
}

/// `NAME.*` or `NAME`, in any letter case, with `_` or a space for `-`, and with the ` (1)` that a
/// second download adds.
pub fn is_named(name: &str, exercise: &str) -> bool {
    let name_key = key(name);
    let rest = name_key.strip_prefix(&key(exercise)).map(without_copy_number);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) && !is_litter(name)
}

pub fn candidates<'a, F>(files: &'a [F], name: impl Fn(&F) -> &str, exercise: &str) -> Vec<&'a F> {
    let mut found: Vec<&F> = files.iter().filter(|file| is_named(name(file), exercise)).collect();
    let is_unlikely = |file: &F| {
        let name = key(name(file));
        name == key(exercise) || NO_ANSWERS.iter().any(|ending| name.ends_with(ending))
    };
    if found.iter().any(|file| !is_unlikely(file)) {
        found.retain(|file| !is_unlikely(file));
    }
    found
}

/// Whether a person might take this file for the answer.
pub fn resembles(name: &str, exercise: &str) -> bool {
    let (name, wanted) = (key(name), key(exercise));
    name.contains(&wanted) || nearest(name.split('.').next().unwrap_or(""), &[&wanted]).is_some()
}

pub fn ambiguous(first: &str, second: &str) -> Fault {
    Fault::new(
        format!("both `{first}` and `{second}` could be the answer"),
        "keep only one of them",
    )
}

fn key(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', ' '], "-").nfc().collect()
}

fn without_copy_number(rest: &str) -> &str {
    let number = rest.trim_start_matches('-').strip_prefix('(');
    let after = number.and_then(|it| it.trim_start_matches(char::is_numeric).strip_prefix(')'));
    after.unwrap_or(rest)
}
