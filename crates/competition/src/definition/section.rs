//! The raw form: TOML values with their lines. Reading goes on after a mistake, to report them all.

use std::cell::RefCell;
use std::ops::Range;

use jiff::Timestamp;
use serde::Deserialize;
use tallyard_scorer::{Problem, Problems};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::problem_at;
use crate::time::{DayEdge, parse_time};
use crate::wording::{quoted, suggestion};
use crate::{Zone, paths};

const MAX_ID_LENGTH: usize = 64;

/// The mistakes found in one text.
pub(super) struct Mistakes {
    line_ends: Vec<usize>,
    found: RefCell<Vec<Problem>>,
}

impl Mistakes {
    pub fn new(source: &str) -> Self {
        Self { line_ends: source.match_indices('\n').map(|(at, _)| at).collect(), found: RefCell::default() }
    }

    pub fn line_of(&self, span: Range<usize>) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }

    /// Always `None`, so that a reader can give up on a value and say why in one step.
    pub fn report<T>(&self, line: usize, message: impl Into<String>) -> Option<T> {
        self.found.borrow_mut().push(problem_at(Some(line), message.into()));
        None
    }

    /// In the order of the text, and once each although a phase's settings are read for every round.
    pub fn into_problems(self) -> Problems {
        let mut found = self.found.into_inner();
        found.sort_by(|a, b| (a.line, &a.message).cmp(&(b.line, &b.message)));
        found.dedup();
        found.into_iter().collect()
    }
}

/// A table.
#[derive(Clone, Copy)]
pub(super) struct Section<'a> {
    pub table: &'a DeTable<'a>,
    pub line: usize,
    pub mistakes: &'a Mistakes,
}

impl<'a> Section<'a> {
    pub fn fields(self) -> impl Iterator<Item = Field<'a>> {
        self.table.iter().map(move |(key, value)| Field {
            key: key.get_ref(),
            value,
            line: self.mistakes.line_of(key.span()),
            mistakes: self.mistakes,
        })
    }

    pub fn get(self, key: &str) -> Option<Field<'a>> {
        self.fields().find(|field| field.key == key)
    }

    pub fn require(self, key: &str, example: &str) -> Option<Field<'a>> {
        self.get(key)
            .or_else(|| self.mistakes.report(self.line, format!("`{key}` is missing; add {key} = {example}")))
    }

    /// Reports every other key. `elsewhere` may know where such a key does belong.
    pub fn allow(self, known: &[&str], elsewhere: impl Fn(&str) -> Option<&'static str>) -> Self {
        for field in self.fields().filter(|field| !known.contains(&field.key)) {
            let advice = elsewhere(field.key).map_or_else(|| suggestion(field.key, known), str::to_owned);
            self.mistakes.report::<()>(field.line, format!("unknown key {}; {advice}", quoted(field.key)));
        }
        self
    }
}

/// A key with its value, or with one element of its list.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
    pub line: usize,
    mistakes: &'a Mistakes,
}

impl<'a> Field<'a> {
    pub fn refuse<T>(self, message: impl AsRef<str>) -> Option<T> {
        self.mistakes.report(self.line, format!("`{}`: {}", self.key, message.as_ref()))
    }

    pub fn accept<T>(self, result: Result<T, String>) -> Option<T> {
        result.map_or_else(|message| self.refuse(message), Some)
    }

    fn expected<T>(self, wanted: &str) -> Option<T> {
        let found = match self.value.get_ref() {
            DeValue::String(text) => quoted(text),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(time) => time.to_string(),
            DeValue::Array(_) => "a list".to_owned(),
            DeValue::Table(_) => "a table".to_owned(),
        };
        self.refuse(format!("expected {wanted}, found {found}"))
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn as_flag(self) -> Option<bool> {
        self.value.get_ref().as_bool()
    }

    pub fn flag(self) -> Option<bool> {
        self.as_flag().or_else(|| self.expected("true or false, without quotes"))
    }

    pub fn text(self) -> Option<&'a str> {
        match self.value.get_ref().as_str().map(str::trim) {
            Some("") => self.refuse("this is empty; give it a value or remove it"),
            Some(text) if text.contains(|c: char| c.is_control() && !c.is_whitespace()) => {
                self.refuse("this has a control character; in double quotes, write \\\\ for a backslash")
            }
            Some(text) => Some(text),
            None => self.expected("text in quotes"),
        }
    }

    pub fn string(self) -> Option<String> {
        self.text().map(str::to_owned)
    }

    /// A name that is safe in an address and as a folder.
    pub fn id(self) -> Option<&'a str> {
        let id = self.text()?;
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        if id.len() <= MAX_ID_LENGTH && id.chars().all(is_allowed) && !id.starts_with(['-', '_']) {
            return Some(id);
        }
        let example = paths::slugify(id);
        let example = example.get(..MAX_ID_LENGTH).unwrap_or(&example);
        self.refuse(format!(
            "{} goes into addresses, so use up to {MAX_ID_LENGTH} letters a-z, digits, - and _, such as {}",
            quoted(id),
            quoted(if example.is_empty() { "task-1" } else { example }),
        ))
    }

    pub fn positive(self) -> Option<u32> {
        let number = self.value.get_ref().as_integer();
        let number = number.and_then(|number| i32::from_str_radix(number.as_str(), number.radix()).ok());
        let number = number.filter(|&number| number > 0).map(i32::unsigned_abs);
        number.or_else(|| self.expected("a whole number from 1 up (leave the key out for no limit)"))
    }

    fn as_number(self) -> Option<f64> {
        match self.value.get_ref() {
            DeValue::Float(number) => number.as_str().parse().ok(),
            DeValue::Integer(number) => number.as_str().parse().ok(),
            _ => None,
        }
    }

    pub fn whole_up_to(self, most: u8) -> Option<u8> {
        let number = (0..=most).find(|&number| self.as_number() == Some(f64::from(number)));
        number.or_else(|| self.expected(&format!("a whole number from 0 to {most}")))
    }

    pub fn zero_up_to(self, most: f64) -> Option<f64> {
        let number = self.as_number().filter(|number| (0.0..=most).contains(number));
        number.or_else(|| self.expected(&format!("a number from 0 to {most}")))
    }

    /// A number above 0 and below `limit`.
    pub fn between_zero_and(self, limit: f64) -> Option<f64> {
        let number = self.as_number();
        let wanted = if limit.is_finite() {
            format!("a number between 0 and {limit}")
        } else {
            "a number above 0".to_owned()
        };
        number.filter(|&number| number > 0.0 && number < limit).or_else(|| self.expected(&wanted))
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        let Some(word) = self.value.get_ref().as_str().map(str::trim) else {
            return self.expected(&format!("one of \"{}\"", names.join("\", \"")));
        };
        let chosen =
            choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, value)| *value);
        chosen.or_else(|| {
            self.refuse(format!("{} is not a choice; {}", quoted(word), suggestion(word, &names)))
        })
    }

    pub fn path(self) -> Option<String> {
        let written = self.text()?;
        paths::normalize(written).filter(|path| !path.is_empty()).or_else(|| {
            self.refuse(format!(
                "{} is not inside the competition's folder; give a path from there, such as \"data/test\"",
                quoted(written)
            ))
        })
    }

    pub fn time(self, zone: &Zone, edge: DayEdge) -> Option<Timestamp> {
        match self.value.get_ref() {
            DeValue::Datetime(time) => self.accept(parse_time(&time.to_string(), zone, edge)),
            DeValue::String(text) => self.accept(parse_time(text, zone, edge)),
            _ => self.expected("a date such as 2027-03-31"),
        }
    }

    /// The elements of a list; a single value stands for a list of one.
    pub fn list(self) -> Vec<Self> {
        let element = |value: &'a Spanned<DeValue<'a>>| Self {
            value,
            line: self.mistakes.line_of(value.span()),
            ..self
        };
        self.value
            .get_ref()
            .as_array()
            .map_or_else(|| vec![self], |values| values.iter().map(element).collect())
    }

    pub fn section(self, example: &str) -> Option<Section<'a>> {
        match self.value.get_ref().as_table() {
            Some(table) => Some(Section { table, line: self.line, mistakes: self.mistakes }),
            None => self.expected(&format!("a table such as {example}")),
        }
    }

    pub fn to_table(self) -> Option<toml::Table> {
        let table = toml::Table::deserialize(ValueDeserializer::from(self.value.clone()));
        self.accept(table.map_err(|error| error.message().to_owned()))
    }
}
