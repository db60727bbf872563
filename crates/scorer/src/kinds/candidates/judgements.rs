//! The gold: what people have said of the candidates so far.

use indexmap::IndexMap;

use super::{Candidate, LABEL, TEXT};
use crate::formats::table::{Cell, read_rows, without_zero_fraction, write_pairs};
use crate::problem::quoted;
use crate::revelation::Agreement;
use crate::{Files, Problem, Problems};

/// The judged sentences of a gold. There may be none yet.
pub struct Judgements {
    pub(super) file: String,
    question: String,
    pub(super) by_key: IndexMap<String, Judged, foldhash::fast::RandomState>,
}

pub(super) struct Judged {
    pub text: String,
    pub is_accepted: bool,
    line: usize,
}

pub(super) fn label(is_accepted: bool) -> &'static str {
    if is_accepted { "yes" } else { "no" }
}

fn read_label(cell: Cell<'_>) -> Result<bool, String> {
    let text = cell.text().map_err(|cause| format!("`{LABEL}`: {cause}"))?;
    match without_zero_fraction(text).to_lowercase().as_str() {
        "yes" | "y" | "true" | "1" => Ok(true),
        "no" | "n" | "false" | "0" => Ok(false),
        _ => Err(format!("`{LABEL}`: expected yes or no, found {}", quoted(text))),
    }
}

impl Judgements {
    pub(super) fn read(files: &Files, question: &str) -> Result<Self, Problems> {
        let (Some((name, bytes)), 1) = (files.iter().next(), files.len()) else {
            let message = format!("the judgements must be in one file, but there are {}", files.len());
            return Err(Problem::new(message).into());
        };
        let mut all =
            Self { file: name.to_owned(), question: question.to_owned(), by_key: IndexMap::default() };
        let mut problems = Problems::default();
        // JSON Lines has no header, so with no rows it is an empty file.
        if !bytes.trim_ascii().is_empty() {
            read_rows(name, bytes, &[TEXT, LABEL], &mut problems, |row| {
                let (Candidate { text, key }, is_accepted) =
                    (Candidate::read(row.get(0))?, read_label(row.get(1))?);
                let first = all.by_key.entry(key).or_insert(Judged { text, is_accepted, line: row.line });
                if first.is_accepted != is_accepted {
                    return Err(format!("the same sentence has the other label on line {}", first.line));
                }
                Ok(())
            });
        }
        problems.into_result(all)
    }

    /// What judges are asked of each sentence.
    pub fn question(&self) -> &str {
        &self.question
    }

    pub fn is_empty(&self) -> bool {
        self.by_key.is_empty()
    }

    /// Whether the sentence with this [`Candidate::key`] has been judged.
    pub fn covers(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// The gold's file with more sentences, each accepted or not. A workbook becomes CSV.
    pub fn extended(&self, more: &[(String, bool)]) -> Files {
        let known = self.by_key.values().map(|judged| [judged.text.as_str(), label(judged.is_accepted)]);
        let new = more.iter().map(|(text, is_accepted)| [text.as_str(), label(*is_accepted)]);
        let mut files = Files::default();
        write_pairs(&mut files, &self.file, [TEXT, LABEL], &known.chain(new).collect::<Vec<_>>());
        files
    }

    /// Whether a table has nearly all of these judgements in any column. A few prove nothing, since a team may
    /// propose sentences from labelled training data.
    pub(super) fn are_in(&self, name: &str, bytes: &[u8]) -> bool {
        let accepted = self.by_key.values().filter(|judged| judged.is_accepted).count();
        let most_are_accepted = 2 * accepted > self.by_key.len();
        let mut columns: Vec<Agreement> = Vec::new();
        let mut matched = 0;
        read_rows(name, bytes, &[TEXT], &mut Problems::default(), |row| {
            let Some(judged) = self.by_key.get(&Candidate::read(row.get(0))?.key) else { return Ok(()) };
            matched += 1;
            for (column, cell) in row.cells().enumerate() {
                columns.resize(columns.len().max(column + 1), Agreement::default());
                if let Ok(says) = read_label(cell) {
                    columns[column].add(judged.is_accepted == most_are_accepted, says == judged.is_accepted);
                }
            }
            Ok(())
        });
        10 * matched >= 9 * self.by_key.len()
            && columns.iter().any(|column| column.reveals(self.by_key.len()))
    }
}
