//! A phase's `overall` as one field: `mean`, `mean_rank`, or weights such as `tags = 2, relations = 0.5`.

use toml_edit::{InlineTable, Item, Value};

pub(super) fn show(phase: &Item) -> String {
    let Some(overall) = phase.get("overall") else { return String::new() };
    let Some(weights) = overall.get("weights").and_then(Item::as_table_like) else {
        return overall.as_str().unwrap_or_default().trim().to_lowercase();
    };
    let weights = weights
        .iter()
        .filter_map(|(id, weight)| Some(format!("{id} = {}", weight.as_value()?.clone().decorated("", ""))));
    let text = weights.collect::<Vec<_>>().join(", ");
    if text.is_empty() { "mean".to_owned() } else { text }
}

/// What is no list of weights is written as text, for the definition's parser to judge.
pub(super) fn value(typed: &str) -> Value {
    match format!("{{ {typed} }}").parse::<Value>() {
        Ok(weights) => InlineTable::from_iter([("weights", weights)]).into(),
        Err(_) => typed.into(),
    }
}

/// Follows a subtask's new id, or its removal.
pub(super) fn replace_subtask(phase: &mut Item, old: &str, new: Option<&str>) {
    // Asked first, because `get_mut` makes what it does not find.
    if !weighted(phase).iter().any(|id| id == old) {
        return;
    }
    let Some(weights) = phase["overall"]["weights"].as_table_like_mut() else { return };
    if let (Some(weight), Some(new)) = (weights.remove(old), new) {
        weights.insert(new, weight);
    }
}

pub(super) fn weighted(phase: &Item) -> Vec<String> {
    let weights = phase.get("overall").and_then(|overall| overall.get("weights")?.as_table_like());
    weights.into_iter().flat_map(|weights| weights.iter()).map(|(id, _)| id.to_owned()).collect()
}
