//! MUC-4's flat files: numbered slots, where 0 names the document and 1 the template.

use std::borrow::Cow;

use super::{Fill, Notes, Object, Passage, Slot, Syntax, Value};
use crate::formats::plain::lines;
use crate::problem::quoted;

/// The labels of the slots that come before the declared ones.
pub(crate) const HEAD_LABELS: [&str; 2] = ["MESSAGE: ID", "MESSAGE: TEMPLATE"];

/// A declared slot. The first has the number 2.
pub(crate) struct Field<'a> {
    pub label: &'a str,
    /// Its colons join the parts of one value, and so do not start a tag.
    pub is_path: bool,
}

pub(crate) fn read<'a>(text: &'a str, fields: &[Field<'a>], notes: &mut Notes) -> Vec<Passage<'a>> {
    let mut reader = Reader { fields, passages: Vec::new(), slot: None, relevance: Relevance::Unstated };
    let mut after_gap = false;
    for (number, line) in lines(text) {
        let line = line.trim();
        // Some systems rule off their templates, as with `* * *`.
        let is_rule = line.len() > 1 && line.chars().all(|c| matches!(c, '*' | '-' | '=' | '_' | ' '));
        if line.is_empty() || is_rule || line.starts_with([';', '#']) {
            after_gap = true;
            continue;
        }
        if after_gap && reader.slot == Some(fields.len() + 1) {
            reader.slot = None;
        }
        after_gap = false;
        match reader.line(line, number) {
            Ok(()) => {}
            Err(Fault::Fatal(message)) => notes.refuse(number, message),
            Err(Fault::Passing(message)) => notes.doubt(number, message, "it is ignored"),
        }
    }
    reader.passages
}

enum Fault {
    Fatal(String),
    /// The line can be left out.
    Passing(String),
}

#[derive(PartialEq)]
enum Relevance {
    Unstated,
    Relevant,
    Irrelevant,
}

struct Reader<'a, 'f> {
    fields: &'f [Field<'a>],
    passages: Vec<Passage<'a>>,
    /// The number of the slot that further lines continue.
    slot: Option<usize>,
    relevance: Relevance,
}

impl<'a> Reader<'a, '_> {
    fn line(&mut self, line: &'a str, number: usize) -> Result<(), Fault> {
        let Some((slot, rest)) = numbered(line) else {
            return match self.slot {
                Some(slot @ 2..) => self.fill(slot, line, number),
                _ => Err(Fault::Passing(format!("{} belongs to no slot", quoted(line)))),
            };
        };
        self.slot = None;
        let label = HEAD_LABELS.get(slot).copied().or_else(|| Some(self.fields.get(slot - 2)?.label));
        let last = self.fields.len() + 1;
        let label =
            label.ok_or_else(|| Fault::Fatal(format!("expected a slot from 0 to {last}, found {slot}")))?;
        let value = after_label(rest, label);
        let value = value
            .ok_or_else(|| Fault::Fatal(format!("expected `{slot}. {label}`, found {}", quoted(line))))?;
        self.slot = Some(slot);
        match slot {
            0 => self.start_passage(value, number),
            1 => self.start_template(value, number),
            _ => self.fill(slot, value, number),
        }
    }

    /// The development keys put their maker after the id, as in `DEV-MUC3-0001 (NOSC)`.
    fn start_passage(&mut self, value: &str, line: usize) -> Result<(), Fault> {
        let id = value.split_whitespace().next();
        let id = id.ok_or_else(|| Fault::Fatal("expected a document's id in slot 0".to_owned()))?;
        self.passages.push(Passage { document: id.to_uppercase().into(), line, objects: Vec::new() });
        self.relevance = Relevance::Unstated;
        Ok(())
    }

    fn start_template(&mut self, value: &'a str, line: usize) -> Result<(), Fault> {
        let passage = self.passages.last_mut().filter(|_| self.relevance == Relevance::Unstated);
        self.relevance = Relevance::Irrelevant;
        let passage = passage.ok_or_else(|| Fault::Fatal("expected slot 0 before slot 1".to_owned()))?;
        if !is_empty(value) {
            let (id, remark) = value.split_once('(').unwrap_or((value, ""));
            let optional = remark.trim_start().to_uppercase().starts_with("OPT");
            passage.objects.push(Object { id: Some(id.trim().into()), line, optional, ..Object::default() });
            self.relevance = Relevance::Relevant;
        }
        Ok(())
    }

    fn fill(&mut self, slot: usize, text: &'a str, line: usize) -> Result<(), Fault> {
        if self.relevance == Relevance::Unstated {
            self.relevance = Relevance::Irrelevant;
            return Err(Fault::Fatal(format!("expected slots 0 and 1 before slot {slot}")));
        }
        if is_empty(text) {
            return Ok(());
        }
        let template = self.passages.last_mut().and_then(|passage| passage.objects.last_mut());
        let Some(template) = template.filter(|_| self.relevance == Relevance::Relevant) else {
            return Err(Fault::Passing(format!(
                "{} is in a template that slot 1 marks as empty",
                quoted(text)
            )));
        };
        let field = &self.fields[slot - 2];
        let fill = parse_fill(text, field.is_path, line);
        let fill = fill.ok_or_else(|| Fault::Passing(format!("{} has no value", quoted(text))))?;
        if template.slots.last().is_none_or(|last| last.name != field.label) {
            template.slots.push(Slot::new(field.label, line));
        }
        if let Some(last) = template.slots.last_mut() {
            last.push(fill);
        }
        Ok(())
    }
}

fn is_empty(value: &str) -> bool {
    matches!(value, "" | "-" | "*")
}

/// `12. REST`. A fill such as `1.5: "TONS"` is not one.
fn numbered(line: &str) -> Option<(usize, &str)> {
    let (number, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    let rest = rest.strip_prefix('.')?.trim_start();
    Some((number.parse().ok()?, rest)).filter(|_| rest.starts_with(char::is_alphabetic))
}

/// What follows a label, which may differ in case and spacing.
fn after_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let mut rest = text.chars();
    for expected in label.chars().filter(|c| !c.is_whitespace()) {
        rest.find(|c| !c.is_whitespace()).filter(|found| found.eq_ignore_ascii_case(&expected))?;
    }
    let rest = rest.as_str();
    (!rest.starts_with(char::is_alphanumeric)).then(|| rest.trim_start_matches(':').trim_start())
}

/// `? VALUE / VALUE: "TAG" / "TAG"`, of which only one value is needed.
fn parse_fill(text: &str, is_path: bool, line: usize) -> Option<Fill<'_>> {
    let unmarked = text.strip_prefix('?').map(str::trim_start);
    let text = unmarked.unwrap_or(text);
    let colon = if is_path { None } else { outermost(text, b':').next() };
    let (values, tags) = colon.map_or((text, ""), |colon| (&text[..colon], &text[colon + 1..]));
    let values: Vec<Value> = choices(values).collect();
    let tags = choices(tags).map(|tag| tag.text).filter(|tag| !is_empty(tag)).collect();
    (!values.is_empty()).then_some(Fill { line, optional: unmarked.is_some(), values, tags })
}

fn choices(text: &str) -> impl Iterator<Item = Value<'_>> {
    // A slash inside a word, as in 11/16/89, parts nothing.
    let is_word = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    let slashes = outermost(text, b'/').filter(move |&at| !(is_word(at.wrapping_sub(1)) && is_word(at + 1)));
    let mut start = 0;
    let pieces = slashes.chain([text.len()]).map(move |end| {
        let piece = &text[start..end];
        start = end + 1;
        value(piece.trim())
    });
    pieces.filter(|value| !value.text.trim().is_empty())
}

fn value(text: &str) -> Value<'_> {
    if let Some(inner) = text.strip_prefix('"') {
        let inner = inner.strip_suffix('"').unwrap_or(inner);
        let text = if inner.contains('\\') { inner.replace("\\\"", "\"").into() } else { inner.into() };
        return Value { text, syntax: Syntax::Quoted };
    }
    let inner = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(text);
    Value { text: with_even_hyphens(inner), syntax: Syntax::Bare }
}

/// Blanks around a range's hyphen mean nothing: `90 -` is `90-`.
fn with_even_hyphens(text: &str) -> Cow<'_, str> {
    if text.contains('-') {
        text.split('-').map(str::trim).collect::<Vec<_>>().join("-").into()
    } else {
        text.into()
    }
}

/// Where `mark` stands outside quotes and parentheses.
fn outermost(text: &str, mark: u8) -> impl Iterator<Item = usize> {
    let (mut in_quotes, mut escaped, mut depth) = (false, false, 0usize);
    text.bytes().enumerate().filter_map(move |(position, byte)| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_quotes => escaped = true,
            b'"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ if byte == mark && depth == 0 => return Some(position),
            _ => {}
        }
        None
    })
}
