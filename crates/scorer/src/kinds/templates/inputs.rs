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

/// Inputs are understood as SGML with `<DOCNO>` or `<DOCID>`, or as JSON objects with `id`.
pub(super) fn check<'a>(gold_ids: impl Iterator<Item = &'a str>, inputs: &Files) -> Problems {
    let mut given = BTreeMap::new();
    for (file, bytes) in inputs.iter() {
        let Ok(text) = decode(file, bytes) else { continue };
        let mut note = |number: usize, id: Option<String>| {
            given.extend(id.map(|id| (comparable(&id), (id, file, number))));
        };
        if each_json_text(file, &text, |number, source| note(number, json_id(source))).is_ok() {
            continue;
        }
        if let Some(tag) = ["<DOCNO>", "<DOCID>"].into_iter().find(|tag| text.contains(tag)) {
            lines(&text).for_each(|(number, line)| note(number, sgml_id(line, tag)));
        }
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

fn json_id(line: &str) -> Option<String> {
    let mut document: serde_json::Value = serde_json::from_str(line).ok()?;
    Some(scalar(document.get_mut("id")?.take(), "`id`").ok()?.into_owned())
}

fn sgml_id(line: &str, tag: &str) -> Option<String> {
    let id = line.split_once(tag)?.1.split('<').next()?.trim();
    (!id.is_empty()).then(|| id.to_owned())
}

/// An object's name holds its document's number without hyphens and full stops.
fn comparable(id: &str) -> String {
    id.replace(['-', '.'], "").to_lowercase()
}
