//! What is wrong with a file, worded for the person who made it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One fault, with its place where it has one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<usize>,
    pub message: String,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { file: None, line: None, message: message.into() }
    }

    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self { file: Some(file.to_owned()), line: None, message: message.into() }
    }

    pub fn at(file: &str, line: usize, message: impl Into<String>) -> Self {
        Self { file: Some(file.to_owned()), line: Some(line), message: message.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: ")?,
            (Some(file), None) => write!(out, "{file}: ")?,
            (None, Some(line)) => write!(out, "line {line}: ")?,
            (None, None) => {}
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// The first [`Problems::CAP`] problems, and a count of the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problems {
    listed: Vec<Problem>,
    omitted: usize,
}

impl Problems {
    pub const CAP: usize = 100;

    pub fn push(&mut self, problem: Problem) {
        self.push_with(|| problem);
    }

    /// Like [`push`](Self::push), but words the problem only if it will be listed.
    pub fn push_with(&mut self, problem: impl FnOnce() -> Problem) {
        if self.listed.len() < Self::CAP {
            self.listed.push(problem());
        } else {
            self.omitted += 1;
        }
    }

    /// Adds another list, and keeps its count of omitted problems.
    pub fn extend(&mut self, other: Problems) {
        self.omitted += other.omitted;
        other.listed.into_iter().for_each(|problem| self.push(problem));
    }

    /// The same problems, of files that lie in this folder.
    pub(crate) fn within(mut self, folder: &str) -> Self {
        for problem in &mut self.listed {
            problem.file = Some(format!("{folder}/{}", problem.file.as_deref().unwrap_or_default()));
        }
        self
    }

    /// The value of a result, or `None` after recording its problem.
    pub fn check<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.push(problem)).ok()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Problem> {
        self.listed.iter()
    }

    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// How many problems there are, listed or not.
    pub fn total(&self) -> usize {
        self.listed.len() + self.omitted
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// `Ok(value)` if there is no problem.
    pub fn into_result<T>(self, value: T) -> Result<T, Problems> {
        if self.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self { listed: vec![problem], omitted: 0 }
    }
}

impl FromIterator<Problem> for Problems {
    fn from_iter<I: IntoIterator<Item = Problem>>(problems: I) -> Self {
        let mut list = Self::default();
        problems.into_iter().for_each(|problem| list.push(problem));
        list
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, problem) in self.iter().enumerate() {
            write!(out, "{}{problem}", if position == 0 { "" } else { "\n" })?;
        }
        if self.omitted > 0 {
            write!(out, "\nand {} more", self.omitted)?;
        }
        Ok(())
    }
}

impl std::error::Error for Problems {}

/// What validation found. Any error refuses the prediction.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub errors: Problems,
    pub warnings: Problems,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Refuse,
    Warn,
}

impl Findings {
    pub fn of(&mut self, severity: Severity) -> &mut Problems {
        match severity {
            Severity::Refuse => &mut self.errors,
            Severity::Warn => &mut self.warnings,
        }
    }
}

/// A user's text as a message shows it: in quotes, cut short, with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::from('"');
    let mut characters = text.chars();
    for character in characters.by_ref().take(LONGEST) {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown + if characters.next().is_some() { "…\"" } else { "\"" }
}
