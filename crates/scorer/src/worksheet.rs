//! A task's files as a system sees them: examples to learn from, and inputs to answer.
//!
//! A [`Worksheet`] reads and writes its scorer's format, so one system serves every format.

use std::ops::Range;

pub use crate::formats::rows::{Layout, Row, read_rows};
use crate::{Files, Problems};

pub enum Worksheet {
    /// Each item has one answer: a label, a number, a text or a sense.
    Items(Box<dyn Items>),
    /// The answers are spans of a text.
    Passages(Box<dyn Passages>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// What the input says of the item, apart from its id. Tabs separate the cells of a table's row.
    pub question: String,
    pub answer: String,
}

pub trait Items {
    /// Reads files that have their answers.
    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems>;

    /// A prediction with an answer to each question of the inputs. Any answers that they hold are left out.
    fn answer(&self, inputs: &Files, answer: &mut dyn FnMut(&str) -> String) -> Result<Files, Problems>;
}

/// A document, or a sentence of a token file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub text: String,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// In bytes.
    pub range: Range<usize>,
    pub label: String,
}

/// Finds the spans of a text. They are in order and do not overlap.
pub type Marker<'a> = &'a mut dyn FnMut(&str) -> Vec<Mark>;

pub trait Passages {
    /// Reads files that have their spans.
    fn examples(&self, files: &Files) -> Result<Vec<Passage>, Problems>;

    /// A prediction with the spans of each text of the inputs. Any spans that they hold are left out.
    fn mark(&self, inputs: &Files, marker: Marker) -> Result<Files, Problems>;
}
