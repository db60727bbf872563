//! Tables with named columns: CSV, TSV, JSON, JSON Lines and xlsx behind one interface.

mod cell;
pub(crate) mod delimited;
mod header;
mod json;
mod keyed;
mod worksheet;
mod xlsx;

use cell::Content;
pub(crate) use cell::{Cell, Json, without_zero_fraction};
use csv::StringRecord;
pub(crate) use header::locate;
pub(crate) use json::{each_json_text, each_json_value, json_cause};
pub(crate) use keyed::{Items, KeyedTable, write_pairs};

use crate::formats::plain;
use crate::{Problem, Problems};

/// The default `files` setting of a kind that reads tables.
pub(crate) const TABLE_FILES: &str = "*.{csv,tsv,json,jsonl,ndjson,xlsx}";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Csv,
    Tsv,
    Json,
    JsonLines,
    Xlsx,
}

impl Format {
    fn of(file: &str) -> Option<Self> {
        match file.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "json" => Some(Self::Json),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            "xlsx" => Some(Self::Xlsx),
            _ => None,
        }
    }
}

/// One row that is not empty.
pub(crate) struct Row<'a> {
    /// In a spreadsheet, the row's number.
    pub line: usize,
    source: Source<'a>,
    /// Where each wanted column is.
    positions: &'a [usize],
}

enum Source<'a> {
    Record { record: &'a StringRecord, decimal_comma: bool },
    Object(&'a [(std::borrow::Cow<'a, str>, Json<'a>)]),
}

impl<'a> Row<'a> {
    /// The cell of the column that was `wanted` at this index.
    pub fn get(&self, wanted: usize) -> Cell<'a> {
        self.at(self.positions[wanted])
    }

    /// Every cell, wanted or not.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> {
        let width = match self.source {
            Source::Record { record, .. } => record.len(),
            Source::Object(fields) => fields.len(),
        };
        (0..width).map(|position| self.at(position))
    }

    fn at(&self, position: usize) -> Cell<'a> {
        match self.source {
            Source::Record { record, decimal_comma } => {
                Cell { content: Content::Text(unpadded(record.get(position).unwrap_or(""))), decimal_comma }
            }
            Source::Object(fields) => fields[position].1.cell(),
        }
    }
}

/// A field without the spaces around it. After a space, as in `1, "yes"`, the CSV reader leaves quotes in.
fn unpadded(field: &str) -> &str {
    let text = field.trim();
    let within_quotes = || text.strip_prefix('"')?.strip_suffix('"');
    field.starts_with(' ').then(within_quotes).flatten().unwrap_or(text)
}

/// Receives each row, or the problem of a row that cannot be read.
type Sink<'a> = &'a mut dyn FnMut(Result<Row<'_>, Problem>);

/// Calls `each` with every row of a table that has the `wanted` columns. A message that it returns becomes
/// a problem at that row. The result says whether every row could be handed over.
pub(crate) fn read_rows(
    file: &str,
    bytes: &[u8],
    wanted: &[&str],
    problems: &mut Problems,
    mut each: impl FnMut(&Row<'_>) -> Result<(), String>,
) -> bool {
    let mut complete = true;
    let outcome = read(file, bytes, wanted, &mut |row| match row {
        Ok(row) => each(&row).unwrap_or_else(|message| problems.push(Problem::at(file, row.line, message))),
        Err(problem) => {
            complete = false;
            problems.push(problem);
        }
    });
    problems.check(outcome).is_some() && complete
}

fn read(file: &str, bytes: &[u8], wanted: &[&str], sink: Sink<'_>) -> Result<(), Problem> {
    let format = Format::of(file);
    if format == Some(Format::Xlsx) {
        return xlsx::read(file, bytes, wanted, sink);
    }
    let text = plain::decode(file, bytes)?;
    match format {
        _ if text.trim_start().is_empty() => Err(Problem::in_file(file, "this file is empty")),
        Some(Format::Json | Format::JsonLines) => json::read(file, &text, wanted, sink),
        None if text.trim_start().starts_with(['{', '[']) => json::read(file, &text, wanted, sink),
        _ => delimited::read(file, &text, wanted, sink),
    }
}
