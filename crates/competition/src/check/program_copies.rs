//! Copies of a program's gold files. Only the program knows which of those hold answers, and which are lists of
//! ids, source texts or settings that participants rightly have.

use std::collections::HashMap;

use tallyard_scorer::program::Program;
use tallyard_scorer::{Files, Problem};

use crate::wording::some_of;
use crate::{Round, paths};

/// Words in the name of a file of answers.
const ANSWER_WORDS: [&str; 6] = ["gold", "truth", "answer", "answers", "solution", "key"];
/// So many copies, if they are also most of the gold, are more than its helper files.
const MANY: usize = 5;

pub(super) struct ProgramCopies {
    pub names: Vec<String>,
    /// Beyond reasonable doubt.
    pub are_answers: bool,
}

impl ProgramCopies {
    pub fn find(program: &Program, gold: &Files, files: &Files) -> Self {
        let may_hold_answers = |name: &str| !paths::is_note(name) && Some(name) != program.units_file();
        let originals: HashMap<&[u8], &str> = (gold.iter())
            .filter(|(name, bytes)| may_hold_answers(name) && !bytes.is_empty())
            .map(|(name, bytes)| (&bytes[..], name))
            .collect();
        let copies: HashMap<&str, &str> =
            files.iter().filter_map(|(name, bytes)| Some((*originals.get(&bytes[..])?, name))).collect();
        let is_named_as_answers = |name: &&str| {
            let mut words = paths::stem(name).split(|letter: char| !letter.is_alphabetic());
            program.expects.iter().any(|expected| expected.eq_ignore_ascii_case(name))
                || words.any(|word| ANSWER_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
        };
        let are_answers = copies.len() == originals.len()
            || (copies.len() >= MANY && copies.len() * 2 > originals.len())
            || copies.keys().any(is_named_as_answers);
        let mut names: Vec<String> = copies.into_values().map(str::to_owned).collect();
        names.sort();
        Self { names, are_answers }
    }

    pub fn doubt(&self, round: &Round) -> Problem {
        Problem::new(format!(
            "participants get copies of some gold files of {}: {}; make sure that those hold no answers",
            super::named(round),
            some_of(&self.names),
        ))
    }
}
