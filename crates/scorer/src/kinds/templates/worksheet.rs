//! Templates as questions and answers. An answer is all of a document's objects, with the first of every
//! choice. It does not name its document, so it can be given to any other.

use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::read::join;
use super::{Format, Templates, describe, inputs};
use crate::formats::plain::decode;
use crate::formats::templates::muc4::HEAD_LABELS;
use crate::formats::templates::{self as written, Notes, Syntax};
use crate::kind::Kind;
use crate::problem::Findings;
use crate::worksheet::{Example, Items, Subject};
use crate::{Files, Problem, Problems};

/// Stands for the document in the name of a MUC object.
const DOCUMENT: &str = "\0";

#[derive(Deserialize, Serialize)]
struct Object {
    class: Option<String>,
    id: Option<String>,
    slots: Vec<(String, Vec<Fill>)>,
}

#[derive(Deserialize, Serialize)]
struct Fill {
    text: String,
    syntax: Syntax,
    tag: Option<String>,
}

impl Items for Templates {
    fn subject(&self) -> Subject {
        Subject::Document
    }

    fn examples(&self, files: &Files) -> Result<Vec<Example>, Problems> {
        self.load_gold(files)?;
        let mut examples = Vec::new();
        for (file, bytes) in files.iter() {
            let text = decode(file, bytes)?;
            let notes = &mut Notes { file, is_gold: true, findings: &mut Findings::default() };
            for passage in join(self.passages(&text, notes)) {
                let objects: Vec<Object> =
                    passage.objects.iter().map(|object| self.detached(object)).collect();
                let fills = objects.iter().flat_map(|object| &object.slots).flat_map(|(_, fills)| fills);
                let strings: Vec<&str> = fills
                    .filter(|fill| fill.syntax == Syntax::Quoted)
                    .map(|fill| fill.text.as_str())
                    .collect();
                examples.push(Example { question: strings.join("\t"), answer: json!(objects).to_string() });
            }
        }
        Ok(examples)
    }

    fn answer(&self, files: &Files, answer: &mut dyn FnMut(&str) -> String) -> Result<Files, Problems> {
        let mut prediction = Files::default();
        for (file, bytes) in files.iter() {
            let (documents, mut response) = (inputs::documents(file, &decode(file, bytes)?), String::new());
            if documents.is_empty() {
                let message =
                    "expected documents: JSON objects with `id`, SGML with `<DOCNO>`, or MUC-4's messages";
                return Err(Problem::in_file(file, message).into());
            }
            for inputs::Input { id, text, .. } in documents {
                let objects: Vec<Object> = serde_json::from_str(&answer(&text))
                    .map_err(|_| Problem::new("a document's answer must be one of the examples'"))?;
                response += &self.write(&id, &objects);
            }
            let is_renamed = self.format == Format::JsonLines && !file.ends_with(".jsonl");
            let name =
                if is_renamed { format!("{}.jsonl", crate::files::stem(file)) } else { file.to_owned() };
            prediction.insert(name, response);
        }
        Ok(prediction)
    }
}

impl Templates {
    fn detached(&self, object: &written::Object) -> Object {
        let name = |name: &str| match (self.format, name.splitn(3, '-').collect::<Vec<_>>().as_slice()) {
            (Format::Muc, [class, _, number]) => format!("{class}-{DOCUMENT}-{number}"),
            _ => name.to_owned(),
        };
        let fill = |fill: &written::Fill| {
            let written::Value { text, syntax } = &fill.values[0];
            let text = if *syntax == Syntax::Pointer { name(text) } else { text.to_string() };
            Fill { text, syntax: *syntax, tag: fill.tags.first().map(|tag| tag.to_string()) }
        };
        // A declared slot may be required even though it is not scored.
        let is_kept = |slot: &&written::Slot| {
            self.is_scored(&slot.name) || self.schema.is_declared && !self.is_status(&slot.name)
        };
        let slots = object.slots.iter().filter(is_kept).filter_map(|slot| {
            Some((slot.name.to_string(), slot.alternatives.first()?.iter().map(fill).collect()))
        });
        Object {
            class: object.class.as_deref().map(str::to_owned),
            id: object.id.as_deref().map(name),
            slots: slots.collect(),
        }
    }

    fn write(&self, id: &str, objects: &[Object]) -> String {
        let id = match self.format {
            Format::Muc => id.replace(['-', '.'], ""),
            _ => id.to_owned(),
        };
        match self.format {
            _ if objects.is_empty() => describe::empty_document(self, &id),
            Format::JsonLines => {
                format!("{}\n", json!({"id": id, "objects": objects.iter().map(as_json).collect::<Vec<_>>()}))
            }
            Format::Muc => objects.iter().map(as_muc).collect::<String>().replace(DOCUMENT, &id),
            Format::Muc4 => (1..).zip(objects).map(|(number, it)| self.as_muc4(&id, number, it)).collect(),
        }
    }

    fn as_muc4(&self, id: &str, number: usize, object: &Object) -> String {
        let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\\\""));
        let write = |Fill { text, syntax, tag }: &Fill| {
            let value = if *syntax == Syntax::Quoted { quoted(text) } else { text.clone() };
            tag.as_ref().map_or(value.clone(), |tag| format!("{value}: {}", quoted(tag)))
        };
        let mut template = format!("0. {} {id}\n1. {} {number}\n", HEAD_LABELS[0], HEAD_LABELS[1]);
        for (place, label) in (2..).zip(self.schema.slot_names(0)) {
            let fills = object.slots.iter().filter(|(name, _)| name == label).flat_map(|(_, fills)| fills);
            let fills = fills.map(write).collect::<Vec<_>>().join("\n    ");
            template += &format!("{place}. {label}  {}\n", if fills.is_empty() { "-" } else { &fills });
        }
        template + "\n"
    }
}

fn as_json(Object { class, id, slots }: &Object) -> serde_json::Value {
    let write = |Fill { text, syntax, tag }: &Fill| {
        let key = if *syntax == Syntax::Pointer { "ref" } else { "value" };
        json!({key: text, "tag": tag})
    };
    let slots: Map<_, _> =
        slots.iter().map(|(name, fills)| (name.clone(), fills.iter().map(write).collect())).collect();
    json!({"type": class, "id": id, "slots": slots})
}

fn as_muc(object: &Object) -> String {
    let write = |Fill { text, syntax, .. }: &Fill| match syntax {
        Syntax::Bare => text.clone(),
        Syntax::Quoted => format!("\"{text}\""),
        Syntax::Pointer => format!("<{text}>"),
    };
    let slots = object.slots.iter().map(|(name, fills)| {
        format!("    {name}: {}\n", fills.iter().map(write).collect::<Vec<_>>().join("\n        "))
    });
    format!("<{}> :=\n{}", object.id.as_deref().unwrap_or_default(), slots.collect::<String>())
}
