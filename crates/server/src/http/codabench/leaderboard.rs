//! The first boards of a phase's subtasks as one table, with a row for each upload.

use std::collections::HashMap;

use axum::Json;
use axum::extract::{Path, Query, State};
use serde_json::{Value, json};

use super::competitions::describe_task;
use super::submissions::describe_scores;
use super::{Answer, number};
use crate::app::App;
use crate::error::Result;
use crate::http::extract::Caller;
use crate::service::columns::{self, BoardColumn};
use crate::service::leaderboards::{self, BoardRow, ExportQuery, TrackQuery};
use crate::service::numbering;

pub async fn of_phase(
    State(app): State<App>,
    caller: Result<Caller>,
    Path(segment): Path<String>,
    Query(TrackQuery { track }): Query<TrackQuery>,
) -> Answer {
    let id = number(&segment)?;
    let (visit, phase) = numbering::phase(&app, caller?.0, id).await?;
    let mut views = visit.rounds_of(&phase)?;
    // Where none is open to the caller, the first says so.
    if views.iter().any(|view| view.disclosure.is_audience) {
        views.retain(|view| view.disclosure.is_audience);
    }
    let query = ExportQuery { track, ..ExportQuery::default() };
    let (mut tasks, mut primary_index) = (Vec::new(), None);
    let (mut rows, mut positions) = (Vec::<(BoardRow, Vec<Value>)>::new(), HashMap::new());
    for view in &views {
        let (view, board) = leaderboards::export(&visit, &phase, &view.subtask.id, &query).await?;
        let shown = columns::shown(&view);
        primary_index.get_or_insert(shown.iter().position(|column| column.measure == view.ranked_by().name));
        for row in board.rows {
            let scores = describe_scores(&view, &shown, row.entry, &row.scores, |column| column.decimals);
            let position = *positions.entry(row.submission).or_insert(rows.len());
            match rows.get_mut(position) {
                Some((_, known)) => known.extend(scores),
                None => rows.push((row, scores)),
            }
        }
        let mut task = describe_task(&view);
        task["colWidth"] = shown.len().into();
        task["columns"] = shown.iter().enumerate().map(describe_column).collect();
        tasks.push(task);
    }
    let public = visit.definition().questions.iter().filter(|question| question.public);
    let questions: Vec<_> = public.map(|question| [&question.id, &question.label]).collect();
    let title = views.first().and_then(|view| view.layout).map_or("Results", |board| &board.title);
    Ok(Json(json!({
        "id": id, "title": title, "primary_index": primary_index.flatten().unwrap_or(0), "tasks": tasks,
        "fact_sheet_keys": (!questions.is_empty()).then_some(questions), "count": rows.len(),
        "submissions": rows.into_iter().map(describe_row).collect::<Vec<_>>(),
    })))
}

fn describe_column((index, column): (usize, &BoardColumn)) -> Value {
    json!({
        "id": index + 1, "index": index, "key": column.measure, "title": column.heading(),
        "sorting": if column.higher_is_better { "desc" } else { "asc" },
        "precision": column.decimals, "hidden": column.hidden,
    })
}

fn describe_row((row, scores): (BoardRow, Vec<Value>)) -> Value {
    json!({
        "id": row.submission, "owner": row.team, "organization": null, "created_when": row.submitted_at,
        "fact_sheet_answers": row.answers, "scores": scores,
    })
}
