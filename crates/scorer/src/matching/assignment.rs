//! The heaviest one-to-one pairing of two small sets.

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

/// A possible pair. Its weight is above zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Edge {
    pub gold: usize,
    pub predicted: usize,
    pub weight: i64,
}

/// Keeps the edges of a pairing with the greatest total weight. With `n` members on the smaller side and
/// `m` on the larger, it takes time `n²m`, so callers must bound both.
pub(crate) fn keep_heaviest(edges: &mut Vec<Edge>) {
    if edges.len() < 2 {
        return;
    }
    let members = |side: fn(&Edge) -> usize| {
        let mut members: Vec<usize> = edges.iter().map(side).collect();
        members.sort_unstable();
        members.dedup();
        members
    };
    let (gold, predicted) = (members(|edge| edge.gold), members(|edge| edge.predicted));
    if gold.len() == edges.len() && predicted.len() == edges.len() {
        return;
    }
    // The solver needs no more rows than columns.
    let cell = |edge: &Edge| {
        let gold_place = gold.partition_point(|&member| member < edge.gold);
        let predicted_place = predicted.partition_point(|&member| member < edge.predicted);
        if gold.len() <= predicted.len() {
            (gold_place, predicted_place)
        } else {
            (predicted_place, gold_place)
        }
    };
    let mut weights = Matrix::new(gold.len().min(predicted.len()), gold.len().max(predicted.len()), 0);
    for edge in edges.iter() {
        weights[cell(edge)] = edge.weight;
    }
    let (_, columns) = kuhn_munkres(&weights);
    edges.retain(|edge| {
        let (row, column) = cell(edge);
        columns[row] == column
    });
}
