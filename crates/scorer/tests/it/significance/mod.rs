//! Intervals, tests and groups.

mod conformance;
mod simulation;

use std::fmt::Display;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use tallyard_scorer::significance::{Interval, Resampler, System, Untestable, groups};
use tallyard_scorer::{Files, Gold, Scorer};

use crate::support::{files, scorer};

/// Seeded numbers from 0 to 1.
fn uniform(seed: u64) -> impl FnMut() -> f64 {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    move || f64::from(random.next_u32()) / 2_f64.powi(32)
}

fn table(values: impl IntoIterator<Item: Display>) -> Files {
    let rows: String = values.into_iter().enumerate().map(|(id, it)| format!("{id},{it},{it}\n")).collect();
    files(&[("a.csv", &format!("id,label,score\n{rows}"))])
}

struct Task {
    gold: Gold,
    resampler: Resampler,
}

impl Task {
    fn new(scorer: &Scorer, gold: &Files) -> Self {
        let gold = scorer.load_gold(gold).unwrap();
        Self { resampler: Resampler::new(scorer, gold.units().len(), None), gold }
    }

    fn measuring(measure: &str, gold: impl IntoIterator<Item: Display>) -> Self {
        let preset =
            if ["accuracy", "macro_f1"].contains(&measure) { "classification" } else { "regression" };
        Self::new(&scorer(&format!("preset = '{preset}'\nprimary = '{measure}'")), &table(gold))
    }

    fn prepare(&self, prediction: &Files) -> Result<System, Untestable> {
        self.resampler.prepare(&self.gold.validate(prediction).unwrap().score())
    }

    fn system(&self, values: impl IntoIterator<Item: Display>) -> System {
        self.prepare(&table(values)).unwrap()
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[test]
fn on_accuracy_the_test_is_the_sign_test_and_the_interval_is_binomial() {
    let task = Task::measuring("accuracy", [1; 100]);
    let one = task.system((0..100).map(|item| u8::from(item < 80)));
    let other = task.system((0..100).map(|item| u8::from((8..82).contains(&item))));
    let comparison = task.resampler.compare(&one, &other);
    assert_near(comparison.difference, 0.06, 1e-12);
    // Ten items differ, eight to two.
    assert_near(comparison.p_value, 2.0 * (1.0 + 10.0 + 45.0) / 1024.0, 0.01);
    assert_eq!(comparison.p_value, task.resampler.p_value(&other, &one));
    assert_near(one.interval().low, 0.72, 0.011);
    assert_near(one.interval().high, 0.88, 0.011);
    assert_near(comparison.interval.unwrap().low, 0.0, 0.011);
    assert_near(comparison.interval.unwrap().high, 0.12, 0.011);
}

/// Results are stored under their signature, so the stream may change only with it.
#[test]
fn the_signature_fixes_the_random_stream() {
    let task = Task::measuring("mae", [0; 20]);
    let (one, other) = (task.system(0..20), task.system((0..20).map(|item| item * 7 % 23)));
    let comparison = task.resampler.compare(&one, &other);
    let signature = task.resampler.signature(comparison.samples);
    assert!(signature.starts_with("tested:mae|resampled:units|samples:10000|seed:12345|"), "{signature}");
    assert_eq!((comparison.p_value * 10_001.0).round(), 3396.0);
    assert_eq!(one.interval(), Interval { low: 7.0, high: 12.05 });
}

#[test]
fn differences_that_only_rounding_parts_are_ties() {
    let mut random = uniform(1);
    let gold: Vec<f64> = (0..30).map(|_| random()).collect();
    let predicted: Vec<f64> = gold.iter().map(|value| value + random()).collect();
    for measure in ["rmse", "mae"] {
        let task = Task::measuring(measure, &gold);
        let (one, other) = (task.system(&predicted), task.system([7.3].iter().chain(&predicted[1..])));
        // Swapping the one item that differs only turns the difference round.
        assert_eq!(task.resampler.p_value(&one, &other), 1.0);
        assert_eq!(task.resampler.compare(&one, &one).interval, Some(Interval { low: 0.0, high: 0.0 }));
    }
}

#[test]
fn a_correlation_does_not_tell_a_system_from_itself_on_another_scale() {
    let mut random = uniform(2);
    let gold: Vec<f64> = (0..30).map(|_| random()).collect();
    let predicted: Vec<f64> = gold.iter().map(|value| value + random()).collect();
    type Rescale = fn(&f64) -> f64;
    let rescaled: [(&str, Rescale); 2] = [("pearson", |it| 100.0 * it + 5.0), ("spearman", |it| it.exp())];
    for (measure, rescale) in rescaled {
        let task = Task::measuring(measure, &gold);
        let (one, other) = (task.system(&predicted), task.system(predicted.iter().map(rescale)));
        assert_eq!(task.resampler.p_value(&one, &other), 1.0);
        assert!(task.resampler.p_value(&one, &task.system(&gold)) < 0.01);
        assert_eq!(task.prepare(&table([1; 30])).err(), Some(Untestable::Undefined));
    }
}

#[test]
fn systems_may_use_different_labels_and_more_than_are_kept() {
    let task = Task::measuring("macro_f1", (0..90).map(|item| item % 45));
    let one = task.system((0..90).map(|item| if item < 70 { item % 45 } else { (item + 1) % 45 }));
    let other = task.system((0..90).map(|item| if item < 30 { item } else { 100 + item }));
    assert!(one.bytes() < 200_000, "{}", one.bytes());
    assert_eq!(task.resampler.p_value(&one, &other), 1.0 / 10_001.0);
    assert_eq!(task.resampler.p_value(&other, &other), 1.0);
    assert!(one.interval().low <= one.score() && one.score() <= one.interval().high);
}

#[test]
fn only_the_columns_that_the_measure_reads_are_summed() {
    let task =
        Task::new(&scorer("preset = 'classification'\npositive = 1"), &table((0..20).map(|it| it % 4)));
    let system = task.system((0..20).map(|item| item % 3));
    // The bootstrap's scores, and the positive label's three columns.
    assert_eq!(system.bytes() / 80_000, 4);
}

#[test]
fn a_whole_set_measure_is_tested_through_its_twin() {
    let scorer = scorer("preset = 'defteval-3'\npositive = 'AKA'");
    assert_eq!(Resampler::new(&scorer, 1, None).measure().name, "macro_f1");
}

#[test]
fn an_empty_part_and_statistics_of_another_gold_are_untestable() {
    let scorer = scorer("preset = 'classification'");
    let statistics = scorer.load_gold(&table([1, 2])).unwrap().score_itself().unwrap();
    let refusal = |units, part| Resampler::new(&scorer, units, part).prepare(&statistics).err();
    assert_eq!(refusal(2, Some(&[0.0, 0.0])), Some(Untestable::Undefined));
    assert_eq!(refusal(3, None), Some(Untestable::OtherGold { expected: 3, found: 2 }));
}

fn shown(count: usize, p_value: impl FnMut(usize, usize) -> f64) -> String {
    groups(count, p_value).iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn groups_are_the_longest_runs_without_a_significant_pair() {
    assert_eq!(shown(0, |_, _| 1.0), "");
    assert_eq!(shown(3, |_, _| 1.0), "1 1 1");
    assert_eq!(shown(3, |_, _| 0.001), "1 2 3");
    assert_eq!(shown(5, |better, worse| if worse - better > 2 { 0.001 } else { 0.5 }), "1 1–2 1–3 2–3 3");
    assert_eq!(shown(4, |better, worse| if (better, worse) == (1, 2) { 0.001 } else { 0.5 }), "1 1 2 2");
}

#[test]
fn a_p_value_is_significant_by_its_rank_among_all_pairs() {
    assert_eq!(shown(2, |_, _| 0.04), "1 2");
    assert_eq!(shown(3, |_, _| 0.04), "1 2 3");
    assert_eq!(shown(3, |better, worse| if worse - better == 2 { 0.04 } else { 0.5 }), "1 1 1");
}
