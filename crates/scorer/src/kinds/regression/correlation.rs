//! Correlations in which a weight is the number of times that an item counts.

pub(super) fn pearson(gold: &[f64], predicted: &[f64], weights: &[f64]) -> Option<f64> {
    let (gold, predicted) = (deviations(gold, weights)?, deviations(predicted, weights)?);
    let product = |one: &[f64], other: &[f64]| -> f64 {
        one.iter().zip(other).zip(weights).map(|((one, other), weight)| one * other * weight).sum()
    };
    let spread = (product(&gold, &gold) * product(&predicted, &predicted)).sqrt();
    Some((product(&gold, &predicted) / spread).clamp(-1.0, 1.0))
}

pub(super) fn spearman(gold: &[f64], predicted: &[f64], weights: &[f64]) -> Option<f64> {
    pearson(&ranks(gold, weights), &ranks(predicted, weights), weights)
}

/// Distances from the mean, scaled to at most 1. `None` if all values are equal.
///
/// The first value is subtracted before anything is summed, so a large common offset costs no precision.
fn deviations(values: &[f64], weights: &[f64]) -> Option<Vec<f64>> {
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

/// Equal values share the middle of the ranks that they fill.
fn ranks(values: &[f64], weights: &[f64]) -> Vec<f64> {
    let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    order.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0.0;
    for tie in order.chunk_by(|one, other| one.0 == other.0) {
        let size: f64 = tie.iter().map(|&(_, item)| weights[item]).sum();
        tie.iter().for_each(|&(_, item)| ranks[item] = below + size / 2.0);
        below += size;
    }
    ranks
}
