//! The percentile interval.

use serde::{Deserialize, Serialize};

/// One resample in this many lies beyond each end.
const TAIL: usize = 40;

/// A 95% interval. It is serialized as `[low, high]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// The middle 95% of the values that are defined. It is widened to hold `observed`, because resamples
    /// lose rare labels, which can shift a macro average to one side.
    pub(super) fn around(observed: f64, resampled: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = resampled.filter(|value| value.is_finite()).collect();
        let (last, tail) = (values.len().checked_sub(1)?, values.len() / TAIL);
        let mut at = |rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
        Some(Self { low: at(tail).min(observed), high: at(last - tail).max(observed) })
    }
}

impl From<[f64; 2]> for Interval {
    fn from([low, high]: [f64; 2]) -> Self {
        Self { low, high }
    }
}

impl From<Interval> for [f64; 2] {
    fn from(interval: Interval) -> Self {
        [interval.low, interval.high]
    }
}
