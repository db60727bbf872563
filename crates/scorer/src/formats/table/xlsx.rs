//! Excel workbooks. The table is on the first visible sheet that has the wanted header.

use std::borrow::Cow;
use std::io::{Cursor, Read, Seek};
use std::panic::{self, AssertUnwindSafe};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use csv::StringRecord;

use super::Sink;
use super::header::Grid;
use crate::Problem;

const MOST_UNPACKED_BYTES: u64 = 256 << 20;
const MOST_SHEETS: usize = 16;
const MOST_PARTS: usize = 1_000;
/// Cells to the right of this are not read, so that a far cell cannot make every row wide.
const MOST_COLUMNS: usize = 1_024;

pub(super) fn read(file: &str, bytes: &[u8], wanted: &[&str], sink: Sink<'_>) -> Result<(), Problem> {
    check_size(file, bytes)?;
    // calamine has a record of panics on malformed XML. Nothing that was read is kept once this fails.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| read_workbook(file, bytes, wanted, sink)));
    outcome.unwrap_or_else(|_| Err(unreadable(file, "a part is damaged")))
}

fn read_workbook(file: &str, bytes: &[u8], wanted: &[&str], sink: Sink<'_>) -> Result<(), Problem> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|error| unreadable(file, error))?;
    let sheets = workbook.sheets_metadata().iter();
    let visible =
        sheets.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = visible.map(|sheet| sheet.name.clone()).collect();
    // Many sheets may share one part and many cells one string, so what is read has a budget of its own.
    let mut budget = MOST_UNPACKED_BYTES as usize;
    let mut first_problem = None;
    for name in names.iter().take(MOST_SHEETS) {
        let mut grid = Grid::new(file, wanted, false);
        let outcome =
            read_sheet(file, &mut workbook, name, &mut budget, |line, record| grid.push(line, record, sink));
        match grid.finish() {
            Ok(()) => return outcome,
            Err(no_header) => first_problem.get_or_insert(outcome.err().unwrap_or(no_header)),
        };
    }
    Err(first_problem.unwrap_or_else(|| Problem::in_file(file, "this workbook has no visible sheet")))
}

fn read_sheet(
    file: &str,
    workbook: &mut Xlsx<impl Read + Seek>,
    sheet: &str,
    budget: &mut usize,
    mut each: impl FnMut(usize, &StringRecord) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| unreadable(file, error))?;
    let mut record = StringRecord::new();
    let mut line = 1;
    while let Some(cell) = cells.next_cell().map_err(|error| unreadable(file, error))? {
        let (row, column) = cell.get_position();
        let (row, column) = (row as usize + 1, column as usize);
        if row != line {
            each(line, &record)?;
            record.clear();
            line = row;
        }
        let text = text_of(cell.get_value()).map_err(|message| Problem::at(file, line, message))?;
        if text.is_empty() || !(record.len()..MOST_COLUMNS).contains(&column) {
            continue;
        }
        *budget =
            budget.checked_sub(text.len() + column - record.len() + 1).ok_or_else(|| too_large(file))?;
        (record.len()..column).for_each(|_| record.push_field(""));
        record.push_field(&text);
    }
    each(line, &record)
}

fn text_of<'a>(value: &'a DataRef<'_>) -> Result<Cow<'a, str>, String> {
    Ok(match value {
        DataRef::Empty => "".into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.into(),
        DataRef::Int(number) => number.to_string().into(),
        DataRef::Float(number) => number.to_string().into(),
        DataRef::Bool(value) => value.to_string().into(),
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}").into(),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").into()
            }
        },
        DataRef::Error(error) => return Err(format!("a cell holds the spreadsheet error {error}")),
    })
}

/// The zip reader fails on a part that outgrows its declared size, so the declared sizes bound the work.
fn check_size(file: &str, bytes: &[u8]) -> Result<(), Problem> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| unreadable(file, error))?;
    let size = archive.decompressed_size().or_else(|| {
        (0..archive.len())
            .map(|part| archive.by_index_raw(part).ok().map(|part| u128::from(part.size())))
            .sum()
    });
    match size {
        None => Err(unreadable(file, "a part is damaged")),
        Some(size) if size > MOST_UNPACKED_BYTES.into() || archive.len() > MOST_PARTS => Err(too_large(file)),
        Some(_) => Ok(()),
    }
}

fn too_large(file: &str) -> Problem {
    let limits = format!("{} MiB and {MOST_PARTS} parts", MOST_UNPACKED_BYTES >> 20);
    Problem::in_file(
        file,
        format!("this workbook unpacks to more than the limit of {limits}; save it as CSV"),
    )
}

fn unreadable(file: &str, cause: impl std::fmt::Display) -> Problem {
    Problem::in_file(
        file,
        format!("this is not a readable xlsx workbook ({cause}); save it again, without a password"),
    )
}
