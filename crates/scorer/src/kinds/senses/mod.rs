//! Word senses. A system may leave a word unanswered, and the gold may accept several senses.

mod format;
mod inventory;
mod items;
mod reveal;
mod worksheet;

use std::sync::Arc;

use format::Format;
use inventory::Inventory;
use items::GoldFile;

use crate::agreement::{Annotation, Annotations};
use crate::formats::senses::columns::SenseColumn;
use crate::formats::senses::{Occurrence, Occurrences, keys};
use crate::fractions::Hits;
use crate::kind::Kind;
use crate::pairing::{FileRules, pair_files};
use crate::problem::{Findings, quoted};
use crate::settings::Settings;
use crate::statistics::StatisticsBuilder;
use crate::worksheet::Worksheet;
use crate::{
    Answer, Column, Columns, Explanation, Files, Formula, MarkedItem, Measure, Outcome, Problem, Problems,
    Report, Row, SettingsError, Statistics, Table, Unit,
};

const CREDIT: &str = "credit";
const ANSWERED: &str = "answered";
const ANNOTATED: &str = "annotated";

pub(crate) struct Senses {
    format: Format,
    /// Whether an answer on a word without a gold sense lowers precision.
    unannotated_is_wrong: bool,
    /// Dropped from before a number, so that `s123` can equal `123`.
    number_prefix: Option<String>,
    inventory: Option<InventorySource>,
}

/// The value of `inventory` that asks for files beside the gold.
const WORDNET: &str = "plwordnet";

enum InventorySource {
    Listed(Arc<Inventory>),
    Wordnet,
}

pub(crate) struct Gold {
    files: Vec<GoldFile>,
    inventory: Option<Arc<Inventory>>,
}

impl Senses {
    fn read(
        &self,
        file: &str,
        bytes: &[u8],
        inventory: Option<&Inventory>,
        problems: &mut Problems,
    ) -> Option<Occurrences> {
        let read = self.format.read(file, bytes, SenseColumn::Required);
        let occurrences = read.map_err(|found| problems.extend(found)).ok()?;
        let Some(inventory) = inventory else { return Some(occurrences) };
        for occurrence in occurrences.iter() {
            for sense in occurrence.senses().filter(|sense| !inventory.contains(self.without_prefix(sense))) {
                let message = || format!("the sense {} is not in the inventory", quoted(sense));
                problems.push_with(|| Problem::at(file, occurrence.line, message()));
            }
        }
        Some(occurrences)
    }

    fn without_prefix<'a>(&self, sense: &'a str) -> &'a str {
        let number = self.number_prefix.as_ref().and_then(|prefix| sense.strip_prefix(prefix));
        number.filter(|number| is_number(number)).unwrap_or(sense)
    }

    fn is_unit(&self, item: Occurrence) -> bool {
        self.unannotated_is_wrong || item.has_senses()
    }
}

/// `answers` has senses.
fn share_accepted(item: Occurrence, answers: Occurrence) -> f64 {
    let accepted = answers.senses().filter(|&answer| item.senses().any(|sense| sense == answer));
    accepted.count() as f64 / answers.senses().count() as f64
}

fn answer(item: Occurrence, answers: Occurrence) -> Option<Answer> {
    answers.has_senses().then(|| Answer::new(answers.senses().collect::<Vec<_>>().join(" | "), item.word))
}

/// The answers to one file, each at the position of its item.
fn answers_to(gold: &GoldFile, senses: Vec<(usize, &str)>) -> Occurrences {
    Occurrences::with_senses(std::iter::repeat_n(Occurrence::default(), gold.items.len()), senses)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Senseval wrote `key/0.7`. Taken as a sense, that is always wrong.
fn has_weight(sense: &str) -> bool {
    sense.rsplit_once('/').is_some_and(|(_, weight)| weight.contains('.') && weight.parse::<f64>().is_ok())
}

impl Kind for Senses {
    type Gold = Gold;
    /// The different senses given to each item of each file.
    type Prediction = Vec<Occurrences>;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let format = Format::from_settings(settings)?;
        let unannotated_is_wrong = format.is_running_text()
            && settings.choice("unannotated", &[("ignore", false), ("wrong", true)])?;
        let number_prefix = settings.optional("number_prefix")?;
        let mut senses = Self { format, unannotated_is_wrong, number_prefix, inventory: None };
        senses.inventory = match settings.unsigned::<toml::Value>("inventory")? {
            None => None,
            Some(toml::Value::String(name)) if name == WORDNET => {
                settings.sign("inventory", &name);
                Some(InventorySource::Wordnet)
            }
            Some(list) => {
                let listed: Inventory = list.try_into().map_err(|_| {
                    SettingsError::new(
                        "inventory",
                        format!("`inventory` must be a list of senses, or \"{WORDNET}\""),
                    )
                })?;
                if listed.is_empty() {
                    return Err(SettingsError::new("inventory", "`inventory` needs at least one sense"));
                }
                settings.sign("inventory", &listed);
                let plain = listed.iter().map(|sense| senses.without_prefix(sense).to_owned());
                Some(InventorySource::Listed(Arc::new(plain.collect())))
            }
        };
        Ok(senses)
    }

    fn measures(&self) -> Vec<Measure> {
        let measures = [
            ("f1", "The harmonic mean of precision and recall."),
            (
                "precision",
                "Credit / answered items. An item's credit is the share of its answers that the gold accepts.",
            ),
            ("recall", "Credit / items that have a gold sense."),
        ];
        let measure = |(name, formula)| match (Measure::new(name, formula, "0"), &self.format) {
            (measure, Format::Keys) => measure.agrees_with("the unified WSD framework's `Scorer.java`"),
            (measure, _) => measure,
        };
        measures.map(measure).into()
    }

    fn default_files(&self) -> &'static str {
        self.format.default_files()
    }

    fn companions(&self) -> &'static [&'static str] {
        if matches!(self.inventory, Some(InventorySource::Wordnet)) { &inventory::FILES } else { &[] }
    }

    fn describe_format(&self) -> String {
        let mut text = self.format.describe();
        text += "\n\nAn unanswered word lowers recall but not precision. If you give a word several senses, each \
                 has an equal share of its one point.";
        if self.format.is_running_text() {
            text += match self.unannotated_is_wrong {
                true => " An answer on a word that has no gold sense is wrong.",
                false => " An answer on a word that has no gold sense is ignored.",
            };
        }
        if let Some(prefix) = self.number_prefix.as_ref().filter(|prefix| !prefix.is_empty()) {
            text += &format!(" `{prefix}123` and `123` are the same sense.");
        }
        if self.inventory.is_some() {
            text += " A sense outside the task's inventory is refused.";
        }
        text + "\n"
    }

    fn load_gold(&self, files: &Files) -> Result<Self::Gold, Problems> {
        let (inventory, files) = match &self.inventory {
            None => (None, files.clone()),
            Some(InventorySource::Listed(listed)) => (Some(listed.clone()), files.clone()),
            Some(InventorySource::Wordnet) => {
                let read = inventory::read(files, |sense| self.without_prefix(sense).to_owned())?;
                (Some(Arc::new(read)), files.filter(|name| !inventory::is_file(name)))
            }
        };
        let (mut gold, mut problems) = (Vec::new(), Problems::default());
        // KPWr keeps each document's relations beside it, in a file without tokens.
        for (name, bytes) in files.iter().filter(|(name, _)| !name.ends_with(".rel.xml")) {
            let Some(occurrences) = self.read(name, bytes, inventory.as_deref(), &mut problems) else {
                continue;
            };
            let file = GoldFile::new(name, &occurrences, |sense| self.without_prefix(sense), &mut problems);
            if file.items.is_empty() {
                problems.push(Problem::in_file(name, "this file has no items"));
            }
            if !self.format.is_running_text() {
                for item in file.items.iter().filter(|item| !item.has_senses()) {
                    problems.push(Problem::at(
                        name,
                        item.line,
                        format!("expected senses {}", self.format.place_of_senses()),
                    ));
                }
            }
            gold.push(file);
        }
        if problems.is_empty()
            && gold.iter().flat_map(|file| file.items.iter()).all(|item| !item.has_senses())
        {
            problems.push(Problem::new(format!(
                "the gold has no senses; expected them {}",
                self.format.place_of_senses()
            )));
        }
        problems.into_result(Gold { files: gold, inventory })
    }

    fn units(&self, gold: &Self::Gold) -> Vec<Unit> {
        let mut units = Vec::new();
        for file in &gold.files {
            for position in (0..file.items.len()).filter(|&position| self.is_unit(file.items.at(position))) {
                let id = file.id_of(position);
                let document = match self.format {
                    Format::Keys => format!("{}#{}", file.name, keys::document(&id)),
                    _ if gold.files.len() > 1 => file.name.clone(),
                    _ => id.clone(),
                };
                units.push(Unit { id, file: file.name.clone(), document });
            }
        }
        units
    }

    fn expected_files(&self, gold: &Self::Gold) -> Vec<String> {
        gold.files.iter().map(|file| file.name.clone()).collect()
    }

    fn read_prediction(&self, gold: &Self::Gold, files: &Files, findings: &mut Findings) -> Self::Prediction {
        let pairs = pair_files(&self.expected_files(gold), files, FileRules::ALL_NEEDED, findings);
        let (mut answers, inventory) = (Vec::new(), gold.inventory.as_deref());
        for (gold, pair) in gold.files.iter().zip(pairs) {
            let read = pair.and_then(|(name, bytes)| {
                Some((name, self.read(name, bytes, inventory, &mut findings.errors)?))
            });
            let Some((name, occurrences)) = read else {
                answers.push(answers_to(gold, Vec::new()));
                continue;
            };
            if let Some(weighted) = occurrences.iter().find(|found| found.senses().any(has_weight)) {
                let message = "weights such as `/0.7` are not understood, and count as part of the sense";
                findings.warnings.push(Problem::at(name, weighted.line, message));
            }
            let mut senses = Vec::with_capacity(occurrences.len());
            for (position, row) in gold.align(name, &occurrences, findings) {
                senses
                    .extend(occurrences.at(row).senses().map(|sense| (position, self.without_prefix(sense))));
            }
            answers.push(answers_to(gold, senses));
        }
        if !answers.iter().flat_map(Occurrences::iter).any(Occurrence::has_senses) {
            let place = self.format.place_of_senses();
            findings.warnings.push(Problem::new(format!("no word has an answer; expected senses {place}")));
        }
        answers
    }

    fn score(&self, gold: &Self::Gold, prediction: &Self::Prediction) -> Statistics {
        let mut builder = StatisticsBuilder::default();
        let [credit, answered, annotated] =
            [CREDIT, ANSWERED, ANNOTATED].map(|tally| builder.column("", tally));
        let items = gold
            .files
            .iter()
            .flat_map(|file| file.items.iter())
            .zip(prediction.iter().flat_map(Occurrences::iter));
        for (item, answers) in items.filter(|&(item, _)| self.is_unit(item)) {
            if answers.has_senses() {
                builder.add(credit, share_accepted(item, answers));
                builder.add(answered, 1.0);
            }
            builder.add(annotated, f64::from(item.has_senses()));
            builder.end_unit();
        }
        builder.finish()
    }

    fn explain(&self, gold: &Self::Gold, prediction: &Self::Prediction, unit: usize) -> Explanation {
        let words =
            gold.files.iter().flat_map(|file| (0..file.items.len()).map(move |position| (file, position)));
        let mut units = words
            .zip(prediction.iter().flat_map(Occurrences::iter))
            .filter(|((file, position), _)| self.is_unit(file.items.at(*position)));
        let Some(((file, position), answers)) = units.nth(unit) else { return Explanation::default() };
        let item = file.items.at(position);
        let (text, range) = self.format.is_running_text().then(|| file.context(position)).unzip();
        let [expected, predicted] =
            [item, answers].map(|senses| Some(answer(item, senses)?.at(range.clone())));
        let judge = |_: &Answer, _: &Answer| Outcome { credit: share_accepted(item, answers) }.mark();
        Explanation { text, items: MarkedItem::compare(expected, predicted, judge).into_iter().collect() }
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        let [credit, answered, annotated] =
            [CREDIT, ANSWERED, ANNOTATED].map(|tally| statistics.columns().find("", tally));
        statistics.map_units(|row| {
            Hits { correct: credit.of(row), predicted: answered.of(row), gold: annotated.of(row) }.credit()
        })
    }

    fn score_itself(&self, gold: &Self::Gold) -> Result<Statistics, Problems> {
        let answers = gold.files.iter().map(|file| {
            let items = file.items.iter().enumerate();
            answers_to(
                file,
                items.flat_map(|(at, item)| item.senses().map(move |sense| (at, sense))).collect(),
            )
        });
        Ok(self.score(gold, &answers.collect()))
    }

    fn worksheet(&self) -> Option<Worksheet> {
        Some(Worksheet::Items(Box::new(self.format.clone())))
    }

    fn sample_prediction(&self, gold: &Self::Gold) -> Files {
        let sense = gold
            .inventory
            .as_ref()
            .and_then(|inventory| inventory.first())
            .map_or("sense-id", String::as_str);
        gold.files
            .iter()
            .map(|file| (file.name.clone(), self.format.write(&file.items, &mut |_| sense.to_owned()).into()))
            .collect()
    }

    fn check_inputs(&self, gold: &Self::Gold, inputs: &Files) -> Problems {
        let mut findings = Findings::default();
        // The inputs of a key-file task are in some other format, such as the framework's XML.
        for gold in gold.files.iter().filter(|_| self.format.is_running_text()) {
            let Some(bytes) = inputs.get(&gold.name) else { continue };
            match self.format.read(&gold.name, bytes, SenseColumn::Optional) {
                Ok(tokens) => drop(gold.align(&gold.name, &tokens, &mut findings)),
                Err(problems) => findings.errors.extend(problems),
            }
        }
        findings.errors.extend(findings.warnings);
        findings.errors
    }

    fn revealed_by(&self, gold: &Self::Gold, files: &Files) -> Vec<String> {
        files
            .iter()
            .filter(|(name, bytes)| self.reveals(&gold.files, name, bytes))
            .map(|(name, _)| name.to_owned())
            .collect()
    }

    /// A word's whole set of senses is its category.
    fn annotations(&self, gold: &Self::Gold) -> Option<Annotations> {
        let items = gold.files.iter().flat_map(|file| file.items.iter()).filter(|&item| self.is_unit(item));
        let units = items.map(|item| {
            let word = Some(item.word.to_owned()).filter(|word| !word.is_empty());
            Annotation::of_items(word, vec![answer(item, item).map(|answer| Answer::new(answer.label, ""))])
        });
        Some(Annotations::of_each(units))
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        let value = match measure {
            "precision" => Hits::precision,
            "recall" => Hits::recall,
            _ => Hits::f1,
        };
        let [credit, answered, annotated] =
            [CREDIT, ANSWERED, ANNOTATED].map(|tally| columns.find("", tally));
        Some(Box::new(move |totals| {
            Some(value(Hits {
                correct: credit.of(totals),
                predicted: answered.of(totals),
                gold: annotated.of(totals),
            }))
        }))
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        let row = |(label, tally): (&str, &str)| Row {
            label: label.to_owned(),
            values: vec![Some(columns.find("", tally).of(totals))],
        };
        let rows = [("with a gold sense", ANNOTATED), ("answered", ANSWERED)].map(row).into();
        let table = Table { title: "Coverage".to_owned(), columns: vec![Column::count("words")], rows };
        Report { tables: vec![table], ..Report::default() }
    }
}
