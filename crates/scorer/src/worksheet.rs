//! A task's files as a system sees them: examples to learn from, and inputs to answer.
//!
//! A [`Worksheet`] reads and writes its scorer's format, so one system serves every format.

use std::ops::Range;

pub use crate::formats::rows::{Layout, Row, read_rows};
pub use crate::formats::wordnet::Wordnet;
use crate::formats::{plain, table};
pub use crate::kinds::candidates::{read_sentences, write_proposal};
use crate::{Files, Problem, Problems};

pub enum Worksheet {
    /// Each item has one answer: a label, a number, a text, a sense or a set of templates.
    Items(Box<dyn Items>),
    /// The answers are spans of a text.
    Passages(Box<dyn Passages>),
    /// The answer to a query is a list of documents.
    Rankings(Box<dyn Rankings>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// What the input says of the item, apart from its id. Tabs separate the cells of a table's row.
    pub question: String,
    pub answer: String,
}

/// What the questions are about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A row, a token or a word.
    Item,
    /// A sentence, which the answer `yes` proposes.
    Candidate,
    /// A text. A key does not hold its texts, so an example's question has just the strings that its answer quotes.
    Document,
}

pub trait Items {
    fn subject(&self) -> Subject {
        Subject::Item
    }

    /// The lemma of each question of an input, where those are the words of a text.
    fn lemmas(&self, _file: &str, _bytes: &[u8]) -> Result<Vec<String>, Problems> {
        Err(no_lemmas())
    }

    /// Reads files that have their answers.
    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems>;

    /// A prediction with an answer to each question of the inputs. Any answers that they hold are left out.
    fn answer(&self, inputs: &Files, answer: &mut dyn FnMut(&str) -> String) -> Result<Files, Problems>;
}

pub(crate) fn no_lemmas() -> Problems {
    Problem::new("this system needs lemmas, which only senses in the `columns` format have").into()
}

/// Gives a query's id its documents, the best first.
pub type Ranker<'a, 'documents> = &'a mut dyn FnMut(&str) -> Vec<&'documents str>;

pub trait Rankings {
    /// Each query's id with each of its relevant documents.
    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems>;

    /// The ids of the documents that the inputs list, if they do.
    fn collection(&self, inputs: &Files) -> Result<Vec<String>, Problems>;

    /// A run with every query of the inputs.
    fn rank(&self, inputs: &Files, ranker: Ranker) -> Result<Files, Problems>;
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

/// The lines of a text file that are not blank, each with its number.
pub fn read_lines(file: &str, bytes: &[u8]) -> Result<Vec<(usize, String)>, Problem> {
    let text = plain::decode_composed(file, bytes)?;
    let filled = plain::lines(&text).filter(|(_, line)| !line.trim().is_empty());
    Ok(filled.map(|(number, line)| (number, line.to_owned())).collect())
}

/// The wanted cells of each row of a table, in any format that a scorer reads.
pub fn read_table<const WIDTH: usize>(
    file: &str,
    bytes: &[u8],
    wanted: [&str; WIDTH],
) -> Result<Vec<[String; WIDTH]>, Problems> {
    read_table_as(file, bytes, wanted, Ok)
}

/// Like [`read_table`]. A message from `convert` becomes a problem at its row.
pub fn read_table_as<const WIDTH: usize, T>(
    file: &str,
    bytes: &[u8],
    wanted: [&str; WIDTH],
    mut convert: impl FnMut([String; WIDTH]) -> Result<T, String>,
) -> Result<Vec<T>, Problems> {
    let (mut rows, mut problems) = (Vec::new(), Problems::default());
    table::read_rows(file, bytes, &wanted, &mut problems, |row| {
        let mut cells = wanted.map(|_| String::new());
        for (column, cell) in cells.iter_mut().enumerate() {
            cell.push_str(row.get(column).text()?);
        }
        rows.push(convert(cells)?);
        Ok(())
    });
    problems.into_result(rows)
}

/// Whether this is a table with rows and a column of this name.
pub fn has_column(file: &str, bytes: &[u8], column: &str) -> bool {
    let mut has_rows = false;
    table::read_rows(file, bytes, &[column], &mut Problems::default(), |_| {
        has_rows = true;
        Ok(())
    });
    has_rows
}
