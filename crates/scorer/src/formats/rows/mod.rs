//! Files without ids, whose rows align with the gold by position: a text first, and answers last.

mod align;
mod layout;
mod reveal;
mod worksheet;

use std::ops::Range;

pub(crate) use align::SHIFT;
pub use layout::Layout;
pub use worksheet::{Row, read_rows};

use crate::explanation::spaced;
use crate::formats::plain;
use crate::{Files, Problem, Problems, Unit};

/// The gold's texts. Rows are numbered through all its files.
pub(crate) struct Rows {
    layout: Layout,
    files: Vec<RowFile>,
    /// Every row's text, end to end. Row `n` lies between bounds `n` and `n + 1`.
    texts: String,
    text_bounds: Vec<usize>,
    /// Likewise, the rows of each unit.
    unit_bounds: Vec<usize>,
}

struct RowFile {
    name: String,
    rows: Range<usize>,
    units: Range<usize>,
}

/// Where a gold row is.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub file: usize,
    pub unit: usize,
}

impl Rows {
    /// Calls `each` with the last `N` columns of every row. A message that it returns becomes a problem.
    pub fn load<const N: usize>(
        layout: Layout,
        files: &Files,
        mut each: impl FnMut(Place, [&str; N]) -> Result<(), String>,
    ) -> Result<Self, Problems> {
        let mut gold = Self {
            layout,
            files: Vec::new(),
            texts: String::new(),
            text_bounds: vec![0],
            unit_bounds: Vec::new(),
        };
        let mut problems = Problems::default();
        for (file, (name, bytes)) in files.iter().enumerate() {
            let Some(text) = problems.check(plain::decode(name, bytes)) else { continue };
            let (first_row, first_unit) = (gold.len(), gold.unit_bounds.len());
            layout.read(&text, |row| {
                if row.starts_unit {
                    gold.unit_bounds.push(gold.len());
                }
                gold.texts.push_str(row.text);
                gold.text_bounds.push(gold.texts.len());
                let place = Place { file, unit: gold.unit_bounds.len() - 1 };
                if let Err(message) = row.last_columns().and_then(|columns| each(place, columns)) {
                    problems.push(Problem::at(name, row.line, message));
                }
            });
            let (rows, units) = (first_row..gold.len(), first_unit..gold.unit_bounds.len());
            gold.files.push(RowFile { name: name.to_owned(), rows, units });
        }
        gold.unit_bounds.push(gold.len());
        if gold.len() == 0 && problems.is_empty() {
            problems.push(Problem::new("the gold has no rows"));
        }
        problems.into_result(gold)
    }

    fn len(&self) -> usize {
        self.text_bounds.len() - 1
    }

    pub fn text(&self, row: usize) -> &str {
        &self.texts[self.text_bounds[row]..self.text_bounds[row + 1]]
    }

    /// The rows of each unit.
    pub fn unit_rows(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.unit_bounds.windows(2).map(|bounds| bounds[0]..bounds[1])
    }

    /// One unit's text, and each of its rows with its place in that text.
    pub fn unit_text(&self, unit: usize) -> (String, Vec<(usize, Range<usize>)>) {
        let rows = self.unit_bounds[unit]..self.unit_bounds[unit + 1];
        let (text, ranges) = spaced(rows.clone().map(|row| self.text(row)));
        (text, rows.zip(ranges).collect())
    }

    pub fn file_names(&self) -> Vec<String> {
        self.files.iter().map(|file| file.name.clone()).collect()
    }

    /// Sentences, numbered from 1 in each file. A file is a document, unless it is the whole gold.
    pub fn units(&self) -> Vec<Unit> {
        let unit = |file: &RowFile, number: usize| Unit {
            id: number.to_string(),
            file: file.name.clone(),
            document: if self.files.len() > 1 {
                file.name.clone()
            } else {
                format!("{}#{number}", file.name)
            },
        };
        self.files
            .iter()
            .flat_map(|file| (1..=file.units.len()).map(move |number| unit(file, number)))
            .collect()
    }

    /// A prediction in which every row ends with the same columns.
    pub fn sample(&self, columns: &[&str]) -> Files {
        let sample = |file: &RowFile| {
            let mut out = String::new();
            for unit in file.units.clone() {
                let rows = self.unit_bounds[unit]..self.unit_bounds[unit + 1];
                self.layout.write_unit(&mut out, rows.map(|row| self.text(row)), columns);
            }
            (file.name.clone(), out.into())
        };
        self.files.iter().map(sample).collect()
    }
}

/// A text without what may differ between two copies of it: letter case, spacing and quoting.
fn folded(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|&character| !character.is_whitespace() && character != '"')
        .flat_map(char::to_lowercase)
}

pub(crate) fn same_text(one: &str, other: &str) -> bool {
    one == other || folded(one).eq(folded(other))
}
