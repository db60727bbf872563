//! A JSON list of objects, or JSON Lines. Objects are read one at a time, so each has its line.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::header::locate;
use super::{Json, Row, Sink, Source};
use crate::Problem;
use crate::formats::plain::LineCounter;

/// Parsed, an object can take thirty times its size.
const LONGEST_OBJECT: usize = 16 << 20;

pub(super) fn read(file: &str, text: &str, wanted: &[&str], sink: Sink<'_>) -> Result<(), Problem> {
    let mut positions = vec![0; wanted.len()];
    each_json_value(file, text, |line, value| {
        sink(row(line, value, wanted, &mut positions).map_err(|message| Problem::at(file, line, message)));
    })
}

/// Calls `each` with every value of a list or of JSON Lines, and the line on which it starts.
pub(crate) fn each_json_value(
    file: &str,
    text: &str,
    mut each: impl FnMut(usize, &Json<'_>),
) -> Result<(), Problem> {
    each_value(file, text, |line, value: Json<'_>, _| each(line, &value))
}

/// Like [`each_json_value`], with each value's text, for a reader that has its own types.
pub(crate) fn each_json_text(
    file: &str,
    text: &str,
    mut each: impl FnMut(usize, &str),
) -> Result<(), Problem> {
    each_value(file, text, |line, _: IgnoredAny, source| each(line, source))
}

fn each_value<'a, Value: Deserialize<'a>>(
    file: &str,
    text: &'a str,
    mut each: impl FnMut(usize, Value, &'a str),
) -> Result<(), Problem> {
    let mut lines = LineCounter::new(text);
    let mut line_of = |rest: &str| lines.line_at(text.len() - rest.len());
    let list = text.trim_start().strip_prefix('[');
    let mut rest = list.unwrap_or(text).trim_start();
    // One parser serves until a comma comes between values, and so keeps its buffer for escaped strings.
    let parser = |start: &'a str| {
        let window = str::split_at(start, str::floor_char_boundary(start, LONGEST_OBJECT)).0;
        (start, serde_json::Deserializer::from_str(window).into_iter::<Value>())
    };
    let (mut start, mut values) = parser(rest);
    while !(rest.is_empty() || (list.is_some() && rest.starts_with(']'))) {
        let line = line_of(rest);
        let mut value = values.next();
        if start.len() > rest.len() && !matches!(value, Some(Ok(_))) {
            // The window may have ended inside this value, so it gets one of its own.
            (start, values) = parser(rest);
            value = values.next();
        }
        let blank = || Problem::at(file, line, "expected a JSON value");
        let value = value.ok_or_else(blank)?.map_err(|error| {
            if error.is_eof() && rest.len() > LONGEST_OBJECT {
                return Problem::at(file, line, format!("a row may be at most {} MiB", LONGEST_OBJECT >> 20));
            }
            syntax_problem(file, line, &error)
        })?;
        let after = &start[values.byte_offset()..];
        each(line, value, &rest[..rest.len() - after.len()]);
        rest = after.trim_ascii_start();
        if !rest.starts_with('{') {
            rest = rest.trim_start();
            rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
            (start, values) = parser(rest);
        }
    }
    match rest.strip_prefix(']').map(str::trim_start) {
        None if list.is_some() => {
            Err(Problem::at(file, line_of(rest), "the list is not closed; is the file cut short?"))
        }
        Some(after) if !after.is_empty() => {
            Err(Problem::at(file, line_of(after), "expected nothing after the list"))
        }
        _ => Ok(()),
    }
}

fn row<'a>(
    line: usize,
    value: &'a Json<'a>,
    wanted: &[&str],
    positions: &'a mut [usize],
) -> Result<Row<'a>, String> {
    let expected = || format!("expected an object with `{}`", wanted.join("` and `"));
    let Json::Object(fields) = value else { return Err(expected()) };
    for (position, wanted) in positions.iter_mut().zip(wanted) {
        let names = fields.iter().map(|(name, _)| name.as_ref());
        *position = locate(names, wanted).map_err(|cause| format!("{}, but {cause}", expected()))?;
    }
    Ok(Row { line, source: Source::Object(fields), positions })
}

impl Json<'_> {
    /// An object's field, named as a column would be.
    pub fn required(&self, name: &str) -> Result<&Self, String> {
        let Json::Object(fields) = self else { return Err(format!("expected an object with `{name}`")) };
        Ok(&fields[locate(fields.iter().map(|(name, _)| name.as_ref()), name)?].1)
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        let Json::Object(fields) = self else { return None };
        fields.iter().find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

fn syntax_problem(file: &str, line: usize, error: &serde_json::Error) -> Problem {
    Problem::at(file, line, format!("the value that starts here is not valid JSON: {}", json_cause(error)))
}

/// An error without its position, which counts from where its parser started.
pub(crate) fn json_cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).to_owned()
}

impl<'de> Deserialize<'de> for Json<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

fn written<'a, E>(value: impl ToString) -> Result<Json<'a>, E> {
    Ok(Json::Text(Cow::Owned(value.to_string())))
}

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json<'de>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json<'de>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json<'de>, E> {
        written(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json<'de>, E> {
        written(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json<'de>, E> {
        written(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json<'de>, E> {
        written(value)
    }

    fn visit_str<E>(self, value: &str) -> Result<Json<'de>, E> {
        written(value)
    }

    fn visit_borrowed_str<E>(self, value: &'de str) -> Result<Json<'de>, E> {
        Ok(Json::Text(Cow::Borrowed(value)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Json<'de>, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Json<'de>, A::Error> {
        let mut fields = Vec::new();
        while let Some((Json::Text(name), value)) = object.next_entry()? {
            fields.push((name, value));
        }
        Ok(Json::Object(fields))
    }
}
