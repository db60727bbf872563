//! Parsed gold, and a prediction that was validated against it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::erased::{AnyGold, AnyPrediction};
use crate::formats::table::Items;
use crate::problem::Findings;
use crate::{Explanation, Files, Problem, Problems, Statistics, Unit};

/// Gold that was parsed once. A clone shares it.
#[derive(Clone)]
pub struct Gold {
    parsed: Arc<dyn AnyGold>,
    units: Arc<OnceLock<Vec<Unit>>>,
}

/// One unit's cell in a column of the gold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnValue {
    /// Without the spaces around it.
    pub text: String,
    /// In the unit's file.
    pub line: usize,
}

impl Gold {
    pub(super) fn new(parsed: Arc<dyn AnyGold>) -> Self {
        Self { parsed, units: Arc::default() }
    }

    /// In the order of the statistics' rows.
    pub fn units(&self) -> &[Unit] {
        self.units.get_or_init(|| self.parsed.units())
    }

    /// For a table, this is far cheaper than listing the [`units`](Self::units).
    pub fn unit_count(&self) -> usize {
        self.parsed.table_items().map_or_else(|| self.units().len(), Items::count)
    }

    /// Each unit's file and id.
    pub(crate) fn unit_names(&self) -> Vec<(&str, &str)> {
        match self.parsed.table_items() {
            Some(items) => items.names().collect(),
            None => self.units().iter().map(|unit| (unit.file.as_str(), unit.id.as_str())).collect(),
        }
    }

    /// Each unit's value in a further column of a gold that is a table, in the order of the units.
    pub fn column(&self, name: &str) -> Result<Vec<ColumnValue>, Problems> {
        let no_table =
            || Problem::new(format!("this gold is not a table with ids, so it has no column `{name}`"));
        self.parsed.table_items().ok_or_else(no_table)?.column(name)
    }

    /// The names that a prediction's files must have.
    pub fn expected_files(&self) -> Vec<String> {
        self.parsed.expected_files()
    }

    /// Reads a prediction. No message depends on the gold's labels. With one expected file, a lone file of
    /// any name is it.
    pub fn validate(&self, prediction: &Files) -> Result<Prediction, Problems> {
        if prediction.is_empty() {
            let expected = self.expected_files();
            let first = expected.first().map_or("", String::as_str);
            return Err(Problem::new(match expected.len() {
                0 | 1 => format!("there is no file to score; expected {first}"),
                count => format!("there is no file to score; expected {count} files, such as {first}"),
            })
            .into());
        }
        let mut findings = Findings::default();
        let parsed = self.parsed.clone().read_prediction(prediction, &mut findings);
        findings.errors.into_result(Prediction { gold: self.clone(), parsed, warnings: findings.warnings })
    }

    /// What has been judged so far, if this gold is made by judging candidates.
    pub fn judgements(&self) -> Option<&crate::Judgements> {
        self.parsed.judgements()
    }

    /// The best result that any prediction can reach.
    pub fn score_itself(&self) -> Result<Statistics, Problems> {
        self.parsed.score_itself()
    }

    /// A valid prediction, whose bytes are the same whatever the gold's labels are.
    pub fn sample_prediction(&self) -> Files {
        self.parsed.sample_prediction()
    }

    /// Where the participants' input files do not line up with this gold.
    pub fn check_inputs(&self, inputs: &Files) -> Problems {
        self.parsed.check_inputs(inputs)
    }

    /// The names of those files that carry this gold's answers, under any name and in any column.
    pub fn revealed_by(&self, files: &Files) -> Vec<String> {
        self.parsed.revealed_by(files)
    }
}

/// Shows nothing of the labels, which must stay out of logs.
impl fmt::Debug for Gold {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Gold").finish_non_exhaustive()
    }
}

/// A valid prediction. Scoring it cannot fail.
pub struct Prediction {
    gold: Gold,
    parsed: Box<dyn AnyPrediction>,
    warnings: Problems,
}

impl Prediction {
    pub fn warnings(&self) -> &Problems {
        &self.warnings
    }

    /// The distinct sentences that it proposes to the judges. Other kinds have none.
    pub fn candidates(&self) -> Vec<crate::Candidate> {
        self.parsed.candidates()
    }

    /// Under a program every measure is undefined here, since only [`Program::run`](crate::program::Program::run)
    /// can score.
    pub fn score(&self) -> Statistics {
        self.parsed.score()
    }

    /// The gold and predicted answers of the unit at this place in [`Gold::units`], marked as they were scored.
    /// With `sizes`, the prediction is the largest size's.
    ///
    /// # Panics
    /// If the gold has no such unit.
    pub fn explain(&self, unit: usize) -> Explanation {
        assert!(unit < self.gold.unit_count(), "the gold has no unit {unit}");
        self.parsed.explain(unit)
    }
}

impl fmt::Debug for Prediction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Prediction").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}
