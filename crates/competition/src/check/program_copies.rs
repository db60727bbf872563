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

/// Whether copies give a program's answers away, beyond reasonable doubt. `gold` has each gold file's name and
/// whether it is copied, and `expects` the names of a prediction's files.
pub fn copies_are_answers<'a>(gold: impl Iterator<Item = (&'a str, bool)>, expects: &[String]) -> bool {
    let gold: Vec<_> = gold.filter(|(name, _)| !paths::is_note(name)).collect();
    let copied: Vec<&str> = gold.iter().filter_map(|&(name, is_copied)| is_copied.then_some(name)).collect();
    let is_named_as_answers = |name: &&str| {
        let mut words = paths::stem(name).split(|letter: char| !letter.is_alphabetic());
        expects.iter().any(|expected| expected.eq_ignore_ascii_case(name))
            || words.any(|word| ANSWER_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
    };
    (!copied.is_empty() && copied.len() == gold.len())
        || (copied.len() >= MANY && copied.len() * 2 > gold.len())
        || copied.iter().any(is_named_as_answers)
}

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
        let gold = originals.values().map(|&name| (name, copies.contains_key(name)));
        let are_answers = copies_are_answers(gold, &program.expects);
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
