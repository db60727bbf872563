//! A set of labels for each item of a table.

use super::scheme::Scheme;
use super::tallies::{self, Tallies};
use super::vocabulary::{Label, LabelReader, Vocabulary};
use super::{list, measures};
use crate::agreement::{Annotation, Annotations};
use crate::formats::table::{Cell, Items, KeyedTable, TABLE_FILES};
use crate::fractions::ratio;
use crate::kind::Kind;
use crate::problem::{Findings, Problem, quoted};
use crate::revelation::most_common;
use crate::settings::Settings;
use crate::worksheet::Worksheet;
use crate::{
    Answer, Columns, Explanation, Files, Formula, Measure, Problems, Report, SettingsError, Statistics, Unit,
};

const ITEMS: &str = "items";
const EXACT: &str = "exact";

pub(crate) struct Multilabel {
    table: KeyedTable,
    scheme: Scheme,
    separators: Vec<char>,
}

pub(crate) struct Gold {
    items: Items,
    answers: Answers,
}

/// The sorted scored labels of each of the gold's items.
pub(crate) struct Answers {
    vocabulary: Vocabulary,
    sets: Vec<Vec<Label>>,
}

impl Multilabel {
    fn read_set(
        &self,
        cell: Cell<'_>,
        unscored: Option<Label>,
        mut read: impl FnMut(&str) -> Result<Label, String>,
    ) -> Result<Vec<Label>, String> {
        let mut set: Vec<Label> = match cell.list() {
            Some(members) => members.map(|member| read(member.text()?)).collect::<Result<_, _>>()?,
            None => {
                let names = list::members(cell.text()?, &self.separators)?;
                names
                    .iter()
                    .filter(|name| !name.is_empty())
                    .map(|name| read(name))
                    .collect::<Result<_, _>>()?
            }
        };
        set.retain(|&label| Some(label) != unscored);
        set.sort_unstable();
        set.dedup();
        Ok(set)
    }

    /// Lists such as `rain wind` would each be one label, and every score would be wrong.
    fn check_separators(&self, vocabulary: &Vocabulary, sets: &[Vec<Label>]) -> Result<(), Problem> {
        if self.scheme.declared.is_some() || sets.iter().any(|set| set.len() > 1) {
            return Ok(());
        }
        let is_list = |name: &&String| {
            name.contains(' ') && name.split(' ').any(|word| vocabulary.find(word).is_some())
        };
        match vocabulary.names.iter().find(is_list) {
            Some(name) => Err(Problem::new(format!(
                "no item has two labels; if {} is several, set `separators = \" \"`, and otherwise declare `labels`",
                quoted(name)
            ))),
            None => Ok(()),
        }
    }

    fn read_cell(&self, cell: Cell<'_>, reader: &mut LabelReader<'_>) -> Result<Vec<Label>, String> {
        self.read_set(cell, reader.vocabulary.unscored, |text| reader.read(text))
    }
}

impl Kind for Multilabel {
    type Gold = Gold;
    type Prediction = Answers;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let table = KeyedTable::from_settings(settings, "label_column", "label")?;
        let separators: Vec<char> = settings.get("separators", ",;|".to_owned())?.chars().collect();
        if separators.is_empty() {
            return Err(SettingsError::new("separators", "`separators` needs at least one character"));
        }
        Ok(Self { table, separators, scheme: Scheme::from_settings(settings)? })
    }

    fn measures(&self) -> Vec<Measure> {
        let accuracy =
            Measure::new("accuracy", "The share of items whose whole set of labels is right", "Undefined")
                .agrees_with("scikit-learn `accuracy_score`");
        measures::leading(&self.scheme).into_iter().chain([accuracy]).chain(measures::trailing()).collect()
    }

    fn default_files(&self) -> &'static str {
        TABLE_FILES
    }

    fn describe_format(&self) -> String {
        let value = format!(
            "its labels, as a JSON list or separated by `{}`; it is empty if there are none",
            self.separators[0]
        );
        self.table.describe(&value) + &self.scheme.describe()
    }

    fn load_gold(&self, files: &Files) -> Result<Gold, Problems> {
        let mut reader = LabelReader::for_gold(&self.scheme);
        let (items, sets) = self.table.load_gold(files, |cell| self.read_cell(cell, &mut reader))?;
        self.scheme.check_gold(&reader.vocabulary)?;
        self.check_separators(&reader.vocabulary, &sets)?;
        Ok(Gold { items, answers: Answers { vocabulary: reader.vocabulary, sets } })
    }

    fn units(&self, gold: &Gold) -> Vec<Unit> {
        gold.items.units()
    }

    fn table_items(gold: &Gold) -> Option<&Items> {
        Some(&gold.items)
    }

    fn expected_files(&self, gold: &Gold) -> Vec<String> {
        gold.items.file_names()
    }

    fn read_prediction(&self, gold: &Gold, files: &Files, findings: &mut Findings) -> Answers {
        let mut reader = LabelReader::for_prediction(&self.scheme, &gold.answers.vocabulary);
        let sets = self.table.align(&gold.items, files, findings, |cell| self.read_cell(cell, &mut reader));
        if sets.iter().all(Vec::is_empty) {
            findings.warnings.push(Problem::new("the prediction gives no item a label"));
        }
        Answers { vocabulary: reader.vocabulary, sets }
    }

    fn score(&self, gold: &Gold, prediction: &Answers) -> Statistics {
        let mut tallies = Tallies::new(&self.scheme, &prediction.vocabulary);
        let [items, exact] = [ITEMS, EXACT].map(|tally| tallies.builder.column("", tally));
        for (gold, predicted) in gold.answers.sets.iter().zip(&prediction.sets) {
            tallies.add_sets(gold, predicted, |label| label);
            tallies.builder.add(items, 1.0);
            tallies.builder.add(exact, f64::from(gold == predicted));
            tallies.builder.end_unit();
        }
        tallies.builder.finish()
    }

    fn explain(&self, gold: &Gold, prediction: &Answers, unit: usize) -> Explanation {
        let answer = |&label: &Label| Answer::new(&prediction.vocabulary.names[label as usize], "");
        Explanation {
            text: None,
            items: tallies::mark_sets(&gold.answers.sets[unit], &prediction.sets[unit], answer),
        }
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        tallies::credits(&self.scheme, statistics)
    }

    fn score_itself(&self, gold: &Gold) -> Result<Statistics, Problems> {
        Ok(self.score(gold, &gold.answers))
    }

    fn worksheet(&self) -> Option<Worksheet> {
        Some(self.table.worksheet(self.separators.first().copied()))
    }

    fn sample_prediction(&self, gold: &Gold) -> Files {
        self.table.sample(&gold.items, "")
    }

    fn check_inputs(&self, gold: &Gold, inputs: &Files) -> Problems {
        self.table.check_inputs(&gold.items, inputs)
    }

    fn revealed_by(&self, gold: &Gold, files: &Files) -> Vec<String> {
        let Answers { vocabulary, sets } = &gold.answers;
        let common = most_common(sets);
        let is_answer = |item: usize, cell: Cell<'_>| {
            let known = |text: &str| vocabulary.find_label(text).ok_or_else(String::new);
            self.read_set(cell, vocabulary.unscored, known).is_ok_and(|set| set == sets[item])
        };
        // An empty cell matches an item without labels, so a blank column must not count as knowing those.
        self.table.revealed_by(
            &gold.items,
            files,
            |item| sets[item].is_empty() || Some(&sets[item]) == common,
            is_answer,
        )
    }

    /// An item's whole set of labels is its category.
    fn annotations(&self, gold: &Gold) -> Option<Annotations> {
        let Answers { vocabulary, sets } = &gold.answers;
        Some(Annotations::shared(sets.iter(), |_, set| {
            let mut names: Vec<&str> = set.iter().map(|&label| &*vocabulary.names[label as usize]).collect();
            names.sort_by_cached_key(|name| name.to_lowercase());
            Annotation::of_items(None, vec![(!names.is_empty()).then(|| Answer::new(names.join(" | "), ""))])
        }))
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        if measure != "accuracy" {
            return measures::formula(&self.scheme, measure, columns);
        }
        let [items, exact] = [ITEMS, EXACT].map(|tally| columns.find("", tally));
        Some(Box::new(move |totals| ratio(exact.of(totals), items.of(totals))))
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        Report { tables: vec![tallies::table(&self.scheme, columns, totals)], ..Report::default() }
    }
}
