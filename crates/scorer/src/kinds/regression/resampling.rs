//! Correlations restated as sums, for significance tests.
//!
//! Scores are standardized first, and for Spearman's correlation ranked before that. The sums then do not
//! cancel, and systems that answer on different scales can trade answers.

use super::correlation::{Ranking, deviations, spearman};
use crate::kind::Restated;
use crate::statistics::StatisticsBuilder;
use crate::{Columns, Formula};

const MOMENTS: [&str; 6] =
    ["items", "gold z", "predicted z", "gold z squared", "predicted z squared", "product of z"];

/// A variance below this share of the squares that it is computed from is rounding noise.
const NOISE: f64 = 1e-12;

/// `None` if either side is constant.
pub(super) fn restate(sides: [Vec<f64>; 2], by_rank: bool) -> Option<Restated> {
    let ones = vec![1.0; sides[0].len()];
    let rankings = by_rank.then(|| sides.each_ref().map(|values| Ranking::new(values)));
    let [gold, predicted] = match &rankings {
        Some(rankings) => rankings.each_ref().map(|ranking| ranking.centred(&ones)),
        None => sides,
    };
    let mut builder = StatisticsBuilder::default();
    let columns = MOMENTS.map(|tally| builder.column("", tally));
    for (gold, predicted) in standardized(&gold, &ones)?.zip(standardized(&predicted, &ones)?) {
        let moments = [1.0, gold, predicted, gold * gold, predicted * predicted, gold * predicted];
        columns.into_iter().zip(moments).for_each(|(column, value)| builder.add(column, value));
        builder.end_unit();
    }
    let of_weights =
        rankings.map(|rankings| -> Formula { Box::new(move |weights| spearman(&rankings, weights)) });
    Some(Restated { statistics: builder.finish(), of_weights })
}

fn standardized(values: &[f64], ones: &[f64]) -> Option<impl Iterator<Item = f64>> {
    let deviations = deviations(values, ones)?;
    let spread = (deviations.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt();
    Some(deviations.into_iter().map(move |value| value / spread))
}

/// `None` unless the columns come from [`restate`].
pub(super) fn formula(columns: &Columns) -> Option<Formula> {
    columns.position("", MOMENTS[1])?;
    let moments = MOMENTS.map(|tally| columns.find("", tally));
    Some(Box::new(move |totals| {
        let [items, gold, predicted, gold_squares, predicted_squares, products] =
            moments.map(|column| column.of(totals));
        let variance = |sum: f64, squares: f64| {
            Some(items * squares - sum * sum).filter(|&variance| variance > NOISE * items * squares)
        };
        let spread = (variance(gold, gold_squares)? * variance(predicted, predicted_squares)?).sqrt();
        Some(((items * products - gold * predicted) / spread).clamp(-1.0, 1.0))
    }))
}
