//! Bytes to text, and text to numbered lines.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::Problem;

/// Reads UTF-8, or what a byte-order mark declares. Borrows unless the file is UTF-16.
pub(crate) fn decode<'a>(file: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, Problem> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if !malformed {
        return Ok(text);
    }
    let line = lines(&text).find(|(_, line)| line.contains(char::REPLACEMENT_CHARACTER));
    Err(Problem::at(
        file,
        line.map_or(1, |(number, _)| number),
        "this is not UTF-8 text; save the file as UTF-8",
    ))
}

/// Like [`decode`], with accents composed (NFC), so that names match however a system stores them. Not for
/// formats with character offsets.
pub(crate) fn decode_composed<'a>(file: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, Problem> {
    let text = decode(file, bytes)?;
    Ok(if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() })
}

/// Every line with its number from 1, without its ending (LF, CRLF or CR).
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    let mut number = 0;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let (line, ending) = rest.split_at(end);
        rest = ending.strip_prefix("\r\n").or_else(|| ending.get(1..)).unwrap_or("");
        number += 1;
        Some((number, line))
    })
}

/// Turns rising byte offsets into line numbers, reading the text once.
pub(crate) struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> usize {
        let end = offset.clamp(self.offset, self.text.len());
        let ends_line = |&at: &usize| self.text[at] == b'\n' || self.text.get(at + 1) != Some(&b'\n');
        let endings = memchr::memchr2_iter(b'\n', b'\r', &self.text[self.offset..end]);
        self.line += endings.map(|at| self.offset + at).filter(ends_line).count();
        self.offset = end;
        self.line
    }
}
