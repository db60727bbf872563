//! Leaderboards, by phase and subtask.

use std::cmp::Reverse;

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::get;
use tallyard_competition::{Audience, Phase};
use tallyard_scorer::Scorer;

use super::beside::Beside;
use super::board_links::BoardAddress;
use super::format::MAIN_MEASURES;
use super::frame::{self, Frame};
use super::link::Link;
use super::pager::Pager;
use super::rules;
use crate::error::{Error, Result};
use crate::http::routes::Routes;
use crate::service::columns::{self, BoardColumn};
use crate::service::leaderboards::{self, BoardQuery, BoardRow, DEFAULT_ROWS, Leaderboard, MOST_ROWS};
use crate::service::paper::axis::{Axis, Whisker};
use crate::service::ranking_rule;
use crate::service::visit::{GoldPart, RoundView, Visit};
use crate::store::ids::EntryId;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/leaderboards", get(show_current))
        .add("/c/{slug}/leaderboards/{phase}/{subtask}", get(show_round))
}

#[derive(Template)]
#[template(path = "leaderboard.html")]
struct LeaderboardPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    view: RoundView<'a>,
    phase: &'a Phase,
    here: BoardAddress<'a>,
    phases: Vec<Link>,
    subtasks: Vec<Link>,
    tracks: Vec<Link>,
    boards: Vec<Link>,
    beside: Option<Beside>,
    /// `None` where it is not for this visitor.
    shown: Option<Shown>,
}

struct Shown {
    board: Leaderboard,
    columns: Vec<Column>,
    ranking: BoardColumn,
    tested: BoardColumn,
    /// The rank of the visitor's team, and the address of its row.
    own: Option<(u32, String)>,
    /// The first row of the visitor's team on this page.
    own_entry: Option<EntryId>,
    pager: Pager,
    /// For the intervals of this page's rows.
    scale: Axis,
}

struct Column {
    content: BoardColumn,
    /// Whether it ranks the rows.
    is_main: bool,
    is_before_intervals: bool,
    /// Sorts by this column, or the other way round if it is sorted by already.
    address: String,
    /// As `aria-sort` names it.
    order: Option<&'static str>,
}

/// Shows the round that opened last, among those whose leaderboard the visitor can see.
async fn show_current(frame: Frame, visit: Visit, Query(query): Query<BoardQuery>) -> Result<Response> {
    let now = visit.now.timestamp();
    let current = visit.rounds().min_by_key(|view| {
        (view.window.opens > now, view.disclosure.board.is_none(), Reverse(view.window.opens))
    });
    show(frame, &visit, current.ok_or_else(|| Error::not_found("leaderboard here"))?, &query).await
}

async fn show_round(
    frame: Frame,
    visit: Visit,
    Path((_, phase, subtask)): Path<(String, String, String)>,
    Query(query): Query<BoardQuery>,
) -> Result<Response> {
    show(frame, &visit, visit.round(&phase, &subtask)?, &query).await
}

async fn show(frame: Frame, visit: &Visit, view: RoundView<'_>, query: &BoardQuery) -> Result<Response> {
    let phase = visit.phase(&view.round.phase)?;
    let view = view.in_track(query.track.as_deref())?.on_board(query.board.as_deref())?;
    let beside = Beside::of(visit, &view).await?;
    let here = BoardAddress::of(visit, &view);
    let (frame, shown) = match leaderboards::page(visit, &phase.id, &view.subtask.id, query).await {
        Ok(board) => {
            let own = own_row(visit, &view, &here.path()).await?;
            let of_groups = measures_of_groups(&view.subtask.scorer);
            let columns =
                columns::shown(&view).into_iter().map(|content| column(&frame, &view, query, content));
            let mut columns: Vec<Column> = columns
                .enumerate()
                .filter(|(index, column)| {
                    *index < MAIN_MEASURES
                        || view.layout.is_some()
                        || column.order.is_some()
                        || of_groups.contains(&&column.content.measure)
                        || shows_all(&frame)
                })
                .map(|(_, column)| column)
                .collect();
            // An organizer's columns stay together under their headings.
            let before_intervals =
                if view.layout.is_some() { columns.last_mut() } else { columns.first_mut() };
            if let Some(column) = before_intervals {
                column.is_before_intervals = true;
            }
            let team = visit.team.as_ref().map(|team| team.id);
            let own_entry = board.rows.iter().find(|row| Some(row.team_id) == team).map(|row| row.entry);
            let limit = query.limit.unwrap_or(DEFAULT_ROWS).clamp(1, MOST_ROWS);
            let pager = Pager::by_offset(&frame, query.offset.unwrap_or(0), limit, board.total);
            let scale = Axis::over(board.rows.iter().filter_map(|row| row.interval), 100.0);
            let (ranking, tested) = (columns::ranking(&view), columns::tested(&view));
            (frame, Some(Shown { board, columns, ranking, tested, own, own_entry, pager, scale }))
        }
        Err(error) => (frame.refused("board", Vec::new(), error)?, None),
    };
    let (phases, subtasks, tracks) = (here.phases(), here.subtasks(), here.tracks());
    frame.render(LeaderboardPage {
        frame: &frame,
        visit,
        view,
        phase,
        here,
        phases,
        subtasks,
        tracks,
        boards: here.boards(),
        beside,
        shown,
    })
}

/// Folds and corpora are the point of a task that has them, so they are shown unasked.
fn measures_of_groups(scorer: &Scorer) -> Vec<&String> {
    const MOST_GROUPS: usize = 10;
    let folds = scorer.folds().into_iter().flat_map(|folds| {
        folds.each.iter().take(MOST_GROUPS).map(|(_, name)| name).chain([&folds.mean, &folds.spread])
    });
    folds
        .chain(scorer.corpora().iter().take(MOST_GROUPS).filter_map(|corpus| corpus.measures.first()))
        .collect()
}

async fn own_row(visit: &Visit, view: &RoundView<'_>, board: &str) -> Result<Option<(u32, String)>> {
    let Some(team) = &visit.team else { return Ok(None) };
    Ok(leaderboards::place_of(visit, view, team.id, None).await?.and_then(|place| {
        let offset = place.index - place.index % DEFAULT_ROWS;
        let offset = if offset == 0 { String::new() } else { offset.to_string() };
        Some((
            place.rank?,
            frame::address(
                board,
                [("track", view.track_id()), ("board", view.board_id()), ("offset", offset.as_str())],
            ) + "#own-team",
        ))
    }))
}

fn shows_all(frame: &Frame) -> bool {
    frame.parameter("measures") == Some("all")
}

fn column(frame: &Frame, view: &RoundView<'_>, query: &BoardQuery, content: BoardColumn) -> Column {
    let is_sorted = *query.sort.as_ref().unwrap_or(&view.ranked_by().name) == content.measure;
    let reverse = if is_sorted && !query.reverse { "true" } else { "" };
    Column {
        is_main: content.measure == view.ranked_by().name,
        is_before_intervals: false,
        address: frame.with_query(&[("sort", &content.measure), ("reverse", reverse), ("offset", "")]),
        order: is_sorted.then_some(if content.higher_is_better == query.reverse {
            "ascending"
        } else {
            "descending"
        }),
        content,
    }
}

impl Shown {
    /// The headings above the columns' own, each with the number of columns that it spans. Empty without any.
    fn groups(&self) -> Vec<(Option<&str>, usize)> {
        let runs = self.columns.chunk_by(|left, right| left.content.group == right.content.group);
        let groups: Vec<_> = runs.map(|run| (run[0].content.group.as_deref(), run.len())).collect();
        if groups.iter().any(|(group, _)| group.is_some()) { groups } else { Vec::new() }
    }

    fn whisker(&self, row: &BoardRow) -> Option<Whisker> {
        let score = row.scores.get(&self.board.significance.as_ref()?.measure)?;
        Some(self.scale.whisker(score, row.interval?))
    }

    fn is_pending(&self) -> bool {
        self.board.significance.as_ref().is_some_and(|significance| significance.pending)
    }
}

impl LeaderboardPage<'_> {
    fn analysis(&self) -> String {
        let path =
            format!("/c/{}/analysis/{}/{}", self.visit.competition.slug, self.phase.id, self.view.subtask.id);
        frame::address(&path, [("track", self.here.track)])
    }

    /// The row against the best other one.
    fn comparison(&self, row: &BoardRow) -> String {
        let (path, entry) = (self.here.path() + "/compare", row.entry.to_string());
        frame::address(&path, [("track", self.here.track), ("board", self.here.board), ("a", entry.as_str())])
    }

    /// The address of this page with all measures, or else with only the main ones again.
    fn other_width(&self) -> String {
        self.frame.with_query(&[("measures", if shows_all(self.frame) { "" } else { "all" })])
    }

    fn is_own(&self, row: &BoardRow) -> bool {
        self.visit.team.as_ref().is_some_and(|team| team.id == row.team_id)
    }

    /// The primary score in per cent, where it is a fraction and more is better.
    fn bar(&self, row: &BoardRow) -> Option<f64> {
        let primary = self.view.ranked_by();
        let score = row.scores.get(&primary.name)?;
        (primary.higher_is_better && (0.0..=1.0).contains(&score)).then_some(100.0 * score)
    }

    fn ranking_rule(&self) -> String {
        ranking_rule::in_full(self.visit, &self.view)
    }

    /// How many places a row has risen from the public part to the private part.
    fn rise(&self, row: &BoardRow) -> Option<i64> {
        Some(i64::from(row.public_rank?) - i64::from(row.rank?))
    }

    fn question_label<'q>(&'q self, id: &'q str) -> &'q str {
        let mut questions = self.visit.definition().questions.iter();
        questions.find(|question| question.id == id).map_or(id, |question| &question.label)
    }

    fn release(&self) -> String {
        rules::release(self.visit, &self.view)
    }
}
