//! Compares the documents that participants are given with those of the gold.
//!
//! A MUC key names a document only through its objects. One that it leaves out would be refused in
//! predictions, and so would show that it has no answer.

use std::collections::BTreeMap;

use crate::formats::plain::{decode, lines};
use crate::formats::table::each_json_text;
use crate::formats::templates::jsonl::scalar;
use crate::problem::quoted;
use crate::{Files, Problem, Problems};

/// A document as participants get it.
pub(super) struct Input {
    pub id: String,
    pub line: usize,
    pub text: String,
}

/// Inputs are understood as JSON objects with `id`, as SGML with `<DOCNO>` or `<DOCID>`, or as MUC-4's messages.
pub(super) fn documents(file: &str, text: &str) -> Vec<Input> {
    let mut documents = Vec::new();
    if each_json_text(file, text, |line, source| documents.extend(json_document(line, source))).is_ok()
        && !documents.is_empty()
    {
        return documents;
    }
    let tag = ["<DOCNO>", "<DOCID>"].into_iter().find(|tag| text.contains(tag));
    for (line, content) in lines(text) {
        let id = tag.map_or_else(|| message_id(content), |tag| sgml_id(content, tag));
        documents.extend(id.map(|id| Input { id, line, text: String::new() }));
        if let Some(document) = documents.last_mut() {
            document.text.extend([content, "\n"]);
        }
    }
    documents
}

pub(super) fn check<'a>(gold_ids: impl Iterator<Item = &'a str>, inputs: &Files) -> Problems {
    let mut given = BTreeMap::new();
    for (file, bytes) in inputs.iter() {
        let Ok(text) = decode(file, bytes) else { continue };
        given.extend(
            documents(file, &text).into_iter().map(|it| (comparable(&it.id), (it.id, file, it.line))),
        );
    }
    if given.is_empty() {
        return Problems::default();
    }
    let gold: BTreeMap<String, &str> = gold_ids.map(|id| (comparable(id), id)).collect();
    let unlisted = given.iter().filter(|(key, _)| !gold.contains_key(*key)).map(|(_, (id, file, line))| {
        let message =
            format!("document {} is not in the gold, which must list even one with no answers", quoted(id));
        Problem::at(file, *line, message)
    });
    let withheld = gold.iter().filter(|(key, _)| !given.contains_key(*key));
    let withheld = withheld
        .map(|(_, id)| Problem::new(format!("the gold's document {} is not in the inputs", quoted(id))));
    unlisted.chain(withheld).collect()
}

fn json_document(line: usize, source: &str) -> Option<Input> {
    let mut document: serde_json::Value = serde_json::from_str(source).ok()?;
    let id = scalar(document.get_mut("id")?.take(), "`id`").ok()?.into_owned();
    let texts: Vec<&str> = document.as_object()?.values().filter_map(serde_json::Value::as_str).collect();
    Some(Input { id, line, text: texts.join("\n") })
}

/// A message opens with a line such as `DEV-MUC3-0001 (NOSC)`.
fn message_id(line: &str) -> Option<String> {
    let id = line.split_whitespace().next()?;
    let (_, number) = id.split_once("-MUC")?.1.split_once('-')?;
    number.parse::<u32>().is_ok().then(|| id.to_owned())
}

fn sgml_id(line: &str, tag: &str) -> Option<String> {
    let id = line.split_once(tag)?.1.split('<').next()?.trim();
    (!id.is_empty()).then(|| id.to_owned())
}

/// An object's name holds its document's number without hyphens and full stops.
fn comparable(id: &str) -> String {
    id.replace(['-', '.'], "").to_lowercase()
}
