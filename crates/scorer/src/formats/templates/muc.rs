//! The template files of MUC-6 and MUC-7: `<CLASS-DOCUMENT-NUMBER> :=`, then `SLOT: fill` lines.

use super::{Fill, Notes, Object, Passage, Slot, Syntax, Value};
use crate::formats::plain::lines;
use crate::problem::quoted;

const HEADER: &str = "`<CLASS-DOCUMENT-NUMBER> :=`";

pub(crate) fn read<'a>(text: &'a str, notes: &mut Notes) -> Vec<Passage<'a>> {
    let mut passages: Vec<Passage> = Vec::new();
    // After a faulty header, the lines of its object would only repeat the complaint.
    let mut skipping = false;
    for (number, line) in lines(text) {
        let line = line.trim();
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        let is_header = line.ends_with(":=") || line.starts_with('<') && line.contains(":=");
        let outcome = if is_header {
            let passage = header(line, number);
            skipping = passage.is_err();
            passage.map(|passage| passages.push(passage))
        } else if skipping {
            continue;
        } else if let Some(object) = passages.last_mut().and_then(|passage| passage.objects.last_mut()) {
            slot_line(object, line, number)
        } else {
            skipping = true;
            Err(format!("expected {HEADER}, or a comment that starts with `#`, but found {}", quoted(line)))
        };
        if let Err(message) = outcome {
            notes.refuse(number, message);
        }
    }
    passages
}

fn header(line: &str, number: usize) -> Result<Passage<'_>, String> {
    let name = line.strip_suffix(":=").and_then(|name| ObjectName::parse(name.trim_end()));
    let name = name.ok_or_else(|| format!("expected {HEADER} alone on its line, found {}", quoted(line)))?;
    let object = Object {
        class: Some(name.class.into()),
        id: Some(name.whole.to_uppercase().into()),
        line: number,
        ..Object::default()
    };
    Ok(Passage { document: name.document.into(), line: number, objects: vec![object] })
}

struct ObjectName<'a> {
    whole: &'a str,
    class: &'a str,
    document: &'a str,
}

impl<'a> ObjectName<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let whole = text.strip_prefix('<')?.strip_suffix('>')?;
        let (class, rest) = whole.split_once('-')?;
        let (document, number) = rest.split_once('-')?;
        let is_one_word = !whole.contains(|c: char| c.is_whitespace() || c == '<' || c == '>');
        let is_complete = ![class, document, number].contains(&"");
        (is_one_word && is_complete).then_some(Self { whole, class, document })
    }
}

fn slot_line<'a>(object: &mut Object<'a>, line: &'a str, number: usize) -> Result<(), String> {
    let named = slot_name(line);
    if let Some((name, _)) = named {
        object.slots.push(Slot::new(name, number));
    }
    let slot = object.slots.last_mut();
    let slot = slot.ok_or_else(|| format!("expected `SLOT: fill`, found {}", quoted(line)))?;
    let rest = named.map_or(line, |(_, rest)| rest);
    let after_slash = rest.strip_prefix('/').map(str::trim_start);
    let fills = fills(after_slash.unwrap_or(rest), number)?;
    match (after_slash, named) {
        (Some(_), None) if fills.is_empty() => return Err("expected an alternative after `/`".to_owned()),
        (Some(_), None) => {
            slot.alternatives.push(fills);
            return Ok(());
        }
        (Some(_), Some(_)) => slot.optional = true,
        (None, _) => {}
    }
    fills.into_iter().for_each(|fill| slot.push(fill));
    Ok(())
}

/// A first word that ends in a colon. A bare fill such as `10:30` or a web address is not one.
fn slot_name(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.split_once(':')?;
    let name = name.trim_end();
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'));
    (is_name && !rest.starts_with("//")).then(|| (name, rest.trim_start()))
}

fn fills(text: &str, line: usize) -> Result<Vec<Fill<'_>>, String> {
    if !text.starts_with('<') {
        let fill = (!text.is_empty()).then(|| text_value(text)).transpose()?;
        return Ok(fill.into_iter().map(|value| Fill::of(value, line)).collect());
    }
    let pointer = |word| {
        let name = ObjectName::parse(word).ok_or_else(|| {
            format!(
                "expected a pointer `<CLASS-DOCUMENT-NUMBER>` or a string in quotes, found {}",
                quoted(word)
            )
        })?;
        Ok(Fill::of(Value { text: name.whole.to_uppercase().into(), syntax: Syntax::Pointer }, line))
    };
    text.split_whitespace().map(pointer).collect()
}

fn text_value(text: &str) -> Result<Value<'_>, String> {
    for (opening, closing) in [('"', '"'), ('“', '”'), ('\'', '\'')] {
        let Some(rest) = text.strip_prefix(opening) else { continue };
        // MUC-7 lets a string be followed by its place in the text, as in `##12#20#file`.
        let closed = rest.rsplit_once(closing);
        let closed = closed.filter(|(_, after)| after.is_empty() || after.trim_start().starts_with("##"));
        match closed {
            Some((inner, _)) if holds_several_strings(inner, opening, closing) => {
                return Err(format!("expected one string on a line, found {}", quoted(text)));
            }
            Some((inner, _)) => return Ok(Value { text: inner.into(), syntax: Syntax::Quoted }),
            // An apostrophe, as in '90s.
            None if opening == '\'' => {}
            None => {
                return Err(format!("expected the line to end with a closing quote, found {}", quoted(text)));
            }
        }
    }
    Ok(Value { text: text.into(), syntax: Syntax::Bare })
}

/// Inner quotes belong to the string, but `"a" / "b"` and `"a" "b"` were meant as two.
fn holds_several_strings(inner: &str, opening: char, closing: char) -> bool {
    let Some((_, after)) = inner.split_once(closing) else { return false };
    let next = after.trim_start_matches([' ', '\t', '/', ',', ';']);
    next.len() < after.len() && next.starts_with(opening)
}
