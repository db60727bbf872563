//! One label for each item. The items are the rows of a table, sentences, or tokens.

use super::measures;
use super::scheme::Scheme;
use super::tallies::{self, Tallies};
use super::vocabulary::{Label, LabelReader, Vocabulary};
use crate::agreement::{Annotation, Annotations};
use crate::formats::rows::{Layout, Rows};
use crate::formats::table::{Cell, Items, KeyedTable, TABLE_FILES};
use crate::kind::Kind;
use crate::problem::Findings;
use crate::revelation::most_common;
use crate::settings::Settings;
use crate::worksheet::Worksheet;
use crate::{
    Answer, Columns, Explanation, Files, Formula, MarkedItem, Measure, Problems, Report, SettingsError,
    Statistics, Unit,
};

pub(crate) struct Classification {
    format: Format,
    scheme: Scheme,
}

enum Format {
    Table(KeyedTable),
    Rows(Layout),
}

pub(crate) struct Gold {
    items: GoldItems,
    answers: Answers,
}

enum GoldItems {
    Table(KeyedTable, Items),
    Rows(Rows),
}

/// A label for each of the gold's items.
pub(crate) struct Answers {
    vocabulary: Vocabulary,
    labels: Vec<Label>,
}

impl Classification {
    /// A unit's text, and one side's answer for each of its items. An unscored label is no answer.
    fn unit_answers(
        &self,
        items: &GoldItems,
        answers: &Answers,
        unit: usize,
    ) -> (Option<String>, Vec<Option<Answer>>) {
        let Answers { vocabulary, labels } = answers;
        let answer = |item: usize, word: &str| {
            let label = Some(labels[item]).filter(|&label| Some(label) != vocabulary.unscored)?;
            Some(Answer::new(&vocabulary.names[label as usize], word))
        };
        match (items, &self.format) {
            (GoldItems::Table(..), _) => (None, vec![answer(unit, "")]),
            (GoldItems::Rows(rows), Format::Rows(Layout::Sentences)) => {
                (Some(rows.text(unit).to_owned()), vec![answer(unit, "")])
            }
            (GoldItems::Rows(rows), _) => {
                let (text, tokens) = rows.unit_text(unit);
                let tokens =
                    tokens.into_iter().map(|(row, range)| Some(answer(row, rows.text(row))?.at([range])));
                (Some(text), tokens.collect())
            }
        }
    }
}

impl Kind for Classification {
    type Gold = Gold;
    type Prediction = Answers;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let layouts =
            [("table", None), ("sentences", Some(Layout::Sentences)), ("tokens", Some(Layout::Tokens))];
        let format = match settings.choice("format", &layouts)? {
            Some(layout) => Format::Rows(layout),
            None => Format::Table(KeyedTable::with_columns(settings, "label_column", "label")?),
        };
        Ok(Self { format, scheme: Scheme::from_settings(settings)? })
    }

    fn measures(&self) -> Vec<Measure> {
        let accuracy = Measure::new("accuracy", "The share of items whose label is right", "Undefined")
            .agrees_with("scikit-learn `accuracy_score`");
        let formula = "Matthews correlation: (c·n − Σ gₖpₖ) / √((n² − Σ gₖ²)(n² − Σ pₖ²)), for n items of which c are \
                       right, where label k is gₖ times in the gold and pₖ times predicted";
        let matthews = Measure::new("mcc", formula, "0").agrees_with("scikit-learn `matthews_corrcoef`");
        measures::leading(&self.scheme)
            .into_iter()
            .chain([accuracy, matthews])
            .chain(measures::trailing())
            .collect()
    }

    fn default_files(&self) -> &'static str {
        match self.format {
            Format::Table(_) => TABLE_FILES,
            Format::Rows(_) => "*",
        }
    }

    fn describe_format(&self) -> String {
        let format = match &self.format {
            Format::Table(table) => table.describe("its label"),
            Format::Rows(layout) => layout.describe("its label"),
        };
        format + &self.scheme.describe()
    }

    fn load_gold(&self, files: &Files) -> Result<Gold, Problems> {
        let mut reader = LabelReader::for_gold(&self.scheme);
        let (items, labels) = match &self.format {
            Format::Table(table) => {
                let (items, labels) = table.load_gold(files, |cell| reader.read(cell.text()?))?;
                (GoldItems::Table(table.clone(), items), labels)
            }
            Format::Rows(layout) => {
                let mut labels = Vec::new();
                let rows = Rows::load(*layout, files, |_, [label]| {
                    reader.read(label).map(|label| labels.push(label))
                })?;
                (GoldItems::Rows(rows), labels)
            }
        };
        self.scheme.check_gold(&reader.vocabulary)?;
        Ok(Gold { items, answers: Answers { vocabulary: reader.vocabulary, labels } })
    }

    fn units(&self, gold: &Gold) -> Vec<Unit> {
        match &gold.items {
            GoldItems::Table(_, items) => items.units(),
            GoldItems::Rows(rows) => rows.units(),
        }
    }

    fn table_items(gold: &Gold) -> Option<&Items> {
        match &gold.items {
            GoldItems::Table(_, items) => Some(items),
            GoldItems::Rows(_) => None,
        }
    }

    fn expected_files(&self, gold: &Gold) -> Vec<String> {
        match &gold.items {
            GoldItems::Table(_, items) => items.file_names(),
            GoldItems::Rows(rows) => rows.file_names(),
        }
    }

    fn read_prediction(&self, gold: &Gold, files: &Files, findings: &mut Findings) -> Answers {
        let mut reader = LabelReader::for_prediction(&self.scheme, &gold.answers.vocabulary);
        let labels = match &gold.items {
            GoldItems::Table(table, items) => {
                table.align(items, files, findings, |cell| reader.read(cell.text()?))
            }
            GoldItems::Rows(rows) => {
                let mut labels = Vec::with_capacity(gold.answers.labels.len());
                rows.align(files, findings, |_, [label]| reader.read(label).map(|label| labels.push(label)));
                labels
            }
        };
        reader.warn_of_probabilities(&mut findings.warnings);
        Answers { vocabulary: reader.vocabulary, labels }
    }

    fn score(&self, gold: &Gold, prediction: &Answers) -> Statistics {
        let mut tallies =
            Tallies::new(&self.scheme, &prediction.vocabulary).with_confusions(&prediction.labels);
        let add_unit = |items: std::ops::Range<usize>| {
            items.for_each(|item| tallies.add_pair(gold.answers.labels[item], prediction.labels[item]));
            tallies.builder.end_unit();
        };
        match &gold.items {
            GoldItems::Table(..) => {
                (0..prediction.labels.len()).map(|item| item..item + 1).for_each(add_unit)
            }
            GoldItems::Rows(rows) => rows.unit_rows().for_each(add_unit),
        }
        tallies.builder.finish()
    }

    fn explain(&self, gold: &Gold, prediction: &Answers, unit: usize) -> Explanation {
        let (text, expected) = self.unit_answers(&gold.items, &gold.answers, unit);
        let pairs = expected.into_iter().zip(self.unit_answers(&gold.items, prediction, unit).1);
        let items = pairs.filter_map(|(gold, predicted)| MarkedItem::of_labels(gold, predicted)).collect();
        Explanation { text, items }
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        tallies::credits(&self.scheme, statistics)
    }

    fn score_itself(&self, gold: &Gold) -> Result<Statistics, Problems> {
        Ok(self.score(gold, &gold.answers))
    }

    fn worksheet(&self) -> Option<Worksheet> {
        Some(match &self.format {
            Format::Table(table) => table.worksheet(None),
            Format::Rows(layout) => Worksheet::Items(Box::new(*layout)),
        })
    }

    fn yes_and_no(&self) -> Option<[&str; 2]> {
        let yes = self.scheme.positive.as_deref().unwrap_or("yes");
        match self.scheme.declared.as_deref() {
            None => Some([yes, if yes == "1" { "0" } else { "no" }]),
            Some([one, other]) if one == yes => Some([one, other]),
            Some([other, one]) if one == yes => Some([one, other]),
            Some(_) => None,
        }
    }

    fn sample_prediction(&self, gold: &Gold) -> Files {
        match &gold.items {
            GoldItems::Table(table, items) => table.sample(items, self.scheme.placeholder()),
            GoldItems::Rows(rows) => rows.sample(&[self.scheme.placeholder()]),
        }
    }

    fn check_inputs(&self, gold: &Gold, inputs: &Files) -> Problems {
        match &gold.items {
            GoldItems::Table(table, items) => table.check_inputs(items, inputs),
            GoldItems::Rows(rows) => rows.check_inputs(inputs),
        }
    }

    fn revealed_by(&self, gold: &Gold, files: &Files) -> Vec<String> {
        let Answers { vocabulary, labels } = &gold.answers;
        let common = most_common(labels);
        let is_common = |item: usize| Some(&labels[item]) == common;
        let is_answer = |item: usize, text: &str| vocabulary.find_label(text) == Some(labels[item]);
        match &gold.items {
            GoldItems::Table(table, items) => {
                let holds_answer = |item, cell: Cell<'_>| cell.text().is_ok_and(|text| is_answer(item, text));
                table.revealed_by(items, files, is_common, holds_answer)
            }
            GoldItems::Rows(rows) => rows.revealed_by(files, is_common, is_answer),
        }
    }

    fn annotations(&self, gold: &Gold) -> Option<Annotations> {
        let annotate = |unit| {
            let (text, items) = self.unit_answers(&gold.items, &gold.answers, unit);
            Annotation::of_items(text, items)
        };
        let annotations = match &gold.items {
            GoldItems::Table(..) => Annotations::shared(gold.answers.labels.iter(), |unit, _| annotate(unit)),
            GoldItems::Rows(rows) => Annotations::of_each((0..rows.unit_rows().len()).map(annotate)),
        };
        Some(Annotations { positive: self.scheme.positive.clone(), ..annotations })
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        match measure {
            "accuracy" => Some(measures::accuracy(columns)),
            "mcc" => Some(measures::matthews(columns)),
            _ => measures::formula(&self.scheme, measure, columns),
        }
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        Report {
            tables: vec![tallies::table(&self.scheme, columns, totals)],
            confusion: tallies::confusion(&self.scheme, columns, totals),
            ..Report::default()
        }
    }
}
