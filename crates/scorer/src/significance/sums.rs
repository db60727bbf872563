//! A system's cells, arranged so that a column's total under a batch of resamples is quick to sum.

use std::ops::Range;

use super::draws::{ADDABLE, BATCH, Draws, Weights};
use crate::Statistics;

/// One column's total in each resample of a batch.
pub(super) type Sums = [f64; BATCH];

/// The lower byte of every 16 bits.
const LOWER_BYTES: u128 = u128::MAX / 0x101;

/// Holds only the columns that have a cell.
pub(super) struct Cells {
    /// Each column's position among those that the measure reads, and its runs.
    columns: Vec<(usize, Range<usize>)>,
    runs: Vec<Run>,
    bundles: Vec<u16>,
}

/// The cells of a column that have one value. Most are small counts, so their weights are added as integers.
struct Run {
    value: f64,
    bundles: Range<u32>,
}

impl Cells {
    /// `rows` are the rows of `statistics`, bundle by bundle. `read` are the columns to keep.
    pub fn new(statistics: &Statistics, rows: &[usize], read: &[usize], draws: &Draws) -> Self {
        let mut kept_as = vec![None; statistics.columns().len()];
        read.iter().enumerate().for_each(|(kept, &column)| kept_as[column] = Some(kept));
        let mut by_column: Vec<Vec<(f64, u16)>> = vec![Vec::new(); read.len()];
        for (members, bundle) in draws.bundles().zip(0..) {
            for (column, value) in rows[members].iter().flat_map(|&row| statistics.unit(row)) {
                let Some(kept) = kept_as[column] else { continue };
                match by_column[kept].last_mut() {
                    Some((sum, latest)) if *latest == bundle => *sum += value,
                    _ => by_column[kept].push((value, bundle)),
                }
            }
        }

        let mut cells = Self { columns: Vec::new(), runs: Vec::new(), bundles: Vec::new() };
        for (position, mut column) in by_column.into_iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            column.sort_by(|one, other| one.0.total_cmp(&other.0));
            let first_run = cells.runs.len();
            for run in column.chunk_by(|one, other| one.0 == other.0) {
                let start = cells.bundles.len() as u32;
                cells.bundles.extend(run.iter().map(|&(_, bundle)| bundle));
                cells.runs.push(Run { value: run[0].0, bundles: start..cells.bundles.len() as u32 });
            }
            cells.columns.push((position, first_run..cells.runs.len()));
        }
        cells
    }

    pub fn len(&self) -> usize {
        self.bundles.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.columns[..]) + size_of_val(&self.runs[..]) + size_of_val(&self.bundles[..])
    }

    /// Of the columns that have a cell, in the order of [`totals`](Self::totals) and [`sums`](Self::sums).
    pub fn positions(&self) -> impl ExactSizeIterator<Item = usize> {
        self.columns.iter().map(|&(position, _)| position)
    }

    /// Added in the order of [`sums`](Self::sums), so that swapping a whole column away leaves exactly zero.
    pub fn totals(&self) -> impl Iterator<Item = f64> {
        let total = |run: &Run| run.value * run.bundles.len() as f64;
        self.columns.iter().map(move |(_, runs)| self.runs[runs.clone()].iter().map(total).sum())
    }

    /// `weights` are a bundle's.
    pub fn sums(&self, weights: impl Fn(usize) -> Weights) -> impl Iterator<Item = Sums> {
        self.columns.iter().map(move |(_, runs)| {
            let mut sums = [0.0; BATCH];
            for run in &self.runs[runs.clone()] {
                // A resample's weights add up to the number of bundles at most, so they fit its 16 bits.
                let (mut even, mut odd) = (0, 0);
                for bundles in
                    self.bundles[run.bundles.start as usize..run.bundles.end as usize].chunks(ADDABLE)
                {
                    let added: Weights = bundles.iter().map(|&bundle| weights(usize::from(bundle))).sum();
                    even += added & LOWER_BYTES;
                    odd += added >> 8 & LOWER_BYTES;
                }
                for pair in 0..BATCH / 2 {
                    sums[2 * pair] += run.value * f64::from((even >> (16 * pair)) as u16);
                    sums[2 * pair + 1] += run.value * f64::from((odd >> (16 * pair)) as u16);
                }
            }
            sums
        })
    }
}
