//! CSV and TSV.

use std::cell::RefCell;

use csv::StringRecord;
use csv_core::ReadRecordResult;

use super::header::{Grid, MOST_TITLE_ROWS, likeness};
use super::{Format, Sink};
use crate::Problem;
use crate::formats::plain::LineCounter;

/// A separator, and whether quotes are markup.
type Dialect = (u8, bool);

thread_local! {
    /// Building a parser takes longer than reading a small file, and a submission can have thousands.
    static IDLE_PARSERS: RefCell<Vec<(Dialect, Box<csv_core::Reader>)>> = RefCell::default();
}

/// The records of a text, with their lines. One buffer serves them all.
pub(crate) struct Records<'a> {
    text: &'a str,
    position: usize,
    parser: Option<(Dialect, Box<csv_core::Reader>)>,
    fields: Vec<u8>,
    field_ends: Vec<usize>,
    record: StringRecord,
    lines: LineCounter<'a>,
}

impl<'a> Records<'a> {
    /// Tab-separated files come both with CSV quoting and without. Quotes are markup only if all of them can be.
    pub fn tab_separated(text: &'a str) -> Self {
        Self::new(text, b'\t', broken_quote(text, b'\t').is_none())
    }

    fn new(text: &'a str, separator: u8, quoting: bool) -> Self {
        let dialect = (separator, quoting);
        let idle =
            IDLE_PARSERS.with_borrow_mut(|idle| idle.extract_if(.., |(known, _)| *known == dialect).next());
        let build =
            || (dialect, csv_core::ReaderBuilder::new().delimiter(separator).quoting(quoting).build().into());
        Self {
            text,
            position: 0,
            parser: Some(idle.unwrap_or_else(build)),
            fields: vec![0; 512],
            field_ends: vec![0; 16],
            record: StringRecord::new(),
            lines: LineCounter::new(text),
        }
    }

    pub fn next_record(&mut self) -> Option<(usize, &StringRecord)> {
        let (_, parser) = self.parser.as_mut()?;
        let bytes = self.text.as_bytes();
        let blank = bytes[self.position..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let start = self.position + blank;
        let (mut length, mut count) = (0, 0);
        loop {
            let (result, read, written, ended) = parser.read_record(
                &bytes[self.position..],
                &mut self.fields[length..],
                &mut self.field_ends[count..],
            );
            (self.position, length, count) = (self.position + read, length + written, count + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.fields.resize(2 * self.fields.len(), 0),
                ReadRecordResult::OutputEndsFull => self.field_ends.resize(2 * self.field_ends.len(), 0),
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return None,
            }
        }
        let fields = str::from_utf8(&self.fields[..length]).expect("only ASCII was taken out of the text");
        self.record.clear();
        self.field_ends[..count].iter().fold(0, |start, &end| {
            self.record.push_field(&fields[start..end]);
            end
        });
        Some((self.lines.line_at(start), &self.record))
    }
}

impl Drop for Records<'_> {
    fn drop(&mut self) {
        if let Some((dialect, mut parser)) = self.parser.take() {
            parser.reset();
            IDLE_PARSERS.with_borrow_mut(|idle| idle.push((dialect, parser)));
        }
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
