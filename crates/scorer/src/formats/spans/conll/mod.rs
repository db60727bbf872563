//! CoNLL columns: a token and its tag on each line, and a blank line after each sentence.

mod marker;

use std::ops::Range;

use self::marker::Marker;
use super::chunks::{Prefix, Scheme, Tag};
use super::columns::{Columns, MOST_COLUMNS, OPENING_LINES};
use super::drift::{Difference, Drift};
use super::lines::{Line, Lines, Row};
use super::{Answers, Place, Reading, Role, SpanFormat, by_file, read_each, read_paired, rewrite_each};
use crate::pairing::FileRules;
use crate::problem::quoted;
use crate::settings::Settings;
use crate::span::{Document, Text};
use crate::worksheet;
use crate::{Files, SettingsError};

struct Conll {
    scheme: Scheme,
    strict: bool,
    columns: Columns,
}

pub(super) fn configure(settings: &mut Settings) -> Result<Box<dyn SpanFormat>, SettingsError> {
    let strict = settings.get("strict", false)?;
    let mut schemes = Scheme::NAMES.to_vec();
    if strict {
        // Strictness needs a scheme, and the first one listed is the default.
        schemes.remove(0);
        schemes.swap(0, 1);
    }
    let scheme = settings.choice("scheme", &schemes)?;
    Ok(Box::new(Conll { scheme, strict, columns: Columns::from_settings(settings)? }))
}

impl Conll {
    fn lines<'a>(&self, source: &'a str, role: Role) -> impl Iterator<Item = (usize, Line<'a>)> + use<'a> {
        self.columns.lines(source, self.scheme, role)
    }

    fn is_tagged(&self, row: Row) -> bool {
        let scheme = if self.scheme == Scheme::Io { Scheme::Io } else { Scheme::Any };
        scheme.split(row.last.as_str()).is_some()
    }

    /// A hash sign also starts tokens, but their rows end in a tag.
    #[inline(always)]
    fn is_remark(&self, row: Row) -> bool {
        row.first.first_byte() == b'#' && !self.is_tagged(row)
    }

    /// The line of the gold's first token, if only titles come before it.
    fn first_line(&self, source: &str, gold: &str) -> Option<usize> {
        let mut opening = self.lines(source, Role::Prediction).take(OPENING_LINES);
        let (number, token) = opening.find_map(|(number, line)| match line {
            Line::Row(row) if self.is_tagged(row) => Some((number, row.first.as_str())),
            _ => None,
        })?;
        (gold.split([' ', '\n']).next() == Some(token)).then_some(number)
    }

    fn tags_allowed(&self) -> String {
        if self.scheme == Scheme::Io {
            return "O, or a label".to_owned();
        }
        let letters = if self.scheme == Scheme::Any { "BIES" } else { self.scheme.letters() };
        let prefixes: Vec<_> = letters.chars().map(|letter| format!("{letter}-")).collect();
        format!("O, or a label after one of {}", prefixes.join(", "))
    }

    fn tag(&self, word: &str, place: Place, reading: &mut Reading) -> Option<Tag> {
        let tag = match self.scheme.split(word) {
            Some((Prefix::Outside, _)) => Ok(Tag::OUTSIDE),
            Some((prefix, label)) => reading.labels.id(label).map(|label| Tag {
                prefix,
                label,
                family: reading.labels.family(label),
            }),
            None => Err(self.not_a_tag(word, reading.role)),
        };
        reading.check(place, tag)
    }

    fn not_a_tag(&self, word: &str, role: Role) -> String {
        let hint = match role {
            _ if word.contains([',', ';', '|']) => "; separate columns with tabs or spaces",
            Role::Gold => "; start a title with `#`, or set `tag_column` or `scheme`",
            _ => "",
        };
        format!(
            "{} is {}, but a tag is {}{hint}",
            self.columns.tag_place(),
            quoted(word),
            self.tags_allowed()
        )
    }

    /// The rows of a sentence. A span that starts or ends within a token cannot be written.
    fn tagged(&self, tokens: &[&str], marker: worksheet::Marker) -> String {
        let mut starts = vec![0];
        tokens.iter().for_each(|token| starts.push(starts[starts.len() - 1] + token.len() + 1));
        let mut tags = vec!["O".to_owned(); tokens.len()];
        for worksheet::Mark { range, label } in marker(&tokens.join(" ")) {
            let (Ok(first), Ok(end)) =
                (starts.binary_search(&range.start), starts.binary_search(&(range.end + 1)))
            else {
                continue;
            };
            for (position, tag) in (first..).zip(&mut tags[first..end]) {
                *tag = format!("{}-{label}", self.scheme.letter(position == first, position + 1 == end));
            }
        }
        let rows: String =
            tokens.iter().zip(tags).map(|(token, tag)| self.columns.write(token, &tag)).collect();
        if rows.is_empty() { rows } else { rows + "\n" }
    }

    fn read_file(&self, file: &str, source: &str, reading: &mut Reading) -> Vec<Document> {
        let mut documents = Vec::new();
        let mut marker = Marker::new(self, source.is_ascii());
        let (mut text, mut sentences) = (Vec::new(), Vec::<Range<u32>>::new());
        let mut end_document = |text: &mut Vec<u8>, sentences: &mut Vec<Range<u32>>, marker: &mut Marker| {
            if !text.is_empty() {
                let text = String::from_utf8(std::mem::take(text)).expect("words are cut at ASCII bytes");
                documents.push(Document {
                    file: file.to_owned(),
                    id: (documents.len() + 1).to_string(),
                    text: Some(Text::new(text)),
                    spans: marker.end_document(),
                    sentences: std::mem::take(sentences),
                });
            }
        };
        for (number, line) in self.lines(source, reading.role) {
            let place = Place::at(file, number);
            match line {
                Line::Comment => {}
                Line::Row(row) if self.is_remark(row) => {}
                Line::Row(row) if row.has_one_column() => reading.refuse(place, no_tag(row.first.as_str())),
                Line::Row(row) => {
                    let token = row.first.append_to(&mut text);
                    text.push(b' ');
                    let tag = marker.tag(row.last, place, reading);
                    marker.push(tag, token, &text, reading);
                }
                Line::Blank | Line::DocumentStart => {
                    if text.pop_if(|last| *last == b' ').is_some() {
                        marker.end_sentence(&text, reading);
                        let start = sentences.last().map_or(0, |before| before.end + 1);
                        sentences.push(start..marker.odometer.offset(&text, text.len()));
                        text.push(b'\n');
                    }
                    if matches!(line, Line::DocumentStart) {
                        end_document(&mut text, &mut sentences, &mut marker);
                    }
                }
            }
        }
        end_document(&mut text, &mut sentences, &mut marker);
        documents
    }

    /// Rows align by position, and the gold says where sentences end.
    fn follow(&self, gold: &[Document], file: &str, source: &str, reading: &mut Reading) -> Answers {
        let mut answers = Vec::with_capacity(gold.len());
        let is_ascii = gold.iter().flat_map(|document| &document.text).all(Text::is_ascii);
        let (mut marker, mut drift) = (Marker::new(self, is_ascii), Drift::default());
        let (mut text, mut position) = (gold[0].text_or_empty(), 0);
        let (mut rows, mut last_line, mut first_surplus, mut first_ill_formed) = (0, 1, None, None);
        let mut tags_only = None;
        let has_tags = reading.role != Role::Input;
        let first_line = self.first_line(source, text).filter(|_| has_tags).unwrap_or(0);
        for (number, line) in self.lines(source, reading.role) {
            let Line::Row(row) = line else { continue };
            let rest = &text.as_bytes()[position..];
            let agrees =
                row.first.is_prefix_of(rest) && matches!(rest.get(row.first.length()), Some(b' ' | b'\n'));
            if (self.is_remark(row) && (has_tags || !agrees)) || (number < first_line && !agrees) {
                continue;
            }
            (rows, last_line) = (rows + 1, number);
            if rest.is_empty() {
                first_surplus.get_or_insert(number);
                continue;
            }
            let place = Place::at(file, number);
            let length =
                if agrees { row.first.length() } else { memchr::memchr2(b' ', b'\n', rest).unwrap_or(0) };
            let token = position..position + length;
            let one_column = row.has_one_column();
            let tags_only = has_tags && *tags_only.get_or_insert(one_column);
            if !(agrees || (tags_only && one_column)) {
                drift.note(
                    rows,
                    Difference { line: number, expected: &text[token.clone()], found: row.first.as_str() },
                );
            }
            if has_tags && one_column && !tags_only {
                reading.refuse(place, no_tag(row.first.as_str()));
            } else if has_tags {
                let tag = marker.tag(row.last, place, reading);
                marker.push(tag, token.clone(), text.as_bytes(), reading);
            }
            position = token.end + 1;
            if rest[length] == b'\n' {
                marker.end_sentence(text.as_bytes(), reading);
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

fn no_tag(word: &str) -> String {
    format!("expected a token, a tab or a space, and a tag; found only {}", quoted(word))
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
            "Send one row for each token, in the order of the input, with {}. Tabs or spaces separate the \
             columns. A tag is {}. {broken}\n",
            self.columns.describe(),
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

    fn mark(&self, inputs: &Files, marker: worksheet::Marker, reading: &mut Reading) -> Files {
        rewrite_each(inputs, reading, |_, source, _| {
            let (mut marked, mut tokens) = (String::new(), Vec::new());
            for (_, line) in self.lines(source, Role::Input) {
                match line {
                    Line::Comment => {}
                    Line::Row(row)
                        if row.first.as_str() == "#" && !row.has_one_column() && self.is_remark(row) => {}
                    Line::Row(row) => tokens.push(row.first.as_str()),
                    Line::Blank | Line::DocumentStart => {
                        marked += &self.tagged(&std::mem::take(&mut tokens), marker);
                    }
                }
            }
            marked
        })
    }

    fn unmarked(&self, documents: &[Document]) -> String {
        let start = if documents.len() > 1 { "-DOCSTART-\tO\n\n" } else { "" };
        let sentence = |tokens: &str| {
            tokens.split(' ').map(|token| self.columns.write(token, "O")).collect::<String>() + "\n"
        };
        let rows = |it: &Document| it.text_or_empty().lines().map(sentence).collect::<String>();
        documents.iter().map(|document| start.to_owned() + &rows(document)).collect()
    }

    fn salvage(&self, gold: &[Document], name: &str, files: &Files, reading: &mut Reading) -> Vec<Document> {
        let Some(source) = files.get(name).and_then(|bytes| reading.decode(name, bytes)) else {
            return Vec::new();
        };
        let mut documents = Vec::new();
        for from_end in 0..MOST_COLUMNS {
            // The file again, with this column last.
            let (mut copy, mut rows, mut tagged) = (String::new(), 0, 0);
            for (_, line) in Lines::new(&source) {
                match line {
                    Line::Row(row) => {
                        let Some(word) = row.words().nth_back(from_end) else { continue };
                        let is_tag = self.scheme.split(word).is_some();
                        rows += usize::from(is_tag || row.first.first_byte() != b'#');
                        tagged += usize::from(is_tag);
                        copy += &self.columns.write(self.columns.token(row), word);
                    }
                    Line::Blank | Line::DocumentStart => copy.push('\n'),
                    Line::Comment => {}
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
