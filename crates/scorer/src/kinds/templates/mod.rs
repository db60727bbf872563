//! Templates: objects whose slots hold values, strings and pointers, scored as in MUC.
//!
//! A reader gives objects as written, [`check`] turns them into a [`Document`], [`align`] pairs the key's
//! objects with the response's, and [`compare`] tallies their fills. A unit is a document.

mod align;
mod canonical;
mod check;
mod compare;
mod describe;
mod document;
mod explain;
mod inputs;
mod read;
mod schema;
mod text;
mod worksheet;

use self::align::Aligner;
use self::compare::Credit;
use self::document::Document;
use self::read::{ReadDocument, line_up};
use self::schema::{Schema, name_key};
use self::text::Cleaner;
use crate::formats::templates::Notes;
use crate::kind::Kind;
use crate::pairing::{FileRules, pair_files};
use crate::problem::Findings;
use crate::settings::Settings;
use crate::statistics::StatisticsBuilder;
use crate::tallies::{self, SlotColumns, Tallies};
use crate::worksheet::Worksheet;
use crate::{
    Columns, Explanation, Files, Formula, Measure, Problems, Report, SettingsError, Statistics, Unit,
};

#[derive(Clone)]
pub(crate) struct Templates {
    format: Format,
    /// As declared, so it holds nothing of the gold.
    schema: Schema,
    cleaner: Cleaner,
    alignment: Alignment,
    connects_leftovers: bool,
    /// For a string that is right only after clean-up.
    cleaned_credit: Credit,
    /// For a right value with a wrong or absent tag.
    wrong_tag_credit: Credit,
    status_slot: Option<String>,
    unscored: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    JsonLines,
    Muc,
    Muc4,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Alignment {
    Optimal,
    GreedyByF,
    GreedyByRecall,
}

pub(crate) struct Key {
    schema: Schema,
    files: Vec<KeyFile>,
}

struct KeyFile {
    name: String,
    /// Sorted, because the order of a key could tell which documents have answers.
    ids: Vec<String>,
    documents: Vec<Document>,
}

pub(crate) struct Response {
    /// The key's, and then the names that only the response has.
    schema: Schema,
    /// One for each of the key's.
    documents: Vec<Document>,
}

impl Key {
    fn documents(&self) -> impl Iterator<Item = &Document> {
        self.files.iter().flat_map(|file| &file.documents)
    }
}

impl Kind for Templates {
    type Gold = Key;
    type Prediction = Response;

    fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let formats = [("jsonl", Format::JsonLines), ("muc", Format::Muc), ("muc4", Format::Muc4)];
        let alignments = [
            ("optimal", Alignment::Optimal),
            ("greedy-f1", Alignment::GreedyByF),
            ("greedy-recall", Alignment::GreedyByRecall),
        ];
        let format = settings.choice("format", &formats)?;
        let cleaner = Cleaner::from_settings(settings)?;
        let mut kind = Self {
            format,
            schema: Schema::declare(settings.get("objects", Vec::new())?, &cleaner)?,
            cleaner,
            alignment: settings.choice("alignment", &alignments)?,
            connects_leftovers: settings.get("connect_leftovers", false)?,
            cleaned_credit: settings
                .choice("cleaned_credit", &[("full", Credit::Full), ("half", Credit::Half)])?,
            wrong_tag_credit: settings
                .choice("wrong_tag_credit", &[("none", Credit::None), ("half", Credit::Half)])?,
            status_slot: settings.optional::<String>("status_slot")?.as_deref().map(name_key),
            unscored: settings
                .get("unscored", Vec::<String>::new())?
                .iter()
                .map(|name| name_key(name))
                .collect(),
        };
        for slot in &mut kind.schema.slots {
            slot.is_unscored = kind.unscored.contains(&name_key(&slot.declared.name));
        }
        kind.check_declarations()
            .map_err(|cause| SettingsError::new("objects", format!("`objects`: {cause}")))?;
        Ok(kind)
    }

    fn measures(&self) -> Vec<Measure> {
        tallies::measures()
    }

    fn default_files(&self) -> &'static str {
        if self.format == Format::JsonLines { "*.{jsonl,json}" } else { "*" }
    }

    fn describe_format(&self) -> String {
        describe::format(self)
    }

    fn load_gold(&self, files: &Files) -> Result<Key, Problems> {
        let mut findings = Findings::default();
        let mut key = Key { schema: self.schema.clone(), files: Vec::new() };
        for (file, bytes) in files.iter() {
            let notes = &mut Notes { file, is_gold: true, findings: &mut findings };
            let mut documents = self.read(bytes, &mut key.schema, notes);
            documents.sort_by(|one, other| one.id.cmp(&other.id));
            let (ids, documents) = documents.into_iter().map(|read| (read.id, read.document)).unzip();
            key.files.push(KeyFile { name: file.to_owned(), ids, documents });
        }
        findings.errors.into_result(key)
    }

    fn units(&self, key: &Key) -> Vec<Unit> {
        let unit = |file: &KeyFile, id: &String| Unit {
            id: id.clone(),
            file: file.name.clone(),
            document: id.clone(),
        };
        key.files.iter().flat_map(|file| file.ids.iter().map(move |id| unit(file, id))).collect()
    }

    fn expected_files(&self, key: &Key) -> Vec<String> {
        key.files.iter().map(|file| file.name.clone()).collect()
    }

    fn read_prediction(&self, key: &Key, files: &Files, findings: &mut Findings) -> Response {
        let pairs = pair_files(&self.expected_files(key), files, FileRules::ALL_NEEDED, findings);
        let mut response = Response { schema: key.schema.clone(), documents: Vec::new() };
        for (expected, (file, bytes)) in
            key.files.iter().zip(pairs).filter_map(|(expected, pair)| Some((expected, pair?)))
        {
            let notes = &mut Notes { file, is_gold: false, findings };
            let read = self.read(bytes, &mut response.schema, notes);
            response.documents.extend(line_up(&expected.ids, read, notes));
        }
        response
    }

    fn score(&self, key: &Key, response: &Response) -> Statistics {
        let schema = &response.schema;
        let mut statistics = StatisticsBuilder::default();
        let mut columns = vec![None; schema.slots.len()];
        let slots = schema.classes.iter().flat_map(|class| &class.slots);
        let scored = slots.filter(|&&slot| !schema.slots[slot].is_unscored);
        let mut rows: Vec<_> = scored.map(|&slot| (schema.label(&schema.slots[slot]), slot)).collect();
        if !schema.is_declared {
            // The order of learning would tell which of the prediction's slots the gold has.
            rows.sort_unstable();
        }
        for (label, slot) in rows {
            columns[slot] = Some(SlotColumns::new(&mut statistics, &label));
        }
        for (key, response) in key.documents().zip(&response.documents) {
            let aligner = Aligner { kind: self, schema, key, response };
            aligner.score(|slot, tallies| {
                if let Some(columns) = columns[slot] {
                    columns.add(&mut statistics, tallies);
                }
            });
            statistics.end_unit();
        }
        statistics.finish()
    }

    fn explain(&self, key: &Key, response: &Response, unit: usize) -> Explanation {
        let schema = &response.schema;
        let Some((key, response)) = key.documents().zip(&response.documents).nth(unit) else {
            return Explanation::default();
        };
        explain::explain(&Aligner { kind: self, schema, key, response })
    }

    fn credits(&self, statistics: &Statistics) -> Vec<f64> {
        tallies::credits(statistics)
    }

    fn score_itself(&self, key: &Key) -> Result<Statistics, Problems> {
        let documents = key.documents().cloned().map(Document::into_response).collect();
        Ok(self.score(key, &Response { schema: key.schema.clone(), documents }))
    }

    fn worksheet(&self) -> Option<Worksheet> {
        Some(Worksheet::Items(Box::new(self.clone())))
    }

    fn sample_prediction(&self, key: &Key) -> Files {
        let sample =
            |file: &KeyFile| file.ids.iter().map(|id| describe::empty_document(self, id)).collect::<String>();
        key.files.iter().map(|file| (file.name.clone(), sample(file).into())).collect()
    }

    fn check_inputs(&self, key: &Key, files: &Files) -> Problems {
        inputs::check(key.files.iter().flat_map(|file| &file.ids).map(String::as_str), files)
    }

    /// A file reveals the gold if, on the documents that they share, it is nearly always right and has most
    /// of the answers.
    fn revealed_by(&self, key: &Key, files: &Files) -> Vec<String> {
        let reveals = |&(file, bytes): &(&str, &bytes::Bytes)| {
            let mut schema = key.schema.clone();
            let read = self.read(
                bytes,
                &mut schema,
                &mut Notes { file, is_gold: false, findings: &mut Findings::default() },
            );
            let mut total = Tallies::default();
            for ReadDocument { id, document: response, .. } in &read {
                for key in key
                    .files
                    .iter()
                    .filter_map(|file| Some(&file.documents[file.ids.binary_search(id).ok()?]))
                {
                    Aligner { kind: self, schema: &schema, key, response }
                        .score(|_, tallies| total += tallies);
                }
            }
            total.hits().precision() >= 0.9 && total.hits().recall() >= 0.5
        };
        files.iter().filter(reveals).map(|(file, _)| file.to_owned()).collect()
    }

    fn formula(&self, measure: &str, columns: &Columns) -> Option<Formula> {
        tallies::formula(measure, columns)
    }

    fn details(&self, columns: &Columns, totals: &[f64]) -> Report {
        tallies::details(columns, totals, self.schema.is_declared)
    }
}

impl Templates {
    fn is_status(&self, slot: &str) -> bool {
        self.status_slot.as_ref().is_some_and(|status| *status == name_key(slot))
    }

    fn is_scored(&self, slot: &str) -> bool {
        !self.is_status(slot) && !self.unscored.contains(&name_key(slot))
    }

    fn check_declarations(&self) -> Result<(), String> {
        let classes = &self.schema.classes;
        if let Some(slot) = self.schema.slots.iter().find(|slot| self.is_status(&slot.declared.name)) {
            return Err(format!("`{}` is the `status_slot`, which needs no declaration", slot.declared.name));
        }
        if self.format == Format::Muc4 && classes.len() != 1 {
            return Err("the `muc4` format needs exactly one object, with its slots in order".to_owned());
        }
        let is_nameable = |name: &str| !name.contains(|c: char| c.is_whitespace() || "-<>".contains(c));
        match classes.iter().find(|class| self.format == Format::Muc && !is_nameable(&class.name)) {
            Some(class) => Err(format!("in a MUC file, `{}` must be one word with no hyphen", class.name)),
            None => Ok(()),
        }
    }
}
