//! Scorers for shared tasks.
//!
//! Statistics come first and scores second. A [`Scorer`] parses the [`Gold`] once. Each validated
//! [`Prediction`] is reduced to [`Statistics`], a few numbers for each unit, and every measure is a function
//! of a weighted set of units. Parts of a test set, intervals and significance tests never read text again.

pub mod agreement;
mod explanation;
mod files;
mod formats;
mod fractions;
mod kind;
mod kinds;
mod matching;
mod measure;
mod pairing;
mod presets;
mod problem;
mod report;
mod revelation;
mod scorer;
mod settings;
pub mod significance;
mod span;
mod statistics;
mod tallies;
pub mod worksheet;

pub use explanation::{Answer, Explanation, Mark, MarkedItem, Outcome, Segment, Side};
pub use files::{Files, base_name};
pub use kind::{Formula, Unit};
pub use kinds::candidates::{Candidate, Judgements};
pub use kinds::program;
pub use kinds::text::{RougeOptions, RougeScore, RougeTokenizer, RougeVariant, rouge};
pub use measure::Measure;
pub use presets::Preset;
pub use problem::{Problem, Problems};
pub use report::{Column, ColumnKind, Confusion, Counts, Report, Row, Scores, Table};
pub use scorer::{ColumnValue, Corpus, Folds, Gold, Prediction, Scorer, Sizes};
pub use settings::{SettingsError, nearest};
pub use statistics::{Columns, CorruptStatistics, Statistics};
