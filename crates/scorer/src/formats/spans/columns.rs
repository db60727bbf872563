//! Which lines of a CoNLL file are rows, and which of their columns are the token and the tag.

use super::Role;
use super::chunks::Scheme;
use super::lines::{Line, Lines, Row, Word};
use crate::SettingsError;
use crate::settings::Settings;

pub(super) const MOST_COLUMNS: usize = 32;

/// A header, or the first row below any titles, comes within so many lines.
pub(super) const OPENING_LINES: usize = 40;

const TOKEN_HEADINGS: [&str; 6] = ["token", "tokens", "word", "words", "form", "text"];
const TAG_HEADINGS: [&str; 9] = ["tag", "tags", "label", "labels", "ner", "ne", "bio", "iob", "prediction"];

/// Positions from 0. By default the token is first and the tag last.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Columns {
    token: usize,
    tag: Option<usize>,
}

impl Columns {
    pub fn from_settings(settings: &mut Settings) -> Result<Self, SettingsError> {
        let mut position = |key: &'static str| -> Result<Option<usize>, SettingsError> {
            match settings.optional::<usize>(key)? {
                Some(number) if !(1..=MOST_COLUMNS).contains(&number) => {
                    Err(SettingsError::new(key, format!("`{key}` is a number from 1 to {MOST_COLUMNS}")))
                }
                number => Ok(number.map(|number| number - 1)),
            }
        };
        let columns = Self { token: position("token_column")?.unwrap_or(0), tag: position("tag_column")? };
        if columns.tag == Some(columns.token) {
            return Err(SettingsError::new("tag_column", "`tag_column` and `token_column` must differ"));
        }
        Ok(columns)
    }

    /// The fewest columns that hold both.
    fn width(self) -> usize {
        1 + self.tag.map_or(self.token + 1, |tag| tag.max(self.token))
    }

    pub fn tag_place(self) -> String {
        self.tag.map_or("the last column".to_owned(), |tag| format!("column {}", tag + 1))
    }

    pub fn describe(self) -> String {
        format!("the token in column {} and its tag in {}", self.token + 1, self.tag_place())
    }

    pub fn write(self, token: &str, tag: &str) -> String {
        let mut cells = vec!["_"; self.width()];
        cells[self.token] = token;
        cells[self.tag.unwrap_or(self.token + 1)] = tag;
        cells.join("\t") + "\n"
    }

    pub fn token(self, row: Row<'_>) -> &str {
        self.select(row, Role::Gold).first.as_str()
    }

    /// A row that is too short for these columns keeps its token first and its tag last.
    fn select(self, row: Row<'_>, role: Role) -> Row<'_> {
        let Some(token) = row.column(self.token) else { return row };
        if row.words().count() >= self.width() {
            Row { first: token, last: self.tag.and_then(|tag| row.column(tag)).unwrap_or(row.last) }
        } else if role == Role::Input {
            Row { first: token, last: token }
        } else {
            row
        }
    }

    fn is_header(self, row: Row<'_>, role: Role) -> bool {
        let Row { first, last } = self.select(row, role).unquoted();
        let is_among = |word: &str, names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
        is_among(first.as_str(), &TOKEN_HEADINGS)
            && last.as_str().split(['_', '-']).any(|part| is_among(part, &TAG_HEADINGS))
            && !is_tag(last)
    }

    /// Like [`Lines`], but a row's first word is its token and its last word its tag.
    pub fn lines(self, source: &str, scheme: Scheme, role: Role) -> impl Iterator<Item = (usize, Line<'_>)> {
        let opening = Lines::new(source).filter_map(|(number, line)| match line {
            Line::Row(row) if row.first.first_byte() != b'#' => Some((number, row)),
            _ => None,
        });
        let opening: Vec<_> = opening.take(OPENING_LINES).collect();
        let tagged = opening.iter().position(|(_, row)| is_tag(self.select(*row, role).unquoted().last));
        // Without tags to mark where the rows begin, only the first line can be a header.
        let above = &opening[..tagged.unwrap_or(opening.len().min(1))];
        let header = above.iter().find(|(_, row)| self.is_header(*row, role));
        let header_line = header.map_or(0, |(number, _)| *number);
        let width = opening.get(tagged.unwrap_or(0)).map_or(2, |(_, row)| row.words().count());
        let file = File { columns: self, scheme, role, width };
        let selects = self != Self::default();
        Lines::new(source).map(move |(number, line)| match line {
            Line::Row(_) if number <= header_line => (number, Line::Comment),
            Line::Row(row) if selects || !is_plain(row) => (number, file.line(row)),
            _ => (number, line),
        })
    }
}

fn is_tag(word: Word<'_>) -> bool {
    Scheme::Any.split(word.as_str()).is_some()
}

#[inline(always)]
fn is_plain(row: Row<'_>) -> bool {
    row.first.first_byte() != b'#' && row.last.first_byte() != b'"' && !row.has_one_column()
}

struct File {
    columns: Columns,
    scheme: Scheme,
    role: Role,
    /// That of its first row.
    width: usize,
}

impl File {
    #[inline(never)]
    fn line<'a>(&self, row: Row<'a>) -> Line<'a> {
        if row.first.first_byte() == b'#' && self.is_comment(row) {
            return Line::Comment;
        }
        if self.width > 1 && row.has_one_column() && row.first.is_indented() && is_tag(row.last) {
            return Line::Row(Row { first: Word::SPACE, last: row.last });
        }
        let row = self.columns.select(row, self.role).unquoted();
        if row.first.as_str() == "-DOCSTART-" { Line::DocumentStart } else { Line::Row(row) }
    }

    /// A hash sign also starts tokens, and a comment may end in a word such as `I`, which could be a tag.
    fn is_comment(&self, row: Row<'_>) -> bool {
        let width = row.words().count();
        let may_be_prose = row.last.length() == 1 || self.scheme == Scheme::Io;
        (width > 2 && (self.columns.token > 0 || row.words().nth(1) == Some("=")))
            || (width > self.width.max(2) && may_be_prose)
    }
}
