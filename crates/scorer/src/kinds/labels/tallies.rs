//! Each label's columns: how they are filled, and how they are read back.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::scheme::Scheme;
use super::vocabulary::{Label, Vocabulary};
use crate::fractions::Hits;
use crate::statistics::{ColumnId, StatisticsBuilder};
use crate::{Answer, Column, Columns, Confusion, Mark, MarkedItem, Row, Statistics, Table};

const CORRECT: &str = "correct";
const MISSED: &str = "missed";
const SPURIOUS: &str = "spurious";
/// Followed by the predicted label, in the column of the gold label.
const TAKEN_FOR: &str = "taken for ";

/// With more labels a confusion matrix cannot be read, and would grow with their square.
const MOST_CONFUSION_LABELS: usize = 100;
const MOST_TABLE_ROWS: usize = 1_000;

#[derive(Clone, Copy)]
pub(super) struct LabelColumns {
    correct: ColumnId,
    missed: ColumnId,
    spurious: ColumnId,
}

impl LabelColumns {
    #[inline]
    pub fn hits(self, totals: &[f64]) -> Hits {
        let correct = self.correct.of(totals);
        Hits {
            correct,
            predicted: correct + self.spurious.of(totals),
            gold: correct + self.missed.of(totals),
        }
    }
}

/// Every label of a matrix, scored or not.
pub(super) fn labels(columns: &Columns) -> impl Iterator<Item = (&str, LabelColumns)> {
    labels_where(columns, |_| true)
}

/// Looks up no column of another label, so resampling sums none.
pub(super) fn labels_where(
    columns: &Columns,
    wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (&str, LabelColumns)> {
    columns.with_tally(CORRECT).filter(move |label| wanted(label)).map(|label| {
        let [correct, missed, spurious] = [CORRECT, MISSED, SPURIOUS].map(|tally| columns.find(label, tally));
        (label, LabelColumns { correct, missed, spurious })
    })
}

pub(super) struct Tallies<'a> {
    pub builder: StatisticsBuilder,
    names: &'a [String],
    columns: Vec<LabelColumns>,
    /// By gold and predicted label; made when first needed.
    confusions: Option<HashMap<(usize, usize), ColumnId>>,
}

impl<'a> Tallies<'a> {
    pub fn new(scheme: &Scheme, vocabulary: &'a Vocabulary) -> Self {
        let names = &vocabulary.names[..];
        let mut builder = StatisticsBuilder::default();
        let mut ordered: Vec<&String> = names.iter().collect();
        if scheme.declared.is_none() {
            ordered.sort_unstable_by(|one, other| numbers_first(one, other));
        }
        for name in ordered {
            builder.column(name, CORRECT);
        }
        let columns = names.iter().map(|name| LabelColumns {
            correct: builder.column(name, CORRECT),
            missed: builder.column(name, MISSED),
            spurious: builder.column(name, SPURIOUS),
        });
        let columns = columns.collect();
        Self { builder, names, columns, confusions: None }
    }

    /// Also counts which label is taken for which, unless the prediction has too many. The gold's number of
    /// labels must not decide that, since it would tell of the private part.
    pub fn with_confusions(self, predicted: &[Label]) -> Self {
        let mut is_used = vec![false; self.names.len()];
        predicted.iter().for_each(|&label| is_used[label as usize] = true);
        let used = is_used.into_iter().filter(|&is_used| is_used).count();
        Self { confusions: (used <= MOST_CONFUSION_LABELS).then(HashMap::default), ..self }
    }

    /// One item that has exactly one label on each side.
    #[inline]
    pub fn add_pair(&mut self, gold: Label, predicted: Label) {
        let (gold, predicted) = (gold as usize, predicted as usize);
        if gold == predicted {
            return self.builder.add(self.columns[gold].correct, 1.0);
        }
        self.builder.add(self.columns[gold].missed, 1.0);
        self.builder.add(self.columns[predicted].spurious, 1.0);
        if let Some(confusions) = &mut self.confusions {
            let make =
                || self.builder.column(&self.names[gold], &format!("{TAKEN_FOR}{}", self.names[predicted]));
            let column = *confusions.entry((gold, predicted)).or_insert_with(make);
            self.builder.add(column, 1.0);
        }
    }

    /// Two sorted sets of labelled things.
    pub fn add_sets<T: Ord + Copy>(&mut self, gold: &[T], predicted: &[T], label: impl Fn(T) -> Label) {
        for &member in gold {
            let columns = self.columns[label(member) as usize];
            let found = predicted.binary_search(&member).is_ok();
            self.builder.add(if found { columns.correct } else { columns.missed }, 1.0);
        }
        for &member in predicted.iter().filter(|member| gold.binary_search(member).is_err()) {
            self.builder.add(self.columns[label(member) as usize].spurious, 1.0);
        }
    }
}

/// The members of two sorted sets, marked as [`Tallies::add_sets`] counts them.
pub(super) fn mark_sets<T: Ord>(
    gold: &[T],
    predicted: &[T],
    answer: impl Fn(&T) -> Answer,
) -> Vec<MarkedItem> {
    let sought = gold.iter().map(|member| match predicted.binary_search(member) {
        Ok(_) => MarkedItem::pair(Mark::Correct, answer(member), answer(member)),
        Err(_) => MarkedItem::missing(answer(member)),
    });
    let surplus = predicted.iter().filter(|member| gold.binary_search(member).is_err());
    sought.chain(surplus.map(|member| MarkedItem::spurious(answer(member)))).collect()
}

/// Each unit's micro F1 over the scored labels.
pub(super) fn credits(scheme: &Scheme, statistics: &Statistics) -> Vec<f64> {
    let worth = |(label, tally): (&str, &str)| match tally {
        _ if !scheme.is_scored(label) => [0.0; 3],
        CORRECT => [1.0; 3],
        SPURIOUS => [0.0, 1.0, 0.0],
        MISSED => [0.0, 0.0, 1.0],
        _ => [0.0; 3],
    };
    let worths: Vec<[f64; 3]> = statistics.columns().iter().map(worth).collect();
    let hits = |(column, count): (usize, f64)| {
        let [correct, predicted, gold] = worths[column].map(|worth| worth * count);
        Hits { correct, predicted, gold }
    };
    (0..statistics.unit_count()).map(|unit| statistics.unit(unit).map(hits).sum::<Hits>().credit()).collect()
}

fn numbers_first(one: &str, other: &str) -> Ordering {
    let number = |name: &str| name.parse::<i64>().unwrap_or(i64::MAX);
    (number(one), one).cmp(&(number(other), other))
}

/// An undeclared label is shown only where it occurs, so one part of the gold tells nothing of another.
fn shown<'a>(scheme: &Scheme, columns: &'a Columns, totals: &[f64]) -> Vec<(&'a str, Hits)> {
    let all = labels(columns).map(|(label, columns)| (label, columns.hits(totals)));
    all.filter(|(_, hits)| scheme.declared.is_some() || hits.gold + hits.predicted > 0.0).collect()
}

pub(super) fn table(scheme: &Scheme, columns: &Columns, totals: &[f64]) -> Table {
    let mut labels = shown(scheme, columns, totals);
    labels.retain(|(label, _)| scheme.is_scored(label));
    let mut title = "By label".to_owned();
    if labels.len() > MOST_TABLE_ROWS {
        title += &format!(" (the {MOST_TABLE_ROWS} most frequent of {})", labels.len());
        labels.sort_by(|(_, one), (_, other)| other.gold.total_cmp(&one.gold));
        labels.truncate(MOST_TABLE_ROWS);
    }
    let row = |(label, hits): (&str, Hits)| Row {
        label: label.to_owned(),
        values: [hits.precision(), hits.recall(), hits.f1(), hits.gold, hits.predicted, hits.correct]
            .map(Some)
            .into(),
    };
    let fractions = ["precision", "recall", "f1"].map(Column::fraction);
    let counts = ["gold", "predicted", "correct"].map(Column::count);
    Table { title, columns: [fractions, counts].concat(), rows: labels.into_iter().map(row).collect() }
}

pub(super) fn confusion(scheme: &Scheme, columns: &Columns, totals: &[f64]) -> Option<Confusion> {
    let shown = shown(scheme, columns, totals);
    if shown.len() > MOST_CONFUSION_LABELS {
        return None;
    }
    let labels: Vec<String> = shown.iter().map(|&(label, _)| label.to_owned()).collect();
    let count = |gold: &str, predicted: &str| {
        let tally = if gold == predicted { CORRECT } else { &format!("{TAKEN_FOR}{predicted}") };
        columns.find(gold, tally).of(totals).round() as u64
    };
    let counts: Vec<Vec<u64>> =
        labels.iter().map(|gold| labels.iter().map(|predicted| count(gold, predicted)).collect()).collect();
    let was_counted = columns.iter().any(|(_, tally)| tally.starts_with(TAKEN_FOR))
        || shown.iter().all(|(_, hits)| hits.gold == hits.correct);
    was_counted.then_some(Confusion { labels, counts })
}
