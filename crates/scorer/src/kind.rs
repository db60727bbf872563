//! What a kind of task must provide. `docs/adding-a-kind.md` walks through it.

use crate::agreement::{Annotation, Annotations};
use crate::formats::table::Items;
use crate::problem::Findings;
use crate::settings::Settings;
use crate::worksheet::Worksheet;
use crate::{Columns, Explanation, Files, MarkedItem, Measure, Problems, Report, SettingsError, Statistics};

/// The smallest part of the gold that is scored by itself: an item, a sentence or a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// Unique within its file.
    pub id: String,
    pub file: String,
    /// Units with the same document stay together when the gold is split.
    pub document: String,
}

/// One measure as a function of weighted column totals. All look-ups by name are done beforehand.
pub type Formula = Box<dyn Fn(&[f64]) -> Option<f64> + Send + Sync>;

/// Statistics whose column totals give a measure that the stored ones do not.
pub(crate) struct Restated {
    /// [`Kind::formula`] must know these columns.
    pub statistics: Statistics,
    /// The measure from one weight for each row, where the totals give it only while every weight is 1.
    pub of_weights: Option<Formula>,
}

/// A kind of task, with its settings.
pub(crate) trait Kind: Sized + Send + Sync + 'static {
    type Gold: Send + Sync + 'static;
    type Prediction: Send + Sync + 'static;

    /// Reads `format` and the kind's options. `preset`, `kind`, `files` and `primary` are read elsewhere.
    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError>;

    /// Itself, if it is an organizer's program.
    fn program(&self) -> Option<&crate::program::Program> {
        None
    }

    /// The first is primary unless the table names another.
    fn measures(&self) -> Vec<Measure>;

    /// The default of the `files` setting, such as `*.{ann,txt}`.
    fn default_files(&self) -> &'static str;

    /// The names of files that lie beside the gold and are loaded with it, although they hold no answers.
    fn companions(&self) -> &'static [&'static str] {
        &[]
    }

    /// Markdown that tells participants what to send.
    fn describe_format(&self) -> String;

    /// `files` is never empty. Gold that would have no unit must be refused.
    fn load_gold(&self, files: &Files) -> Result<Self::Gold, Problems>;

    /// In the order of the statistics' rows. Called at most once, and only on demand.
    fn units(&self, gold: &Self::Gold) -> Vec<Unit>;

    /// The gold's items, if it is a table with ids.
    fn table_items(_gold: &Self::Gold) -> Option<&Items> {
        None
    }

    fn expected_files(&self, gold: &Self::Gold) -> Vec<String>;

    /// Reads and validates. The result is dropped if `findings` has an error. No finding may depend on the
    /// gold's labels.
    fn read_prediction(&self, gold: &Self::Gold, files: &Files, findings: &mut Findings) -> Self::Prediction;

    fn score(&self, gold: &Self::Gold, prediction: &Self::Prediction) -> Statistics;

    /// One unit's answers, marked by the pairing that [`score`](Self::score) uses. The unit exists.
    fn explain(&self, gold: &Self::Gold, prediction: &Self::Prediction, unit: usize) -> Explanation;

    /// For each unit, from 0 to 1 for no error. It must ignore columns that it does not know.
    fn credits(&self, statistics: &Statistics) -> Vec<f64>;

    /// The best result that any prediction can reach.
    fn score_itself(&self, gold: &Self::Gold) -> Result<Statistics, Problems>;

    /// A valid prediction whose bytes do not depend on the gold's labels.
    fn sample_prediction(&self, gold: &Self::Gold) -> Files;

    /// How a system reads this kind's training data and answers its inputs, if that can be said in general.
    fn worksheet(&self) -> Option<Worksheet> {
        None
    }

    /// The labels for "yes" and "no", if the task is to choose between two such.
    fn yes_and_no(&self) -> Option<[&str; 2]> {
        None
    }

    /// Where the participants' input files do not line up with the gold.
    fn check_inputs(&self, _gold: &Self::Gold, _inputs: &Files) -> Problems {
        Problems::default()
    }

    /// The names of the files that carry the gold's answers.
    fn revealed_by(&self, _gold: &Self::Gold, _files: &Files) -> Vec<String> {
        Vec::new()
    }

    /// The gold as one annotator's work, if agreement can be measured on this kind.
    fn annotations(&self, _gold: &Self::Gold) -> Option<Annotations> {
        None
    }

    /// Pairs two annotators' answers to one unit, with the first in the place of the gold.
    fn compare_annotations(&self, one: &Annotation, other: &Annotation) -> Vec<MarkedItem> {
        one.compare_items(other)
    }

    /// For a kind whose gold grows as people judge what the systems propose.
    fn judgements(_gold: &Self::Gold) -> Option<&crate::Judgements> {
        None
    }

    /// What a prediction of such a kind brings to the judges.
    fn candidates(_prediction: &Self::Prediction) -> Vec<crate::Candidate> {
        Vec::new()
    }

    /// `None` sends the measure to [`measure_units`](Self::measure_units). Not called for a whole-set-only one.
    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula>;

    /// The slow path, for a measure that column totals cannot give.
    fn measure_units(
        &self,
        _measure: &str,
        _statistics: &Statistics,
        _weights: Option<&[f64]>,
    ) -> Option<f64> {
        None
    }

    /// For significance tests of a measure that takes the slow path: one row for each of `units`, in order.
    fn restate(&self, _measure: &str, _statistics: &Statistics, _units: &[usize]) -> Option<Restated> {
        None
    }

    /// Counts, tables and confusion matrix. The caller fills in the scores.
    fn details(&self, _columns: &Columns, _totals: &[f64]) -> Report {
        Report::default()
    }
}
