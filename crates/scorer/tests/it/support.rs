//! Short ways to make a scorer, files and a report.

use tallyard_scorer::{Files, Report, Scorer};

/// A scorer from TOML, such as `preset = "conll"`.
#[track_caller]
pub fn scorer(settings: &str) -> Scorer {
    Scorer::from_table(&settings.parse().unwrap()).unwrap()
}

/// The message for settings that are refused.
#[track_caller]
pub fn settings_error(settings: &str) -> String {
    Scorer::from_table(&settings.parse().unwrap()).unwrap_err().to_string()
}

pub fn files(contents: &[(&str, &str)]) -> Files {
    contents.iter().map(|&(name, text)| (name.to_owned(), text.to_owned().into())).collect()
}

#[track_caller]
pub fn report(scorer: &Scorer, gold: &Files, prediction: &Files) -> Report {
    let gold = scorer.load_gold(gold).unwrap();
    let statistics = gold.validate(prediction).unwrap().score();
    assert_eq!(statistics.unit_count(), gold.units().len());
    scorer.report(&statistics, None)
}

/// The problems of a prediction that is refused, one on each line.
#[track_caller]
pub fn refusal(scorer: &Scorer, gold: &Files, prediction: &Files) -> String {
    scorer.load_gold(gold).unwrap().validate(prediction).unwrap_err().to_string()
}

/// The warnings of a prediction that is accepted, one on each line.
#[track_caller]
pub fn warnings(scorer: &Scorer, gold: &Files, prediction: &Files) -> String {
    scorer.load_gold(gold).unwrap().validate(prediction).unwrap().warnings().to_string()
}

#[track_caller]
pub fn assert_score(report: &Report, measure: &str, expected: f64) {
    let found = report.scores.get(measure);
    assert!(
        found.is_some_and(|found| (found - expected).abs() < 1e-9),
        "{measure} is {found:?}, not {expected}"
    );
}

/// Seeded and quick, and writes no file.
pub fn property_config(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
