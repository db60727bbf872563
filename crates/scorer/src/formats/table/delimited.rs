//! CSV and TSV.

use csv::StringRecord;

use super::header::{Grid, MOST_TITLE_ROWS, likeness};
use super::{Format, Sink};
use crate::Problem;
use crate::formats::plain::LineCounter;

/// The records of a text, with their lines. One buffer serves them all.
pub(crate) struct Records<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    lines: LineCounter<'a>,
}

impl<'a> Records<'a> {
    /// Tab-separated files come both with CSV quoting and without. Quotes are markup only if all of them can be.
    pub fn tab_separated(text: &'a str) -> Self {
        Self::new(text, b'\t', broken_quote(text, b'\t').is_none())
    }

    fn new(text: &'a str, separator: u8, quoting: bool) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator).quoting(quoting);
        let reader = builder.from_reader(text.as_bytes());
        Self { text, reader, record: StringRecord::new(), lines: LineCounter::new(text) }
    }

    pub fn next_record(&mut self) -> Option<(usize, &StringRecord)> {
        // The reader's own position is before any blank lines that it is about to skip.
        let start = self.reader.position().byte() as usize;
        let blank =
            self.text.as_bytes()[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let found = self.reader.read_record(&mut self.record).expect("text in memory is valid UTF-8");
        found.then(|| (self.lines.line_at(start + blank), &self.record))
    }
}

/// The offset of the first quote that opens a value and is not closed at the value's end. In CSV, where
/// quotes are always markup, one that closes early on its own line does no harm.
fn broken_quote(text: &str, separator: u8) -> Option<usize> {
    let bytes = text.as_bytes();
    let is_edge =
        |byte: Option<&u8>| byte.is_none_or(|&byte| byte == separator || byte == b'\n' || byte == b'\r');
    let mut quotes = memchr::memchr_iter(b'"', bytes);
    while let Some(opening) = quotes.next() {
        if !is_edge(bytes[..opening].last()) {
            continue;
        }
        loop {
            match quotes.next().map(|closing| (closing, bytes.get(closing + 1))) {
                Some((_, Some(b'"'))) => drop(quotes.next()),
                Some((_, after)) if is_edge(after) => break,
                Some((closing, _))
                    if separator != b'\t' && !text[opening..closing].contains(['\n', '\r']) =>
                {
                    break;
                }
                _ => return Some(opening),
            }
        }
    }
    None
}

/// The separator under which some early row looks most like the header, and is widest. A table of one
/// column has only its extension to tell.
fn separator(file: &str, text: &str, wanted: &[&str]) -> u8 {
    let best_row = |separator: &u8| {
        let mut records = Records::new(text, *separator, true);
        let rows =
            std::iter::from_fn(|| records.next_record().map(|(_, row)| (likeness(row, wanted), row.len())));
        rows.take(4 * MOST_TITLE_ROWS).max()
    };
    let named = if Format::of(file) == Some(Format::Tsv) { b'\t' } else { b',' };
    [b'|', b';', b'\t', b',', named].into_iter().max_by_key(best_row).unwrap_or(b',')
}

pub(super) fn read(file: &str, text: &str, wanted: &[&str], sink: Sink<'_>) -> Result<(), Problem> {
    let separator = separator(file, text, wanted);
    let broken = broken_quote(text, separator);
    if let Some(offset) = broken.filter(|_| separator != b'\t') {
        let message =
            "a quote opens a value but does not close at its end; write a quote within a value as two";
        return Err(Problem::at(file, LineCounter::new(text).line_at(offset), message));
    }
    let mut records = Records::new(text, separator, broken.is_none());
    let mut grid = Grid::new(file, wanted, separator == b';');
    while let Some((line, record)) = records.next_record() {
        grid.push(line, record, sink)?;
    }
    grid.finish()
}
