//! Seeded systems whose true quality is known.

use tallyard_scorer::significance::System;

use super::{Task, assert_near, uniform};

/// The share of 600 pairs of equally good systems that the test tells apart at 5%.
fn false_rejections(task: &Task, systems: &[System]) -> f64 {
    let pairs =
        (0..600).map(|pair| (pair % systems.len(), (pair + 1 + pair / systems.len()) % systems.len()));
    let rejected =
        pairs.filter(|&(one, other)| task.resampler.p_value(&systems[one], &systems[other]) <= 0.05);
    rejected.count() as f64 / 600.0
}

#[test]
fn intervals_cover_95_percent_and_5_percent_of_true_nulls_are_rejected() {
    const UNITS: usize = 60;
    let mut random = uniform(3);
    let task = Task::measuring("mae", [0; UNITS]);
    // Errors of 0 to 9, with a true mean of 4.5.
    let systems: Vec<System> =
        (0..300).map(|_| task.system((0..UNITS).map(|_| (10.0 * random()).floor()))).collect();
    let covering = systems.iter().map(System::interval).filter(|it| (it.low..=it.high).contains(&4.5));
    let (coverage, rejections) = (covering.count() as f64 / 300.0, false_rejections(&task, &systems));
    println!("coverage {coverage}, false rejections {rejections}");
    assert_near(coverage, 0.95, 0.03);
    assert_near(rejections, 0.05, 0.025);
}

/// Resamples share draws, so this would show if they were too alike, as on sorted data they could be.
#[test]
fn an_interval_is_as_close_to_the_normal_one_as_10_000_independent_resamples_would_be() {
    let errors = (300..340).map(|units| {
        let values = || (0..units).map(|unit| f64::from(unit) / f64::from(units));
        let system = Task::measuring("mae", values().map(|_| 0)).system(values());
        let standard_error = (12.0 * f64::from(units)).sqrt().recip();
        ((system.interval().high - system.score()) / standard_error - 1.96).powi(2)
    });
    // The 97.5th percentile of 10,000 independent normal values has a standard error of 0.027.
    let error = (errors.sum::<f64>() / 40.0).sqrt();
    println!("error of the interval's end: {error}");
    assert!(error < 0.04, "{error}");
}

#[test]
fn bundles_of_a_large_set_give_the_interval_and_the_p_value_of_its_units() {
    const UNITS: usize = 20_000;
    let task = Task::measuring("accuracy", [1; UNITS]);
    let one = task.system((0..UNITS).map(|item| u8::from(item >= 2_000)));
    let other = task.system((0..UNITS).map(|item| u8::from(!(950..3_040).contains(&item))));
    assert!(task.resampler.signature(one.samples()).contains("resampled:4096-bundles|samples:10000"));
    let width = 2.0 * 1.96 * (0.9 * 0.1 / UNITS as f64).sqrt();
    assert_near(one.interval().high - one.interval().low, width, 0.05 * width);
    // The sign test of 1,040 against 950.
    assert_near(task.resampler.p_value(&one, &other), 0.046, 0.01);
}
