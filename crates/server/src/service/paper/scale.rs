//! An axis for scores with intervals.

use tallyard_scorer::significance::Interval;

const MOST_STEPS: f64 = 6.0;

/// From one round number to another.
#[derive(Clone, Copy)]
pub struct Scale {
    length: f64,
    step: f64,
    /// The two ends, in steps.
    first: f64,
    last: f64,
}

/// Places along a scale.
pub struct Whisker {
    pub low: f64,
    pub score: f64,
    pub high: f64,
}

impl Scale {
    /// Places run from 0 to `length`.
    pub fn over(intervals: impl Iterator<Item = Interval>, length: f64) -> Self {
        let all =
            intervals.reduce(|all, one| Interval { low: all.low.min(one.low), high: all.high.max(one.high) });
        let Interval { low, high } = all.unwrap_or(Interval { low: 0.0, high: 1.0 });
        // Scores are shown to four decimals, so no step is finer.
        let least = (high / MOST_STEPS - low / MOST_STEPS).max(1e-4).max(high.abs() * 1e-6);
        let power = 10_f64.powf(least.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
        let step = steps.find(|&step| step >= least).unwrap_or(10.0 * power);
        let last = (high / step).ceil();
        Self { length, step, first: (low / step).floor().min(last - 1.0), last }
    }

    pub fn place(&self, value: f64) -> f64 {
        (100.0 * self.length * (value / self.step - self.first) / (self.last - self.first)).round() / 100.0
    }

    pub fn whisker(&self, score: f64, interval: Interval) -> Whisker {
        Whisker { low: self.place(interval.low), score: self.place(score), high: self.place(interval.high) }
    }

    /// Each with its place and its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let decimals = (-self.step.log10() - 1e-9).ceil().max(0.0) as usize;
        let values = (self.first as i64..=self.last as i64).map(|steps| steps as f64 * self.step);
        values.map(|value| (self.place(value), format!("{value:.decimals$}"))).collect()
    }
}
