//! The official results beside the board of later entries, and the other way round.

use askama::Template;

use super::frame;
use crate::error::Result;
use crate::service::columns::{self, BoardColumn};
use crate::service::leaderboards::{self, BoardQuery, Leaderboard};
use crate::service::visit::{RoundView, Visit};

const ROWS: usize = 10;

#[derive(Template)]
#[template(path = "beside.html")]
pub struct Beside {
    title: &'static str,
    explanation: &'static str,
    address: String,
    column: Option<BoardColumn>,
    board: Leaderboard,
}

impl Beside {
    /// `None` if the round has no such companion, or the visitor may not see that one's board.
    pub async fn of(visit: &Visit, view: &RoundView<'_>) -> Result<Option<Self>> {
        let (title, explanation, phase) = match (&view.round.follows, visit.definition().follower(view.round))
        {
            (Some(official), _) => {
                ("Official results", "These are the campaign's own, and are frozen.", official)
            }
            (None, Some(later)) => {
                ("Later entries", "These came after the campaign, and are not official.", &later.phase)
            }
            (None, None) => return Ok(None),
        };
        let subtask = &view.subtask.id;
        let other = visit.round(phase, subtask)?.on_board(Some(view.board_id()))?;
        if other.disclosure.board.is_none() {
            return Ok(None);
        }
        let query = BoardQuery {
            track: Some(view.track_id().to_owned()),
            board: Some(view.board_id().to_owned()),
            limit: Some(ROWS),
            ..BoardQuery::default()
        };
        let board = leaderboards::page(visit, phase, subtask, &query).await?;
        let path = format!("/c/{}/leaderboards/{phase}/{subtask}", visit.competition.slug);
        let address = frame::address(&path, [("track", view.track_id()), ("board", view.board_id())]);
        Ok((board.total > 0).then_some(Self {
            title,
            explanation,
            address,
            column: columns::leading(&other),
            board,
        }))
    }
}
