//! Correlations in which a weight is the number of times that an item counts.

use crate::fractions::ratio;

pub(super) fn pearson(gold: &[f64], predicted: &[f64], weights: &[f64]) -> Option<f64> {
    let (gold, predicted) = (deviations(gold, weights)?, deviations(predicted, weights)?);
    let product = |one: &[f64], other: &[f64]| -> f64 {
        one.iter().zip(other).zip(weights).map(|((one, other), weight)| one * other * weight).sum()
    };
    let spread = (product(&gold, &gold) * product(&predicted, &predicted)).sqrt();
    Some((product(&gold, &predicted) / spread).clamp(-1.0, 1.0))
}

pub(super) fn spearman(sides: &[Ranking; 2], weights: &[f64]) -> Option<f64> {
    let [gold, predicted] = sides.each_ref().map(|side| side.centred(weights));
    let (mut product, mut gold_squares, mut predicted_squares) = (0.0, 0.0, 0.0);
    for ((gold, predicted), weight) in gold.iter().zip(&predicted).zip(weights) {
        product += gold * predicted * weight;
        gold_squares += gold * gold * weight;
        predicted_squares += predicted * predicted * weight;
    }
    Some(ratio(product, (gold_squares * predicted_squares).sqrt())?.clamp(-1.0, 1.0))
}

/// Distances from the mean, scaled to at most 1. `None` if all values are equal.
///
/// The first value is subtracted before anything is summed, so a large common offset costs no precision.
pub(super) fn deviations(values: &[f64], weights: &[f64]) -> Option<Vec<f64>> {
    let origin = *values.first()?;
    let reach = values.iter().map(|value| (value - origin).abs()).fold(0.0, f64::max);
    if reach == 0.0 {
        return None;
    }
    let scaled = || values.iter().map(|value| (value - origin) / reach);
    let mean = scaled().zip(weights).map(|(value, weight)| value * weight).sum::<f64>()
        / weights.iter().sum::<f64>();
    Some(scaled().map(|value| value - mean).collect())
}

/// Values that were sorted once, to be ranked under many weights.
pub(super) struct Ranking {
    /// For each item, how many different values are smaller.
    levels: Vec<u32>,
    level_count: usize,
}

impl Ranking {
    pub fn new(values: &[f64]) -> Self {
        let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        let mut ranking = Self { levels: vec![0; values.len()], level_count: 0 };
        for tie in order.chunk_by(|one, other| one.0 == other.0) {
            tie.iter().for_each(|&(_, item)| ranking.levels[item] = ranking.level_count as u32);
            ranking.level_count += 1;
        }
        ranking
    }

    /// Each item's rank minus the mean rank. Equal values share the middle of the ranks that they fill.
    pub fn centred(&self, weights: &[f64]) -> Vec<f64> {
        let mut by_level = vec![0.0; self.level_count];
        self.levels.iter().zip(weights).for_each(|(&level, weight)| by_level[level as usize] += weight);
        let mut below = -by_level.iter().sum::<f64>() / 2.0;
        for level in &mut by_level {
            (*level, below) = (below + *level / 2.0, below + *level);
        }
        self.levels.iter().map(|&level| by_level[level as usize]).collect()
    }
}
