//! Words with their senses, in three formats.

pub(crate) mod ccl;
pub(crate) mod columns;
pub(crate) mod keys;

/// One word of a text. It has no senses if it is unannotated or unanswered.
#[derive(Debug, Default)]
pub(crate) struct Occurrence {
    pub line: usize,
    /// Absent where only its position identifies it.
    pub id: Option<String>,
    /// Empty where the format does not give it.
    pub word: String,
    pub senses: Vec<String>,
}

/// Chooses the sense that a written file gives to a word.
pub(crate) type SenseOfWord<'a> = &'a mut dyn FnMut(&str) -> String;

/// What stands in place of a sense where there is none.
const NO_SENSE: &str = "_";

fn is_sense(text: &str) -> bool {
    !text.is_empty() && text != NO_SENSE
}
