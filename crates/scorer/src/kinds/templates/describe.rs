//! What participants are told: the format in words, and a sample.

use std::fmt::Write;

use super::check::{LONGEST_FILL, MOST_FILLS_IN_DOCUMENT, MOST_FILLS_IN_SLOT, MOST_OBJECTS};
use super::schema::{Content, SlotDeclaration};
use super::{Format, Templates};
use crate::formats::templates::muc4::HEAD_LABELS;

const MUC: &str = r#"Send a MUC template file. An object starts with `<TYPE-DOCUMENT-NUMBER> :=`, and each slot with its name and a colon. A fill is a bare value, a string in quotes or a pointer to an object of the same document. Further fills go on further lines. An object with no slots says that its document has no answers.

```
<EVENT-0042-1> :=
    KIND: WORKSHOP
    CHAIR: <PERSON-0042-1>
<PERSON-0042-1> :=
    NAME: "A. Silva"
          "Ana Silva"
```"#;

const MUC4: &str = r#"Send a MUC-4 template file: one block of numbered slots for each template. Slot 0, `MESSAGE: ID`, is the document. Slot 1, `MESSAGE: TEMPLATE`, is the template's number, or `*` for a document with no templates. The slots below follow from 2, each as its number, a full stop, its name and its fill. `-` and `*` are empty, and further fills go on further lines. Strings are in quotes, and `DEATH: "THE MAYOR"` ties a value to a string."#;

const JSON_LINES: &str = r#"Send JSON Lines, with one document on each line. A slot holds one fill or a list of them. A fill is text, a number, or `{"ref": ID}` to point to an object of the same document. A document with no answers has `"objects": []`.

```json
{"id": "d1", "objects": [{"type": "EVENT", "slots": {"kind": "workshop", "chair": {"ref": "p1"}}}, {"type": "PERSON", "id": "p1", "slots": {"name": ["A. Silva", "Ana Silva"]}}]}
```"#;

pub(super) fn format(kind: &Templates) -> String {
    let mut text = match kind.format {
        Format::Muc => MUC,
        Format::Muc4 => MUC4,
        Format::JsonLines => JSON_LINES,
    }
    .to_owned();
    for class in &kind.schema.classes {
        let _ = write!(text, "\n\nSlots of `{}`:\n", class.name);
        for &slot in &class.slots {
            let _ = write!(text, "\n- {}", slot_in_words(&kind.schema.slots[slot].declared));
        }
    }
    let case = if kind.cleaner.is_case_sensitive() { "matters" } else { "does not matter" };
    let _ = write!(
        text,
        "\n\nLetter case {case} in fills. A document that you leave out counts as missed. A document may have up \
         to {MOST_OBJECTS} objects and {MOST_FILLS_IN_DOCUMENT} fills, a slot {MOST_FILLS_IN_SLOT} fills, and a \
         fill {LONGEST_FILL} characters.\n"
    );
    text
}

fn slot_in_words(slot: &SlotDeclaration) -> String {
    let listed =
        |names: &[String]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let content = match slot.content {
        Some(Content::Set) if !slot.values.is_empty() => format!("one of {}", listed(&slot.values)),
        Some(Content::Pointer) if !slot.points_to.is_empty() => {
            format!("a pointer to {}", listed(&slot.points_to))
        }
        Some(Content::Set) => "a fixed value".to_owned(),
        Some(Content::Pointer) => "a pointer".to_owned(),
        Some(Content::String) => "a string".to_owned(),
        Some(Content::Path) => "parts from the widest to the narrowest, joined by colons".to_owned(),
        None => "any fill".to_owned(),
    };
    let count = match (slot.min, slot.max) {
        (0, None) => String::new(),
        (min, None) => format!("; at least {min}"),
        (0, Some(max)) => format!("; at most {max}"),
        (min, Some(max)) if min == max => format!("; exactly {max}"),
        (min, Some(max)) => format!("; {min} to {max}"),
    };
    format!("`{}`: {content}{count}", slot.name)
}

/// A document with no answers.
pub(super) fn empty_document(kind: &Templates, id: &str) -> String {
    let schema = &kind.schema;
    match kind.format {
        Format::JsonLines => format!("{}\n", serde_json::json!({"id": id, "objects": []})),
        Format::Muc => {
            let class = schema.classes.first().map_or(schema.default_class(), |class| &class.name);
            format!("<{class}-{id}-1> :=\n")
        }
        Format::Muc4 => {
            let labels = HEAD_LABELS.into_iter().chain(schema.slot_names(0)).enumerate();
            let line = |(number, label)| {
                format!("{:<4}{label:<30} {}\n", format!("{number}."), if number == 0 { id } else { "*" })
            };
            labels.map(line).collect::<String>() + "\n"
        }
    }
}
