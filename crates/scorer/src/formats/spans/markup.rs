//! Takes tags out of a text and keeps their places. The text is not XML: `<` is text unless a tag's name follows.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;

use super::{Place, Reading};
use crate::problem::quoted;
use crate::span::{Extent, Span, Text, visible};
use crate::worksheet::{Mark, Marker};

pub(super) struct Tag<'a> {
    pub name: &'a str,
    pub closing: bool,
    attributes: &'a str,
    /// In bytes.
    pub range: Range<usize>,
}

/// Everything that looks like a tag. None reaches past the next `<`, so this takes linear time.
pub(super) fn tags(source: &str) -> impl Iterator<Item = Tag<'_>> {
    memchr::memchr_iter(b'<', source.as_bytes()).filter_map(|start| {
        let rest = &source[start + 1..];
        let length =
            memchr::memchr2(b'<', b'>', rest.as_bytes()).filter(|&at| rest.as_bytes()[at] == b'>')?;
        let inner = &rest[..length];
        let (closing, inner) = inner.strip_prefix('/').map_or((false, inner), |inner| (true, inner));
        let (name, attributes) = inner.split_at(inner.find(char::is_whitespace).unwrap_or(inner.len()));
        let well_formed = !name.is_empty() && (attributes.trim().is_empty() || attributes.contains('='));
        well_formed.then_some(Tag { name, closing, attributes, range: start..start + length + 2 })
    })
}

impl<'a> Tag<'a> {
    /// SGML allows a value in either kind of quotes, or in none.
    pub fn attribute(&self, wanted: &str) -> Option<&'a str> {
        let mut rest = self.attributes;
        loop {
            let (name, after) = rest.split_once('=')?;
            let after = after.trim_start();
            let (value, after) = match after.chars().next() {
                Some(quote @ ('"' | '\'')) => after[1..].split_once(quote)?,
                _ => after.split_once(char::is_whitespace).unwrap_or((after, "")),
            };
            if name.trim().eq_ignore_ascii_case(wanted) {
                return Some(value);
            }
            rest = after;
        }
    }
}

/// Line endings become `\n`, so that a score is the same however the file was saved.
pub(super) fn with_plain_line_ends(source: &str) -> String {
    if !source.contains('\r') {
        return source.to_owned();
    }
    source.replace("\r\n", "\n").replace('\r', "\n")
}

/// The text with a pair of tags around each of the marker's spans, except those that touch a tag of its own.
pub(super) fn with_tags(text: &str, marker: Marker, enclose: impl Fn(&str) -> [String; 2]) -> String {
    let mut own = tags(text).peekable();
    let (mut marked, mut position) = (String::new(), 0);
    for Mark { range, label } in marker(text) {
        while own.next_if(|tag| tag.range.end <= range.start).is_some() {}
        if own.peek().is_none_or(|tag| range.end <= tag.range.start) {
            let [opening, closing] = enclose(&label);
            marked.extend([&text[position..range.start], &opening, &text[range.clone()], &closing]);
            position = range.end;
        }
    }
    marked + &text[position..]
}

pub(super) fn line_breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// A text without its tags, and the spans that they marked.
pub(super) struct Marked<'a> {
    pub text: Text,
    pub spans: Vec<(Place<'a>, Span)>,
    file: &'a str,
    first_line: usize,
}

impl<'a> Marked<'a> {
    /// `is_tag` judges a name in lower case, and `label` gives the label of an opening tag.
    pub fn parse(
        (file, first_line): (&'a str, usize),
        source: &str,
        is_tag: impl Fn(&str) -> bool,
        label: impl Fn(&Tag) -> Result<String, String>,
        reading: &mut Reading,
    ) -> Self {
        let mut text = String::with_capacity(source.len());
        let (mut position, mut length, mut line) = (0, 0, first_line);
        // A stack for each name, so that spans of different labels may cross.
        let mut open: HashMap<String, Vec<(Tag, u32, usize, Place)>> = HashMap::default();
        let mut elements = Vec::new();
        for tag in tags(source) {
            let name = tag.name.to_lowercase();
            if !is_tag(&name) {
                continue;
            }
            let before = &source[position..tag.range.start];
            text.push_str(before);
            length += before.chars().count() as u32;
            let place = Place::at(file, line + line_breaks(before));
            line += line_breaks(&source[position..tag.range.end]);
            position = tag.range.end;
            let stack = open.entry(name).or_default();
            if !tag.closing {
                stack.push((tag, length, text.len(), place));
            } else if let Some((opening, start, first_byte, place)) = stack.pop() {
                elements.push((opening, start..length, first_byte..text.len(), place));
            } else {
                reading.refuse(place, format!("this {} closes no tag", quoted(&source[tag.range])));
            }
        }
        text.push_str(&source[position..]);

        let mut unclosed: Vec<_> = open.into_values().flatten().collect();
        unclosed.sort_unstable_by_key(|(tag, ..)| tag.range.start);
        for (tag, .., place) in unclosed {
            if !reading.labels.id(tag.name).is_ok_and(|label| !reading.labels.is_scored(label)) {
                reading.refuse(place, format!("this {} is never closed", quoted(&source[tag.range])));
            }
        }

        // Only alternatives need them, and to list them takes longer than all the rest.
        let letters = LazyCell::new(|| visible(&text).collect::<Vec<_>>());
        let mut spans = Vec::with_capacity(elements.len());
        for (tag, range, bytes, place) in elements {
            let label = label(&tag).and_then(|label| reading.labels.id(&label));
            let span = label.and_then(|label| {
                span(Span::new(label, trimmed(&text[bytes], range)?), &tag, || &letters[..])
            });
            spans.extend(reading.check(place, span).map(|span| (place, span)));
        }
        Self { text: Text::new(text), spans, file, first_line }
    }

    /// The spans in the offsets of `gold`. The texts may differ in case and white space, and in nothing else.
    pub fn align(mut self, gold: &str, reading: &mut Reading) -> Vec<(Place<'a>, Span)> {
        if self.text.as_str() == gold {
            return self.spans;
        }
        let mut gold_offsets = vec![0; self.text.length() as usize];
        let (mut expected, mut found) = (visible(gold), visible(self.text.as_str()));
        loop {
            match (expected.next(), found.next()) {
                (None, None) => break,
                (Some((there, one)), Some((here, other))) if one.to_lowercase().eq(other.to_lowercase()) => {
                    gold_offsets[here as usize] = there;
                }
                (expected, found) => {
                    let here = found.map_or(self.text.length(), |(offset, _)| offset);
                    let line = self.first_line + line_breaks(self.text.slice(0..here));
                    let hint = if matches!(found, Some((_, '<'))) {
                        ", which is not one of the task's tags"
                    } else {
                        ""
                    };
                    let (expected, found) = (excerpt(gold, expected), excerpt(self.text.as_str(), found));
                    let message = format!("the text was changed: expected {expected}, found {found}{hint}");
                    reading.refuse(Place::at(self.file, line), message);
                    return Vec::new();
                }
            }
        }
        for (_, span) in &mut self.spans {
            let (first, last) = (span.extent.start() as usize, span.extent.end() as usize - 1);
            if let Some(extent) = Extent::new(gold_offsets[first]..gold_offsets[last] + 1) {
                span.extent = extent;
            }
        }
        self.spans
    }
}

fn excerpt(text: &str, from: Option<(u32, char)>) -> String {
    from.map_or("the end of the text".to_owned(), |(offset, _)| {
        quoted(&text.chars().skip(offset as usize).take_while(|&it| it != '\n').take(30).collect::<String>())
    })
}

/// The visible characters of a text, with their offsets.
type Letters = [(u32, char)];

fn letters_in(letters: &Letters, range: &Range<u32>) -> Range<usize> {
    let position = |bound| letters.partition_point(|&(offset, _)| offset < bound);
    position(range.start)..position(range.end)
}

fn covering(letters: &Letters) -> Option<Extent> {
    Extent::new(letters.first()?.0..letters.last()?.0 + 1)
}

/// A space just inside a tag is no part of the span.
fn trimmed(enclosed: &str, range: Range<u32>) -> Result<Extent, String> {
    let leading = enclosed.chars().take_while(|it| it.is_whitespace()).count() as u32;
    let trailing = enclosed.chars().rev().take_while(|it| it.is_whitespace()).count() as u32;
    Extent::new(range.start + leading..range.end - trailing)
        .ok_or_else(|| "this tag encloses no text".to_owned())
}

/// Adds what MUC's `STATUS` and `ALT` attributes say. An empty alternative makes the span optional.
fn span<'a>(mut span: Span, tag: &Tag, letters: impl FnOnce() -> &'a Letters) -> Result<Span, String> {
    let status = tag.attribute("STATUS").unwrap_or_default();
    span.optional = ["OPT", "OPTIONAL"].iter().any(|word| status.eq_ignore_ascii_case(word));
    let Some(listed) = tag.attribute("ALT") else { return Ok(span) };
    let letters = letters();
    let own = letters_in(letters, &(span.extent.start()..span.extent.end()));
    let mut alternatives = Vec::new();
    for alternative in listed.split('|') {
        let wanted: Vec<char> = visible(alternative).map(|(_, character)| character).collect();
        let Some(reach) = wanted.len().checked_sub(1) else {
            span.optional = true;
            continue;
        };
        let around = own.start.saturating_sub(reach)..letters.len().min(own.end + reach);
        let windows =
            [own.clone(), around].into_iter().flat_map(|range| letters[range].windows(wanted.len()));
        let mut found = windows.filter(|window| window.iter().map(|(_, character)| character).eq(&wanted));
        let extent = found.next().and_then(covering);
        alternatives.push(
            extent
                .ok_or_else(|| format!("the alternative {} is not in the text here", quoted(alternative)))?,
        );
    }
    Ok(Span { alternatives: alternatives.into(), ..span })
}
