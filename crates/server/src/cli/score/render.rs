//! A report as plain text.

use tallyard_scorer::{ColumnKind, Confusion, Report, Scorer, Table};

use crate::cli::terminal::{aligned, printable};

/// A wider matrix would wrap in a terminal. `--json` always has it.
const MOST_CONFUSION_LABELS: usize = 20;

pub fn report(scorer: &Scorer, report: &Report) -> String {
    let mut parts = vec![scores(report)];
    parts.extend(report.tables.iter().map(table));
    parts.extend(
        report.confusion.iter().filter(|matrix| matrix.labels.len() <= MOST_CONFUSION_LABELS).map(confusion),
    );
    parts.push(format!("Signature: {}\n", scorer.signature()));
    parts.join("\n")
}

fn scores(report: &Report) -> String {
    let row = |(name, value): (&str, Option<f64>)| {
        vec![name.to_owned(), value.map_or("undefined".to_owned(), |value| format!("{value:.4}"))]
    };
    let rows: Vec<_> = report.scores.iter().map(row).collect();
    aligned(&rows).replacen('\n', "  (primary)\n", 1)
}

fn table(table: &Table) -> String {
    let heading = std::iter::once("").chain(table.columns.iter().map(|column| column.name.as_str()));
    let mut rows = vec![heading.map(str::to_owned).collect()];
    for row in &table.rows {
        let cells = row.values.iter().zip(&table.columns).map(|(value, column)| match (value, column.kind) {
            (None, _) => "-".to_owned(),
            (Some(count), ColumnKind::Count) => count.to_string(),
            (Some(fraction), ColumnKind::Fraction) => format!("{:.1}", 100.0 * fraction),
        });
        rows.push(std::iter::once(printable(&row.label)).chain(cells).collect());
    }
    let has_fractions = table.columns.iter().any(|column| column.kind == ColumnKind::Fraction);
    format!("{}{}\n{}", table.title, if has_fractions { ", in percent" } else { "" }, aligned(&rows))
}

/// Columns are headed by the rows' numbers, unless every label is short.
fn confusion(matrix: &Confusion) -> String {
    let labels: Vec<String> = matrix.labels.iter().map(|label| printable(label)).collect();
    let numbered = labels.iter().map(|label| label.chars().count() + 2).sum::<usize>() > 60;
    let heading = labels
        .iter()
        .zip(1..)
        .map(|(label, number)| if numbered { format!("({number})") } else { label.clone() });
    let mut rows = vec![std::iter::once(String::new()).chain(heading).collect()];
    for ((label, counts), number) in labels.iter().zip(&matrix.counts).zip(1..) {
        let label = if numbered { format!("{:>4} {label}", format!("({number})")) } else { label.clone() };
        rows.push(std::iter::once(label).chain(counts.iter().map(u64::to_string)).collect());
    }
    format!("Confusion, with gold in rows and predictions in columns\n{}", aligned(&rows))
}
