//! CoNLL columns: a token and its tag on each line, and a blank line after each sentence.

use std::ops::Range;

use super::chunks::{Chunker, Prefix, Scheme, Tag};
use super::rows::{Drift, Line, is_remark};
use super::{Answers, Place, Reading, Role, SpanFormat, by_file, read_each, read_paired};
use crate::formats::plain::lines;
use crate::pairing::FileRules;
use crate::problem::quoted;
use crate::settings::Settings;
use crate::span::{Document, Extent, Span, Text};
use crate::{Files, SettingsError};

struct Conll {
    scheme: Scheme,
    strict: bool,
}

pub(super) fn configure(settings: &mut Settings) -> Result<Box<dyn SpanFormat>, SettingsError> {
    let strict = settings.get("strict", false)?;
    let mut schemes = Scheme::NAMES.to_vec();
    if strict {
        // Strictness needs a scheme, and the first one listed is the default.
        schemes.remove(0);
        schemes.swap(0, 1);
    }
    Ok(Box::new(Conll { scheme: settings.choice("scheme", &schemes)?, strict }))
}

/// Turns byte positions in a text into character offsets, for positions that never go back.
#[derive(Default)]
struct Odometer {
    position: usize,
    offset: u32,
}

impl Odometer {
    #[inline]
    fn offset(&mut self, text: &str, position: usize) -> u32 {
        let passed = &text[self.position..position];
        self.offset += if passed.is_ascii() { passed.len() } else { passed.chars().count() } as u32;
        self.position = position;
        self.offset
    }
}

/// Makes the spans of one document from its tags.
struct Marker {
    chunker: Chunker,
    odometer: Odometer,
    spans: Vec<Span>,
}

impl Marker {
    #[inline]
    fn push(&mut self, tag: Tag, token: Range<usize>, text: &str, reading: &Reading) {
        if let Some((label, chunk)) = self.chunker.push(tag, token)
            && reading.labels.is_scored(label)
        {
            let start = self.odometer.offset(text, chunk.start);
            let extent = Extent::new(start..self.odometer.offset(text, chunk.end));
            self.spans.extend(extent.map(|extent| Span::new(label, extent)));
        }
    }

    fn end_sentence(&mut self, text: &str, reading: &Reading) {
        self.push(Tag::OUTSIDE, 0..0, text, reading);
    }

    fn end_document(&mut self) -> Vec<Span> {
        self.odometer = Odometer::default();
        std::mem::take(&mut self.spans)
    }
}

impl Conll {
    fn marker(&self) -> Marker {
        let chunker = Chunker::new(self.strict.then_some(self.scheme));
        Marker { chunker, odometer: Odometer::default(), spans: Vec::new() }
    }

    fn tags_allowed(&self) -> String {
        let letters = if self.scheme == Scheme::Any { "BIES" } else { self.scheme.letters() };
        let prefixes: Vec<_> = letters.chars().map(|letter| format!("{letter}-")).collect();
        format!("O, or a label after one of {}", prefixes.join(", "))
    }

    #[inline]
    fn tag(&self, word: &str, place: Place, reading: &mut Reading) -> Tag {
        let tag = match self.scheme.split(word) {
            Some((Prefix::Outside, _)) => return Tag::OUTSIDE,
            Some((prefix, label)) => reading.labels.id(label).map(|label| Tag { prefix, label }),
            None => Err(self.not_a_tag(word)),
        };
        reading.check(place, tag).unwrap_or(Tag::OUTSIDE)
    }

    #[cold]
    fn not_a_tag(&self, word: &str) -> String {
        let hint = if word.contains([',', ';', '|']) { "; separate columns with tabs or spaces" } else { "" };
        format!("the last column is {}, but a tag is {}{hint}", quoted(word), self.tags_allowed())
    }

    fn read_file(&self, file: &str, source: &str, reading: &mut Reading) -> Vec<Document> {
        let mut documents = Vec::new();
        let mut marker = self.marker();
        let (mut text, mut sentences) = (String::new(), Vec::<Range<u32>>::new());
        let lines = lines(source).map(|(number, line)| (number, Line::of(line)));
        for (number, line) in lines.chain([(0, Line::DocumentStart)]) {
            let place = Place::at(file, number);
            match line {
                Line::Comment => {}
                Line::Row { first, last, .. } if is_remark(first, last) => {}
                Line::Row { first, one_column: true, .. } => {
                    let message = "expected a token and its tag, separated by a tab or a space, found only";
                    reading.refuse(place, format!("{message} {}", quoted(first)));
                }
                Line::Row { first, last, .. } => {
                    let token = text.len()..text.len() + first.len();
                    text.push_str(first);
                    text.push(' ');
                    marker.push(self.tag(last, place, reading), token, &text, reading);
                }
                Line::Blank | Line::DocumentStart => {
                    if text.ends_with(' ') {
                        text.pop();
                        marker.end_sentence(&text, reading);
                        let start = sentences.last().map_or(0, |before| before.end + 1);
                        sentences.push(start..marker.odometer.offset(&text, text.len()));
                        text.push('\n');
                    }
                    if matches!(line, Line::DocumentStart) && !text.is_empty() {
                        documents.push(Document {
                            file: file.to_owned(),
                            id: (documents.len() + 1).to_string(),
                            text: Some(Text::new(std::mem::take(&mut text))),
                            spans: marker.end_document(),
                            sentences: std::mem::take(&mut sentences),
                        });
                    }
                }
            }
        }
        documents
    }

    /// Rows align by position, and the gold says where sentences end.
    fn follow(&self, gold: &[Document], file: &str, source: &str, reading: &mut Reading) -> Answers {
        let mut answers = Vec::with_capacity(gold.len());
        let (mut marker, mut drift) = (self.marker(), Drift::default());
        let (mut text, mut position) = (gold[0].text_or_empty(), 0);
        let (mut rows, mut last_line, mut first_surplus, mut first_ill_formed) = (0, 1, None, None);
        let mut tags_only = None;
        let has_tags = reading.role != Role::Input;
        for (number, line) in lines(source) {
            let Line::Row { first, last, one_column } = Line::of(line) else { continue };
            let rest = &text.as_bytes()[position..];
            let agrees =
                rest.starts_with(first.as_bytes()) && matches!(rest[first.len()..], [b' ' | b'\n', ..]);
            if is_remark(first, last) && (has_tags || !agrees) {
                continue;
            }
            (rows, last_line) = (rows + 1, number);
            if rest.is_empty() {
                first_surplus.get_or_insert(number);
                continue;
            }
            let place = Place::at(file, number);
            let length = if agrees { first.len() } else { memchr::memchr2(b' ', b'\n', rest).unwrap_or(0) };
            let token = position..position + length;
            let tags_only = has_tags && *tags_only.get_or_insert(one_column);
            if !(agrees || (tags_only && one_column)) {
                drift.note(rows, number, &text[token.clone()], first);
            }
            if has_tags && one_column && !tags_only {
                reading.refuse(place, format!("expected a token and its tag, found only {}", quoted(first)));
            } else if has_tags {
                marker.push(self.tag(last, place, reading), token.clone(), text, reading);
            }
            position = token.end + 1;
            if rest[length] == b'\n' {
                marker.end_sentence(text, reading);
                if position == text.len() {
                    answers.push(marker.end_document());
                    (text, position) = (gold.get(answers.len()).map_or("", Document::text_or_empty), 0);
                }
            }
            if marker.chunker.ill_formed > 0 {
                first_ill_formed.get_or_insert(place);
            }
        }
        let miscount = (first_surplus.is_some() || !text.is_empty()).then(|| {
            let counts = format!("expected {} rows, found {rows}", row_count(gold));
            (first_surplus.unwrap_or(last_line), counts)
        });
        drift.report(file, rows, miscount, reading);
        if let Some(place) = first_ill_formed {
            let count = marker.chunker.ill_formed;
            reading.warn(place, format!("tags that break the scheme make no span (places: {count})"));
        }
        answers
    }
}

fn row_count(documents: &[Document]) -> usize {
    documents.iter().map(|it| memchr::memchr2_iter(b' ', b'\n', it.text_or_empty().as_bytes()).count()).sum()
}

impl SpanFormat for Conll {
    fn default_files(&self) -> &'static str {
        "*.{conll,conllu,bio,iob,iob2,bmes,tsv,txt}"
    }

    fn describe(&self) -> String {
        let broken = match self.strict {
            true => "Tags that break the scheme make no span.",
            false => "A tag that cannot continue a span starts one.",
        };
        format!(
            "Send one row for each token, in the order of the input: the token, a tab or a space, and its tag \
             in the last column. A tag is {}. {broken}\n",
            self.tags_allowed()
        )
    }

    fn read(&self, files: &Files, reading: &mut Reading) -> Vec<Document> {
        read_each(files, reading, |file, source, reading| self.read_file(file, source, reading))
    }

    fn read_against(&self, gold: &[Document], files: &Files, reading: &mut Reading) -> Answers {
        read_paired(gold, files, FileRules::ALL_NEEDED, reading, |gold, file, source, reading| {
            self.follow(gold, file, source, reading)
        })
    }

    fn unmarked(&self, documents: &[Document]) -> String {
        let start = if documents.len() > 1 { "-DOCSTART-\tO\n\n" } else { "" };
        let rows = |it: &Document| it.text_or_empty().replace('\n', "\tO\n\n").replace(' ', "\tO\n");
        documents.iter().map(|document| start.to_owned() + &rows(document)).collect()
    }

    fn salvage(&self, gold: &[Document], name: &str, files: &Files, reading: &mut Reading) -> Vec<Document> {
        const MOST_COLUMNS: usize = 32;
        let Some(source) = files.get(name).and_then(|bytes| reading.decode(name, bytes)) else {
            return Vec::new();
        };
        let mut documents = Vec::new();
        for from_end in 0..MOST_COLUMNS {
            // The file again, with this column last.
            let (mut copy, mut rows, mut tagged) = (String::new(), 0, 0);
            for (_, line) in lines(&source) {
                let mut words = line.split_ascii_whitespace();
                match (Line::of(line), words.nth_back(from_end)) {
                    (Line::Row { first, last, .. }, Some(word))
                        if !is_remark(first, word) || word != last =>
                    {
                        rows += 1;
                        tagged += usize::from(self.scheme.split(word).is_some());
                        copy.extend([first, "\t", word, "\n"]);
                    }
                    _ => copy.extend([line, "\n"]),
                }
            }
            if rows == 0 {
                break;
            } else if 2 * tagged <= rows {
                continue;
            }
            documents.extend(self.read_file(name, &copy, reading));
            // Tags without tokens or sentence breaks still line up with the gold by position.
            for gold in by_file(gold).filter(|gold| row_count(gold) == rows) {
                let answers = self.follow(gold, name, &copy, reading);
                documents.extend(gold.iter().zip(answers).map(|(gold, spans)| Document {
                    text: Some(Text::new(gold.text_or_empty().to_owned())),
                    sentences: gold.sentences.clone(),
                    spans,
                    ..Document::default()
                }));
            }
        }
        documents
    }
}
