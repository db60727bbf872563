//! Version 1's `leaderboard`.

use std::cmp::Reverse;

use crate::columns;
use crate::manifest::{Field, Table, one_line};
use crate::plan::{Board, Column, Computed, Operation};

const MAX_WEIGHT: f64 = 1e6;

struct Placed {
    rank: i64,
    /// The column with the highest ranks its board.
    selection: i64,
    column: Column,
}

pub fn read(top: Table) -> Option<Vec<Board>> {
    let section = top.require("leaderboard")?.table()?;
    let mut declared: Vec<(i64, &str, String)> = Vec::new();
    for (position, (field, table)) in (1..).zip(section.tables("leaderboards")) {
        let title = table.line_of_text("label").unwrap_or_else(|| one_line(field.key));
        declared.push((table.integer("rank").unwrap_or(position), field.key, title));
    }
    declared.sort_by_key(|(rank, ..)| *rank);

    let mut found: Vec<(String, Vec<Placed>)> =
        declared.iter().map(|(.., title)| (title.clone(), Vec::new())).collect();
    for (position, (field, table)) in (1..).zip(section.tables("columns")) {
        let label = table.get("leaderboard").and_then(label_of);
        let by_key = declared.iter().position(|(_, key, _)| Some(*key) == label.as_deref());
        let board = match label {
            Some(label) => {
                found.iter().position(|(title, _)| title.eq_ignore_ascii_case(&label)).or(by_key).ok_or(label)
            }
            None => found.first().map(|_| 0).ok_or_else(|| "Results".to_owned()),
        };
        let board = board.unwrap_or_else(|title| {
            found.push((title, Vec::new()));
            found.len() - 1
        });
        let (rank, selection) =
            (table.integer("rank").unwrap_or(position), table.integer("selection_default").unwrap_or(0));
        found[board].1.extend(read_column(field, table).map(|column| Placed { rank, selection, column }));
    }
    section.finish(&["column_groups"]);

    let boards = found.into_iter().filter_map(|(title, mut columns)| {
        columns.sort_by_key(|placed| placed.rank);
        let ranked_by = columns.iter().min_by_key(|placed| Reverse(placed.selection))?.column.key.clone();
        let title = if title.is_empty() { "Results".to_owned() } else { title };
        Some(Board { title, ranked_by, columns: columns.into_iter().map(|placed| placed.column).collect() })
    });
    columns::settle(boards.collect(), section)
}

/// Of an alias to a board or a group, or of its name as text.
fn label_of(field: Field) -> Option<String> {
    match field.as_table() {
        Some(table) => table.line_of_text("label"),
        None => field.line_of_text(),
    }
}

fn read_column(field: Field, table: Table) -> Option<Column> {
    let key = one_line(field.key);
    let is_lower_better = columns::is_ascending(table.get("sort"));
    let computed = match table.get("computed") {
        Some(computed) => Some(read_computed(&key, computed.table()?, is_lower_better)?),
        None => None,
    };
    let column = Column {
        line: table.line,
        title: table.line_of_text("label").unwrap_or_else(|| key.clone()),
        // CodaLab shows one decimal where it cannot read the format.
        decimals: table
            .get("numeric_format")
            .map_or(2, |format| format.as_integer().unwrap_or(1))
            .clamp(1, 10),
        group: table.get("column_group").and_then(label_of),
        is_hidden: table.is_on("hidden"),
        is_lower_better,
        computed,
        key,
    };
    table.finish(&[]);
    Some(column)
}

fn read_computed(key: &str, table: Table, is_lower_better: bool) -> Option<Computed> {
    let name = table.require("operation")?.line_of_text()?;
    let operation = match name.to_ascii_lowercase().as_str() {
        "avg" => Operation::MeanRank,
        "mrr" => Operation::MeanReciprocalRank,
        _ => {
            table
                .log
                .left_out(table.line, format!("The column {key:?}: CodaLab computes nothing for {name:?}."));
            return None;
        }
    };
    if operation == Operation::MeanRank && !is_lower_better {
        let message = format!(
            "The column {key:?} is the mean of ranks, as on CodaLab, so lower is better. If you meant the mean of \
             the scores, make it a measure with `mean`."
        );
        table.log.decide(table.line, message);
    }
    let inputs = table.require("fields")?.words();
    let Some(field) = table.get("weights").filter(|_| operation == Operation::MeanRank) else {
        return Some(Computed { operation, inputs, weights: Vec::new() });
    };
    let weight = |word: &String| word.parse().ok().filter(|weight| (0.0..=MAX_WEIGHT).contains(weight));
    match field.words().iter().map(weight).collect::<Option<Vec<f64>>>() {
        Some(weights) if weights.len() == inputs.len() => Some(Computed { operation, inputs, weights }),
        _ => field.refuse(format!("expected {} numbers from 0 up, one for each field", inputs.len())),
    }
}
