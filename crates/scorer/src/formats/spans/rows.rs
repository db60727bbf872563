//! The lines of a token file, and the check that its rows follow the gold's.

use super::chunks::Scheme;
use super::{Place, Reading, Role};
use crate::formats::rows::{SHIFT, same_text};
use crate::problem::quoted;

pub(super) enum Line<'a> {
    Blank,
    DocumentStart,
    Comment,
    /// The first and the last word. They are the same word in a row of one column.
    Row {
        first: &'a str,
        last: &'a str,
        one_column: bool,
    },
}

/// Tokens may hold any other white space, such as a no-break space.
#[inline]
fn is_gap(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

impl<'a> Line<'a> {
    #[inline]
    pub fn of(line: &'a str) -> Self {
        let row = line.trim_ascii();
        let Some(first_gap) = row.bytes().position(is_gap) else {
            return match row {
                "" => Self::Blank,
                "-DOCSTART-" => Self::DocumentStart,
                _ => Self::Row { first: row, last: row, one_column: true },
            };
        };
        let last_gap = row.bytes().rposition(is_gap).unwrap_or(first_gap);
        let (first, last) = (&row[..first_gap], &row[last_gap + 1..]);
        match first {
            "-DOCSTART-" => Self::DocumentStart,
            "-X-" => Self::Blank,
            // CoNLL-U's `# key = value`, whose value may end in something like a tag.
            "#" if row.split_ascii_whitespace().nth(2) == Some("=") => Self::Comment,
            _ => Self::Row { first, last, one_column: false },
        }
    }
}

/// A hash sign also starts tokens, but their rows end in a tag.
#[inline]
pub(super) fn is_remark(first: &str, last: &str) -> bool {
    first.starts_with('#') && Scheme::Any.split(last).is_none()
}

/// Notes the rows whose token is not the gold's.
#[derive(Default)]
pub(super) struct Drift {
    /// The line and description of the first difference, and of the first in the current run.
    first: Option<(usize, String)>,
    run_start: (usize, String),
    run: usize,
    latest_row: usize,
    differing: usize,
    shift: Option<(usize, String)>,
}

impl Drift {
    pub fn note(&mut self, row: usize, line: usize, expected: &str, found: &str) {
        if self.shift.is_some() || same_text(expected, found) {
            return;
        }
        if self.run == 0 || row != self.latest_row + 1 {
            self.run = 0;
            self.run_start =
                (line, format!("expected the token {}, found {}", quoted(expected), quoted(found)));
            self.first.get_or_insert_with(|| self.run_start.clone());
        }
        self.latest_row = row;
        self.run += 1;
        self.differing += 1;
        if self.run == SHIFT {
            self.shift = Some(self.run_start.clone());
        }
    }

    /// `miscount` says how the numbers of rows differ, and at which line one side ran out.
    pub fn report(self, file: &str, rows: usize, miscount: Option<(usize, String)>, reading: &mut Reading) {
        if let Some((last_line, counts)) = miscount {
            match self.shift.or(self.first) {
                Some((line, difference)) => {
                    reading.refuse(Place::at(file, line), format!("{counts}: {difference}"))
                }
                None => reading.refuse(Place::at(file, last_line), counts),
            }
        } else if let Some((line, difference)) = self.shift {
            let message = format!("the rows are shifted from here on, {SHIFT} running: {difference}");
            reading.refuse(Place::at(file, line), message);
        } else if let Some((line, difference)) = self.first {
            if self.differing == rows {
                return reading
                    .refuse(Place::at(file, line), format!("no row has the expected token: {difference}"));
            }
            let outcome = if reading.role == Role::Input { "" } else { "; rows are matched by position" };
            let message = format!("{difference} (tokens that differ: {}){outcome}", self.differing);
            reading.warn(Place::at(file, line), message);
        }
    }
}
