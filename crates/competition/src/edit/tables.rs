//! Changes to TOML tables that leave the text around them alone, whether a table is written with a
//! header, inline or with dotted keys.

use toml_edit::{DocumentMut, InlineTable, Item, Table, Value};

use super::overall;

/// The tables of a list such as `[[phases]]`.
pub(super) fn all<'a>(document: &'a DocumentMut, list: &str) -> impl Iterator<Item = &'a Item> + use<'a> {
    let list = document.get(list);
    (0..).map_while(move |position: usize| list?.get(position))
}

pub(super) fn id_of(table: &Item) -> Option<&str> {
    Some(table.get("id")?.as_str()?.trim())
}

pub(super) fn position(document: &DocumentMut, list: &str, id: &str) -> Option<usize> {
    all(document, list).position(|table| id_of(table) == Some(id))
}

pub(super) fn push(document: &mut DocumentMut, list: &str, table: Item) {
    let Item::Table(table) = table else { return };
    match document.entry(list).or_insert_with(toml_edit::array) {
        Item::ArrayOfTables(tables) => tables.push(table),
        Item::Value(Value::Array(tables)) => tables.push(table.into_inline_table()),
        _ => {}
    }
}

pub(super) fn remove(document: &mut DocumentMut, list: &str, id: &str) {
    let Some(position) = position(document, list, id) else { return };
    match &mut document[list] {
        Item::ArrayOfTables(tables) => drop(tables.remove(position)),
        Item::Value(Value::Array(tables)) => drop(tables.remove(position)),
        _ => {}
    }
}

/// Sets or removes a key. A replaced value keeps its spacing and the comment after it.
pub(super) fn set(table: &mut Item, key: &str, value: Option<Value>) {
    let Some(keys) = table.as_table_like_mut() else { return };
    match (keys.get_mut(key).and_then(Item::as_value_mut), value) {
        (Some(old), Some(mut new)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
            return;
        }
        (None, Some(new)) => keys.insert(key, new.into()),
        (_, None) => keys.remove(key),
    };
    respace(table);
}

/// The last value of a one-line table owns the space before the brace.
fn respace(table: &mut Item) {
    if let Some(inline) = table.as_inline_table_mut().filter(|inline| !inline.to_string().contains('\n')) {
        inline.fmt();
    }
}

/// Sets or removes a key of an inner table, which exists just as long as it has keys.
pub(super) fn set_inside(table: &mut Item, inner: &str, key: &str, value: Option<Value>) {
    match table.get(inner) {
        // `quota = false` is shown as three limits that are each `false`, so it becomes those.
        Some(item) if item.is_bool() => {
            let limits = InlineTable::from_iter(["total", "per_day", "per_week"].map(|limit| (limit, false)));
            set(table, inner, Some(limits.into()));
        }
        Some(_) => {}
        None => set(table, inner, Some(InlineTable::new().into())),
    }
    set(&mut table[inner], key, value);
    if is_empty(&table[inner]) {
        set(table, inner, None);
    }
}

fn is_empty(table: &Item) -> bool {
    table.as_table_like().is_none_or(|keys| keys.is_empty())
}

pub(super) fn override_of<'a>(phase: &'a Item, subtask: &str) -> Option<&'a Item> {
    phase.get("overrides")?.get(subtask)
}

/// An empty table removes the override.
pub(super) fn set_override(phase: &mut Item, subtask: &str, own: Item) {
    if is_empty(&own) {
        if override_of(phase, subtask).is_some() {
            set_inside(phase, "overrides", subtask, None);
        }
        return;
    }
    if override_of(phase, subtask).is_some() {
        phase["overrides"][subtask] = own;
        return;
    }
    if phase.get("overrides").is_none()
        && let Some(keys) = phase.as_table_like_mut()
    {
        let mut overrides = Table::new();
        overrides.set_implicit(true);
        keys.insert("overrides", overrides.into());
    }
    if let Some(overrides) = phase["overrides"].as_table_like_mut() {
        overrides.insert(subtask, own);
    }
    respace(&mut phase["overrides"]);
}

fn listed_subtasks(phase: &Item) -> Option<Vec<String>> {
    let listed = phase.get("subtasks")?.as_value()?;
    let values = listed.as_array().map_or_else(|| vec![listed], |values| values.iter().collect());
    Some(values.into_iter().filter_map(Value::as_str).map(|id| id.trim().to_owned()).collect())
}

/// Their weights in the overall leaderboard go too.
pub(super) fn drop_unlisted_overrides(phase: &mut Item) {
    let Some(listed) = listed_subtasks(phase) else { return };
    for id in overall::weighted(phase).iter().filter(|id| !listed.contains(id)) {
        overall::replace_subtask(phase, id, None);
    }
    let overrides = phase.get("overrides").and_then(Item::as_table_like);
    let overridden =
        overrides.into_iter().flat_map(|overrides| overrides.iter()).map(|(id, _)| id.to_owned());
    for id in overridden.filter(|id| !listed.contains(id)).collect::<Vec<_>>() {
        set_override(phase, &id, Item::None);
    }
}

/// Follows a subtask's new id, or its removal, through every phase.
pub(super) fn replace_subtask(document: &mut DocumentMut, old: &str, new: Option<&str>) {
    for position in 0..all(document, "phases").count() {
        let phase = &mut document["phases"][position];
        if let Some(listed) = listed_subtasks(phase).filter(|listed| listed.iter().any(|id| id == old)) {
            let ids = listed.iter().filter_map(|id| if id == old { new } else { Some(id.as_str()) });
            set(phase, "subtasks", Some(Value::from_iter(ids)));
        }
        overall::replace_subtask(phase, old, new);
        if let Some(own) = override_of(phase, old).cloned() {
            if let Some(new) = new {
                set_override(phase, new, own);
            }
            set_override(phase, old, Item::None);
        }
    }
}
