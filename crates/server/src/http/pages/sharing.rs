//! A leaderboard elsewhere: in a paper, in a frame on another site, and as a badge.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use serde::Deserialize;

use super::assets;
use super::board_links::BoardAddress;
use super::frame::Frame;
use crate::app::App;
use crate::error::Result;
use crate::http::attachment::SVG;
use crate::http::routes::Routes;
use crate::service::columns::{self, BoardColumn};
use crate::service::leaderboards::{self, BoardQuery, Leaderboard};
use crate::service::paper::figure;
use crate::service::paper::participation::{self, Participation};
use crate::service::ranking_rule;
use crate::service::visit::{GoldPart, RoundView, Visit};
use crate::store::ids::TeamId;

/// The embedded board has no form, no script and nobody's secrets, so any site may frame it.
const EMBED_POLICY: &str = "default-src 'none'; style-src 'self'; form-action 'none'; base-uri 'none'";
const EMBEDDED_ROWS: usize = 10;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/leaderboards/{phase}/{subtask}/share", get(share))
        .add("/c/{slug}/leaderboards/{phase}/{subtask}/embed", get(embed))
        .add("/c/{slug}/leaderboards/{phase}/{subtask}/badge/{team}", get(badge))
}

#[derive(Template)]
#[template(path = "board/share.html")]
struct SharePage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    view: RoundView<'a>,
    here: BoardAddress<'a>,
    participation: Participation,
    embed: String,
    /// The address of a badge, and the Markdown that shows it.
    badge: Option<(String, String)>,
    is_own_badge: bool,
}

async fn share(
    frame: Frame,
    visit: Visit,
    Path((_, phase, subtask)): Path<(String, String, String)>,
    Query(query): Query<SharedQuery>,
) -> Result<Response> {
    let view = query.view(&visit, &phase, &subtask)?;
    let leader = query.first_rows(1);
    let leader = leaderboards::page(&visit, &phase, &subtask, &leader).await?.rows.pop();
    let (here, site) = (BoardAddress::of(&visit, &view), &visit.app.settings.public_url);
    let team = visit.team.as_ref().map(|team| team.id).or(leader.map(|row| row.team_id));
    let badge = team.map(|team| {
        let address = here.page(&format!("/badge/{team}"));
        let markdown = format!("[![Rank on the leaderboard]({site}{address})]({site}{})", here.page(""));
        (address, markdown)
    });
    let embed = format!(
        "<iframe src=\"{site}{}\" title=\"Leaderboard\" width=\"560\" height=\"520\"></iframe>",
        here.page("/embed")
    );
    let participation = participation::of_phase(&visit, &phase).await?;
    let is_own_badge = visit.team.is_some();
    frame.render(SharePage {
        frame: &frame,
        visit: &visit,
        view,
        here,
        participation,
        embed,
        badge,
        is_own_badge,
    })
}

#[derive(Deserialize)]
struct SharedQuery {
    track: Option<String>,
    board: Option<String>,
    limit: Option<usize>,
}

impl SharedQuery {
    fn view<'a>(&self, visit: &'a Visit, phase: &str, subtask: &str) -> Result<RoundView<'a>> {
        visit.round(phase, subtask)?.in_track(self.track.as_deref())?.on_board(self.board.as_deref())
    }

    fn first_rows(self, rows: usize) -> BoardQuery {
        BoardQuery { track: self.track, board: self.board, limit: Some(rows), ..BoardQuery::default() }
    }
}

#[derive(Template)]
#[template(path = "board/embed.html")]
struct EmbeddedBoard<'a> {
    visit: &'a Visit,
    view: RoundView<'a>,
    here: BoardAddress<'a>,
    stylesheet: String,
    column: Option<BoardColumn>,
    /// What ranks the rows, where that is not the column.
    ranked_by: Option<String>,
    /// `None` where visitors may not see it.
    board: Option<Leaderboard>,
}

/// As to a visitor, whoever asks: an organizer's browser must not show hidden scores inside another site.
async fn embed(
    State(app): State<App>,
    Path((slug, phase, subtask)): Path<(String, String, String)>,
    Query(query): Query<SharedQuery>,
) -> Result<Response> {
    let visit = Visit::open(&app, None, &slug).await?;
    let (view, rows) = (query.view(&visit, &phase, &subtask)?, query.limit.unwrap_or(EMBEDDED_ROWS));
    let query = query.first_rows(rows);
    let board = match view.disclosure.board {
        Some(_) => Some(leaderboards::page(&visit, &phase, &subtask, &query).await?),
        None => None,
    };
    let (here, stylesheet) = (BoardAddress::of(&visit, &view), assets::address("style.css"));
    let column = columns::leading(&view);
    let ranked_by = (!view.shows(view.ranked_by())).then(|| ranking_rule::criterion(&view));
    let html = EmbeddedBoard { visit: &visit, view, here, stylesheet, column, ranked_by, board }.render();
    let html = html.map_err(|error| anyhow::anyhow!("cannot render an embedded board: {error}"))?;
    Ok(([(header::CONTENT_SECURITY_POLICY, EMBED_POLICY)], Html(html)).into_response())
}

/// As to a visitor, like the embedded board.
async fn badge(
    State(app): State<App>,
    Path((slug, phase, subtask, team)): Path<(String, String, String, TeamId)>,
    Query(query): Query<SharedQuery>,
) -> Result<Response> {
    let visit = Visit::open(&app, None, &slug).await?;
    let view = query.view(&visit, &phase, &subtask)?;
    Ok(([(header::CONTENT_TYPE, SVG)], figure::badge(&visit, &view, team).await?).into_response())
}
