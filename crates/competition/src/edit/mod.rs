//! `competition.toml` as forms see it: named strings, read from the text and written back into it.
//!
//! Only a value that differs from what the form showed is written. So comments and layout stay,
//! no time is ever converted, and an unchanged form gives back the very same bytes.

mod fields;
mod overall;
mod scorer;
mod tables;

use std::collections::BTreeMap;

use tallyard_scorer::{Problem, Problems};
use toml_edit::{DocumentMut, Item};

use crate::wording::quoted;
use crate::{Definition, Zone};
use fields::Context;

/// A form's values by field name. A blank is a setting that is not made; a list has one element on
/// each line; a flag is `true` or blank; a time is text, as `competition.toml` takes it.
pub type Values = BTreeMap<String, String>;

/// What one form edits, by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// The keys at the top of the file.
    Details,
    /// `id`, `title`, `files`, `mandatory`, `scorer.preset`, and `scorer.options` as lines of TOML.
    Subtask(&'a str),
    /// The phase's keys, with `quota.total`, `quota.per_day` and `quota.per_week`. Blank `subtasks`
    /// means all.
    Phase(&'a str),
    /// A phase's round settings for one subtask. Blank inherits; `false` takes a setting away.
    Override {
        phase: &'a str,
        subtask: &'a str,
    },
    Question(&'a str),
    Track(&'a str),
}

impl<'a> Part<'a> {
    /// The list of tables that holds the part, and the id of its table.
    fn place(self) -> Option<(&'static str, &'a str)> {
        match self {
            Self::Details => None,
            Self::Subtask(id) => Some(("subtasks", id)),
            Self::Phase(id) | Self::Override { phase: id, .. } => Some(("phases", id)),
            Self::Question(id) => Some(("questions", id)),
            Self::Track(id) => Some(("tracks", id)),
        }
    }
}

/// A definition's text, being changed. It may pass through invalid states until [`Editor::finish`].
#[derive(Clone, Debug)]
pub struct Editor {
    source: String,
    document: DocumentMut,
}

impl Editor {
    /// Starts from a valid definition.
    pub fn open(source: &str) -> Result<Self, Problems> {
        Definition::parse(source)?;
        Ok(Self { source: source.to_owned(), document: parse(source)? })
    }

    /// Every field of the part's form. A part that does not exist has blanks and defaults.
    pub fn values(&self, part: Part) -> Values {
        let context = self.context();
        let table = self.table(part).unwrap_or(&Item::None);
        fields::of(part).map(|field| (field.name.to_owned(), field.show(table, &context))).collect()
    }

    /// Writes the values that differ from [`Editor::values`]. A field that is left out stays as it is,
    /// so a cleared checkbox must come as a blank. Other names are ignored.
    pub fn apply(&mut self, part: Part, values: &Values) -> Result<(), Problems> {
        let context = self.context();
        let table = self.table_mut(part)?;
        match part {
            Part::Override { subtask, .. } => {
                let mut own = tables::override_of(table, subtask).cloned().unwrap_or_else(toml_edit::table);
                if write(&mut own, part, values, &context)? {
                    tables::set_override(table, subtask, own);
                }
            }
            Part::Phase(_) => {
                write(table, part, values, &context)?;
                tables::drop_unlisted_overrides(table);
            }
            Part::Subtask(old) => {
                write(table, part, values, &context)?;
                if let Some(new) = tables::id_of(table).filter(|new| *new != old).map(str::to_owned) {
                    tables::replace_subtask(&mut self.document, old, Some(&new));
                }
            }
            Part::Details | Part::Question(_) | Part::Track(_) => drop(write(table, part, values, &context)?),
        }
        Ok(())
    }

    /// Adds a subtask, phase, question or track after the others, with the part's id.
    pub fn add(&mut self, part: Part, values: &Values) -> Result<(), Problems> {
        let Some((list, id)) = part.place().filter(|_| !matches!(part, Part::Override { .. })) else {
            return self.apply(part, values);
        };
        let mut table = toml_edit::table();
        table["id"] = toml_edit::value(id.trim());
        write(&mut table, part, values, &self.context())?;
        tables::push(&mut self.document, list, table);
        Ok(())
    }

    /// Removes a part; a subtask also leaves the phases that name it.
    pub fn remove(&mut self, part: Part) -> Result<(), Problems> {
        let Some((list, id)) = part.place() else {
            return Err(Problem::new("a competition's details cannot be removed").into());
        };
        let table = self.table_mut(part)?;
        match part {
            Part::Override { subtask, .. } => tables::set_override(table, subtask, toml_edit::table()),
            _ => tables::remove(&mut self.document, list, id),
        }
        if let Part::Subtask(id) = part {
            tables::replace_subtask(&mut self.document, id, None);
        }
        Ok(())
    }

    /// The new text, if it is a valid definition.
    pub fn finish(self) -> Result<String, Problems> {
        let edited = self.document.to_string();
        // Printing evens out a few things, such as line ends, which is no reason to call it a change.
        if edited == parse(&self.source)?.to_string() {
            return Ok(self.source);
        }
        Definition::parse(&edited)?;
        Ok(if self.source.contains("\r\n") {
            edited.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            edited
        })
    }

    fn context(&self) -> Context {
        let zone = self.document.get("timezone").and_then(|name| Zone::parse(name.as_str()?).ok());
        let ids = tables::all(&self.document, "subtasks").filter_map(tables::id_of);
        Context { zone: zone.unwrap_or_default(), subtasks: ids.map(str::to_owned).collect() }
    }

    fn table(&self, part: Part) -> Option<&Item> {
        let Some((list, id)) = part.place() else { return Some(self.document.as_item()) };
        let table = tables::all(&self.document, list).find(|table| tables::id_of(table) == Some(id))?;
        match part {
            Part::Override { subtask, .. } => tables::override_of(table, subtask),
            _ => Some(table),
        }
    }

    /// For an override, the table of its phase.
    fn table_mut(&mut self, part: Part) -> Result<&mut Item, Problem> {
        let Some((list, id)) = part.place() else { return Ok(self.document.as_item_mut()) };
        let position = tables::position(&self.document, list, id);
        let position =
            position.ok_or_else(|| Problem::new(format!("{} is not among the {list}", quoted(id))))?;
        Ok(&mut self.document[list][position])
    }
}

fn parse(source: &str) -> Result<DocumentMut, Problem> {
    source.parse().map_err(|error: toml_edit::TomlError| Problem::new(error.message()))
}

/// Whether anything was written.
fn write(table: &mut Item, part: Part, values: &Values, context: &Context) -> Result<bool, Problem> {
    let mut is_changed = false;
    for field in fields::of(part) {
        if let Some(typed) = values.get(field.name)
            && !field.is_same(&field.show(table, context), typed, context)
        {
            field.write(table, typed)?;
            is_changed = true;
        }
    }
    Ok(is_changed)
}
