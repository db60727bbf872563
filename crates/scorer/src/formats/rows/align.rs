//! Checks that a prediction's rows, or the inputs' rows, are the gold's rows.

use super::layout::Row;
use super::{RowFile, Rows, same_text};
use crate::formats::plain;
use crate::pairing::{FileRules, pair_files};
use crate::problem::{Findings, quoted};
use crate::{Files, Problem, Problems};

/// So many rows running with another text are a shift, not a slip.
pub(crate) const SHIFT: usize = 10;

/// How one file's texts compare with the gold's.
#[derive(Default)]
struct Comparison {
    rows: usize,
    last_line: usize,
    first_extra_line: Option<usize>,
    differences: Problems,
    first_shift: Option<Problem>,
}

impl Rows {
    /// Calls `each` with the gold row's number and the last `N` columns of each of the prediction's rows.
    /// Unless `findings` gets an error, every gold row comes once, in order.
    pub fn align<const N: usize>(
        &self,
        prediction: &Files,
        findings: &mut Findings,
        mut each: impl FnMut(usize, [&str; N]) -> Result<(), String>,
    ) {
        let names: Vec<&str> = self.files.iter().map(|file| file.name.as_str()).collect();
        let mut differing = 0;
        for (file, pair) in
            self.files.iter().zip(pair_files(&names, prediction, FileRules::ALL_NEEDED, findings))
        {
            let Some((name, bytes)) = pair else { continue };
            let Some(text) = findings.errors.check(plain::decode(name, bytes)) else { continue };
            let mut faults = Problems::default();
            let comparison = self.compare(file, name, &text, |number, row| {
                if let Err(message) = row.last_columns().and_then(|columns| each(number, columns)) {
                    faults.push_with(|| Problem::at(name, row.line, message));
                }
            });
            if let Some(problem) = self.count_problem(file, name, &comparison).or(comparison.first_shift) {
                findings.errors.push(problem);
            }
            findings.errors.extend(faults);
            differing += comparison.differences.total();
            findings.warnings.extend(comparison.differences);
        }
        if differing == self.len() && findings.errors.is_empty() {
            findings
                .errors
                .push(Problem::new("no row has the expected text; is this a prediction for other data?"));
        }
    }

    /// One problem for each input file that is missing or differs from the gold.
    pub fn check_inputs(&self, inputs: &Files) -> Problems {
        let check = |file: &RowFile, name: &str, bytes: &[u8]| {
            let comparison = self.compare(file, name, &plain::decode(name, bytes)?, |_, _| {});
            let difference = || comparison.differences.iter().next().cloned();
            self.count_problem(file, name, &comparison).or_else(difference).map_or(Ok(()), Err)
        };
        let problem = |file: &RowFile| match inputs.get(&file.name) {
            Some(bytes) => check(file, &file.name, bytes).err(),
            // The input of a single gold file may have any name, so one file that fits is enough.
            None if self.files.len() == 1 => {
                let outcomes = inputs.iter().map(|(name, bytes)| check(file, name, bytes).err());
                outcomes.collect::<Option<Vec<_>>>()?.into_iter().next()
            }
            None => Some(Problem::in_file(&file.name, "the gold has this file, but the inputs do not")),
        };
        self.files.iter().filter(|_| !inputs.is_empty()).filter_map(problem).collect()
    }

    fn compare(
        &self,
        file: &RowFile,
        name: &str,
        text: &str,
        mut each: impl FnMut(usize, &Row<'_>),
    ) -> Comparison {
        let mut comparison = Comparison::default();
        let (mut run, mut run_start) = (0, (0, 0));
        self.layout.read(text, |row| {
            let number = file.rows.start + comparison.rows;
            comparison.rows += 1;
            comparison.last_line = row.line;
            if number >= file.rows.end {
                comparison.first_extra_line.get_or_insert(row.line);
                return;
            }
            each(number, row);
            if same_text(row.text, self.text(number)) {
                run = 0;
                return;
            }
            comparison.differences.push_with(|| {
                let texts = format!("expected the text {}, found {}", quoted(self.text(number).trim()), quoted(row.text.trim()));
                Problem::at(name, row.line, texts)
            });
            if run == 0 {
                run_start = (row.line, number);
            }
            run += 1;
            if run == SHIFT && comparison.first_shift.is_none() {
                let expected = quoted(self.text(run_start.1).trim());
                let message = format!(
                    "the rows are shifted or out of order: this one should be {expected}, and the next {} differ too",
                    SHIFT - 1
                );
                comparison.first_shift = Some(Problem::at(name, run_start.0, message));
            }
        });
        comparison
    }

    fn count_problem(&self, file: &RowFile, name: &str, comparison: &Comparison) -> Option<Problem> {
        if comparison.rows == file.rows.len() {
            return None;
        }
        let (line, first) = match (comparison.differences.iter().next(), comparison.first_extra_line) {
            (Some(difference), _) => {
                (difference.line, format!("the first to differ is here: {}", difference.message))
            }
            (None, Some(line)) => (Some(line), "the extra rows start here".to_owned()),
            (None, None) => {
                let next = quoted(self.text(file.rows.start + comparison.rows).trim());
                (Some(comparison.last_line + 1), format!("the file ends before {next}"))
            }
        };
        let message = format!("expected {} rows, found {}; {first}", file.rows.len(), comparison.rows);
        Some(Problem { file: Some(name.to_owned()), line, message })
    }
}
