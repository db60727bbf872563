//! Sentence and token files, read without a gold to follow.

use super::Layout;
use crate::formats::plain;
use crate::worksheet::{Example, Items};
use crate::{Files, Problem, Problems};

/// A row that is not blank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub line: usize,
    pub starts_sentence: bool,
    /// The sentence or token, and then the other columns.
    pub cells: Vec<String>,
}

pub fn read_rows(layout: Layout, file: &str, bytes: &[u8]) -> Result<Vec<Row>, Problem> {
    let mut rows = Vec::new();
    layout.read(&plain::decode(file, bytes)?, |row| {
        let mut cells: Vec<String> = row.columns_from_last().chain([row.text]).map(str::to_owned).collect();
        cells.reverse();
        rows.push(Row { line: row.line, starts_sentence: row.starts_unit, cells });
    });
    Ok(rows)
}

impl Layout {
    /// A file of these rows' texts, each with the columns that `answers` gives for its position.
    pub(crate) fn write_rows<const N: usize>(
        self,
        rows: &[Row],
        mut answers: impl FnMut(usize) -> [String; N],
    ) -> String {
        let mut text = String::new();
        for (position, row) in rows.iter().enumerate() {
            if self == Self::Tokens && row.starts_sentence && position > 0 {
                text.push('\n');
            }
            self.write_row(&mut text, &row.cells[0], &answers(position).each_ref().map(String::as_str));
        }
        text
    }
}

/// The question is a row's text, and the answer its last column.
impl Items for Layout {
    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems> {
        let (mut examples, mut problems) = (Vec::new(), Problems::default());
        for (name, bytes) in files.iter() {
            self.read(&plain::decode(name, bytes)?, |row| match row.last_columns::<1>() {
                Ok([answer]) => {
                    examples.push(Example { question: row.text.trim().to_owned(), answer: answer.to_owned() })
                }
                Err(message) => problems.push(Problem::at(name, row.line, message)),
            });
        }
        problems.into_result(examples)
    }

    fn answer(&self, inputs: &Files, answer: &mut dyn FnMut(&str) -> String) -> Result<Files, Problems> {
        let mut prediction = Files::default();
        for (name, bytes) in inputs.iter() {
            let rows = read_rows(*self, name, bytes)?;
            prediction.insert(name, self.write_rows(&rows, |row| [answer(rows[row].cells[0].trim())]));
        }
        Ok(prediction)
    }
}
