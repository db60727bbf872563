//! Making either platform's boards fit for a competition.

use std::collections::{HashMap, HashSet};

use crate::manifest::{Field, Table};
use crate::plan::{Board, Column};
use crate::report::Log;

const MAX_BOARDS: usize = 50;
const MAX_COLUMNS: usize = 1000;
const MAX_KEY_CHARACTERS: usize = 200;

pub fn is_ascending(field: Option<Field>) -> bool {
    let Some((field, word)) = field.and_then(|field| Some((field, field.line_of_text()?))) else {
        return false;
    };
    match word.to_ascii_lowercase().as_str() {
        "asc" | "ascending" => true,
        "desc" | "descending" => false,
        _ => field.refuse(format!("expected asc or desc, found {word:?}")).unwrap_or(false),
    }
}

/// Leaves out the columns that could have no value, and makes a key mean the same on every board.
pub fn settle(mut boards: Vec<Board>, top: Table) -> Option<Vec<Board>> {
    let log = top.log;
    let all = || boards.iter().flat_map(|board| &board.columns);
    if boards.len() > MAX_BOARDS || all().count() > MAX_COLUMNS {
        return log.refuse(
            top.line,
            format!("there may be {MAX_BOARDS} leaderboards, and {MAX_COLUMNS} columns in all"),
        );
    }
    if let Some(column) = all().find(|column| !(1..=MAX_KEY_CHARACTERS).contains(&column.key.chars().count()))
    {
        return log
            .refuse(column.line, format!("a column's key has from 1 to {MAX_KEY_CHARACTERS} characters"));
    }
    let mut firsts: HashMap<String, Column> = HashMap::new();
    for column in all() {
        let first = firsts.entry(column.key.clone()).or_insert_with(|| column.clone());
        first.is_hidden &= column.is_hidden;
    }
    let measures = computable(&firsts);
    for board in &mut boards {
        let mut seen = HashSet::new();
        board.columns.retain_mut(|column| {
            let first = &firsts[&column.key];
            (column.is_lower_better, column.computed) = (first.is_lower_better, first.computed.clone());
            column.is_hidden == first.is_hidden
                && seen.insert(column.key.clone())
                && has_value(column, &measures, log)
        });
        if let Some(first) = board.columns.first()
            && board.columns.iter().all(|column| column.key != board.ranked_by)
        {
            board.ranked_by = first.key.clone();
        }
    }
    boards.retain(|board| !board.columns.is_empty());
    if boards.is_empty() {
        return log.refuse(
            top.line,
            "there is no leaderboard with a column, so the program's scores have no names",
        );
    }
    Some(boards)
}

/// The keys of the program's own scores, and of all that can be made of those.
fn computable(columns: &HashMap<String, Column>) -> HashSet<&str> {
    let mut known = HashSet::new();
    loop {
        let before = known.len();
        for column in columns.values().filter(|column| !column.is_made_of_ranks()) {
            if is_made_of(column, &known) {
                known.insert(column.key.as_str());
            }
        }
        if known.len() == before {
            return known;
        }
    }
}

fn is_made_of(column: &Column, known: &HashSet<&str>) -> bool {
    column.computed.as_ref().is_none_or(|computed| {
        !computed.inputs.is_empty() && computed.inputs.iter().all(|input| known.contains(input.as_str()))
    })
}

fn has_value(column: &Column, measures: &HashSet<&str>, log: &Log) -> bool {
    let has_value = is_made_of(column, measures);
    if !has_value {
        let message = format!(
            "The column {:?} is left out: it is computed from columns that are missing, are ranks, or depend on it. \
             Add it again with the right ones.",
            column.key,
        );
        log.decide(column.line, message);
    }
    has_value
}
