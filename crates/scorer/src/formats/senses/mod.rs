//! Words with their senses, in three formats.

pub(crate) mod ccl;
pub(crate) mod columns;
pub(crate) mod keys;
mod occurrences;

pub(crate) use occurrences::{Occurrence, Occurrences};

/// Chooses the sense that a written file gives to a word.
pub(crate) type SenseOfWord<'a> = &'a mut dyn FnMut(&str) -> String;

/// What stands in place of a sense where there is none.
const NO_SENSE: &str = "_";

fn is_sense(text: &str) -> bool {
    !text.is_empty() && text != NO_SENSE
}
