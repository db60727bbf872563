//! From a file in any of the formats to its checked documents.

use std::borrow::Cow;

use foldhash::HashMap;

use super::document::Document;
use super::schema::{self, Content, Schema};
use super::{Format, Templates, check};
use crate::Problem;
use crate::formats::plain::decode;
use crate::formats::templates::{Notes, Passage, jsonl, muc, muc4};
use crate::problem::quoted;

/// Where no names are declared, a file could otherwise make a score table of any length.
const MOST_NAMES: usize = 10_000;

pub(super) struct ReadDocument {
    pub id: String,
    line: usize,
    pub document: Document,
}

impl Templates {
    /// One file's documents. `schema` learns the file's names unless they are declared.
    pub(super) fn read(&self, bytes: &[u8], schema: &mut Schema, notes: &mut Notes) -> Vec<ReadDocument> {
        let earlier_errors = notes.findings.errors.total();
        let Some(text) = notes.findings.errors.check(decode(notes.file, bytes)) else { return Vec::new() };
        let passages = join(self.passages(&text, notes));
        let names = schema::names(passages.iter().flat_map(|passage| &passage.objects));
        let count: usize = names.values().map(|slots| 1 + slots.len()).sum();
        if count > MOST_NAMES {
            let message =
                format!("this file has {count} different types and slots; the limit is {MOST_NAMES}");
            notes.findings.errors.push(Problem::in_file(notes.file, message));
            return Vec::new();
        }
        schema.learn(names, |slot| self.is_scored(slot));
        if passages.is_empty() && notes.findings.errors.total() == earlier_errors {
            notes.findings.errors.push(Problem::in_file(notes.file, "this file has no documents"));
        }
        let check = |passage: Passage| ReadDocument {
            id: passage.document.to_string(),
            line: passage.line,
            document: check::document(self, schema, passage, notes),
        };
        passages.into_iter().map(check).collect()
    }

    pub(super) fn passages<'a>(&'a self, text: &'a str, notes: &mut Notes) -> Vec<Passage<'a>> {
        match self.format {
            Format::JsonLines => jsonl::read(text, notes),
            Format::Muc => muc::read(text, notes),
            Format::Muc4 => {
                let slots = self.schema.slots.iter().map(|slot| &slot.declared);
                let fields = slots.map(|slot| muc4::Field {
                    label: &slot.name,
                    is_path: slot.content == Some(Content::Path),
                });
                muc4::read(text, &fields.collect::<Vec<_>>(), notes)
            }
        }
    }
}

/// One passage for each document, in the order in which they first appear.
pub(super) fn join(passages: Vec<Passage>) -> Vec<Passage> {
    let mut places: HashMap<Cow<str>, usize> = HashMap::default();
    let mut joined: Vec<Passage> = Vec::new();
    for passage in passages {
        let place = *places.entry(passage.document.clone()).or_insert(joined.len());
        match joined.get_mut(place) {
            Some(earlier) => earlier.objects.extend(passage.objects),
            None => joined.push(passage),
        }
    }
    joined
}

/// A response for each of the key's documents.
pub(super) fn line_up(ids: &[String], read: Vec<ReadDocument>, notes: &mut Notes) -> Vec<Document> {
    let mut documents = vec![None; ids.len()];
    for ReadDocument { id, line, document } in read {
        match ids.binary_search(&id) {
            Ok(place) => documents[place] = Some(document),
            Err(_) => notes.refuse(line, format!("there is no document {} in this task", quoted(&id))),
        }
    }
    for (id, _) in ids.iter().zip(&documents).filter(|(_, document)| document.is_none()) {
        let message = || format!("document {} is missing, so its answers count as missed", quoted(id));
        notes.findings.warnings.push_with(|| Problem::in_file(notes.file, message()));
    }
    documents.into_iter().map(Option::unwrap_or_default).collect()
}
