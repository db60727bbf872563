//! Columns that are computed from a row's ranks in other measures, in the way of CodaLab.

use tallyard_scorer::{Measure, Scores};

use crate::{Board, Formula};

/// Scores this close share a rank.
const TOLERANCE: f64 = 1e-12;

/// A row of a board. One that is not ranked, such as a baseline, changes no other row's values.
pub struct Row<'a> {
    pub scores: &'a mut Scores,
    pub is_ranked: bool,
}

/// Adds the board's computed columns to each row's scores.
pub fn compute(board: &Board, mut rows: Vec<Row<'_>>) {
    for column in &board.columns {
        let Some(computed) = &column.computed else { continue };
        let ranks: Vec<Vec<f64>> = computed.inputs.iter().map(|input| dense_ranks(input, &rows)).collect();
        for (position, row) in rows.iter_mut().enumerate() {
            let (own, count) = (ranks.iter().map(|ranks| ranks[position]), ranks.len() as f64);
            let value = match &computed.formula {
                Formula::MeanRank => own.sum::<f64>() / count,
                Formula::WeightedRankSum(weights) => {
                    own.zip(weights).map(|(rank, weight)| rank * weight).sum()
                }
                Formula::MeanReciprocalRank => own.map(f64::recip).sum::<f64>() / count,
            };
            let scores = row.scores.iter().chain([(column.measure.name.as_str(), Some(value))]).collect();
            *row.scores = scores;
        }
    }
}

/// Ranks without gaps (1, 1, 2). A missing score ranks after all others.
fn dense_ranks(measure: &Measure, rows: &[Row<'_>]) -> Vec<f64> {
    let loss = |row: &Row<'_>| {
        row.scores.get(&measure.name).map(|score| if measure.higher_is_better { -score } else { score })
    };
    let mut levels: Vec<f64> = rows.iter().filter(|row| row.is_ranked).filter_map(loss).collect();
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup_by(|worse, best| *worse - *best <= TOLERANCE);
    let better = |row: &Row<'_>| {
        loss(row).map_or(levels.len(), |loss| levels.partition_point(|level| loss - level > TOLERANCE))
    };
    rows.iter().map(|row| (better(row) + 1) as f64).collect()
}
