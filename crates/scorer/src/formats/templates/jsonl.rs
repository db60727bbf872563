//! Templates as JSON Lines or a JSON list, with one object for each document.

use std::borrow::Cow;

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::{Fill, Notes, Object, Passage, Slot, Syntax, Value};
use crate::formats::table::{each_json_text, json_cause, without_zero_fraction};
use crate::nearest;
use crate::problem::quoted;

pub(crate) fn read(text: &str, notes: &mut Notes) -> Vec<Passage<'static>> {
    let mut seen = HashSet::default();
    let mut passages = Vec::new();
    let file = notes.file;
    let outcome = each_json_text(file, text, |number, source| {
        let Ok(passage) = passage(source, number).map_err(|message| notes.refuse(number, message)) else {
            return;
        };
        if !seen.insert(passage.document.clone()) {
            let cause = format!("document {} is repeated", quoted(&passage.document));
            notes.doubt(number, cause, "its lines are joined");
        }
        passages.push(passage);
    });
    notes.findings.errors.check(outcome);
    let objects = || passages.iter().flat_map(|passage| &passage.objects);
    if objects().any(|object| object.class.is_some()) {
        for object in objects().filter(|object| object.class.is_none()) {
            notes.refuse(object.line, "an object has no `type`, though others in this file have one");
        }
    }
    passages
}

/// Other fields, such as the document's text, are left alone.
#[derive(Deserialize)]
#[serde(expecting = "an object with `id` and `objects`")]
struct Line {
    id: Json,
    objects: Vec<JsonObject>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `type` and `slots`")]
struct JsonObject {
    #[serde(rename = "type", alias = "class")]
    class: Option<String>,
    id: Option<Json>,
    #[serde(default)]
    optional: bool,
    slots: Members,
    #[serde(flatten)]
    others: Map<String, Json>,
}

/// An object's members with any repeats, which a map would lose without a word.
struct Members(Vec<(String, Json)>);

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder;
        impl<'de> serde::de::Visitor<'de> for InOrder {
            type Value = Members;

            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("an object of fills by slot name")
            }

            fn visit_map<M: serde::de::MapAccess<'de>>(self, mut map: M) -> Result<Members, M::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Members)
            }
        }
        deserializer.deserialize_map(InOrder)
    }
}

fn passage(text: &str, line: usize) -> Result<Passage<'static>, String> {
    let parsed: Line = serde_json::from_str(text)
        .map_err(|error| format!("expected one JSON object for each document: {}", json_cause(&error)))?;
    let objects = parsed.objects.into_iter().map(|parsed| object(parsed, line)).collect::<Result<_, _>>()?;
    Ok(Passage { document: scalar(parsed.id, "`id`")?, line, objects })
}

fn object(parsed: JsonObject, line: usize) -> Result<Object<'static>, String> {
    refuse_slips(&parsed.others, &["type", "id", "optional"])?;
    let slots = parsed.slots.0.into_iter().map(|(name, content)| {
        let mut slot = Slot::new(name, line);
        fill_slot(&mut slot, content).map_err(|cause| format!("slot {}: {cause}", quoted(&slot.name)))?;
        Ok(slot)
    });
    Ok(Object {
        class: parsed.class.filter(|class| !class.trim().is_empty()).map(Cow::Owned),
        id: parsed.id.map(|id| scalar(id, "an object's `id`")).transpose()?,
        line,
        optional: parsed.optional,
        slots: slots.collect::<Result<_, String>>()?,
    })
}

fn fill_slot(slot: &mut Slot<'static>, content: Json) -> Result<(), String> {
    let alternatives = match content {
        Json::Object(mut members) if members.contains_key("alternatives") => {
            refuse_slips(&members, &["alternatives", "optional"])?;
            slot.optional = is_optional(&members)?;
            listed(members.remove("alternatives"))
        }
        fills => vec![fills],
    };
    for alternative in alternatives {
        let fills = listed(Some(alternative)).into_iter().map(|content| fill(content, slot.line));
        let fills: Vec<Fill> = fills.collect::<Result<_, _>>()?;
        if !fills.is_empty() {
            slot.alternatives.push(fills);
        }
    }
    Ok(())
}

fn fill(content: Json, line: usize) -> Result<Fill<'static>, String> {
    let value = |json, syntax| scalar(json, "a fill").map(|text| Value { text, syntax });
    let Json::Object(mut members) = content else {
        return Ok(Fill::of(value(content, Syntax::Quoted)?, line));
    };
    refuse_slips(&members, &["value", "ref", "tag", "optional"])?;
    let (values, syntax) = match (listed(members.remove("value")), listed(members.remove("ref"))) {
        (values, targets) if values.is_empty() == targets.is_empty() => {
            return Err("expected either `value` or `ref` in a fill".to_owned());
        }
        (values, targets) if targets.is_empty() => (values, Syntax::Quoted),
        (_, targets) => (targets, Syntax::Pointer),
    };
    let tags = listed(members.remove("tag")).into_iter().map(|tag| scalar(tag, "`tag`"));
    Ok(Fill {
        line,
        optional: is_optional(&members)?,
        values: values.into_iter().map(|json| value(json, syntax)).collect::<Result<_, _>>()?,
        tags: tags.collect::<Result<_, _>>()?,
    })
}

/// A list's items, or a lone item as a list. `null` is no item.
fn listed(content: Option<Json>) -> Vec<Json> {
    let mut items = match content {
        Some(Json::Array(items)) => items,
        other => other.into_iter().collect(),
    };
    items.retain(|item| !item.is_null());
    items
}

pub(crate) fn scalar(content: Json, role: &str) -> Result<Cow<'static, str>, String> {
    match content {
        Json::String(text) => Ok(text.into()),
        Json::Number(number) => Ok(without_zero_fraction(&number.to_string()).to_owned().into()),
        Json::Bool(truth) => Ok(truth.to_string().into()),
        other => Err(format!("expected text or a number as {role}, found {}", quoted(&other.to_string()))),
    }
}

fn is_optional(members: &Map<String, Json>) -> Result<bool, String> {
    let stated = members.get("optional").map_or(Some(false), Json::as_bool);
    stated.ok_or_else(|| "expected true or false as `optional`".to_owned())
}

/// Further fields, such as a confidence, are left alone unless they look like a known one misspelt.
fn refuse_slips(members: &Map<String, Json>, known: &[&str]) -> Result<(), String> {
    let mut others = members.keys().filter(|key| !known.contains(&key.as_str()));
    match others.find_map(|key| Some((key, nearest(key, known.iter().copied())?))) {
        Some((key, near)) => Err(format!("unknown field {}; did you mean `{near}`?", quoted(key))),
        None => Ok(()),
    }
}
