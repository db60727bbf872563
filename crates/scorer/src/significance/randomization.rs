//! Paired approximate randomization, as MUC used it (Chinchor 1992).

use super::draws::BATCH;
use super::{Resampler, System};

/// Differences that are this close, relative to the scores, are equal but for rounding.
const TOLERANCE: f64 = 1e-10;

pub(super) fn p_value(resampler: &Resampler, one: &System, other: &System) -> f64 {
    let mut columns = one.columns.clone();
    let shared: Vec<usize> =
        other.columns.iter().map(|(label, tally)| columns.insert(label, tally)).collect();
    let ones: Vec<usize> = one.cells.positions().collect();
    let others: Vec<usize> = other.cells.positions().map(|position| shared[position]).collect();
    let mut totals = vec![[0.0; 2]; columns.len()];
    ones.iter().zip(one.cells.totals()).for_each(|(&column, total)| totals[column][0] = total);
    others.iter().zip(other.cells.totals()).for_each(|(&column, total)| totals[column][1] = total);

    let formula = resampler.scorer.formula(&resampler.measure().name, &columns);
    let formula = formula.expect("both systems were prepared with this formula");
    let (mut first, mut second): (Vec<f64>, Vec<f64>) =
        totals.iter().map(|&[one, other]| (one, other)).unzip();
    // An undefined difference is never below the bar, so it cannot make a difference look real.
    let distance = |first: &[f64], second: &[f64]| Some((formula(first)? - formula(second)?).abs());
    let scale = one.score().abs().max(other.score().abs());
    let bar = distance(&first, &second).unwrap_or(0.0) - TOLERANCE * scale;

    let samples = one.samples().min(other.samples());
    let mut gains = vec![[0.0; BATCH]; columns.len()];
    let mut smaller = 0;
    for (number, batch) in resampler.draws.batches(samples).enumerate() {
        gains.fill([0.0; BATCH]);
        for (&column, sums) in others.iter().zip(other.swapped(number, batch).iter()) {
            gains[column] = *sums;
        }
        for (&column, sums) in ones.iter().zip(one.swapped(number, batch).iter()) {
            gains[column].iter_mut().zip(sums).for_each(|(gain, sum)| *gain -= sum);
        }
        for sample in 0..BATCH {
            for (((first, second), totals), gains) in
                first.iter_mut().zip(&mut second).zip(&totals).zip(&gains)
            {
                (*first, *second) = (totals[0] + gains[sample], totals[1] - gains[sample]);
            }
            smaller += usize::from(distance(&first, &second).is_some_and(|distance| distance < bar));
        }
    }
    (samples - smaller + 1) as f64 / (samples + 1) as f64
}
