//! A scorer's options as lines of TOML, since each kind has its own.

use tallyard_scorer::Problem;
use toml_edit::{DocumentMut, Item, Key, Value};

use super::tables;

/// The scorer's keys but `preset`, which has a field of its own.
fn options(subtask: &Item) -> Vec<(String, Value)> {
    let scorer = subtask.get("scorer").and_then(Item::as_table_like);
    let items = scorer.into_iter().flat_map(|scorer| scorer.iter()).filter(|(key, _)| *key != "preset");
    items.filter_map(|(key, item)| Some((key.to_owned(), bare(item)?))).collect()
}

fn bare(item: &Item) -> Option<Value> {
    let mut value = item.clone().into_value().ok()?;
    value.decor_mut().clear();
    Some(value)
}

pub(super) fn show_options(subtask: &Item) -> String {
    let lines = options(subtask).into_iter().map(|(key, value)| format!("{} = {value}", Key::new(key)));
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn write_options(subtask: &mut Item, typed: &str) -> Result<(), Problem> {
    let wanted: DocumentMut = typed.parse().map_err(|error: toml_edit::TomlError| Problem {
        line: error
            .span()
            .map(|span| typed.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1),
        ..Problem::in_file(
            "scorer options",
            format!("{}; write lines like match = \"overlap\"", error.message()),
        )
    })?;
    for (key, value) in wanted.iter().filter_map(|(key, item)| Some((key, bare(item)?))) {
        let is_kept =
            options(subtask).iter().any(|(old, was)| old == key && was.to_string() == value.to_string());
        if !is_kept {
            tables::set_inside(subtask, "scorer", key, Some(value));
        }
    }
    for (key, _) in options(subtask).iter().filter(|(key, _)| !wanted.contains_key(key)) {
        tables::set_inside(subtask, "scorer", key, None);
    }
    Ok(())
}
