//! Which differences between systems are real. `docs/significance.md` has the methods and the limits.
//!
//! A [`Resampler`] holds the random draws for one gold, or one part of it. It turns each system's
//! [`Statistics`] into a [`System`] once. A pair then costs little, and depends on no third system, so its
//! p-value can be stored. [`groups`] needs only those p-values.

mod draws;
mod groups;
mod interval;
mod randomization;
mod sums;
mod system;

use draws::{Draws, SEED};
pub use groups::{GROUPS_EXPLAINED, Groups, groups};
pub use interval::Interval;
use serde::{Deserialize, Serialize};
pub use system::{System, Untestable};

use crate::{Measure, Scorer, Statistics};

/// The number of resamples, unless a system is too large for it: see [`System::samples`].
pub const SAMPLES: usize = 10_000;

/// The draws that all systems share. It takes 1.9 KB for each unit up to 8 MB, and 8 bytes for each unit.
pub struct Resampler {
    scorer: Scorer,
    unit_count: usize,
    part: Option<Vec<f64>>,
    draws: Draws,
}

/// Two systems, side by side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The first system's score minus the second's.
    pub difference: f64,
    /// See [`Resampler::p_value`].
    pub p_value: f64,
    /// Of the difference, by the paired bootstrap. `None` if no resample gives both systems a score.
    pub interval: Option<Interval>,
    /// The smaller of the two systems' numbers of resamples.
    pub samples: usize,
}

impl Resampler {
    /// `part` has a weight of 0 or 1 for each unit, and `None` is the whole set. No result depends on a
    /// unit outside the part.
    ///
    /// # Panics
    /// If `part` does not have `unit_count` weights.
    pub fn new(scorer: &Scorer, unit_count: usize, part: Option<&[f64]>) -> Self {
        assert!(part.is_none_or(|part| part.len() == unit_count), "one weight for each unit");
        let units = (0..unit_count).filter(|&unit| part.is_none_or(|part| part[unit] > 0.0));
        let draws = Draws::new(units.collect());
        Self { scorer: scorer.clone(), unit_count, part: part.map(<[f64]>::to_vec), draws }
    }

    /// What is tested: [`Scorer::splittable_measure`].
    pub fn measure(&self) -> &Measure {
        self.scorer.splittable_measure()
    }

    /// Everything that changes a result. `samples` is a [`System`]'s or a [`Comparison`]'s.
    pub fn signature(&self, samples: usize) -> String {
        let (measure, scorer) = (&self.measure().name, self.scorer.signature());
        let resampled = match self.draws.bundle_count() {
            bundles if bundles < self.draws.units().len() => format!("{bundles}-bundles"),
            _ => "units".to_owned(),
        };
        format!("tested:{measure}|resampled:{resampled}|samples:{samples}|seed:{SEED}|{scorer}")
    }

    /// Does all the work that concerns one system alone.
    pub fn prepare(&self, statistics: &Statistics) -> Result<System, Untestable> {
        System::new(self, statistics)
    }

    /// Two-sided, by paired approximate randomization. Ties count, so identical systems get exactly 1. Both
    /// systems must come from this resampler, or from one made with the same arguments.
    pub fn p_value(&self, one: &System, other: &System) -> f64 {
        randomization::p_value(self, one, other)
    }

    pub fn compare(&self, one: &System, other: &System) -> Comparison {
        let difference = one.score() - other.score();
        let differences = one.resampled.iter().zip(&other.resampled).map(|(one, other)| one - other);
        Comparison {
            difference,
            p_value: self.p_value(one, other),
            interval: Interval::around(difference, differences),
            samples: one.samples().min(other.samples()),
        }
    }
}
