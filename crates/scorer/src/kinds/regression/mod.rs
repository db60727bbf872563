//! A number for each item of a table.

mod correlation;
mod resampling;

use crate::formats::table::{Cell, Items, KeyedTable, TABLE_FILES};
use crate::fractions::ratio;
use crate::kind::{Kind, Restated};
use crate::problem::Findings;
use crate::revelation::most_common;
use crate::settings::Settings;
use crate::statistics::StatisticsBuilder;
use crate::worksheet::Worksheet;
use crate::{
    Answer, Columns, Explanation, Files, Formula, MarkedItem, Measure, Outcome, Problem, Problems,
    SettingsError, Statistics, Unit,
};

const ITEMS: &str = "items";
const GOLD: &str = "gold";
const PREDICTED: &str = "predicted";
const ABSOLUTE_ERROR: &str = "absolute error";
const SQUARED_ERROR: &str = "squared error";

/// Sums of squares stay finite below this.
const LARGEST: f64 = 1e100;

pub(crate) struct Regression {
    table: KeyedTable,
}

pub(crate) struct Gold {
    items: Items,
    values: Vec<f64>,
}

fn read_number(cell: Cell<'_>) -> Result<f64, String> {
    let number = cell.number()?;
    if number.abs() > LARGEST {
        return Err(format!("{number:e} is too large; the limit is {LARGEST:e}"));
    }
    Ok(number)
}

/// It falls to 0 at an error of one standard deviation of the gold, which is what a constant guess makes.
fn credit(error: f64, deviation: f64) -> f64 {
    if error == 0.0 { 1.0 } else { (1.0 - error / deviation).max(0.0) }
}

fn deviation(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
}

impl Kind for Regression {
    type Gold = Gold;
    type Prediction = Vec<f64>;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        Ok(Self { table: KeyedTable::from_settings(settings, "score_column", "score")? })
    }

    fn measures(&self) -> Vec<Measure> {
        let constant = "Undefined if either side is constant";
        vec![
            Measure::new("spearman", "`pearson` of the ranks; equal values share their mean rank", constant)
                .agrees_with("SciPy `spearmanr`"),
            Measure::new(
                "pearson",
                "The covariance divided by the product of the standard deviations",
                constant,
            )
            .agrees_with("SciPy `pearsonr`"),
            Measure::new("rmse", "The square root of the mean squared error", "Undefined")
                .agrees_with("scikit-learn `root_mean_squared_error`")
                .lower_is_better(),
            Measure::new("mae", "The mean absolute error", "Undefined")
                .agrees_with("scikit-learn `mean_absolute_error`")
                .lower_is_better(),
        ]
    }

    fn default_files(&self) -> &'static str {
        TABLE_FILES
    }

    fn describe_format(&self) -> String {
        self.table.describe("a number, written without thousands separators")
    }

    fn load_gold(&self, files: &Files) -> Result<Gold, Problems> {
        let (items, values) = self.table.load_gold(files, read_number)?;
        Ok(Gold { items, values })
    }

    fn units(&self, gold: &Gold) -> Vec<Unit> {
        gold.items.units()
    }

    fn table_items(gold: &Gold) -> Option<&Items> {
        Some(&gold.items)
    }

    fn expected_files(&self, gold: &Gold) -> Vec<String> {
        gold.items.file_names()
    }

    fn read_prediction(&self, gold: &Gold, files: &Files, findings: &mut Findings) -> Vec<f64> {
        let values = self.table.align(&gold.items, files, findings, read_number);
        if values.iter().all(|&value| value == values[0]) {
            findings
                .warnings
                .push(Problem::new("every item has the same score, so the correlations are undefined"));
        }
        values
    }

    fn score(&self, gold: &Gold, prediction: &Vec<f64>) -> Statistics {
        let mut builder = StatisticsBuilder::default();
        let columns =
            [ITEMS, GOLD, PREDICTED, ABSOLUTE_ERROR, SQUARED_ERROR].map(|tally| builder.column("", tally));
        for (&gold, &predicted) in gold.values.iter().zip(prediction) {
            let error = predicted - gold;
            for (column, value) in columns.into_iter().zip([1.0, gold, predicted, error.abs(), error * error])
            {
                builder.add(column, value);
            }
            builder.end_unit();
        }
        builder.finish()
    }

    fn explain(&self, gold: &Gold, prediction: &Vec<f64>, unit: usize) -> Explanation {
        let (expected, predicted) = (gold.values[unit], prediction[unit]);
        let mark = Outcome { credit: credit((predicted - expected).abs(), deviation(&gold.values)) }.mark();
        let [expected, predicted] = [expected, predicted].map(|number| Answer::new("", number.to_string()));
        Explanation { text: None, items: vec![MarkedItem::pair(mark, expected, predicted)] }
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        let [gold, error] = [GOLD, ABSOLUTE_ERROR].map(|tally| statistics.columns().find("", tally));
        let deviation = deviation(&statistics.map_units(|row| gold.of(row)));
        statistics.map_units(|row| credit(error.of(row), deviation))
    }

    fn score_itself(&self, gold: &Gold) -> Result<Statistics, Problems> {
        Ok(self.score(gold, &gold.values))
    }

    fn worksheet(&self) -> Option<Worksheet> {
        Some(self.table.worksheet(None))
    }

    fn sample_prediction(&self, gold: &Gold) -> Files {
        self.table.sample(&gold.items, "0")
    }

    fn check_inputs(&self, gold: &Gold, inputs: &Files) -> Problems {
        self.table.check_inputs(&gold.items, inputs)
    }

    fn revealed_by(&self, gold: &Gold, files: &Files) -> Vec<String> {
        let common = most_common(gold.values.iter().map(|value| value.to_bits())).map(f64::from_bits);
        let is_answer = |item: usize, cell: Cell<'_>| cell.number() == Ok(gold.values[item]);
        self.table.revealed_by(&gold.items, files, |item| Some(gold.values[item]) == common, is_answer)
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        let mean = |tally| {
            let [sum, items] = [tally, ITEMS].map(|tally| columns.find("", tally));
            move |totals: &[f64]| ratio(sum.of(totals), items.of(totals))
        };
        match measure {
            "rmse" => {
                let mean_square = mean(SQUARED_ERROR);
                Some(Box::new(move |totals| mean_square(totals).map(f64::sqrt)))
            }
            "mae" => Some(Box::new(mean(ABSOLUTE_ERROR))),
            _ => resampling::formula(columns),
        }
    }

    /// Pearson's correlation comes this way too: from sums of squares it would cancel to noise.
    fn measure_units(&self, measure: &str, statistics: &Statistics, weights: Option<&[f64]>) -> Option<f64> {
        let weight = |unit: usize| weights.map_or(1.0, |weights| weights[unit]);
        let units: Vec<usize> = (0..statistics.unit_count()).filter(|&unit| weight(unit) > 0.0).collect();
        let weights: Vec<f64> = units.iter().copied().map(weight).collect();
        let sides = sides(statistics, &units);
        match measure {
            "spearman" => {
                correlation::spearman(&sides.map(|side| correlation::Ranking::new(&side)), &weights)
            }
            _ => correlation::pearson(&sides[0], &sides[1], &weights),
        }
    }

    fn restate(&self, measure: &str, statistics: &Statistics, units: &[usize]) -> Option<Restated> {
        match measure {
            "spearman" | "pearson" => resampling::restate(sides(statistics, units), measure == "spearman"),
            _ => None,
        }
    }
}

/// The gold and the predicted scores of these units.
fn sides(statistics: &Statistics, units: &[usize]) -> [Vec<f64>; 2] {
    [GOLD, PREDICTED].map(|tally| {
        let column = statistics.columns().find("", tally);
        units.iter().map(|&unit| statistics.value(unit, column)).collect()
    })
}
