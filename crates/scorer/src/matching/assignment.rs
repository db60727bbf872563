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
/// `m` on the larger, it can take time `n²m`, so callers must bound both.
pub(crate) fn keep_heaviest(edges: &mut Vec<Edge>) {
    if edges.len() < 2 {
        return;
    }
    let components = components(edges);
    edges.sort_by_key(|edge| components[edge.gold]);
    let mut kept = Vec::new();
    for rivals in edges.chunk_by(|one, other| components[one.gold] == components[other.gold]) {
        // Edges that share one member are the usual case.
        let [first, rest @ ..] = rivals else { continue };
        if rest.iter().all(|edge| edge.gold == first.gold)
            || rest.iter().all(|edge| edge.predicted == first.predicted)
        {
            kept.extend(rivals.iter().min_by_key(|edge| -edge.weight));
        } else {
            kept.extend(solve(rivals));
        }
    }
    *edges = kept;
}

/// For each gold member, a number that it shares with those that a chain of edges joins it to.
fn components(edges: &[Edge]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut member: usize) -> usize {
        while parents[member] != member {
            parents[member] = parents[parents[member]];
            member = parents[member];
        }
        member
    }
    let count = |side: fn(&Edge) -> usize| edges.iter().map(side).max().map_or(0, |last| last + 1);
    let gold_count = count(|edge| edge.gold);
    let mut parents: Vec<usize> = (0..gold_count + count(|edge| edge.predicted)).collect();
    for edge in edges {
        let joined = root(&mut parents, gold_count + edge.predicted);
        let own = root(&mut parents, edge.gold);
        parents[own] = joined;
    }
    (0..gold_count).map(|member| root(&mut parents, member)).collect()
}

fn solve(edges: &[Edge]) -> impl Iterator<Item = &Edge> {
    let (gold, gold_count) = dense_places(edges.iter().map(|edge| edge.gold));
    let (predicted, predicted_count) = dense_places(edges.iter().map(|edge| edge.predicted));
    // The solver needs no more rows than columns.
    let cell = move |edge: &Edge| {
        let (gold, predicted) = (gold[edge.gold], predicted[edge.predicted]);
        if gold_count <= predicted_count { (gold, predicted) } else { (predicted, gold) }
    };
    let mut weights = Matrix::new(gold_count.min(predicted_count), gold_count.max(predicted_count), 0);
    for edge in edges {
        weights[cell(edge)] = edge.weight;
    }
    let columns = first_choices(&weights).unwrap_or_else(|| kuhn_munkres(&weights).1);
    edges.iter().filter(move |edge| {
        let (row, column) = cell(edge);
        columns[row] == column
    })
}

/// Numbers the members that occur from 0, and counts them.
fn dense_places(members: impl Iterator<Item = usize> + Clone) -> (Vec<usize>, usize) {
    let mut places = vec![usize::MAX; members.clone().max().map_or(0, |last| last + 1)];
    let mut count = 0;
    for member in members {
        if places[member] == usize::MAX {
            places[member] = count;
            count += 1;
        }
    }
    (places, count)
}

/// Each row's column, if every row can have one of its heaviest. Equal weights are the solver's worst case.
fn first_choices(weights: &Matrix<i64>) -> Option<Vec<usize>> {
    let mut is_taken = vec![false; weights.columns];
    let choose = |row: &[i64]| {
        let heaviest = *row.iter().max()?;
        let column = (0..row.len()).find(|&column| row[column] == heaviest && !is_taken[column])?;
        is_taken[column] = true;
        Some(column)
    };
    weights.iter().map(choose).collect()
}
