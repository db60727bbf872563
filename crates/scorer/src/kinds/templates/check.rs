//! Checks one document's objects against the scorer's table and the limits. It never sees the gold's
//! answers, so no message can give them away.

use foldhash::HashMap;

use super::document::{Document, Fill, Object, Slot, Value};
use super::schema::{self, Content, Schema, name_key};
use super::{Alignment, Templates, canonical};
use crate::formats::templates::{self as written, Notes, Syntax};
use crate::problem::quoted;
use crate::settings::suggestion;

pub(super) const MOST_OBJECTS: usize = 1_000;
pub(super) const MOST_FILLS_IN_SLOT: usize = 100;
pub(super) const MOST_FILLS_IN_DOCUMENT: usize = 5_000;
pub(super) const LONGEST_FILL: usize = 2_000;

/// All the passages about one document.
pub(super) fn document(
    kind: &Templates,
    schema: &Schema,
    passage: written::Passage,
    notes: &mut Notes,
) -> Document {
    let mut objects = passage.objects;
    let slots = objects.iter().flat_map(|object| &object.slots);
    let fills = slots.map(|slot| size(&slot.alternatives)).sum();
    for (count, most, things) in
        [(objects.len(), MOST_OBJECTS, "objects"), (fills, MOST_FILLS_IN_DOCUMENT, "fills")]
    {
        if count > most {
            let id = quoted(&passage.document);
            notes.refuse(passage.line, format!("document {id} has {count} {things}; the limit is {most}"));
            return Document::default();
        }
    }
    if kind.alignment == Alignment::Optimal {
        objects.sort_by(|one, other| one.id.cmp(&other.id));
    }

    let mut checker = Checker { kind, schema, objects: &objects, places: HashMap::default(), notes };
    checker.index_ids();
    let checked: Vec<Option<Object>> = objects.iter().map(|object| checker.object(object)).collect();
    let Some(checked) = checked.into_iter().collect() else { return Document::default() };
    let mut document = Document { objects: checked };
    let order = if kind.alignment == Alignment::Optimal {
        canonical::order(&document, &objects.iter().map(|object| object.id.as_deref()).collect::<Vec<_>>())
    } else {
        let mut order: Vec<usize> = (0..objects.len()).collect();
        order.sort_by_key(|&place| document.objects[place].class);
        order
    };
    document.rearrange(&order);
    if notes.is_gold { document } else { document.into_response() }
}

/// Every alternative value and tag costs a comparison, so each counts towards the limits.
fn size(alternatives: &[Vec<written::Fill>]) -> usize {
    alternatives.iter().flatten().map(|fill| fill.values.len().max(fill.tags.len())).sum()
}

struct Checker<'a, 'n> {
    kind: &'a Templates,
    schema: &'a Schema,
    objects: &'a [written::Object<'a>],
    /// `None` for an id that several objects have.
    places: HashMap<&'a str, Option<usize>>,
    notes: &'a mut Notes<'n>,
}

impl Checker<'_, '_> {
    fn index_ids(&mut self) {
        for (place, object) in self.objects.iter().enumerate() {
            let Some(id) = object.id.as_deref() else { continue };
            if self.places.insert(id, Some(place)).is_some() {
                self.places.insert(id, None);
                let message =
                    format!("the id {} is repeated in its document; each object is scored", quoted(id));
                self.notes.warn(object.line, message);
            }
        }
    }

    fn object(&mut self, written: &written::Object) -> Option<Object> {
        let name = written.class.as_deref().unwrap_or(self.schema.default_class());
        let Some(class) = self.schema.class(name) else {
            let hint = suggestion(name, self.schema.classes.iter().map(|class| class.name.as_str()));
            let fault = written.class.as_ref().map_or("an object has no `type`".to_owned(), |name| {
                format!("there is no object type {}", quoted(name))
            });
            self.notes.refuse(written.line, format!("{fault}; {hint}"));
            return None;
        };
        let mut object = Object { class, optional: written.optional, slots: Vec::new() };
        let mut slots = Vec::with_capacity(written.slots.len());
        for slot in &written.slots {
            if let Some(id) = self.schema.slot(class, &slot.name) {
                slots.push((id, slot));
            } else if self.kind.is_status(&slot.name) {
                let mut values = slot.alternatives.iter().flatten().flat_map(|fill| &fill.values);
                object.optional |= values.any(|value| matches!(&*name_key(&value.text), "optional" | "opt"));
            } else if self.kind.is_scored(&slot.name) {
                let hint = suggestion(&slot.name, self.schema.slot_names(class));
                self.notes.refuse(slot.line, format!("{name} has no slot {}; {hint}", quoted(&slot.name)));
            }
        }
        slots.sort_by_key(|&(id, _)| id);
        object
            .slots
            .extend(slots.chunk_by(|one, other| one.0 == other.0).filter_map(|parts| self.slot(parts)));
        // An object with no fill only says that its document was read.
        if self.schema.is_declared && slots.iter().any(|(_, slot)| !slot.alternatives.is_empty()) {
            for &id in &self.schema.classes[class].slots {
                if slots.iter().all(|(other, slot)| *other != id || slot.alternatives.is_empty()) {
                    self.check_count(&self.schema.slots[id], 0, written.line);
                }
            }
        }
        object.slots.retain(|slot| !self.schema.slots[slot.id].is_unscored);
        if object.optional && !self.notes.is_gold {
            self.notes
                .warn(written.line, "only the gold has optional objects, so this one counts like any other");
        }
        Some(object)
    }

    /// `parts` has several members if the slot is repeated.
    fn slot(&mut self, parts: &[(usize, &written::Slot)]) -> Option<Slot> {
        let (id, written) = parts[0];
        let rules = &self.schema.slots[id];
        let name = || quoted(&written.name);
        let count: usize = parts.iter().map(|(_, part)| size(&part.alternatives)).sum();
        if count > MOST_FILLS_IN_SLOT {
            let message = format!("slot {} has {count} fills; the limit is {MOST_FILLS_IN_SLOT}", name());
            self.notes.refuse(written.line, message);
            return None;
        }
        if let Some((_, repeat)) = parts.get(1) {
            self.notes.doubt(repeat.line, format!("slot {} is repeated", name()), "its fills are joined");
        }

        let mut alternatives: Vec<Vec<Fill>> = Vec::new();
        for (_, part) in parts {
            for (place, fills) in part.alternatives.iter().enumerate() {
                alternatives.resize_with(alternatives.len().max(place + 1), Vec::new);
                alternatives[place]
                    .extend(fills.iter().filter_map(|fill| self.fill(rules, &part.name, fill)));
            }
        }
        for fills in &mut alternatives {
            fills.sort_unstable();
            // A refused fill has had its message.
            if fills.len() > rules.declared.min || self.notes.findings.errors.is_empty() {
                self.check_count(rules, fills.len(), written.line);
            }
        }
        alternatives.retain(|fills| !fills.is_empty());
        let slot =
            (!alternatives.is_empty()).then_some(Slot { id, optional: written.optional, alternatives })?;
        if !self.notes.is_gold {
            self.check_response(&slot, written);
        }
        Some(slot)
    }

    fn check_response(&mut self, slot: &Slot, written: &written::Slot) {
        let name = || quoted(&written.name);
        let hedges = |fill: &Fill| fill.optional || fill.values.len() > 1 || fill.tags.len() > 1;
        if slot.optional || slot.alternatives.len() > 1 || slot.fills().iter().any(hedges) {
            let rule = "only the gold has alternatives and optional fills, so the first choice is the answer";
            self.notes.warn(written.line, format!("slot {}: {rule}", name()));
        }
        if slot.fills().windows(2).any(|pair| pair[0] == pair[1]) {
            self.notes.warn(written.line, format!("slot {} repeats a fill, and each copy counts", name()));
        }
    }

    fn check_count(&mut self, rules: &schema::Slot, count: usize, line: usize) {
        let (bound, number) = match rules.declared.max {
            Some(max) if count > max => ("most", max),
            _ if count < rules.declared.min => ("least", rules.declared.min),
            _ => return,
        };
        let (name, plural) = (quoted(&rules.declared.name), if number == 1 { "" } else { "s" });
        self.notes.refuse(line, format!("slot {name} takes at {bound} {number} fill{plural}, found {count}"));
    }

    /// `None` for a blank fill, and for one that is refused.
    fn fill(&mut self, rules: &schema::Slot, slot: &str, written: &written::Fill) -> Option<Fill> {
        let texts = written.values.iter().map(|value| &value.text).chain(&written.tags);
        let mut too_long =
            texts.filter(|text| text.len() > LONGEST_FILL && text.chars().count() > LONGEST_FILL);
        let values: Result<Vec<Value>, String> = match too_long.next() {
            Some(text) => {
                Err(format!("{} is longer than the limit of {LONGEST_FILL} characters", quoted(text)))
            }
            None => {
                let values = written.values.iter().filter(|value| !value.text.trim().is_empty());
                values.map(|value| self.value(rules, value)).collect()
            }
        };
        let refuse = |cause| self.notes.refuse(written.line, format!("slot {}: {cause}", quoted(slot)));
        let values = values.map_err(refuse).ok().filter(|values| !values.is_empty())?;
        let tags = written.tags.iter().filter(|tag| !tag.trim().is_empty());
        let tags = tags.map(|tag| self.kind.cleaner.string(tag)).collect();
        Some(Fill { values, tags, optional: written.optional })
    }

    fn value(&self, rules: &schema::Slot, written: &written::Value) -> Result<Value, String> {
        let (cleaner, text) = (&self.kind.cleaner, &*written.text);
        match (rules.declared.content, written.syntax) {
            (Some(Content::Pointer), _) | (None, Syntax::Pointer) => self.pointer(rules, text),
            (Some(_), Syntax::Pointer) => Err(format!("expected text, found a pointer to {}", quoted(text))),
            (Some(Content::Path), _) => Ok(Value::Path(cleaner.path(text))),
            (Some(Content::String), _) | (None, Syntax::Quoted) => Ok(Value::String(cleaner.string(text))),
            // It keeps its cleaned form, because the gold may have a string here.
            (None, Syntax::Bare) => Ok(Value::Symbol(cleaner.string(text))),
            (Some(Content::Set), _) => {
                let symbol = cleaner.symbol(text);
                if rules.legal.is_empty() || rules.legal.contains(&symbol.plain) {
                    return Ok(Value::Symbol(symbol));
                }
                let hint = suggestion(text, rules.declared.values.iter().map(String::as_str));
                Err(format!("{} is not one of its values; {hint}", quoted(text)))
            }
        }
    }

    fn pointer(&self, rules: &schema::Slot, id: &str) -> Result<Value, String> {
        let place = self
            .places
            .get(id)
            .ok_or_else(|| format!("this document has no object {} to point to", quoted(id)))?;
        let place =
            place.ok_or_else(|| format!("it points to {}, but several objects have that id", quoted(id)))?;
        let class = self.objects[place].class.as_deref().unwrap_or(self.schema.default_class());
        let allowed = &rules.declared.points_to;
        if allowed.is_empty() || allowed.iter().any(|name| name_key(name) == name_key(class)) {
            return Ok(Value::Pointer(place));
        }
        Err(format!("expected a pointer to {}, found one to {}", allowed.join(" or "), quoted(class)))
    }
}
