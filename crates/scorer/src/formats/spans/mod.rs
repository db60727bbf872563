//! Readers of span annotations. Each gives [`Document`]s, so nothing further on knows the format.

mod brat;
mod chunks;
mod columns;
mod conll;
mod drift;
mod inline;
mod json;
mod lines;
mod markup;
mod muc_ne;
mod odometer;

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::plain;
use crate::pairing::FileRules;
use crate::problem::{Findings, Severity, quoted};
use crate::settings::Settings;
use crate::span::{Document, Extent, Labels, Span, Text, visible};
use crate::worksheet::Marker;
use crate::{Files, Problem, SettingsError};

/// A prediction's spans for each gold document, in the gold's offsets.
pub(crate) type Answers = Vec<Vec<Span>>;

pub(crate) trait SpanFormat: Send + Sync {
    fn default_files(&self) -> &'static str;

    /// Markdown for participants.
    fn describe(&self) -> String;

    /// Reads one side by itself. The documents of a file stay together.
    fn read(&self, files: &Files, reading: &mut Reading) -> Vec<Document>;

    /// Reads a prediction, or the participants' inputs. It looks at the gold's text and never at its spans.
    fn read_against(&self, gold: &[Document], files: &Files, reading: &mut Reading) -> Answers;

    /// The content of a file that marks nothing in these documents.
    fn unmarked(&self, documents: &[Document]) -> String;

    /// A prediction with the marker's spans in each text of the inputs.
    fn mark(&self, inputs: &Files, marker: Marker, reading: &mut Reading) -> Files;

    /// The name of the file that participants get for this gold file.
    fn input_name(&self, file: &str) -> String {
        file.to_owned()
    }

    /// Whatever annotations a file of unknown purpose holds, in any column or field.
    fn salvage(&self, _gold: &[Document], name: &str, files: &Files, reading: &mut Reading) -> Vec<Document> {
        self.read(&only(name, files), reading)
    }
}

type Configure = fn(&mut Settings) -> Result<Box<dyn SpanFormat>, SettingsError>;

const FORMATS: &[(&str, Configure)] = &[
    ("jsonl", json::configure),
    ("conll", conll::configure),
    ("brat", brat::configure),
    ("inline", |_| Ok(Box::new(inline::Inline))),
    ("muc-ne", |_| Ok(Box::new(muc_ne::MucNe))),
];

/// Reads `format` and that format's options.
pub(crate) fn configure(settings: &mut Settings) -> Result<Box<dyn SpanFormat>, SettingsError> {
    settings.choice("format", FORMATS)?(settings)
}

/// For formats in which a file is a document.
const FILE_IS_DOCUMENT: FileRules = FileRules { missing: Severity::Warn, unknown: Severity::Refuse };

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Gold,
    Prediction,
    /// What participants are given: the text without the answers.
    Input,
}

/// The state of reading one side.
pub(crate) struct Reading<'a> {
    pub role: Role,
    pub labels: Labels,
    pub findings: &'a mut Findings,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    file: &'a str,
    line: Option<usize>,
}

impl<'a> Place<'a> {
    fn at(file: &'a str, line: usize) -> Self {
        Self { file, line: Some(line) }
    }

    fn problem(self, message: impl Into<String>) -> Problem {
        Problem { file: Some(self.file.to_owned()), line: self.line, message: message.into() }
    }
}

impl Reading<'_> {
    fn refuse(&mut self, place: Place, message: impl Into<String>) {
        self.findings.errors.push_with(|| place.problem(message));
    }

    fn warn(&mut self, place: Place, message: impl Into<String>) {
        self.findings.warnings.push_with(|| place.problem(message));
    }

    /// The value, or `None` after refusing with the message.
    fn check<T>(&mut self, place: Place, result: Result<T, String>) -> Option<T> {
        result.map_err(|message| self.refuse(place, message)).ok()
    }

    fn decode<'b>(&mut self, file: &str, bytes: &'b [u8]) -> Option<Cow<'b, str>> {
        if bytes.len() > LONGEST_TEXT as usize {
            self.findings.errors.push(Problem::in_file(file, "the file is larger than the limit of 1 GiB"));
            return None;
        }
        self.findings.errors.check(plain::decode(file, bytes))
    }

    /// One document's spans as they will be scored. It drops ignored labels and, from a prediction, what only
    /// gold may say.
    fn settle(&mut self, spans: Vec<(Place, Span)>) -> Vec<Span> {
        let mut seen = HashSet::default();
        let is_gold = self.role == Role::Gold;
        for (place, span) in spans.iter().filter(|_| !is_gold) {
            if !seen.insert((span.label, &span.extent)) {
                let (start, end) = (span.extent.start(), span.extent.end());
                self.warn(
                    *place,
                    format!("the span {start}-{end} is repeated; only one can match a gold span"),
                );
            }
            if span.optional || !span.alternatives.is_empty() {
                self.warn(*place, "only gold can be optional or have alternatives, so that part is ignored");
            }
        }
        drop(seen);
        let spans = spans.into_iter().map(|(_, span)| span).filter(|span| self.labels.is_scored(span.label));
        match self.role {
            Role::Gold => spans.collect(),
            _ => spans.map(|span| Span { optional: false, alternatives: Box::default(), ..span }).collect(),
        }
    }

    /// Warns where a span's own copy of its text is not what its offsets cover.
    fn compare_text(&mut self, place: Place, stated: &str, pieces: &[Range<u32>], text: Option<&Text>) {
        let Some(text) = text.filter(|_| !stated.is_empty()) else { return };
        let letters = |text| visible(text).map(|(_, character)| character);
        if !pieces.iter().flat_map(|piece| letters(text.slice(piece.clone()))).eq(letters(stated)) {
            self.findings.warnings.push_with(|| {
                let covered: Vec<_> =
                    pieces.iter().take(20).map(|piece| quoted(text.slice(piece.clone()))).collect();
                place.problem(format!(
                    "the span's text is {}, but its offsets cover {}; the offsets count, and they are in \
                     characters, not bytes",
                    quoted(stated),
                    covered.join(" ")
                ))
            });
        }
    }
}

const LONGEST_TEXT: u32 = 1 << 30;

/// Checks a pair of offsets that a file states.
fn piece(start: u64, end: u64, text: Option<&Text>) -> Result<Range<u32>, String> {
    let length = text.map_or(LONGEST_TEXT, Text::length);
    if start >= end {
        Err(format!("the span {start}-{end} is empty; its end is the offset after its last character"))
    } else if end > u64::from(length) {
        let has = if text.is_some() { "has" } else { "can have at most" };
        Err(format!("the span ends at {end}, but the text {has} {length} characters; offsets are not bytes"))
    } else {
        Ok(start as u32..end as u32)
    }
}

fn extent(pieces: &[Range<u32>]) -> Result<Extent, String> {
    Extent::from_pieces(pieces.to_vec()).ok_or_else(|| "the span has no offsets".to_owned())
}

/// The documents of each file.
pub(crate) fn by_file(documents: &[Document]) -> impl Iterator<Item = &[Document]> {
    documents.chunk_by(|one, next| one.file == next.file)
}

pub(crate) fn file_names(documents: &[Document]) -> Vec<String> {
    by_file(documents).map(|documents| documents[0].file.clone()).collect()
}

fn only(name: &str, files: &Files) -> Files {
    files.get(name).map(|bytes| (name.to_owned(), bytes.clone())).into_iter().collect()
}

/// Refuses an id that an earlier document of the same gold file has.
fn check_unique(id: &str, seen: &mut HashSet<String>, place: Place, reading: &mut Reading) {
    if !seen.insert(id.to_owned()) {
        reading.refuse(place, format!("the document {} is repeated", quoted(id)));
    }
}

/// Collects the answers of one file whose documents have ids.
struct Roll<'a> {
    gold: &'a [Document],
    positions: HashMap<&'a str, usize>,
    answers: Vec<Option<Vec<(Place<'a>, Span)>>>,
}

impl<'a> Roll<'a> {
    fn new(gold: &'a [Document]) -> Self {
        let positions = gold.iter().zip(0..).map(|(document, at)| (document.id.as_str(), at)).collect();
        Self { gold, positions, answers: gold.iter().map(|_| None).collect() }
    }

    /// The gold document of this id, and the list to add its predicted spans to.
    fn call(
        &mut self,
        id: &str,
        place: Place,
        reading: &mut Reading,
    ) -> Option<(&'a Document, &mut Vec<(Place<'a>, Span)>)> {
        let Some(&position) = self.positions.get(id) else {
            reading.refuse(place, format!("the task has no document {}", quoted(id)));
            return None;
        };
        if self.answers[position].is_some() {
            reading.warn(place, format!("the document {} is repeated, so its spans are joined", quoted(id)));
        }
        Some((&self.gold[position], self.answers[position].get_or_insert_default()))
    }

    fn finish(self, file: &str, reading: &mut Reading) -> Answers {
        let place = Place { file, line: None };
        if self.answers.iter().all(Option::is_none) && reading.findings.errors.is_empty() {
            let first = quoted(&self.gold[0].id);
            reading.refuse(place, format!("the file has none of the task's documents, such as {first}"));
        }
        let settle = |(document, spans): (&Document, Option<_>)| {
            if spans.is_none() {
                let outcome = if reading.role == Role::Input { "" } else { ", so its spans count as missed" };
                reading.warn(place, format!("the document {} is missing{outcome}", quoted(&document.id)));
            }
            reading.settle(spans.unwrap_or_default())
        };
        self.gold.iter().zip(self.answers).map(settle).collect()
    }
}

/// Pairs files, and reads the text of each against the documents of its gold file.
fn read_paired(
    gold: &[Document],
    files: &Files,
    rules: FileRules,
    reading: &mut Reading,
    mut read: impl FnMut(&[Document], &str, &str, &mut Reading) -> Answers,
) -> Answers {
    let paired = crate::pairing::pair_files(&file_names(gold), files, rules, reading.findings);
    let mut answers = Vec::with_capacity(gold.len());
    for (documents, file) in by_file(gold).zip(paired) {
        let count = answers.len() + documents.len();
        if let Some((name, bytes)) = file
            && let Some(source) = reading.decode(name, bytes)
        {
            answers.extend(read(documents, name, &source, reading));
        }
        answers.resize(count, Vec::new());
    }
    answers
}

/// Reads the text of each file by itself.
fn read_each(
    files: &Files,
    reading: &mut Reading,
    mut read: impl FnMut(&str, &str, &mut Reading) -> Vec<Document>,
) -> Vec<Document> {
    let mut documents = Vec::new();
    for (name, bytes) in files.iter() {
        let (before, problems) = (documents.len(), reading.findings.errors.total());
        if let Some(source) = reading.decode(name, bytes) {
            documents.extend(read(name, &source, reading));
        }
        if documents.len() == before && reading.findings.errors.total() == problems {
            reading.findings.errors.push(Problem::in_file(name, "the file has nothing to score"));
        }
    }
    documents
}

/// Turns the text of each file into that of a file of the same name.
fn rewrite_each(
    files: &Files,
    reading: &mut Reading,
    mut rewrite: impl FnMut(&str, &str, &mut Reading) -> String,
) -> Files {
    let mut rewritten = Files::default();
    for (name, bytes) in files.iter() {
        if let Some(source) = reading.decode(name, bytes) {
            rewritten.insert(name, rewrite(name, &source, reading));
        }
    }
    rewritten
}

/// Turns rising byte positions in a text into character offsets.
fn offsets(text: &str) -> impl FnMut(&Range<usize>) -> (u32, u32) {
    let (mut odometer, text) = (odometer::Odometer::new(text.is_ascii()), text.as_bytes());
    move |range| (odometer.offset(text, range.start), odometer.offset(text, range.end))
}
