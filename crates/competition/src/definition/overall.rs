//! A phase's `overall` key.

use std::collections::BTreeMap;

use super::section::Field;
use super::{Round, Subtask};
use crate::rules::overall::Overall;
use crate::wording::{quoted, suggestion};

const WEIGHT_LIMIT: f64 = 1_000_000.0;

pub(super) fn read(field: Field, rounds: &[Round], subtasks: &[Subtask]) -> Option<Overall> {
    let overall = if field.is_table() {
        Overall::Mean(read_weights(field, rounds)?)
    } else if field.choice(&[("mean", true), ("mean_rank", false)])? {
        Overall::Mean(BTreeMap::new())
    } else {
        Overall::MeanRank
    };
    for round in rounds {
        let subtask = subtasks.iter().find(|subtask| subtask.id == round.subtask)?;
        let mut measures = subtask.scorer.measures().iter();
        let primary = match subtask.boards.first() {
            Some(board) if board.hides(&board.ranked_by.name) => {
                return field.refuse(format!(
                    "subtask {} is ranked by a hidden column, which an overall board would show",
                    quoted(&subtask.id)
                ));
            }
            Some(board) => &board.ranked_by,
            None if overall == Overall::MeanRank => continue,
            None => measures.find(|measure| round.public_part.is_none() || !measure.whole_set_only)?,
        };
        if !primary.higher_is_better && overall != Overall::MeanRank {
            return field.refuse(format!(
                "subtask {} is ranked by {}, where lower is better, so a mean would reward errors; \
                 use \"mean_rank\"",
                quoted(&subtask.id),
                primary.name,
            ));
        }
    }
    Some(overall)
}

fn read_weights(field: Field, rounds: &[Round]) -> Option<BTreeMap<String, f64>> {
    const EXAMPLE: &str = "{ SUBTASK = 2 }";
    let ids: Vec<&str> = rounds.iter().map(|round| round.subtask.as_str()).collect();
    let table = field.section("{ weights = { SUBTASK = 2 } }")?.allow(&["weights"], |_| None);
    let read = |weight: Field| {
        if !ids.contains(&weight.key) {
            return weight
                .refuse(format!("this phase has no such subtask; {}", suggestion(weight.key, &ids)));
        }
        Some((weight.key.to_owned(), weight.between_zero_and(WEIGHT_LIMIT)?))
    };
    Some(table.require("weights", EXAMPLE)?.section(EXAMPLE)?.fields().filter_map(read).collect())
}
