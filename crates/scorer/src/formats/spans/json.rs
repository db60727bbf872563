//! JSON Lines, or a JSON list: an object for each document, with its id, its spans and perhaps its text.

use std::ops::Range;

use foldhash::HashSet;

use super::{
    Answers, Place, Reading, Role, Roll, SpanFormat, check_unique, extent, offsets, piece, read_each,
    read_paired, rewrite_each,
};
use crate::formats::table::{Json, each_json_value, without_zero_fraction};
use crate::pairing::FileRules;
use crate::problem::quoted;
use crate::settings::Settings;
use crate::span::{Document, Span, Text};
use crate::worksheet::{Mark, Marker};
use crate::{Files, SettingsError};

/// The names of the fields.
#[derive(Clone)]
struct JsonLines {
    id: String,
    text: String,
    spans: String,
    label: String,
}

pub(super) fn configure(settings: &mut Settings) -> Result<Box<dyn SpanFormat>, SettingsError> {
    Ok(Box::new(JsonLines {
        id: settings.get("id_column", "id".to_owned())?,
        text: settings.get("text_column", "text".to_owned())?,
        spans: settings.get("spans_column", "spans".to_owned())?,
        label: settings.get("label_column", "label".to_owned())?,
    }))
}

/// A field that is there and is not null.
fn given<'a>(object: &'a Json<'a>, name: &str) -> Option<&'a Json<'a>> {
    object.field(name).filter(|value| !matches!(value, Json::Null))
}

fn list<'a>(value: &'a Json<'a>, name: &str) -> Result<&'a [Json<'a>], String> {
    match value {
        Json::List(values) => Ok(values),
        Json::Null => Ok(&[]),
        _ => Err(format!("`{name}` must be a list")),
    }
}

fn offset(value: &Json) -> Result<u64, String> {
    let text = value.cell().text()?;
    let whole = without_zero_fraction(text).parse();
    whole.map_err(|_| format!("an offset is a whole number from 0 up, found {}", quoted(text)))
}

/// Reads `{"start": 0, "end": 4}` or `[0, 4]`.
fn range(value: &Json, text: Option<&Text>) -> Result<Range<u32>, String> {
    match value {
        Json::List(values) if values.len() >= 2 => piece(offset(&values[0])?, offset(&values[1])?, text),
        _ => {
            // doccano exports the longer names.
            let bound = |name, longer| offset(value.field(longer).map_or_else(|| value.required(name), Ok)?);
            piece(bound("start", "start_offset")?, bound("end", "end_offset")?, text)
        }
    }
}

fn pieces(value: &Json, text: Option<&Text>) -> Result<Vec<Range<u32>>, String> {
    match given(value, "pieces") {
        Some(pieces) => list(pieces, "pieces")?.iter().map(|piece| range(piece, text)).collect(),
        None => Ok(vec![range(value, text)?]),
    }
}

/// Calls `each` with every record, and refuses with the message that it returns.
fn each_record<'a>(
    file: &'a str,
    source: &str,
    reading: &mut Reading,
    mut each: impl FnMut(&Json, Place<'a>, &mut Reading) -> Result<(), String>,
) {
    let outcome = each_json_value(file, source, |line, record| {
        let place = Place::at(file, line);
        let outcome = each(record, place, reading);
        reading.check(place, outcome);
    });
    reading.findings.errors.check(outcome);
}

/// A list or JSON Lines, as the file's name says.
fn write(file: &str, records: impl Iterator<Item = serde_json::Value>) -> String {
    match file.to_ascii_lowercase().ends_with(".json") {
        true => format!("{:#}\n", records.collect::<serde_json::Value>()),
        false => records.map(|record| format!("{record}\n")).collect(),
    }
}

impl JsonLines {
    fn id<'a>(&self, record: &'a Json) -> Result<&'a str, String> {
        let id = without_zero_fraction(record.required(&self.id)?.cell().text()?);
        if id.is_empty() { Err(format!("`{}` is empty", self.id)) } else { Ok(id) }
    }

    fn text<'a>(&self, record: &'a Json) -> Result<Option<&'a str>, String> {
        match given(record, &self.text) {
            None => Ok(None),
            Some(Json::Text(text)) => Ok(Some(text)),
            Some(_) => Err(format!("`{}` must be a string", self.text)),
        }
    }

    fn span(
        &self,
        value: &Json,
        text: Option<&Text>,
        place: Place,
        reading: &mut Reading,
    ) -> Result<Span, String> {
        let label = match value {
            Json::List(values) if values.len() == 3 => &values[2],
            Json::Object(_) => value.required(&self.label)?,
            _ => return Err("expected an object, or a list of start, end and label".to_owned()),
        };
        let own = pieces(value, text)?;
        let mut span = Span::new(reading.labels.id(label.cell().text()?)?, extent(&own)?);
        if let Some(stated) = given(value, "text") {
            reading.compare_text(place, stated.cell().text()?, &own, text);
        }
        if let Some(alternatives) = given(value, "alternatives") {
            let alternatives = list(alternatives, "alternatives")?.iter();
            span.alternatives =
                alternatives.map(|it| extent(&pieces(it, text)?)).collect::<Result<_, _>>()?;
        }
        if let Some(optional) = given(value, "optional") {
            span.optional =
                optional.cell().text()?.parse().map_err(|_| "`optional` must be true or false")?;
        }
        if let Some(confidence) = given(value, "confidence") {
            span.confidence = Some(confidence.cell().number()?);
        }
        Ok(span)
    }

    fn spans<'a>(
        &self,
        record: &Json,
        text: Option<&Text>,
        place: Place<'a>,
        reading: &mut Reading,
    ) -> Result<Vec<(Place<'a>, Span)>, String> {
        let values = list(record.required(&self.spans)?, &self.spans)?;
        let spans = values.iter().zip(1..).filter_map(|(value, number)| {
            let span =
                self.span(value, text, place, reading).map_err(|cause| format!("span {number}: {cause}"));
            Some((place, reading.check(place, span)?))
        });
        Ok(spans.collect())
    }

    fn read_file(&self, file: &str, source: &str, reading: &mut Reading) -> Vec<Document> {
        let (mut documents, mut seen) = (Vec::new(), HashSet::default());
        each_record(file, source, reading, |record, place, reading| {
            let id = self.id(record)?.to_owned();
            check_unique(&id, &mut seen, place, reading);
            let text = self.text(record)?.map(|text| Text::new(text.to_owned()));
            let spans = self.spans(record, text.as_ref(), place, reading)?;
            let spans = reading.settle(spans);
            documents.push(Document { file: file.to_owned(), id, text, spans, sentences: Vec::new() });
            Ok(())
        });
        documents
    }
}

impl SpanFormat for JsonLines {
    fn default_files(&self) -> &'static str {
        "*.{jsonl,ndjson,json}"
    }

    fn describe(&self) -> String {
        let [id, spans, label] = [&self.id, &self.spans, &self.label].map(|name| serde_json::json!(name));
        format!(
            "Send JSON Lines with one object for each document, in any order. Offsets count characters from 0 and \
             exclude the end. A discontinuous span has `\"pieces\": [[0, 5], [9, 12]]` in place of `start` and \
             `end`.\n\n```json\n{{{id}: \"1\", {spans}: [{{\"start\": 0, \"end\": 6, {label}: \"LABEL\"}}]}}\n```\n"
        )
    }

    fn read(&self, files: &Files, reading: &mut Reading) -> Vec<Document> {
        read_each(files, reading, |file, source, reading| self.read_file(file, source, reading))
    }

    fn read_against(&self, gold: &[Document], files: &Files, reading: &mut Reading) -> Answers {
        read_paired(gold, files, FileRules::ALL_NEEDED, reading, |gold, file, source, reading| {
            let mut roll = Roll::new(gold);
            each_record(file, source, reading, |record, place, reading| {
                let Some((gold, spans)) = roll.call(self.id(record)?, place, reading) else { return Ok(()) };
                if let (Some(found), Some(expected)) = (self.text(record)?, &gold.text)
                    && found != expected.as_str()
                    && found.to_lowercase() != expected.as_str().to_lowercase()
                {
                    reading.warn(place, "this is not the task's text, in which all offsets are counted");
                }
                if reading.role != Role::Input {
                    spans.extend(self.spans(record, gold.text.as_ref(), place, reading)?);
                }
                Ok(())
            });
            roll.finish(file, reading)
        })
    }

    fn mark(&self, inputs: &Files, marker: Marker, reading: &mut Reading) -> Files {
        rewrite_each(inputs, reading, |file, source, reading| {
            let mut records = Vec::new();
            each_record(file, source, reading, |record, _, _| {
                let text = self.text(record)?.ok_or_else(|| format!("`{}` is missing", self.text))?;
                let mut offsets = offsets(text);
                let span = |Mark { range, label }| {
                    let (start, end) = offsets(&range);
                    serde_json::json!({ "start": start, "end": end, &self.label: label })
                };
                let spans: Vec<_> = marker(text).into_iter().map(span).collect();
                records.push(serde_json::json!({ &self.id: self.id(record)?, &self.spans: spans }));
                Ok(())
            });
            write(file, records.into_iter())
        })
    }

    fn unmarked(&self, documents: &[Document]) -> String {
        let record = |document: &Document| serde_json::json!({ &self.id: document.id, &self.spans: [] });
        write(&documents[0].file, documents.iter().map(record))
    }

    fn salvage(&self, _: &[Document], name: &str, files: &Files, reading: &mut Reading) -> Vec<Document> {
        const MOST_FIELDS: usize = 16;
        let Some(source) = files.get(name).and_then(|bytes| reading.decode(name, bytes)) else {
            return Vec::new();
        };
        let mut lists: Vec<String> = Vec::new();
        each_record(name, &source, reading, |record, _, _| {
            let Json::Object(fields) = record else { return Ok(()) };
            for (field, value) in fields {
                let nested = matches!(value, Json::List(values) if matches!(values[..], [Json::List(_) | Json::Object(_), ..]));
                if nested && lists.len() < MOST_FIELDS && !lists.iter().any(|known| known == field) {
                    lists.push(field.to_string());
                }
            }
            Ok(())
        });
        lists
            .into_iter()
            .flat_map(|spans| Self { spans, ..self.clone() }.read_file(name, &source, reading))
            .collect()
    }
}
