//! The two ways to write rows without ids.

use csv::StringRecord;

use crate::formats::plain;
use crate::formats::table::delimited::Records;
use crate::problem::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A sentence on each row, tab-separated, with or without CSV quoting.
    Sentences,
    /// A token on each row and a blank line after each sentence. Any spaces or tabs separate columns.
    Tokens,
}

/// A row that is not blank.
pub(super) struct Row<'a> {
    pub line: usize,
    pub starts_unit: bool,
    pub text: &'a str,
    columns: Columns<'a>,
}

/// The columns after the text, from the last to the first.
#[derive(Clone)]
pub(super) enum Columns<'a> {
    Fields { record: &'a StringRecord, end: usize },
    Words(std::str::SplitAsciiWhitespace<'a>),
}

impl<'a> Iterator for Columns<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        match self {
            Self::Words(words) => words.next_back().map(|word| word.trim_matches('"')),
            Self::Fields { record, end } => {
                *end = (1..*end).rfind(|&position| !record[position].trim().is_empty())?;
                // Quotes are still there after a stray space, or if some sentence broke the file's quoting.
                Some(record[*end].trim().trim_matches('"').trim())
            }
        }
    }
}

impl<'a> Row<'a> {
    pub fn columns_from_last(&self) -> Columns<'a> {
        self.columns.clone()
    }

    #[inline]
    pub fn last_columns<const N: usize>(&self) -> Result<[&'a str; N], String> {
        let mut found = self.columns_from_last();
        let mut columns = [""; N];
        for column in columns.iter_mut().rev() {
            *column = found.next().ok_or_else(|| self.too_short(N))?;
        }
        Ok(columns)
    }

    #[cold]
    fn too_short(&self, needed: usize) -> String {
        let (text, found) = (quoted(self.text), self.columns_from_last().count() + 1);
        format!("expected at least {} tab-separated columns, found {found} in the row of {text}", needed + 1)
    }
}

impl Layout {
    pub(super) fn read(self, text: &str, mut each: impl FnMut(&Row<'_>)) {
        match self {
            Self::Sentences => {
                let mut records = Records::tab_separated(text);
                while let Some((line, record)) = records.next_record() {
                    if record.iter().any(|field| !field.trim().is_empty()) {
                        let columns = Columns::Fields { record, end: record.len() };
                        each(&Row { line, starts_unit: true, text: &record[0], columns });
                    }
                }
            }
            Self::Tokens => {
                let mut starts_unit = true;
                for (line, content) in plain::lines(text) {
                    let mut words = content.split_ascii_whitespace();
                    let token = words.next();
                    if let Some(text) = token {
                        each(&Row { line, starts_unit, text, columns: Columns::Words(words) });
                    }
                    starts_unit = token.is_none();
                }
            }
        }
    }

    pub(super) fn write_unit<'a>(
        self,
        out: &mut String,
        texts: impl Iterator<Item = &'a str>,
        columns: &[&str],
    ) {
        texts.for_each(|text| self.write_row(out, text, columns));
        if self == Self::Tokens {
            out.push('\n');
        }
    }

    pub(super) fn write_row(self, out: &mut String, text: &str, columns: &[&str]) {
        match self {
            Self::Sentences => out.extend(["\"", &text.replace('"', "\"\""), "\""]),
            Self::Tokens => out.push_str(text),
        }
        out.extend(columns.iter().flat_map(|column| ["\t", column]).chain(["\n"]));
    }

    /// Markdown for participants. `answers` says what ends each row, such as "its label".
    pub(crate) fn describe(self, answers: &str) -> String {
        let rows = match self {
            Self::Sentences => format!("a sentence, a tab and {answers}. CSV quoting is allowed"),
            Self::Tokens => format!(
                "a token first and {answers} last, separated by tabs or spaces, with no quoting. Columns in \
                 between are ignored"
            ),
        };
        format!(
            "Send one file for each input file, under the same name, with the same rows in the same order and no \
             header. Each row has {rows}. Blank lines are not rows."
        )
    }
}
