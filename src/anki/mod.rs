//! Anki packages and text files, out and in.

mod collection;
mod dates;
pub mod export;
pub mod import;
mod names;
mod note_type;
mod package;
