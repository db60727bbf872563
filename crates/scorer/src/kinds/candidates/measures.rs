//! Precision, pooled recall and the share judged: over all candidates, and averaged over their sources.

use super::{Judgements, Proposal};
use crate::fractions::{Hits, ratio};
use crate::statistics::{ColumnId, StatisticsBuilder};
use crate::{Column, Columns, Formula, Measure, Row, Statistics, Table};

/// Each source has these under its name. The empty label counts every sentence once.
const TALLIES: [&str; 3] = ["accepted", "judged", "unjudged"];
/// The accepted sentences of the gold, proposed or not.
const POOL: &str = "accepted in the pool";

pub(super) fn all() -> Vec<Measure> {
    let mean =
        |of: &str| format!("The mean of each source's `{of}`, over the sources with a judged candidate");
    vec![
        Measure::new("precision", "Accepted candidates / judged candidates (micro)", "Undefined"),
        Measure::new("judged", "Judged candidates / all candidates (micro)", "Undefined")
            .whole_set_only("precision"),
        Measure::new("recall", "Accepted candidates / accepted sentences in the pool (micro)", "Undefined"),
        Measure::new("f1", "The harmonic mean of `precision` and `recall`", "Undefined if either is"),
        Measure::new("macro_precision", mean("precision"), "Undefined"),
        Measure::new("macro_judged", "The mean of each source's `judged`", "Undefined")
            .whole_set_only("macro_precision"),
        Measure::new("macro_recall", mean("recall"), "Undefined"),
    ]
}

/// The columns of one source, or of the whole prediction.
#[derive(Clone, Copy)]
struct Tally {
    accepted: ColumnId,
    judged: ColumnId,
    unjudged: ColumnId,
    pool: ColumnId,
}

impl Tally {
    fn new(source: &str, mut column: impl FnMut(&str, &str) -> ColumnId) -> Self {
        let [accepted, judged, unjudged] = TALLIES.map(|tally| column(source, tally));
        Self { accepted, judged, unjudged, pool: column("", POOL) }
    }

    fn find(source: &str, columns: &Columns) -> Self {
        Self::new(source, |label, tally| columns.find(label, tally))
    }

    fn precision(self, totals: &[f64]) -> Option<f64> {
        ratio(self.accepted.of(totals), self.judged.of(totals))
    }

    fn recall(self, totals: &[f64]) -> Option<f64> {
        ratio(self.accepted.of(totals), self.pool.of(totals))
    }

    fn f1(self, totals: &[f64]) -> Option<f64> {
        let [correct, predicted, gold] = [self.accepted, self.judged, self.pool].map(|it| it.of(totals));
        (predicted > 0.0 && gold > 0.0).then(|| Hits { correct, predicted, gold }.f1())
    }

    fn proposed(self, totals: &[f64]) -> f64 {
        self.judged.of(totals) + self.unjudged.of(totals)
    }

    fn share_judged(self, totals: &[f64]) -> Option<f64> {
        ratio(self.judged.of(totals), self.proposed(totals))
    }
}

fn sources(columns: &Columns) -> impl Iterator<Item = &str> {
    columns.with_tally(TALLIES[0]).filter(|source| !source.is_empty())
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    ratio(sum, count)
}

/// A unit for each judged sentence, and a last one for all the unjudged candidates.
pub(super) fn statistics(gold: &Judgements, proposal: &Proposal) -> Statistics {
    let mut builder = StatisticsBuilder::default();
    let mut tally = |source: &str| Tally::new(source, |label, tally| builder.column(label, tally));
    let whole = tally("");
    let by_source: Vec<Tally> = proposal.sources.iter().map(|source| tally(source)).collect();
    let tallies_of = |key: &str| -> Vec<Tally> {
        let Some(proposed) = proposal.by_key.get(key) else { return Vec::new() };
        proposed.sources.iter().map(|&source| by_source[source]).chain([whole]).collect()
    };
    for (key, judged) in &gold.by_key {
        builder.add(whole.pool, f64::from(judged.is_accepted));
        for tally in tallies_of(key) {
            builder.add(tally.judged, 1.0);
            builder.add(tally.accepted, f64::from(judged.is_accepted));
        }
        builder.end_unit();
    }
    for tally in proposal.by_key.keys().filter(|key| !gold.covers(key)).flat_map(|key| tallies_of(key)) {
        builder.add(tally.unjudged, 1.0);
    }
    builder.end_unit();
    let totals = builder.totals();
    builder.whole_set("judged", whole.share_judged(&totals));
    builder.whole_set("macro_judged", mean(by_source.iter().filter_map(|tally| tally.share_judged(&totals))));
    builder.finish()
}

pub(super) fn formula(measure: &str, columns: &Columns) -> Option<Formula> {
    let value: fn(Tally, &[f64]) -> Option<f64> = match measure.trim_start_matches("macro_") {
        "precision" => Tally::precision,
        "recall" => Tally::recall,
        "f1" => Tally::f1,
        _ => return None,
    };
    if !measure.starts_with("macro_") {
        let whole = Tally::find("", columns);
        return Some(Box::new(move |totals| value(whole, totals)));
    }
    let by_source: Vec<Tally> = sources(columns).map(|source| Tally::find(source, columns)).collect();
    Some(Box::new(move |totals| {
        let judged = by_source.iter().filter(|tally| tally.judged.of(totals) > 0.0);
        mean(judged.filter_map(|&tally| value(tally, totals)))
    }))
}

/// It is right to propose an accepted sentence, and to leave out a rejected one.
pub(super) fn credits(statistics: &Statistics) -> Vec<f64> {
    let whole = Tally::find("", statistics.columns());
    statistics.map_units(|row| f64::from(whole.judged.of(row) == whole.pool.of(row)))
}

pub(super) fn table(columns: &Columns, totals: &[f64]) -> Table {
    let row = |label: &str, source: &str| {
        let tally = Tally::find(source, columns);
        let counts = [tally.proposed(totals), tally.unjudged.of(totals), tally.accepted.of(totals)];
        let fractions = [tally.precision(totals), tally.share_judged(totals), tally.recall(totals)];
        Row { label: label.to_owned(), values: counts.map(Some).into_iter().chain(fractions).collect() }
    };
    let counts = ["proposed", "unjudged", "accepted"].map(Column::count);
    Table {
        title: "By source".to_owned(),
        columns: counts.into_iter().chain(["precision", "judged", "recall"].map(Column::fraction)).collect(),
        rows: sources(columns).map(|source| row(source, source)).chain([row("(all, micro)", "")]).collect(),
    }
}
