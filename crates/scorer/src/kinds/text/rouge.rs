//! ROUGE-N, ROUGE-L and ROUGE-Lsum, as rouge-score defines them. A score is the mean over items.

use std::fmt;

use super::corpus::Corpus;
use super::texts::{Item, Metric};
use super::tokenizers::{Folding, RougeTokenizer, TextReader, Tokenizer};
use crate::fractions::{Hits, ratio};
use crate::matching::sequences::{Comparer, Passage};
use crate::settings::Settings;
use crate::statistics::ColumnId;
use crate::{Column, Formula, Measure, Report, Row, SettingsError, Table};

const HIGHEST_ORDER: u8 = 9;

/// Each variant has these columns. A measure's name ends in one of the suffixes.
const PARTS: [(&str, &str); 3] = [("precision", "_precision"), ("recall", "_recall"), ("f1", "")];

/// What ROUGE counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RougeVariant {
    /// N-grams of this order, from 1 to 9.
    N(u8),
    /// The longest common subsequence.
    L,
    /// Longest common subsequences of sentences, which are lines.
    Lsum,
}

impl fmt::Display for RougeVariant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::N(order) => write!(out, "rouge{order}"),
            Self::L => out.write_str("rougeL"),
            Self::Lsum => out.write_str("rougeLsum"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RougeScore {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

/// How ROUGE reads a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RougeOptions {
    pub tokenizer: RougeTokenizer,
    /// Reduce English words to their Porter stems.
    pub stem: bool,
}

impl RougeOptions {
    fn folding(self) -> Folding {
        if self.stem { Folding::Stem } else { Folding::None }
    }
}

/// ROUGE between two texts.
///
/// # Panics
/// If the order of [`RougeVariant::N`] is not from 1 to 9.
pub fn rouge(variant: RougeVariant, reference: &str, prediction: &str, options: RougeOptions) -> RougeScore {
    assert!(all_variants().any(|known| known == variant), "ROUGE-N has the orders 1 to {HIGHEST_ORDER}");
    let (mut reader, mut corpus) = (TextReader::new(options.folding()), Corpus::default());
    let mut vocabulary = options.folding().vocabulary();
    let tokenizer = Tokenizer::Rouge(options.tokenizer);
    let texts =
        [reference, prediction].map(|text| reader.read(tokenizer, text, &mut vocabulary, &mut corpus));
    let mut best = [RougeScore::default()];
    let mut comparer = Comparer::new(vocabulary.size());
    keep_best(&mut comparer, &[variant], corpus.text(texts[0]), corpus.text(texts[1]), &mut best);
    best[0]
}

fn all_variants() -> impl Iterator<Item = RougeVariant> {
    (1..=HIGHEST_ORDER).map(RougeVariant::N).chain([RougeVariant::L, RougeVariant::Lsum])
}

/// Replaces each variant's score in `best` if this reference gives a higher F.
fn keep_best(
    comparer: &mut Comparer,
    variants: &[RougeVariant],
    reference: Passage,
    prediction: Passage,
    best: &mut [RougeScore],
) {
    let order_of =
        |variant: &RougeVariant| if let RougeVariant::N(order) = variant { usize::from(*order) } else { 0 };
    let mut ngrams = [0; HIGHEST_ORDER as usize];
    if let Some(orders @ 1..) = variants.iter().map(order_of).max() {
        comparer.shared_ngrams([reference.tokens], prediction.tokens, &mut ngrams[..orders]);
    }
    for (variant, best) in variants.iter().zip(best) {
        let (shared, shorter_by) = match variant {
            RougeVariant::N(_) => (ngrams[order_of(variant) - 1], order_of(variant) - 1),
            RougeVariant::L => (comparer.common_subsequence(reference.tokens, prediction.tokens), 0),
            RougeVariant::Lsum => (comparer.united_subsequences(reference, prediction), 0),
        };
        let count = |text: Passage| text.tokens.len().saturating_sub(shorter_by) as f64;
        let hits = Hits { correct: shared as f64, predicted: count(prediction), gold: count(reference) };
        let (precision, recall) = (hits.precision(), hits.recall());
        // Rounded as in rouge-score, so that a near tie between references goes the same way.
        let f1 = ratio(2.0 * precision * recall, precision + recall).unwrap_or(0.0);
        if f1 > best.f1 {
            *best = RougeScore { precision, recall, f1 };
        }
    }
}

pub(crate) struct Rouge {
    options: RougeOptions,
    variants: Vec<RougeVariant>,
    /// Each measure's name, and its place in `variants` and in [`PARTS`].
    measures: Vec<(String, usize, usize)>,
}

impl Metric for Rouge {
    const MOST_TOKENS: usize = 100_000;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let tokenizers = [("unicode", RougeTokenizer::Unicode), ("ascii", RougeTokenizer::Ascii)];
        let options = RougeOptions {
            tokenizer: settings.choice("tokenizer", &tokenizers)?,
            stem: settings.get("stem", false)?,
        };
        let known: Vec<_> = PARTS
            .iter()
            .enumerate()
            .rev()
            .flat_map(|(part, (_, suffix))| {
                all_variants().map(move |variant| (format!("{variant}{suffix}"), variant, part))
            })
            .collect();
        let (mut variants, mut measures) = (Vec::new(), Vec::new());
        for name in settings.measure_names(&["rougeL", "rouge1", "rouge2", "rougeLsum"])? {
            let Some(&(_, variant, part)) = known.iter().find(|(known, ..)| *known == name) else {
                return Err(SettingsError::unknown_value(
                    "measures",
                    &name,
                    known.iter().map(|(name, ..)| name.as_str()),
                ));
            };
            let position = variants.iter().position(|&known| known == variant).unwrap_or(variants.len());
            if position == variants.len() {
                variants.push(variant);
            }
            measures.push((name, position, part));
        }
        Ok(Self { options, variants, measures })
    }

    fn measures(&self) -> Vec<Measure> {
        let describe = |(name, variant, part): &(String, usize, usize)| {
            let shared = match self.variants[*variant] {
                RougeVariant::N(order) => format!("shared {order}-grams"),
                RougeVariant::L => "the longest common subsequence".to_owned(),
                RougeVariant::Lsum => "the united longest common subsequences of the lines".to_owned(),
            };
            let part = ["precision", "recall", "F1"][*part];
            let formula = format!(
                "The mean over items of the {part} of {shared}, against the reference with the best F1."
            );
            Measure::new(name, formula, "An item scores 0 if either text is too short.")
                .agrees_with("rouge-score, with `tokenizer = \"ascii\"` or on ASCII text")
        };
        self.measures.iter().map(describe).collect()
    }

    fn describe(&self) -> String {
        let words = match self.options.tokenizer {
            RougeTokenizer::Unicode => "Letter case and punctuation are ignored.",
            RougeTokenizer::Ascii => "Only the letters a to z, in either case, and the digits are read.",
        };
        let stems = if self.options.stem { " English words are stemmed." } else { "" };
        let lines = if self.variants.contains(&RougeVariant::Lsum) {
            " For `rougeLsum`, put each sentence on its own line."
        } else {
            ""
        };
        format!("{words}{stems}{lines} A text may have {} words.", Self::MOST_TOKENS)
    }

    fn folding(&self) -> Folding {
        self.options.folding()
    }

    fn tokenizers(&self) -> Vec<Tokenizer> {
        vec![Tokenizer::Rouge(self.options.tokenizer)]
    }

    fn unsuited_letter(&self, text: &str) -> Option<(char, &'static str)> {
        let letter = self.options.tokenizer.discarded_letter(text)?;
        Some((letter, "which the `ascii` tokenizer discards; the `unicode` tokenizer keeps them"))
    }

    fn columns(&self) -> Vec<(String, &'static str)> {
        let parts =
            self.variants.iter().flat_map(|variant| PARTS.map(|(tally, _)| (variant.to_string(), tally)));
        std::iter::once((String::new(), "items")).chain(parts).collect()
    }

    fn compare(&self, comparer: &mut Comparer, item: &Item<'_>, values: &mut [f64]) {
        let mut best = [RougeScore::default(); HIGHEST_ORDER as usize + 2];
        for reference in item.references() {
            keep_best(comparer, &self.variants, reference, item.prediction(0), &mut best);
        }
        values[0] = 1.0;
        for (values, score) in values[1..].as_chunks_mut().0.iter_mut().zip(&best) {
            *values = [score.precision, score.recall, score.f1];
        }
    }

    /// The first variant's F1.
    fn credit(&self, values: &[f64]) -> f64 {
        values[PARTS.len()]
    }

    fn formula(&self, measure: &str, column: impl Fn(usize) -> ColumnId) -> Option<Formula> {
        let (_, variant, part) = self.measures.iter().find(|(name, ..)| name == measure)?;
        let (items, sum) = (column(0), column(1 + variant * PARTS.len() + part));
        Some(Box::new(move |totals| ratio(sum.of(totals), items.of(totals))))
    }

    fn details(&self, totals: &[f64]) -> Report {
        let rows = self.variants.iter().zip(totals[1..].chunks(PARTS.len())).map(|(variant, sums)| Row {
            label: variant.to_string(),
            values: sums.iter().map(|&sum| ratio(sum, totals[0])).collect(),
        });
        let columns = PARTS.map(|(name, _)| Column::fraction(name)).into();
        Report {
            tables: vec![Table { title: "ROUGE".to_owned(), columns, rows: rows.collect() }],
            ..Report::default()
        }
    }
}
