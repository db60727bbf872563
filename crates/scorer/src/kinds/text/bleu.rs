//! Corpus BLEU (Papineni et al. 2002), as sacrebleu computes it.

use super::texts::{Item, Metric};
use super::tokenizers::{BleuTokenizer, Folding, Tokenizer, is_written_without_spaces};
use crate::fractions::ratio;
use crate::matching::sequences::Comparer;
use crate::settings::Settings;
use crate::statistics::ColumnId;
use crate::{Column, Formula, Measure, Report, Row, SettingsError, Table};

const ORDERS: usize = 4;

/// The reference length, then the shared and the predicted n-grams of each order.
const COLUMNS: usize = 1 + 2 * ORDERS;

pub(crate) struct Bleu {
    tokenizer: BleuTokenizer,
    folding: Folding,
    /// NIST's smoothing: the k-th order without a match counts as having 1 / 2^k of one.
    smooth: bool,
}

/// The shared and the predicted n-grams of each order.
fn ngrams(totals: &[f64]) -> &[[f64; 2]] {
    totals[1..].as_chunks().0
}

fn brevity_penalty(totals: &[f64]) -> f64 {
    let (reference, [_, predicted]) = (totals[0], ngrams(totals)[0]);
    if predicted < reference { (1.0 - reference / predicted).exp() } else { 1.0 }
}

fn bleu(totals: &[f64], smooth: bool) -> f64 {
    if ngrams(totals)[0][0] == 0.0 {
        return 0.0;
    }
    let mut stand_in = if smooth { 1.0 } else { 0.0 };
    let precisions = ngrams(totals).iter().map(|&[shared, predicted]| {
        if shared == 0.0 {
            stand_in /= 2.0;
        }
        ratio(if shared == 0.0 { stand_in } else { shared }, predicted).unwrap_or(0.0)
    });
    // The geometric mean of the four orders.
    brevity_penalty(totals) * precisions.product::<f64>().sqrt().sqrt()
}

impl Metric for Bleu {
    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let tokenizers = [
            ("13a", BleuTokenizer::Mteval),
            ("intl", BleuTokenizer::Intl),
            ("zh", BleuTokenizer::Zh),
            ("char", BleuTokenizer::Char),
            ("none", BleuTokenizer::None),
        ];
        Ok(Self {
            tokenizer: settings.choice("tokenizer", &tokenizers)?,
            folding: Folding::lowercase_if(settings.get("lowercase", false)?),
            smooth: settings.choice("smoothing", &[("exp", true), ("none", false)])?,
        })
    }

    fn measures(&self) -> Vec<Measure> {
        let formula = "The geometric mean of the clipped precisions of 1- to 4-grams over all items, times the \
                       brevity penalty exp(1 - reference length / predicted length) where that is below 1.";
        let when_empty = "0 if no word matches or no predicted text has four words.";
        vec![Measure::new("bleu", formula, when_empty).agrees_with("sacrebleu, divided by 100")]
    }

    fn describe(&self) -> String {
        let form = match self.tokenizer {
            BleuTokenizer::None => "Put a space between tokens.",
            _ => "Send plain text, not split into tokens.",
        };
        format!("{form} {}", self.folding.describe_case())
    }

    fn folding(&self) -> Folding {
        self.folding
    }

    fn tokenizers(&self) -> Vec<Tokenizer> {
        vec![Tokenizer::Bleu(self.tokenizer)]
    }

    fn unsuited_letter(&self, text: &str) -> Option<(char, &'static str)> {
        if text.is_ascii() || !matches!(self.tokenizer, BleuTokenizer::Mteval | BleuTokenizer::Intl) {
            return None;
        }
        let letter = text.chars().find(|&letter| is_written_without_spaces(letter))?;
        Some((
            letter,
            "whose script this tokenizer does not split into words; the `zh` and `char` tokenizers do",
        ))
    }

    fn columns(&self) -> Vec<(String, &'static str)> {
        let ngrams = (1..=ORDERS)
            .flat_map(|order| ["shared", "predicted"].map(|tally| (format!("{order}-grams"), tally)));
        std::iter::once((String::new(), "reference length")).chain(ngrams).collect()
    }

    fn compare(&self, comparer: &mut Comparer, item: &Item<'_>, values: &mut [f64]) {
        let prediction = item.prediction(0).tokens;
        let references = item.references().map(|reference| reference.tokens);
        let closest = references
            .clone()
            .map(<[_]>::len)
            .min_by_key(|&length| (length.abs_diff(prediction.len()), length));
        values[0] = closest.unwrap_or(0) as f64;
        let mut shared = [0; ORDERS];
        comparer.shared_ngrams(references, prediction, &mut shared);
        for (offset, values) in values[1..].as_chunks_mut().0.iter_mut().enumerate() {
            *values = [shared[offset] as f64, prediction.len().saturating_sub(offset) as f64];
        }
    }

    /// The orders are pooled, because BLEU itself gives a perfect text of three words 0.
    fn credit(&self, values: &[f64]) -> f64 {
        let [shared, predicted] = [0, 1].map(|tally| ngrams(values).iter().map(|order| order[tally]).sum());
        ratio(shared, predicted).map_or(0.0, |precision| precision * brevity_penalty(values))
    }

    fn formula(&self, _measure: &str, column: impl Fn(usize) -> ColumnId) -> Option<Formula> {
        let (columns, smooth) = (std::array::from_fn::<_, COLUMNS, _>(column), self.smooth);
        Some(Box::new(move |totals| Some(bleu(&columns.map(|column| column.of(totals)), smooth))))
    }

    fn details(&self, totals: &[f64]) -> Report {
        let precisions = ngrams(totals).iter().zip(1..).map(|(&[shared, predicted], order)| Row {
            label: format!("{order}-gram precision"),
            values: vec![ratio(shared, predicted)],
        });
        let penalty =
            Row { label: "brevity penalty".to_owned(), values: vec![Some(brevity_penalty(totals))] };
        let rows = precisions.chain([penalty]).collect();
        let table =
            Table { title: "Parts of BLEU".to_owned(), columns: vec![Column::fraction("value")], rows };
        Report { tables: vec![table], ..Report::default() }
    }
}
