//! What ROUGE, BLEU and chrF share: tables of texts by id, tokenized once, and the [`Kind`] over them.

use std::ops::Range;

use super::corpus::Corpus;
use super::tokenizers::{Folding, TextReader, Tokenizer};
use super::vocabulary::{Numbering, Vocabulary};
use crate::formats::table::{Cell, Items, KeyedTable, TABLE_FILES};
use crate::kind::Kind;
use crate::matching::sequences::{Comparer, Passage};
use crate::problem::{Findings, quoted};
use crate::settings::Settings;
use crate::statistics::{ColumnId, StatisticsBuilder};
use crate::worksheet::Worksheet;
use crate::{
    Answer, Columns, Explanation, Files, Formula, MarkedItem, Measure, Outcome, Problem, Problems, Report,
    SettingsError, Statistics, Unit,
};

/// Far above any document, and low enough for positions to fit in 32 bits.
const MOST_BYTES: usize = 10_000_000;

/// A way to compare a predicted text with its references.
pub(crate) trait Metric: Sized + Send + Sync + 'static {
    /// The most tokens of one text, for a metric whose time grows faster than the text.
    const MOST_TOKENS: usize = usize::MAX;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError>;

    fn measures(&self) -> Vec<Measure>;

    /// Markdown that tells participants how their text is read.
    fn describe(&self) -> String;

    fn folding(&self) -> Folding;

    /// Each text is read once by each of these.
    fn tokenizers(&self) -> Vec<Tokenizer>;

    /// A letter of `text` that the tokenizer does not suit, and what happens to such letters.
    fn unsuited_letter(&self, _text: &str) -> Option<(char, &'static str)> {
        None
    }

    /// The label and tally of each number that [`compare`](Self::compare) gives.
    fn columns(&self) -> Vec<(String, &'static str)>;

    /// Fills in `values`, which start at zero.
    fn compare(&self, comparer: &mut Comparer, item: &Item<'_>, values: &mut [f64]);

    /// One item's score from 0 to 1, given its `values`.
    fn credit(&self, values: &[f64]) -> f64;

    /// `column` looks up the one at this place in [`columns`](Self::columns).
    fn formula(&self, measure: &str, column: impl Fn(usize) -> ColumnId) -> Option<Formula>;

    /// `totals` are in the order of [`columns`](Self::columns).
    fn details(&self, totals: &[f64]) -> Report;
}

/// One predicted text and its references. A `view` is a position in [`Metric::tokenizers`].
pub(crate) struct Item<'a> {
    gold: &'a Tokenized,
    references: Range<usize>,
    prediction: &'a Tokenized,
    predicted: usize,
}

impl<'a> Item<'a> {
    pub fn prediction(&self, view: usize) -> Passage<'a> {
        self.prediction.views[view].1.text(self.predicted)
    }

    /// At least 1.
    pub fn reference_count(&self) -> usize {
        self.references.len()
    }

    pub fn reference(&self, view: usize, index: usize) -> Passage<'a> {
        self.gold.views[view].1.text(self.references.start + index)
    }

    /// In the first view.
    pub fn references(&self) -> impl Iterator<Item = Passage<'a>> + Clone {
        (0..self.reference_count()).map(|index| self.reference(0, index))
    }
}

/// Texts that are numbered as they are added, each tokenized in every view.
pub(crate) struct Tokenized {
    reader: TextReader,
    views: Vec<(Tokenizer, Corpus)>,
    /// As they were written.
    sources: Vec<Box<str>>,
}

impl Tokenized {
    fn new(metric: &impl Metric, files: &Files) -> Self {
        let bytes = files.iter().map(|(_, bytes)| bytes.len()).sum();
        let views =
            metric.tokenizers().into_iter().map(|tokenizer| (tokenizer, Corpus::for_bytes(bytes))).collect();
        Self { reader: TextReader::new(metric.folding()), views, sources: Vec::new() }
    }

    fn add(
        &mut self,
        text: &str,
        numbering: &mut impl Numbering,
        most_tokens: usize,
    ) -> Result<usize, String> {
        if text.len() > MOST_BYTES {
            return Err(format!("this text has {} bytes, and the limit is {MOST_BYTES}", text.len()));
        }
        self.sources.push(text.into());
        let mut longest = 0;
        for (tokenizer, corpus) in &mut self.views {
            let index = self.reader.read(*tokenizer, text, numbering, corpus);
            longest = longest.max(corpus.text(index).tokens.len());
        }
        if longest > most_tokens {
            return Err(format!("this text has {longest} words, and the limit is {most_tokens}"));
        }
        Ok(self.sources.len() - 1)
    }
}

pub(crate) struct Texts<M> {
    metric: M,
    table: KeyedTable,
    /// What stands between references that share a cell.
    reference_separator: Option<String>,
}

pub(crate) struct References {
    items: Items,
    vocabulary: Vocabulary,
    texts: Tokenized,
    /// The texts of each item.
    by_item: Vec<Range<usize>>,
}

impl<M: Metric> Texts<M> {
    fn statistics(
        &self,
        gold: &References,
        prediction: &Tokenized,
        texts: impl Iterator<Item = usize>,
    ) -> Statistics {
        let mut builder = StatisticsBuilder::default();
        let columns: Vec<_> =
            self.metric.columns().iter().map(|(label, tally)| builder.column(label, tally)).collect();
        let mut values = vec![0.0; columns.len()];
        let mut comparer = Comparer::new(gold.vocabulary.size());
        for (references, predicted) in gold.by_item.iter().cloned().zip(texts) {
            values.fill(0.0);
            self.metric.compare(
                &mut comparer,
                &Item { gold: &gold.texts, references, prediction, predicted },
                &mut values,
            );
            columns.iter().zip(&values).for_each(|(&column, &value)| builder.add(column, value));
            builder.end_unit();
        }
        builder.finish()
    }

    fn column_ids(&self, columns: &Columns) -> Vec<ColumnId> {
        self.metric.columns().iter().map(|(label, tally)| columns.find(label, tally)).collect()
    }

    /// Visits the references in a cell of the gold.
    fn each_reference(
        &self,
        cell: Cell<'_>,
        mut visit: impl FnMut(&str) -> Result<(), String>,
    ) -> Result<(), String> {
        match (cell.list(), &self.reference_separator) {
            (Some(list), _) if list.len() == 0 => {
                Err("expected at least one reference, found an empty list".to_owned())
            }
            (Some(mut list), _) => list.try_for_each(|reference| visit(reference.text()?)),
            (None, Some(separator)) => cell.text()?.split(separator).map(str::trim).try_for_each(visit),
            (None, None) => visit(cell.text()?),
        }
    }
}

impl<M: Metric> Kind for Texts<M> {
    type Gold = References;
    /// The texts, and which of them answers each item.
    type Prediction = (Tokenized, Vec<usize>);

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let table = KeyedTable::from_settings(settings, "text_column", "text")?;
        let reference_separator: Option<String> = settings.optional("reference_separator")?;
        if reference_separator.as_deref() == Some("") {
            return Err(SettingsError::new("reference_separator", "`reference_separator` cannot be empty"));
        }
        Ok(Self { metric: M::from_settings(settings)?, table, reference_separator })
    }

    fn measures(&self) -> Vec<Measure> {
        self.metric.measures()
    }

    fn default_files(&self) -> &'static str {
        TABLE_FILES
    }

    fn describe_format(&self) -> String {
        format!("{}\n\n{}\n", self.table.describe("your text"), self.metric.describe())
    }

    fn load_gold(&self, files: &Files) -> Result<References, Problems> {
        let (mut texts, mut vocabulary) =
            (Tokenized::new(&self.metric, files), self.metric.folding().vocabulary());
        let mut all_empty = true;
        let (items, by_item) = self.table.load_gold(files, |cell| {
            let first = texts.sources.len();
            self.each_reference(cell, |text| {
                all_empty &= text.is_empty();
                texts.add(text, &mut vocabulary, M::MOST_TOKENS).map(drop)
            })?;
            Ok(first..texts.sources.len())
        })?;
        if all_empty {
            return Err(Problem::new("every reference text is empty").into());
        }
        Ok(References { items, vocabulary, texts, by_item })
    }

    fn units(&self, gold: &References) -> Vec<Unit> {
        gold.items.units()
    }

    fn table_items(gold: &References) -> Option<&Items> {
        Some(&gold.items)
    }

    fn expected_files(&self, gold: &References) -> Vec<String> {
        gold.items.file_names()
    }

    fn read_prediction(&self, gold: &References, files: &Files, findings: &mut Findings) -> Self::Prediction {
        let (mut texts, mut lookup) = (Tokenized::new(&self.metric, files), gold.vocabulary.lookup());
        let (mut empty, mut unsuited) = (0, None);
        let by_item = self.table.align(&gold.items, files, findings, |cell| {
            let text = cell.text()?;
            empty += usize::from(text.is_empty());
            unsuited = unsuited.or_else(|| self.metric.unsuited_letter(text));
            texts.add(text, &mut lookup, M::MOST_TOKENS)
        });
        if empty > 0 {
            findings
                .warnings
                .push(Problem::new(format!("the text is empty for {empty} of the {} items", by_item.len())));
        }
        if let Some((letter, outcome)) = unsuited {
            let letter = quoted(&letter.to_string());
            findings
                .warnings
                .push(Problem::new(format!("the texts have letters such as {letter}, {outcome}")));
        }
        (texts, by_item)
    }

    fn score(&self, gold: &References, (texts, by_item): &Self::Prediction) -> Statistics {
        self.statistics(gold, texts, by_item.iter().copied())
    }

    fn explain(&self, gold: &References, (texts, by_item): &Self::Prediction, unit: usize) -> Explanation {
        let (references, predicted) = (gold.by_item[unit].clone(), by_item[unit]);
        let sources: Vec<&str> = references.clone().map(|text| &*gold.texts.sources[text]).collect();
        let mut values = vec![0.0; self.metric.columns().len()];
        let item = Item { gold: &gold.texts, references, prediction: texts, predicted };
        self.metric.compare(&mut Comparer::new(gold.vocabulary.size()), &item, &mut values);
        let mark = Outcome { credit: self.metric.credit(&values) }.mark();
        let (expected, predicted) = (Answer::new("", sources.join("\n\n")), &*texts.sources[predicted]);
        let item = match predicted {
            "" => MarkedItem::missing(expected),
            _ => MarkedItem::pair(mark, expected, Answer::new("", predicted)),
        };
        Explanation { text: None, items: vec![item] }
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        let columns = self.column_ids(statistics.columns());
        statistics
            .map_units(|row| self.metric.credit(&columns.iter().map(|it| it.of(row)).collect::<Vec<_>>()))
    }

    /// The longest reference stands in for the prediction: a short one may lack higher n-grams.
    fn score_itself(&self, gold: &References) -> Result<Statistics, Problems> {
        let length = |text: &usize| gold.texts.views[0].1.text(*text).tokens.len();
        let longest = gold.by_item.iter().filter_map(|references| references.clone().max_by_key(length));
        Ok(self.statistics(gold, &gold.texts, longest))
    }

    fn worksheet(&self) -> Option<Worksheet> {
        Some(self.table.worksheet(None))
    }

    fn sample_prediction(&self, gold: &References) -> Files {
        self.table.sample(&gold.items, "Your text goes here.")
    }

    fn check_inputs(&self, gold: &References, inputs: &Files) -> Problems {
        self.table.check_inputs(&gold.items, inputs)
    }

    fn revealed_by(&self, gold: &References, files: &Files) -> Vec<String> {
        let (tokenizer, corpus) = &gold.texts.views[0];
        let references = |item: usize| gold.by_item[item].clone().map(|text| corpus.text(text).tokens);
        let is_reference = |item, cell: Cell<'_>| {
            let mut found = false;
            let read = self.each_reference(cell, |text| {
                let mut candidate = Corpus::default();
                let mut reader = TextReader::new(self.metric.folding());
                let index = reader.read(*tokenizer, text, &mut gold.vocabulary.lookup(), &mut candidate);
                found |= references(item).any(|reference| reference == candidate.text(index).tokens);
                Ok(())
            });
            read.is_ok() && found
        };
        self.table.revealed_by(&gold.items, files, |item| references(item).all(<[_]>::is_empty), is_reference)
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        let names = self.metric.columns();
        self.metric.formula(measure, |place| columns.find(&names[place].0, names[place].1))
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        let totals: Vec<f64> = self
            .metric
            .columns()
            .iter()
            .map(|(label, tally)| columns.find(label, tally).of(totals))
            .collect();
        self.metric.details(&totals)
    }
}
