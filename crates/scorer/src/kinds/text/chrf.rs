//! chrF and chrF++ (Popović 2015, 2017), as sacrebleu computes them.

use super::texts::{Item, Metric};
use super::tokenizers::{BleuTokenizer, Folding, Tokenizer};
use crate::fractions::{Hits, ratio};
use crate::matching::sequences::Comparer;
use crate::settings::Settings;
use crate::statistics::ColumnId;
use crate::{Column, Formula, Measure, Report, Row, SettingsError, Table};

const HIGHEST_ORDER: usize = 9;
const VIEWS: [&str; 2] = ["character", "word"];
const TALLIES: [&str; 3] = ["shared", "predicted", "gold"];

pub(crate) struct Chrf {
    /// The highest order of characters, and of words.
    orders: [usize; 2],
    beta: f64,
    folding: Folding,
}

fn hits([correct, predicted, gold]: [f64; 3]) -> Hits {
    Hits { correct, predicted, gold }
}

/// F of the mean precision and the mean recall, over the orders that both sides have.
fn chrf(orders: impl Iterator<Item = [f64; 3]>, beta: f64) -> f64 {
    let (mut precision, mut recall, mut count) = (0.0, 0.0, 0.0);
    for hits in orders.map(hits).filter(|hits| hits.predicted > 0.0 && hits.gold > 0.0) {
        (precision, recall, count) = (precision + hits.precision(), recall + hits.recall(), count + 1.0);
    }
    if precision == 0.0 {
        return 0.0;
    }
    let (precision, recall, weight) = (precision / count, recall / count, beta * beta);
    (1.0 + weight) * precision * recall / (weight * precision + recall)
}

impl Chrf {
    fn labels(&self) -> impl Iterator<Item = String> {
        let views = VIEWS.into_iter().zip(self.orders);
        views.flat_map(|(view, orders)| (1..=orders).map(move |order| format!("{view} {order}-grams")))
    }
}

impl Metric for Chrf {
    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let mut order = |key, default, lowest| match settings.get(key, default)? {
            order if (lowest..=HIGHEST_ORDER).contains(&order) => Ok(order),
            _ => Err(SettingsError::new(key, format!("`{key}` must be from {lowest} to {HIGHEST_ORDER}"))),
        };
        let orders = [order("char_order", 6, 1)?, order("word_order", 0, 0)?];
        let beta: f64 = settings.get("beta", 2.0)?;
        if !(0.01..=100.0).contains(&beta) {
            return Err(SettingsError::new("beta", "`beta` must be from 0.01 to 100"));
        }
        Ok(Self { orders, beta, folding: Folding::lowercase_if(settings.get("lowercase", false)?) })
    }

    fn measures(&self) -> Vec<Measure> {
        let words = match self.orders[1] {
            0 => String::new(),
            order => format!(" and word n-grams up to {order}"),
        };
        let formula = format!(
            "F with beta {} of the mean precision and the mean recall of character n-grams up to {}{words}, counted \
             over all items. Each item uses its best reference.",
            self.beta, self.orders[0]
        );
        let when_empty = "An order that either side lacks is left out of the means; 0 if none is left.";
        vec![Measure::new("chrf", formula, when_empty).agrees_with("sacrebleu, divided by 100")]
    }

    fn describe(&self) -> String {
        format!("Send plain text, not split into tokens. {}", self.folding.describe_case())
    }

    fn folding(&self) -> Folding {
        self.folding
    }

    fn tokenizers(&self) -> Vec<Tokenizer> {
        let words = (self.orders[1] > 0).then_some(Tokenizer::ChrfWords);
        std::iter::once(Tokenizer::Bleu(BleuTokenizer::Char)).chain(words).collect()
    }

    fn columns(&self) -> Vec<(String, &'static str)> {
        self.labels().flat_map(|label| TALLIES.map(|tally| (label.clone(), tally))).collect()
    }

    fn compare(&self, comparer: &mut Comparer, item: &Item<'_>, values: &mut [f64]) {
        let mut best = -1.0;
        let mut counts = Vec::with_capacity(self.orders.iter().sum());
        for index in 0..item.reference_count() {
            counts.clear();
            for (view, &orders) in self.orders.iter().enumerate().filter(|&(_, &orders)| orders > 0) {
                let reference = item.reference(view, index).tokens;
                let prediction = item.prediction(view).tokens;
                let mut shared = [0; HIGHEST_ORDER];
                comparer.shared_ngrams([reference], prediction, &mut shared[..orders]);
                counts.extend((0..orders).map(|offset| {
                    // Where the reference is too short for an order, the prediction is not charged for it.
                    let gold = reference.len().saturating_sub(offset);
                    let predicted = if gold == 0 { 0 } else { prediction.len().saturating_sub(offset) };
                    [shared[offset], predicted, gold].map(|count| count as f64)
                }));
            }
            // In percent, as in sacrebleu, so that a near tie between references goes the same way.
            let score = 100.0 * chrf(counts.iter().copied(), self.beta);
            if score > best {
                best = score;
                values.copy_from_slice(counts.as_flattened());
            }
        }
    }

    fn credit(&self, values: &[f64]) -> f64 {
        chrf(values.as_chunks().0.iter().copied(), self.beta)
    }

    fn formula(&self, _measure: &str, column: impl Fn(usize) -> ColumnId) -> Option<Formula> {
        let columns: Vec<ColumnId> = (0..self.columns().len()).map(column).collect();
        let (orders, beta) = (columns.as_chunks::<3>().0.to_vec(), self.beta);
        Some(Box::new(move |totals| {
            Some(chrf(orders.iter().map(|order| order.map(|column| column.of(totals))), beta))
        }))
    }

    fn details(&self, totals: &[f64]) -> Report {
        let rows = self.labels().zip(totals.as_chunks().0).map(|(label, &[shared, predicted, gold])| Row {
            label,
            values: vec![ratio(shared, predicted), ratio(shared, gold)],
        });
        let columns = vec![Column::fraction("precision"), Column::fraction("recall")];
        Report {
            tables: vec![Table { title: "Parts of chrF".to_owned(), columns, rows: rows.collect() }],
            ..Report::default()
        }
    }
}
