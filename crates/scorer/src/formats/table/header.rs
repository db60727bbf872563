//! Finds the wanted columns among a header's names, below any title rows.

use csv::StringRecord;

use super::{Row, Sink, Source, unpadded};
use crate::problem::quoted;
use crate::{Problem, nearest};

/// How many rows that are not empty may come before the header.
pub(super) const MOST_TITLE_ROWS: usize = 20;

/// Letter case and the choice of space, hyphen or underscore do not matter.
fn same_name(found: &str, wanted: &str) -> bool {
    let folded = |name| {
        str::chars(name).flat_map(char::to_lowercase).map(|c| if c == ' ' || c == '-' { '_' } else { c })
    };
    folded(unpadded(found)).eq(folded(wanted))
}

/// The position of a wanted name. An exact spelling wins over any other.
pub(crate) fn locate<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    wanted: &str,
) -> Result<usize, String> {
    for matches in [|found: &str, wanted: &str| found == wanted, same_name] {
        let mut found = names.clone().enumerate().filter(|(_, name)| matches(name, wanted));
        match (found.next(), found.next()) {
            (Some((position, _)), None) => return Ok(position),
            (Some(_), Some(_)) => return Err(format!("`{wanted}` appears twice")),
            (None, _) => {}
        }
    }
    Err(match nearest(wanted, names.clone()) {
        Some(near) => format!("`{wanted}` is missing; is {} meant to be it?", quoted(near)),
        None => format!(
            "`{wanted}` is missing; found {}",
            names.take(8).map(quoted).collect::<Vec<_>>().join(", ")
        ),
    })
}

/// How many of the wanted names a record has.
pub(super) fn likeness(record: &StringRecord, wanted: &[&str]) -> usize {
    wanted.iter().filter(|wanted| record.iter().any(|name| same_name(name, wanted))).count()
}

/// Turns the records of a text file or a sheet into rows: first titles, then the header, then data.
pub(super) struct Grid<'a> {
    file: &'a str,
    wanted: &'a [&'a str],
    decimal_comma: bool,
    /// Empty until the header is found.
    positions: Vec<usize>,
    width: usize,
    titles: Vec<(usize, StringRecord)>,
}

impl<'a> Grid<'a> {
    pub fn new(file: &'a str, wanted: &'a [&'a str], decimal_comma: bool) -> Self {
        Self { file, wanted, decimal_comma, positions: Vec::new(), width: 0, titles: Vec::new() }
    }

    pub fn push(&mut self, line: usize, record: &StringRecord, sink: Sink<'_>) -> Result<(), Problem> {
        let Some(last) = (0..record.len()).rfind(|&position| !record[position].trim().is_empty()) else {
            return Ok(());
        };
        if self.positions.is_empty() {
            if likeness(record, self.wanted) == self.wanted.len() {
                self.positions = self.locate_all(line, record)?;
                self.width = last + 1;
                return Ok(());
            }
            self.titles.push((line, record.clone()));
            return if self.titles.len() > MOST_TITLE_ROWS { self.finish() } else { Ok(()) };
        }
        sink(if last < self.width {
            let source = Source::Record { record, decimal_comma: self.decimal_comma };
            Ok(Row { line, source, positions: &self.positions })
        } else {
            let counts = format!("expected {} columns as in the header, found {}", self.width, last + 1);
            Err(Problem::at(self.file, line, counts + "; put quotes around a value that holds the separator"))
        });
        Ok(())
    }

    /// Fails if there was no header, and then explains the row that came closest.
    pub fn finish(&self) -> Result<(), Problem> {
        if !self.positions.is_empty() {
            return Ok(());
        }
        match self.titles.iter().rev().max_by_key(|(_, record)| likeness(record, self.wanted)) {
            Some((line, record)) => self.locate_all(*line, record).map(drop),
            None => Err(Problem::in_file(self.file, "this file is empty")),
        }
    }

    fn locate_all(&self, line: usize, record: &StringRecord) -> Result<Vec<usize>, Problem> {
        let positions = self.wanted.iter().map(|wanted| locate(record.iter(), wanted));
        positions.collect::<Result<_, _>>().map_err(|cause| {
            let names = self.wanted.join("` and `");
            Problem::at(self.file, line, format!("expected a header row with `{names}`, but {cause}"))
        })
    }
}
