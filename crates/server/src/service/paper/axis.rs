//! An axis for scores with intervals.

use tallyard_scorer::significance::Interval;

use crate::scale::Scale;

const STEPS: u32 = 6;

#[derive(Clone, Copy)]
pub struct Axis {
    scale: Scale,
    length: f64,
}

/// Places along an axis.
pub struct Whisker {
    pub low: f64,
    pub score: f64,
    pub high: f64,
}

impl Axis {
    /// Places run from 0 to `length`.
    pub fn over(intervals: impl Iterator<Item = Interval>, length: f64) -> Self {
        let ends = intervals.flat_map(|interval| [interval.low, interval.high]);
        Self { scale: Scale::covering(ends, STEPS, Scale::FINEST_FOR_SCORES), length }
    }

    pub fn place(&self, value: f64) -> f64 {
        (100.0 * self.length * self.scale.share(value)).round() / 100.0
    }

    pub fn whisker(&self, score: f64, interval: Interval) -> Whisker {
        Whisker { low: self.place(interval.low), score: self.place(score), high: self.place(interval.high) }
    }

    /// Each with its place and its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        (0..=self.scale.steps)
            .map(|step| (self.place(self.scale.edge(step)), self.scale.label(step)))
            .collect()
    }
}
