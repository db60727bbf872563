//! The tables behind an entry's scores: by label, MUC's tallies, and the confusion matrix.

use askama::Template;
use tallyard_scorer::{ColumnKind, Confusion, Counts, Row, Table};

use super::format;
use crate::service::submissions::EntryReport;

/// A larger matrix cannot be read on a screen. The API still has it.
pub const MOST_CONFUSED_LABELS: usize = 40;

#[derive(Template)]
#[template(path = "report.html")]
pub struct ReportTables<'a> {
    report: &'a EntryReport,
    confusion: Option<&'a Confusion>,
}

struct Cell {
    count: u64,
    /// 0 to 4, by the cell's share of its row.
    heat: u64,
    is_correct: bool,
}

impl<'a> ReportTables<'a> {
    pub fn of(report: &'a EntryReport) -> Self {
        let confusion = report.report.confusion.as_ref();
        Self { report, confusion: confusion.filter(|matrix| matrix.labels.len() <= MOST_CONFUSED_LABELS) }
    }

    fn values(&self, table: &Table, row: &Row) -> Vec<String> {
        let shown = table.columns.iter().zip(&row.values).map(|(column, value)| match (column.kind, value) {
            (ColumnKind::Count, Some(count)) => count.to_string(),
            _ => format::score(value),
        });
        shown.collect()
    }

    fn tallies(&self, counts: &Counts) -> Vec<(&'static str, &'static str, u64)> {
        vec![
            ("POS", "possible", counts.pos),
            ("ACT", "actual", counts.act),
            ("COR", "correct", counts.cor),
            ("PAR", "partial", counts.par),
            ("INC", "incorrect", counts.inc),
            ("MIS", "missing", counts.mis),
            ("SPU", "spurious", counts.spu),
            ("NON", "noncommittal", counts.non),
        ]
    }

    fn matrix<'m>(&self, confusion: &'m Confusion) -> Vec<(&'m String, Vec<Cell>)> {
        let rows = confusion.counts.iter().enumerate().map(|(gold, counts)| {
            let total = counts.iter().sum::<u64>().max(1);
            let cell = |(predicted, &count): (usize, &u64)| Cell {
                count,
                heat: (4 * count).div_ceil(total),
                is_correct: predicted == gold,
            };
            counts.iter().enumerate().map(cell).collect()
        });
        confusion.labels.iter().zip(rows).collect()
    }
}
