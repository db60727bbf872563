//! One value of a table, whatever the file's format.

use std::borrow::Cow;

use crate::problem::quoted;

/// A JSON value that borrows from the file. Numbers and booleans are held as text.
pub(crate) enum Json<'a> {
    Null,
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl Json<'_> {
    pub fn cell(&self) -> Cell<'_> {
        let content = match self {
            Self::Null => Content::Other("null"),
            Self::Text(text) => Content::Text(text.trim()),
            Self::List(values) => Content::List(values),
            Self::Object(_) => Content::Other("an object"),
        };
        Cell { content, decimal_comma: false }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Text(&'a str),
    List(&'a [Json<'a>]),
    Other(&'static str),
}

/// Errors are messages, which the reader places at the row.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub(super) content: Content<'a>,
    /// The file has semicolons between its columns, as it does where the comma is the decimal mark.
    pub(super) decimal_comma: bool,
}

impl<'a> Cell<'a> {
    /// A single value without the spaces around it. It may be empty.
    pub fn text(self) -> Result<&'a str, String> {
        match self.content {
            Content::Text(text) => Ok(text),
            Content::List(_) => Err("expected a single value, found a list".to_owned()),
            Content::Other(found) => Err(format!("expected a value, found {found}")),
        }
    }

    /// The members, if this is a JSON list.
    pub fn list(self) -> Option<impl ExactSizeIterator<Item = Cell<'a>>> {
        match self.content {
            Content::List(values) => Some(values.iter().map(Json::cell)),
            _ => None,
        }
    }

    /// A finite number, with a decimal point or a decimal comma.
    pub fn number(self) -> Result<f64, String> {
        let text = self.text()?;
        let number = match text.parse::<f64>() {
            Ok(number) => Some(number),
            Err(_) if !self.decimal_comma && may_group_thousands(text) => {
                let (whole, fraction) = (text.replace(',', ""), text.replace(',', "."));
                return Err(format!("{} is ambiguous; write {whole} or {fraction}", quoted(text)));
            }
            Err(_) => text.replace(',', ".").replace('\u{2212}', "-").parse().ok(),
        };
        number.filter(|number| number.is_finite()).ok_or_else(|| match text {
            "" => "expected a number, found an empty cell".to_owned(),
            _ => format!("expected a plain number such as 1234.5, found {}", quoted(text)),
        })
    }
}

fn all_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn may_group_thousands(text: &str) -> bool {
    text.trim_start_matches(['-', '+', '\u{2212}']).split_once(',').is_some_and(|(before, after)| {
        all_digits(before)
            && all_digits(after)
            && before.len() <= 3
            && after.len() == 3
            && !before.starts_with('0')
    })
}

/// `1` for `1.0` or `1,00`, as spreadsheets and data frames write whole numbers. Other text is unchanged.
pub(crate) fn without_zero_fraction(text: &str) -> &str {
    let without_zeros = text.trim_end_matches('0');
    let whole = without_zeros.strip_suffix(['.', ',']).filter(|_| without_zeros.len() < text.len());
    whole
        .filter(|whole| all_digits(whole.trim_start_matches('-')) && !may_group_thousands(text))
        .unwrap_or(text)
}
