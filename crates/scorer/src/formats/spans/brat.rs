//! brat standoff: `X.ann` holds the spans of the text in `X.txt`.

use foldhash::HashMap;

use super::{
    Answers, FILE_IS_DOCUMENT, Place, Reading, Role, SpanFormat, extent, offsets, piece, read_paired,
};
use crate::files::stem;
use crate::formats::plain::lines;
use crate::problem::quoted;
use crate::settings::Settings;
use crate::span::{Document, Span, Text};
use crate::worksheet::{Mark, Marker};
use crate::{Files, Problem, SettingsError};

struct Brat {
    /// The attribute that makes a gold span optional.
    optional_attribute: Option<String>,
    /// The equivalence whose members are alternatives for one gold span.
    alternative_relation: Option<String>,
}

pub(super) fn configure(settings: &mut Settings) -> Result<Box<dyn SpanFormat>, SettingsError> {
    Ok(Box::new(Brat {
        optional_attribute: settings.optional("optional_attribute")?,
        alternative_relation: settings.optional("alternative_relation")?,
    }))
}

fn has_extension(name: &str, extension: &str) -> bool {
    name[stem(name).len()..].eq_ignore_ascii_case(extension)
}

/// The first word, and the rest.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches([' ', '\t']);
    text.split_at(text.find([' ', '\t']).unwrap_or(text.len()))
}

/// The number at the start, and the rest.
fn number(text: &str) -> Option<(u64, &str)> {
    let text = text.trim_start_matches([' ', '\t']);
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let whole = rest.is_empty() || rest.starts_with([' ', '\t', ';']);
    Some((digits.parse().ok().filter(|_| whole)?, rest))
}

/// Reads `Label 0 4;9 12<TAB>text`.
fn text_bound(line: &str, text: Option<&Text>, place: Place, reading: &mut Reading) -> Result<Span, String> {
    let (label, mut rest) = word(line);
    let mut pieces = Vec::new();
    loop {
        let offsets = number(rest).and_then(|(start, rest)| Some((start, number(rest)?)));
        let (start, (end, after)) = offsets.ok_or_else(|| {
            format!("expected a label, a start and an end after the id, found {}", quoted(line.trim()))
        })?;
        pieces.push(piece(start, end, text)?);
        match after.strip_prefix(';') {
            Some(more) => rest = more,
            None => {
                reading.compare_text(place, after.trim(), &pieces, text);
                return Ok(Span::new(reading.labels.id(label)?, extent(&pieces)?));
            }
        }
    }
}

/// Events, relations, attributes, normalizations, notes and equivalences, none of which is scored.
fn is_other_annotation(id: &str) -> bool {
    id.starts_with(['#', '*']) || is_id(id, ['E', 'R', 'A', 'M', 'N'])
}

fn is_id<const COUNT: usize>(id: &str, letters: [char; COUNT]) -> bool {
    let rest = id.strip_prefix(|letter: char| letters.contains(&letter.to_ascii_uppercase()));
    rest.is_some_and(|rest| rest.contains(|character: char| character.is_ascii_digit()))
}

impl Brat {
    fn spans(&self, file: &str, source: &str, text: Option<&Text>, reading: &mut Reading) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut positions = HashMap::default();
        let mut remarks = Vec::new();
        for (number, line) in lines(source) {
            let place = Place::at(file, number);
            let (id, rest) = word(line);
            if is_id(id, ['T']) {
                let span = text_bound(rest, text, place, reading);
                if let Some(span) = reading.check(place, span) {
                    positions.insert(id, spans.len());
                    spans.push(Some((place, span)));
                }
            } else if is_other_annotation(id) {
                remarks.push((place, id, rest));
            } else if !id.is_empty() {
                let message = "expected an id such as T1, a tab, then a label and offsets, found";
                reading.refuse(place, format!("{message} {}", quoted(line)));
            }
        }
        if reading.role == Role::Gold {
            self.apply(&remarks, &positions, &mut spans, reading);
        }
        reading.settle(spans.into_iter().flatten().collect())
    }

    /// Marks optional spans, then folds each set of alternatives into its first member.
    fn apply<'a>(
        &self,
        remarks: &[(Place<'a>, &str, &str)],
        positions: &HashMap<&str, usize>,
        spans: &mut [Option<(Place<'a>, Span)>],
        reading: &mut Reading,
    ) {
        let named = |letters: &'static [char], name: &Option<String>| {
            let wanted = remarks
                .iter()
                .filter(|(_, id, rest)| id.starts_with(letters) && Some(word(rest).0) == name.as_deref());
            wanted.map(|&(place, _, rest)| (place, word(rest).1)).collect::<Vec<_>>()
        };
        for (_, targets) in named(&['A', 'M'], &self.optional_attribute) {
            if let Some((_, span)) = positions.get(word(targets).0).and_then(|&at| spans[at].as_mut()) {
                span.optional = true;
            }
        }
        let mut grouped = vec![false; spans.len()];
        for (place, targets) in named(&['*'], &self.alternative_relation) {
            let members = targets.split_ascii_whitespace().map(|id| {
                let at = positions.get(id).copied().filter(|&at| !std::mem::replace(&mut grouped[at], true));
                let member = at.and_then(|at| Some((at, spans[at].take()?.1)));
                member.ok_or_else(|| format!("{} is no span, or is already an alternative", quoted(id)))
            });
            let Some(members) = reading.check(place, members.collect::<Result<Vec<_>, _>>()) else {
                continue;
            };
            let Some(((at, first), others)) = members.split_first() else { continue };
            if others.iter().any(|(_, other)| other.label != first.label) {
                reading.refuse(place, "alternatives must have the same label");
            }
            let alternatives = others.iter().map(|(_, other)| other.extent.clone()).collect();
            let optional = members.iter().any(|(_, member)| member.optional);
            spans[*at] = Some((place, Span { alternatives, optional, ..first.clone() }));
        }
    }

    fn document(&self, name: &str, files: &Files, reading: &mut Reading) -> Option<Document> {
        let source = reading.decode(name, files.get(name)?)?;
        let text = match files.entry(&self.input_name(name)).filter(|(file, _)| *file != name) {
            Some((file, bytes)) => Some(text(reading.decode(file, bytes)?.as_ref(), bytes)),
            None => None,
        };
        let spans = self.spans(name, &source, text.as_ref(), reading);
        Some(Document {
            file: name.to_owned(),
            id: stem(name).to_owned(),
            text,
            spans,
            sentences: Vec::new(),
        })
    }
}

/// brat's offsets count a UTF-8 byte-order mark as a character, and decoding drops it.
fn text(decoded: &str, bytes: &[u8]) -> Text {
    let mark = if bytes.starts_with("\u{feff}".as_bytes()) { " " } else { "" };
    Text::new([mark, decoded].concat())
}

impl SpanFormat for Brat {
    fn default_files(&self) -> &'static str {
        "*.{ann,txt}"
    }

    fn describe(&self) -> String {
        "Send `NAME.ann` in brat's standoff format for each input `NAME.txt`, empty if you find nothing. A span \
         is a line with an id, a tab, its label and offsets, a tab and its text. Offsets count characters from \
         0 and exclude the end. `;` separates the pieces of a discontinuous span.\n\n\
         ```\nT1\tLABEL 0 6\tLisbon\nT2\tLABEL 10 15;26 33\tNorth America\n```\n"
            .to_owned()
    }

    fn read(&self, files: &Files, reading: &mut Reading) -> Vec<Document> {
        let names = files.names().filter(|name| has_extension(name, ".ann"));
        let annotated: foldhash::HashSet<_> = names.clone().map(stem).collect();
        for name in
            files.names().filter(|name| has_extension(name, ".txt") && !annotated.contains(stem(name)))
        {
            let message = "this text has no .ann file; add an empty one if it has no spans";
            reading.findings.errors.push(Problem::in_file(name, message));
        }
        names.filter_map(|name| self.document(name, files, reading)).collect()
    }

    fn read_against(&self, gold: &[Document], files: &Files, reading: &mut Reading) -> Answers {
        let files = files.filter(|name| files.len() == 1 || has_extension(name, ".ann"));
        read_paired(gold, &files, FILE_IS_DOCUMENT, reading, |gold, file, source, reading| {
            let text = gold[0].text.as_ref();
            if reading.role != Role::Input {
                return vec![self.spans(file, source, text, reading)];
            }
            let input = self::text(source, files.get(file).map_or(&[], |bytes| bytes));
            if let Some(text) = text.filter(|text| text.as_str() != input.as_str()) {
                let same =
                    text.as_str().chars().zip(input.as_str().chars()).take_while(|(a, b)| a == b).count();
                let line = lines(input.slice(0..same as u32 + 1)).count().max(1);
                let message =
                    format!("from character {same} on, this is not the text that the gold annotates");
                reading.refuse(Place::at(file, line), message);
            }
            Vec::new()
        })
    }

    fn mark(&self, inputs: &Files, marker: Marker, reading: &mut Reading) -> Files {
        let mut prediction = Files::default();
        for (name, bytes) in inputs.iter().filter(|(name, _)| has_extension(name, ".txt")) {
            let Some(text) = reading.decode(name, bytes).map(|decoded| text(&decoded, bytes)) else {
                continue;
            };
            let mut offsets = offsets(text.as_str());
            let line = |(number, Mark { range, label })| {
                let ((start, end), covered) =
                    (offsets(&range), text.as_str()[range].replace(['\r', '\n'], " "));
                format!("T{number}\t{label} {start} {end}\t{covered}\n")
            };
            let lines: String = (1..).zip(marker(text.as_str())).map(line).collect();
            prediction.insert(format!("{}.ann", stem(name)), lines);
        }
        prediction
    }

    fn unmarked(&self, _: &[Document]) -> String {
        String::new()
    }

    fn input_name(&self, file: &str) -> String {
        format!("{}.txt", stem(file))
    }

    fn salvage(&self, _: &[Document], name: &str, files: &Files, reading: &mut Reading) -> Vec<Document> {
        self.document(name, files, reading).into_iter().collect()
    }
}
