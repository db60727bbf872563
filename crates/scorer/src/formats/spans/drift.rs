//! The check that a token file's rows follow the gold's.

use super::{Place, Reading, Role};
use crate::formats::rows::{SHIFT, same_text};
use crate::problem::quoted;

#[derive(Clone, Copy, Default)]
pub(super) struct Difference<'a> {
    pub line: usize,
    pub expected: &'a str,
    pub found: &'a str,
}

impl std::fmt::Display for Difference<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "expected the token {}, found {}", quoted(self.expected), quoted(self.found))
    }
}

/// Notes the rows whose token is not the gold's.
#[derive(Default)]
pub(super) struct Drift<'a> {
    first: Option<Difference<'a>>,
    run_start: Difference<'a>,
    run: usize,
    latest_row: usize,
    differing: usize,
    shift: Option<Difference<'a>>,
}

impl<'a> Drift<'a> {
    pub fn note(&mut self, row: usize, difference: Difference<'a>) {
        if self.shift.is_some() || same_text(difference.expected, difference.found) {
            return;
        }
        if self.run == 0 || row != self.latest_row + 1 {
            (self.run, self.run_start) = (0, difference);
            self.first.get_or_insert(difference);
        }
        self.latest_row = row;
        self.run += 1;
        self.differing += 1;
        if self.run == SHIFT {
            self.shift = Some(self.run_start);
        }
    }

    /// `miscount` has the line at which one side ran out, and says how the numbers of rows differ.
    pub fn report(self, file: &str, rows: usize, miscount: Option<(usize, String)>, reading: &mut Reading) {
        let Some(difference) = self.shift.or(self.first) else {
            if let Some((line, counts)) = miscount {
                reading.refuse(Place::at(file, line), counts);
            }
            return;
        };
        let place = Place::at(file, difference.line);
        if let Some((_, counts)) = miscount {
            reading.refuse(place, format!("{counts}: {difference}"));
        } else if self.shift.is_some() {
            reading
                .refuse(place, format!("the rows are shifted from here on, {SHIFT} running: {difference}"));
        } else if self.differing == rows {
            reading.refuse(place, format!("no row has the expected token: {difference}"));
        } else {
            let outcome = if reading.role == Role::Input { "" } else { "; rows are matched by position" };
            reading.warn(place, format!("{difference} (tokens that differ: {}){outcome}", self.differing));
        }
    }
}
