//! Text that people type, checked once on its way in, and made inert on its way into a spreadsheet.

use std::borrow::Cow;

use crate::error::{Error, Result};

/// The name of a person, team or token: one tidy line.
#[derive(Clone, Debug)]
pub struct Name(String);

impl Name {
    const LONGEST: usize = 80;

    /// `what` starts the message, as in "A team's name".
    pub fn parse(what: &str, typed: &str) -> Result<Self> {
        let name = typed.split_whitespace().collect::<Vec<_>>().join(" ");
        if name.is_empty() || name.chars().count() > Self::LONGEST {
            return Err(Error::invalid(
                "invalid_name",
                format!("{what} needs 1 to {} characters.", Self::LONGEST),
            ));
        }
        if name.chars().any(is_invisible) {
            return Err(Error::invalid("invalid_name", format!("{what} cannot hold invisible characters.")));
        }
        Ok(Self(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Names that differ only in letter case are the same name.
    pub fn key(&self) -> String {
        self.0.to_lowercase()
    }
}

/// Characters that let one name pass for another, or reverse the text around them.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Free text of at most `longest` characters, without control characters other than line ends and tabs.
pub fn prose(what: &str, typed: &str, longest: usize) -> Result<String> {
    let text: String = typed.trim().chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t').collect();
    match text.chars().count() {
        length if length > longest => Err(Error::invalid(
            "too_long",
            format!("{what} has {length} characters; the limit is {longest}."),
        )),
        _ => Ok(text),
    }
}

/// Text for a CSV cell. A spreadsheet would run a cell that starts like a formula.
pub fn spreadsheet_cell(text: &str) -> Cow<'_, str> {
    if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n']) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// A message with every number and every quotation emptied, so that like messages become equal.
pub fn without_particulars(message: &str) -> String {
    let mut pattern = String::new();
    let mut is_quoted = false;
    let mut characters = message.chars().peekable();
    while let Some(character) = characters.next() {
        if is_quoted {
            // Quotation marks inside a quotation are not escaped, so only one that ends a word closes it.
            is_quoted = character != '"' || characters.peek().is_some_and(|next| !" ,;:.?)".contains(*next));
        } else if character.is_ascii_digit() {
            while characters.next_if(|next| next.is_ascii_digit() || ".,".contains(*next)).is_some() {}
            pattern.push('0');
        } else if character != '-' {
            is_quoted = character == '"';
            pattern.push(character);
        }
    }
    pattern
}

/// "1 entry", "2 entries".
pub fn counted<N: std::fmt::Display + PartialEq + From<u8>>(number: N, one: &str, many: &str) -> String {
    format!("{number} {}", if number == N::from(1) { one } else { many })
}

/// Reads a switch as JSON, a checkbox or a query string gives it: `true`, `on`, `1`, or Python's `True`.
pub fn flag<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "expected true or false")]
    enum Typed {
        Bool(bool),
        Word(String),
    }
    match serde::Deserialize::deserialize(deserializer)? {
        Typed::Bool(value) => Ok(value),
        Typed::Word(word) => match word.to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" | "" => Ok(true),
            "false" | "off" | "no" | "0" => Ok(false),
            _ => Err(serde::de::Error::custom("expected true or false")),
        },
    }
}
