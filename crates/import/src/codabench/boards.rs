//! Version 2's `leaderboards`.

use std::collections::HashMap;

use crate::columns;
use crate::manifest::{Field, Table};
use crate::plan::{Board, Column, Computed, Counts, Operation};

const RULES: [(&str, Counts); 6] = [
    ("Add", Counts::Chosen),
    ("Add_And_Delete", Counts::Chosen),
    ("Add_And_Delete_Multiple", Counts::ChosenMany),
    ("Force_Last", Counts::Last),
    ("Force_Latest_Multiple", Counts::All),
    ("Force_Best", Counts::Best),
];
const OPERATIONS: [(&str, Operation); 5] = [
    ("avg", Operation::Mean),
    ("sum", Operation::Sum),
    ("min", Operation::Min),
    ("max", Operation::Max),
    ("avg_rank", Operation::MeanRank),
];

/// The first board's rule and `hidden` hold for the whole competition.
pub struct Boards {
    pub boards: Option<Vec<Board>>,
    pub counts: Counts,
    pub is_hidden: bool,
}

pub fn read(top: Table) -> Boards {
    let tables = top.tables("leaderboards");
    let first = tables.first().map(|(_, table)| *table);
    let counts =
        first.and_then(|table| choice(table.get("submission_rule")?, &RULES)).unwrap_or(Counts::Chosen);
    let is_hidden = first.is_some_and(|table| table.is_on("hidden"));

    let mut boards: Vec<Board> = Vec::new();
    for (_, table) in tables {
        let rule = table.get("submission_rule").filter(|field| choice(*field, &RULES) != Some(counts));
        if let Some(field) = rule {
            table.log.left_out(field.line, "submission_rule: the first leaderboard's rule holds for all.");
        }
        let hides_own = table.is_on("hidden") && !is_hidden;
        let Some(board) = read_board(table) else { continue };
        match boards.first_mut() {
            Some(first) if hides_own => {
                let message =
                    format!("The hidden leaderboard {:?} became hidden columns of the first.", board.title);
                table.log.changed(table.line, message);
                first
                    .columns
                    .extend(board.columns.into_iter().map(|column| Column { is_hidden: true, ..column }));
            }
            Some(_) => {
                let message = format!(
                    "Codabench showed only the first leaderboard. {:?} is shown too; remove it if that is not meant.",
                    board.title,
                );
                table.log.decide(table.line, message);
                boards.push(board);
            }
            None => boards.push(board),
        }
    }
    Boards { boards: columns::settle(boards, top), counts, is_hidden }
}

fn choice<T: Copy>(field: Field, choices: &[(&str, T)]) -> Option<T> {
    let word = field.line_of_text()?;
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word.replace(' ', "_")));
    chosen.map(|(_, value)| *value).or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        field.refuse(format!("{word:?} is none of {}", names.join(", ")))
    })
}

fn read_board(table: Table) -> Option<Board> {
    let mut found: Vec<(i64, String, Table)> = Vec::new();
    for (position, (_, column)) in (0..).zip(table.tables("columns")) {
        found.push((
            column.integer("index").unwrap_or(position),
            column.require("key")?.line_of_text()?,
            column,
        ));
    }
    found.sort_by_key(|(index, ..)| *index);
    let keys: HashMap<i64, &String> = found.iter().rev().map(|(index, key, _)| (*index, key)).collect();
    let columns: Vec<Column> =
        found.iter().map(|(_, key, column)| read_column(key, *column, &keys)).collect();

    let ranked_by = match table.get("primary_index") {
        Some(field) => {
            keys.get(&field.integer()?).copied().or_else(|| field.refuse("no column has this index"))?
        }
        None => keys.get(&0).copied().or(found.first().map(|(_, key, _)| key))?,
    };
    let title = table.line_of_text("title").unwrap_or_else(|| "Results".to_owned());
    table.finish(&["index", "key"]);
    Some(Board { title, columns, ranked_by: ranked_by.clone() })
}

fn read_column(key: &str, table: Table, keys: &HashMap<i64, &String>) -> Column {
    let indexes = table.get("computation_indexes").map(Field::words).unwrap_or_default();
    let computed = table.get("computation").and_then(|field| {
        let operation = choice(field, &OPERATIONS)?;
        let difference = match operation {
            Operation::MeanRank => "ranks tied scores 1, 1, 2, where Codabench ranked them 1.5, 1.5, 3",
            _ => "has no value unless all its inputs have one; Codabench used those that there were",
        };
        table.log.changed(field.line, format!("The column {key:?} {difference}."));
        let inputs = indexes.iter().map(|index| keys.get(&index.parse().ok()?).map(|key| (*key).clone()));
        Some(Computed {
            operation,
            inputs: inputs.collect::<Option<_>>().unwrap_or_default(),
            weights: Vec::new(),
        })
    });
    let column = Column {
        key: key.to_owned(),
        line: table.line,
        title: table.line_of_text("title").unwrap_or_else(|| key.to_owned()),
        decimals: table.integer("precision").unwrap_or(2).clamp(0, 10),
        group: None,
        is_hidden: table.is_on("hidden"),
        is_lower_better: columns::is_ascending(table.get("sorting")),
        computed,
    };
    table.finish(&[]);
    column
}
