//! The fields of each form, and how a field's text and its TOML value stand for each other.

use std::collections::BTreeSet;

use tallyard_scorer::Problem;
use toml_edit::{Array, Datetime, Item, Value};

use super::{Part, overall, scorer, tables};
use crate::Zone;
use crate::time::{DayEdge, parse_time};

/// What a field needs to know of the rest of the definition.
pub(super) struct Context {
    pub zone: Zone,
    pub subtasks: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Field {
    /// The key, or a dotted path of keys.
    pub name: &'static str,
    shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Text,
    /// Text, or `false`.
    Path,
    /// A word, shown as the default when it is not set, as a menu would show it.
    Choice(&'static str),
    Flag,
    Number,
    Time(DayEdge),
    /// Phrases, one on each line.
    Lines,
    /// Words, which commas and spaces separate too.
    Words,
    Subtasks,
    ScorerOptions,
    Overall,
}

const DETAILS: &[(&str, Shape)] = &[
    ("slug", Shape::Text),
    ("title", Shape::Text),
    ("summary", Shape::Text),
    ("timezone", Shape::Text),
    ("listing", Shape::Choice("public")),
    ("registration", Shape::Choice("open")),
    ("allowed_domains", Shape::Words),
    ("blocked_domains", Shape::Words),
    ("max_team_size", Shape::Number),
    ("pages", Shape::Lines),
    ("terms", Shape::Text),
    ("public", Shape::Text),
];
const SUBTASK: &[(&str, Shape)] = &[
    ("id", Shape::Text),
    ("title", Shape::Text),
    ("files", Shape::Text),
    ("mandatory", Shape::Flag),
    ("scorer.preset", Shape::Text),
    ("scorer.options", Shape::ScorerOptions),
];
const PHASE: &[(&str, Shape)] = &[
    ("id", Shape::Text),
    ("title", Shape::Text),
    ("subtasks", Shape::Subtasks),
    ("overall", Shape::Overall),
];
const ROUND: &[(&str, Shape)] = &[
    ("opens", Shape::Time(DayEdge::Start)),
    ("closes", Shape::Time(DayEdge::End)),
    ("gold", Shape::Text),
    ("inputs", Shape::Path),
    ("quota.total", Shape::Number),
    ("quota.per_day", Shape::Number),
    ("quota.per_week", Shape::Number),
    ("feedback", Shape::Choice("")),
    ("public_part.fraction", Shape::Number),
    ("public_part.seed", Shape::Number),
    ("public_part.list", Shape::Path),
    ("public_part.column", Shape::Text),
    ("public_part.value", Shape::Text),
    ("ladder_margin", Shape::Number),
    ("counts", Shape::Choice("last")),
    ("leaderboard", Shape::Choice("public")),
    ("release", Shape::Time(DayEdge::Start)),
    ("publish_gold", Shape::Time(DayEdge::Start)),
    ("follows", Shape::Path),
    ("active.pool", Shape::Path),
    ("active.texts", Shape::Path),
    ("active.against", Shape::Text),
];
const QUESTION: &[(&str, Shape)] = &[
    ("id", Shape::Text),
    ("label", Shape::Text),
    ("required", Shape::Flag),
    ("public", Shape::Flag),
    ("choices", Shape::Lines),
];
const TRACK: &[(&str, Shape)] = &[("id", Shape::Text), ("title", Shape::Text), ("rules", Shape::Text)];

pub(super) fn of(part: Part) -> impl Iterator<Item = Field> {
    let (own, round): (_, &[_]) = match part {
        Part::Details => (DETAILS, &[]),
        Part::Subtask(_) => (SUBTASK, &[]),
        Part::Phase(_) => (PHASE, ROUND),
        Part::Override { .. } => (&[][..], ROUND),
        Part::Question(_) => (QUESTION, &[]),
        Part::Track(_) => (TRACK, &[]),
    };
    // An override has no defaults: what it leaves out comes from the phase.
    let inherits = own.is_empty();
    own.iter().chain(round).map(move |&(name, shape)| match shape {
        Shape::Choice(_) if inherits => Field { name, shape: Shape::Choice("") },
        _ => Field { name, shape },
    })
}

impl Field {
    pub fn show(self, table: &Item, context: &Context) -> String {
        // Stopping early shows `quota = false` as `false` in each of its limits.
        let mut keys = self.name.split('.');
        let item = keys.try_fold(table, |item, key| if item.is_bool() { Some(item) } else { item.get(key) });
        match (self.shape, item.and_then(Item::as_value)) {
            (Shape::ScorerOptions, _) => scorer::show_options(table),
            (Shape::Overall, _) => overall::show(table),
            (Shape::Choice(default), None) => default.to_owned(),
            (Shape::Choice(_), Some(value)) => text_of(value).to_lowercase(),
            (Shape::Subtasks, None) => context.subtasks.join("\n"),
            (Shape::Flag, Some(value)) if value.as_bool() == Some(false) => String::new(),
            (_, value) => value.map(text_of).unwrap_or_default(),
        }
    }

    /// Whether the typed text means what the form showed, whatever a browser did to its spelling.
    pub fn is_same(self, shown: &str, typed: &str, context: &Context) -> bool {
        match self.shape {
            Shape::Flag => is_checked(shown) == is_checked(typed),
            Shape::Time(edge) => {
                let instant = |text| parse_time(text, &context.zone, edge).map_err(|_| one_line(text));
                instant(shown) == instant(typed)
            }
            Shape::Lines | Shape::Words => self.elements(shown) == self.elements(typed),
            Shape::Subtasks => {
                BTreeSet::from_iter(self.elements(shown)) == BTreeSet::from_iter(self.elements(typed))
            }
            Shape::ScorerOptions => shown.parse::<toml::Table>().ok() == typed.parse().ok(),
            Shape::Text | Shape::Path | Shape::Choice(_) | Shape::Number | Shape::Overall => {
                one_line(shown) == one_line(typed)
            }
        }
    }

    /// What is not a number or a date is written as text, for the definition's parser to explain.
    pub fn write(self, table: &mut Item, typed: &str) -> Result<(), Problem> {
        let text = typed.trim();
        let value = match self.shape {
            Shape::ScorerOptions => return scorer::write_options(table, typed),
            _ if text.is_empty() => None,
            Shape::Overall => Some(overall::value(&one_line(text))),
            Shape::Flag => is_checked(text).then(|| true.into()),
            Shape::Lines | Shape::Words | Shape::Subtasks => {
                Some(list(table.get(self.name), self.elements(text)))
            }
            Shape::Path | Shape::Number | Shape::Time(_) if matches!(text, "true" | "false") => {
                Some((text == "true").into())
            }
            Shape::Number => {
                let number =
                    text.parse::<i64>().map(Value::from).or_else(|_| text.parse::<f64>().map(Value::from));
                Some(number.unwrap_or_else(|_| text.into()))
            }
            // A time stays text, since TOML before 1.1 has none without seconds.
            Shape::Time(_) => match text.parse::<Datetime>() {
                Ok(date) if date.time.is_none() => Some(date.into()),
                _ => Some(text.into()),
            },
            Shape::Text | Shape::Path | Shape::Choice(_) => Some(one_line(text).into()),
        };
        match self.name.split_once('.') {
            Some((inner, key)) => tables::set_inside(table, inner, key, value),
            None => tables::set(table, self.name, value),
        }
        Ok(())
    }

    fn elements(self, text: &str) -> Vec<String> {
        let separates = |c: char| c == '\n' || (self.shape != Shape::Lines && matches!(c, ',' | ' '));
        text.split(separates).map(one_line).filter(|element| !element.is_empty()).collect()
    }
}

fn is_checked(text: &str) -> bool {
    !matches!(text.trim(), "" | "false" | "off")
}

/// A one-line input drops line breaks, so none is ever shown in one.
fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => one_line(text.value()),
        Value::Integer(number) => number.value().to_string(),
        Value::Datetime(time) => time.value().to_string().replace('T', " "),
        Value::Array(values) => values.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        other => other.clone().decorated("", "").to_string(),
    }
}

/// A list that keeps the layout of the old one, and the comments above the elements that stay.
fn list(old: Option<&Item>, elements: Vec<String>) -> Value {
    let is_tall = |old: &&Array| old.iter().any(|value| indent_of(value).is_some());
    let Some(old) = old.and_then(Item::as_array).filter(is_tall) else { return Value::from_iter(elements) };
    let indent = format!("\n{}", old.iter().find_map(indent_of).unwrap_or_default());
    let mut new = old.clone();
    new.clear();
    for element in elements {
        let kept = old.iter().find(|value| text_of(value) == element).cloned();
        new.push_formatted(kept.unwrap_or_else(|| Value::from(element).decorated(indent.as_str(), "")));
    }
    new.into()
}

/// The indentation of a list element that starts its own line.
fn indent_of(value: &Value) -> Option<&str> {
    Some(value.decor().prefix()?.as_str()?.rsplit_once('\n')?.1)
}
