//! Hides a kind's types behind objects, so that the public types have no parameters.

use std::sync::Arc;

use crate::agreement::{Annotation, Annotations};
use crate::formats::table::Items;
use crate::kind::{Kind, Restated};
use crate::problem::Findings;
use crate::settings::Settings;
use crate::worksheet::Worksheet;
use crate::{
    Columns, Explanation, Files, Formula, Gold, MarkedItem, Measure, Problems, Report, SettingsError,
    Statistics, Unit,
};

pub(crate) type Build = fn(&mut Settings) -> Result<Arc<dyn AnyKind>, SettingsError>;

pub(crate) fn build<K: Kind>(settings: &mut Settings) -> Result<Arc<dyn AnyKind>, SettingsError> {
    Ok(Arc::new(Erased(K::from_settings(settings)?)))
}

pub(crate) trait AnyKind: Send + Sync {
    fn program(&self) -> Option<&crate::program::Program> {
        None
    }
    fn measures(&self) -> Vec<Measure>;
    fn default_files(&self) -> &'static str;
    fn companions(&self) -> &'static [&'static str];
    fn describe_format(&self) -> String;
    fn worksheet(&self) -> Option<Worksheet>;
    fn yes_and_no(&self) -> Option<[&str; 2]>;
    fn load_gold(self: Arc<Self>, files: &Files) -> Result<Arc<dyn AnyGold>, Problems>;
    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula>;
    fn measure_units(&self, measure: &str, statistics: &Statistics, weights: Option<&[f64]>) -> Option<f64>;
    fn restate(&self, measure: &str, statistics: &Statistics, units: &[usize]) -> Option<Restated>;
    fn details(&self, columns: &Columns, totals: &[f64]) -> Report;
    fn credits(&self, statistics: &Statistics) -> Vec<f64>;
    fn annotations(self: Arc<Self>, files: &Files) -> Result<Option<(Gold, Annotations)>, Problems>;
    fn compare_annotations(&self, one: &Annotation, other: &Annotation) -> Vec<MarkedItem>;
}

pub(crate) trait AnyPrediction: Send + Sync {
    fn score(&self) -> Statistics;
    fn explain(&self, unit: usize) -> Explanation;
    fn candidates(&self) -> Vec<crate::Candidate> {
        Vec::new()
    }
}

pub(crate) trait AnyGold: Send + Sync {
    fn units(&self) -> Vec<Unit>;
    fn table_items(&self) -> Option<&Items>;
    fn expected_files(&self) -> Vec<String>;
    fn read_prediction(self: Arc<Self>, files: &Files, findings: &mut Findings) -> Box<dyn AnyPrediction>;
    fn score_itself(&self) -> Result<Statistics, Problems>;
    fn sample_prediction(&self) -> Files;
    fn check_inputs(&self, inputs: &Files) -> Problems;
    fn revealed_by(&self, files: &Files) -> Vec<String>;
    fn judgements(&self) -> Option<&crate::Judgements> {
        None
    }
}

pub(super) struct Erased<K>(pub K);

impl<K: Kind> AnyKind for Erased<K> {
    fn program(&self) -> Option<&crate::program::Program> {
        self.0.program()
    }

    fn measures(&self) -> Vec<Measure> {
        self.0.measures()
    }

    fn default_files(&self) -> &'static str {
        self.0.default_files()
    }

    fn companions(&self) -> &'static [&'static str] {
        self.0.companions()
    }

    fn describe_format(&self) -> String {
        self.0.describe_format()
    }

    fn worksheet(&self) -> Option<Worksheet> {
        self.0.worksheet()
    }

    fn yes_and_no(&self) -> Option<[&str; 2]> {
        self.0.yes_and_no()
    }

    fn load_gold(self: Arc<Self>, files: &Files) -> Result<Arc<dyn AnyGold>, Problems> {
        Ok(Arc::new(Loaded { gold: self.0.load_gold(files)?, kind: self }))
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        self.0.formula(measure, columns)
    }

    fn measure_units(&self, measure: &str, statistics: &Statistics, weights: Option<&[f64]>) -> Option<f64> {
        self.0.measure_units(measure, statistics, weights)
    }

    fn restate(&self, measure: &str, statistics: &Statistics, units: &[usize]) -> Option<Restated> {
        self.0.restate(measure, statistics, units)
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        self.0.details(columns, totals)
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        self.0.credits(statistics)
    }

    fn annotations(self: Arc<Self>, files: &Files) -> Result<Option<(Gold, Annotations)>, Problems> {
        let gold = self.0.load_gold(files)?;
        let annotations = self.0.annotations(&gold);
        Ok(annotations.map(|annotations| (Gold::new(Arc::new(Loaded { gold, kind: self })), annotations)))
    }

    fn compare_annotations(&self, one: &Annotation, other: &Annotation) -> Vec<MarkedItem> {
        self.0.compare_annotations(one, other)
    }
}

struct Loaded<K: Kind> {
    kind: Arc<Erased<K>>,
    gold: K::Gold,
}

impl<K: Kind> AnyGold for Loaded<K> {
    fn judgements(&self) -> Option<&crate::Judgements> {
        K::judgements(&self.gold)
    }

    fn units(&self) -> Vec<Unit> {
        self.kind.0.units(&self.gold)
    }

    fn table_items(&self) -> Option<&Items> {
        K::table_items(&self.gold)
    }

    fn expected_files(&self) -> Vec<String> {
        self.kind.0.expected_files(&self.gold)
    }

    fn read_prediction(self: Arc<Self>, files: &Files, findings: &mut Findings) -> Box<dyn AnyPrediction> {
        let prediction = self.kind.0.read_prediction(&self.gold, files, findings);
        Box::new(Validated { loaded: self, prediction })
    }

    fn score_itself(&self) -> Result<Statistics, Problems> {
        self.kind.0.score_itself(&self.gold)
    }

    fn sample_prediction(&self) -> Files {
        self.kind.0.sample_prediction(&self.gold)
    }

    fn check_inputs(&self, inputs: &Files) -> Problems {
        self.kind.0.check_inputs(&self.gold, inputs)
    }

    fn revealed_by(&self, files: &Files) -> Vec<String> {
        self.kind.0.revealed_by(&self.gold, files)
    }
}

struct Validated<K: Kind> {
    loaded: Arc<Loaded<K>>,
    prediction: K::Prediction,
}

impl<K: Kind> AnyPrediction for Validated<K> {
    fn candidates(&self) -> Vec<crate::Candidate> {
        K::candidates(&self.prediction)
    }

    fn score(&self) -> Statistics {
        self.loaded.kind.0.score(&self.loaded.gold, &self.prediction)
    }

    fn explain(&self, unit: usize) -> Explanation {
        self.loaded.kind.0.explain(&self.loaded.gold, &self.prediction, unit)
    }
}
