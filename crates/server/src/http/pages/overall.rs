//! The leaderboard across a phase's subtasks.

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::get;
use serde::Deserialize;
use tallyard_competition::Phase;

use super::board_links::BoardAddress;
use super::frame::Frame;
use super::pager::Pager;
use crate::error::Result;
use crate::http::routes::Routes;
use crate::service::leaderboards::DEFAULT_ROWS;
use crate::service::overall::{self, OverallBoard, OverallRow};
use crate::service::visit::{GoldPart, Visit};

pub fn routes() -> Routes {
    Routes::default().add("/c/{slug}/leaderboards/{phase}", get(show))
}

#[derive(Deserialize)]
struct OverallQuery {
    track: Option<String>,
    #[serde(default)]
    offset: usize,
}

#[derive(Template)]
#[template(path = "board/overall.html")]
struct OverallPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    phase: &'a Phase,
    here: BoardAddress<'a>,
    board: &'a OverallBoard,
    rows: Vec<&'a OverallRow>,
    pager: Pager,
    teams_see_board: bool,
}

async fn show(
    frame: Frame,
    visit: Visit,
    Path((_, phase)): Path<(String, String)>,
    Query(query): Query<OverallQuery>,
) -> Result<Response> {
    let board = overall::board(&visit, &phase, query.track.as_deref()).await?;
    let track = board.track.as_deref().unwrap_or_default();
    frame.render(OverallPage {
        frame: &frame,
        visit: &visit,
        phase: visit.phase(&phase)?,
        here: BoardAddress { visit: &visit, phase: &phase, subtask: None, track, board: "" },
        board: &board,
        rows: board.rows.iter().skip(query.offset).take(DEFAULT_ROWS).collect(),
        pager: Pager::by_offset(&frame, query.offset, DEFAULT_ROWS, board.rows.len()),
        teams_see_board: visit.rounds_of(&phase)?.iter().all(|view| view.teams_see_board),
    })
}
