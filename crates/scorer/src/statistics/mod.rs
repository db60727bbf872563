//! A sparse matrix of units by named columns.
//!
//! A column is named by a label and a tally, such as (`Term`, `correct`). The label is empty for a kind
//! that has none. Names let two systems' statistics be put on common columns.

mod groups;

use std::sync::mpsc::{self, Sender};

use foldhash::HashMap;
pub(crate) use groups::MEMBERS;
use serde::{Deserialize, Serialize};

/// The names of a matrix's columns, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    names: Vec<(String, String)>,
    /// By tally, then by label.
    positions: HashMap<String, HashMap<String, u32>>,
    watcher: Watcher,
}

/// Is told of each column that is found. It is no part of the columns' value.
#[derive(Clone, Debug, Default)]
struct Watcher(Option<Sender<usize>>);

impl PartialEq for Watcher {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A column's place among the totals. A column that the matrix lacks reads as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ColumnId(u32);

impl ColumnId {
    const ABSENT: Self = Self(u32::MAX);

    #[inline]
    pub fn of(self, totals: &[f64]) -> f64 {
        totals.get(self.0 as usize).copied().unwrap_or(0.0)
    }
}

impl Columns {
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Each column's label and tally.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.names.iter().map(|(label, tally)| (label.as_str(), tally.as_str()))
    }

    pub fn position(&self, label: &str, tally: &str) -> Option<usize> {
        self.positions.get(tally)?.get(label).map(|&position| position as usize)
    }

    /// The column's position, after adding it if it is new.
    pub fn insert(&mut self, label: &str, tally: &str) -> usize {
        self.position(label, tally).unwrap_or_else(|| {
            let position = self.names.len();
            self.add(label, tally, position as u32);
            position
        })
    }

    fn add(&mut self, label: &str, tally: &str, position: u32) {
        self.positions.entry(tally.to_owned()).or_default().insert(label.to_owned(), position);
        self.names.push((label.to_owned(), tally.to_owned()));
    }

    pub(crate) fn find(&self, label: &str, tally: &str) -> ColumnId {
        let Some(position) = self.position(label, tally) else { return ColumnId::ABSENT };
        if let Some(watcher) = &self.watcher.0 {
            watcher.send(position).ok();
        }
        ColumnId(position as u32)
    }

    /// The positions and the names of the columns that `search` finds. A formula can read no others, so no
    /// kind has to list them.
    pub(crate) fn found_by(&self, search: impl FnOnce(&Self)) -> (Vec<usize>, Self) {
        let (sender, receiver) = mpsc::channel();
        search(&Self { watcher: Watcher(Some(sender)), ..self.clone() });
        let mut positions: Vec<usize> = receiver.try_iter().collect();
        positions.sort_unstable();
        positions.dedup();
        let mut found = Self::default();
        for (label, tally) in positions.iter().map(|&position| &self.names[position]) {
            found.insert(label, tally);
        }
        (positions, found)
    }

    /// Every label that has this tally, in column order.
    pub(crate) fn with_tally<'a>(&'a self, tally: &'a str) -> impl Iterator<Item = &'a str> {
        self.iter().filter(move |(_, other)| *other == tally).map(|(label, _)| label)
    }
}

/// What a prediction earned on each unit of the gold, in the order of [`Gold::units`](crate::Gold::units).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics {
    columns: Columns,
    /// Where each unit's cells end.
    unit_ends: Vec<usize>,
    cell_columns: Vec<u32>,
    cell_values: Vec<f64>,
    whole_set: Vec<(String, Option<f64>)>,
}

impl Statistics {
    pub fn unit_count(&self) -> usize {
        self.unit_ends.len()
    }

    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// One unit's cells that are not zero, as column position and value.
    pub fn unit(&self, unit: usize) -> impl Iterator<Item = (usize, f64)> {
        let cells = unit.checked_sub(1).map_or(0, |before| self.unit_ends[before])..self.unit_ends[unit];
        let columns = self.cell_columns[cells.clone()].iter().map(|&column| column as usize);
        columns.zip(self.cell_values[cells].iter().copied())
    }

    /// One cell.
    pub(crate) fn value(&self, unit: usize, column: ColumnId) -> f64 {
        self.unit(unit).find(|&(position, _)| position == column.0 as usize).map_or(0.0, |(_, value)| value)
    }

    /// A function of each unit's row, which it reads as it would read totals.
    pub(crate) fn map_units<T>(&self, mut value: impl FnMut(&[f64]) -> T) -> Vec<T> {
        let mut row = vec![0.0; self.columns.len()];
        let of_unit = |unit| {
            self.unit(unit).for_each(|(column, cell)| row[column] = cell);
            let result = value(&row);
            self.unit(unit).for_each(|(column, _)| row[column] = 0.0);
            result
        };
        (0..self.unit_count()).map(of_unit).collect()
    }

    /// Each column's weighted sum. `None` gives every unit the weight 1.
    ///
    /// # Panics
    /// If there is not exactly one weight for each unit.
    pub fn totals(&self, weights: Option<&[f64]>) -> Vec<f64> {
        assert!(weights.is_none_or(|weights| weights.len() == self.unit_count()), "one weight for each unit");
        let mut totals = vec![0.0; self.columns.len()];
        for unit in 0..self.unit_count() {
            let weight = weights.map_or(1.0, |weights| weights[unit]);
            self.unit(unit).for_each(|(column, value)| totals[column] += weight * value);
        }
        totals
    }

    pub(crate) fn whole_set(&self, measure: &str) -> Option<f64> {
        self.whole_set.iter().find(|(name, _)| name == measure).and_then(|&(_, value)| value)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let starts = std::iter::once(&0).chain(&self.unit_ends);
        let mut reals = Vec::new();
        let mut count = |&value: &f64| {
            if value >= 1.0 && f64::from(value as u32) == value {
                return value as u32;
            }
            reals.push(value);
            0
        };
        let stored = Stored::First {
            columns: self.columns.names.clone(),
            unit_lengths: self
                .unit_ends
                .iter()
                .zip(starts)
                .map(|(end, start)| (end - start) as u32)
                .collect(),
            cells: self.cell_columns.iter().copied().zip(self.cell_values.iter().map(&mut count)).collect(),
            reals,
            whole_set: self.whole_set.clone(),
        };
        postcard::to_stdvec(&stored).expect("lists of numbers and text always serialize")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, CorruptStatistics> {
        let Stored::First { columns, unit_lengths, cells, reals, whole_set } =
            postcard::from_bytes(bytes).map_err(|_| CorruptStatistics)?;
        let mut statistics = Self { whole_set, ..Self::default() };
        for (label, tally) in &columns {
            statistics.columns.insert(label, tally);
        }
        let mut end = 0;
        for length in unit_lengths {
            end += length as usize;
            statistics.unit_ends.push(end);
        }
        if end != cells.len() || statistics.columns.len() != columns.len() {
            return Err(CorruptStatistics);
        }
        let mut reals = reals.into_iter();
        for (column, count) in cells {
            let value = if count == 0 { reals.next() } else { Some(f64::from(count)) };
            let value = value.filter(|value| value.is_finite() && (column as usize) < columns.len());
            statistics.cell_values.push(value.ok_or(CorruptStatistics)?);
            statistics.cell_columns.push(column);
        }
        Ok(statistics)
    }
}

/// The variant's number is the format's version.
#[derive(Serialize, Deserialize)]
enum Stored {
    First {
        columns: Vec<(String, String)>,
        unit_lengths: Vec<u32>,
        /// Column and count, which take a byte each when small. A count of 0 stands for the next real.
        cells: Vec<(u32, u32)>,
        reals: Vec<f64>,
        whole_set: Vec<(String, Option<f64>)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the stored statistics are damaged")]
pub struct CorruptStatistics;

/// Fills a matrix unit by unit: [`add`](Self::add) any number of times, then [`end_unit`](Self::end_unit).
#[derive(Default)]
pub(crate) struct StatisticsBuilder {
    statistics: Statistics,
    /// For each column, one past the place of its latest cell, so that additions within a unit merge.
    latest_cells: Vec<usize>,
    unit_start: usize,
}

impl StatisticsBuilder {
    /// The column of this name, made if it is new. It hashes the name, so keep the result in a hot loop.
    pub fn column(&mut self, label: &str, tally: &str) -> ColumnId {
        let position = self.statistics.columns.insert(label, tally);
        self.latest_cells.resize(self.statistics.columns.len(), 0);
        ColumnId(position as u32)
    }

    #[inline]
    pub fn add(&mut self, column: ColumnId, value: f64) {
        let latest = &mut self.latest_cells[column.0 as usize];
        if *latest > self.unit_start {
            self.statistics.cell_values[*latest - 1] += value;
        } else if value != 0.0 {
            self.statistics.cell_columns.push(column.0);
            self.statistics.cell_values.push(value);
            *latest = self.statistics.cell_values.len();
        }
    }

    #[inline]
    pub fn end_unit(&mut self) {
        self.unit_start = self.statistics.cell_values.len();
        self.statistics.unit_ends.push(self.unit_start);
    }

    /// Each column's sum over the units that have ended.
    pub fn totals(&self) -> Vec<f64> {
        self.statistics.totals(None)
    }

    /// Records the value of a measure that is marked whole-set only.
    pub fn whole_set(&mut self, measure: &str, value: Option<f64>) {
        self.statistics.whole_set.push((measure.to_owned(), value));
    }

    pub fn finish(self) -> Statistics {
        self.statistics
    }
}
