//! The work that concerns one system alone.

use std::borrow::Cow;

use super::draws::{BATCH, Batch, Draws};
use super::sums::{Cells, Sums};
use super::{Interval, Resampler, SAMPLES};
use crate::{Columns, Formula, Statistics};

/// With more columns, the sums under the swaps are made again for each pair. Kept, a column takes 80 KB.
const MOST_KEPT_COLUMNS: usize = 64;
const MOST_COLUMNS: usize = 300_000;

/// Resamples times the cost of one, in cells, may reach this. It is about a second.
const BUDGET: usize = 2_000_000_000;
const FEWER_SAMPLES: usize = 2_000;
const FEWEST_SAMPLES: usize = 400;
/// What a column, or a unit that is ranked again, costs in cells.
const EVALUATION_COST: usize = 10;

/// One system's resamples, from [`Resampler::prepare`].
pub struct System {
    score: f64,
    interval: Interval,
    /// The score in each bootstrap resample. NaN, which a difference inherits, stands for undefined.
    pub(super) resampled: Vec<f64>,
    /// Those that the measure reads.
    pub(super) columns: Columns,
    pub(super) cells: Cells,
    /// By batch, then by column.
    swapped: Option<Vec<Sums>>,
}

/// Why a system has no interval and enters no test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untestable {
    #[error("its score is undefined")]
    Undefined,
    #[error("its statistics have {found} units, and the gold has {expected}")]
    OtherGold { expected: usize, found: usize },
    #[error("it has too many labels: the limit is {MOST_COLUMNS} tallies, about three for each label")]
    TooManyLabels,
}

impl System {
    pub(super) fn new(resampler: &Resampler, statistics: &Statistics) -> Result<Self, Untestable> {
        let Resampler { scorer, unit_count, part, draws } = resampler;
        if statistics.unit_count() != *unit_count {
            return Err(Untestable::OtherGold { expected: *unit_count, found: statistics.unit_count() });
        }
        let measure = resampler.measure();
        let score = scorer.value(measure, statistics, part.as_deref(), &statistics.totals(part.as_deref()));
        let score = score.filter(|_| !draws.units().is_empty()).ok_or(Untestable::Undefined)?;

        let restated = scorer.restate(measure, statistics, draws.units());
        let (statistics, rows) = match &restated {
            Some(restated) => (&restated.statistics, Cow::Owned((0..draws.units().len()).collect())),
            None => (statistics, Cow::Borrowed(draws.units())),
        };
        let (read, columns) = statistics.columns().found_by(|all| drop(scorer.formula(&measure.name, all)));
        let formula = scorer.formula(&measure.name, &columns).ok_or(Untestable::Undefined)?;
        let cells = Cells::new(statistics, &rows, &read, draws);
        let column_count = cells.positions().len();
        if column_count > MOST_COLUMNS {
            return Err(Untestable::TooManyLabels);
        }

        let of_weights = restated.as_ref().and_then(|restated| restated.of_weights.as_ref());
        let evaluations = column_count + of_weights.map_or(0, |_| rows.len());
        let samples = affordable_samples(cells.len() + EVALUATION_COST * evaluations);
        let resampled = match of_weights {
            Some(formula) => bootstrap_units(formula, draws, samples),
            None => bootstrap_totals(&formula, columns.len(), &cells, draws, samples),
        };
        let interval = Interval::around(score, resampled.iter().copied()).ok_or(Untestable::Undefined)?;
        let swapped = (column_count <= MOST_KEPT_COLUMNS).then(|| {
            let mut sums = Vec::with_capacity(samples / BATCH * column_count);
            draws.batches(samples).for_each(|batch| sums.extend(cells.sums(|bundle| batch.swapped(bundle))));
            sums
        });
        Ok(Self { score, interval, resampled, columns, cells, swapped })
    }

    /// Of the tested measure, on the resampler's part.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// The 95% bootstrap interval of the score.
    pub fn interval(&self) -> Interval {
        self.interval
    }

    /// [`SAMPLES`], or 2,000 or 400 where that many would take more than about a second.
    pub fn samples(&self) -> usize {
        self.resampled.len()
    }

    /// Roughly the memory that it holds, to weigh it in a cache: 80 KB, and 80 KB for each of up to 64
    /// columns, and at most 18 bytes for each cell.
    pub fn bytes(&self) -> usize {
        let names = self.columns.iter().map(|(label, tally)| 2 * (label.len() + tally.len()) + 100);
        let sums = size_of_val(&self.resampled[..]) + self.swapped.as_deref().map_or(0, size_of_val);
        sums + self.cells.bytes() + names.sum::<usize>()
    }

    /// What each column gives away under the swaps of the batch with this number.
    pub(super) fn swapped(&self, number: usize, batch: Batch<'_>) -> Cow<'_, [Sums]> {
        let count = self.cells.positions().len();
        match &self.swapped {
            Some(kept) => Cow::Borrowed(&kept[number * count..][..count]),
            None => self.cells.sums(|bundle| batch.swapped(bundle)).collect(),
        }
    }
}

fn affordable_samples(cost: usize) -> usize {
    [SAMPLES, FEWER_SAMPLES].into_iter().find(|samples| cost <= BUDGET / samples).unwrap_or(FEWEST_SAMPLES)
}

fn bootstrap_totals(
    formula: &Formula,
    width: usize,
    cells: &Cells,
    draws: &Draws,
    samples: usize,
) -> Vec<f64> {
    let mut scores = Vec::with_capacity(samples);
    let (mut totals, mut sums) = (vec![0.0; width], Vec::new());
    for batch in draws.batches(samples) {
        sums.clear();
        sums.extend(cells.sums(|bundle| batch.picked(bundle)));
        for sample in 0..BATCH {
            cells.positions().zip(&sums).for_each(|(column, sums)| totals[column] = sums[sample]);
            scores.push(formula(&totals).unwrap_or(f64::NAN));
        }
    }
    scores
}

fn bootstrap_units(formula: &Formula, draws: &Draws, samples: usize) -> Vec<f64> {
    let bundles: Vec<usize> =
        draws.bundles().enumerate().flat_map(|(bundle, members)| members.map(move |_| bundle)).collect();
    let mut scores = Vec::with_capacity(samples);
    let mut weights = Vec::new();
    for batch in draws.batches(samples) {
        scores.extend((0..BATCH).map(|sample| {
            weights.clear();
            weights.extend(bundles.iter().map(|&bundle| f64::from(batch.picked_by(sample, bundle))));
            formula(&weights).unwrap_or(f64::NAN)
        }));
    }
    scores
}
