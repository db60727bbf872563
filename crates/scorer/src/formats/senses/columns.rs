//! PolEval's format: a header, then one token on each line, with tabs between the columns.
//!
//! It has no quoting. A quotation mark and its lemma are `"`, a tab and `"`, which a CSV reader
//! would take for one quoted value.

use std::fmt::Write;

use super::{Occurrences, SenseOfWord, is_sense};
use crate::formats::plain;
use crate::formats::table::{locate, without_zero_fraction};
use crate::{Problem, Problems};

/// The names of the columns that are read. A file may lack the first two.
#[derive(Clone)]
pub(crate) struct ColumnNames {
    pub id: String,
    pub word: String,
    pub sense: String,
}

/// Participants' input files have no sense column.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SenseColumn {
    Required,
    Optional,
}

pub(crate) fn read(
    file: &str,
    bytes: &[u8],
    names: &ColumnNames,
    sense_column: SenseColumn,
) -> Result<Occurrences, Problems> {
    let text = plain::decode_composed(file, bytes)?;
    let mut rows = plain::lines(&text).filter(|(_, row)| !row.trim().is_empty());
    let is_header = |row: &str| {
        [&names.id, &names.word, &names.sense].iter().any(|name| locate(cells(row), name).is_ok())
    };
    let Some((line, header)) = rows.find(|(_, row)| is_header(row)) else {
        let message = format!("expected a header row with `{}`, and tabs between the columns", names.sense);
        return Err(Problem::at(file, 1, message).into());
    };
    let (id, word) = (locate(cells(header), &names.id).ok(), locate(cells(header), &names.word).ok());
    let sense = match locate(cells(header), &names.sense) {
        Err(cause) if sense_column == SenseColumn::Required => {
            return Err(Problem::at(file, line, format!("in the header row, {cause}")).into());
        }
        position => position.ok(),
    };
    let width = cells(header.trim_end()).count();
    // Editors drop the tab before an empty last cell.
    let narrowest = width - usize::from(sense == Some(width - 1));

    let (mut occurrences, mut problems, mut row) = (Occurrences::default(), Problems::default(), Vec::new());
    for (line, content) in rows {
        row.clear();
        row.extend(cells(content));
        if row.len() < narrowest || row.iter().skip(width).any(|cell| !cell.is_empty()) {
            let message = format!(
                "expected {width} columns with tabs between them, as in the header, found {}",
                row.len()
            );
            problems.push(Problem::at(file, line, message));
            continue;
        }
        let cell = |position: Option<usize>| row.get(position?).copied();
        let senses = cell(sense).unwrap_or("").split([' ', '|', ';', ',']).filter(|sense| is_sense(sense));
        let word = cell(word).unwrap_or("").replace("\"\"", "\"");
        occurrences.push(line, cell(id).map(without_zero_fraction), &word, senses.map(without_zero_fraction));
    }
    problems.into_result(occurrences)
}

/// Quotes that a spreadsheet put around a whole cell are dropped.
fn cells(row: &str) -> impl Iterator<Item = &str> + Clone {
    row.split('\t').map(|cell| {
        let cell = cell.trim();
        cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
    })
}

/// Answers every token with `sense`. The gold's other columns are left out, since they can hint at the sense.
pub(crate) fn write(tokens: &Occurrences, names: &ColumnNames, sense: SenseOfWord) -> String {
    let mut text = String::new();
    let mut write_row = |id: Option<&str>, word: &str, sense: &str| {
        if let Some(id) = id {
            let _ = write!(text, "{id}\t");
        }
        let _ = writeln!(text, "{word}\t{sense}");
    };
    let has_ids = tokens.iter().any(|token| token.id.is_some());
    write_row(has_ids.then_some(names.id.as_str()), &names.word, &names.sense);
    tokens.iter().for_each(|token| write_row(token.id, token.word, &sense(token.word)));
    text
}
