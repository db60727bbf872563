//! Templates as a file states them, before any scorer's declarations are applied.

pub(crate) mod jsonl;
pub(crate) mod muc;
pub(crate) mod muc4;

use std::borrow::Cow;

use crate::Problem;
use crate::problem::Findings;

/// Collects what is wrong with one file.
pub(crate) struct Notes<'a> {
    pub file: &'a str,
    pub is_gold: bool,
    pub findings: &'a mut Findings,
}

impl Notes<'_> {
    pub fn refuse(&mut self, line: usize, message: impl Into<String>) {
        self.findings.errors.push_with(|| Problem::at(self.file, line, message));
    }

    pub fn warn(&mut self, line: usize, message: impl Into<String>) {
        self.findings.warnings.push_with(|| Problem::at(self.file, line, message));
    }

    /// A slip that a prediction survives. Gold does not, since every score would rest on a guess.
    pub fn doubt(&mut self, line: usize, cause: String, outcome: &str) {
        if self.is_gold {
            self.refuse(line, cause)
        } else {
            self.warn(line, format!("{cause}, so {outcome}"))
        }
    }
}

/// One stretch of a file about one document. A document may have several.
pub(crate) struct Passage<'a> {
    pub document: Cow<'a, str>,
    pub line: usize,
    pub objects: Vec<Object<'a>>,
}

#[derive(Default)]
pub(crate) struct Object<'a> {
    pub class: Option<Cow<'a, str>>,
    /// What pointers call it.
    pub id: Option<Cow<'a, str>>,
    pub line: usize,
    pub optional: bool,
    pub slots: Vec<Slot<'a>>,
}

pub(crate) struct Slot<'a> {
    pub name: Cow<'a, str>,
    pub line: usize,
    pub optional: bool,
    /// Each is a whole list of fills, and none is empty.
    pub alternatives: Vec<Vec<Fill<'a>>>,
}

impl<'a> Slot<'a> {
    fn new(name: impl Into<Cow<'a, str>>, line: usize) -> Self {
        Self { name: name.into(), line, optional: false, alternatives: Vec::new() }
    }

    /// Adds to the last alternative.
    fn push(&mut self, fill: Fill<'a>) {
        match self.alternatives.last_mut() {
            Some(fills) => fills.push(fill),
            None => self.alternatives.push(vec![fill]),
        }
    }
}

pub(crate) struct Fill<'a> {
    pub line: usize,
    pub optional: bool,
    /// Any one of them is right. Never empty.
    pub values: Vec<Value<'a>>,
    /// Names for the thing that the value describes, as in `DEATH: "THE MAYOR"`.
    pub tags: Vec<Cow<'a, str>>,
}

impl<'a> Fill<'a> {
    fn of(value: Value<'a>, line: usize) -> Self {
        Self { line, optional: false, values: vec![value], tags: Vec::new() }
    }
}

pub(crate) struct Value<'a> {
    pub text: Cow<'a, str>,
    pub syntax: Syntax,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub(crate) enum Syntax {
    Bare,
    Quoted,
    Pointer,
}
