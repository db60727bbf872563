//! Leaderboards, by phase and subtask.

use std::cmp::Reverse;

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::get;
use tallyard_competition::{Audience, Counts, Phase};
use tallyard_scorer::{Measure, Scorer};

use super::beside::Beside;
use super::board_links::BoardAddress;
use super::format::MAIN_MEASURES;
use super::frame::{self, Frame};
use super::link::Link;
use super::pager::Pager;
use super::rules;
use crate::error::{Error, Result};
use crate::http::routes::Routes;
use crate::service::leaderboards::{self, BoardQuery, BoardRow, DEFAULT_ROWS, Leaderboard, MOST_ROWS};
use crate::service::paper::axis::{Axis, Whisker};
use crate::service::visit::{GoldPart, RoundView, Visit};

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
    beside: Option<Beside>,
    /// `None` where it is not for this visitor.
    shown: Option<Shown>,
}

struct Shown {
    board: Leaderboard,
    columns: Vec<Column>,
    /// The rank of the visitor's team, and the address of its row.
    own: Option<(u32, String)>,
    pager: Pager,
    /// For the intervals of this page's rows.
    scale: Axis,
}

struct Column {
    name: String,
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
    let view = view.in_track(query.track.as_deref())?;
    let beside = Beside::of(visit, &view).await?;
    let here = BoardAddress::of(visit, &view);
    let (frame, shown) = match leaderboards::page(visit, &phase.id, &view.subtask.id, query).await {
        Ok(board) => {
            let own = own_row(visit, &view, &here.path()).await?;
            let of_groups = measures_of_groups(&view.subtask.scorer);
            let columns = view.measures().iter().map(|measure| column(&frame, &view, query, measure));
            let columns = columns
                .enumerate()
                .filter(|(index, column)| {
                    *index < MAIN_MEASURES
                        || column.order.is_some()
                        || of_groups.contains(&&column.name)
                        || shows_all(&frame)
                })
                .map(|(_, column)| column)
                .collect();
            let limit = query.limit.unwrap_or(DEFAULT_ROWS).clamp(1, MOST_ROWS);
            let pager = Pager::by_offset(&frame, query.offset.unwrap_or(0), limit, board.total);
            let scale = Axis::over(board.rows.iter().filter_map(|row| row.interval), 100.0);
            (frame, Some(Shown { board, columns, own, pager, scale }))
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
    Ok(leaderboards::place_of(visit, view, team.id).await?.and_then(|place| {
        let offset = place.index - place.index % DEFAULT_ROWS;
        let offset = if offset == 0 { String::new() } else { offset.to_string() };
        Some((
            place.rank?,
            frame::address(board, [("track", view.track_id()), ("offset", offset.as_str())]) + "#own-team",
        ))
    }))
}

fn shows_all(frame: &Frame) -> bool {
    frame.parameter("measures") == Some("all")
}

fn column(frame: &Frame, view: &RoundView<'_>, query: &BoardQuery, measure: &Measure) -> Column {
    let is_sorted = *query.sort.as_ref().unwrap_or(&view.primary().name) == measure.name;
    let reverse = if is_sorted && !query.reverse { "true" } else { "" };
    Column {
        name: measure.name.clone(),
        address: frame.with_query(&[("sort", &measure.name), ("reverse", reverse), ("offset", "")]),
        order: is_sorted.then_some(if measure.higher_is_better == query.reverse {
            "ascending"
        } else {
            "descending"
        }),
    }
}

impl Shown {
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
        frame::address(&path, [("track", self.here.track), ("a", entry.as_str())])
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
        let primary = self.view.primary();
        let score = row.scores.get(&primary.name)?;
        (primary.higher_is_better && (0.0..=1.0).contains(&score)).then_some(100.0 * score)
    }

    fn ranking_rule(&self) -> String {
        let entry = match self.view.round.counts {
            _ if self.view.is_ladder() => "best shown",
            Counts::Last | Counts::All => "latest",
            Counts::Best => "best",
            Counts::Chosen | Counts::ChosenMany => "chosen",
        };
        let direction = if self.view.primary().higher_is_better { "" } else { ", lowest first" };
        let part = match self.view.part() {
            GoldPart::Whole => "",
            GoldPart::Public => " on the public part of the data",
            GoldPart::Private => " on the private part of the data",
        };
        format!("Each team’s {entry} entry, ranked by {}{part}{direction}.", self.view.primary().name)
    }

    /// How many places a row has risen from the public part to the private part.
    fn rise(&self, row: &BoardRow) -> Option<i64> {
        Some(i64::from(row.public_rank?) - i64::from(row.rank?))
    }

    /// The titles of the subtasks that a team must enter to be ranked here.
    fn mandatory(&self) -> String {
        let definition = self.visit.definition();
        let subtasks = definition
            .prerequisites(self.view.round)
            .into_iter()
            .filter_map(|rounds| definition.subtask(&rounds[0].subtask));
        subtasks.map(|subtask| subtask.title.as_str()).collect::<Vec<_>>().join(" and ")
    }

    fn question_label<'q>(&'q self, id: &'q str) -> &'q str {
        let mut questions = self.visit.definition().questions.iter();
        questions.find(|question| question.id == id).map_or(id, |question| &question.label)
    }

    fn release(&self) -> String {
        rules::release(self.visit, &self.view)
    }
}
